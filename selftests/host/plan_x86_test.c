// SPDX-License-Identifier: GPL-2.0
/* The x86 planner against brute force, and on PMUs that no model name describes. */
#include "plan_test.h"

#define F0 PMC_FIXED(0)
#define F1 PMC_FIXED(1)

enum bank {
	NONE,
	RESPONSE,
	FRONTEND,
	PAIR
};

/* An event, with its limits written out again from the manuals. */
struct known {
	u64 code;
	u64 counters;
	enum bank bank;
};

/* clang-format off */
static const struct family {
	const char *model;
	bool smt;
	unsigned int pmu;
	unsigned int response_regs;
	struct known pool[8];
} families[] = {
	{ "bdx", true, 0, 2, { { 0x3f24, 0xf }, { 0x148, 0x4 }, { 0xca3, 0x4 }, { 0xc0, 0xf | F0 },
		{ 0x3c, 0xf | F1 }, { 0x1b7, 0xf, RESPONSE }, { 0x1bb, 0xf, RESPONSE }, { 0x100, F0 | 0xf } } },
	{ "hsx", false, 0, 2, { { 0x3f24, 0xff }, { 0x148, 0x4 }, { 0x1c0, 0x2 }, { 0x1d1, 0xf },
		{ 0x4a3, 0xf }, { 0x1b7, 0xff, RESPONSE }, { 0x300, PMC_FIXED(2) }, { 0xc4, 0xff } } },
	{ "spr", true, 0, 2, { { 0x3f24, 0xf }, { 0x412e, 0xff }, { 0x4a4, 0x1 }, { 0xc4, 0xff },
		{ 0x12a, 0xf, RESPONSE }, { 0x1c6, 0xff, FRONTEND }, { 0x40ad, 0xff, FRONTEND },
		{ 0x3c, 0xff | F1 } } },
	{ "adl", true, 1, 2, { { 0x1b7, 0x3f, RESPONSE }, { 0x2b7, 0x3f, RESPONSE }, { 0xc4, 0x3f },
		{ 0xc5, 0x3f }, { 0xc0, 0x3f | F0 }, { 0x13c, 0x3f | PMC_FIXED(2) }, { 0x1d1, 0x3f },
		{ 0x73, 0x3f } } },
	{ "nvl", true, 0, 4, { { 0x12a, 0xff, RESPONSE }, { 0x44f, 0xff, RESPONSE },
		{ 0x1d6, 0xf, RESPONSE }, { 0x82a, 0xff, RESPONSE }, { 0x3c6, 0xff, FRONTEND },
		{ 0x1b1, 0x8 }, { 0x22a, 0xff, RESPONSE }, { 0x1d1, 0xf } } },
	{ "zen4", true, 0, 0, { { 0xff03, 0x15, PAIR }, { 0x103, 0x15, PAIR }, { 0xc0, 0x3f },
		{ 0x76, 0x3f }, { 0x100000003, 0x3f }, { 0xc2, 0x3f }, { 0xc3, 0x3f }, { 0xc1, 0x3f } } },
};

/* clang-format on */

struct trial {
	struct pmc_event events[10];
	const struct known *known[10];
	unsigned int nr;
};

static u64 allowed(const struct trial *t, unsigned int i)
{
	const u64 unasked = t->known[i]->code & 0xff ? PMC_GENERAL_COUNTERS : PMC_FIXED_COUNTERS;

	return t->known[i]->counters & (t->events[i].counters ?: unasked);
}

static u64 footprint(const struct trial *t, unsigned int i, unsigned int counter)
{
	return (t->known[i]->bank == PAIR ? 3ULL : 1ULL) << counter;
}

static bool counters_suffice(const struct trial *t, u32 left, u64 vacant)
{
	unsigned int i = pmc_next_bit(left, 0), counter;

	if (!left)
		return true;
	pmc_for_each_bit(counter, allowed(t, i)) {
		const u64 needed = footprint(t, i, counter);

		if (!(needed & ~vacant) && counters_suffice(t, left & ~BIT(i), vacant & ~needed))
			return true;
	}
	return false;
}

static unsigned int distinct_values(const struct trial *t, u32 which, enum bank bank)
{
	unsigned int i;
	u64 seen = 0;

	pmc_for_each_bit(i, which)
		seen |= t->known[i]->bank == bank ? BIT(t->events[i].extra) : 0;
	return hweight64(seen);
}

static bool brute_force(const struct family *family, const struct trial *t, u32 which, u64 counters)
{
	return distinct_values(t, which, RESPONSE) <= family->response_regs &&
	       distinct_values(t, which, FRONTEND) <= 1 && counters_suffice(t, which, counters);
}

static void draw(const struct family *family, struct trial *t)
{
	t->nr = 1 + below(9);
	for (unsigned int i = 0; i < t->nr; i++) {
		const struct known *known = &family->pool[below(ARRAY_SIZE(family->pool))];

		t->known[i] = known;
		t->events[i] = (struct pmc_event){ .code = known->code };
		if (known->bank == RESPONSE || known->bank == FRONTEND)
			t->events[i].extra = 1 + below(known->bank == RESPONSE ? 7 : 2);
		if (!below(3))
			t->events[i].counters =
				(below(256) | (u64)below(8) << 32) & known->counters;
	}
}

/* The register that the hardware consults for a placed code. */
static u32 companion_of(const struct family *family, enum bank bank, u64 code)
{
	if (bank == FRONTEND)
		return PMC_REG_FRONTEND;
	if (family->response_regs == 4)
		return PMC_REG_OMR0 + __ffs64(code >> 8);
	return code == 0x1b7 || code == 0x12a ? PMC_REG_OFFCORE0 : PMC_REG_OFFCORE1;
}

static bool counts_what_was_asked(const struct family *family, const struct trial *t,
				  const struct pmc_plan *plan)
{
	u64 used = 0;

	for (unsigned int i = 0; i < t->nr; i++) {
		const struct pmc_slot *slot = &plan->slots[i];
		const enum bank bank = t->known[i]->bank;

		if (!(allowed(t, i) & BIT_ULL(slot->counter)) ||
		    used & footprint(t, i, slot->counter))
			return false;
		used |= footprint(t, i, slot->counter);
		if (slot->counter < 32 && (!(slot->code & 0xff) || reg_value(plan, slot->counter) !=
									   (slot->code | 0x430000)))
			return false;
		if (bank == PAIR && reg_value(plan, slot->counter + 1) != 0xf004000ff)
			return false;
		if (t->events[i].extra &&
		    reg_value(plan, companion_of(family, bank, slot->code)) != t->events[i].extra)
			return false;
	}
	return used == plan->counters && used == reg_value(plan, PMC_REG_GLOBAL_CTRL);
}

TEST(agrees_with_brute_force)
{
	srand48(1);
	for (const struct family *f = families; f < families + ARRAY_SIZE(families); f++) {
		const struct target target = target_named(f->model, PMCMOD_ENV_METAL, f->smt);
		unsigned int accepted = 0;

		for (int round = 0; round < 4000; round++) {
			struct pmc_pmu pmu = target.pmus[f->pmu].hw;
			struct pmc_refusal refusal;
			struct pmc_plan plan;
			struct trial t;
			bool ok;

			/* Sometimes one counter is dead. */
			pmu.counters &= ~BIT_ULL(below(24));
			draw(f, &t);
			ok = pmc_plan(&pmu, t.events, t.nr, 0, &plan, &refusal);
			ASSERT_EQ(brute_force(f, &t, BIT(t.nr) - 1, pmu.counters), ok)
			TH_LOG("%s, round %d", f->model, round);
			/* The events that a refusal blames must clash by themselves. */
			ASSERT_TRUE(ok ? counts_what_was_asked(f, &t, &plan)
				       : !brute_force(f, &t, refusal.involved, pmu.counters))
			TH_LOG("%s, round %d", f->model, round);
			accepted += ok;
		}
		EXPECT_GT(accepted, 400);
		EXPECT_LT(accepted, 3600);
	}
}

static u32 verdict_on(const struct pmc_pmu *pmu, u64 code, u64 counters, u32 flags)
{
	struct pmc_plan plan;

	return verdict(pmu, &(struct pmc_event){ code, 0, counters, flags }, 1, 0, &plan);
}

TEST(force_abort_takes_counter_3)
{
	const struct pmc_event four[] = { { 0x3f24 }, { 0xff24 }, { 0xc4 }, { 0xc5 } };
	struct pmc_pmu pmu = pmu_named("skl", PMCMOD_ENV_METAL, true);
	struct pmc_plan plan;

	pmu.features |= PMCMOD_FEATURE_FORCE_ABORT;
	EXPECT_EQ(PMCMOD_REASON_CONFLICT, verdict(&pmu, four, 4, 0, &plan));
	EXPECT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, four, 3, 0, &plan));
	EXPECT_EQ(0x7, plan.counters);
	EXPECT_EQ(PMCMOD_REASON_UNSUPPORTED, verdict_on(&pmu, 0xc4, BIT(3), 0));
}

TEST(broadwell_keeps_user_only_events_low)
{
	const struct pmc_pmu pmu = pmu_named("bdx", PMCMOD_ENV_METAL, false);

	EXPECT_EQ(PMCMOD_REASON_UNSUPPORTED,
		  verdict_on(&pmu, 0x10a1, BIT(4), PMCMOD_EVENT_NO_KERNEL));
	EXPECT_EQ(PMCMOD_REASON_NONE, verdict_on(&pmu, 0x10a1, BIT(4), 0));
}

TEST(a_pmu_without_counters_is_not_exposed)
{
	struct pmc_pmu intel = pmu_named("bdx", PMCMOD_ENV_KVM, true);
	struct pmc_pmu amd = pmu_named("zen3", PMCMOD_ENV_KVM, true);

	intel.counters = 0;
	amd.counters = 0;
	EXPECT_EQ(PMCMOD_REASON_NOT_EXPOSED, verdict_on(&intel, 0x3f24, 0, 0));
	EXPECT_EQ(PMCMOD_REASON_NOT_EXPOSED, verdict_on(&amd, 0xc0, 0, 0));
}

TEST(only_probed_companions_are_used)
{
	const struct pmc_event llc = { 0x12a, 0x3fbfc00001 };
	struct pmc_pmu pmu = pmu_named("spr", PMCMOD_ENV_METAL, true);
	struct pmc_plan plan;

	pmu.companions = PMCMOD_COMPANION_OFFCORE1;
	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, &llc, 1, 0, &plan));
	EXPECT_EQ(0x12b, plan.slots[0].code);
	pmu.companions = 0;
	EXPECT_EQ(PMCMOD_REASON_NOT_EXPOSED, verdict(&pmu, &llc, 1, 0, &plan));
}

TEST(a_value_that_only_the_first_register_takes_goes_there)
{
	const struct pmc_event events[] = { { 0x1b7, 0x10001 }, { 0x1b7, 0x4000000001 } };
	const struct pmc_pmu pmu = pmu_named("glm", PMCMOD_ENV_METAL, true);
	struct pmc_plan plan;

	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, events, 2, 0, &plan));
	EXPECT_EQ(0x2b7, plan.slots[0].code);
	EXPECT_EQ(0x4000000001, reg_value(&plan, PMC_REG_OFFCORE0));
}

TEST(a_denied_architectural_event_is_refused)
{
	struct pmc_pmu pmu = pmu_named("spr", PMCMOD_ENV_KVM, true);

	pmu.absent_events = BIT(4);
	EXPECT_EQ(PMCMOD_REASON_NOT_EXPOSED, verdict_on(&pmu, 0x412e, 0, 0));
	EXPECT_EQ(PMCMOD_REASON_NONE, verdict_on(&pmu, 0x4f2e, 0, 0));
}

TEST(an_unknown_model_gets_plain_codes)
{
	const struct pmc_pmu pmu = pmu_named("GenuineIntel-21-7", PMCMOD_ENV_METAL, true);
	struct pmc_plan plan;

	EXPECT_EQ(PMCMOD_REASON_NONE, verdict_on(&pmu, 0xc0, 0, 0));
	EXPECT_EQ(PMCMOD_REASON_UNSUPPORTED,
		  verdict(&pmu, &(struct pmc_event){ 0x1b7, 1 }, 1, 0, &plan));
}

TEST(family_15h_has_its_own_limits)
{
	const struct pmc_pmu pmu = pmu_named("AuthenticAMD-21-2", PMCMOD_ENV_METAL, true);
	struct pmc_plan plan;

	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, &(struct pmc_event){ 0xff03 }, 1, 0, &plan));
	EXPECT_EQ(BIT(3), plan.counters);
	EXPECT_EQ(PMCMOD_REASON_INVALID, verdict_on(&pmu, 0x76, BIT(3), 0));
}

static u16 warnings_on(const struct pmc_pmu *pmu, u64 code)
{
	struct pmc_plan plan;

	if (verdict(pmu, &(struct pmc_event){ code }, 1, 0, &plan))
		ksft_exit_fail_msg("0x%llx is refused\n", code);
	return plan.slots[0].warnings;
}

TEST(a_doubtful_model_confirms_only_architectural_events)
{
	struct pmc_pmu intel = pmu_named("skx", PMCMOD_ENV_KVM, true);
	struct pmc_pmu amd = pmu_named("zen2", PMCMOD_ENV_KVM, true);

	EXPECT_EQ(0, warnings_on(&intel, 0x010e));
	EXPECT_EQ(0, warnings_on(&amd, 0x1000000c0));
	intel.features |= PMCMOD_FEATURE_DOUBTFUL_MODEL;
	amd.features |= PMCMOD_FEATURE_DOUBTFUL_MODEL;

	/* UOPS_ISSUED.ANY, which is 0x01ae on Sapphire Rapids */
	EXPECT_EQ(PMC_WARN_UNCONFIRMED, warnings_on(&intel, 0x010e));
	EXPECT_EQ(PMC_WARN_UNCONFIRMED, warnings_on(&intel, 0x01c4));
	EXPECT_EQ(0, warnings_on(&intel, 0x412e));
	EXPECT_EQ(0, warnings_on(&intel, 0x020000c4));
	EXPECT_EQ(0, warnings_on(&intel, 0x0300));
	EXPECT_EQ(PMC_WARN_UNCONFIRMED, warnings_on(&amd, 0x1000000c0));
	EXPECT_EQ(PMC_WARN_UNCONFIRMED, warnings_on(&amd, 0x3c));
	EXPECT_EQ(0, warnings_on(&amd, 0x76));
	EXPECT_NE(NULL, strstr(pmc_unconfirmed_text(&intel), "may not be the host's"));
	EXPECT_NE(NULL, strstr(pmc_unconfirmed_text(&amd), "may not be the host's"));
}

TEST(an_unknown_intel_model_confirms_only_architectural_events)
{
	const struct pmc_pmu westmere = pmu_named("GenuineIntel-6-2C", PMCMOD_ENV_METAL, true);
	const struct pmc_pmu hygon = pmu_named("HygonGenuine-24-0", PMCMOD_ENV_METAL, true);

	/* An offcore code without its register, and an event of counters 0 and 1 alone */
	EXPECT_EQ(PMC_WARN_UNCONFIRMED, warnings_on(&westmere, 0x01b7));
	EXPECT_EQ(PMC_WARN_UNCONFIRMED, warnings_on(&westmere, 0x0151));
	EXPECT_EQ(0, warnings_on(&westmere, 0xc0));
	EXPECT_NE(NULL, strstr(pmc_unconfirmed_text(&westmere), "not known"));
	EXPECT_EQ(0, warnings_on(&hygon, 0xff60));
}

TEST(memory_events_leak_up_to_haswell)
{
	const struct pmc_pmu leaky = pmu_named("hsx", PMCMOD_ENV_METAL, true);
	const struct pmc_pmu sound[] = {
		pmu_named("hsx", PMCMOD_ENV_METAL, false),
		pmu_named("hsx", PMCMOD_ENV_KVM, true),
		pmu_named("bdx", PMCMOD_ENV_METAL, true),
	};

	for (u64 event = 0xcf; event <= 0xd4; event++) {
		EXPECT_EQ(event >= 0xd0 && event <= 0xd3 ? PMC_WARN_SIBLING_LEAK : 0,
			  warnings_on(&leaky, 0x100 | event));
		for (size_t i = 0; i < ARRAY_SIZE(sound); i++)
			EXPECT_EQ(0, warnings_on(&sound[i], 0x100 | event));
	}
	EXPECT_NE(NULL, strstr(pmc_unconfirmed_text(&leaky), "sibling"));
}

TEST(zen_3_merges_counters_for_outstanding_misses)
{
	const struct pmc_event events[] = { { 0xc0 }, { 0x5f } };
	const struct pmc_pmu zen3 = pmu_named("zen3", PMCMOD_ENV_METAL, true);
	const struct pmc_pmu guest = pmu_named("zen3", PMCMOD_ENV_KVM, true);
	const struct pmc_pmu zen4 = pmu_named("zen4", PMCMOD_ENV_METAL, true);
	struct pmc_plan plan;

	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&zen3, events, 2, 0, &plan));
	EXPECT_EQ(0, plan.slots[1].counter % 2);
	EXPECT_EQ(0xf004000ff, reg_value(&plan, plan.slots[1].counter + 1));
	EXPECT_EQ(0, plan.slots[1].warnings);
	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&zen4, events, 2, 0, &plan));
	EXPECT_EQ(0x3, plan.counters);
	EXPECT_EQ(PMC_WARN_UNCONFIRMED, warnings_on(&guest, 0x5f));
	EXPECT_NE(NULL, strstr(pmc_unconfirmed_text(&guest), "a quarter"));
}

TEST_HARNESS_MAIN
