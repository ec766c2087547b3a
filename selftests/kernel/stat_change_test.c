// SPDX-License-Identifier: GPL-2.0
/* stat and read -I, while the machine, the session or the command changes under them. */
#include <pmcctl.h>

#include "fixture.h"
#include "measure.h"
#include "spin.h"

#define RESULT	  "/tmp/stat_change.out"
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

TEST_HARNESS_MAIN
