// SPDX-License-Identifier: GPL-2.0
/* Which MSRs are the PMU's, and what becomes of an access that the PMU refuses. */
#include "vpmu.h"

struct range {
	uint32_t first, last;
};

/* Wider than any one model's registers, so that a wrong address faults. */
static const struct range pmu_msrs[] = { { 0xc1, 0xcc },
					 { 0x186, 0x193 },
					 { 0x1a6, 0x1a7 },
					 { 0x309, 0x310 },
					 { 0x329, 0x329 },
					 { 0x345, 0x345 },
					 { 0x38d, 0x392 },
					 { 0x3e0, 0x3e3 },
					 { 0x3f1, 0x3f7 },
					 { 0x4c1, 0x4cf },
					 { 0x1900, 0x19ff },
					 { 0xc0000300, 0xc000030f },
					 { 0xc0010000, 0xc001000f },
					 { 0xc0010200, 0xc001022f },
					 {} };

/* KVM lets any guest use these, as old kernels do without asking CPUID. */
static const struct range tolerated_msrs[] = {
	{ 0xc1, 0xc2 }, { 0x186, 0x187 }, { 0xc0010000, 0xc0010007 }, {}
};

static bool contains(const struct range *range, uint32_t msr)
{
	for (; range->last; range++)
		if (msr >= range->first && msr <= range->last)
			return true;
	return false;
}

bool msr_is_pmu(uint32_t msr)
{
	return contains(pmu_msrs, msr);
}

static bool read_register(struct pmu *pmu, uint32_t msr, uint64_t *value)
{
	return machine.version && (machine.amd ? amd_read : intel_read)(pmu, msr, value);
}

/* Whether a register that does not exist reads as zero and drops writes. */
static bool is_ignored(uint32_t msr)
{
	return machine.fault == FAULT_IGNORE_MSRS ||
	       (machine.guest && contains(tolerated_msrs, msr));
}

bool msr_read(struct pmu *pmu, uint32_t msr, uint64_t *value)
{
	*value = 0;
	return read_register(pmu, msr, value) || is_ignored(msr);
}

bool msr_write(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	uint64_t old;

	pmu->msr_writes++;
	if (!read_register(pmu, msr, &old))
		return is_ignored(msr);
	if (value && (value == pmu->faulting_value || value == pmu->dropped_value))
		return value == pmu->dropped_value;
	if (!(machine.amd ? amd_write : intel_write)(pmu, msr, value))
		return false;
	counters_configure(pmu);
	return true;
}
