// SPDX-License-Identifier: GPL-2.0
/* Whether stat counts the tasks that were asked for, all of them, and no others. */
#include <fcntl.h>

#include "exact.h"
#include "fixture.h"
#include "measure.h"
#include "spin.h"

#define EVENTS "-e instructions:u,branches:u"
#define RESULT "/tmp/task_test.json"

/* Silicon adds an instruction here and there for an interrupt or a fault. */
#define SLACK (is_emulated() ? 0 : 0.005)

SESSION_FIXTURE(task)

static bool is_hybrid(void)
{
	return !access("/sys/devices/cpu_core", F_OK);
}

/*
 * QEMU's POWER also counts the kernel, which spins for as long as the host holds up another CPU
 * that it waits for. A task that stays on one CPU waits for no other.
 */
static void avoid_waiting_for_other_cpus(void)
{
	if (ON_POWER && is_emulated())
		run_on(0);
}

static struct output expect_exact(struct __test_metadata *_metadata, const char *command,
				  s64 instructions, s64 branches)
{
	const struct output got = measure(EVENTS " %s", command);

	EXPECT_EQ(0, got.status);
	EXPECT_STREQ("task", text_at(&got, "scope"));
	EXPECT_STREQ("ok", status_at(&got, 0));
	EXPECT_NEAR(instructions, count_int(&got, 0, "count"), SLACK);
	EXPECT_NEAR(branches, count_int(&got, 1, "count"), SLACK);
	/* There perf gives an estimate for each core type, and no total. */
	if (!is_hybrid()) {
		EXPECT_NEAR(perf_count("instructions:u", command), count_int(&got, 0, "count"),
			    SLACK);
		EXPECT_NEAR(perf_count("branches:u", command), count_int(&got, 1, "count"), SLACK);
	}
	return got;
}

CASE(task, exact_alone)
{
	NEEDS(!ON_POWER, "x86");
	expect_exact(_metadata, "./exact", ALONE_INSTRUCTIONS, ALONE_BRANCHES);
}

CASE(task, exact_beside_a_busy_neighbour)
{
	pid_t neighbour;

	NEEDS(!ON_POWER, "x86");
	run_on(0);
	neighbour = job_start("sh -c 'while :; do :; done'");
	expect_exact(_metadata, "./exact", ALONE_INSTRUCTIONS, ALONE_BRANCHES);
	job_kill(neighbour);
}

CASE(task, exact_across_migrations)
{
	struct output got;

	NEEDS(!ON_POWER && nr_cpus() > 1, "x86 with two CPUs");
	got = expect_exact(_metadata, "./exact wander about", WANDER_INSTRUCTIONS, WANDER_BRANCHES);
	if (is_hybrid() && is_emulated()) {
		EXPECT_NEAR(WANDER_INSTRUCTIONS / 2,
			    count_int(&got, 0, "core_types.cpu_core.count"), 0.001);
		EXPECT_NEAR(WANDER_INSTRUCTIONS / 2,
			    count_int(&got, 0, "core_types.cpu_atom.count"), 0.001);

		got = measure("-e cpu_core/instructions/u taskset 2 ./spin");
		EXPECT_TRUE(warns(&got, "some core types only"));
		EXPECT_FALSE(warns(&got, "mostly slept"));
	}

	got = measure("-A -e instructions:u ./exact wander about");
	for (int cpu = 0; cpu < 2; cpu++) {
		EXPECT_EQ(cpu, count_int(&got, cpu, "cpu"));
		EXPECT_NEAR(WANDER_INSTRUCTIONS / 2, count_int(&got, cpu, "count"), 0.005);
	}
}

CASE(task, exact_in_200_threads_and_children)
{
	struct output got;

	NEEDS(!ON_POWER, "x86");
	expect_exact(_metadata, "./exact family", FAMILY_INSTRUCTIONS, FAMILY_BRANCHES);
	got = measure("--no-inherit " EVENTS " ./exact family");
	EXPECT_NEAR(PARENT_INSTRUCTIONS, count_int(&got, 0, "count"), SLACK);
}

CASE(task, exact_in_a_pid_namespace)
{
	struct output got;

	NEEDS(!ON_POWER, "x86");
	got = run("unshare -pf pmcctl stat --json " EVENTS " ./exact 2>&1");
	EXPECT_NEAR(ALONE_INSTRUCTIONS, count_int(&got, 0, "count"), SLACK);
}

CASE(task, long_loop_agrees_with_perf)
{
	s64 least = INT64_MAX;
	struct output got;

	avoid_waiting_for_other_cpus();
	got = measure("-e instructions:u ./spin");
	EXPECT_NEAR(SPIN_LONG, count_int(&got, 0, "count"), 0.01);
	if (is_hybrid())
		return;
	/* QEMU's POWER adds the kernel's instructions, of which a stalled host makes more. */
	for (int i = 0; i < 3; i++) {
		const s64 count = perf_count("instructions:u", "./spin");

		least = count < least ? count : least;
	}
	EXPECT_NEAR(least, count_int(&got, 0, "count"), 0.01);
}

static int pass_of(const struct output *got, const char *event)
{
	const json_t *pass, *name;
	size_t i, j;

	json_array_foreach(at(got, "passes"), i, pass) {
		json_array_foreach(json_object_get(pass, "events"), j, name) {
			if (!strcmp(json_string_value(name), event))
				return i;
		}
	}
	return -1;
}

/* On POWER, the packer would part them to make room for the events of -d. */
CASE(task, implied_rates_come_from_one_pass)
{
	const struct output got = measure("--passes -d true");

	EXPECT_STREQ("ipc", text_at(&got, "metrics.0.metric"));
	EXPECT_LE(0, pass_of(&got, "cycles"));
	EXPECT_EQ(pass_of(&got, "cycles"), pass_of(&got, "instructions"));
	/* On POWER9 both branch events need PMC4, so the default set has only one. */
	if (!model_is("power9"))
		EXPECT_EQ(pass_of(&got, "branches"), pass_of(&got, "branch-misses"));
}

CASE(task, metric_explains_its_zero)
{
	struct output got;

	NEEDS(ON_POWER && is_emulated(), "a CPU that sees no cache miss");
	got = measure("-M PAPI_L1_DCM true");
	EXPECT_EQ(0, int_at(&got, "metrics.0.value"));
	EXPECT_HAS(text_at(&got, "metrics.0.note"), "emulated");
}

CASE(task, exec_by_another_thread)
{
	struct output got;

	avoid_waiting_for_other_cpus();
	got = measure("-e instructions:u ./threads exec ./spin");
	EXPECT_EQ(0, got.status);
	EXPECT_NEAR(SPIN_LONG, count_int(&got, 0, "count"), 0.01);
}

CASE(task, full_table_is_flagged)
{
	const struct output got =
		measure("--max-tasks 1 -e instructions,cycles sh -c '/bin/true; /bin/true; :'");

	EXPECT_STREQ("incomplete", status_at(&got, 0));
	EXPECT_HAS(count_text(&got, 0, "note"), "--max-tasks");
	EXPECT_TRUE(json_is_null(at(&got, "metrics.0.value")));
}

/* Counts "threads wait", or one of its threads, until it ends by itself. */
static struct output attach(struct __test_metadata *_metadata, bool one_thread)
{
	int in[2], out[2];
	char tid[16] = "";
	pid_t tasks, stat;

	avoid_waiting_for_other_cpus();
	ASSERT_EQ(0, pipe(in) | pipe(out));
	ASSERT_EQ(0, fcntl(in[1], F_SETFD, FD_CLOEXEC));
	tasks = job_start("./threads wait <&%d >&%d", in[0], out[1]);
	ASSERT_GT(read(out[0], tid, sizeof(tid) - 1), 0);
	stat = job_start("pmcctl stat --json -o " RESULT " -e instructions:u -%c %d",
			 one_thread ? 't' : 'p', one_thread ? atoi(tid) : tasks);
	await_session(true);
	close(in[1]);
	EXPECT_EQ(0, job_wait(stat));
	EXPECT_EQ(0, job_wait(tasks));
	return run("cat " RESULT "; rm " RESULT);
}

CASE(task, attach_to_a_process_with_threads)
{
	const struct output got = attach(_metadata, false);

	EXPECT_NEAR(3 * SPIN_LONG, count_int(&got, 0, "count"), 0.01);
}

CASE(task, attach_to_one_thread)
{
	const struct output got = attach(_metadata, true);

	EXPECT_NEAR(SPIN_LONG, count_int(&got, 0, "count"), 0.01);
}

TEST_HARNESS_MAIN
