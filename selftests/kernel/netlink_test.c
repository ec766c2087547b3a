// SPDX-License-Identifier: GPL-2.0
/* The netlink family's checks and lifetimes, from a client that checks nothing. */
#include <fcntl.h>

#include "fixture.h"
#include "stress.h"

SESSION_FIXTURE(netlink)

static struct nl_msg *request_sets(const struct raw *raw, int cmd, unsigned int nr_sets,
				   unsigned int nr_events)
{
	struct nl_msg *msg = raw_request(raw, cmd, 0);

	while (nr_sets--)
		raw_put_set(msg, raw_instructions_code(), 0, nr_events);
	return msg;
}

static struct answer new_with(const struct raw *raw, int type, u32 value)
{
	struct nl_msg *msg = request_sets(raw, PMCMOD_CMD_SESSION_NEW, 1, 1);

	nla_put_u32(msg, type, value);
	return raw_call(raw, msg);
}

CASE(netlink, bad_options_are_refused)
{
	const struct raw raw = raw_open();

	EXPECT_EQ(EINVAL, new_with(&raw, PMCMOD_A_CPU, UINT32_MAX).error);
	EXPECT_EQ(EINVAL, new_with(&raw, PMCMOD_A_FLAGS, 1U << 31).error);
	EXPECT_EQ(EINVAL, new_with(&raw, PMCMOD_A_FLAGS, PMCMOD_SESSION_USER_READ).error);
	EXPECT_EQ(EINVAL, new_with(&raw, PMCMOD_A_SCOPE, PMCMOD_SCOPE_PROCESS).error);
	EXPECT_EQ(EINVAL, new_with(&raw, PMCMOD_A_SCOPE, PMCMOD_SCOPE_SELF).error);
	EXPECT_EQ(EINVAL, new_with(&raw, PMCMOD_A_PID, 1).error);
	EXPECT_EQ(EBADF, new_with(&raw, PMCMOD_A_LEASE_FD, open("/dev/null", O_RDONLY)).error);
	EXPECT_EQ(0, sessions_alive(&raw));
}

CASE(netlink, no_code_sets_the_modules_own_bits)
{
	/* x86: user, kernel, pin control, interrupt, enable. POWER: perf's EBB and BHRB flags. */
	const u64 forbidden = ON_POWER ? GENMASK_ULL(63, 60)
				       : GENMASK_ULL(17, 16) | GENMASK_ULL(20, 19) | BIT_ULL(22);
	const struct raw raw = raw_open();
	unsigned int bit;

	pmc_for_each_bit(bit, forbidden) {
		const struct answer answer = raw_event(&raw, PMCMOD_CMD_SESSION_NEW,
						       raw_instructions_code() | BIT_ULL(bit), 0);

		EXPECT_EQ(PMCMOD_REASON_INVALID, answer.reason);
		EXPECT_EQ(BIT_ULL(bit), answer.bits);
	}
}

CASE(netlink, plan_check_needs_no_pmu_of_its_own)
{
	const struct raw raw = raw_open();
	struct answer answer;

	ASSERT_EQ(0, pmcctl("program cycles").status);
	answer = raw_call(&raw, request_sets(&raw, PMCMOD_CMD_PLAN_CHECK, PMCMOD_MAX_SETS, 2));
	EXPECT_EQ(0, answer.error);
	EXPECT_EQ(PMCMOD_MAX_SETS, answer.nr_messages);
	EXPECT_EQ(1, sessions_alive(&raw));
}

CASE(netlink, pmcctl_reads_another_clients_session)
{
	const struct raw raw = raw_open();
	struct output read;

	make_watchdog_yield();
	ASSERT_EQ(0, raw_call(&raw, request_sets(&raw, PMCMOD_CMD_SESSION_NEW, 1, 2)).error);
	read = pmcctl("read");
	EXPECT_EQ(2, json_array_size(at(&read, "counts")));
	EXPECT_STREQ(ON_POWER ? "0x2" : "0xc0", text_at(&read, "counts.1.event"));
}

CASE(netlink, a_stalled_dump_outlives_its_session)
{
	const struct raw raw = raw_open(), reader = raw_open_unused(raw.family);
	struct answer made;
	struct nl_msg *msg;

	make_watchdog_yield();
	made = raw_call(&raw, request_sets(&raw, PMCMOD_CMD_SESSION_NEW, PMCMOD_MAX_SETS, 4));
	ASSERT_EQ(0, made.error);
	EXPECT_EQ(PMCMOD_MAX_SETS,
		  raw_id(&raw, PMCMOD_CMD_SETS_GET, NLM_F_DUMP, made.id).nr_messages);

	/* The kernel fills one buffer, and the next only when that has been read. */
	msg = raw_request(&reader, PMCMOD_CMD_SETS_GET, NLM_F_DUMP);
	nla_put_u64(msg, PMCMOD_A_ID, made.id);
	raw_send(&reader, msg);
	ASSERT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id).error);
	if (getenv("PMCMOD_KO"))
		EXPECT_NE(0, run("rmmod pmcmod").status);

	made = raw_receive(&reader);
	EXPECT_EQ(ESRCH, made.error);
	EXPECT_GT(made.nr_messages, 0);
	EXPECT_LT(made.nr_messages, PMCMOD_MAX_SETS);
}

TEST_HARNESS_MAIN
