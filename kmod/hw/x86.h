/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCMOD_HW_X86_H
#define PMCMOD_HW_X86_H

#include <linux/time64.h>
#include <asm/msr.h>

#include <pmcmod/plan.h>

/* 48 bits last for hours; this bounds how long a clobbered register goes unseen. */
#define PMCMOD_HW_FOLD_NS    NSEC_PER_SEC
#define PMCMOD_HW_SPIN_INSNS 2

static inline u32 pmcmod_hw_index(unsigned int counter)
{
	return counter < PMCMOD_FIXED_BASE ? counter : BIT(30) | (counter - PMCMOD_FIXED_BASE);
}

/* The kernel's own wrapper changes name between releases and may be paravirtual. */
static __always_inline u64 pmcmod_hw_read(u32 index)
{
	u64 low, high;

	asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index) : "cc");
	return low | high << 32;
}

static inline void pmcmod_hw_spin(unsigned long loops)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(loops) : : "cc");
}

/**
 * struct pmcmod_x86_vendor - where a vendor keeps its registers
 * @counters: the counters that have an address
 * @reg_msr: the address of an enum pmc_reg_id, or 0
 * @count_msr: the address of a counter's value
 * @full_width: whether a write there sets all of the counter's bits
 * @clear_overflow_msr: from version 2, takes the counters whose overflow bits are to go
 */
struct pmcmod_x86_vendor {
	u64 (*counters)(const struct pmc_pmu *pmu);
	u32 (*reg_msr)(const struct pmc_pmu *pmu, u32 id);
	u32 (*count_msr)(const struct pmc_pmu *pmu, unsigned int counter);
	bool (*full_width)(const struct pmc_pmu *pmu, unsigned int counter);
	u32 clear_overflow_msr;
};

extern const struct pmcmod_x86_vendor pmcmod_intel, pmcmod_amd;

static inline int pmcmod_x86_rdmsr(u32 msr, u64 *value)
{
	u32 low, high;

	if (!msr || rdmsr_safe(msr, &low, &high))
		return -EIO;
	*value = (u64)high << 32 | low;
	return 0;
}

static inline int pmcmod_x86_wrmsr(u32 msr, u64 value)
{
	return !msr || wrmsr_safe(msr, lower_32_bits(value), upper_32_bits(value)) ? -EIO : 0;
}

#endif /* PMCMOD_HW_X86_H */
