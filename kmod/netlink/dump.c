// SPDX-License-Identifier: GPL-2.0
/*
 * A dump can stall for ever between two buffers, so it holds nothing but a
 * position and a snapshot, and looks its session up again for each.
 */
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "netlink.h"
#include "pmu.h"
#include "reply.h"
#include "smp.h"

static u8 dump_command(const struct netlink_callback *cb)
{
	const struct genlmsghdr *header = nlmsg_data(cb->nlh);

	return header->cmd;
}

/* Whoever reads the socket later, the dump shows what @user, its sender, may see. */
struct dump_state {
	u64 position;
	bool restricted;
	kuid_t user;
	struct pmcmod_snapshot *snapshot;
};

static struct dump_state *dump_state(struct netlink_callback *cb)
{
	BUILD_BUG_ON(sizeof(struct dump_state) > sizeof(cb->ctx));
	return (struct dump_state *)cb->ctx;
}

static void *dump_begin_message(struct sk_buff *skb, const struct netlink_callback *cb)
{
	return genlmsg_put(skb, NETLINK_CB(cb->skb).portid, cb->nlh->nlmsg_seq, &pmcmod_family,
			   NLM_F_MULTI, dump_command(cb));
}

/* Returns whether the message fitted. */
static bool dump_end_message(struct sk_buff *skb, void *header, int err)
{
	if (err)
		genlmsg_cancel(skb, header);
	else
		genlmsg_end(skb, header);
	return !err;
}

static struct pmcmod_session *dump_session(struct netlink_callback *cb)
{
	return pmcmod_netlink_session(cb->skb, nlmsg_find_attr(cb->nlh, GENL_HDRLEN, PMCMOD_A_ID),
				      cb->extack);
}

/* Takes the snapshot that serves a whole dump. Returns 0, an error, or the room that it needs. */
static ssize_t prepare_parts(struct netlink_callback *cb, struct pmcmod_session *session,
			     size_t room)
{
	struct dump_state *state = dump_state(cb);
	const u8 command = dump_command(cb);

	if (command == PMCMOD_CMD_SETS_GET) {
		pmcmod_smp_find_placements(session);
		return 0;
	}
	if (command == PMCMOD_CMD_REGS_GET && state->restricted) {
		NL_SET_ERR_MSG(cb->extack, "reading the registers needs CAP_PERFMON");
		return -EPERM;
	}
	if (command == PMCMOD_CMD_THREADS_GET &&
	    !(session->config.flags & PMCMOD_SESSION_PER_THREAD)) {
		NL_SET_ERR_MSG(cb->extack, "the session was made without the per-thread flag");
		return -EINVAL;
	}
	return pmcmod_snapshot_take(state->snapshot, room, session, command);
}

/* The snapshot is charged to the caller, so it is allocated between two holds of the lock. */
static int start_parts(struct netlink_callback *cb)
{
	struct dump_state *state = dump_state(cb);
	struct pmcmod_session *session;
	ssize_t needed;

	for (size_t room = 0;;) {
		mutex_lock(&pmcmod_session_lock);
		session = dump_session(cb);
		needed = IS_ERR(session) ? PTR_ERR(session) : prepare_parts(cb, session, room);
		mutex_unlock(&pmcmod_session_lock);
		if (!needed)
			return 0;
		kvfree(state->snapshot);
		if (needed < 0)
			return needed;
		/* More threads may come meanwhile. */
		room = needed + needed / 8;
		state->snapshot = room <= INT_MAX ? kvzalloc(room, PMCMOD_GFP_BULK) : NULL;
		if (!state->snapshot)
			return -ENOMEM;
	}
}

int pmcmod_dump_done(struct netlink_callback *cb)
{
	kvfree(dump_state(cb)->snapshot);
	return 0;
}

int pmcmod_dump_start(struct netlink_callback *cb)
{
	const int err = pmcmod_netlink_admit(cb->skb, cb->extack);
	const u8 command = dump_command(cb);

	cb->min_dump_alloc = pmcmod_reply_size();
	dump_state(cb)->restricted = pmcmod_netlink_is_restricted(cb->skb);
	dump_state(cb)->user = current_euid();
	if (err || command == PMCMOD_CMD_PMU_GET || command == PMCMOD_CMD_SESSION_GET)
		return err;
	return start_parts(cb);
}

static int put_pmu(struct sk_buff *skb, const struct dump_state *state)
{
	if (state->restricted && nla_put_flag(skb, PMCMOD_A_RESTRICTED))
		return -EMSGSIZE;
	return pmcmod_reply_pmu(skb, state->position);
}

int pmcmod_dump_pmus(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump_state *state = dump_state(cb);

	cpus_read_lock();
	for (; state->position < pmcmod_pmu_count(); state->position++) {
		void *header = dump_begin_message(skb, cb);

		if (!header || !dump_end_message(skb, header, put_pmu(skb, state)))
			break;
	}
	cpus_read_unlock();
	return skb->len;
}

static bool may_list(const struct dump_state *state, const struct pmcmod_session *session)
{
	return !state->restricted ||
	       (session->config.restricted && uid_eq(session->owner, state->user));
}

int pmcmod_dump_sessions(struct sk_buff *skb, struct netlink_callback *cb)
{
	struct dump_state *state = dump_state(cb);
	const struct pmcmod_session *session;

	mutex_lock(&pmcmod_session_lock);
	for (; (session = pmcmod_session_next(state->position));
	     state->position = session->id + 1) {
		void *header;

		if (!may_list(state, session))
			continue;
		header = dump_begin_message(skb, cb);
		if (!header || !dump_end_message(skb, header, pmcmod_reply_session(skb, session)))
			break;
	}
	mutex_unlock(&pmcmod_session_lock);
	return skb->len;
}

static u64 one_row(const struct pmcmod_part *part)
{
	return 1;
}

static bool has_all(const struct pmcmod_part *part)
{
	return true;
}

static int put_set(struct sk_buff *skb, const struct pmcmod_part *part)
{
	return pmcmod_reply_set(skb, part->config, part->set);
}

static u64 nr_cpus(const struct pmcmod_part *part)
{
	return nr_cpu_ids;
}

static bool has_counts(const struct pmcmod_part *part)
{
	const struct pmcmod_cpu_snapshot *cpu = part->snapshot->cpus[part->row];

	return cpu && cpu->seen && part->config->sets[part->set].pmu == pmcmod_pmu_of(part->row);
}

static bool has_regs(const struct pmcmod_part *part)
{
	const struct pmcmod_cpu_snapshot *cpu = part->snapshot->cpus[part->row];

	return cpu && cpu->nr_regs && !part->set;
}

static u64 nr_threads(const struct pmcmod_part *part)
{
	return part->snapshot->nr_threads;
}

/* Each of these dumps walks its rows, and in each row the sets, and skips the parts it lacks. */
static const struct parts {
	u64 (*nr_rows)(const struct pmcmod_part *part);
	bool (*has)(const struct pmcmod_part *part);
	int (*put)(struct sk_buff *skb, const struct pmcmod_part *part);
} parts_of[] = {
	[PMCMOD_CMD_SETS_GET] = { one_row, has_all, put_set },
	[PMCMOD_CMD_COUNTS_GET] = { nr_cpus, has_counts, pmcmod_reply_counts },
	[PMCMOD_CMD_REGS_GET] = { nr_cpus, has_regs, pmcmod_reply_regs },
	[PMCMOD_CMD_THREADS_GET] = { nr_threads, has_all, pmcmod_reply_thread },
};

static void dump_parts(struct sk_buff *skb, struct netlink_callback *cb,
		       const struct pmcmod_config *config)
{
	const struct parts *parts = &parts_of[dump_command(cb)];
	struct dump_state *state = dump_state(cb);
	struct pmcmod_part part = { .config = config, .snapshot = state->snapshot };

	for (; state->position < parts->nr_rows(&part) * config->nr_sets; state->position++) {
		void *header;

		part.row = state->position / config->nr_sets;
		part.set = state->position % config->nr_sets;
		if (!parts->has(&part))
			continue;
		header = dump_begin_message(skb, cb);
		if (!header || !dump_end_message(skb, header, parts->put(skb, &part)))
			break;
	}
}

int pmcmod_dump_session_parts(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct pmcmod_session *session;

	mutex_lock(&pmcmod_session_lock);
	session = dump_session(cb);
	if (!IS_ERR(session))
		dump_parts(skb, cb, &session->config);
	mutex_unlock(&pmcmod_session_lock);
	return PTR_ERR_OR_ZERO(session) ?: skb->len;
}
