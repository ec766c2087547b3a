// SPDX-License-Identifier: GPL-2.0
/* stat --td-level and --drill. The x86 lab's shares are those of lab/vpmu/rates.c. */
#include "fixture.h"
#include "measure.h"

#define CATALOG "/tmp/topdown_catalog"
#define RUNS	"/tmp/topdown_runs"

#define NEEDS_BOTTLENECKS() \
	NEEDS(is_emulated() && (model_is("spr") || model_is("zen4")), "a lab that has bottlenecks")

FIXTURE(topdown)
{
	char unused;
};

FIXTURE_SETUP(topdown)
{
	NEEDS(machine_is_ready(), "root, pmcmod, a PMU and no session");
}

FIXTURE_TEARDOWN_PARENT(topdown)
{
	if (!ON_POWER && is_emulated())
		run("./bottleneck none");
	run("rm -rf " CATALOG " " RUNS);
	machine_clean_up();
}

static const struct bottleneck {
	const char *name;
	const char *on_intel, *on_amd;
	double intel_percent, amd_percent;
} bottlenecks[] = {
	{ "dram-latency", "tma_mem_latency", "backend_bound_memory", 46.9, 56.7 },
	{ "dram-bandwidth", "tma_mem_bandwidth", NULL, 46.9, 0 },
	{ "divider", "tma_int_divider", "backend_bound_cpu", 50, 53.4 },
	{ "icache", "tma_code_l2_hit", "frontend_bound_latency", 37.5, 46.9 },
	{ "mispredicts", "tma_branch_mispredicts", "bad_speculation_mispredicts", 43.8, 46.9 },
	{ "microcode", "tma_cisc", "retiring_microcode", 43.8, 50 },
};

static bool all_are_ok(const json_t *rows)
{
	const json_t *row;
	size_t i;

	json_array_foreach(rows, i, row) {
		if (strcmp(json_string_value(json_object_get(row, "status")), "ok") != 0)
			return false;
	}
	return i;
}

CASE(topdown, drill_finds_each_bottleneck)
{
	NEEDS_BOTTLENECKS();
	for (const struct bottleneck *b = bottlenecks; b < bottlenecks + ARRAY_SIZE(bottlenecks);
	     b++) {
		const char *expected = model_is("spr") ? b->on_intel : b->on_amd;
		double percent = model_is("spr") ? b->intel_percent : b->amd_percent;
		struct output out;

		if (!expected)
			continue;
		/* The sequencer's event needs a register that KVM withholds. */
		if (is_guest() && !strcmp(expected, "tma_cisc")) {
			expected = "tma_heavy_operations";
			percent = 50;
		}
		ASSERT_EQ(0, run("./bottleneck %s", b->name).status);
		out = measure("--drill --all-user ./exact");
		EXPECT_STREQ(expected, text_at(&out, "bottlenecks.0.metric"));
		EXPECT_NEAR(100 * percent,
			    100 * json_number_value(at(&out, "bottlenecks.0.percent")), 0.01);
		EXPECT_STREQ("ok", text_at(&out, "bottlenecks.0.status"));
		EXPECT_TRUE(json_is_true(at(&out, "bottlenecks.0.complete")));
		EXPECT_TRUE(all_are_ok(at(&out, "counts"))) TH_LOG("%s", b->name);
		out = pmcctl("plan %s", text_at(&out, "bottlenecks.0.sample"));
		EXPECT_EQ(0, out.status);
	}
}

CASE(topdown, drill_draws_its_path_and_ends_with_a_sentence)
{
	struct output out;

	NEEDS_BOTTLENECKS();
	run("./bottleneck dram-latency");
	out = run("LC_ALL=C pmcctl stat --drill --td-level 2 --all-user ./exact");
	EXPECT_EQ(0, out.status);
	if (model_is("spr")) {
		EXPECT_HAS(out.err, "> `- tma_memory_bound   59.3");
		EXPECT_HAS(out.err, "%  ############........  ok\n");
		EXPECT_HAS(out.err, "\nThe bottleneck is tma_memory_bound, at 59.4%. To find");
	} else {
		EXPECT_HAS(out.err, "> |- backend_bound_memory");
		EXPECT_HAS(out.err, "To find its code, sample ls_dmnd_fills_from_sys.all.\n");
	}
	/* Neither the other branches nor deeper levels are measured. */
	EXPECT_EQ(NULL, strstr(out.err, "latency"));
	EXPECT_EQ(NULL, strstr(out.err, "dram"));
}

CASE(topdown, drill_stops_where_the_runs_differ)
{
	struct output out;

	NEEDS_BOTTLENECKS();
	run("./bottleneck dram-latency");
	/* Level 1 takes one or two runs, and only the first succeeds. */
	out = measure("--drill --all-user -- sh -c 'set -C; : 2>/dev/null >" RUNS "'");
	EXPECT_NE(0, out.status);
	EXPECT_TRUE(warns(&out, "same status"));
	EXPECT_TRUE(warns(&out, "incomplete"));
	EXPECT_FALSE(json_is_true(at(&out, "bottlenecks.0.complete")));
	EXPECT_STRNE("tma_mem_latency", text_at(&out, "bottlenecks.0.metric"));
}

static double sum_of_parts(const struct output *out, const char *parent)
{
	const json_t *row;
	double sum = 0;
	size_t i;

	json_array_foreach(at(out, "metrics"), i, row) {
		if (!strcmp(json_string_value(json_object_get(row, "parent")) ?: "", parent))
			sum += json_number_value(json_object_get(row, "value"));
	}
	return sum;
}

CASE(topdown, level_2_divides_level_1)
{
	struct output out;
	const json_t *row;
	int nr_divided = 0;
	size_t i;

	NEEDS_BOTTLENECKS();
	out = measure("--topdown --td-level 2 --passes --all-user ./exact");
	EXPECT_NEAR(10000, 100 * sum_of_parts(&out, ""), 0.001);
	json_array_foreach(at(&out, "metrics"), i, row) {
		const char *name = json_string_value(json_object_get(row, "metric"));

		if (json_integer_value(json_object_get(row, "level")) != 1 ||
		    !strcmp(name, "smt_contention"))
			continue;
		EXPECT_NEAR(100 * json_number_value(json_object_get(row, "value")),
			    100 * sum_of_parts(&out, name), 0.002);
		EXPECT_TRUE(json_is_boolean(json_object_get(row, "over_threshold")));
		nr_divided++;
	}
	EXPECT_EQ(4, nr_divided);
}

/* The lab's cycles without any delivery are those of 18 in 128 slots. */
CASE(topdown, perfs_events_count_slots)
{
	struct output out;

	NEEDS(is_emulated() && model_is("spr"), "the lab's Golden Cove");
	out = measure("-e '{slots,topdown-retiring,topdown-fetch-lat}:u' ./exact");
	EXPECT_NEAR(count_int(&out, 0, "count") * 40 / 128, count_int(&out, 1, "count"), 0.001);
	EXPECT_STREQ("topdown-fetch-lat:u", text_at(&out, "metrics.0.metric"));
	EXPECT_NEAR(count_int(&out, 0, "count") * 18 / 128, int_at(&out, "metrics.0.value"), 0.001);
	EXPECT_TRUE(all_are_ok(at(&out, "counts")));
}

CASE(topdown, each_core_type_has_its_tree)
{
	struct output out;

	NEEDS(is_emulated() && model_is("adl"), "the lab's hybrid CPU");
	run_on(nr_cpus() - 1);
	out = measure("--drill --td-level 1 --all-user ./exact");
	EXPECT_EQ(1, json_array_size(at(&out, "bottlenecks")));
	EXPECT_STREQ("cpu_atom", text_at(&out, "bottlenecks.0.core_type"));
	EXPECT_STREQ("tma_backend_bound", text_at(&out, "bottlenecks.0.metric"));
	out = run("pmcctl stat --td-level 1 ./exact");
	EXPECT_HAS(out.err, "Top-down on cpu_core");
	EXPECT_HAS(out.err, "Top-down on cpu_atom");
}

/*
 * The lab's POWER counts no stalls, so a catalog makes each instruction a cycle that waits for a
 * load. QEMU takes the code of the flush stalls for cycles, so they get one that it ignores.
 */
CASE(topdown, power_has_a_tree_of_stalls)
{
	struct output out;

	NEEDS(is_emulated() && model_is("power9"), "the lab's POWER9");
	out = run(
		"printf 'event:0x2 name:PM_%%s\\n' RUN_CYC RUN_INST_CMPL CMPLU_STALL CMPLU_STALL_LSU >" RUNS
		" && echo 'event:0x4d018 name:PM_CMPLU_STALL_NTC_FLUSH' >>" RUNS
		" && pmcctl import --catalog " CATALOG " " RUNS);
	ASSERT_EQ(0, out.status) TH_LOG("%s", out.err);
	out = run("pmcctl stat --catalog " CATALOG " --drill --td-level 2 ./spin");
	EXPECT_EQ(0, out.status);
	EXPECT_HAS(out.err, "Top-down, as parts of run_cpi");
	EXPECT_HAS(out.err, "\n> stall_cpi ");
	EXPECT_HAS(out.err, "The bottleneck is lsu_stall_cpi, at ");
	EXPECT_HAS(out.err, "sample PM_CMPLU_STALL_LSU.\n");
}

TEST_HARNESS_MAIN
