/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCMOD_HW_POWER_H
#define PMCMOD_HW_POWER_H

#include <linux/cpumask.h>
#include <linux/time64.h>
#include <asm/reg.h>
#include <asm/time.h>

#include "refusal.h"

/* Eight events a cycle at 4 GHz wrap 32 bits in 134 ms. */
#define PMCMOD_HW_CHECK_NS (25 * NSEC_PER_MSEC)
/* Stall and latency events count provisionally, and take back what proves wrong. */
#define PMCMOD_HW_MAX_REWIND  BIT(20)
#define PMCMOD_HW_NEVER_WRAPS false
#define PMCMOD_HW_GRACE_NS    (10 * NSEC_PER_USEC)
#define PMCMOD_HW_SPIN_INSNS  3

/* power_claim.c: the operations of the same names in struct pmcmod_hw */
int pmcmod_power_claim(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive,
		       struct pmcmod_refusal *refusal);
void pmcmod_power_release(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive);

/* power_core.c: likewise */
int pmcmod_power_core_hold(struct pmcmod_core_hold *hold, const struct pmc_reg *fields);
void pmcmod_power_core_release(struct pmcmod_core_hold *hold);

/* Any other access to MMCRC is an illegal instruction, and so an oops. */
static inline bool pmcmod_power_is_hypervisor(void)
{
	return mfmsr() & MSR_HV;
}

u64 pmcmod_hw_run_ns(u64 stamp, u64 elapsed_ns);

static __always_inline u64 pmcmod_hw_run_stamp(void)
{
	return get_vtb();
}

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
