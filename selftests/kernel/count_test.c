// SPDX-License-Identifier: GPL-2.0
/* Whether the numbers are right. */
#include "fixture.h"
#include "raw.h"
#include "spin.h"

SESSION_FIXTURE(count)

/* The work runs on CPU 1, and pmcctl on CPU 0. */
static struct output measure(const char *arguments)
{
	run_on(0);
	pmcctl("program -C 1 %s", arguments);
	spin_on(1, SPIN_LONG);
	pmcctl("stop");
	return pmcctl("read");
}

CASE(count, loop_of_known_length)
{
	const struct raw raw = raw_open();
	const struct output out = pmcctl("program -C 0 instructions:u");
	const u64 id = int_at(&out, "session");
	u64 least = UINT64_MAX;

	run_on(0);
	/* Other work on the CPU can only add to it. */
	for (int i = 0; i < 5; i++) {
		u64 count = -raw_id(&raw, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, id).first_value;

		spin(SPIN_LONG);
		count += raw_id(&raw, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, id).first_value;
		least = count < least ? count : least;
	}
	EXPECT_GE(least, SPIN_LONG);
	EXPECT_NEAR(SPIN_LONG, least, 0.001);
}

CASE(count, general_counters_agree_with_fixed_ones)
{
	char events[96];
	struct output read;

	NEEDS(nr_cpus() > 1, "two CPUs");
	snprintf(events, sizeof(events), "--exclusive %s:u %s:u %s", raw_instructions(),
		 raw_cycles(), ON_POWER ? "r500fa:u r600f4:u" : "instructions:u cycles:u");
	read = measure(events);
	EXPECT_GE(int_at(&read, "counts.0.count"), SPIN_LONG);
	EXPECT_EQ(int_at(&read, "counts.0.enabled_ns"), int_at(&read, "counts.0.running_ns"));
	EXPECT_NEAR(int_at(&read, "counts.2.count"), int_at(&read, "counts.0.count"), 0.001);
	EXPECT_GT(int_at(&read, "counts.3.count"), 0);
	/* POWER's PMC6 pauses while the CPU idles, and a general counter does not. */
	if (!ON_POWER || is_emulated())
		EXPECT_NEAR(int_at(&read, "counts.3.count"), int_at(&read, "counts.1.count"),
			    0.001);

	read = pmcctl("status");
	if (is_intel()) {
		EXPECT_HAS(text_at(&read, "sessions.0.events.0.counter"), "pmc");
		EXPECT_STREQ("fixed1", text_at(&read, model_is("adl") || model_is("lnl")
							      ? "sessions.0.events.7.counter"
							      : "sessions.0.events.3.counter"));
	}
}

CASE(count, kernel_filter_leaves_the_loop_out)
{
	struct output read;

	NEEDS(nr_cpus() > 1 && !(ON_POWER && is_emulated()), "two CPUs whose filters work");
	read = measure("instructions:k instructions:u instructions");
	EXPECT_GT(int_at(&read, "counts.0.count"), 0);
	EXPECT_NEAR(int_at(&read, "counts.2.count") - SPIN_LONG, int_at(&read, "counts.0.count"),
		    0.2);
}

TEST_HARNESS_MAIN
