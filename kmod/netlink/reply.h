/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the attributes of netlink replies. Each returns 0 or -EMSGSIZE. */
#ifndef PMCMOD_REPLY_H
#define PMCMOD_REPLY_H

#include <linux/sizes.h>
#include <net/netlink.h>

#include "snapshot.h"

/* One message of a dump of a session: a set in a row, which is a CPU's number or a thread's */
struct pmcmod_part {
	const struct pmcmod_config *config;
	const struct pmcmod_snapshot *snapshot;
	u32 row;
	unsigned int set;
};

/* Enough for any one message: a set with the longest labels, or a cgroup and all CPUs. */
static inline size_t pmcmod_reply_size(void)
{
	return max_t(size_t, SZ_8K, SZ_1K + PATH_MAX + nr_cpu_ids * nla_total_size(sizeof(u32)));
}

/* Enough for a message for each set. */
size_t pmcmod_reply_sets_size(const struct pmcmod_config *config);

/* Describes core type @index and lists its online CPUs, under the hotplug lock. */
int pmcmod_reply_pmu(struct sk_buff *skb, unsigned int index);
/* Describing a session or its tasks needs the session lock, and not the hotplug lock. */
int pmcmod_reply_session(struct sk_buff *skb, const struct pmcmod_session *session);
int pmcmod_reply_tasks(struct sk_buff *skb, const struct pmcmod_session *session);
int pmcmod_reply_set(struct sk_buff *skb, const struct pmcmod_config *config, unsigned int index);
int pmcmod_reply_counts(struct sk_buff *skb, const struct pmcmod_part *part);
int pmcmod_reply_thread(struct sk_buff *skb, const struct pmcmod_part *part);
int pmcmod_reply_regs(struct sk_buff *skb, const struct pmcmod_part *part);
int pmcmod_reply_refusal(struct sk_buff *skb, const struct pmcmod_refusal *refusal);

#endif /* PMCMOD_REPLY_H */
