// SPDX-License-Identifier: GPL-2.0
/* What each kind of x86 core allows. The limits are those that Linux's own drivers apply. */
#include "x86.h"

/* clang-format off */
#define EVENTS(first, last, counters)	{ first, last, 0, 0, counters }
#define EVENT(event, counters)		EVENTS(event, event, counters)
#define CODE_BITS(code, bits, counters)	{ (code) & 0xff, (code) & 0xff, (code) >> 8, bits, counters }
#define CODE(code, counters)		CODE_BITS(code, 0xff, counters)

static const struct counter_rule unlimited[] = { {} };

static const struct counter_rule sandy_bridge[] = {
	EVENT(0x48, 0x4), CODE(0x02a3, 0x4), CODE(0x04a3, 0xf), CODE(0x05a3, 0xf), CODE(0x06a3, 0x4),
	CODE(0x01c0, 0x2), EVENT(0xcd, 0x8), EVENTS(0xd0, 0xd3, 0xf), {}
};

static const struct counter_rule ivy_bridge[] = {
	CODE(0x0148, 0x4), CODE(0x0279, 0xf), CODE(0x019c, 0xf), CODE(0x02a3, 0xf), CODE(0x04a3, 0xf),
	CODE(0x05a3, 0xf), CODE(0x06a3, 0xf), CODE(0x08a3, 0x4), CODE(0x0ca3, 0x4), CODE(0x01c0, 0x2),
	EVENTS(0xd0, 0xd3, 0xf), {}
};

static const struct counter_rule haswell[] = {
	CODE(0x0148, 0x4), CODE(0x04a3, 0xf), CODE(0x08a3, 0x4), CODE(0x0ca3, 0x4), CODE(0x01c0, 0x2),
	EVENT(0xcd, 0x8), EVENTS(0xd0, 0xd3, 0xf), {}
};

static const struct counter_rule broadwell[] = {
	CODE(0x0148, 0x4), CODE_BITS(0x08a3, 0x08, 0x4), EVENT(0xcd, 0xf), EVENTS(0xd0, 0xd2, 0xf), {}
};

static const struct counter_rule skylake[] = {
	CODE(0x01c0, 0x2), EVENT(0xc6, 0xf), EVENT(0xcd, 0xf), EVENTS(0xd0, 0xd2, 0xf), {}
};

static const struct counter_rule sunny_cove[] = {
	EVENTS(0x03, 0x0a, 0xf), EVENTS(0x1f, 0x28, 0xf), EVENT(0x32, 0xf), EVENTS(0x48, 0x56, 0xf),
	EVENTS(0x60, 0x8b, 0xf), CODE(0x04a3, 0xff), CODE(0x10a3, 0xff), CODE(0x14a3, 0xff),
	EVENT(0xa3, 0xf), EVENTS(0xa8, 0xb0, 0xf), EVENTS(0xb7, 0xbd, 0xf), EVENTS(0xd0, 0xe6, 0xf),
	EVENTS(0xef, 0xf4, 0xf), {}
};

static const struct counter_rule golden_cove[] = {
	EVENT(0x2e, 0xff), EVENT(0x3c, 0xff), EVENTS(0x01, 0x8f, 0xf), CODE(0x01a3, 0xf),
	CODE(0x02a3, 0xf), CODE(0x05a3, 0xf), CODE(0x06a3, 0xf), CODE(0x08a3, 0xf), CODE(0x0ca3, 0xf),
	CODE(0x04a4, 0x1), CODE(0x08a4, 0x1), CODE(0x01cd, 0xfe), CODE(0x02cd, 0x1), EVENT(0xce, 0x1),
	EVENTS(0xd0, 0xdf, 0xf), {}
};

static const struct counter_rule lion_cove[] = {
	EVENT(0x20, 0xf), CODE(0x0148, 0x4), CODE(0x0175, 0x4), CODE(0x08a3, 0x4), CODE(0x0ca3, 0x4),
	CODE(0x04a4, 0x1), CODE(0x08a4, 0x1), CODE(0x10a4, 0x8), CODE(0x01b1, 0x8),
	CODE(0x01cd, 0x3fc), CODE(0x02cd, 0x3), CODE(0x87d0, 0x3ff), EVENTS(0xd0, 0xdf, 0xf), {}
};

static const struct counter_rule panther_cove[] = {
	EVENT(0x20, 0xf), CODE(0x0446, 0xf), CODE(0x0846, 0xf), CODE(0x0847, 0xf), CODE(0x0148, 0xf),
	CODE(0x0275, 0xf), CODE(0x0176, 0xf), EVENT(0x79, 0xf), CODE(0x04a4, 0x1), CODE(0x08a4, 0x1),
	CODE(0x01b1, 0x8), CODE(0x01b2, 0xf), CODE(0x02b2, 0xf), CODE(0x01cd, 0xfc), CODE(0x02cd, 0x3),
	EVENT(0xce, 0x1), EVENTS(0xd0, 0xd1, 0xf), EVENT(0xd4, 0xf), EVENT(0xd6, 0xf),
	EVENT(0xdf, 0xf), {}
};

static const struct counter_rule arctic_wolf[] = {
	CODE(0x0175, 0x1), CODE(0x0275, 0x2), CODE(0x21d3, 0x1), CODE(0x22d3, 0x1), {}
};

#define OFFCORE(code0, code1, valid0, valid1) \
	{ { code0, code1 }, PMC_REG_OFFCORE0, false, { valid0, valid1 } }
#define OFFCORE_B7(valid)		OFFCORE(0x01b7, 0x01bb, valid, valid)
#define OFFCORE_2A(valid)		OFFCORE(0x012a, 0x012b, valid, valid)
#define OFFCORE_ATOM(valid0, valid1)	OFFCORE(0x01b7, 0x02b7, valid0, valid1)
#define FRONTEND(code, valid)		{ { code }, PMC_REG_FRONTEND, false, { valid } }
#define OMR(event, by_counter, valid)						\
	{ { 0x100 | (event), 0x200 | (event), 0x400 | (event), 0x800 | (event) },	\
	  PMC_REG_OMR0, by_counter, { valid, valid } }
#define OMR_CORE(event)			OMR(event, false, 0x40ffffff0000ffff)

#define CORE(kind, rules, latency, flags, ...) \
	[PMC_CORE_##kind] = { rules, (const struct companion_rule[]){ __VA_ARGS__, {} }, latency, flags }

/* Kind, counter rules, load latency code, traits, companions */
static const struct intel_core cores[] = {
	CORE(GENERIC, unlimited, 0, 0, {}),
	CORE(SANDY_BRIDGE, sandy_bridge, 0x1cd, INTEL_SIBLING_LEAK, OFFCORE_B7(0x3f807f8fff)),
	CORE(SANDY_BRIDGE_EP, sandy_bridge, 0x1cd, INTEL_SIBLING_LEAK, OFFCORE_B7(0x3fffff8fff)),
	CORE(IVY_BRIDGE, ivy_bridge, 0x1cd, INTEL_SIBLING_LEAK, OFFCORE_B7(0x3f807f8fff)),
	CORE(IVY_BRIDGE_EP, ivy_bridge, 0x1cd, INTEL_SIBLING_LEAK, OFFCORE_B7(0x3fffff8fff)),
	CORE(HASWELL, haswell, 0x1cd, INTEL_SIBLING_LEAK, OFFCORE_B7(0x3fffff8fff)),
	CORE(BROADWELL, broadwell, 0x1cd, INTEL_USER_ON_LOW, OFFCORE_B7(0x3fffff8fff)),
	CORE(SKYLAKE, skylake, 0x1cd, 0, OFFCORE_B7(0x3fffff8fff), FRONTEND(0x01c6, 0x7fff17)),
	CORE(SUNNY_COVE, sunny_cove, 0x1cd, 0, OFFCORE_B7(0x3fffffbfff), FRONTEND(0x01c6, 0x7fff17)),
	CORE(GOLDEN_COVE, golden_cove, 0x1cd, INTEL_REF_TSC, OFFCORE_2A(0x3fffffffff),
	     FRONTEND(0x01c6, 0x7fff1f), FRONTEND(0x40ad, 0x7), FRONTEND(0x04c2, 0x8)),
	CORE(REDWOOD_COVE, golden_cove, 0x1cd, INTEL_REF_TSC, OFFCORE_2A(0x3fffffffff),
	     FRONTEND(0x02c6, 0x9), FRONTEND(0x03c6, 0x7fff1f), FRONTEND(0x40ad, 0x7),
	     FRONTEND(0x04c2, 0x8)),
	CORE(LION_COVE, lion_cove, 0x1cd, INTEL_REF_TSC, OFFCORE_2A(0xfffffffffff),
	     FRONTEND(0x02c6, 0x9), FRONTEND(0x03c6, 0x7fff1f), FRONTEND(0x40ad, 0xf),
	     FRONTEND(0x04c2, 0x8)),
	CORE(PANTHER_COVE, panther_cove, 0x1cd, INTEL_REF_TSC, OMR_CORE(0x2a), OMR_CORE(0x4f),
	     OMR_CORE(0xd6),
	     FRONTEND(0x02c6, 0x9), FRONTEND(0x03c6, 0x7fff1f), FRONTEND(0x40ad, 0xf),
	     FRONTEND(0x04c2, 0x8)),
	CORE(SILVERMONT, unlimited, 0, 0, OFFCORE_ATOM(0x768005ffff, 0x368005ffff)),
	CORE(KNIGHTS, unlimited, 0, 0, OFFCORE_ATOM(0x799ffbb6e7, 0x399ffbffe7)),
	CORE(GOLDMONT, unlimited, 0, 0, OFFCORE_ATOM(0x760005ffbf, 0x360005ffbf)),
	CORE(TREMONT, unlimited, 0, 0, OFFCORE_ATOM(0x800ff0ffffff9fff, 0xff0ffffff9fff)),
	CORE(GRACEMONT, unlimited, 0x5d0, INTEL_REF_TSC,
	     OFFCORE_ATOM(0x8003f03fffffffff, 0x3f03fffffffff)),
	CORE(CRESTMONT, unlimited, 0x5d0, INTEL_REF_TSC | INTEL_SNOOP,
	     OFFCORE_ATOM(0x800ff3ffffffffff, 0xff3ffffffffff)),
	CORE(ARCTIC_WOLF, arctic_wolf, 0x5d0, INTEL_REF_TSC | INTEL_SNOOP,
	     OMR(0xb7, true, 0xc0ffffffffffffff)),
};

/* clang-format on */

const struct intel_core *pmc_intel_core(const struct pmc_model *model, const struct pmc_pmu *pmu)
{
	return &cores[model ? model->cores[pmc_model_core(model, pmu->core_id)].kind
			    : PMC_CORE_GENERIC];
}

const struct companion_rule *pmc_companion_rule(const struct intel_core *core, u64 code,
						unsigned int *slot)
{
	const struct companion_rule *rule;

	for (rule = core->companions; rule->codes[0]; rule++) {
		for (*slot = 0; *slot < PMC_MAX_CODES && rule->codes[*slot]; ++*slot) {
			if (rule->codes[*slot] == (code & X86_SELECTOR))
				return rule;
		}
	}
	return NULL;
}

u32 pmc_rule_companions(const struct companion_rule *rule)
{
	unsigned int slot;
	u32 companions = 0;

	for (slot = 0; slot < PMC_MAX_CODES && rule->codes[slot]; slot++)
		companions |= BIT(rule->first + slot - PMC_REG_COMPANION);
	return companions;
}

u64 pmc_intel_counters(const struct intel_core *core, u64 code)
{
	const u8 event = code & X86_EVENT, umask = (code & X86_UMASK) >> 8;
	const struct counter_rule *rule;

	for (rule = core->counters; rule->counters; rule++) {
		if (event >= rule->first && event <= rule->last &&
		    (umask & rule->umask_bits) == rule->umask)
			return rule->counters;
	}
	return PMC_GENERAL_COUNTERS;
}

static unsigned int amd_event(u64 code)
{
	return (code & X86_EVENT) | (code & AMD_EVENT_HIGH) >> 24;
}

/* Family 15h wires each unit of the core to its own counters. */
static u64 bulldozer_counters(unsigned int event, u8 umask)
{
	static const u8 by_unit[16] = { 0x38, 0x38, 0x3f, 0x3f, 0x3f, 0x3f, 0x07,
					0x07, 0x07, 0x07, 0,	0,    0x3f, 0x07 };
	static const u16 exceptions[][2] = {
		{ 0x003, 0x08 }, { 0x00b, 0x08 }, { 0x00d, 0x08 }, { 0x023, 0x07 }, { 0x02d, 0x08 },
		{ 0x02e, 0x09 }, { 0x043, 0x07 }, { 0x045, 0x07 }, { 0x046, 0x07 }, { 0x054, 0x07 },
		{ 0x055, 0x07 }, { 0x08f, 0x01 }, { 0x0db, 0x3f }, { 0x0dc, 0x3f }, { 0x0dd, 0x3f },
		{ 0x0de, 0x3f }, { 0x0df, 0x3f }, { 0x187, 0x01 }, { 0x188, 0x01 }, { 0x1c0, 0x38 },
		{ 0x1d6, 0x3f }, { 0x1d8, 0x3f },
	};
	const bool several = umask & (umask - 1);
	unsigned int i;

	if ((event == 0x000 && umask & 0xf0 && umask & 0x0f) || (event == 0x004 && several))
		return 0x08;
	if (event == 0x031)
		return several ? 0 : 0x07;
	for (i = 0; i < ARRAY_SIZE(exceptions); i++) {
		if (exceptions[i][0] == event)
			return exceptions[i][1];
	}
	return by_unit[event >> 4 & 0xf];
}

/* Without Merge, Zen 3 counts a quarter of the outstanding L1 misses, rounded down. */
bool pmc_amd_is_quartered(const struct pmc_pmu *pmu, u64 code)
{
	return pmu->vendor == PMCMOD_VENDOR_AMD && amd_event(code) == AMD_ALLOCATED_MABS &&
	       pmc_model_of(pmu) == pmc_model_named("zen3");
}

bool pmc_amd_is_pair(const struct pmc_pmu *pmu, u64 code)
{
	if (pmu->vendor != PMCMOD_VENDOR_AMD || pmc_x86_family(pmu->cpu_id) < 0x17)
		return false;
	if (amd_event(code) == AMD_FLOPS)
		return true;
	/* KVM gives each counter to the host's perf, which pairs only the FLOPs. */
	return pmc_amd_is_quartered(pmu, code) && pmu->env != PMCMOD_ENV_KVM;
}

u64 pmc_amd_counters(const struct pmc_pmu *pmu, u64 code)
{
	if (pmc_amd_is_pair(pmu, code))
		return 0x55555555;
	if (pmc_x86_family(pmu->cpu_id) == 0x15 && pmu->features & PMCMOD_FEATURE_CORE_MSRS)
		return bulldozer_counters(amd_event(code), (code & X86_UMASK) >> 8);
	return PMC_GENERAL_COUNTERS;
}
