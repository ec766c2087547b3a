/* SPDX-License-Identifier: GPL-2.0 */
/* A loop of known length. */
#ifndef SELFTESTS_SPIN_H
#define SELFTESTS_SPIN_H

/*
 * QEMU's POWER counts the kernel too, whatever the filters say. It runs a long
 * block so quickly that the ticks in between hardly show.
 */
#define SPIN_BLOCK 500

/* Signed, or a missing count, which reads as -1, would pass for more than this. */
#ifdef __powerpc64__
#define SPIN_LONG 2000000000LL
#else
#define SPIN_LONG 100000000LL
#endif

/* @instructions is a multiple of SPIN_BLOCK. Each block has one branch. */
static inline void spin(unsigned long instructions)
{
	unsigned long blocks = instructions / SPIN_BLOCK;

#ifdef __powerpc64__
	unsigned long quotient = 0;

	/*
	 * QEMU does not count a block that ends by jumping to another page. Without the
	 * divisions it runs faster than any CPU can, and the module calls the count clobbered.
	 */
	asm volatile("b 1f; .balign 2048; 1: .rept 8; divdu %1,%1,%0; .endr;"
		     ".rept 489; nop; .endr; addi %0,%0,-1; cmpdi %0,0; bne 1b"
		     : "+b"(blocks), "+r"(quotient)
		     :
		     : "cr0");
#else
	asm volatile("1: .rept 498; nop; .endr; dec %0; jnz 1b" : "+r"(blocks) : : "cc");
#endif
}

/*
 * The same for a loop that is sampled. An emulator runs no-ops so quickly, and takes an
 * interrupt so slowly, that the samples would be throttled now and then.
 */
static inline __attribute__((always_inline)) void spin_slowly(unsigned long instructions)
{
#ifdef __powerpc64__
	spin(instructions);
#else
	unsigned long blocks = instructions / SPIN_BLOCK, product = 3;

	asm volatile("1: .rept 24; imul %1,%1; .endr; .rept 474; nop; .endr; dec %0; jnz 1b"
		     : "+r"(blocks), "+r"(product)
		     :
		     : "cc");
#endif
}

#endif /* SELFTESTS_SPIN_H */
