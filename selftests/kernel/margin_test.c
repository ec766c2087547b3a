// SPDX-License-Identifier: GPL-2.0
/* Estimates, against the same work counted all of the time. */
#include <math.h>

#include "fixture.h"
#include "measure.h"

#define NR_RUNS 40
#define RESULT	"/tmp/margin_test.json"

/* Broadwell has four general counters, so these take five turns. */
#define OTHERS "r01d1:u,r02d1:u,r04d1:u,r08d1:u"
#define EVENTS "branches:u,r10d1:u,r20d1:u,r40d1:u," OTHERS "," OTHERS "," OTHERS "," OTHERS

SESSION_FIXTURE(margin)

/* The workload's own tally of branches vouches for the count that is taken as the truth. */
static double true_count(struct __test_metadata *_metadata, int seed)
{
	const struct output said =
		run("pmcctl stat --json -o " RESULT " -e branches:u ./phases %d", seed);
	const struct output exact = run("cat " RESULT);

	EXPECT_STREQ("ok", count_text(&exact, 0, "status"));
	/* The C library's start adds about 40,000. */
	EXPECT_NEAR(atof(strchr(said.out, ' ') ?: "") + 40000, count_int(&exact, 0, "count"), 0.01);
	return (double)count_int(&exact, 0, "count");
}

CASE(margin, holds_the_truth_nine_times_in_ten)
{
	double errors = 0, margins = 0;
	int within = 0;

	NEEDS(model_is("bdx") && !is_guest() && fault_is("steady-clock"), "a steady clock");
	for (int seed = 1; seed <= NR_RUNS; seed++) {
		const double truth = true_count(_metadata, seed);
		const struct output got =
			run("pmcctl stat --json -e " EVENTS " ./phases %d 2>&1 >/dev/null", seed);
		const double count = (double)count_int(&got, 0, "count");
		const double margin = json_real_value(at(&got, "counts.0.margin_percent"));

		ASSERT_STREQ("estimated", count_text(&got, 0, "status"));
		within += fabs(count - truth) <= count * margin / 100;
		errors += 100 * fabs(count / truth - 1) / NR_RUNS;
		margins += margin / NR_RUNS;
	}
	TH_LOG("%d of %d within the margin; mean error %.2f%%, mean margin %.2f%%", within, NR_RUNS,
	       errors, margins);
	EXPECT_GE(within, NR_RUNS * 9 / 10);
	EXPECT_TRUE(errors < 3);
	/* A margin that is wide enough always holds. */
	EXPECT_TRUE(margins < 12);
}

CASE(margin, is_in_every_format)
{
	char want[64];
	struct output json;
	double margin;

	NEEDS(model_is("bdx") && !is_guest() && fault_is("steady-clock"), "a steady clock");
	run("pmcctl program " EVENTS "; ./phases 2; pmcctl stop");
	json = pmcctl("read");
	margin = json_real_value(at(&json, "counts.0.margin_percent"));
	ASSERT_TRUE(margin > 0);

	snprintf(want, sizeof(want), "margin %.2f%%", margin);
	EXPECT_HAS(run("pmcctl read | grep branches").out, want);
	snprintf(want, sizeof(want), ",%.2f,", margin);
	EXPECT_HAS(run("pmcctl read --csv | grep ^branches").out, want);
	EXPECT_HAS(run("pmcctl read -x, | grep branches").out, want);
	snprintf(want, sizeof(want), "event=\"branches:u\"} %.3f\n", margin);
	EXPECT_HAS(run("pmcctl read --prometheus | grep ^pmcmod_estimate_margin").out, want);
}

TEST_HARNESS_MAIN
