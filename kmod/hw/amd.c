// SPDX-License-Identifier: GPL-2.0
/* AMD's register addresses. */
#include "hw.h"

#define AMD_LEGACY_EVTSEL(n) (0xc0010000 + (n))
#define AMD_LEGACY_COUNT(n)  (0xc0010004 + (n))
#define AMD_CORE_EVTSEL(n)   (0xc0010200 + 2 * (n))
#define AMD_CORE_COUNT(n)    (0xc0010201 + 2 * (n))
#define AMD_GLOBAL_CTRL	     0xc0000301
#define AMD_STATUS_CLEAR     0xc0000302

static bool has_core_msrs(const struct pmc_pmu *pmu)
{
	return pmu->features & PMCMOD_FEATURE_CORE_MSRS;
}

static u64 amd_counters(const struct pmc_pmu *pmu)
{
	return GENMASK_ULL(has_core_msrs(pmu) ? 15 : 3, 0);
}

static u32 amd_reg_msr(const struct pmc_pmu *pmu, u32 id)
{
	if (id < PMC_REG_FIXED_CTRL)
		return has_core_msrs(pmu) ? AMD_CORE_EVTSEL(id) : AMD_LEGACY_EVTSEL(id);
	return id == PMC_REG_GLOBAL_CTRL ? AMD_GLOBAL_CTRL : 0;
}

static u32 amd_count_msr(const struct pmc_pmu *pmu, unsigned int counter)
{
	return has_core_msrs(pmu) ? AMD_CORE_COUNT(counter) : AMD_LEGACY_COUNT(counter);
}

static bool amd_full_width(const struct pmc_pmu *pmu, unsigned int counter)
{
	return true;
}

const struct pmcmod_x86_vendor pmcmod_amd = {
	.counters = amd_counters,
	.reg_msr = amd_reg_msr,
	.count_msr = amd_count_msr,
	.full_width = amd_full_width,
	.clear_overflow_msr = AMD_STATUS_CLEAR,
};
