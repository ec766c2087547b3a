/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCMOD_HW_POWER_H
#define PMCMOD_HW_POWER_H

#include <linux/time64.h>
#include <asm/reg.h>

/* Eight events a cycle at 4 GHz wrap 32 bits in 134 ms. */
#define PMCMOD_HW_FOLD_NS    (25 * NSEC_PER_MSEC)
#define PMCMOD_HW_SPIN_INSNS 3

static inline u32 pmcmod_hw_index(unsigned int counter)
{
	return counter;
}

static __always_inline u64 pmcmod_hw_read(u32 index)
{
	switch (index) {
	case 1:
		return (u32)mfspr(SPRN_PMC1);
	case 2:
		return (u32)mfspr(SPRN_PMC2);
	case 3:
		return (u32)mfspr(SPRN_PMC3);
	case 4:
		return (u32)mfspr(SPRN_PMC4);
	case 5:
		return (u32)mfspr(SPRN_PMC5);
	default:
		return (u32)mfspr(SPRN_PMC6);
	}
}

static inline void pmcmod_hw_spin(unsigned long loops)
{
	/* An emulator loses count of a loop that straddles two pages. */
	asm volatile(".balign 16; 1: addi %0,%0,-1; cmpdi %0,0; bne 1b" : "+b"(loops) : : "cr0");
}

#endif /* PMCMOD_HW_POWER_H */
