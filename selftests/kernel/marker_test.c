// SPDX-License-Identifier: GPL-2.0
/* Markers, under stat and under a launcher. The host's markers_test covers files and formats. */
#include <pmcctl.h>

#include "marker_checks.h"
#include "spin.h"

#define FOLDER	 "/tmp/pmcctl-marker-test"
#define LAUNCH	 "env PMCCTL_MARKER_DIR=" FOLDER " PMCCTL_MARKER_EVENTS=instructions:u "
#define NR_TASKS (NR_PROCESSES * NR_THREADS)

FIXTURE(marker)
{
	char unused;
};

FIXTURE_SETUP(marker)
{
	NEEDS(machine_is_ready(), "root, pmcmod, a PMU and no session");
}

FIXTURE_TEARDOWN_PARENT(marker)
{
	run("rm -rf " FOLDER);
	machine_clean_up();
}

CASE(marker, processes_and_threads_get_the_known_counts)
{
	const bool had_watchdog = watchdog_is_on();
	const struct output result = stat_markers("-e instructions:u,cycles:u ./marked family");
	const struct output parent = find_marker(&result, "parent");
	const struct output outer = find_marker(&result, "outer");

	EXPECT_EQ(0, result.status);
	expect_rounds(_metadata, &result, NR_TASKS);
	EXPECT_EQ(1, int_at(&parent, "calls"));
	EXPECT_EQ(0, int_at(&parent, "begins_without_end"));
	EXPECT_LE(int_at(&outer, "elapsed_ns"), int_at(&result, "elapsed_ns"));
	EXPECT_GT(int_at(&result, "counts.0.count"), int_at(&outer, "counts.0.count"));
	EXPECT_FALSE(warns(&result, "paused"));
	EXPECT_EQ(had_watchdog, watchdog_is_on());
	EXPECT_STREQ("", run("ls /tmp | grep ^pmcctl-").out);
}

CASE(marker, each_thread_has_its_rows)
{
	const struct output result =
		stat_markers("--per-thread -e instructions:u ./marked threads");
	const struct output outer = find_marker(&result, "outer");

	ASSERT_EQ(NR_THREADS, json_array_size(at(&outer, "counts")));
	for (int i = 0; i < NR_THREADS; i++)
		EXPECT_COUNT(NR_ROUNDS * OUTER_INSTRUCTIONS, &outer, i);
	EXPECT_LT(int_at(&outer, "counts.0.tid"), int_at(&outer, "counts.1.tid"));
	EXPECT_STREQ("marked", text_at(&outer, "counts.0.comm"));
}

CASE(marker, metrics_come_from_the_markers_counts)
{
	const struct output result = stat_markers("-e instructions,cycles -M ipc ./marked rounds");
	const struct output outer = find_marker(&result, "outer");

	EXPECT_STREQ("ipc", text_at(&outer, "metrics.0.metric"));
	EXPECT_NEAR(1e6 * int_at(&outer, "counts.0.count") / int_at(&outer, "counts.1.count"),
		    1e6 * json_number_value(at(&outer, "metrics.0.value")), 0.001);
}

CASE(marker, the_default_events_fit)
{
	const struct output result = stat_markers("./marked rounds");
	const struct output outer = find_marker(&result, "outer");

	EXPECT_EQ(0, result.status);
	EXPECT_EQ(NR_ROUNDS, int_at(&outer, "calls"));
	EXPECT_STREQ("ok", status_at(&outer, 0));
}

CASE(marker, runs_are_averaged)
{
	const struct output result = stat_markers("-r 2 -e instructions:u ./marked rounds");

	expect_rounds(_metadata, &result, 1);
}

CASE(marker, too_many_events_need_passes)
{
	char arguments[512] = "-e instructions:u";
	struct output result;

	for (int i = 1; i <= 9; i++)
		sprintf(strchr(arguments, 0), ON_POWER ? ",r1%04x:u" : ",r%02x0000c4:u",
			ON_POWER ? 0xf0 + i / 5 * 2 : i);
	strcat(arguments, " --force ./marked rounds");
	result = stat_markers(arguments);
	EXPECT_EQ(125, result.status);
	EXPECT_HAS(text_at(&result, "hint"), "--passes");
	result = run("exec pmcctl stat --markers --passes --json -o /dev/stdout %s", arguments);
	expect_rounds(_metadata, &result, 1);
}

CASE(marker, every_format_has_them)
{
	static const char *const formats[][2] = {
		{ "", "Marker 'inner': 30 calls" },
		{ "--csv", ",inner,30," },
		{ "-x,", ",inner,30," },
	};

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		const struct output result =
			run("pmcctl stat --markers %s -e cycles ./marked rounds", formats[i][0]);

		EXPECT_HAS(result.err, formats[i][1]);
	}
}

CASE(marker, a_launchers_ranks_are_merged)
{
	struct output result, outer;

	run("for rank in 0 1 2 3; do " LAUNCH "PMIX_RANK=$rank ./marked threads & done; wait");
	result = pmcctl("markers " FOLDER);
	EXPECT_EQ(NR_PROCESSES, int_at(&result, "processes"));
	expect_rounds(_metadata, &result, NR_TASKS);
	result = pmcctl("markers --per-thread " FOLDER);
	outer = find_marker(&result, "outer");
	EXPECT_EQ(0, int_at(&outer, "threads.0.rank"));
	EXPECT_EQ(3, int_at(&outer, "threads.15.rank"));
}

CASE(marker, they_do_nothing_unasked)
{
	const struct output result = run("PMCCTL_MARKER_EVENTS=wombat ./marked rounds");

	EXPECT_EQ(0, result.status);
	EXPECT_STREQ("", result.err);
	EXPECT_NE(0, access(FOLDER, F_OK));
}

CASE(marker, a_refusal_is_kept_for_the_reader)
{
	struct output result = run(LAUNCH "PMCCTL_MARKER_EVENTS=wombat ./marked rounds");

	EXPECT_EQ(0, result.status);
	result = run("pmcctl markers --json " FOLDER);
	EXPECT_STREQ("unknown-event", text_at(&result, "reason"));
	EXPECT_HAS(result.out, "PMCCTL_MARKER_EVENTS");
}

CASE(marker, unbalanced_ones_are_reported)
{
	const struct output result = stat_markers("-e instructions:u ./marked unbalanced");
	const struct output unended = find_marker(&result, "never ended");
	const struct output stray = find_marker(&result, "never begun");
	const struct output outer = find_marker(&result, "outer");

	EXPECT_EQ(1, int_at(&unended, "begins_without_end"));
	EXPECT_EQ(1, int_at(&stray, "ends_without_begin"));
	EXPECT_STREQ("not-counted", status_at(&unended, 0));
	EXPECT_TRUE(warns(&result, "'never ended' is unbalanced"));
	EXPECT_TRUE(warns(&result, "'never begun' is unbalanced"));
	EXPECT_COUNT(OUTER_INSTRUCTIONS, &outer, 0);
}

CASE(marker, they_may_overlap_and_recurse)
{
	const struct output result = stat_markers("-e instructions:u ./marked tangled");
	const struct output a = find_marker(&result, "a"), b = find_marker(&result, "b");

	EXPECT_NEAR(OUTER_INSTRUCTIONS, net_count(&a, 0), ON_POWER ? 0.1 : 0.001);
	EXPECT_NEAR(2 * OUTER_INSTRUCTIONS, net_count(&b, 0), ON_POWER ? 0.1 : 0.001);
	EXPECT_EQ(2, int_at(&b, "calls"));
}

CASE(marker, names_go_by_their_text)
{
	const struct output result = stat_markers("-e instructions:u ./marked names");
	const struct output last = find_marker(&result, "n0199");

	EXPECT_EQ(NR_NAMES + 1, json_array_size(at(&result, "markers")));
	EXPECT_EQ(2, int_at(&last, "calls"));
	EXPECT_TRUE(warns(&result, "its name is over 1023 bytes"));
}

CASE(marker, totals_survive_a_kill)
{
	struct output result = stat_markers("-e instructions:u ./marked killed"), outer;

	expect_rounds(_metadata, &result, 1);
	run(LAUNCH "./marked killed");
	result = pmcctl("markers " FOLDER);
	outer = find_marker(&result, "outer");
	EXPECT_NEAR(NR_ROUNDS * OUTER_INSTRUCTIONS, net_count(&outer, 0), ON_POWER ? 0.1 : 0);
	EXPECT_STREQ("unverified", status_at(&outer, 0));
}

CASE(marker, they_count_beside_perf)
{
	struct output result;

	NEEDS(!ON_POWER, "x86, where perf can count at the same time");
	result = run("perf stat -x, -e branches:u " LAUNCH "./marked threads");
	EXPECT_GT(strtoll(result.err, NULL, 10), NR_THREADS * NR_ROUNDS * OUTER_INSTRUCTIONS / 2);
	result = pmcctl("markers " FOLDER);
	expect_rounds(_metadata, &result, NR_THREADS);
}

CASE(marker, they_count_without_rdpmc)
{
	static const char path[] = "/sys/bus/event_source/devices/cpu/rdpmc";
	struct output result;

	NEEDS(!access(path, W_OK), "x86's switch for rdpmc");
	ASSERT_TRUE(write_text(path, "0"));
	result = stat_markers("-e instructions:u ./marked threads");
	EXPECT_TRUE(write_text(path, "1"));
	expect_rounds(_metadata, &result, NR_THREADS);
	EXPECT_TRUE(warns(&result, "each read is a system call"));
}

/* Flips the bits of @change in CPU 0's select registers of the event @from, or with none clears them. */
static void rewrite_selects(u8 from, u64 change)
{
	char name[32];

	for (int i = 0; i < (is_amd() ? 6 : 4); i++) {
		snprintf(name, sizeof(name), "PERFEVTSEL%d", i);
		if ((u8)reg_get(0, name) == from)
			reg_set(0, name, change ? reg_get(0, name) ^ change : 0);
	}
}

/* Straight before its exit, which is sooner than any timer of the module would notice. */
static void mark_and_clobber(void)
{
	run_on(0);
	setenv("PMCCTL_MARKER_DIR", FOLDER, 1);
	setenv("PMCCTL_MARKER_EVENTS", raw_instructions(), 1);
	pmcctl_marker_begin("victim");
	if (ON_POWER)
		reg_set(0, "MMCR1", reg_get(0, "MMCR1") ^ 0x1e1e1e1e);
	else
		rewrite_selects(0xc0, 0xc0 ^ 0xc4);
	spin(SPIN_BLOCK);
	pmcctl_marker_end("victim");
	exit(0);
}

CASE(marker, a_last_moments_clobbering_is_flagged)
{
	struct output result, victim;
	int status;

	NEEDS(can_see_registers(), "the registers");
	if (!fork())
		mark_and_clobber();
	ASSERT_GT(wait(&status), 0);
	if (!ON_POWER)
		rewrite_selects(0xc4, 0);
	result = run("pmcctl markers --json " FOLDER);
	victim = find_marker(&result, "victim");
	EXPECT_EQ(1, result.status);
	EXPECT_STREQ("clobbered", status_at(&victim, 0));
	EXPECT_TRUE(json_is_null(at(&victim, "counts.0.count")));
}

CASE(marker, google_benchmark_example)
{
	struct output result, small, large;

	NEEDS(run("./benchmark --version").status != 127, "Google Benchmark, on x86");
	result = stat_markers(
		"-e instructions:u sh -c './benchmark --benchmark_min_time=50x >/dev/null'");
	small = find_marker(&result, "sum/1000");
	large = find_marker(&result, "sum/10000");
	EXPECT_EQ(50, int_at(&small, "calls"));
	EXPECT_GT(net_count(&small, 0), 50 * 1000);
	EXPECT_NEAR(10 * net_count(&small, 0), net_count(&large, 0), 0.02);
}

TEST_HARNESS_MAIN
