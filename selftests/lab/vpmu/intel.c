// SPDX-License-Identifier: GPL-2.0
/* Intel's registers. A write that sets a reserved bit faults, under KVM too. */
#include "vpmu.h"

#define MSR_PMC		   0xc1
#define MSR_SELECT	   0x186
#define MSR_FIXED	   0x309
#define MSR_METRICS	   0x329
#define MSR_CAPABILITIES   0x345
#define MSR_FIXED_CONTROL  0x38d
#define MSR_GLOBAL_STATUS  0x38e
#define MSR_GLOBAL_CONTROL 0x38f
#define MSR_STATUS_CLEAR   0x390
#define MSR_FULL_PMC	   0x4c1
#define MSR_V6_PMC	   0x1900
#define MSR_V6_SELECT	   0x1901
#define MSR_V6_FIXED	   0x1980
#define V6_STRIDE	   4
#define LEGACY_COUNTERS	   8

#define CAPABILITY_FULL_WRITES BIT(13)
#define CAPABILITY_METRICS     BIT(15)
#define GLOBAL_METRICS	       BIT(48)
#define STATUS_FLAGS	       (BITS(63, 58) | BIT(55))
#define SELECT_V6_BITS	       (BIT(36) | BITS(47, 40))
#define RDPMC_FIXED	       BIT(30)
#define RDPMC_METRICS	       BIT(29)

/* Made-up shares of the slots: the first four bytes add up to 255, the others are parts of them. */
#define METRICS 0x40201008703f1f31

static const uint32_t extra_msrs[NR_EXTRAS] = { 0x1a6, 0x1a7, 0x3f6, 0x3f7 };

/* A register that keeps what is written to it. */
struct storage {
	uint64_t *value;
	uint64_t valid_bits;
};

static uint64_t select_bits(void)
{
	return (BITS(31, 0) & ~SELECT_ANY_THREAD) | (machine.any_thread ? SELECT_ANY_THREAD : 0) |
	       (machine.version >= 6 ? SELECT_V6_BITS : 0);
}

static uint64_t fixed_control_bits(const struct core *core)
{
	uint64_t field = FIXED_KERNEL | FIXED_USER | FIXED_INTERRUPT, bits = 0;

	if (machine.any_thread)
		field |= FIXED_ANY_THREAD;
	for (unsigned int i = 0; i < MAX_FIXED; i++)
		if (core->fixed & BIT(i))
			bits |= field << 4 * i;
	return bits;
}

static uint64_t global_bits(const struct core *core)
{
	return core_counters(core) | (core->topdown ? GLOBAL_METRICS : 0);
}

/* Whether the MSR is register i of a row that has an old address and a version 6 address. */
static bool is_member(uint32_t msr, unsigned int i, uint32_t legacy, uint32_t v6)
{
	return (i < LEGACY_COUNTERS && msr == legacy + i) ||
	       (machine.version >= 6 && msr == v6 + V6_STRIDE * i);
}

static struct storage find_storage(struct pmu *pmu, uint32_t msr)
{
	const struct core *core = pmu->core;
	unsigned int i;

	for (i = 0; i < core->general; i++) {
		if (is_member(msr, i, MSR_SELECT, MSR_V6_SELECT))
			return (struct storage){ &pmu->select[i], select_bits() };
		if (is_member(msr, i, MSR_FULL_PMC, MSR_V6_PMC) ||
		    is_member(msr, i, MSR_PMC, MSR_V6_PMC))
			return (struct storage){ &pmu->counters[i].value, COUNTER_MASK };
	}
	for (i = 0; i < MAX_FIXED; i++)
		if (core->fixed & BIT(i) && is_member(msr, i, MSR_FIXED, MSR_V6_FIXED))
			return (struct storage){ &pmu->counters[FIXED(i)].value, COUNTER_MASK };
	for (i = 0; i < NR_EXTRAS; i++)
		if (core->extra_bits[i] && msr == extra_msrs[i])
			return (struct storage){ &pmu->extra[i], core->extra_bits[i] };
	if (msr == MSR_FIXED_CONTROL)
		return (struct storage){ &pmu->fixed_control, fixed_control_bits(core) };
	if (msr == MSR_GLOBAL_CONTROL)
		return (struct storage){ &pmu->global_control, global_bits(core) };
	return (struct storage){};
}

bool intel_read(struct pmu *pmu, uint32_t msr, uint64_t *value)
{
	struct storage storage = find_storage(pmu, msr);
	bool topdown = pmu->core->topdown;

	if (storage.value)
		*value = *storage.value;
	else if (msr == MSR_GLOBAL_STATUS)
		*value = pmu->global_status;
	else if (msr == MSR_STATUS_CLEAR)
		*value = 0;
	else if (msr == MSR_CAPABILITIES)
		*value = CAPABILITY_FULL_WRITES | (topdown ? CAPABILITY_METRICS : 0);
	else if (msr == MSR_METRICS && topdown)
		*value = pmu->counters[FIXED_SLOTS].value ? METRICS : 0;
	else
		return false;
	return true;
}

bool intel_write(struct pmu *pmu, uint32_t msr, uint64_t value)
{
	struct storage storage = find_storage(pmu, msr);

	if (msr == MSR_STATUS_CLEAR && !(value & ~(global_bits(pmu->core) | STATUS_FLAGS))) {
		pmu->global_status &= ~value;
		return true;
	}
	/* The oldest addresses take 32 bits and extend their sign. */
	if (msr - MSR_PMC < LEGACY_COUNTERS)
		value = (int32_t)value & COUNTER_MASK;
	if (!storage.value || value & ~storage.valid_bits)
		return msr == MSR_METRICS;
	*storage.value = value;
	return true;
}

/* RDPMC of anything but a general counter. */
bool intel_rdpmc(struct pmu *pmu, uint32_t index, uint64_t *value)
{
	if (index == RDPMC_METRICS)
		return intel_read(pmu, MSR_METRICS, value);
	index -= RDPMC_FIXED;
	return index < MAX_FIXED && intel_read(pmu, MSR_FIXED + index, value);
}
