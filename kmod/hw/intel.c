// SPDX-License-Identifier: GPL-2.0
/* Intel's register addresses. Older kernels' headers lack several of them. */
#include <linux/cpufeature.h>

#include "hw.h"

#define INTEL_EVTSEL	   0x186
#define INTEL_COUNT	   0x0c1
#define INTEL_COUNT_FULL   0x4c1
#define INTEL_FIXED_COUNT  0x309
#define INTEL_CAPABILITIES 0x345
#define INTEL_FIXED_CTRL   0x38d
#define INTEL_GLOBAL_CTRL  0x38f
#define INTEL_STATUS_CLEAR 0x390
#define INTEL_OFFCORE_RSP  0x1a6
#define INTEL_FRONTEND	   0x3f7
#define INTEL_OMR	   0x3e0

#define INTEL_CAP_FULL_WIDTH BIT_ULL(13)

/* From version 6, each counter has a block of four addresses. */
#define INTEL_V6_COUNT(n)	(0x1900 + 4 * (n))
#define INTEL_V6_EVTSEL(n)	(0x1901 + 4 * (n))
#define INTEL_V6_FIXED_COUNT(n) (0x1980 + 4 * (n))

static bool has_full_width_writes __ro_after_init;

void __init pmcmod_intel_init(void)
{
	u64 capabilities;

	if (boot_cpu_has(X86_FEATURE_PDCM) && !pmcmod_x86_rdmsr(INTEL_CAPABILITIES, &capabilities))
		has_full_width_writes = capabilities & INTEL_CAP_FULL_WIDTH;
}

static u64 intel_counters(const struct pmc_pmu *pmu)
{
	/* Past ten, the old addresses are those of unrelated registers. */
	return GENMASK_ULL(pmu->version >= 6 ? 15 : 9, 0) |
	       GENMASK_ULL(PMCMOD_FIXED_BASE + 7, PMCMOD_FIXED_BASE);
}

static u32 intel_reg_msr(const struct pmc_pmu *pmu, u32 id)
{
	switch (id) {
	case PMC_REG_EVTSEL ... PMC_REG_FIXED_CTRL - 1:
		return pmu->version >= 6 ? INTEL_V6_EVTSEL(id) : INTEL_EVTSEL + id;
	case PMC_REG_FIXED_CTRL:
		return INTEL_FIXED_CTRL;
	case PMC_REG_GLOBAL_CTRL:
		return INTEL_GLOBAL_CTRL;
	case PMC_REG_OFFCORE0 ... PMC_REG_OFFCORE1:
		return INTEL_OFFCORE_RSP + id - PMC_REG_OFFCORE0;
	case PMC_REG_FRONTEND:
		return INTEL_FRONTEND;
	case PMC_REG_OMR0 ... PMC_REG_OMR3:
		return INTEL_OMR + id - PMC_REG_OMR0;
	default:
		return 0;
	}
}

static bool intel_full_width(const struct pmc_pmu *pmu, unsigned int counter)
{
	return counter >= PMCMOD_FIXED_BASE || pmu->version >= 6 || has_full_width_writes;
}

static u32 intel_count_msr(const struct pmc_pmu *pmu, unsigned int counter)
{
	if (counter >= PMCMOD_FIXED_BASE) {
		counter -= PMCMOD_FIXED_BASE;
		return pmu->version >= 6 ? INTEL_V6_FIXED_COUNT(counter)
					 : INTEL_FIXED_COUNT + counter;
	}
	if (pmu->version >= 6)
		return INTEL_V6_COUNT(counter);
	return (intel_full_width(pmu, counter) ? INTEL_COUNT_FULL : INTEL_COUNT) + counter;
}

const struct pmcmod_x86_vendor pmcmod_intel = {
	.counters = intel_counters,
	.reg_msr = intel_reg_msr,
	.count_msr = intel_count_msr,
	.full_width = intel_full_width,
	.clear_overflow_msr = INTEL_STATUS_CLEAR,
};
