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
#define MSR_PEBS_ENABLE	   0x3f1
#define MSR_PEBS_BASE	   0x3f4
#define MSR_PEBS_INDEX	   0x3f5
#define MSR_FULL_PMC	   0x4c1
#define MSR_V6_PMC	   0x1900
#define V6_STRIDE	   4

/* From version 6, each counter has a block of four registers. */
enum {
	V6_COUNT,
	V6_SELECT,
	V6_CONFIG_B,
	V6_CONFIG_C,
};

#define CAPABILITY_ARCH_PEBS   BITS(11, 8)
#define CAPABILITY_FULL_WRITES BIT(13)
#define CAPABILITY_METRICS     BIT(15)
#define GLOBAL_METRICS	       BIT(48)
#define STATUS_FLAGS	       (BITS(63, 58) | BITS(55, 54))
#define SELECT_EXTENDED_BITS   (BIT(36) | BITS(47, 40))
#define CONFIG_C_BITS	       (BIT(63) | BITS(31, 0))
#define RDPMC_FIXED	       BIT(30)
#define RDPMC_METRICS	       BIT(29)

#define LAST_LEVEL_REFERENCES 0x4f2e
#define LAST_LEVEL_MISSES     0x412e
#define BRANCH_MISSES	      0xc5

static const uint32_t extra_msrs[NR_EXTRAS] = { 0x1a6, 0x1a7, 0x3f6, 0x3f7 };

/* A register that keeps what is written to it. */
struct storage {
	uint64_t *value;
	uint64_t valid_bits;
};

static uint64_t select_bits(void)
{
	return (BITS(31, 0) & ~SELECT_ANY_THREAD) | (machine.any_thread ? SELECT_ANY_THREAD : 0) |
	       (machine.extended_leaf ? SELECT_EXTENDED_BITS : 0);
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

static struct storage find_v6_storage(struct pmu *pmu, uint32_t msr)
{
	uint64_t counters = core_counters(pmu->core);
	unsigned int i = (msr - MSR_V6_PMC) / V6_STRIDE;

	if (msr == MSR_PEBS_ENABLE)
		return (struct storage){ &pmu->pebs_enable, counters };
	if (msr == MSR_PEBS_BASE)
		return (struct storage){ &pmu->pebs_base, UINT64_MAX };
	if (msr == MSR_PEBS_INDEX)
		return (struct storage){ &pmu->pebs_index, UINT64_MAX };

	/* The blocks are numbered as the counters are, so the fixed ones start at 0x1980. */
	if (i >= MAX_COUNTERS || !(counters & BIT(i)))
		return (struct storage){};
	switch (msr % V6_STRIDE) {
	case V6_COUNT:
		return (struct storage){ &pmu->counters[i].value, counter_mask() };
	case V6_SELECT:
		return (struct storage){ i < FIXED(0) ? &pmu->select[i] : NULL, select_bits() };
	case V6_CONFIG_B:
		return (struct storage){ &pmu->counters[i].config_b, counters };
	default:
		return (struct storage){ &pmu->counters[i].config_c, CONFIG_C_BITS };
	}
}

static struct storage find_storage(struct pmu *pmu, uint32_t msr)
{
	const struct core *core = pmu->core;
	/* Version 6 gives a ninth and a tenth counter no old address, but version 5 does. */
	unsigned int general = machine.version >= 6 ? MIN(core->general, 8) : core->general;
	unsigned int i;

	for (i = 0; i < general; i++) {
		if (msr == MSR_SELECT + i)
			return (struct storage){ &pmu->select[i], select_bits() };
		if (msr == MSR_PMC + i || (msr == MSR_FULL_PMC + i && !machine.no_full_writes))
			return (struct storage){ &pmu->counters[i].value, counter_mask() };
	}
	for (i = 0; i < MAX_FIXED; i++)
		if (core->fixed & BIT(i) && msr == MSR_FIXED + i)
			return (struct storage){ &pmu->counters[FIXED(i)].value, counter_mask() };
	for (i = 0; i < NR_EXTRAS; i++)
		if (core->extra_bits[i] && msr == extra_msrs[i])
			return (struct storage){ &pmu->extra[i], core->extra_bits[i] };
	if (msr == MSR_FIXED_CONTROL)
		return (struct storage){ &pmu->fixed_control, fixed_control_bits(core) };
	if (msr == MSR_GLOBAL_CONTROL)
		return (struct storage){ &pmu->global_control, global_bits(core) };
	return machine.version >= 6 ? find_v6_storage(pmu, msr) : (struct storage){};
}

static uint64_t capabilities(const struct core *core)
{
	return (machine.no_full_writes ? 0 : CAPABILITY_FULL_WRITES) |
	       (core->topdown ? CAPABILITY_METRICS : 0) |
	       (machine.version >= 6 ? CAPABILITY_ARCH_PEBS : 0);
}

/* Xen's vpmu=ipc and vpmu=arch judge every write to a select register, even one of zero. */
static bool hypervisor_allows(uint64_t select)
{
	switch ((uint16_t)select) {
	case INSTRUCTIONS_CODE:
	case INTEL_CYCLES:
	case INTEL_REFERENCE:
		return true;
	case LAST_LEVEL_REFERENCES:
	case LAST_LEVEL_MISSES:
	case INTEL_BRANCHES:
	case BRANCH_MISSES:
		return machine.hypervisor != LAB_XEN_IPC;
	default:
		return machine.hypervisor != LAB_XEN_IPC && machine.hypervisor != LAB_XEN_ARCH;
	}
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
		*value = capabilities(pmu->core);
	else if (msr == MSR_METRICS && topdown)
		*value = pmu->counters[FIXED_SLOTS].value ? made_up_metrics() : 0;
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
	if (msr - MSR_SELECT < pmu->core->general && !hypervisor_allows(value))
		return false;
	/* The oldest addresses take 32 bits and extend their sign. */
	if (msr - MSR_PMC < MAX_GENERAL)
		value = (int32_t)value & counter_mask();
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
