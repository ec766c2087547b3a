// SPDX-License-Identifier: GPL-2.0
/*
 * The x86 lab's made-up events agree with each other, so a built-in metric that is out of range
 * there has a wrong formula or a wrong encoding.
 */
#include "fixture.h"
#include "measure.h"

#define CATALOG "/tmp/metric_range_catalog"

SESSION_FIXTURE(metric_range)

#define NEEDS_LAB() NEEDS(!ON_POWER && is_emulated(), "the x86 lab")

/*
 * The metrics of @group that have a value on @cpu, by name and without a hybrid's core type. Each
 * pass repeats the same instructions in user mode, so nothing is estimated.
 */
static json_t *values_on(int cpu, const char *group)
{
	json_t *values = json_object(), *row;
	struct output out;
	size_t i;

	run_on(cpu);
	out = measure("--passes --all-user -M %s ./exact", group);
	json_array_foreach(at(&out, "metrics"), i, row) {
		char *name = strdup(json_string_value(json_object_get(row, "metric")));
		json_t *value = json_object_get(row, "value");

		if (strchr(name, '/'))
			name = strchr(name, '/') + 1;
		if (json_is_number(value))
			json_object_set(values, strsep(&name, "/:"), value);
	}
	return values;
}

/* In hundredths, or 0 if there is none. */
static s64 hundredths(const json_t *values, const char *name)
{
	return 100 * json_number_value(json_object_get(values, name)) + 0.5;
}

/* The shares are those of lab/vpmu/rates.c. */
CASE(metric_range, topdown_fills_the_slots)
{
	NEEDS_LAB();
	NEEDS(!model_is("zen3"), "top-down events");
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		const json_t *values = values_on(cpu, "TopdownL1");

		EXPECT_NEAR(3125, hundredths(values, "retiring"), 0.001);
		EXPECT_NEAR(1250, hundredths(values, "bad_speculation"), 0.001);
		EXPECT_NEAR(1875, hundredths(values, "frontend_bound"), 0.001);
		EXPECT_NEAR(3750,
			    hundredths(values, "backend_bound") +
				    hundredths(values, "smt_contention"),
			    0.001);
	}
}

CASE(metric_range, misses_are_fewer_than_accesses)
{
	NEEDS_LAB();
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		json_t *values = values_on(cpu, "rates"), *value;
		const char *name;

		/* Every model has these, and rates of branches, the last-level cache and the TLB. */
		EXPECT_EQ(67, hundredths(values, "ipc"));
		EXPECT_GE(json_object_size(values), 5U);
		json_object_foreach(values, name, value) {
			EXPECT_GT(hundredths(values, name), 0) TH_LOG("%s on CPU %d", name, cpu);
			EXPECT_LT(hundredths(values, name), 10000)
			TH_LOG("%s on CPU %d", name, cpu);
		}
	}
}

/* With one event redefined, each share is still in range, but together they fall short. */
CASE(metric_range, a_level_that_does_not_add_up_is_flagged)
{
	struct output out;
	json_t *row;
	size_t i;

	NEEDS_LAB();
	NEEDS(model_is("zen4"), "a level with no share that is the remainder");
	out = measure("--passes --all-user --topdown ./exact");
	EXPECT_STREQ("ok", text_at(&out, "metrics.0.status"));

	out = run(
		"echo '[{\"EventName\": \"de_no_dispatch_per_slot.backend_stalls\", \"EventCode\": \"0xc3\"}]' |"
		"pmcctl import --catalog " CATALOG " /proc/self/fd/0");
	ASSERT_EQ(0, out.status) TH_LOG("%s", out.err);
	out = measure("--catalog " CATALOG " --passes --all-user --topdown ./exact");
	run("rm -r " CATALOG);
	EXPECT_EQ(5, json_array_size(at(&out, "metrics")));
	json_array_foreach(at(&out, "metrics"), i, row) {
		EXPECT_STREQ("inconsistent", json_string_value(json_object_get(row, "status")));
		EXPECT_GE(json_number_value(json_object_get(row, "value")), 0);
	}
}

CASE(metric_range, presets_are_positive)
{
	NEEDS_LAB();
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		json_t *values = values_on(cpu, "papi"), *value;
		const s64 branches = hundredths(values, "PAPI_BR_INS");
		const char *name;

		EXPECT_GT(branches, hundredths(values, "PAPI_BR_CN"));
		EXPECT_GT(branches, hundredths(values, "PAPI_BR_TKN"));
		EXPECT_GT(hundredths(values, "PAPI_BR_TKN"), hundredths(values, "PAPI_BR_MSP"));
		json_object_foreach(values, name, value) {
			EXPECT_GT(hundredths(values, name), 0) TH_LOG("%s on CPU %d", name, cpu);
		}
	}
}

TEST_HARNESS_MAIN
