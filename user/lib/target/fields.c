// SPDX-License-Identifier: GPL-2.0
#include "fields.h"

enum layout {
	INTEL = 1 << 0,
	AMD = 1 << 1,
	POWER_ARCH = 1 << 2,
	POWER8 = 1 << 3,
	POWER9 = 1 << 4,
	POWER10 = 1 << 5,
	X86 = INTEL | AMD,
	POWER = POWER8 | POWER9 | POWER10,
};

/* Within a layout, in the order of their lowest bits */
static const struct field fields[] = {
	{ "event", X86_EVENT, INTEL, "event select" },
	{ "event", X86_EVENT | AMD_EVENT_HIGH, AMD, "event select" },
	{ "umask", X86_UMASK | INTEL_UMASK2, INTEL, "unit mask" },
	{ "umask", X86_UMASK, AMD, "unit mask" },
	{ "edge", X86_EDGE, X86, "count the starts of the condition" },
	{ "pc", INTEL_PIN, INTEL, "pin control" },
	{ "any", INTEL_ANY_THREAD, INTEL, "count both threads of the core" },
	{ "inv", X86_INVERT, X86, "invert the comparison with cmask" },
	{ "cmask", X86_CMASK, X86, "count cycles with at least this many events" },
	{ "in_tx", INTEL_IN_TX, INTEL, "count only in transactions" },
	{ "in_tx_cp", INTEL_IN_TX_CP, INTEL, "leave out aborted transactions" },
	{ "eq", INTEL_EQ, INTEL, "compare with cmask for equality" },
	{ "guest_only", AMD_GUEST_ONLY, AMD, "count only in guests" },
	{ "host_only", AMD_HOST_ONLY, AMD, "count only outside guests" },

	{ "pmcxsel", POWER_SELECTOR, POWER | POWER_ARCH, "event selector" },
	{ "mark", POWER_MARKED, POWER, "count marked instructions" },
	{ "radix_scope", P10_RADIX_SCOPE, POWER10, "radix scope qualifier" },
	{ "combine", P8_COMBINE, POWER8, "how the unit's signals combine" },
	{ "combine", P9_COMBINE, POWER9 | POWER10, "how the unit's signals combine" },
	{ "unit", POWER_UNIT, POWER, "the unit that is observed" },
	{ "pmc", POWER_PMC, POWER | POWER_ARCH, "the counter; 0 is any of PMC1 to PMC4" },
	{ "cache_sel", GENMASK_ULL(23, 20), POWER8, "L1 qualifier; on units 6 to 9, for MMCRC" },
	{ "cache_sel", GENMASK_ULL(23, 20), POWER9, "L1 qualifier" },
	{ "cache_sel", POWER_L1_QUALIFIER, POWER10, "L1 qualifier" },
	{ "sdar_mode", P10_SDAR_MODE, POWER10, "what updates SDAR" },
	{ "sample_mode", POWER_SAMPLE, POWER, "which instructions are marked" },
	{ "thresh_sel", POWER_THRESH_SELECT, POWER, "what the threshold counts" },
	{ "thresh_stop", POWER_THRESH_STOP, POWER, "where the threshold count stops" },
	{ "thresh_start", POWER_THRESH_START, POWER, "where the threshold count starts" },
	{ "thresh_cmp", POWER_THRESH_COMPARE, POWER8 | POWER9, "the threshold" },
	{ "l2l3_sel", P10_L2L3_SELECT, POWER10, "L2 and L3 selector" },
	{ "src_sel", GENMASK_ULL(46, 45), POWER10, "data source: selector" },
	{ "invert_bit", BIT_ULL(47), POWER10, "data source: invert the match" },
	{ "src_mask", GENMASK_ULL(53, 48), POWER10, "data source: mask" },
	{ "sdar_mode", P9_SDAR_MODE, POWER9, "what updates SDAR" },
	{ "src_match", GENMASK_ULL(59, 54), POWER10, "data source: match" },
};

static enum layout layout_of(const struct pmc_pmu *pmu)
{
	if (pmu->vendor != PMCMOD_VENDOR_POWER)
		return pmu->vendor == PMCMOD_VENDOR_AMD ? AMD : INTEL;
	if (pmu->version >= 10)
		return POWER10;
	if (pmu->version >= 8)
		return pmu->version == 8 ? POWER8 : POWER9;
	return POWER_ARCH;
}

const struct field *field_next(const struct pmc_pmu *pmu, const struct field *prev)
{
	for (const struct field *f = prev ? prev + 1 : fields; f < fields + ARRAY_SIZE(fields);
	     f++) {
		if (f->layouts & layout_of(pmu))
			return f;
	}
	return NULL;
}

const struct field *field_find(const struct pmc_pmu *pmu, const char *name)
{
	const struct field *field;

	for_each_field(field, pmu) {
		if (!strcmp(field->name, name))
			break;
	}
	return field;
}

u64 field_get(u64 mask, u64 code)
{
	unsigned int bit, n = 0;
	u64 value = 0;

	pmc_for_each_bit(bit, mask)
		value |= (code >> bit & 1) << n++;
	return value;
}

bool field_set(u64 mask, u64 value, u64 *code)
{
	unsigned int bit;
	u64 bits = 0;

	pmc_for_each_bit(bit, mask) {
		bits |= (value & 1) << bit;
		value >>= 1;
	}
	if (!value)
		*code = (*code & ~mask) | bits;
	return !value;
}

u64 field_event_mask(const struct pmc_pmu *pmu)
{
	const struct field *field = field_find(pmu, "event");

	return field ? field->mask : ~0ULL;
}

u64 field_umask_mask(const struct pmc_pmu *pmu)
{
	const struct field *field = field_find(pmu, "umask");

	return field ? field->mask : 0;
}

const char *field_extra_name(const struct pmc_pmu *pmu, u64 code)
{
	if (layout_of(pmu) == POWER10)
		return "thresh_cmp";
	if (layout_of(pmu) != INTEL)
		return "config1";
	switch (code & X86_EVENT) {
	case 0x2a:
	case 0x2b:
	case 0xb7:
	case 0xbb:
		/* perf has another term for the OMR registers, but config1 suits them all. */
		return pmc_model_companions(pmu) & PMCMOD_COMPANION_OMR0 ? "config1"
									 : "offcore_rsp";
	case 0xad:
	case 0xc2:
	case 0xc6:
		return "frontend";
	case 0xcd:
	case 0xd0:
		return "ldlat";
	default:
		return "config1";
	}
}
