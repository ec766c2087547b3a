// SPDX-License-Identifier: GPL-2.0
/* evict N: has the lab's host take N counters on this CPU, between a short loop and a long one. */
#include "../spin.h"
#include "tricks.h"

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	spin(SPIN_LONG / 100);
	lab_trick(LAB_HOST_HOLDS, atoi(argv[1]));
	spin(SPIN_LONG);
	return 0;
}
