// SPDX-License-Identifier: GPL-2.0
/* Many sessions at once, as users start them, and what becomes of the NMI watchdog. */
#include "caller.h"
#include "gated.h"
#include "measure.h"
#include "raw.h"

#define NR_RANKS 16
#define RESULT	 "/tmp/many_test.%d.json"
#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"

SESSION_FIXTURE(many)

/* As nobody, with a CAP_PERFMON that outlasts the exec */
static bool become_another_user(void)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2];

	if (!become(NOBODY, CAP_PERFMON) || syscall(SYS_capget, &header, data))
		return false;
	data[CAP_TO_INDEX(CAP_PERFMON)].inheritable = CAP_TO_MASK(CAP_PERFMON);
	return !syscall(SYS_capset, &header, data) &&
	       !prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_RAISE, CAP_PERFMON, 0, 0);
}

static pid_t start_rank(int rank, int gate)
{
	const pid_t pid = fork();
	char path[48];

	if (pid)
		return pid;
	snprintf(path, sizeof(path), RESULT, rank);
	dup2(gate, STDIN_FILENO);
	if (rank % 2 == 0 || become_another_user())
		execlp("pmcctl", "pmcctl", "stat", "--json", "-o", path, "-e",
		       "instructions:u,cycles:u", "./gated", NULL);
	_exit(127);
}

static struct output await_sessions(size_t nr)
{
	struct output status = pmcctl("status");

	for (int i = 0; i < 200 && json_array_size(at(&status, "sessions")) < nr; i++) {
		usleep(200000);
		status = pmcctl("status");
	}
	return status;
}

/* The sysctl says only what was asked for. perf enables the counter's interrupt, and we never do. */
static bool watchdog_counts(void)
{
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		if (is_amd() ? !(reg_get(cpu, "PERFEVTSEL0") & BIT(20))
			     : !(reg_get(cpu, "FIXED_CTR_CTRL") & BIT(7)))
			return false;
	}
	return watchdog_is_on();
}

CASE(many, sixteen_commands_of_two_users)
{
	const bool watchdog = watchdog_is_on();
	const struct output detached = pmcctl("program instructions cycles");
	int gate[2], nr_others = 0;
	pid_t ranks[NR_RANKS];
	struct output got;
	double worst = 0;

	ASSERT_EQ(0, detached.status || pipe2(gate, O_CLOEXEC));
	for (int i = 0; i < NR_RANKS; i++)
		ranks[i] = start_rank(i, gate[0]);
	got = await_sessions(1 + NR_RANKS);
	for (size_t i = 0; i < json_array_size(at(&got, "sessions")); i++)
		nr_others += json_integer_value(json_object_get(
				     json_array_get(at(&got, "sessions"), i), "uid")) == NOBODY;
	EXPECT_EQ(1 + NR_RANKS, json_array_size(at(&got, "sessions")));
	EXPECT_EQ(NR_RANKS / 2, nr_others);
	EXPECT_EQ(watchdog, watchdog_is_on());
	if (watchdog && can_see_registers())
		EXPECT_TRUE(watchdog_counts());
	close(gate[1]);

	for (int i = 0; i < NR_RANKS; i++)
		EXPECT_EQ(0, job_wait(ranks[i]));
	for (int i = 0; i < NR_RANKS; i++) {
		got = run("cat " RESULT "; rm " RESULT, i, i);
		EXPECT_STREQ("ok", status_at(&got, 0));
		EXPECT_NEAR(GATED_BEFORE + GATED_AFTER, count_int(&got, 0, "count"),
			    ON_POWER || !is_emulated() ? 0.01 : 0);
		if (count_int(&got, 0, "count") > worst)
			worst = (double)count_int(&got, 0, "count");
	}
	TH_LOG("the highest is off by %.4f%%", 100 * (worst / (GATED_BEFORE + GATED_AFTER) - 1));
	got = pmcctl("read");
	EXPECT_STREQ("ok", status_at(&got, 0));
	EXPECT_GE(count_int(&got, 0, "count"), (s64)NR_RANKS * GATED_AFTER);
}

CASE(many, a_session_past_the_limit_is_refused)
{
	const struct raw raw = raw_open();
	struct output got;

	NEEDS(!ON_POWER, "a machine that makes sessions quickly");
	for (int i = 0; i < PMCMOD_MAX_SESSIONS; i++) {
		struct nl_msg *msg = raw_request(&raw, PMCMOD_CMD_SESSION_NEW, 0);

		nla_put_u32(msg, PMCMOD_A_FLAGS, PMCMOD_SESSION_SHARED | PMCMOD_SESSION_STOPPED);
		raw_put_set(msg, raw_instructions_code(), 0, 1);
		ASSERT_EQ(0, raw_call(&raw, msg).error);
	}
	got = measure("-e instructions touch /tmp/many_test.ran");
	EXPECT_EQ(125, got.status);
	EXPECT_STREQ("conflict", text_at(&got, "reason"));
	EXPECT_HAS(text_at(&got, "message"), "1024 sessions");
	EXPECT_NE(0, access("/tmp/many_test.ran", F_OK));
}

CASE(many, a_refusal_names_the_process_in_the_way)
{
	struct output got;
	char want[48];
	pid_t job;

	NEEDS(model_is("bdx") && !is_guest(), "Broadwell's four counters");
	job = job_start("pmcctl stat --exclusive -a -o /dev/null -e r01d1,r02d1,r04d1,r08d1");
	await_session(true);
	got = measure("-e r10d1 true");
	snprintf(want, sizeof(want), "pmcctl (pid %d)", job);
	EXPECT_STREQ("busy", text_at(&got, "reason"));
	EXPECT_HAS(text_at(&got, "message"), want);
	job_kill(job);
}

CASE(many, the_watchdog_is_paused_only_to_spare_turns)
{
	const char *const events = "-e cycles,r01d1,r02d1,r04d1,r08d1";
	struct output got;

	NEEDS(model_is("bdx") && !is_guest() && watchdog_is_on(), "Broadwell's four counters");
	got = measure("%s ./spin", events);
	EXPECT_TRUE(warns(&got, "paused the NMI watchdog"));
	EXPECT_STREQ("ok", count_text(&got, 0, "status"));
	EXPECT_TRUE(watchdog_counts());

	got = measure("%s --keep-watchdog -a grep -q 1 " WATCHDOG, events);
	EXPECT_EQ(0, got.status);
	EXPECT_STREQ("estimated", count_text(&got, 0, "status"));
	got = measure("%s,r10d1 -a grep -q 1 " WATCHDOG, events);
	EXPECT_EQ(0, got.status);
}

CASE(many, the_watchdog_really_runs_after_any_race)
{
	static const char *const racers[] = { "--exclusive -C 0", "--exclusive -C 1", "-a" };
	pid_t jobs[ARRAY_SIZE(racers)];

	NEEDS(watchdog_is_on() && can_see_registers() && nr_cpus() > 1, "the NMI watchdog");
	for (int round = 0; round < 4; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(racers); i++)
			jobs[i] = job_start(
				"sh -c 'for i in 1 2 3; do pmcctl stat %s -e instructions --quiet true || exit; done'",
				racers[i]);
		for (size_t i = 0; i < ARRAY_SIZE(racers); i++)
			EXPECT_EQ(0, job_wait(jobs[i]));
		EXPECT_TRUE(watchdog_counts());
	}

	/* The kernel takes the 1 and fails to start it, whether or not the pause was ours. */
	EXPECT_EQ(0, measure("--exclusive -e instructions sh -c 'echo 1 >" WATCHDOG "'").status);
	EXPECT_TRUE(watchdog_counts());
	watchdog_turn_off();
	EXPECT_EQ(0, measure("--exclusive -e instructions sh -c 'echo 1 >" WATCHDOG "'").status);
	EXPECT_TRUE(watchdog_counts());
}

TEST_HARNESS_MAIN
