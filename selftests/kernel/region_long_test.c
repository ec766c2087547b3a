// SPDX-License-Identifier: GPL-2.0
/* The tests of regions that take too long to run on every machine of the lab. */
#include "fixture.h"
#include "region.h"
#include "spin.h"

SESSION_FIXTURE(region_long)

CASE(region_long, ten_million_reads_under_migration_after_perf)
{
	struct migrant seen;

	NEEDS(nr_cpus() > 1, "two CPUs");
	ASSERT_EQ(0, run("perf stat -a -e instructions,cycles true").status);
	seen = read_while_migrating(10000000);
	TH_LOG("the thread moved %llu times", seen.moves);
	EXPECT_SOUND(seen);
}

/* POWER's counters have 32 bits, and so does the low half that x86 reads apart. */
CASE(region_long, counts_pass_32_bits)
{
	struct pmcctl_region *region = region_open(REGION_EVENTS, 0);
	const u64 length = 5000000000;
	uint64_t counts[2];

	pmcctl_region_begin(region);
	spin(length);
	pmcctl_region_end(region);
	EXPECT_EQ(0, but_stalls(pmcctl_region_counts(region, counts)));
	EXPECT_NEAR(length, counts[0], 0.01);
}

TEST_HARNESS_MAIN
