// SPDX-License-Identifier: GPL-2.0
/* Retires SPIN_LONG instructions, and the few of the C library's start. */
#include "../spin.h"

int main(void)
{
	spin(SPIN_LONG);
	return 0;
}
