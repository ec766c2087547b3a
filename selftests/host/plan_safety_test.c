// SPDX-License-Identifier: GPL-2.0
/* Whatever a client sends, on any model: no plan sets a forbidden bit, and every refusal speaks. */
#include "plan_safety.h"
#include "plan_test.h"

static u64 stray_bits(void)
{
	u64 bits = 0;

	while (!below(4))
		bits |= BIT_ULL(below(64));
	return bits;
}

static struct pmc_event draw(const struct pmc_pmu *pmu)
{
	static const u32 x86[] = { 0xc0,  0x3c,	 0x1b7, 0x12a, 0x1c6,  0x3c6,
				   0x1cd, 0x100, 0x400, 0x3,   0x8000, 0x127 };
	static const u32 power[] = { 0x1e,   0x100f0, 0x600f4, 0x426084,
				     0x8080, 0x401e0, 0x46080, 0x2c056 };
	const u64 base = pmu->vendor == PMCMOD_VENDOR_POWER ? power[below(ARRAY_SIZE(power))]
							    : x86[below(ARRAY_SIZE(x86))];

	return (struct pmc_event){ base ^ stray_bits(), stray_bits(),
				   below(4) ? stray_bits() : ~0ULL, below(4) ? 0 : below(9) };
}

static void fuzz(struct __test_metadata *_metadata, const struct target_pmu *pmu)
{
	unsigned int accepted = 0;

	for (int round = 0; round < 3000; round++) {
		const unsigned int nr = below(8) ? 1 + below(3) : below(PMCMOD_MAX_SET_EVENTS + 2);
		struct pmc_event events[PMCMOD_MAX_SET_EVENTS + 1];
		struct pmc_refusal refusal;
		struct pmc_text text = {};
		struct pmc_plan plan;

		for (unsigned int i = 0; i < nr; i++)
			events[i] = draw(&pmu->hw);
		if (pmc_plan(&pmu->hw, events, nr, below(4), &plan, &refusal)) {
			ASSERT_TRUE(plan_is_safe(&pmu->hw, &plan))
			TH_LOG("%s, round %d", pmu->table, round);
			accepted++;
			continue;
		}
		ASSERT_LT(refusal.event, (int)nr);
		pmc_refusal_text(&pmu->hw, events, &refusal, &text);
		ASSERT_TRUE(text.message[0] && text.hint[0]);
		ASSERT_LT(strlen(text.message), PMC_TEXT_LEN - 1);
	}
	EXPECT_EQ(!!pmu->hw.counters, accepted > 30)
	TH_LOG("%s accepted %u", pmu->table, accepted);
}

TEST(random_events)
{
	const char *model;

	srand48(3);
	for (size_t i = 0; (model = target_model_at(i / 2)); i++) {
		const struct target target =
			target_named(model, i % 2 ? PMCMOD_ENV_KVM : PMCMOD_ENV_METAL, true);

		for (unsigned int pmu = 0; pmu < target.nr_pmus; pmu++)
			fuzz(_metadata, &target.pmus[pmu]);
	}
}

TEST(instructions_can_try_each_counter)
{
	static const struct {
		const char *model;
		u64 counters;
	} cases[] = {
		{ "spr", 0xff | PMC_FIXED(0) },
		{ "zen2", 0x3f },
		{ "power8", 0x3e },
		{ "power10", 0x3e },
		{ "power-generic", 0x32 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct pmc_pmu pmu = pmu_named(cases[i].model, PMCMOD_ENV_METAL, true);
		struct pmc_event event;
		struct pmc_plan plan;
		u64 tried = 0;

		for (unsigned int counter = 0; counter < 64; counter++) {
			if (!pmc_instructions_on(&pmu, counter, &event))
				continue;
			ASSERT_TRUE(pmc_plan(&pmu, &event, 1, 0, &plan, NULL));
			EXPECT_EQ(counter, plan.slots[0].counter);
			tried |= plan.counters;
		}
		EXPECT_EQ(cases[i].counters, tried);
	}
}

TEST_HARNESS_MAIN
