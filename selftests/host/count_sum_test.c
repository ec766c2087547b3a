// SPDX-License-Identifier: GPL-2.0
/* Scaling, sums and intervals, on readings that are written out here. */
#include <math.h>

#include "kselftest_harness.h"

#include "client/reading.h"

static struct layout_event events[] = { { .pmu = 0 }, { .pmu = 1 } };
static const struct layout layout = { .events = events, .nr_events = 2, .nr_rows = 1 };

#define RAW(on, index, number, enabled, running)      \
	{                                             \
		.cpu = on, .event = index, .count = { \
			.raw = number,                \
			.enabled_ns = enabled,        \
			.running_ns = running         \
		}                                     \
	}
#define READING(raws, tasks) \
	((struct reading){   \
		.layout = &layout, .per_task = tasks, .counts = raws, .nr = ARRAY_SIZE(raws) })

static struct count sum_of(struct reading reading, int pmu)
{
	struct count sum;

	reading_sum(&reading, 0, NULL, pmu, &sum);
	return sum;
}

TEST(cpus_are_scaled_alone_and_tasks_together)
{
	struct raw_count counts[] = { RAW(0, 0, 100, 40, 10), RAW(1, 0, 300, 60, 30) };

	EXPECT_EQ(400 + 600, sum_of(READING(counts, false), -1).value);
	counts[1].count.raw = 60;
	EXPECT_EQ(400 + 120, sum_of(READING(counts, false), -1).value);
	EXPECT_EQ(160 * 100 / 40, sum_of(READING(counts, true), -1).value);
	EXPECT_EQ(COUNT_ESTIMATED, sum_of(READING(counts, true), -1).flags);
}

TEST(core_types_are_never_pooled)
{
	struct raw_count counts[] = { RAW(0, 0, 100, 10, 10), RAW(1, 1, 10, 90, 30) };

	EXPECT_EQ(100 + 30, sum_of(READING(counts, true), -1).value);
	EXPECT_EQ(0, sum_of(READING(counts, true), 0).flags);
	EXPECT_EQ(30, sum_of(READING(counts, true), 1).value);
}

TEST(a_missed_part_is_flagged_and_an_unused_one_is_not)
{
	struct raw_count counts[] = { RAW(0, 0, 100, 10, 10), RAW(1, 1, 0, 0, 0) };
	struct count sum;

	EXPECT_EQ(0, sum_of(READING(counts, true), -1).flags);
	counts[1].count.enabled_ns = 5;
	EXPECT_EQ(PMCMOD_COUNT_INCOMPLETE, sum_of(READING(counts, true), -1).flags);
	sum = sum_of(READING(counts, true), 1);
	EXPECT_FALSE(count_has_value(&sum));
	EXPECT_NE(NULL, strstr(count_explain(&sum, NULL), "--passes"));
}

TEST(an_interval_is_scaled_by_its_own_times)
{
	struct raw_count early[] = { RAW(1, 0, 1000, 100, 50) };
	struct raw_count late[] = { RAW(0, 0, 7, 1, 1), RAW(1, 0, 1010, 200, 60) };
	struct pmcctl_error err;
	struct reading gain;

	ASSERT_EQ(0, reading_since(&READING(late, false), &READING(early, false), &gain, &err));
	EXPECT_EQ(7 + 100, sum_of(gain, -1).value);
	EXPECT_EQ(101, reading_enabled_ns(&gain));
	reading_free(&gain);
}

TEST(a_reset_or_a_stop_makes_an_interval_incomplete)
{
	struct raw_count early[] = { RAW(0, 0, 10, 1, 1) }, late[] = { RAW(0, 0, 30, 3, 3) };
	struct reading before = READING(early, false), now = READING(late, false), gain;
	struct pmcctl_error err;

	/* The totals have grown past the old ones again. */
	now.history.resets = 1;
	ASSERT_EQ(0, reading_since(&now, &before, &gain, &err));
	EXPECT_EQ(30, sum_of(gain, -1).value);
	EXPECT_EQ(PMCMOD_COUNT_INCOMPLETE, sum_of(gain, -1).flags);
	reading_free(&gain);

	before.history = (struct session_history){ .resets = 1, .stopped = true };
	ASSERT_EQ(0, reading_since(&now, &before, &gain, &err));
	EXPECT_EQ(20, sum_of(gain, -1).value);
	EXPECT_EQ(PMCMOD_COUNT_INCOMPLETE, sum_of(gain, -1).flags);
	reading_free(&gain);
}

TEST(a_zero_names_its_likely_causes)
{
	const struct count zero = { .enabled_ns = 1, .running_ns = 1 };

	EXPECT_NE(NULL, strstr(count_explain(&zero, &(struct pmc_pmu){ .env = PMCMOD_ENV_KVM }),
			       "hypervisor"));
	EXPECT_EQ(NULL, strstr(count_explain(&zero, &(struct pmc_pmu){}), "hypervisor"));
}

/* Counts in @nr_counted of 200 turns of unequal length, chosen at random, and returns the truth. */
static double sample_turns(struct raw_count *raw, unsigned int nr_counted, unsigned int *seed)
{
	double truth = 0;

	*raw = (struct raw_count){};
	for (unsigned int left = 200; left; left--) {
		const u64 ns = 1000 + rand_r(seed) % 2000;
		const u64 count = ns * (1 + rand_r(seed) % 9);

		truth += (double)count;
		raw->count.enabled_ns += ns;
		if (rand_r(seed) % left >= nr_counted - raw->turns.nr)
			continue;
		raw->count.raw += count;
		raw->count.running_ns += ns;
		turn_sums_add(&raw->turns,
			      &(struct turn_sums){ count * count, count * ns, ns * ns, 1 });
	}
	return truth;
}

TEST(the_margin_holds_the_truth_19_times_in_20)
{
	static const unsigned int sizes[] = { 8, 40, 150 };
	unsigned int seed = 1;

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		int within = 0;

		for (int run = 0; run < 2000; run++) {
			struct raw_count counts[2];
			const double truth = sample_turns(&counts[0], sizes[i], &seed) +
					     sample_turns(&counts[1], sizes[i], &seed);
			struct count sum;

			counts[1].cpu = 1;
			sum = sum_of(READING(counts, run % 2), -1);
			within += fabs((double)sum.value - truth) <= sum.margin;
		}
		EXPECT_GE(within, 1860);
		EXPECT_LE(within, 1950);
	}
}

/* Of 500 turns, 100 were counted. Ten of the others had twice the rate. */
TEST(the_margin_allows_for_a_phase_that_no_turn_saw)
{
	struct raw_count counts[1] = { {
		.count = { .raw = 100 * 1000, .running_ns = 100 * 50, .enabled_ns = 500 * 50 },
	} };
	struct count sum;

	for (int turn = 0; turn < 100; turn++)
		turn_sums_add(&counts->turns,
			      &(struct turn_sums){ 1000 * 1000, 1000 * 50, 50 * 50, 1 });
	sum = sum_of(READING(counts, true), -1);
	EXPECT_EQ(500 * 1000, sum.value);
	EXPECT_TRUE(sum.margin >= 10 * 1000 && sum.margin < 15 * 1000);
}

TEST(too_few_turns_give_no_margin)
{
	struct raw_count counts[1];
	unsigned int seed = 1;

	sample_turns(counts, 4, &seed);
	EXPECT_TRUE(isnan(sum_of(READING(counts, true), -1).margin));
	sample_turns(counts, 200, &seed);
	EXPECT_TRUE(sum_of(READING(counts, true), -1).margin == 0);
}

TEST_HARNESS_MAIN
