/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the members of the module parameter's group may do without a capability. They
 * and their sessions are called restricted: they count their own tasks, in user mode.
 */
#ifndef PMCMOD_GROUP_H
#define PMCMOD_GROUP_H

#include "config.h"

struct task_struct;

bool pmcmod_group_has_current(void);

/* Refuses what a restricted caller may not ask for, and narrows the rest. Before the planning. */
int pmcmod_group_restrict(struct pmcmod_config *config, struct pmcmod_refusal *refusal);
/* Refuses the events that the plan shows to count more than their task. */
int pmcmod_group_check_plan(const struct pmcmod_config *config, struct pmcmod_refusal *refusal);

/* Whether @task is the caller's own, and has no privilege or secret beyond it. Under RCU. */
bool pmcmod_group_owns_task(struct task_struct *task);
int pmcmod_group_refuse_task(pid_t pid, struct pmcmod_refusal *refusal);

#endif /* PMCMOD_GROUP_H */
