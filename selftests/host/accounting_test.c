// SPDX-License-Identifier: GPL-2.0
/* The module's arithmetic: differences of counters, the sums for margins, and the order of turns. */
#include "plan_test.h"
#include "rotation.h"
#include "totals.h"

#define MASK_32 0xffffffffULL

static unsigned __int128 value_of(struct pmcmod_wide wide)
{
	return (unsigned __int128)wide.high << 64 | wide.low;
}

TEST(a_wrap_is_a_gain_and_a_step_back_is_none)
{
	EXPECT_EQ(0x30, pmcmod_gain(0x10, MASK_32 - 0x1f, MASK_32, 1000));
	EXPECT_EQ(0, pmcmod_gain(4000, 5000, MASK_32, 1000));
	EXPECT_EQ(MASK_32 - 1000, pmcmod_gain(3999, 5000, MASK_32, 1000));
	EXPECT_EQ(MASK_32, pmcmod_gain(4999, 5000, MASK_32, 0));
}

TEST(the_sums_are_over_turns_not_windows)
{
	struct pmcmod_totals *totals = calloc(1, pmcmod_totals_size(1));
	unsigned __int128 squares = 0, products = 0, time_squares = 0;
	u64 value = 0, running_ns = 0;

	srand48(2);
	for (u64 turn = 1; turn <= 100; turn++) {
		u64 turn_value = 0, turn_ns = 0;

		for (unsigned int n = 1 + below(4); n; n--) {
			/* Large enough for the squares to need more than 64 bits */
			const struct pmcmod_window window = { .running_ns = 1 + below(1 << 30),
							      .values = { (u64)lrand48() << 12 } };

			pmcmod_totals_add(totals, 1, &window, turn);
			turn_value += window.values[0];
			turn_ns += window.running_ns;
		}
		value += turn_value;
		running_ns += turn_ns;
		squares += (unsigned __int128)turn_value * turn_value;
		products += (unsigned __int128)turn_value * turn_ns;
		time_squares += (unsigned __int128)turn_ns * turn_ns;
	}
	pmcmod_totals_close_turn(totals, 1);
	pmcmod_totals_close_turn(totals, 1);

	EXPECT_EQ(100, totals->nr_turns);
	EXPECT_EQ(value, totals->events[0].value);
	EXPECT_EQ(running_ns, totals->running_ns);
	EXPECT_TRUE(squares == value_of(totals->events[0].squares));
	EXPECT_TRUE(products == value_of(totals->events[0].products));
	EXPECT_TRUE(time_squares == value_of(totals->time_squares));
	free(totals);
}

TEST(a_doubt_about_one_event_spares_the_others)
{
	struct pmcmod_totals *totals = calloc(1, pmcmod_totals_size(3));

	pmcmod_totals_add(totals, 3, &(struct pmcmod_window){ .wrapped = BIT(0) }, 1);
	pmcmod_totals_add(totals, 3, &(struct pmcmod_window){ .unconfirmed = BIT(2) }, 2);
	EXPECT_EQ(PMCMOD_COUNT_MAY_HAVE_WRAPPED, pmcmod_totals_flags(totals, 0));
	EXPECT_EQ(0, pmcmod_totals_flags(totals, 1));
	EXPECT_EQ(PMCMOD_COUNT_UNCONFIRMED, pmcmod_totals_flags(totals, 2));
	free(totals);
}

TEST(each_round_gives_every_frame_one_equal_turn)
{
	for (unsigned int nr = 1; nr <= 40; nr++) {
		struct pmcmod_rotation rotation = { .random = nr };

		pmcmod_rotation_begin(&rotation, nr, 500000, 4000000);
		for (unsigned int round = 0; round < 3000; round++) {
			u64 seen = BIT_ULL(pmcmod_rotation_next(&rotation));
			const u64 turn_ns = rotation.turn_ns;

			for (unsigned int i = 1; i < nr; i++)
				seen |= BIT_ULL(pmcmod_rotation_next(&rotation));
			ASSERT_EQ(BIT_ULL(nr) - 1, seen);
			ASSERT_EQ(turn_ns, rotation.turn_ns);
			ASSERT_GE(turn_ns, 250000);
			ASSERT_LT(turn_ns, 6000000);
		}
	}
}

/* With fixed turns of 4 ms, one of five frames would see all of a 4 ms burst in each 20 ms. */
TEST(periodic_work_is_seen_by_all_frames_alike)
{
	const u64 period = 20000, burst = 4000;
	struct pmcmod_rotation rotation = { .random = 7 };
	u64 seen[5] = {}, all = 0, now = 0;

	pmcmod_rotation_begin(&rotation, ARRAY_SIZE(seen), burst, burst);
	for (unsigned int turn = 0; turn < 20000; turn++) {
		const unsigned int frame = pmcmod_rotation_next(&rotation);

		for (const u64 end = now + rotation.turn_ns; now < end; now += 50) {
			seen[frame] += now % period < burst;
			all += now % period < burst;
		}
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(seen); i++) {
		EXPECT_GT(seen[i], all * 18 / 100);
		EXPECT_LT(seen[i], all * 22 / 100);
	}
}

TEST_HARNESS_MAIN
