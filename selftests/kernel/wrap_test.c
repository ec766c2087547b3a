// SPDX-License-Identifier: GPL-2.0
/* POWER's counters have 32 bits, which cycles fill in a second or a few. */
#include <time.h>

#include "fixture.h"
#include "spin.h"

SESSION_FIXTURE(wrap)

/* Cycles in a nanosecond of the clock, with no read in between that would fold them. */
static double cycle_rate(double seconds, struct output *read)
{
	struct timespec start, now;
	double elapsed;

	pmcctl("program -C 0 r1e");
	clock_gettime(CLOCK_MONOTONIC, &start);
	do {
		/* An emulated CPU's cycles are its clock, and pass while it sleeps. */
		if (is_emulated())
			usleep(100000);
		clock_gettime(CLOCK_MONOTONIC, &now);
		elapsed = now.tv_sec - start.tv_sec + (now.tv_nsec - start.tv_nsec) / 1e9;
	} while (elapsed < seconds);
	*read = pmcctl("read");
	pmcctl("release");
	return (double)int_at(read, "counts.0.count") / int_at(read, "counts.0.running_ns");
}

CASE(wrap, fifteen_seconds_of_cycles)
{
	struct output read;
	double brief, lasting;

	NEEDS(ON_POWER, "32-bit counters");
	run_on(0);
	brief = cycle_rate(0.3, &read);
	ASSERT_LT(int_at(&read, "counts.0.count"), 1LL << 32);
	lasting = cycle_rate(15, &read);
	EXPECT_GT(int_at(&read, "counts.0.running_ns"), 15000000000LL);
	EXPECT_GT(int_at(&read, "counts.0.count"), 3LL << 32);
	EXPECT_NEAR(brief * 1e6, lasting * 1e6, is_emulated() ? 0.01 : 0.2);
}

TEST_HARNESS_MAIN
