// SPDX-License-Identifier: GPL-2.0
/* Packing against every partition of a list, and at the limits of a session. */
#include "pack/subset.h"
#include "parse/parse.h"
#include "plan_test.h"

#define MAX_SMALL 9

static struct event events[3000];

static struct event_list list_of(const struct target *target, size_t nr, const struct pmc_event *hw,
				 size_t nr_hw)
{
	for (size_t i = 0; i < nr; i++)
		events[i] = (struct event){ .hw = hw[i % nr_hw], .input = "e", .tag = i };
	return (struct event_list){ .target = target, .events = events, .nr = nr };
}

static bool is_a_set(const struct event_list *list, u32 subset)
{
	struct pmc_event hw[MAX_SMALL];
	unsigned int nr = 0, i;
	struct pmc_plan plan;

	pmc_for_each_bit(i, subset) {
		for (size_t j = 0; j < list->nr; j++) {
			if (events[i].group && events[i].group == events[j].group &&
			    !(subset & BIT(j)))
				return false;
		}
		hw[nr++] = events[i].hw;
	}
	return pmc_plan(&list->target->pmus[0].hw, hw, nr, 0, &plan, NULL);
}

/* The fewest sets, by dynamic programming over the subsets; 0 if there is no way. */
static unsigned int fewest_sets(const struct event_list *list)
{
	const u32 all = BIT(list->nr) - 1;
	unsigned int sets[BIT(MAX_SMALL)] = {};

	for (u32 subset = 1; subset <= all; subset++) {
		sets[subset] = is_a_set(list, subset) ? 1 : 99;
		for (u32 part = (subset - 1) & subset; part; part = (part - 1) & subset) {
			if (sets[part] + sets[subset & ~part] < sets[subset])
				sets[subset] = sets[part] + sets[subset & ~part];
		}
	}
	return sets[all] % 99;
}

static bool is_a_partition(const struct event_list *list, const struct packing *packing)
{
	u32 seen = 0;

	for (size_t i = 0; i < packing->nr; i++) {
		u32 subset = 0;

		for (unsigned int j = 0; j < packing->sets[i].nr; j++)
			subset |= BIT(packing->sets[i].members[j]);
		if (seen & subset || !is_a_set(list, subset))
			return false;
		seen |= subset;
	}
	return seen == BIT(list->nr) - 1;
}

/* clang-format off */
static const struct {
	const char *model;
	struct pmc_event pool[8];
} families[] = {
	{ "bdx", { { 0x148 }, { 0x3f24 }, { 0x1b7, 1 }, { 0x1b7, 2 }, { 0x1b7, 3 }, { 0x1b7, 4 },
		   { 0xc0, 0, ~0ULL }, { 0xc4, 0, 0x3 } } },
	{ "zen3", { { 0xff03 }, { 0x103 }, { 0xc0 }, { 0x76 }, { 0xc2, 0, 0x2 }, { 0xc3, 0, 0xa },
		    { 0x203, 0, 0x1 }, { 0xc1 } } },
	{ "power8", { { 0x1e }, { 0x426084 }, { 0x17080 }, { 0x61c042 }, { 0x2c042 }, { 0x1e054 },
		      { 0x500fa }, { 0x40036 } } },
	{ "power9", { { 0x46080 }, { 0x26080 }, { 0x460a0 }, { 0x160a0 }, { 0x3e054 }, { 0x200f2 },
		      { 0x46880 }, { 0x400f6 } } },
};

/* clang-format on */

TEST(finds_the_fewest_sets)
{
	srand48(4);
	for (size_t f = 0; f < ARRAY_SIZE(families); f++) {
		const struct target target =
			target_named(families[f].model, PMCMOD_ENV_METAL, true);
		unsigned int several = 0;

		for (int round = 0; round < 200; round++) {
			struct event_list list =
				list_of(&target, 1 + below(MAX_SMALL), families[f].pool, 8);
			struct pmcctl_error err;
			struct packing packing;
			int ret;

			for (size_t i = 0; i < list.nr; i++) {
				events[i].hw = families[f].pool[below(8)];
				events[i].group = below(4) ? 0 : 1 + below(2);
			}
			ret = pack_events(&list, PACK_PASSES, 0, &packing, NULL, &err);
			ASSERT_EQ(fewest_sets(&list), packing.nr)
			TH_LOG("%s, round %d", families[f].model, round);
			ASSERT_TRUE(ret ? err.reason == PMCMOD_REASON_CONFLICT
					: is_a_partition(&list, &packing));
			several += packing.nr > 1;
			packing_free(&packing);
		}
		EXPECT_GT(several, 20);
	}
}

/* The number of sets, or minus the reason. */
static int sets_for(const struct event_list *list, enum pack_mode mode)
{
	struct pmcctl_error err;
	struct packing packing;
	int nr;

	if (pack_events(list, mode, 0, &packing, NULL, &err))
		return -err.reason;
	nr = packing.nr;
	packing_free(&packing);
	return nr;
}

TEST(rotating_sets_agree_on_mmcrc)
{
	const struct target target = target_named("power8", PMCMOD_ENV_METAL, true);
	const struct pmc_event hw[] = { { 0x426084 }, { 0x26084 } };
	struct event_list list = list_of(&target, 2, hw, 2);

	EXPECT_EQ(-PMCMOD_REASON_CONFLICT, sets_for(&list, PACK_ROTATING));
	EXPECT_EQ(2, sets_for(&list, PACK_PASSES));
	list = list_of(&target, 2, hw, 1);
	EXPECT_EQ(2, sets_for(&list, PACK_ROTATING));
}

TEST(a_session_has_limits_and_passes_do_not)
{
	const struct target target = target_named("bdx", PMCMOD_ENV_METAL, true);
	const struct pmc_event plain = { 0x3f24 };
	struct event_list list = list_of(&target, 4UL * PMCMOD_MAX_SETS, &plain, 1);

	EXPECT_EQ(-PMCMOD_REASON_CONFLICT, sets_for(&list, PACK_ONE_SET));
	EXPECT_EQ(PMCMOD_MAX_SETS, sets_for(&list, PACK_ROTATING));
	list = list_of(&target, list.nr + 1, &plain, 1);
	EXPECT_EQ(-PMCMOD_REASON_CONFLICT, sets_for(&list, PACK_ROTATING));
	EXPECT_EQ(PMCMOD_MAX_SETS + 1, sets_for(&list, PACK_PASSES));
}

TEST(a_long_list_fills_the_counters_beside_offcore_events)
{
	const struct target target = target_named("clx", PMCMOD_ENV_METAL, true);
	const struct pmc_event hw[] = { { 0x1b7 }, { 0x3f24 } };
	const struct event_list list = list_of(&target, 3000, hw, 2);

	for (size_t i = 0; i < list.nr; i += 2)
		events[i].hw.extra = 1 + i;
	EXPECT_EQ(750, sets_for(&list, PACK_PASSES));
}

/*
 * Each of Alder Lake's core types has two OFFCORE_RSP registers, and the other events fit beside
 * those that use them. At this length, trying every pass for every input would take hours.
 */
TEST(a_hybrids_longest_list_is_divided_into_the_fewest_passes)
{
	const struct target target = target_named("adl", PMCMOD_ENV_METAL, true);
	const unsigned int half = EVENT_LIST_MAX_LONG / 2;
	struct subset *passes, seen = {};
	struct pmcctl_error err;
	struct event_list list;
	char text[80];
	size_t nr;

	event_list_init(&list, &target, "", EVENT_LIST_LONG);
	for (unsigned int i = 0; i < half; i++) {
		snprintf(text, sizeof(text), "OCR.DEMAND_DATA_RD.ANY_RESPONSE:offcore_rsp=%u",
			 0x10001 + i);
		ASSERT_EQ(0, event_list_parse(&list, text, NULL, &err)) TH_LOG("%s", err.message);
	}
	for (unsigned int i = 0; i < half; i += 2)
		ASSERT_EQ(0, event_list_parse(&list, "{branches,branch-misses}", NULL, &err));
	ASSERT_EQ(0, subset_passes(&list, 0, &passes, &nr, &err)) TH_LOG("%s", err.message);
	EXPECT_EQ(half / 2, nr);

	for (size_t i = 0; i < nr; i++) {
		ASSERT_EQ(0, subset_check(&list, &passes[i], 0, &err));
		for (size_t word = 0; word < ARRAY_SIZE(seen.words); word++) {
			ASSERT_EQ(0, seen.words[word] & passes[i].words[word]);
			seen.words[word] |= passes[i].words[word];
		}
	}
	for (size_t word = 0; word < ARRAY_SIZE(seen.words); word++)
		EXPECT_EQ(~0ULL, seen.words[word]);
}

TEST_HARNESS_MAIN
