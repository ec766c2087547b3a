// SPDX-License-Identifier: GPL-2.0
/* stat as a wrapper around a command, and its scopes and options. */
#include <fcntl.h>
#include <math.h>
#include <sys/ptrace.h>

#include "exact.h"
#include "fixture.h"
#include "measure.h"
#include "spin.h"

#define STAT   "pmcctl stat -e instructions -o /dev/null "
#define RESULT "/tmp/stat_test.json"

/* Every how many system calls a kill is tried */
#define KILL_STRIDE atoi(getenv("KILL_STRIDE") ?: "7")

SESSION_FIXTURE(stat)

CASE(stat, status_and_streams_pass_through)
{
	struct output got = run("echo in | " STAT "sh -c 'cat; echo err >&2; exit 42'");

	EXPECT_EQ(42, got.status);
	EXPECT_STREQ("in\n", got.out);
	EXPECT_HAS(got.err, "err\n");

	got = run("pmcctl stat -e instructions echo -n --json");
	EXPECT_STREQ("--json", got.out);
	EXPECT_HAS(got.err, "Counts for 'echo -n --json'");
}

CASE(stat, command_inherits_nothing_of_ours)
{
	static const char *const commands[] = { "ls /proc/self/fd",
						"grep '^Sig[BI]' /proc/self/status" };

	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		const struct output plain = run("trap '' HUP; exec env %s", commands[i]);
		const struct output wrapped = run("trap '' HUP; exec " STAT "%s", commands[i]);

		EXPECT_EQ(0, plain.status);
		EXPECT_STREQ(plain.out, wrapped.out);
	}
}

CASE(stat, signals_pass_through)
{
	pid_t job = job_start(STAT "sh -c 'kill -USR2 $$'");
	int status = job_wait(job);

	EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGUSR2);

	job = job_start("pmcctl stat --json -o " RESULT " -e instructions sleep 1000");
	await_session(true);
	kill(job, SIGTERM);
	status = job_wait(job);
	EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGTERM);
	EXPECT_HAS(run("cat " RESULT).out, "\"signal\": 15");
}

CASE(stat, interrupt_prints_the_counts)
{
	const pid_t job = job_start("pmcctl stat --json -o " RESULT " -a -e instructions");
	struct output got;

	await_session(true);
	kill(job, SIGINT);
	EXPECT_EQ(0, job_wait(job));
	got = run("cat " RESULT);
	EXPECT_STREQ("cpu", text_at(&got, "scope"));
	EXPECT_GT(count_int(&got, 0, "count"), 0);
}

CASE(stat, failures_have_their_own_statuses)
{
	struct output got = measure("-e instructions no-such-command");

	EXPECT_EQ(127, got.status);
	EXPECT_HAS(text_at(&got, "message"), "no-such-command: command not found");
	EXPECT_EQ(126, measure("-e instructions /proc/version").status);
	got = measure("-e no_such_event touch " RESULT ".ran");
	EXPECT_EQ(125, got.status);
	EXPECT_STREQ("unknown-event", text_at(&got, "reason"));
	EXPECT_NE(0, access(RESULT ".ran", F_OK));
	EXPECT_EQ(125, measure("-e instructions -p 4194303").status);
	EXPECT_EQ(125, run("pmcctl stat -e instructions -o /dev/full true").status);
}

CASE(stat, clobbered_count_fails)
{
	struct output got;
	pid_t job;

	NEEDS(can_see_registers(), "access to the registers");
	job = job_start("pmcctl stat --exclusive --json -o " RESULT
			" -C 0 -e %s,instructions,cycles",
			raw_cycles());
	await_session(true);
	reg_set(0, ON_POWER ? "MMCR1" : "PERFEVTSEL0", 0);
	kill(job, SIGINT);
	EXPECT_EQ(125 << 8, job_wait(job));
	got = run("cat " RESULT);
	EXPECT_STREQ("clobbered", count_text(&got, 0, "status"));
	EXPECT_TRUE(json_is_null(at(&got, "counts.0.count")));
	EXPECT_TRUE(json_is_null(at(&got, "metrics.0.value")));
}

/* Kills pmcctl on entering its @nth system call after it first opens the lease. */
static bool kill_at_call(unsigned int nth, pid_t *job)
{
	static char *const argv[] = { "pmcctl",	     "stat", "-einstructions",
				      "-o/dev/null", "true", NULL };
	bool leased = false;
	int status;

	*job = fork();
	if (!*job) {
		close(STDERR_FILENO);
		open("/dev/null", O_WRONLY);
		ptrace(PTRACE_TRACEME, 0, 0, 0);
		execvp(argv[0], argv);
		_exit(127);
	}
	for (unsigned int stops = 0; status = job_wait(*job), WIFSTOPPED(status); stops += leased) {
		char path[64], link[64];

		for (int fd = 3; fd < 12 && !leased; fd++) {
			snprintf(path, sizeof(path), "/proc/%d/fd/%d", *job, fd);
			leased = readlink(path, link, sizeof(link)) == 11 &&
				 !memcmp(link, "/dev/pmcmod", 11);
		}
		if (leased && stops / 2 == nth) {
			kill(*job, SIGKILL);
			job_wait(*job);
			return true;
		}
		ptrace(PTRACE_SYSCALL, *job, 0, 0);
	}
	return false;
}

CASE(stat, kill_at_any_stage_frees_the_pmu)
{
	const bool watchdog = watchdog_is_on();
	unsigned int kills = 0;
	pid_t job;

	for (; kill_at_call(KILL_STRIDE * kills, &job); kills++) {
		const struct output status = pmcctl("status");

		EXPECT_EQ(0, json_array_size(at(&status, "sessions"))) TH_LOG("kill %u", kills);
		EXPECT_EQ(watchdog, watchdog_is_on()) TH_LOG("kill %u", kills);
	}
	TH_LOG("killed at %u stages", kills);
	EXPECT_GT(kills, 3);

	/* With the command alive, and perf as the next to come */
	job = job_start(STAT "sleep 1000");
	await_session(true);
	kill(job, SIGKILL);
	job_wait(job);
	EXPECT_GT(perf_count("instructions", "true"), 0);
	EXPECT_EQ(0, measure("-e instructions true").status);
	EXPECT_EQ(watchdog, watchdog_is_on());
	kill(-job, SIGKILL);
}

static size_t nr_left_out(const struct output *output)
{
	json_t *warning;
	size_t i, nr = 0;

	json_array_foreach(at(output, "warnings"), i, warning)
		nr += !!strstr(json_string_value(warning), "left out");
	return nr;
}

CASE(stat, default_needs_no_turns)
{
	const struct output got = measure("true");
	const double ipc = json_real_value(at(&got, "metrics.0.value"));

	EXPECT_STREQ("cycles", count_text(&got, 0, "event"));
	for (int i = 0; i < 4; i++)
		EXPECT_STREQ("ok", count_text(&got, i, "status"));
	EXPECT_EQ(6, json_array_size(at(&got, "counts")) + nr_left_out(&got));
	EXPECT_STREQ("ipc", text_at(&got, "metrics.0.metric"));
	EXPECT_NEAR(count_int(&got, 1, "count"), ipc * count_int(&got, 0, "count"), 0.0001);
}

CASE(stat, details_say_what_is_lacking)
{
	const struct output got = measure("-ddd -e instructions true");
	const int last = (int)json_array_size(at(&got, "counts")) - 1;

	EXPECT_EQ(12, last);
	EXPECT_STREQ("L1-dcache-prefetch-misses", count_text(&got, last, "event"));
	EXPECT_STREQ("unsupported", count_text(&got, last, "status"));
	EXPECT_HAS(count_text(&got, last, "note"), "has no event");
	EXPECT_TRUE(json_is_null(at(&got, "counts.12.count")));
}

CASE(stat, sleeper_draws_a_hint)
{
	struct output got = measure("-e instructions --timeout 2000 sleep 1000");

	EXPECT_EQ(0, got.status);
	EXPECT_TRUE(warns(&got, "add -a"));
	got = measure("-a --per-socket -e instructions sleep 0.1");
	EXPECT_FALSE(warns(&got, "add -a"));
	EXPECT_EQ(0, count_int(&got, 0, "socket"));
}

CASE(stat, repeats_give_mean_and_spread)
{
	struct output got;

	NEEDS(!ON_POWER && is_emulated(), "exact counts");
	got = measure("-r 3 -e instructions:u ./exact");
	EXPECT_EQ(ALONE_INSTRUCTIONS, count_int(&got, 0, "count"));
	EXPECT_EQ(3, count_int(&got, 0, "runs"));
	EXPECT_EQ(0, (s64)json_real_value(at(&got, "counts.0.stddev")));

	/* The runs retire about 0 and SPIN_LONG. */
	unlink(RESULT);
	got = measure("-r 2 -e instructions:u sh -c 'test -e " RESULT " && ./spin; : >" RESULT "'");
	EXPECT_NEAR(SPIN_LONG / 2, count_int(&got, 0, "count"), 0.02);
	EXPECT_NEAR(SPIN_LONG / M_SQRT2, json_real_value(at(&got, "counts.0.stddev")), 0.02);
}

CASE(stat, intervals_add_up)
{
	struct output line = measure("-I 20 -e instructions:u sh -c './spin; sleep 0.1'");
	s64 sum = 0, time = 0;
	int nr = 0;

	for (char *text; (text = strsep(&line.out, "\n")) && *text; nr++) {
		line.json = json_loads(text, 0, NULL);
		EXPECT_GT(int_at(&line, "time_ns"), time);
		time = int_at(&line, "time_ns");
		if (strcmp(count_text(&line, 0, "status"), "not-counted") != 0)
			sum += count_int(&line, 0, "count");
	}
	EXPECT_GT(nr, 1);
	EXPECT_NEAR(SPIN_LONG, sum, 0.02);
}

TEST_HARNESS_MAIN
