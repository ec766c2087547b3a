// SPDX-License-Identifier: GPL-2.0
/*
 * steady [TIMES]: the same work throughout. Once is long enough that sets take some 250 turns at an
 * instruction a nanosecond.
 */
#include <stdlib.h>

int main(int argc, char **argv)
{
	const long blocks = 20000000 * (argc > 1 ? strtol(argv[1], NULL, 10) : 1);

	/* Short blocks, so that the branches of the C library's start hardly show. */
	for (long i = blocks; i; i--)
		asm volatile(".rept 48; nop; .endr");
	return 0;
}
