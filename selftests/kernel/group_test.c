// SPDX-License-Identifier: GPL-2.0
/* What the members of the module's group can count and sample, and where that ends. */
#include "caller.h"
#include "cgroups.h"
#include "measure.h"
#include "rings.h"
#include "spin.h"

#define SOMEBODY   65533
#define CGROUP	   "pmcmod-group"
#define SETID_SPIN "/tmp/group_test_spin"

#define OWN_THREAD .scope = PMCMOD_SCOPE_THREAD, .pid = getpid(), .flags = PMCMOD_SESSION_SHARED
#define TOLERANCE  (ON_POWER ? 0.05 : 0.005)

GROUP_FIXTURE(group)

static void expect_refusal(struct __test_metadata *_metadata, struct answer answer, u32 reason,
			   const char *cause)
{
	EXPECT_EQ(reason, answer.reason) TH_LOG("for '%s'", cause);
	EXPECT_HAS(answer.message, cause);
}

CASE(group, a_member_counts_and_samples_its_thread)
{
	const struct raw raw = raw_open();
	static struct rings rings;
	struct answer made;

	ASSERT_TRUE(become_member(NOBODY));
	made = order_place(&raw, &(struct order){ OWN_THREAD });
	ASSERT_EQ(0, made.error) TH_LOG("%s", made.message);
	spin(SPIN_LONG);
	EXPECT_NEAR(SPIN_LONG, session_counts(&raw, made.id).first_value, TOLERANCE);
	EXPECT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id).error);

	made = rings_open(&rings, (struct order){ OWN_THREAD, .sampling.period = 400000000 });
	ASSERT_EQ(0, made.error) TH_LOG("%s", made.message);
	sampled_loop(2200000000);
	rings_stop(&rings);
	EXPECT_EQ(5, rings.tally.samples);
}

CASE(group, a_member_gets_nothing_else)
{
	const int root_cgroup = has_cgroups() ? cgroup_open("") : lease_open();
	const struct {
		struct order order;
		const char *cause;
	} cases[] = {
		{ { .flags = PMCMOD_SESSION_SHARED }, "whole CPUs" },
		{ { .scope = PMCMOD_SCOPE_CGROUP,
		    .flags = PMCMOD_SESSION_SHARED,
		    .cgroup = root_cgroup },
		  "cgroups" },
		{ { .scope = PMCMOD_SCOPE_THREAD, .pid = getpid() }, "keep the counters" },
		{ { .scope = PMCMOD_SCOPE_THREAD,
		    .pid = getpid(),
		    .flags = PMCMOD_SESSION_SHARED | PMCMOD_SESSION_NO_TRIAL },
		  "keep the counters" },
		{ { OWN_THREAD, .lease = lease_open(),
		    .sampling = { .period = 1, .with_kernel = true } },
		  "in the kernel" },
		{ { .scope = PMCMOD_SCOPE_PROCESS, .pid = 1, .flags = PMCMOD_SESSION_SHARED },
		  "another user's" },
	};
	const struct raw raw = raw_open();

	ASSERT_TRUE(become_member(NOBODY));
	for (unsigned int i = 0; i < ARRAY_SIZE(cases); i++)
		expect_refusal(_metadata, order_place(&raw, &cases[i].order),
			       PMCMOD_REASON_PERMISSION, cases[i].cause);
}

static struct nl_msg *own_thread_request(const struct raw *raw)
{
	struct nl_msg *msg = raw_request(raw, PMCMOD_CMD_SESSION_NEW, 0);

	nla_put_u32(msg, PMCMOD_A_SCOPE, PMCMOD_SCOPE_THREAD);
	nla_put_u32(msg, PMCMOD_A_PID, getpid());
	nla_put_u32(msg, PMCMOD_A_FLAGS, PMCMOD_SESSION_SHARED);
	return msg;
}

CASE(group, a_member_counts_no_sibling_thread)
{
	const struct raw raw = raw_open();
	struct nl_msg *msg = own_thread_request(&raw);

	NEEDS(!is_guest() && (model_is("bdx") || model_is("power8")), "events of a whole core");
	ASSERT_TRUE(become_member(NOBODY));
	/* An L2 event on POWER8, and instructions with AnyThread on Intel */
	raw_put_set(msg, ON_POWER ? 0x426084 : 0x2000c0, 0, 1);
	expect_refusal(_metadata, raw_call(&raw, msg), PMCMOD_REASON_PERMISSION, "threads");
}

/* Returns once the child, which then waits to be killed, has called @change. */
static pid_t child_after(bool (*change)(void))
{
	bool changed = false;
	int ready[2];
	pid_t pid;

	if (pipe(ready))
		return -1;
	pid = fork();
	if (!pid) {
		changed = change();
		if (write(ready[1], &changed, sizeof(changed)) > 0)
			sleep(60);
		_exit(0);
	}
	return read(ready[0], &changed, sizeof(changed)) > 0 && changed ? pid : -1;
}

static bool be_the_same(void)
{
	return become_member(NOBODY);
}

static bool be_another_member(void)
{
	return become_member(SOMEBODY);
}

static bool be_undumpable(void)
{
	return become_member(NOBODY) && !prctl(PR_SET_DUMPABLE, 0);
}

static bool keep_a_capability(void)
{
	return !setresgid(NOBODY, NOBODY, NOBODY) && become(NOBODY, CAP_NET_RAW) &&
	       !prctl(PR_SET_DUMPABLE, 1);
}

static bool keep_a_saved_id(void)
{
	return !setresgid(NOBODY, NOBODY, 0) && become(NOBODY, -1) && !prctl(PR_SET_DUMPABLE, 1);
}

CASE(group, a_member_counts_only_tasks_that_it_could_debug)
{
	bool (*const changes[])(void) = { be_the_same, be_another_member, be_undumpable,
					  keep_a_capability, keep_a_saved_id };
	struct order order = { .scope = PMCMOD_SCOPE_PROCESS, .flags = PMCMOD_SESSION_SHARED };
	const struct raw raw = raw_open();

	for (unsigned int i = 0; i < ARRAY_SIZE(changes); i++) {
		pid_t caller;
		int status;

		order.pid = child_after(changes[i]);
		ASSERT_GT(order.pid, 0);
		caller = fork();
		if (!caller)
			_exit(become_member(NOBODY) ? order_place(&raw, &order).error : EINVAL);
		status = job_wait(caller);
		EXPECT_EQ(i ? EPERM : 0, WEXITSTATUS(status)) TH_LOG("task %u", i);
		EXPECT_TRUE(end_child(order.pid));
	}
}

static void run_program(const char *path)
{
	const pid_t pid = fork();

	if (!pid)
		_exit(execl(path, path, NULL));
	job_wait(pid);
}

CASE(group, counting_stops_at_a_set_id_program)
{
	static const char *const modes[] = { "4755", "2755", "711" };
	const struct raw raw = raw_open();

	for (unsigned int i = 0; i < ARRAY_SIZE(modes); i++)
		ASSERT_EQ(0, run("cp spin " SETID_SPIN "%u && chmod %s " SETID_SPIN "%u", i,
				 modes[i], i)
				     .status);
	ASSERT_TRUE(become_member(NOBODY));
	for (unsigned int i = 0; i < 2 * ARRAY_SIZE(modes); i++) {
		struct order order = { OWN_THREAD };
		char path[] = SETID_SPIN "0";
		struct answer made, counts;

		order.flags |= PMCMOD_SESSION_INHERIT;
		order.lease = open("/dev/pmcmod", O_RDWR | O_CLOEXEC);
		order.sampling.period = i % 2 ? 100 * SPIN_LONG : 0;
		made = order_place(&raw, &order);
		ASSERT_EQ(0, made.error) TH_LOG("%s", made.message);
		run_program("./spin");
		EXPECT_EQ(0, session_counts(&raw, made.id).first_flags & PMCMOD_COUNT_INCOMPLETE);
		EXPECT_FALSE(raw_id(&raw, PMCMOD_CMD_SESSION_GET, 0, made.id).setid);

		path[strlen(SETID_SPIN)] += i / 2;
		run_program(path);
		counts = session_counts(&raw, made.id);
		EXPECT_NEAR(SPIN_LONG, counts.first_value, 0.1);
		EXPECT_TRUE(counts.first_flags & PMCMOD_COUNT_INCOMPLETE);
		EXPECT_TRUE(raw_id(&raw, PMCMOD_CMD_SESSION_GET, 0, made.id).setid);
		close(order.lease);
	}
}

/* Repeats @order until it is refused. Returns the refusal, and in *@nr the sessions made. */
static struct answer place_until_refused(const struct order *order, unsigned int *nr)
{
	const struct raw raw = raw_open();
	struct answer made;

	for (*nr = 0; !(made = order_place(&raw, order)).error; ++*nr)
		;
	return made;
}

CASE(group, one_member_leaves_sessions_for_the_others)
{
	const struct raw raw = raw_open();
	struct order order = { OWN_THREAD };
	const pid_t greedy = fork();
	unsigned int nr;

	if (!greedy) {
		order.pid = getpid();
		order.flags |= PMCMOD_SESSION_STOPPED;
		EXPECT_TRUE(become_member(SOMEBODY));
		expect_refusal(_metadata, place_until_refused(&order, &nr), PMCMOD_REASON_CONFLICT,
			       "at most 256 sessions");
		EXPECT_EQ(256, nr);
		_exit(_metadata->exit_code);
	}
	EXPECT_EQ(0, job_wait(greedy));
	ASSERT_TRUE(become_member(NOBODY));
	EXPECT_EQ(0, order_place(&raw, &order).error);
	EXPECT_EQ(1, sessions_alive(&raw));
}

CASE(group, rings_count_against_a_member_until_they_are_freed)
{
	const struct order order = { OWN_THREAD,
				     .sampling = { .period = SPIN_LONG, .ring_size = 16 << 20 } };
	static struct rings rings[4];
	unsigned int nr = 0;
	struct answer made;

	NEEDS(nr_cpus() == 2, "two CPUs, for 72 MiB");
	ASSERT_TRUE(become_member(NOBODY));
	while (nr < ARRAY_SIZE(rings) - 1 && !(made = rings_open(&rings[nr], order)).error)
		EXPECT_EQ(0, raw_id(&rings[nr++].raw, PMCMOD_CMD_SESSION_DEL, 0, made.id).error);
	EXPECT_EQ(2, nr);
	expect_refusal(_metadata, made, PMCMOD_REASON_CONFLICT, "at most 72 MiB");
	rings_close(&rings[0]);
	EXPECT_EQ(0, rings_open(&rings[0], order).error);
}

CASE(group, a_member_cannot_take_all_the_turns)
{
	const struct raw raw = raw_open();
	struct answer made = {};
	unsigned int nr;

	NEEDS(!ON_POWER, "x86, whose counter mask makes different events");
	ASSERT_TRUE(become_member(NOBODY));
	for (nr = 0; nr < 100 && !made.error; nr++) {
		struct nl_msg *msg = own_thread_request(&raw);

		raw_put_set(msg, raw_instructions_code() | nr << 24, 0, 1);
		made = raw_call(&raw, msg);
	}
	EXPECT_EQ(PMCMOD_MAX_SETS + 1, nr);
	expect_refusal(_metadata, made, PMCMOD_REASON_CONFLICT, "sessions that differ");
}

/* Leaves a process that measures itself with an event of its own. Returns the refusal's reason. */
static u32 add_region(u64 number)
{
	u32 reason = 0;
	int result[2];

	if (pipe(result))
		return PMCMOD_REASON_SYSTEM;
	if (!fork()) {
		const struct raw raw = raw_open();
		struct nl_msg *msg = raw_request(&raw, PMCMOD_CMD_SESSION_NEW, 0);

		prctl(PR_SET_PDEATHSIG, SIGKILL);
		raw_put_set(msg, raw_instructions_code() | number << 24, 0, 1);
		nla_put_u32(msg, PMCMOD_A_SCOPE, PMCMOD_SCOPE_SELF);
		nla_put_u32(msg, PMCMOD_A_FLAGS, PMCMOD_SESSION_SHARED);
		nla_put_u32(msg, PMCMOD_A_LEASE_FD, lease_open());
		reason = raw_call(&raw, msg).reason;
		if (write(result[1], &reason, sizeof(reason)) > 0)
			pause();
		_exit(0);
	}
	return read(result[0], &reason, sizeof(reason)) > 0 ? reason : PMCMOD_REASON_SYSTEM;
}

CASE(group, members_regions_leave_a_counter_for_others)
{
	const struct raw raw = raw_open();
	struct nl_msg *msg = own_thread_request(&raw);
	u32 nr = 0, reason;

	NEEDS(!ON_POWER && !model_is("adl"), "x86 with one core type");
	ASSERT_TRUE(become_member(NOBODY));
	while (!(reason = add_region(nr + 1)))
		nr++;
	EXPECT_GE(nr, 2);
	EXPECT_EQ(PMCMOD_REASON_CONFLICT, reason);
	raw_put_set(msg, raw_instructions_code() | (nr + 1) << 24, 0, 1);
	EXPECT_EQ(0, raw_call(&raw, msg).error);
}

/* The rings take minutes to charge to such a cgroup. */
CASE(group, a_member_over_its_memory_limit_holds_nobody_up)
{
	const char *events = "/sys/fs/cgroup/" CGROUP "/memory.events";
	const struct raw raw = raw_open();
	static struct rings rings;
	pid_t slow;

	NEEDS(rings_are_charged(), "the memory controller of cgroup v2, and Linux 5.11");
	close(cgroup_open(CGROUP));
	ASSERT_TRUE(write_text("/sys/fs/cgroup/" CGROUP "/memory.high", "4M"));
	slow = fork();
	if (!slow) {
		if (cgroup_enter(CGROUP, getpid()) && become_member(NOBODY))
			rings_open(&rings, (struct order){ OWN_THREAD,
							   .sampling = { .period = SPIN_LONG,
									 .ring_size = 32 << 20 } });
		_exit(0);
	}
	while (!run("grep -qx 'high 0' %s", events).status && !waitpid(slow, NULL, WNOHANG))
		usleep(100000);
	/* With the lock held for the charge, this would return only once the session exists. */
	EXPECT_EQ(0, sessions_alive(&raw));
	EXPECT_TRUE(end_child(slow));
	cgroup_remove(CGROUP);
}

CASE(group, a_bad_group_id_changes_nothing)
{
	static const char *const bad[] = { "-2", "4294967295", "staff", "1 2" };

	for (unsigned int i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_FALSE(write_text(GROUP_PARAMETER, bad[i]));
		EXPECT_EQ(MEMBERS, read_number(GROUP_PARAMETER));
	}
}

TEST_HARNESS_MAIN
