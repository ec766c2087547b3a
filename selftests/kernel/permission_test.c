// SPDX-License-Identifier: GPL-2.0
/*
 * Every operation and the device, as each kind of caller. Each case is a process of its own.
 * Lockdown lasts until the next boot, so it has a program of its own.
 */
#include <sched.h>

#include "caller.h"
#include "measure.h"
#include "stress.h"

#define PARANOID "/proc/sys/kernel/perf_event_paranoid"

SESSION_FIXTURE(permission)
GROUP_FIXTURE(with_group)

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
	struct output out;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	out = pmcctl("status");
	EXPECT_EQ(id, int_at(&out, "sessions.0.session"));
	expect_as(_metadata, id, ADMITTED);
	ASSERT_TRUE(become(NOBODY, -1));
	expect_as(_metadata, id, REFUSED);
}

static struct answer count_own_thread(const struct raw *raw)
{
	return order_place(raw, &(struct order){ .scope = PMCMOD_SCOPE_THREAD,
						 .pid = getpid(),
						 .flags = PMCMOD_SESSION_SHARED });
}

/* Every operation, on someone else's session and on its own. */
static void expect_member(struct __test_metadata *_metadata, u64 others)
{
	const struct raw raw = raw_open();
	const struct answer own = count_own_thread(&raw);

	ASSERT_EQ(0, own.error) TH_LOG("%s", own.message);
	EXPECT_TRUE(own.restricted);
	EXPECT_TRUE(raw_call(&raw, raw_request(&raw, PMCMOD_CMD_PMU_GET, NLM_F_DUMP)).restricted);
	EXPECT_EQ(1, sessions_alive(&raw));
	expect_as(_metadata, others, MEMBER);
	expect_as(_metadata, own.id, OWNING_MEMBER);
}

CASE(with_group, a_member)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become_member(NOBODY));
	expect_member(_metadata, id);
}

CASE(with_group, a_member_lacks_its_own_privileged_sessions)
{
	const struct raw raw = raw_open();
	const gid_t group = MEMBERS;
	struct answer made;

	ASSERT_EQ(0, setgroups(1, &group));
	ASSERT_TRUE(become(NOBODY, CAP_PERFMON));
	made = order_place(&raw, &(struct order){ .flags = PMCMOD_SESSION_SHARED });
	ASSERT_EQ(0, made.error);
	EXPECT_FALSE(made.restricted);
	ASSERT_TRUE(become(NOBODY, -1));
	expect_member(_metadata, made.id);
}

CASE(with_group, a_non_member)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become(NOBODY, -1));
	expect_as(_metadata, id, REFUSED);
}

CASE(permission, no_group_is_admitted_by_default)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become_member(NOBODY));
	expect_as(_metadata, id, REFUSED);
}

/* As root of new user, pid, network and mount namespaces, made by the caller. Returns as fork(). */
static pid_t enter_container(void)
{
	const pid_t pid = syscall(
		SYS_clone, CLONE_NEWUSER | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWNS | SIGCHLD, 0,
		0, 0, 0);

	if (!pid && (!write_text("/proc/self/uid_map", "0 65534 1") || geteuid()))
		_exit(EXIT_FAILURE);
	return pid;
}

CASE(with_group, a_member_in_a_container)
{
	const u64 id = roots_session();
	pid_t init;

	ASSERT_TRUE(become_member(NOBODY));
	init = enter_container();
	if (!init) {
		expect_member(_metadata, id);
		_exit(_metadata->exit_code);
	}
	EXPECT_EQ(0, job_wait(init));
}

CASE(with_group, a_non_member_in_a_container)
{
	const u64 id = roots_session();
	pid_t init;

	ASSERT_TRUE(!setresgid(NOBODY, NOBODY, NOBODY) && become(NOBODY, -1) &&
		    !prctl(PR_SET_DUMPABLE, 1));
	init = enter_container();
	if (!init) {
		expect_as(_metadata, id, REFUSED);
		_exit(_metadata->exit_code);
	}
	EXPECT_EQ(0, job_wait(init));
}

/* As when a member redirects a set-user-id program's output to a socket */
CASE(with_group, a_write_by_another_user_has_no_rights)
{
	const gid_t group = MEMBERS;
	struct nlmsghdr *header;
	struct raw raw;

	ASSERT_EQ(0, setgroups(1, &group));
	ASSERT_EQ(0, seteuid(NOBODY));
	raw = raw_open();
	header = nlmsg_hdr(raw_request(&raw, PMCMOD_CMD_PMU_GET, NLM_F_REQUEST | NLM_F_DUMP));
	ASSERT_GT(write(nl_socket_get_fd(raw.sock), header, header->nlmsg_len), 0);
	EXPECT_EQ(0, raw_receive(&raw).error);
	ASSERT_EQ(0, seteuid(0));
	ASSERT_GT(write(nl_socket_get_fd(raw.sock), header, header->nlmsg_len), 0);
	EXPECT_EQ(EPERM, raw_receive(&raw).error);
}

TEST_HARNESS_MAIN
