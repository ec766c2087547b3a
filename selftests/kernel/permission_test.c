// SPDX-License-Identifier: GPL-2.0
/*
 * Every operation and the device, as each kind of caller. Each case is a process of its own.
 * Lockdown lasts until the next boot, so it has a program of its own.
 */
#include <sched.h>

#include "caller.h"
#include "measure.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

SESSION_FIXTURE(permission)

static struct answer count_task(const struct raw *raw, pid_t pid)
{
	struct nl_msg *msg = raw_request(raw, PMCMOD_CMD_SESSION_NEW, 0);

	raw_put_set(msg, raw_instructions_code(), 0, 1);
	nla_put_u32(msg, PMCMOD_A_SCOPE, PMCMOD_SCOPE_PROCESS);
	nla_put_u32(msg, PMCMOD_A_PID, pid);
	return raw_call(raw, msg);
}

CASE(permission, nobody)
{
	const u64 id = roots_session();
	struct output out;

	ASSERT_TRUE(become(NOBODY, -1));
	expect_as(_metadata, id, REFUSED);
	out = pmcctl("read");
	EXPECT_STREQ("permission", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), "CAP_PERFMON");
	EXPECT_EQ(0, pmcctl("info").status);
}

CASE(permission, net_admin_is_not_enough)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become(0, CAP_NET_ADMIN));
	expect_as(_metadata, id, REFUSED);
}

CASE(permission, perfmon_has_its_own_sessions)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become(0, CAP_PERFMON));
	expect_as(_metadata, id, ADMITTED);
}

CASE(permission, perfmon_lacks_other_users_sessions)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become(NOBODY, CAP_PERFMON));
	expect_as(_metadata, id, STRANGER);
}

CASE(permission, perfmon_counts_any_cpu_and_task)
{
	const struct raw raw = raw_open();
	struct answer made;

	watchdog_turn_off();
	ASSERT_TRUE(become(NOBODY, CAP_PERFMON));
	made = count_task(&raw, 1);
	ASSERT_EQ(0, made.error);
	expect_as(_metadata, made.id, ADMITTED);
	made = raw_event(&raw, PMCMOD_CMD_SESSION_NEW, raw_instructions_code(), 0);
	ASSERT_EQ(0, made.error);
	EXPECT_GT(raw_id(&raw, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, made.id).first_value, 0);
}

CASE(permission, sys_admin_has_all_sessions)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become(NOBODY, CAP_SYS_ADMIN));
	expect_as(_metadata, id, ADMITTED);
}

CASE(permission, root_of_a_user_namespace)
{
	const u64 id = roots_session();

	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	ASSERT_TRUE(write_text("/proc/self/uid_map", "0 0 1"));
	ASSERT_EQ(0, geteuid());
	expect_as(_metadata, id, REFUSED);
}

CASE(permission, perf_event_paranoid_admits_nobody)
{
	const u64 id = roots_session();
	const long before = read_number(PARANOID);
	pid_t child;

	ASSERT_TRUE(write_text(PARANOID, "-1"));
	child = fork();
	if (!child) {
		EXPECT_TRUE(become(NOBODY, -1));
		expect_as(_metadata, id, REFUSED);
		_exit(_metadata->exit_code);
	}
	EXPECT_EQ(0, job_wait(child));
	EXPECT_EQ(0, run("echo %ld >" PARANOID, before).status);
}

CASE(permission, a_socket_keeps_no_privilege)
{
	const u64 id = roots_session();
	const struct raw raw = raw_open();

	ASSERT_TRUE(become(NOBODY, -1));
	expect_verdicts(_metadata, &raw, id, REFUSED);
}

/* As when a privileged program's output is redirected to someone's socket */
CASE(permission, a_write_to_nobodys_socket_has_no_privilege)
{
	struct nlmsghdr *header;
	struct raw raw;

	ASSERT_EQ(0, seteuid(NOBODY));
	raw = raw_open();
	ASSERT_EQ(0, seteuid(0));
	header = nlmsg_hdr(raw_request(&raw, PMCMOD_CMD_PMU_GET, NLM_F_REQUEST | NLM_F_DUMP));
	ASSERT_GT(write(nl_socket_get_fd(raw.sock), header, header->nlmsg_len), 0);
	EXPECT_EQ(EPERM, raw_receive(&raw).error);
}

static void as_init_of_a_pid_namespace(struct __test_metadata *_metadata, u64 id, pid_t outsider)
{
	const struct raw raw = raw_open();
	struct output out = pmcctl("status");

	EXPECT_EQ(0, int_at(&out, "sessions.0.pid"));
	expect_as(_metadata, id, ADMITTED);
	EXPECT_EQ(PMCMOD_REASON_NOT_FOUND, count_task(&raw, outsider).reason);
	id = count_task(&raw, 1).id;
	out = pmcctl("status");
	EXPECT_EQ(1, int_at(&out, "sessions.0.pid"));
	/* The machine's own init sleeps meanwhile. */
	EXPECT_GT(raw_id(&raw, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, id).first_value, 0);
	EXPECT_TRUE(become(NOBODY, -1));
	expect_as(_metadata, id, REFUSED);
}

CASE(permission, another_pid_namespace)
{
	const struct raw raw = raw_open();
	const pid_t outsider = getpid();
	struct output out;
	pid_t child;
	u64 id;

	watchdog_turn_off();
	id = count_task(&raw, outsider).id;
	/* Unlike unshare(), this leaves our later children in our own namespace. */
	child = syscall(SYS_clone, CLONE_NEWPID | SIGCHLD, 0, 0, 0, 0);
	if (!child) {
		as_init_of_a_pid_namespace(_metadata, id, outsider);
		_exit(_metadata->exit_code);
	}
	EXPECT_EQ(0, job_wait(child));
	out = pmcctl("status");
	EXPECT_EQ(child, int_at(&out, "sessions.0.pid"));
}

CASE(permission, another_network_namespace)
{
	const u64 id = roots_session();
	const struct raw outside = raw_open();
	struct output out;
	struct raw raw;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	raw = raw_open();
	EXPECT_LT(raw.family, 0);
	out = pmcctl("status");
	EXPECT_HAS(text_at(&out, "message"), "network namespace");

	/* Knowing the family's number does not help. */
	raw.family = outside.family;
	for (int cmd = 1; cmd <= PMCMOD_CMD_MAX; cmd++) {
		EXPECT_EQ(ENOENT, raw_id(&raw, cmd, 0, id).error);
		EXPECT_EQ(ENOENT, raw_id(&raw, cmd, NLM_F_DUMP, id).error);
	}
	/* A socket from outside works, and so does the device. */
	expect_verdicts(_metadata, &outside, id, ADMITTED);
}

TEST_HARNESS_MAIN
