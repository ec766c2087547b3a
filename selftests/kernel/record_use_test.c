// SPDX-License-Identifier: GPL-2.0
/* pmcctl record in each scope, and each way in which a profile can have a hole. */
#include <sys/stat.h>

#include "caller.h"
#include "cgroups.h"
#include "record.h"
#include "tricks.h"

#define CGROUP	 "pmcmod-record"
#define GROUP	 "/sys/module/pmcmod/parameters/group"
#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

/* 20 samples, of which 12 are in hot() */
#define SHORT_RUN "./shares 200 0"
#define SHORT_HOT 12

#define EXPECT_STATUS(status, output) \
	EXPECT_STREQ(status, text_at(&(output), "status")) TH_LOG("%s", (output).out)

static s64 samples_in_hot(void)
{
	const struct output report = REPORT("");

	return samples_in(&report, "symbol", "hot");
}

CASE(record, perf_agrees)
{
	expect_agreement(_metadata, "perf");
}

CASE(record, two_events_give_a_ratio)
{
	const struct output made =
		RECORD("-e instructions/period=10000000/u,branches/period=40000/u ./shares 500 0");
	const struct output report = REPORT("");

	EXPECT_STATUS("ok", made);
	EXPECT_EQ(50, int_at(&made, "events.0.samples"));
	EXPECT_EQ(25, int_at(&made, "events.1.samples"));
	/* The loop has a branch in 500 instructions. */
	EXPECT_NEAR(2000, 1e6 * json_real_value(at(&report, "rows.0.others.0.ratio")), 0.1);
}

CASE(record, operfs_spelling_has_a_period)
{
	const struct output made = RECORD("-e INST_RETIRED:10000000:0:0:1 " SHORT_RUN);
	const struct output refused = RECORD("-e INST_RETIRED:50:0:0:1 true");

	EXPECT_EQ(20, int_at(&made, "samples")) TH_LOG("%s", made.out);
	EXPECT_HAS(text_at(&refused, "message"), "minimum period");
}

CASE(record, by_frequency_the_whole_count_is_explained)
{
	const struct output made = RECORD("-F 50 ./shares 2000 0");

	EXPECT_STREQ("cycles", text_at(&made, "events.0.event"));
	EXPECT_EQ(50, int_at(&made, "events.0.frequency"));
	EXPECT_STATUS("ok", made);
	EXPECT_LT(0, samples_in_hot());
}

CASE(record, children_are_followed_unless_told_not_to)
{
	RECORD(EVERY " sh -c '" SHORT_RUN "; true'");
	EXPECT_EQ(SHORT_HOT, samples_in_hot());
	const struct output alone = RECORD(EVERY " -i sh -c '" SHORT_RUN "; true'");

	EXPECT_STATUS("empty", alone);
	EXPECT_TRUE(warns(&alone, "occurred only"));
}

/* Its mappings were made before the recording began. */
CASE(record, a_running_task_is_sampled_until_it_ends)
{
	for (const char *option = "pt"; *option; option++) {
		const struct output made = run(
			"rm -f " DATA
			"; ./shares -s 200 0 & p=$!; until grep -q stopped /proc/$p/status; do :; done;"
			"pmcctl record --json -o " DATA " " EVERY " -%c $p 2>&1 &"
			"while kill -0 $! && [ ! -e " DATA
			" ]; do sleep 0.1; done; kill -CONT $p; wait",
			*option);

		EXPECT_STATUS("ok", made);
		EXPECT_NEAR(SHORT_HOT, samples_in_hot(), 0.1);
	}
}

CASE(record, cpus_and_cgroups_keep_to_their_own)
{
	NEEDS(has_cgroups() && nr_cpus() > 1, "cgroup v2 and two CPUs");
	RECORD(EVERY " -C 1 ./shares 200 0 1");
	EXPECT_NEAR(SHORT_HOT, samples_in_hot(), 0.1);

	close(cgroup_open(CGROUP));
	RECORD(EVERY " -G " CGROUP " sh -c '" SHORT_RUN "; echo $$ >/sys/fs/cgroup/" CGROUP
		     "/cgroup.procs; exec " SHORT_RUN "'");
	cgroup_remove(CGROUP);
	EXPECT_NEAR(SHORT_HOT, samples_in_hot(), 0.1);
}

CASE(record, a_cpu_that_comes_online_is_sampled_and_flagged)
{
	NEEDS(nr_cpus() > 1 && set_cpu_online(1, false), "a CPU that can go offline");
	const struct output made =
		RECORD(EVERY " -a sh -c 'echo 1 >/sys/devices/system/cpu/cpu1/online; sleep 2;"
			     "taskset 2 ./shares 200'");

	set_cpu_online(1, true);
	EXPECT_TRUE(warns(&made, "came online")) TH_LOG("%s", made.out);
	EXPECT_NEAR(SHORT_HOT, samples_in_hot(), 0.1);
}

/* The recorder is stopped meanwhile, and a page holds 73 samples. */
CASE(record, with_a_tiny_ring_the_taken_and_the_lost_add_up)
{
	const struct output made =
		RECORD(EVERY " -m 1 sh -c 'kill -STOP $PPID; ./shares 1200 0; kill -CONT $PPID'");
	const struct output report = REPORT("");
	char perfs[64];

	TH_LOG("%lld taken, %lld lost", int_at(&made, "samples"), int_at(&made, "lost"));
	EXPECT_STATUS("lost", made);
	EXPECT_TRUE(warns(&made, "-m"));
	EXPECT_EQ(1200 / UNITS_A_SAMPLE, int_at(&made, "samples") + int_at(&made, "lost"));
	EXPECT_TRUE(json_equal(at(&made, "events"), at(&report, "events")));
	snprintf(perfs, sizeof(perfs), "Total Lost Samples: %lld\n", int_at(&made, "lost"));
	EXPECT_HAS(run("perf report --stdio -i " DATA).out, perfs);
}

CASE(record, an_absurd_period_is_throttled_and_still_adds_up)
{
	const struct output made = RECORD("-e instructions:u -c 1000 ./shares 10 0");

	EXPECT_STATUS("throttled", made);
	EXPECT_NEAR(int_at(&made, "events.0.count") / 1000,
		    int_at(&made, "samples") + int_at(&made, "throttled") + int_at(&made, "lost"),
		    0.001);
}

CASE(record, a_killed_recording_is_read_up_to_there)
{
	RECORD(EVERY " sh -c '" SHORT_RUN "; sleep 2; kill -KILL $PPID'");
	const struct output report = REPORT("");

	EXPECT_STATUS("incomplete", report);
	EXPECT_STREQ("instructions:u", text_at(&report, "events.0.event"));
	EXPECT_EQ(SHORT_HOT, samples_in(&report, "symbol", "hot"));
	EXPECT_EQ(SHORT_HOT, atoi(run("perf script -i " DATA " | grep -c ' hot+'").out));
}

CASE(record, a_full_disk_ends_the_recording_and_not_the_command)
{
	const struct output made = run(
		"d=$(mktemp -d); mount -t tmpfs -o size=4k none $d;"
		"pmcctl record --json -o $d/data " EVERY " sh -c './shares 800 0; echo ended' 2>&1;"
		"echo status $?; pmcctl report -i $d/data; umount $d; rmdir $d");

	EXPECT_HAS(made.out, "No space");
	EXPECT_HAS(made.out, "ended\n");
	EXPECT_HAS(made.out, "status 125\n");
	EXPECT_HAS(made.out, ": incomplete\n");
}

CASE(record, a_binary_that_is_replaced_gives_no_wrong_symbols)
{
	RECORD(EVERY
	       " sh -c 'cp shares /tmp/replaced; /tmp/replaced 100 0; cp exact /tmp/replaced'");
	const struct output report = REPORT("");

	unlink("/tmp/replaced");
	EXPECT_EQ(10, samples_in(&report, "why", "changed") + samples_in(&report, "why", "deleted"))
	TH_LOG("%s", report.out);
}

CASE(record, beside_perf_it_samples_through_perf)
{
	const int perf = perf_open_instructions(0);
	const struct output refused = RECORD("--exclusive true");
	const struct output made = RECORD(EVERY " " SHORT_RUN);

	EXPECT_STREQ("busy", text_at(&refused, "reason"));
	EXPECT_TRUE(warns(&made, "perf driver")) TH_LOG("%s", made.out);
	EXPECT_EQ(SHORT_HOT, samples_in_hot());
	close(perf);
}

/* Debian's kernels refuse perf_event_open(2) to users at a level above 2. */
CASE(record, a_member_of_the_group_records_its_own_command)
{
	const long level = read_number(PARANOID);

	run("echo 2 >" PARANOID "; echo %d >" GROUP "; cp shares /tmp/members", getgid());
	if (!fork()) {
		_exit(!become(NOBODY, -1) || chdir("/") ||
		      RECORD("-e instructions -c 10000000 /tmp/members 200 0").status);
	}
	wait(NULL);
	EXPECT_EQ(SHORT_HOT, samples_in_hot());
	run("echo %ld >" PARANOID "; echo -1 >" GROUP "; rm /tmp/members", level);
}

CASE(record, missing_interrupts_are_named)
{
	NEEDS(!ON_POWER && getenv("LAB_PROFILE"), "the x86 lab, to lose interrupts");
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		run_on(cpu);
		lab_trick(LAB_LOSE_INTERRUPTS, 1);
	}
	const struct output refused = RECORD("true");
	const struct output shared = RECORD("--shared " EVERY " " SHORT_RUN);
	const struct output probed = run("pmcctl probe");

	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		run_on(cpu);
		lab_trick(LAB_LOSE_INTERRUPTS, 0);
	}
	EXPECT_HAS(text_at(&refused, "message"), "no interrupt came");
	EXPECT_STATUS("partial", shared);
	EXPECT_TRUE(warns(&shared, "interrupts do not arrive"));
	EXPECT_HAS(probed.out, "nothing can be sampled");
}

CASE(record, a_refusal_changes_nothing)
{
	const struct {
		const char *arguments;
		int status;
		const char *reason;
	} refusals[] = {
		{ "-e wombat", 125, "unknown-event" },
		{ "-e rc4,rc4,rc4,rc4,rc4,rc4,rc4,rc4,rc4,rc4,rc4", 125, "conflict" },
		{ "-e cycles/freq=0/", 125, "invalid" },
		{ "-G none", 125, "not-found" },
		{ "-p 4000000", 125, "not-found" },
		{ "-o /none/data", 125, "not-found" },
		{ "-m 65M", 2, "usage" },
		{ "--call-graph dwarf", 2, "usage" },
	};
	const bool had_watchdog = watchdog_is_on();
	struct stat st;

	run("echo old >" DATA);
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		const struct output out = RECORD("%s rm " DATA, refusals[i].arguments);

		EXPECT_EQ(refusals[i].status, out.status);
		EXPECT_STREQ(refusals[i].reason, text_at(&out, "reason")) TH_LOG("%s", out.out);
	}
	EXPECT_EQ(7, RECORD("sh -c 'exit 7'").status);
	EXPECT_STREQ("old\n", run("cat " DATA ".old").out);
	EXPECT_EQ(0600, stat(DATA, &st) ? 0 : st.st_mode & 0777);
	EXPECT_EQ(127, RECORD("wombat").status);
	EXPECT_EQ(had_watchdog, watchdog_is_on());
}

TEST_HARNESS_MAIN
