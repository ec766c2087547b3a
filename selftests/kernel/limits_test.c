// SPDX-License-Identifier: GPL-2.0
/* Each limit that docs/dev/netlink.md states: reached, and then passed by one. */
#include "fixture.h"
#include "measure.h"
#include "stress.h"

SESSION_FIXTURE(limits)

/* @nr_events are dealt to @nr_sets in turn. */
static struct nl_msg *request(const struct raw *raw, unsigned int nr_sets, unsigned int nr_events)
{
	struct nl_msg *msg = raw_request(raw, PMCMOD_CMD_SESSION_NEW, 0);

	watchdog_turn_off();
	for (unsigned int i = 0; i < nr_sets; i++)
		raw_put_set(msg, raw_instructions_code(), 0,
			    nr_events / nr_sets + (i < nr_events % nr_sets));
	return msg;
}

static void expect_accepted(struct __test_metadata *_metadata, const struct raw *raw,
			    struct nl_msg *msg)
{
	const struct answer answer = raw_call(raw, msg);

	EXPECT_EQ(0, answer.error)
	TH_LOG("%s %s", answer.extack, answer.message);
	EXPECT_EQ(0, raw_id(raw, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, answer.id).error);
	EXPECT_EQ(0, pmcctl("read").status);
	EXPECT_EQ(0, raw_id(raw, PMCMOD_CMD_SESSION_DEL, 0, answer.id).error);
}

static void expect_refused(struct __test_metadata *_metadata, const struct raw *raw,
			   struct nl_msg *msg, int error, const char *text)
{
	const struct answer answer = raw_call(raw, msg);

	EXPECT_EQ(error, answer.error);
	EXPECT_HAS(answer.extack, text);
	EXPECT_EQ(0, sessions_alive(raw));
}

#define ACCEPTED(msg)		  expect_accepted(_metadata, &raw, msg)
#define REFUSED(msg, error, text) expect_refused(_metadata, &raw, msg, error, text)

CASE(limits, sets)
{
	const struct raw raw = raw_open();

	REFUSED(request(&raw, 0, 0), EINVAL, "1 to 64 sets");
	ACCEPTED(request(&raw, 64, 64));
	REFUSED(request(&raw, 65, 65), EINVAL, "1 to 64 sets");
}

/* No CPU has 20 counters, so at the limit it is the planner that refuses. */
CASE(limits, events_in_a_set)
{
	const struct raw raw = raw_open();

	REFUSED(request(&raw, 1, 0), EINVAL, "needs an event");
	REFUSED(request(&raw, 1, 20), ENOSPC, "conflict");
	REFUSED(request(&raw, 1, 21), EINVAL, "at most 20 events");
}

CASE(limits, events_in_a_session)
{
	const struct raw raw = raw_open();
	const struct output info = pmcctl("info");

	if (strstr(info.out, "\"pmc7\""))
		ACCEPTED(request(&raw, 64, 512));
	else
		REFUSED(request(&raw, 64, 512), ENOSPC, "conflict");
	REFUSED(request(&raw, 64, 513), EINVAL, "at most 512 events");
}

static struct nl_msg *with_option(const struct raw *raw, int type, u32 value)
{
	struct nl_msg *msg = request(raw, 2, 2);

	nla_put_u32(msg, PMCMOD_A_SCOPE, PMCMOD_SCOPE_THREAD);
	nla_put_u32(msg, PMCMOD_A_PID, getpid());
	nla_put_u32(msg, type, value);
	return msg;
}

static struct nl_msg *two_tasks(const struct raw *raw, u32 room)
{
	struct nl_msg *msg = with_option(raw, PMCMOD_A_MAX_TASKS, room);

	nla_put_u32(msg, PMCMOD_A_PID, getppid());
	return msg;
}

CASE(limits, tasks)
{
	const struct raw raw = raw_open();

	REFUSED(two_tasks(&raw, 0), ERANGE, "out of range");
	REFUSED(two_tasks(&raw, 1), ENOSPC, "conflict");
	ACCEPTED(two_tasks(&raw, 2));
	ACCEPTED(two_tasks(&raw, 4194304));
	REFUSED(two_tasks(&raw, 4194305), EINVAL, "at most 4194304 tasks");
}

CASE(limits, a_sets_turn)
{
	const struct raw raw = raw_open();

	REFUSED(with_option(&raw, PMCMOD_A_ROTATE_US, 999), ERANGE, "out of range");
	ACCEPTED(with_option(&raw, PMCMOD_A_ROTATE_US, 1000));
	ACCEPTED(with_option(&raw, PMCMOD_A_ROTATE_US, 25000));
	REFUSED(with_option(&raw, PMCMOD_A_ROTATE_US, 25001), ERANGE, "out of range");
}

static struct nl_msg *with_label(const struct raw *raw, int length)
{
	struct nl_msg *msg = request(raw, 0, 0);
	struct nlattr *set = nla_nest_start(msg, PMCMOD_A_SET);
	struct nlattr *event = nla_nest_start(msg, PMCMOD_A_SET_EVENT);
	char label[300];

	snprintf(label, sizeof(label), "%0*d", length, 0);
	nla_put_u64(msg, PMCMOD_A_EVENT_CODE, raw_instructions_code());
	nla_put_string(msg, PMCMOD_A_EVENT_LABEL, label);
	nla_nest_end(msg, event);
	nla_nest_end(msg, set);
	return msg;
}

CASE(limits, a_label)
{
	const struct raw raw = raw_open();

	ACCEPTED(with_label(&raw, 255));
	REFUSED(with_label(&raw, 256), EINVAL, "policy");
}

/* @nr times an event that only one counter takes, so that each needs a set. */
static struct output program_sets(int nr)
{
	return pmcctl("program $(yes %s | head -n %d)", ON_POWER ? "r10002" : "C0.00.CTR=0", nr);
}

CASE(limits, pmcctl_names_them)
{
	struct output out = program_sets(65);

	EXPECT_HAS(text_at(&out, "message"), "512 events in 64 sets");
	out = program_sets(513);
	EXPECT_HAS(text_at(&out, "message"), "more than 512 events");
	out = pmcctl("program cpu/event=2,name=x%0255d/", 0);
	EXPECT_HAS(text_at(&out, "message"), "at most 255 bytes");
	out = measure("--max-tasks 4194305 true");
	EXPECT_HAS(text_at(&out, "message"), "4194304");
	out = program_sets(64);
	EXPECT_EQ(64, json_array_size(at(&out, "sets")));
}

TEST_HARNESS_MAIN
