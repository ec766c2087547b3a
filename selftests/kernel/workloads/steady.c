// SPDX-License-Identifier: GPL-2.0
/* The same work throughout, for long enough that sets take some 250 turns at an instruction a nanosecond. */

int main(void)
{
	/* Short blocks, so that the branches of the C library's start hardly show. */
	for (int i = 0; i < 20000000; i++)
		asm volatile(".rept 48; nop; .endr");
	return 0;
}
