// SPDX-License-Identifier: GPL-2.0
/* Sends MESSAGES damaged requests, chosen by SEED, to pmcmod's family and no other. */
#include <netlink/genl/genl.h>

#include "fixture.h"
#include "stress.h"

#define NR_SAMPLES 12
#define MAX_ATTRS  64
#define ROUND	   100 /* messages between changes of the session */

struct message {
	struct nlmsghdr header;
	struct genlmsghdr genl;
	u8 attrs[4096];
};

static bool dumps_can_explain;

SESSION_FIXTURE(malformed)

static void keep(const struct raw *raw, struct message *sample, struct nl_msg *msg)
{
	nl_complete_msg(raw->sock, msg);
	memcpy(sample, nlmsg_hdr(msg), nlmsg_hdr(msg)->nlmsg_len);
	nlmsg_free(msg);
}

/* One event with every attribute that an event can have */
static struct nl_msg *full_request(const struct raw *raw, int cmd)
{
	struct nl_msg *msg = raw_request(raw, cmd, 0);
	struct nlattr *set = nla_nest_start(msg, PMCMOD_A_SET);
	struct nlattr *event = nla_nest_start(msg, PMCMOD_A_SET_EVENT);

	nla_put_u64(msg, PMCMOD_A_EVENT_CODE, raw_instructions_code());
	nla_put_u64(msg, PMCMOD_A_EVENT_COUNTERS, 0x6);
	nla_put_string(msg, PMCMOD_A_EVENT_LABEL, "instructions");
	nla_put_u32(msg, PMCMOD_A_EVENT_TAG, 7);
	nla_nest_end(msg, event);
	nla_nest_end(msg, set);
	raw_put_set(msg, raw_instructions_code(), 0, 3);
	nla_put_u32(msg, PMCMOD_A_CPU, 0);
	return msg;
}

/* A well-formed request of each kind, about session @id. */
static void make_samples(const struct raw *raw, struct message samples[NR_SAMPLES], u64 id,
			 int lease)
{
	const struct order orders[] = {
		{ .scope = PMCMOD_SCOPE_PROCESS, .pid = getpid(), .extra_sets = 1, .max_tasks = 8 },
		{ .scope = PMCMOD_SCOPE_SELF, .lease = lease, .max_tasks = 8 },
	};

	for (int cmd = PMCMOD_CMD_SESSION_SET; cmd <= PMCMOD_CMD_REGS_GET; cmd++) {
		struct nl_msg *msg =
			raw_request(raw, cmd, cmd > PMCMOD_CMD_SESSION_DEL ? NLM_F_DUMP : 0);

		nla_put_u64(msg, PMCMOD_A_ID, id);
		if (cmd == PMCMOD_CMD_SESSION_SET)
			nla_put_u32(msg, PMCMOD_A_ACTION, PMCMOD_ACTION_RESET);
		keep(raw, samples++, msg);
	}
	keep(raw, samples++, raw_request(raw, PMCMOD_CMD_PMU_GET, NLM_F_DUMP));
	keep(raw, samples++, raw_request(raw, PMCMOD_CMD_SESSION_GET, NLM_F_DUMP));
	keep(raw, samples++, full_request(raw, PMCMOD_CMD_PLAN_CHECK));
	keep(raw, samples++, full_request(raw, PMCMOD_CMD_SESSION_NEW));
	for (size_t i = 0; i < ARRAY_SIZE(orders); i++)
		keep(raw, samples++, order_request(raw, &orders[i]));
}

/* Lists the attributes that are still whole, nested ones too. Returns their new number. */
static unsigned int find_attrs(void *data, int len, struct nlattr **found, unsigned int nr)
{
	struct nlattr *attr;
	int rem;

	nla_for_each_attr(attr, data, len, rem) {
		if (nr == MAX_ATTRS)
			break;
		found[nr++] = attr;
		if (nla_is_nested(attr))
			nr = find_attrs(nla_data(attr), nla_len(attr), found, nr);
	}
	return nr;
}

static void damage_value(struct nlattr *attr)
{
	const u64 values[] = { 0, dice(70), INT32_MAX, BIT_ULL(dice(64)), ~0ULL, dice_bits() };

	memcpy(nla_data(attr), &values[dice(ARRAY_SIZE(values))],
	       nla_len(attr) < 8 ? nla_len(attr) : 8);
}

/* Appends copies of @attr, which may belong at another level. */
static void repeat(struct message *message, const struct nlattr *attr, unsigned int times)
{
	struct nlmsghdr *header = &message->header;

	while (times-- && NLMSG_ALIGN(header->nlmsg_len) + attr->nla_len <= sizeof(*message)) {
		memmove((u8 *)message + NLMSG_ALIGN(header->nlmsg_len), attr, attr->nla_len);
		header->nlmsg_len = NLMSG_ALIGN(header->nlmsg_len) + attr->nla_len;
	}
}

/* The family and the request for an acknowledgement are never touched. */
static void damage(struct message *message)
{
	const int len = (int)message->header.nlmsg_len - NLMSG_HDRLEN - (int)GENL_HDRLEN;
	struct nlattr *attrs[MAX_ATTRS], *attr;
	const unsigned int nr = find_attrs(message->attrs, len, attrs, 0);

	attr = nr ? attrs[dice(nr)] : NULL;
	switch (dice(nr ? 12 : 3)) {
	case 0:
		message->genl.cmd = dice(PMCMOD_CMD_MAX + 3);
		break;
	case 1:
		message->header.nlmsg_flags ^= NLM_F_DUMP;
		break;
	case 2:
		message->header.nlmsg_len = NLMSG_HDRLEN + dice(message->header.nlmsg_len);
		if (message->header.nlmsg_len > sizeof(*message))
			message->header.nlmsg_len = sizeof(*message);
		break;
	case 3:
		message->attrs[dice(len)] ^= 1 << dice(8);
		break;
	case 4:
		attr->nla_len += dice(17) - 8;
		break;
	case 5:
		attr->nla_type = (attr->nla_type & NLA_F_NESTED) | dice(PMCMOD_A_MAX + 2);
		break;
	case 6:
		attr->nla_type ^= dice(2) ? NLA_F_NESTED : NLA_F_NET_BYTEORDER;
		break;
	case 7:
		repeat(message, attr, dice(2) ? 1 : dice(2 * PMCMOD_MAX_SETS));
		break;
	default:
		damage_value(attr);
	}
}

/*
 * Generic netlink itself gives no text for a short message or an unknown command,
 * and Linux 6.1 has no way to give one at the start of a dump.
 */
static bool is_explained(const struct message *message, const struct answer *answer)
{
	return answer->extack[0] || answer->error == EOPNOTSUPP ||
	       ((message->header.nlmsg_flags & NLM_F_DUMP) && !dumps_can_explain) ||
	       message->header.nlmsg_len < NLMSG_HDRLEN + GENL_HDRLEN;
}

LONG_CASE(malformed, requests_are_refused_and_change_nothing)
{
	const u64 nr_messages = setting("MESSAGES", 5 * ROUND);
	const struct raw raw = raw_open();
	u64 sent = 0, accepted = 0;
	char *before;

	make_watchdog_yield();
	before = all_registers();
	dumps_can_explain = session_counts(&raw, 0).extack[0];
	dice_seed(0);
	while (sent < nr_messages) {
		const int lease = lease_open();
		struct message samples[NR_SAMPLES] = {};
		u64 id = order_place(&raw, &(struct order){ .flags = PMCMOD_SESSION_NO_TRIAL }).id;

		ASSERT_NE(0, id);
		make_samples(&raw, samples, id, lease);
		for (unsigned int i = 0; i < ROUND; i++, sent++) {
			/* The last four have the most attributes. */
			struct message message =
				samples[NR_SAMPLES - 1 - dice(dice(2) ? 4 : NR_SAMPLES)];
			struct answer answer;

			for (unsigned int times = 1 + dice(3); times; times--)
				damage(&message);
			ASSERT_LT(0, nl_sendto(raw.sock, &message, message.header.nlmsg_len));
			answer = raw_receive(&raw);
			ASSERT_TRUE(!answer.error || is_explained(&message, &answer))
			TH_LOG("message %llu: %s", sent, strerror(answer.error));
			accepted += !answer.error;
			if (!answer.error && message.genl.cmd == PMCMOD_CMD_SESSION_DEL)
				id = 0;
			if (!answer.error && message.genl.cmd == PMCMOD_CMD_SESSION_NEW)
				ASSERT_EQ(0,
					  raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, answer.id).error);
		}
		if (id)
			ASSERT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, id).error);
		ASSERT_EQ(0, sessions_alive(&raw));
		close(lease);
	}
	TH_LOG("%llu of %llu messages were still valid", accepted, sent);
	EXPECT_GT(accepted, 0);
	EXPECT_LT(accepted, sent / 2);
	EXPECT_STREQ(before, all_registers());
	EXPECT_TRUE(module_counts_right());
}

TEST_HARNESS_MAIN
