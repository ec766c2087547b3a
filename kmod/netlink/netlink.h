/* SPDX-License-Identifier: GPL-2.0 */
/* The generic netlink family. netlink.c has its commands, and dump.c its dumps. */
#ifndef PMCMOD_NETLINK_H
#define PMCMOD_NETLINK_H

#include <net/genetlink.h>

#include "session.h"

extern struct genl_family pmcmod_family;

/* The one permission check, for every operation. */
int pmcmod_netlink_admit(const struct sk_buff *skb, struct netlink_ext_ack *extack);
/* Whether the sender lacks the capability, so that only the module's group can admit it. */
bool pmcmod_netlink_is_restricted(const struct sk_buff *skb);
/* The session that @id names, if the sender may use it, or an error pointer. Needs the lock. */
struct pmcmod_session *pmcmod_netlink_session(const struct sk_buff *skb, const struct nlattr *id,
					      struct netlink_ext_ack *extack);

int pmcmod_dump_start(struct netlink_callback *cb);
int pmcmod_dump_done(struct netlink_callback *cb);
int pmcmod_dump_pmus(struct sk_buff *skb, struct netlink_callback *cb);
int pmcmod_dump_sessions(struct sk_buff *skb, struct netlink_callback *cb);
int pmcmod_dump_session_parts(struct sk_buff *skb, struct netlink_callback *cb);

#endif /* PMCMOD_NETLINK_H */
