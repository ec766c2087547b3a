/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCMOD_HW_X86_H
#define PMCMOD_HW_X86_H

#include <linux/cpumask.h>
#include <linux/mm_types.h>
#include <linux/time64.h>
#include <asm/asm.h>
#include <asm/msr.h>

#include "compat.h"
#include "refusal.h"

/* 48 bits last for hours, so this period only bounds how long a clobbering goes unseen. */
#define PMCMOD_HW_CHECK_NS    NSEC_PER_SEC
#define PMCMOD_HW_MAX_REWIND  0
#define PMCMOD_HW_NEVER_WRAPS true
#define PMCMOD_HW_GRACE_NS    NSEC_PER_MSEC
#define PMCMOD_HW_SPIN_INSNS  2

#define PMCMOD_RDPMC_FIXED BIT(30)

static inline u32 pmcmod_hw_index(unsigned int counter)
{
	return counter < PMCMOD_FIXED_BASE ? counter
					   : PMCMOD_RDPMC_FIXED | (counter - PMCMOD_FIXED_BASE);
}

/*
 * Reads a counter, and returns false if rdpmc faults. It does in a Xen PV guest, and after a
 * migration to a host with fewer counters. @value is then 0, which the next check takes for a
 * counter that was zeroed. The kernel's own wrapper changes its name between releases.
 */
static __always_inline bool pmcmod_x86_rdpmc(u32 index, u64 *value)
{
	u64 low, high;

	/* clang-format off */
	asm volatile("1: rdpmc\n2:\n" PMCMOD_EXTABLE_READ_SAFE
		     : "=a"(low), "=d"(high), "+c"(index)
		     :
		     : "cc");
	/* clang-format on */
	*value = low | high << 32;
	return index != (u32)-EIO;
}

static __always_inline u64 pmcmod_hw_read(u32 index)
{
	u64 value;

	pmcmod_x86_rdpmc(index, &value);
	return value;
}

/* No stall is long enough to matter at these widths, so stolen time is not taken off. */
static __always_inline u64 pmcmod_hw_run_stamp(void)
{
	return 0;
}

static inline u64 pmcmod_hw_run_ns(u64 stamp, u64 elapsed_ns)
{
	return elapsed_ns;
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

static inline const struct pmcmod_x86_vendor *pmcmod_x86_vendor(const struct pmc_pmu *pmu)
{
	return pmu->vendor == PMCMOD_VENDOR_AMD ? &pmcmod_amd : &pmcmod_intel;
}

void pmcmod_intel_init(void);

/* rdpmc.c: the operations of the same names in struct pmcmod_hw */
void pmcmod_rdpmc_init(void);
void pmcmod_rdpmc_exit(void);
int pmcmod_rdpmc_grant(struct mm_struct *mm, struct pmcmod_refusal *refusal);
void pmcmod_rdpmc_revoke(struct mm_struct *mm);
bool pmcmod_rdpmc_prepare(const struct cpumask *cpus, struct mm_struct *mm);
void pmcmod_rdpmc_prepare_online(struct mm_struct *mm);
/* Whether some process may read counters without perf. Any context. */
bool pmcmod_rdpmc_is_granted(void);

/* x86_share.c: mostly the operations of the same names in struct pmcmod_hw */
struct pmcmod_usage;
int pmcmod_x86_claim(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive,
		     struct pmcmod_refusal *refusal);
void pmcmod_x86_release(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive);
void pmcmod_x86_usage(const struct pmc_pmu *pmu, u64 resources, struct pmcmod_usage *usage);
u64 pmcmod_x86_lost(const struct pmc_pmu *pmu, const struct pmc_plan *plan);
bool pmcmod_x86_perf_intruded(const struct pmc_pmu *pmu, const struct pmc_plan *plan);
bool pmcmod_x86_kernel_may_zero(const struct pmc_pmu *pmu);
u64 pmcmod_x86_owned_bits(const struct pmc_pmu *pmu, const struct pmc_reg *reg, u64 counters);
bool pmcmod_x86_can_keep_perf_out(const struct pmc_pmu *pmu);
bool pmcmod_x86_controls_differ(const struct pmc_pmu *pmu, const struct pmc_plan *plan);

/* Each fixed counter has a field of four bits in their control register. */
#define PMCMOD_FIXED_KERNEL    0x1ULL
#define PMCMOD_FIXED_RINGS     0x3ULL
#define PMCMOD_FIXED_INTERRUPT 0x8ULL
#define PMCMOD_FIXED_FIELD     0xfULL

static inline u64 pmcmod_fixed_bits(u64 field, unsigned int counter)
{
	return field << 4 * (counter - PMCMOD_FIXED_BASE);
}

/* The register that switches @counter on. */
static inline u32 pmcmod_x86_control_of(unsigned int counter)
{
	return counter < PMCMOD_FIXED_BASE ? PMC_REG_EVTSEL + counter : PMC_REG_FIXED_CTRL;
}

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
