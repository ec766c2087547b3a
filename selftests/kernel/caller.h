/* SPDX-License-Identifier: GPL-2.0 */
/* Becoming another caller, and trying all that the module offers. */
#ifndef SELFTESTS_CALLER_H
#define SELFTESTS_CALLER_H

#include <fcntl.h>
#include <grp.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "fixture.h"
#include "raw.h"

#define NOBODY 65534

#define MEMBERS		4242
#define GROUP_PARAMETER "/sys/module/pmcmod/parameters/group"

/* Like SESSION_FIXTURE(), with the group MEMBERS admitted meanwhile. */
#define GROUP_FIXTURE(name)                                                     \
	FIXTURE(name)                                                           \
	{                                                                       \
		char unused;                                                    \
	};                                                                      \
	FIXTURE_SETUP(name)                                                     \
	{                                                                       \
		NEEDS(machine_is_ready() && read_number(GROUP_PARAMETER) < 0,   \
		      "root, pmcmod with no group, a PMU and no session");      \
		ASSERT_EQ(0, run("echo %d >" GROUP_PARAMETER, MEMBERS).status); \
	}                                                                       \
	FIXTURE_TEARDOWN_PARENT(name)                                           \
	{                                                                       \
		if (read_number(GROUP_PARAMETER) == MEMBERS)                    \
			write_text(GROUP_PARAMETER, "-1");                      \
		machine_clean_up();                                             \
	}

/* The errno of each kind of operation, or 0 */
struct verdicts {
	int general;
	int creation;
	int on_session;
	int device;
	int registers; /* where it differs from on_session */
};

#define REFUSED	 ((struct verdicts){ EPERM, EPERM, EPERM, EPERM, 0 })
#define ADMITTED ((struct verdicts){})
#define STRANGER ((struct verdicts){ .on_session = EACCES })
/* The session that these operations try to make counts whole CPUs. */
#define MEMBER	      ((struct verdicts){ .creation = EPERM, .on_session = EACCES })
#define OWNING_MEMBER ((struct verdicts){ .creation = EPERM, .registers = EPERM })

/* @capability is -1 for none. */
static inline bool become(uid_t uid, int capability)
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

/* As after a login, which leaves the process dumpable */
static inline bool become_member(uid_t uid)
{
	const gid_t group = MEMBERS;

	return !setgroups(1, &group) && !setresgid(uid, uid, uid) && become(uid, -1) &&
	       !prctl(PR_SET_DUMPABLE, 1);
}

static inline u64 roots_session(void)
{
	const struct output out = pmcctl("program instructions");

	return int_at(&out, "session");
}

/* An operation that is added to the module, and not here, fails every test. */
static inline const int *verdict_for(const struct verdicts *verdicts, int cmd, bool dump)
{
	static const int absent = EOPNOTSUPP;

	switch (cmd) {
	case PMCMOD_CMD_PMU_GET:
		return dump ? &verdicts->general : &absent;
	case PMCMOD_CMD_PLAN_CHECK:
		return dump ? &absent : &verdicts->general;
	case PMCMOD_CMD_SESSION_NEW:
		return dump ? &absent : &verdicts->creation;
	case PMCMOD_CMD_SESSION_GET:
		return dump ? &verdicts->general : &verdicts->on_session;
	case PMCMOD_CMD_SESSION_SET:
	case PMCMOD_CMD_SESSION_DEL:
		return dump ? &absent : &verdicts->on_session;
	case PMCMOD_CMD_SETS_GET:
	case PMCMOD_CMD_COUNTS_GET:
	case PMCMOD_CMD_REGS_GET:
	case PMCMOD_CMD_THREADS_GET:
		return dump ? &verdicts->on_session : &absent;
	default:
		return &absent;
	}
}

static inline void expect_operation(struct __test_metadata *_metadata, const struct raw *raw,
				    u64 id, const struct verdicts *verdicts, int cmd, bool dump)
{
	const int *verdict = verdict_for(verdicts, cmd, dump);
	struct nl_msg *msg = raw_request(raw, cmd, dump ? NLM_F_DUMP : 0);
	struct answer answer;

	if (verdict == &verdicts->on_session)
		nla_put_u64(msg, PMCMOD_A_ID, id);
	if (cmd == PMCMOD_CMD_SESSION_SET)
		nla_put_u32(msg, PMCMOD_A_ACTION, PMCMOD_ACTION_RESET);
	if (cmd == PMCMOD_CMD_PLAN_CHECK || cmd == PMCMOD_CMD_SESSION_NEW) {
		raw_put_set(msg, raw_instructions_code(), 0, 1);
		nla_put_u32(msg, PMCMOD_A_FLAGS, PMCMOD_SESSION_SHARED);
	}
	answer = raw_call(raw, msg);
	if (cmd == PMCMOD_CMD_REGS_GET && dump && verdicts->registers)
		verdict = &verdicts->registers;
	/* Whoever may look at the session learns that it counts no threads. */
	EXPECT_EQ(cmd == PMCMOD_CMD_THREADS_GET && !*verdict ? EINVAL : *verdict, answer.error)
	TH_LOG("command %d, dump %d", cmd, dump);
	if (cmd == PMCMOD_CMD_SESSION_NEW && !answer.error)
		EXPECT_EQ(0, raw_id(raw, PMCMOD_CMD_SESSION_DEL, 0, answer.id).error);
	if (*verdict && !answer.reason)
		EXPECT_EQ(0, answer.nr_messages);
}

/* Every command as a do and as a dump, and the device. Where that is allowed, @id ends. */
static inline void expect_verdicts(struct __test_metadata *_metadata, const struct raw *raw, u64 id,
				   struct verdicts verdicts)
{
	for (int cmd = 1; cmd <= PMCMOD_CMD_MAX + 1; cmd++) {
		expect_operation(_metadata, raw, id, &verdicts, cmd, true);
		if (cmd != PMCMOD_CMD_SESSION_DEL)
			expect_operation(_metadata, raw, id, &verdicts, cmd, false);
	}
	expect_operation(_metadata, raw, id, &verdicts, PMCMOD_CMD_SESSION_DEL, false);
	EXPECT_EQ(verdicts.device, open("/dev/pmcmod", O_RDONLY | O_CLOEXEC) < 0 ? errno : 0);
}

static inline void expect_as(struct __test_metadata *_metadata, u64 id, struct verdicts verdicts)
{
	const struct raw raw = raw_open();

	expect_verdicts(_metadata, &raw, id, verdicts);
}

#endif /* SELFTESTS_CALLER_H */
