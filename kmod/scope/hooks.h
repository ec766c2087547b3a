/* SPDX-License-Identifier: GPL-2.0 */
/* Follows tasks through the scheduler, for every scope but that of whole CPUs. */
#ifndef PMCMOD_SCOPE_HOOKS_H
#define PMCMOD_SCOPE_HOOKS_H

#include "task_table.h"

/*
 * Takes and drops a reference to the hooks, under the session lock. With @cgroups, the hooks
 * also match tasks by their cgroup.
 */
int pmcmod_scope_hooks_get(bool cgroups, struct pmcmod_refusal *refusal);
void pmcmod_scope_hooks_put(bool cgroups);
void pmcmod_scope_hooks_exit(void);

/* Looks the running task up again, after the table has changed. An smp_call_func_t. */
void pmcmod_scope_refresh(void *unused);
/*
 * Runs pmcmod_scope_refresh() on every CPU, and takes the hotplug lock for that. Afterwards no
 * CPU uses an entry that had been removed, or its record.
 */
void pmcmod_scope_refresh_all(void);

#endif /* PMCMOD_SCOPE_HOOKS_H */
