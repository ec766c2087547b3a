// SPDX-License-Identifier: GPL-2.0
/* Work whose counts are known, or at least known not to be zero. */
#include <stdlib.h>
#include <unistd.h>

#include "internal.h"

#define BLOCK_INSTRUCTIONS 100
#define MISS_ROUNDS	   256
#define SYSTEM_CALLS	   1000

/* Each multiplication waits for the last, so that no CPU needs fewer cycles than instructions. */
static void multiply(unsigned long blocks)
{
	unsigned long product = 3;

#if defined(__x86_64__)
	asm volatile("1: .rept %c2; imul %1,%1; .endr; dec %0; jnz 1b"
		     : "+r"(blocks), "+r"(product)
		     : "i"(BLOCK_INSTRUCTIONS - 2)
		     : "cc");
#elif defined(__powerpc64__)
	/* QEMU does not count a block that jumps to another page. */
	asm volatile(".balign 512; 1: .rept %2; mulld %1,%1,%1; .endr;"
		     "addi %0,%0,-1; cmpdi %0,0; bne 1b"
		     : "+b"(blocks), "+r"(product)
		     : "i"(BLOCK_INSTRUCTIONS - 3)
		     : "cr0");
#else
	/* The module runs on no other architecture, so no trial does. */
	(void)blocks;
	(void)product;
#endif
}

/* Branches that cannot be predicted, and loads that must come from memory. */
static void cause_misses(void)
{
	static unsigned int seed;
	static char line;

	for (unsigned int i = 0; i < MISS_ROUNDS; i++) {
		if (rand_r(&seed) & 0x100)
			continue;
#if defined(__x86_64__)
		asm volatile("clflush %0; mfence" : "+m"(line));
#endif
		asm volatile("" : : "r"(__atomic_load_n(&line, __ATOMIC_RELAXED)));
	}
}

void workload_user(void)
{
	multiply(LOOP_INSTRUCTIONS / BLOCK_INSTRUCTIONS);
	cause_misses();
}

void workload_kernel(void)
{
	for (unsigned int i = 0; i < SYSTEM_CALLS; i++)
		getppid();
}
