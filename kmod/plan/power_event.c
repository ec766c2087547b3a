// SPDX-License-Identifier: GPL-2.0
/* One POWER event by itself: whether it is allowed, where it can go and what it shares. */
#include "power.h"

/* The bits that each generation's codes may have */
#define P8_CODE_BITS  (GENMASK_ULL(49, 0) & ~GENMASK_ULL(10, 9))
#define P9_CODE_BITS  (GENMASK_ULL(51, 0) & ~P10_RADIX_SCOPE)
#define P10_CODE_BITS GENMASK_ULL(59, 0)

/* POWER10's threshold is the event's extra value. */
#define P10_THRESHOLD_BITS GENMASK_ULL(17, 0)
#define P10_MAX_THRESHOLD  261120

/* POWER8's families of events: the bits that tell a family, and its values of them */
#define P8_FABRIC_BITS	       0xff0fe
#define P8_FABRIC_MATCH	       0x30056
#define P8_FABRIC_MATCH_CYCLES 0x4f052
#define P8_RELOAD_BITS	       0xfff1
#define P8_DATA_RELOAD	       0xc040
#define P8_INSTRUCTION_RELOAD  0x4040

/* The kinds of PMU, a bit each */
enum {
	ARCHITECTED = 1,
	P8 = 2,
	P9 = 4,
	P10 = 8
};

/* clang-format off */
static const u32 architected[] = {
	0x100f0, 0x100f2, 0x100f4, 0x100f6, 0x100f8, 0x100fc, 0x100fe,
	0x200f0, 0x200f2, 0x200f4, 0x200f6, 0x200fa, 0x200fc, 0x200fe,
	0x300f0, 0x300f2, 0x300f6, 0x300fc, 0x300fe,
	0x400f0, 0x400f2, 0x400f6, 0x400fa, 0x400fc, 0x400fe,
	POWER_PMC5_CODE, POWER_PMC6_CODE, 0
};

/* Events that these revisions of POWER9 get wrong */
static const u32 dd21_blacklist[] = {
	0x100f4, 0x10134, 0x1f056, 0x20112, 0x2d024, 0x3006c, 0x3405e, 0x3e15c, 0x3f056, 0x4003c,
	0x4e014, 0
};

static const u32 dd22_blacklist[] = {
	0x1c058, 0x1c05a, 0x1c05c, 0x1d15c, 0x2c056, 0x2c05a, 0x2d152, 0x2d156, 0x2d15e, 0x3c056,
	0x3d152, 0x3d156, 0x4003c, 0x4c056, 0x4c05a, 0x4c15e, 0
};

/* clang-format on */

/* Before POWER10, PMC5 and PMC6 pause while the CPU idles, which a task never sees. */
static const struct {
	u32 codes[2];
	u8 always;
	u8 per_task;
} alternatives[] = {
	{ { 0x10134, 0x301e2 }, P8, 0 },
	{ { 0x10138, 0x40138 }, P8, 0 },
	{ { 0x18082, 0x3e05e }, P8, 0 },
	{ { 0x1d14e, 0x401e8 }, P8, 0 },
	{ { 0x1e054, 0x4000a }, P8, 0 },
	{ { 0x2013c, 0x3012e }, P8, 0 },
	{ { 0x20036, 0x40036 }, P8 | P9, 0 },
	{ { 0x200f2, 0x300f2 }, P8 | P9 | ARCHITECTED, 0 },
	{ { 0x3e054, 0x400f0 }, P8 | P9, 0 },
	{ { 0x200f4, POWER_PMC6_CODE }, P8 | P9, 0 },
	{ { POWER_RUN_INSTRUCTIONS, POWER_PMC5_CODE }, P8 | P9, 0 },
	{ { POWER_CYCLES, POWER_PMC6_CODE }, P10, P8 | P9 },
	{ { POWER_INSTRUCTIONS, POWER_PMC5_CODE }, P10, P8 | P9 },
	{ { 0x100f0, POWER_PMC6_CODE }, ARCHITECTED, 0 },
	{ { 0x100fe, POWER_PMC5_CODE }, ARCHITECTED, 0 },
};

static unsigned int kind_of(const struct pmc_pmu *pmu)
{
	if (pmu->version < 8)
		return ARCHITECTED;
	if (pmu->version >= 10)
		return P10;
	return pmu->version == 8 ? P8 : P9;
}

static bool is_listed(const u32 *list, u64 code)
{
	while (*list && *list != code)
		list++;
	return *list;
}

unsigned int pmc_power_codes(const struct pmc_request *req, u64 code, u64 codes[PMC_MAX_CODES])
{
	unsigned int nr = 0, known, i, j;

	codes[nr++] = code;
	for (known = 0; known < nr; known++) {
		for (i = 0; i < ARRAY_SIZE(alternatives) && nr < PMC_MAX_CODES; i++) {
			const u32 *pair = alternatives[i].codes;
			const u32 other = pair[0] == codes[known] ? pair[1] : pair[0];
			unsigned int kinds = alternatives[i].always;

			if (req->flags & PMC_PLAN_PER_TASK)
				kinds |= alternatives[i].per_task;
			if (!(kinds & kind_of(req->pmu)) ||
			    (pair[0] != codes[known] && pair[1] != codes[known]))
				continue;
			for (j = 0; j < nr && codes[j] != other;)
				j++;
			if (j == nr)
				codes[nr++] = other;
		}
	}
	/* This holds one way only: on POWER10, PMC5's own code takes in the idle loop. */
	if (kind_of(req->pmu) == P10 && code == POWER_RUN_INSTRUCTIONS)
		codes[nr++] = POWER_PMC5_CODE;
	return nr;
}

bool pmc_power_needs_run_latch(const struct pmc_request *req, u64 asked, u64 placed)
{
	return kind_of(req->pmu) == P10 && !(req->flags & PMC_PLAN_PER_TASK) &&
	       asked == POWER_RUN_INSTRUCTIONS && placed == POWER_PMC5_CODE;
}

static u64 wired_counters(u64 code)
{
	return power_pmc(code) ? BIT_ULL(power_pmc(code)) & POWER_COUNTERS
			       : POWER_PROGRAMMABLE_PMCS;
}

/* Neither a qualifier nor leaving the PMC open makes it another event. */
static u64 blacklisted_counters(const struct pmc_request *req, u64 code)
{
	const u32 revision = req->model ? req->model->stepping : 0;
	unsigned int pmc;
	u64 counters = 0;

	for (pmc = 1; pmc <= 4 && revision; pmc++) {
		if (is_listed(revision == 0x201 ? dd21_blacklist : dd22_blacklist,
			      power_base_on_pmc(code, pmc)))
			counters |= BIT_ULL(pmc);
	}
	return counters;
}

u64 pmc_power_counters(const struct pmc_request *req, const struct pmc_event *event, u64 code)
{
	return wired_counters(code) & ~blacklisted_counters(req, code) & req->pmu->counters &
	       (event->counters ?: POWER_COUNTERS);
}

/* The event depends on the register's field @to being the field @from of its @code. */
static struct power_claim claim(u64 code, u64 from, u64 to)
{
	return (struct power_claim){ power_move_field(code, from, to), to };
}

static bool is_fabric_match(const struct pmc_pmu *pmu, u64 code)
{
	const u64 family = code & P8_FABRIC_BITS;

	return kind_of(pmu) == P8 &&
	       (family == P8_FABRIC_MATCH || family == P8_FABRIC_MATCH_CYCLES);
}

static struct power_claim claim_l1_qualifier(const struct pmc_pmu *pmu, u64 code)
{
	const struct power_claim qualifier = claim(code, POWER_L1_QUALIFIER, M1_L1_QUALIFIER);

	if (kind_of(pmu) != P8 && power_is_bus_event(code))
		return (struct power_claim){ .value = qualifier.value };
	if (kind_of(pmu) != P8 || (code & P8_L1_EVENT && !power_is_bus_event(code)))
		return qualifier;
	/* The reload sources of data and of instructions take in prefetches if their bit is set. */
	if ((code & P8_RELOAD_BITS) == P8_DATA_RELOAD)
		return (struct power_claim){ .mask = M1_DCACHE_QUALIFIER };
	if ((code & P8_RELOAD_BITS) == P8_INSTRUCTION_RELOAD)
		return (struct power_claim){ .mask = M1_ICACHE_QUALIFIER };
	return (struct power_claim){};
}

static struct power_claim claim_sample(u64 code)
{
	const u64 mode = power_move_field(code, POWER_SAMPLE_MODE, MA_SAMPLE_MODE);
	const u64 eligible = power_move_field(code, POWER_SAMPLE_ELIGIBLE, MA_SAMPLE_ELIGIBLE);

	return (struct power_claim){ MA_SAMPLE_ENABLE | mode | eligible, MA_SAMPLE };
}

/* Eight bits of mantissa below an exponent of base 4 */
static u64 p10_threshold(u64 value)
{
	u64 exponent = 0;

	if (value > P10_MAX_THRESHOLD)
		value = P10_MAX_THRESHOLD;
	for (; value > 0xff; value >>= 2)
		exponent++;
	return exponent << 8 | value;
}

static struct power_claim claim_threshold(const struct pmc_pmu *pmu, u64 code, u64 extra)
{
	const u64 field = power_thresh_compare_field(pmu);
	u64 compare = pmc_field_get(POWER_THRESH_COMPARE, code);
	struct power_claim threshold = {};

	if (is_fabric_match(pmu, code))
		return threshold;
	if (kind_of(pmu) == P10)
		compare = p10_threshold(extra);
	threshold.value = power_move_field(code, POWER_THRESH_SELECT, MA_THRESH_SELECT) |
			  power_move_field(code, POWER_THRESH_CONTROL, MA_THRESH_CONTROL) |
			  pmc_field_prep(field, compare);
	if (kind_of(pmu) == P8 || code & POWER_THRESH_SELECT)
		threshold.mask = MA_THRESHOLD | field;
	return threshold;
}

static struct power_claim claim_mmcrc(const struct pmc_pmu *pmu, u64 code)
{
	if (kind_of(pmu) != P8 || !power_is_bus_event(code))
		return (struct power_claim){};
	if (power_unit(code) <= 7)
		return claim(code, P8_MMCRC_BITS, MC_L2_SELECT);
	if (code & P8_L3_BANK1)
		return claim(code, P8_L3_BANK1_BITS, MC_L3_BANK1_SELECT);
	return claim(code, P8_MMCRC_BITS, MC_L3_BANK0_SELECT);
}

struct power_claim pmc_power_claim(const struct pmc_pmu *pmu, u64 code, u64 extra,
				   enum power_field field)
{
	const struct power_claim none = {};

	if (power_pmc(code) > 4)
		return none;
	switch (field) {
	case FIELD_L1_QUALIFIER:
		return claim_l1_qualifier(pmu, code);
	case FIELD_RADIX_SCOPE:
		return kind_of(pmu) == P10 ? claim(code, P10_RADIX_SCOPE, M1_RADIX_SCOPE) : none;
	case FIELD_FABRIC_MATCH:
		if (!is_fabric_match(pmu, code))
			return none;
		return claim(code, POWER_THRESH_CONTROL, M1_FABRIC_MATCH);
	case FIELD_SAMPLE:
		return code & POWER_MARKED ? claim_sample(code) : none;
	case FIELD_THRESHOLD:
		return claim_threshold(pmu, code, extra);
	case FIELD_L2L3_SELECT:
		if (kind_of(pmu) != P10 || power_unit(code) != 6)
			return none;
		return claim(code, P10_L2L3_SELECT, M2_L2L3_SELECT);
	case FIELD_BUS_BANK:
		if (kind_of(pmu) != P9 || !power_is_bus_event(code))
			return none;
		return claim(code, POWER_SELECTOR, POWER_SELECTOR);
	default:
		return claim_mmcrc(pmu, code);
	}
}

static u64 defined_bits(const struct pmc_pmu *pmu, u64 code)
{
	if (kind_of(pmu) == P10)
		return P10_CODE_BITS;
	if (kind_of(pmu) != P8)
		return P9_CODE_BITS;
	/* The L3's second bank has a selector of only two bits. */
	if (power_is_bus_event(code) && power_unit(code) >= 8 && code & P8_L3_BANK1 &&
	    !pmc_is_guest(pmu))
		return (P8_CODE_BITS & ~P8_MMCRC_BITS) | P8_L3_BANK1_BITS;
	return P8_CODE_BITS;
}

static bool is_all_ones(u64 code, u64 field)
{
	return (code & field) == field;
}

static bool is_reserved_sample(const struct pmc_pmu *pmu, u64 code)
{
	/* A bit for each reserved value of POWER_SAMPLE */
	const u32 reserved = BIT(0x05) | BIT(0x09) | BIT(0x0d) | BIT(0x19) | BIT(0x1a) | BIT(0x1d) |
			     BIT(0x1e) | BIT(kind_of(pmu) == P10 ? 0x10 : 0x0c);

	return is_all_ones(code, POWER_SAMPLE_MODE) ||
	       reserved & BIT(pmc_field_get(POWER_SAMPLE, code));
}

static u64 bad_threshold_bits(const struct pmc_pmu *pmu, u64 code)
{
	if (kind_of(pmu) != P8 && is_all_ones(code, POWER_THRESH_STOP))
		return POWER_THRESH_STOP;
	if (kind_of(pmu) != P8 && is_all_ones(code, POWER_THRESH_START))
		return POWER_THRESH_START;
	/* With an exponent, the mantissa must be normalised. */
	if (kind_of(pmu) != P10 && !is_fabric_match(pmu, code) && code & POWER_THRESH_EXPONENT &&
	    !(code & POWER_THRESH_MANTISSA_TOP))
		return POWER_THRESH_COMPARE;
	return 0;
}

static bool check_fields(const struct pmc_request *req, unsigned int index)
{
	const struct pmc_pmu *pmu = req->pmu;
	const u64 code = req->events[index].code, reserved = code & ~defined_bits(pmu, code);
	const u64 extra =
		req->events[index].extra & ~(kind_of(pmu) == P10 ? P10_THRESHOLD_BITS : 0);

	if (kind_of(pmu) == ARCHITECTED && !is_listed(architected, code))
		return pmc_refuse(req, index, PMCMOD_REASON_UNSUPPORTED, CAUSE_NOT_ARCHITECTED, 0);
	if (reserved)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_RESERVED, reserved);
	if (extra)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_EXTRA, extra);
	if (power_pmc(code) > 4 && code != POWER_PMC5_CODE && code != POWER_PMC6_CODE)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_BAD_PMC, 0);
	if (is_reserved_sample(pmu, code))
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_SAMPLE,
				  code & POWER_SAMPLE);
	if (bad_threshold_bits(pmu, code))
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_THRESHOLD,
				  bad_threshold_bits(pmu, code));
	return true;
}

static bool check_privilege(const struct pmc_request *req, unsigned int index)
{
	const u64 code = req->events[index].code, bits = code & P8_MMCRC_BITS;

	if (!bits || !claim_mmcrc(req->pmu, code).mask)
		return true;
	if (pmc_is_guest(req->pmu))
		return pmc_refuse(req, index, PMCMOD_REASON_HYPERVISOR_ONLY, CAUSE_MMCRC, bits);
	if (!(req->pmu->companions & PMCMOD_COMPANION_MMCRC))
		return pmc_refuse(req, index, PMCMOD_REASON_NOT_EXPOSED, CAUSE_MMCRC_HIDDEN, bits);
	return true;
}

static bool check_counters(const struct pmc_request *req, unsigned int index)
{
	const struct pmc_event *event = &req->events[index];
	u64 codes[PMC_MAX_CODES], wired = 0, sound = 0;
	const u64 wanted = event->counters ?: ~0ULL;
	unsigned int i = pmc_power_codes(req, event->code, codes);

	while (i--) {
		wired |= wired_counters(codes[i]);
		sound |= wired_counters(codes[i]) & ~blacklisted_counters(req, codes[i]);
	}
	if (!(wired & wanted))
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_WRONG_COUNTER, wired);
	if (!(sound & wanted))
		return pmc_refuse(req, index, PMCMOD_REASON_UNSUPPORTED, CAUSE_BLACKLIST, 0);
	return sound & wanted & req->pmu->counters ||
	       pmc_refuse_counter(req, index, sound & wanted);
}

bool pmc_power_check(const struct pmc_request *req, unsigned int index)
{
	return check_fields(req, index) && check_privilege(req, index) &&
	       check_counters(req, index);
}

void pmc_power_info(const struct pmc_request *req, struct pmc_event_info *info)
{
	const struct power_claim mmcrc = claim_mmcrc(req->pmu, req->events->code);
	unsigned int i;

	info->nr_codes = pmc_power_codes(req, req->events->code, info->codes);
	for (i = 0; i < info->nr_codes; i++)
		info->counters |= pmc_power_counters(req, req->events, info->codes[i]);
	if (kind_of(req->pmu) == P9 && power_is_bus_event(req->events->code) &&
	    !(info->counters & BIT_ULL(4)))
		info->partner = power_bank_selector(req->events->code);
	if (!mmcrc.value)
		return;
	info->companions = PMCMOD_COMPANION_MMCRC;
	info->companion = PMC_REG_MMCRC;
	info->companion_bits = mmcrc.mask;
	info->companion_value = mmcrc.value;
}
