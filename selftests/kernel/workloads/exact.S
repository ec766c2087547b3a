/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Programs of known length, chosen by the number of arguments:
 *   0  a loop
 *   1  a loop in each of 100 threads, 100 children and their parent
 *   2  a loop that moves between CPUs 0 and 1 a hundred times
 */
#include <asm/unistd.h>

#include "../exact.h"

/* CLONE_VM | CLONE_SIGHAND | CLONE_THREAD. No thread uses a stack. */
#define NEW_THREAD 0x10900

	.globl	_start
#ifdef __x86_64__
_start:	mov	(%rsp), %eax
	cmp	$2, %eax
	je	family
	ja	wander
	mov	$EXACT_LONG, %r12d
work:	dec	%r12d
	jnz	work
	mov	$__NR_exit, %eax
	xor	%edi, %edi
	syscall

family:	mov	$EXACT_SHORT, %r12d
	mov	$EXACT_TURNS, %ebx
1:	mov	$__NR_clone, %eax
	mov	$NEW_THREAD, %edi
	xor	%esi, %esi
	syscall
	test	%eax, %eax
	jz	work
	mov	$__NR_fork, %eax
	syscall
	test	%eax, %eax
	jz	work
	dec	%ebx
	jnz	1b
	mov	$EXACT_TURNS, %ebx
2:	mov	$__NR_wait4, %eax
	mov	$-1, %edi
	xor	%esi, %esi
	xor	%edx, %edx
	xor	%r10d, %r10d
	syscall
	dec	%ebx
	jnz	2b
	jmp	work

wander:	mov	$EXACT_TURNS, %ebx
1:	xorq	$3, cpus(%rip)
	mov	$__NR_sched_setaffinity, %eax
	xor	%edi, %edi
	mov	$8, %esi
	lea	cpus(%rip), %rdx
	syscall
	mov	$EXACT_SHORT, %ecx
2:	dec	%ecx
	jnz	2b
	dec	%ebx
	jnz	1b
	mov	$1, %r12d
	jmp	work

	.data
cpus:	.quad	1
#else
/* Emulated POWER counts nothing exactly, so there it only fails. */
	.abiversion 2
_start:	li	0, __NR_exit
	li	3, 1
	sc
#endif
	.section .note.GNU-stack, "", @progbits
