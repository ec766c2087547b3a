// SPDX-License-Identifier: GPL-2.0
/* Every operation and the device, as each kind of caller. Each case is a process of its own. */
#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "fixture.h"
#include "raw.h"

#define NOBODY 65534

SESSION_FIXTURE(permission)

static const struct operation {
	int cmd;
	int flags;
	bool on_session;
} operations[] = {
	{ PMCMOD_CMD_PMU_GET, NLM_F_DUMP, false }, { PMCMOD_CMD_SESSION_GET, NLM_F_DUMP, false },
	{ PMCMOD_CMD_PLAN_CHECK, 0, false },	   { PMCMOD_CMD_SESSION_GET, 0, true },
	{ PMCMOD_CMD_SETS_GET, NLM_F_DUMP, true }, { PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, true },
	{ PMCMOD_CMD_REGS_GET, NLM_F_DUMP, true }, { PMCMOD_CMD_SESSION_SET, 0, true },
	{ PMCMOD_CMD_SESSION_DEL, 0, true },
};

/* @capability is -1 for none. */
static bool become(uid_t uid, int capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct data[2] = {};

	if (capability >= 0) {
		data[CAP_TO_INDEX(capability)].effective = CAP_TO_MASK(capability);
		data[CAP_TO_INDEX(capability)].permitted = CAP_TO_MASK(capability);
	}
	return !prctl(PR_SET_KEEPCAPS, 1) && !setresuid(uid, uid, uid) &&
	       !syscall(SYS_capset, &header, data);
}

static u64 roots_session(void)
{
	const struct output out = pmcctl("program instructions");

	return int_at(&out, "session");
}

static int try(const struct raw *raw, const struct operation *operation, u64 id)
{
	struct nl_msg *msg = raw_request(raw, operation->cmd, operation->flags);

	if (operation->on_session)
		nla_put_u64(msg, PMCMOD_A_ID, id);
	if (operation->cmd == PMCMOD_CMD_SESSION_SET)
		nla_put_u32(msg, PMCMOD_A_ACTION, PMCMOD_ACTION_RESET);
	if (operation->cmd == PMCMOD_CMD_PLAN_CHECK)
		raw_put_set(msg, raw_instructions_code(), 0, 1);
	return raw_call(raw, msg).error;
}

static void expect_errors(struct __test_metadata *_metadata, const struct raw *raw, u64 id,
			  int in_general, int on_session)
{
	/* Whoever is admitted finds the CPUs taken. */
	EXPECT_EQ(in_general ?: EBUSY,
		  raw_event(raw, PMCMOD_CMD_SESSION_NEW, raw_instructions_code(), 0).error);
	for (size_t i = 0; i < ARRAY_SIZE(operations); i++) {
		EXPECT_EQ(operations[i].on_session ? on_session : in_general,
			  try(raw, &operations[i], id))
		TH_LOG("command %d", operations[i].cmd);
	}
}

static void expect_as(struct __test_metadata *_metadata, u64 id, int in_general, int on_session)
{
	const struct raw raw = raw_open();

	expect_errors(_metadata, &raw, id, in_general, on_session);
	EXPECT_EQ(in_general, open("/dev/pmcmod", O_RDONLY) < 0 ? errno : 0);
}

CASE(permission, nobody)
{
	const u64 id = roots_session();
	struct output out;

	ASSERT_TRUE(become(NOBODY, -1));
	expect_as(_metadata, id, EPERM, EPERM);
	out = pmcctl("read");
	EXPECT_STREQ("permission", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), "CAP_PERFMON");
	EXPECT_EQ(0, pmcctl("info").status);
}

CASE(permission, net_admin_is_not_enough)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become(0, CAP_NET_ADMIN));
	expect_as(_metadata, id, EPERM, EPERM);
}

CASE(permission, perfmon_has_its_own_sessions)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become(0, CAP_PERFMON));
	expect_as(_metadata, id, 0, 0);
}

CASE(permission, perfmon_lacks_other_users_sessions)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become(NOBODY, CAP_PERFMON));
	expect_as(_metadata, id, 0, EACCES);
}

CASE(permission, sys_admin_has_all_sessions)
{
	const u64 id = roots_session();

	ASSERT_TRUE(become(NOBODY, CAP_SYS_ADMIN));
	expect_as(_metadata, id, 0, 0);
}

CASE(permission, root_of_a_user_namespace)
{
	const u64 id = roots_session();

	ASSERT_EQ(0, unshare(CLONE_NEWUSER));
	expect_as(_metadata, id, EPERM, EPERM);
}

CASE(permission, a_socket_keeps_no_privilege)
{
	const u64 id = roots_session();
	const struct raw raw = raw_open();

	ASSERT_TRUE(become(NOBODY, -1));
	expect_errors(_metadata, &raw, id, EPERM, EPERM);
}

CASE(permission, another_network_namespace)
{
	struct output out;

	ASSERT_EQ(0, unshare(CLONE_NEWNET));
	EXPECT_LT(raw_open().family, 0);
	out = pmcctl("status");
	EXPECT_HAS(text_at(&out, "message"), "network namespace");
}

TEST_HARNESS_MAIN
