/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the script on stdin; see ../steps.h. It uses no stack, so its threads need none. */
#include <asm/mman.h>
#include <asm/unistd.h>

#include "../steps.h"

/* <linux/mman.h> has it, but is not for assembly. */
#define MAP_PRIVATE 2

	.globl	_start
#ifdef __x86_64__
_start:	mov	(%rsp), %rbx
	mov	$__NR_mmap, %eax
	mov	$STEPS_ADDRESS, %edi
	mov	$STEPS_SIZE, %esi
	mov	$(PROT_READ | PROT_WRITE), %edx
	mov	$(MAP_PRIVATE | MAP_FIXED), %r10d
	xor	%r8d, %r8d
	xor	%r9d, %r9d
	syscall
	mov	STEPS_ADDRESS(, %rbx, 8), %rbx

step:	mov	STEP_TURNS(%rbx), %rcx
1:	dec	%rcx
	jnz	1b
	mov	STEP_CALL(%rbx), %rax
	mov	STEP_ARGS(%rbx), %rdi
	mov	STEP_ARGS + 8(%rbx), %rsi
	mov	STEP_ARGS + 16(%rbx), %rdx
	mov	STEP_ARGS + 24(%rbx), %r10
	mov	STEP_ARGS + 32(%rbx), %r8
	syscall

	test	%rax, %rax
	mov	STEP_IF_OTHER(%rbx), %rcx
	cmovz	STEP_IF_ZERO(%rbx), %rcx
	mov	%rcx, %rbx
	jmp	step
#else
	.abiversion 2
_start:	ld	14, 0(1)
	li	0, __NR_mmap
	lis	3, STEPS_ADDRESS@h
	lis	4, STEPS_SIZE@h
	li	5, PROT_READ | PROT_WRITE
	li	6, MAP_PRIVATE | MAP_FIXED
	li	7, 0
	li	8, 0
	sc
	sldi	14, 14, 3
	ldx	14, 3, 14
	ld	15, STEP_TURNS(14)
	b	turn

	/* As in ../spin.h, the block stays in one page, and divisions keep it to a possible speed. */
	.balign	4096
turn:	.rept	8
	divdu	18, 18, 15
	.endr
	.rept	TURN_INSTRUCTIONS - 11
	nop
	.endr
	addi	15, 15, -1
	cmpdi	15, 0
	bne	turn
	ld	0, STEP_CALL(14)
	ld	3, STEP_ARGS(14)
	ld	4, STEP_ARGS + 8(14)
	ld	5, STEP_ARGS + 16(14)
	ld	6, STEP_ARGS + 24(14)
	ld	7, STEP_ARGS + 32(14)
	ld	16, STEP_IF_ZERO(14)
	ld	17, STEP_IF_OTHER(14)
	sc

	cmpdi	3, 0
	iseleq	14, 16, 17
	ld	15, STEP_TURNS(14)
	b	turn
#endif
	.section .note.GNU-stack, "", @progbits
