// SPDX-License-Identifier: GPL-2.0
/* More events than counters, on Broadwell. Estimates are only as steady as the clock. */
#include <math.h>

#include "fixture.h"
#include "measure.h"

static const char *const events[] = {
	"LLC-loads",
	"LLC-load-misses",
	"LLC-stores",
	"LLC-store-misses",
	"branches",
	"branch-misses",
	"cache-references",
	"cache-misses",
	"L1-dcache-loads",
	"L1-dcache-load-misses",
	"L1-dcache-stores",
	"L1-icache-load-misses",
	"dTLB-load-misses",
	"dTLB-store-misses",
	"iTLB-load-misses",
	"L2_RQSTS.MISS",
	"UOPS_ISSUED.ANY",
	"UOPS_RETIRED.RETIRE_SLOTS",
	"r3c",
	"rc0",
};

/*
 * The lab rounds an event's rate each time that the task gets the CPU, which is a few times in a run.
 * Instructions need no rounding.
 */
#define ROUNDING 4

SESSION_FIXTURE(sets)

static struct output measure_all(const char *rest)
{
	char list[1024] = "";

	for (size_t i = 0; i < ARRAY_SIZE(events); i++)
		sprintf(list + strlen(list), " -e %s:u", events[i]);
	return measure("%s %s", list, rest);
}

CASE(sets, passes_match_each_event_alone)
{
	struct output passes;

	NEEDS(model_is("bdx") && !is_guest() && is_emulated(), "the lab's bdx-metal");
	passes = measure_all("--passes ./exact");
	EXPECT_EQ(5, json_array_size(at(&passes, "passes")));
	EXPECT_TRUE(warns(&passes, "by 0.000% in user-mode instructions"));
	for (int i = 0; i < (int)ARRAY_SIZE(events); i++) {
		const struct output alone = measure("-e %s:u ./exact", events[i]);

		EXPECT_STREQ("ok", count_text(&passes, i, "status"));
		EXPECT_GT(count_int(&alone, 0, "count"), 10000);
		EXPECT_LE(llabs(count_int(&alone, 0, "count") - count_int(&passes, i, "count")),
			  strcmp(events[i], "rc0") ? ROUNDING : 0);
	}
}

CASE(sets, estimates_are_within_3_percent)
{
	struct output exact, turns;
	double worst = 0;

	NEEDS(model_is("bdx") && !is_guest() && fault_is("steady-clock"), "a steady clock");
	exact = measure_all("--passes ./steady");
	turns = measure_all("./steady");
	for (int i = 0; i < (int)ARRAY_SIZE(events); i++) {
		const double want_count = (double)count_int(&exact, i, "count");

		EXPECT_STREQ("estimated", count_text(&turns, i, "status"));
		EXPECT_NEAR(count_int(&turns, i, "enabled_ns") / 5.0,
			    count_int(&turns, i, "running_ns"), 0.1);
		EXPECT_NEAR(want_count, count_int(&turns, i, "count"), 0.03);
		worst = fmax(worst, fabs(count_int(&turns, i, "count") / want_count - 1));
	}
	TH_LOG("the worst is off by %.3f%%", 100 * worst);
}

CASE(sets, short_run_suggests_passes)
{
	struct output got;
	int missed = 0;

	NEEDS(model_is("bdx") && !is_guest() && fault_is("steady-clock"), "a steady clock");
	/* Over 20 sets, and 2 ms of work for turns of at least 0.25 ms */
	got = measure_all("-e $(yes r01d1:u | head -n 80 | paste -sd,) ./exact");
	for (int i = 0; i < (int)json_array_size(at(&got, "counts")); i++) {
		if (strcmp(count_text(&got, i, "status"), "not-counted") != 0)
			continue;
		missed++;
		EXPECT_EQ(-1, count_int(&got, i, "count"));
		EXPECT_HAS(count_text(&got, i, "note"), "--passes");
	}
	EXPECT_GE(missed, 4);
}

CASE(sets, groups_and_metrics_stay_together)
{
	struct output got;

	NEEDS(model_is("bdx") && !is_guest() && is_emulated(), "the lab's bdx-metal");
	got = measure_all("-e '{dTLB-loads,iTLB-loads}' -M l1d_miss_rate:u ./spin");
	EXPECT_EQ(22, json_array_size(at(&got, "counts")));
	EXPECT_EQ(count_int(&got, 20, "running_ns"), count_int(&got, 21, "running_ns"));
	EXPECT_EQ(count_int(&got, 8, "running_ns"), count_int(&got, 9, "running_ns"));
}

TEST_HARNESS_MAIN
