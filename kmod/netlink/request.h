/* SPDX-License-Identifier: GPL-2.0 */
/* Reads netlink requests. */
#ifndef PMCMOD_REQUEST_H
#define PMCMOD_REQUEST_H

#include <net/genetlink.h>

#include "session.h"

extern const struct nla_policy pmcmod_id_policy[PMCMOD_A_ID + 1];
extern const struct nla_policy pmcmod_action_policy[PMCMOD_A_WAIT + 1];
extern const struct nla_policy pmcmod_plan_policy[PMCMOD_A_FLAGS + 1];
extern const struct nla_policy pmcmod_new_policy[PMCMOD_A_RING_SIZE + 1];

/* The sets, CPUs, scope and flags as a draft session, or an error pointer. */
struct pmcmod_session *pmcmod_request_draft(struct genl_info *info);
/* For session-new: checks that the other attributes suit the scope, and adds them. */
int pmcmod_request_options(struct genl_info *info, struct pmcmod_config *config);
/* An array for kvfree(), or NULL without memory. */
pid_t *pmcmod_request_pids(const struct genl_info *info, unsigned int *nr_pids);
/* The attribute of an event, or of its set if @event is -1. */
const struct nlattr *pmcmod_request_locate(const struct genl_info *info, int set, int event);

#endif /* PMCMOD_REQUEST_H */
