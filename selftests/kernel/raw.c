// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdlib.h>

#include <netlink/genl/ctrl.h>
#include <netlink/genl/genl.h>

#include "machine.h"
#include "raw.h"

#define BUFFER (192 * 1024)

struct raw raw_open_unused(int family)
{
	const struct raw raw = { .sock = nl_socket_alloc(), .family = family };
	const int on = 1;

	if (!raw.sock || genl_connect(raw.sock))
		errx(EXIT_FAILURE, "no generic netlink");
	nl_socket_set_buffer_size(raw.sock, BUFFER, BUFFER);
	setsockopt(nl_socket_get_fd(raw.sock), SOL_NETLINK, NETLINK_EXT_ACK, &on, sizeof(on));
	setsockopt(nl_socket_get_fd(raw.sock), SOL_NETLINK, NETLINK_CAP_ACK, &on, sizeof(on));
	return raw;
}

struct raw raw_open(void)
{
	struct raw raw = raw_open_unused(0);

	raw.family = genl_ctrl_resolve(raw.sock, PMCMOD_FAMILY_NAME);
	return raw;
}

struct nl_msg *raw_request(const struct raw *raw, int cmd, int flags)
{
	struct nl_msg *msg = nlmsg_alloc_size(BUFFER);

	genlmsg_put(msg, NL_AUTO_PORT, NL_AUTO_SEQ, raw->family, 0, flags, cmd, 1);
	return msg;
}

void raw_put_set_on(struct nl_msg *msg, u32 pmu, u64 code, u64 extra, unsigned int nr)
{
	struct nlattr *set = nla_nest_start(msg, PMCMOD_A_SET);

	nla_put_u32(msg, PMCMOD_A_SET_PMU, pmu);
	while (nr--) {
		struct nlattr *event = nla_nest_start(msg, PMCMOD_A_SET_EVENT);

		nla_put_u64(msg, PMCMOD_A_EVENT_CODE, code);
		nla_put_u64(msg, PMCMOD_A_EVENT_EXTRA, extra);
		nla_put_u32(msg, PMCMOD_A_EVENT_FLAGS, PMCMOD_EVENT_NO_KERNEL);
		nla_nest_end(msg, event);
	}
	nla_nest_end(msg, set);
}

void raw_put_set(struct nl_msg *msg, u64 code, u64 extra, unsigned int nr)
{
	raw_put_set_on(msg, 0, code, extra, nr);
}

void raw_send(const struct raw *raw, struct nl_msg *msg)
{
	const int sent = nl_send_auto(raw->sock, msg);

	if (sent < 0)
		errx(EXIT_FAILURE, "sending: %s", nl_geterror(sent));
	nlmsg_free(msg);
}

static u64 nested_number(const struct nlattr *nest, int type)
{
	const struct nlattr *attr = nest ? nla_find(nla_data(nest), nla_len(nest), type) : NULL;

	if (!attr)
		return 0;
	return nla_len(attr) == sizeof(u64) ? nla_get_u64(attr) : nla_get_u32(attr);
}

static void add_account(const struct nlattr *count, struct sample_account *account)
{
	account->samples += nested_number(count, PMCMOD_A_COUNT_SAMPLES);
	account->lost += nested_number(count, PMCMOD_A_COUNT_LOST);
	account->throttled += nested_number(count, PMCMOD_A_COUNT_THROTTLED);
	account->throttles += nested_number(count, PMCMOD_A_COUNT_THROTTLES);
	account->covered += nested_number(count, PMCMOD_A_COUNT_COVERED);
	account->pending += nested_number(count, PMCMOD_A_COUNT_PENDING);
}

static void take_reply(struct nlmsghdr *nlh, struct answer *answer)
{
	const struct nlattr *refusal = nlmsg_find_attr(nlh, GENL_HDRLEN, PMCMOD_A_REFUSAL);
	const struct nlattr *count = nlmsg_find_attr(nlh, GENL_HDRLEN, PMCMOD_A_COUNT);
	const struct nlattr *id = nlmsg_find_attr(nlh, GENL_HDRLEN, PMCMOD_A_ID);

	answer->nr_messages++;
	answer->first_value += nested_number(count, PMCMOD_A_COUNT_VALUE);
	answer->first_flags |= nested_number(count, PMCMOD_A_COUNT_FLAGS);
	add_account(count, &answer->first_account);
	answer->restricted |= !!nlmsg_find_attr(nlh, GENL_HDRLEN, PMCMOD_A_RESTRICTED);
	answer->setid |= !!nlmsg_find_attr(nlh, GENL_HDRLEN, PMCMOD_A_SETID);
	if (id)
		answer->id = nla_get_u64(id);
	if (!refusal)
		return;
	answer->reason = nested_number(refusal, PMCMOD_A_REFUSAL_REASON);
	answer->bits = nested_number(refusal, PMCMOD_A_REFUSAL_BITS);
	answer->other_session = nested_number(refusal, PMCMOD_A_REFUSAL_SESSION);
	nla_strlcpy(answer->message,
		    nla_find(nla_data(refusal), nla_len(refusal), PMCMOD_A_REFUSAL_MESSAGE),
		    sizeof(answer->message));
}

static void take_end(struct nlmsghdr *nlh, struct answer *answer)
{
	const int skip = nlh->nlmsg_type == NLMSG_ERROR ? sizeof(struct nlmsgerr) : sizeof(int);
	const struct nlattr *attr;

	answer->error = -*(int *)nlmsg_data(nlh);
	if (!(nlh->nlmsg_flags & NLM_F_ACK_TLVS))
		return;
	attr = nlmsg_find_attr(nlh, skip, NLMSGERR_ATTR_MSG);
	if (attr)
		nla_strlcpy(answer->extack, attr, sizeof(answer->extack));
	attr = nlmsg_find_attr(nlh, skip, NLMSGERR_ATTR_OFFS);
	if (attr)
		answer->bad_offset = nla_get_u32(attr);
}

struct answer raw_receive(const struct raw *raw)
{
	static __thread char buf[BUFFER] __attribute__((aligned(NLMSG_ALIGNTO)));
	struct answer answer = {};

	for (;;) {
		int len = recv(nl_socket_get_fd(raw->sock), buf, sizeof(buf), 0);

		if (len < 0)
			err(EXIT_FAILURE, "receiving");
		for (struct nlmsghdr *nlh = (void *)buf; nlmsg_ok(nlh, len);
		     nlh = nlmsg_next(nlh, &len)) {
			if (nlh->nlmsg_type == NLMSG_ERROR || nlh->nlmsg_type == NLMSG_DONE) {
				take_end(nlh, &answer);
				return answer;
			}
			take_reply(nlh, &answer);
		}
	}
}

struct answer raw_call(const struct raw *raw, struct nl_msg *msg)
{
	raw_send(raw, msg);
	return raw_receive(raw);
}

struct answer raw_event(const struct raw *raw, int cmd, u64 code, u64 extra)
{
	struct nl_msg *msg = raw_request(raw, cmd, 0);

	raw_put_set(msg, code, extra, 1);
	return raw_call(raw, msg);
}

struct answer raw_id(const struct raw *raw, int cmd, int flags, u64 id)
{
	struct nl_msg *msg = raw_request(raw, cmd, flags);

	nla_put_u64(msg, PMCMOD_A_ID, id);
	return raw_call(raw, msg);
}

u64 raw_instructions_code(void)
{
	return strtoull(raw_instructions() + 1, NULL, 16);
}
