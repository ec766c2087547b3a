// SPDX-License-Identifier: GPL-2.0
/*
 * A dump can stall for ever between two buffers, so it holds nothing but a
 * position and a snapshot, and looks its session up again for each.
 */
#include <linux/cpu.h>

#include "netlink.h"
#include "pmu.h"
#include "reply.h"

static u8 dump_command(const struct netlink_callback *cb)
{
	const struct genlmsghdr *header = nlmsg_data(cb->nlh);

	return header->cmd;
}

struct dump_state {
	u64 position;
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

/* The one round of interrupts that serves a whole dump */
static int dump_take_snapshot(struct netlink_callback *cb)
{
	struct dump_state *state = dump_state(cb);
	const u8 command = dump_command(cb);
	struct pmcmod_session *session;
	int err;

	mutex_lock(&pmcmod_session_lock);
	session = dump_session(cb);
	err = PTR_ERR_OR_ZERO(session);
	if (!err && command != PMCMOD_CMD_SETS_GET) {
		state->snapshot = pmcmod_snapshot_take(session, command == PMCMOD_CMD_REGS_GET);
		err = state->snapshot ? 0 : -ENOMEM;
	}
	mutex_unlock(&pmcmod_session_lock);
	return err;
}

int pmcmod_dump_done(struct netlink_callback *cb)
{
	pmcmod_snapshot_free(dump_state(cb)->snapshot);
	return 0;
}

int pmcmod_dump_start(struct netlink_callback *cb)
{
	const int err = pmcmod_netlink_admit(cb->skb, cb->extack);
	const u8 command = dump_command(cb);

	cb->min_dump_alloc = pmcmod_reply_size();
	if (err || command == PMCMOD_CMD_PMU_GET || command == PMCMOD_CMD_SESSION_GET)
		return err;
	return dump_take_snapshot(cb);
}

int pmcmod_dump_pmus(struct sk_buff *skb, struct netlink_callback *cb)
{
	u64 *index = &dump_state(cb)->position;

	cpus_read_lock();
	for (; *index < pmcmod_pmu_count(); ++*index) {
		void *header = dump_begin_message(skb, cb);

		if (!header || !dump_end_message(skb, header, pmcmod_reply_pmu(skb, *index)))
			break;
	}
	cpus_read_unlock();
	return skb->len;
}

int pmcmod_dump_sessions(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct pmcmod_session *session;
	u64 *id = &dump_state(cb)->position;

	mutex_lock(&pmcmod_session_lock);
	while ((session = pmcmod_session_next(*id))) {
		void *header = dump_begin_message(skb, cb);

		if (!header || !dump_end_message(skb, header, pmcmod_reply_session(skb, session)))
			break;
		*id = session->work.id + 1;
	}
	mutex_unlock(&pmcmod_session_lock);
	return skb->len;
}

/* Sets, counts and registers are all walked as (CPU, set) pairs; each skips what it lacks. */
static bool has_part(const struct pmcmod_work *work, const struct pmcmod_snapshot *snapshot,
		     u8 command, unsigned int cpu, unsigned int set)
{
	if (command == PMCMOD_CMD_SETS_GET)
		return cpu == cpumask_first(work->cpus);
	if (!snapshot->cpus[cpu])
		return false;
	if (command == PMCMOD_CMD_REGS_GET)
		return !set && snapshot->cpus[cpu]->nr_regs;
	return snapshot->cpus[cpu]->seen && work->sets[set].pmu == pmcmod_pmu_of(cpu);
}

static int put_part(struct sk_buff *skb, const struct pmcmod_work *work,
		    const struct pmcmod_snapshot *snapshot, u8 command, unsigned int cpu,
		    unsigned int set)
{
	if (command == PMCMOD_CMD_SETS_GET)
		return pmcmod_reply_set(skb, work, set);
	if (command == PMCMOD_CMD_REGS_GET)
		return pmcmod_reply_regs(skb, snapshot, cpu);
	return pmcmod_reply_counts(skb, work, snapshot, cpu, set);
}

static void dump_parts(struct sk_buff *skb, struct netlink_callback *cb,
		       const struct pmcmod_work *work)
{
	const struct pmcmod_snapshot *snapshot = dump_state(cb)->snapshot;
	const u8 command = dump_command(cb);
	u64 *position = &dump_state(cb)->position;

	for (; *position < nr_cpu_ids * work->nr_sets; ++*position) {
		const unsigned int cpu = *position / work->nr_sets, set = *position % work->nr_sets;
		void *header;

		if (!has_part(work, snapshot, command, cpu, set))
			continue;
		header = dump_begin_message(skb, cb);
		if (!header || !dump_end_message(skb, header,
						 put_part(skb, work, snapshot, command, cpu, set)))
			break;
	}
}

int pmcmod_dump_session_parts(struct sk_buff *skb, struct netlink_callback *cb)
{
	const struct pmcmod_session *session;

	mutex_lock(&pmcmod_session_lock);
	session = dump_session(cb);
	if (!IS_ERR(session))
		dump_parts(skb, cb, &session->work);
	mutex_unlock(&pmcmod_session_lock);
	return PTR_ERR_OR_ZERO(session) ?: skb->len;
}
