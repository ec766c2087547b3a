// SPDX-License-Identifier: GPL-2.0
/* The newest perf and pmcctl read each other's recordings. */
#include "record.h"

CASE(record, the_newest_perf_agrees)
{
	NEEDS(!run("perf-latest --version").status, "the lab's perf-latest");
	TH_LOG("%s", run("perf-latest --version").out);
	expect_agreement(_metadata, "perf-latest");

	run("perf-latest record -o " DATA " " EVERY " ./shares 500 0");
	const struct output report = REPORT("");

	EXPECT_NEAR(500 / UNITS_A_SAMPLE * SHARES_HOT / SHARES_UNIT,
		    samples_in(&report, "symbol", "hot"), 0.04);
}

TEST_HARNESS_MAIN
