// SPDX-License-Identifier: GPL-2.0
/* stat and read -I, while the machine, the session or the command changes under them. */
#include <pmcctl.h>

#include "fixture.h"
#include "measure.h"
#include "spin.h"

#define RESULT	  "/tmp/stat_change.out"
#define GATE	  "/tmp/stat_change.gate"
#define CPU1_UP	  "echo 1 >/sys/devices/system/cpu/cpu1/online"
#define CPU1_SPIN "taskset 2 ./spin"

FIXTURE(change)
{
	char unused;
};

FIXTURE_SETUP(change)
{
	NEEDS(machine_is_ready(), "root, pmcmod, a PMU and no session");
	unlink(RESULT);
	unlink(GATE);
}

FIXTURE_TEARDOWN_PARENT(change)
{
	if (machine_is_ready() && nr_cpus() < sysconf(_SC_NPROCESSORS_CONF))
		set_cpu_online(1, true);
	machine_clean_up();
}

/* Over all rows, and all lines if there are intervals */
static s64 sum_of_counts(const char *text)
{
	char *rest = strdup(text);
	s64 sum = 0;

	for (const char *line; (line = strsep(&rest, "\n")) && *line;) {
		json_t *row, *result = json_loads(line, 0, NULL);
		size_t i;

		json_array_foreach(json_object_get(result, "counts"), i, row)
			sum += json_integer_value(json_object_get(row, "count"));
	}
	return sum;
}

/* Waits until RESULT has @more lines than now. */
static void await_lines(int more)
{
	run("n=$(cat " RESULT " | wc -l); until [ $(cat " RESULT
	    " | wc -l) -ge $((n + %d)) ]; do sleep 0.05; done",
	    more);
}

CASE(change, stat_counts_a_late_cpu)
{
	static const char *const options[] = { "", "-a -A", "--per-core", "--per-socket", "-I 50" };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		struct output got;

		NEEDS(set_cpu_online(1, false), "a CPU that can go offline");
		got = measure("%s -e instructions:u sh -c '" CPU1_UP "; " CPU1_SPIN "'",
			      options[i]);
		EXPECT_NEAR(SPIN_LONG, sum_of_counts(got.out), 0.05);
		if (!i)
			EXPECT_HAS(text_at(&got, "cpus"), "0-");
	}
}

CASE(change, repeats_count_a_late_cpu)
{
	struct output got;

	/* CPU 1 is offline throughout the first run, and spins in the second. */
	NEEDS(set_cpu_online(1, false), "a CPU that can go offline");
	got = measure("-r 2 -A -e instructions:u sh -c 'test -e " RESULT " && " CPU1_UP
		      " && " CPU1_SPIN "; : >" RESULT "'");
	EXPECT_EQ(1, count_int(&got, 1, "cpu"));
	EXPECT_EQ(2, count_int(&got, 1, "runs"));
	EXPECT_NEAR(SPIN_LONG / 2, count_int(&got, 1, "count"), 0.05);
}

CASE(change, read_and_the_library_count_a_late_cpu)
{
	struct pmcctl_session *session;
	struct pmcctl_reading *reading;
	struct output made;
	pid_t job;

	NEEDS(set_cpu_online(1, false), "a CPU that can go offline");
	made = pmcctl("program instructions:u");
	session = pmcctl_session_attach(int_at(&made, "session"), NULL, NULL);
	ASSERT_NE(NULL, session);
	job = job_start("pmcctl read --json -I 200 >" RESULT);
	await_lines(1);
	ASSERT_TRUE(set_cpu_online(1, true));
	spin_on(1, SPIN_LONG);
	await_lines(2);
	job_kill(job);

	EXPECT_GE(sum_of_counts(run("cat " RESULT).out), SPIN_LONG);
	reading = pmcctl_session_read(session, PMCCTL_PER_CPU, NULL);
	EXPECT_EQ(1, pmcctl_reading_at(reading, 1)->cpu);
	EXPECT_GE(pmcctl_reading_at(reading, 1)->value, SPIN_LONG);
}

/* A shell command that does ACTION to the only session, whoever has it */
#define MEDDLE(action) "pmcctl " action " >/dev/null 2>&1"

CASE(change, stat_notices_a_reset_or_a_stop)
{
	static const char *const commands[] = {
		"./spin; " MEDDLE("reset") "; ./spin; ./spin",
		MEDDLE("stop") "; ./spin",
		MEDDLE("stop") "; ./spin; " MEDDLE("start"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const struct output got = measure("-e instructions:u sh -c '%s'", commands[i]);

		EXPECT_STREQ("incomplete", status_at(&got, 0)) TH_LOG("%s", commands[i]);
		EXPECT_TRUE(warns(&got, i ? "another process stopped" : "another process reset"));
	}
}

static u32 library_status(struct pmcctl_session *session)
{
	return pmcctl_reading_at(pmcctl_session_read(session, 0, NULL), 0)->status &
	       ~PMCCTL_MAY_HAVE_WRAPPED;
}

CASE(change, the_library_tells_its_own_actions_from_others)
{
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;
	struct pmcctl_session *session;

	options.flags = PMCCTL_PAUSE_WATCHDOG;
	session = pmcctl_session_open("instructions", &options, NULL);
	ASSERT_NE(NULL, session);
	EXPECT_EQ(0, pmcctl_session_stop(session, NULL) || pmcctl_session_start(session, NULL));
	EXPECT_EQ(0, library_status(session));
	pmcctl("reset");
	EXPECT_EQ(PMCCTL_INCOMPLETE, library_status(session));
	EXPECT_EQ(0, pmcctl_session_reset(session, NULL));
	EXPECT_EQ(0, library_status(session));
	pmcctl("stop");
	EXPECT_EQ(0, pmcctl_session_stop(session, NULL));
	EXPECT_EQ(PMCCTL_INCOMPLETE, library_status(session));
}

CASE(change, an_early_start_adds_nothing_to_a_delay)
{
	const struct output got =
		measure("-D 100000 -e instructions:u sh -c '" MEDDLE("start") "; ./spin'");

	EXPECT_LT(count_int(&got, 0, "count"), SPIN_LONG / 100);
}

CASE(change, read_flags_only_the_intervals_that_were_cut)
{
	static const char *const actions[] = { "reset", "stop", "start" };
	pid_t job;

	pmcctl("program instructions");
	job = job_start("pmcctl read --json -I 200 >" RESULT);
	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		await_lines(3);
		pmcctl("%s", actions[i]);
	}
	await_lines(3);
	job_kill(job);
	EXPECT_STREQ("000", run("grep -q 'process reset' " RESULT "; printf $?; "
				"tail -n 1 " RESULT " | grep -q '\"status\": \"ok'; printf $?; "
				"grep -q not-counted " RESULT "; printf $?")
				    .out);
	/* A stop or a start between a dump and the look at the state marks two. */
	EXPECT_NEAR(4, atoi(run("grep -c incomplete " RESULT).out), 0.25);
}

CASE(change, a_release_is_deliberate_and_explained)
{
	const pid_t job = job_start("pmcctl stat --json -o " RESULT " -a -e instructions");
	struct output got;

	await_session(true);
	got = pmcctl("release");
	EXPECT_STREQ("busy", text_at(&got, "reason"));
	got = pmcctl("status");
	EXPECT_EQ(0, pmcctl("release %lld", int_at(&got, "sessions.0.session")).status);
	kill(job, SIGINT);
	EXPECT_EQ(125 << 8, job_wait(job));
	got = run("cat " RESULT);
	EXPECT_HAS(text_at(&got, "message"), "was released while it was in use");
}

/* A command that does @action in its second run, and otherwise runs ./spin */
static struct output measure_mishap(const char *options, const char *action)
{
	unlink(RESULT);
	return measure("%s sh -c 'echo >>" RESULT "; [ $(wc -l <" RESULT ") = 2 ] && %s; ./spin'",
		       options, action);
}

CASE(change, a_crashed_run_or_pass_is_incomplete)
{
	static const char *const passes =
		"--passes -e '{cycles,rc0:u,rc0:u,rc0:u},{rc0:u,rc0:u,rc0:u}'";
	struct output got = measure_mishap("-r 3 -e instructions:u", "kill -SEGV $$");

	EXPECT_STREQ("incomplete", status_at(&got, 0));
	got = measure_mishap("-r 2 -e instructions:u", "exit 1");
	EXPECT_STREQ("incomplete", status_at(&got, 0));
	got = measure("-r 2 -e instructions:u false");
	EXPECT_STREQ("ok", status_at(&got, 0));

	if (!model_is("bdx"))
		return;
	got = measure_mishap(passes, "kill -SEGV $$");
	EXPECT_EQ(2, json_array_size(at(&got, "passes")));
	EXPECT_STREQ("ok", status_at(&got, 1));
	EXPECT_NEAR(SPIN_LONG, count_int(&got, 1, "count"), 0.02);
	EXPECT_STREQ("incomplete", status_at(&got, 4));
}

CASE(change, runs_before_a_failure_are_kept)
{
	struct output got;

	run("printf '#!/bin/sh\\n./spin; echo >>" RESULT "; [ $(wc -l <" RESULT
	    ") = 2 ] && rm $0; true' >" GATE "; chmod +x " GATE);
	got = measure("-r 5 -e instructions:u " GATE);
	EXPECT_EQ(127, got.status);
	EXPECT_STREQ("not-found", text_at(&got, "reason"));
	EXPECT_EQ(2, count_int(&got, 0, "runs"));
	EXPECT_NEAR(SPIN_LONG, count_int(&got, 0, "count"), 0.02);
}

/* Runs "threads MODE", and counts the thread that it announces. */
static struct output measure_thread(const char *mode)
{
	const pid_t threads = job_start("sh -c 'until [ -e " GATE
					" ]; do sleep 0.05; done | ./threads %s >" RESULT "'",
					mode);
	pid_t job;

	run("until [ -s " RESULT " ]; do sleep 0.05; done");
	job = job_start("pmcctl stat --json -o " RESULT " -e instructions:u -t %d",
			atoi(run("cat " RESULT).out));
	await_session(true);
	run(": >" GATE);
	job_wait(job);
	job_kill(threads);
	return run("cat " RESULT);
}

CASE(change, a_thread_is_followed_across_exec)
{
	const struct output got = measure_thread("relay ./spin");

	EXPECT_NEAR(SPIN_LONG, count_int(&got, 0, "count"), 0.02);
}

CASE(change, a_first_thread_can_end_before_the_others)
{
	const struct output got = measure_thread("orphan");

	EXPECT_GT(count_int(&got, 0, "count"), 0);
}

CASE(change, a_daemon_draws_a_note)
{
	struct output got = measure("-e instructions sh -c 'sleep 1000 & echo $! >" RESULT "'");

	run("kill $(cat " RESULT ")");
	EXPECT_TRUE(warns(&got, "children of the command still run"));
	got = measure("-e instructions sh -c 'sleep 0.01 & wait'");
	EXPECT_FALSE(warns(&got, "still run"));
}

TEST_HARNESS_MAIN
