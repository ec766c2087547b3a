// SPDX-License-Identifier: GPL-2.0
/*
 * A sample of Linux's metrics, measured by pmcctl and by the newest perf. The lab's events have
 * steady rates in user mode, so the two runs agree although each has its own counts.
 */
#include <math.h>

#include "fixture.h"
#include "measure.h"

/* A field of PERF_METRICS has 8 bits, and some metrics are the difference of several. */
#define POINTS 1.0
#define SHARE  0.01

static const struct sample {
	const char *model;
	const char *bottleneck;
	const char *metrics;
} samples[] = {
	{ "spr", "dram-bandwidth",
	  "tma_backend_bound,tma_memory_bound,tma_core_bound,tma_fetch_latency,tma_light_operations,"
	  "tma_branch_mispredicts,tma_dram_bound,tma_l1_bound,tma_mem_bandwidth,tma_mem_latency" },
	{ "spr", "none",
	  "tma_divider,tma_icache_misses,tma_itlb_misses,tma_store_bound,tma_dsb,"
	  "tma_info_thread_ipc,tma_info_memory_l2mpki,tma_info_bad_spec_ipmispredict" },
	{ "zen4", "dram-latency", "backend_bound,backend_bound_memory,backend_bound_cpu" },
	{ "zen4", "icache",
	  "frontend_bound_latency,frontend_bound_bandwidth,branch_misprediction_ratio" },
};

FIXTURE(metrics)
{
	char unused;
};

FIXTURE_SETUP(metrics)
{
	NEEDS(machine_is_ready(), "root, pmcmod, a PMU and no session");
	NEEDS(is_emulated() && !is_guest() && (model_is("spr") || model_is("zen4")),
	      "a lab that has bottlenecks, and all of its PMU");
	NEEDS(perf_knows_the_model(), "perf's driver for this model");
	NEEDS(!run("command -v perf-latest").status, "the newest perf");
}

FIXTURE_TEARDOWN_PARENT(metrics)
{
	if (!ON_POWER && is_emulated())
		run("./bottleneck none");
	machine_clean_up();
}

/*
 * perf gives a line of JSON for each row, with a "metric-unit" that ends in the metric's name.
 * It runs once for each metric, because it shows 0 for a group of events that had no turn.
 */
static json_t *ask_perf(const char *metrics)
{
	struct output out = run(
		"for metric in $(echo %s | tr , ' '); do perf-latest stat --all-user -j --metric-no-threshold -M $metric ./exact || exit; done",
		metrics);
	json_t *values = json_object();

	if (out.status)
		fprintf(stderr, "# %.600s\n", out.err);
	while (out.err) {
		const json_t *row = json_loads(strsep(&out.err, "\n"), 0, NULL);
		const char *unit = json_string_value(json_object_get(row, "metric-unit"));
		const char *value = json_string_value(json_object_get(row, "metric-value"));

		if (unit && value)
			json_object_set_new(values,
					    strrchr(unit, ' ') ? strrchr(unit, ' ') + 1 : unit,
					    json_real(strtod(value, NULL)));
	}
	return values;
}

CASE(metrics, agree_with_perf)
{
	watchdog_turn_off();
	for (const struct sample *s = samples; s < samples + ARRAY_SIZE(samples); s++) {
		const json_t *theirs, *row;
		struct output out;
		size_t i;

		if (!model_is(s->model))
			continue;
		ASSERT_EQ(0, run("./bottleneck %s", s->bottleneck).status);
		theirs = ask_perf(s->metrics);
		out = measure("--passes --all-user -M %s ./exact", s->metrics);
		ASSERT_GE(json_array_size(at(&out, "metrics")), 3U);
		json_array_foreach(at(&out, "metrics"), i, row) {
			const char *name = json_string_value(json_object_get(row, "metric"));
			const double ours = json_number_value(json_object_get(row, "value"));
			const json_t *expected = json_object_get(theirs, name);
			const bool is_percent =
				!strcmp(json_string_value(json_object_get(row, "unit")), "percent");
			char ours_as_perfs[64];

			/* Our own level 1 goes by its name without "tma_". */
			snprintf(ours_as_perfs, sizeof(ours_as_perfs), "tma_%s", name);
			expected = expected ?: json_object_get(theirs, ours_as_perfs);
			TH_LOG("%s: %.4f, and perf's %.4f", name, ours,
			       json_number_value(expected));
			EXPECT_NE(NULL, expected);
			EXPECT_TRUE(fabs(ours - json_number_value(expected)) <=
				    (is_percent ? POINTS : SHARE * ours + 0.05));
		}
	}
}

TEST_HARNESS_MAIN
