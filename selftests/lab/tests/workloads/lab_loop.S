/* SPDX-License-Identifier: GPL-2.0 */
/* Exits after 40,000,004 instructions on x86, and 40,000,006 on POWER. */

#define ROUNDS 20000000

	.text
	.globl	_start
#ifdef __x86_64__
_start:	mov	$ROUNDS, %ecx
1:	dec	%ecx
	jnz	1b
	mov	$60, %eax
	xor	%edi, %edi
	syscall
#else
	.abiversion 2
_start:	lis	3, ROUNDS@h
	ori	3, 3, ROUNDS@l
	mtctr	3
1:	nop
	bdnz	1b
	li	0, 1
	li	3, 0
	sc
#endif
	.section .note.GNU-stack, "", @progbits
