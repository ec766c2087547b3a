/* SPDX-License-Identifier: GPL-2.0 */
/* A loop of known length, which waits until stdin has a byte or has ended. */
#include <asm/unistd.h>

#include "../gated.h"

	.globl	_start
#ifdef __x86_64__
_start:	mov	$__NR_read, %eax
	xor	%edi, %edi
	mov	%rsp, %rsi
	mov	$1, %edx
	syscall
	mov	$GATED_TURNS, %ecx
1:	.rept	GATED_BLOCK - 2
	nop
	.endr
	dec	%ecx
	jnz	1b
	mov	$__NR_exit, %eax
	xor	%edi, %edi
	syscall
#else
	.abiversion 2
	/* QEMU does not count a block that ends by jumping to another page. */
	.balign	4096
_start:	li	0, __NR_read
	li	3, 0
	mr	4, 1
	li	5, 1
	sc
	lis	9, GATED_TURNS@ha
	addi	9, 9, GATED_TURNS@l
	/* Divisions keep the emulator to a speed that a real CPU could have. */
1:	.rept	8
	divdu	18, 18, 9
	.endr
	.rept	GATED_BLOCK - 11
	nop
	.endr
	addi	9, 9, -1
	cmpdi	9, 0
	bne	1b
	li	0, __NR_exit
	li	3, 0
	sc
#endif
	.section .note.GNU-stack, "", @progbits
