/* SPDX-License-Identifier: GPL-2.0 */
/* Follows tasks through the scheduler, for every scope but that of whole CPUs. */
#ifndef PMCMOD_SCOPE_HOOKS_H
#define PMCMOD_SCOPE_HOOKS_H

#include "task_table.h"

/* These two count their users, under the session lock. @cgroups matches tasks by cgroup too. */
int pmcmod_scope_hooks_get(bool cgroups, struct pmcmod_refusal *refusal);
void pmcmod_scope_hooks_put(bool cgroups);
void pmcmod_scope_hooks_exit(void);

/* Looks the running task up again, after the table has changed. An smp_call_func_t. */
void pmcmod_scope_refresh(void *unused);
/*
 * The same on every CPU; it takes the hotplug lock. Afterwards no CPU uses an
 * entry that had been removed, or its record.
 */
void pmcmod_scope_refresh_all(void);

#endif /* PMCMOD_SCOPE_HOOKS_H */
