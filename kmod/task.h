/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Follows tasks through the scheduler. A task can run anywhere, so its session
 * holds every CPU and there is only one at a time. The caller holds the session
 * lock but not the hotplug lock.
 */
#ifndef PMCMOD_TASK_H
#define PMCMOD_TASK_H

#include <linux/sched.h>

#include "work.h"

/* Between the enlisting and the dismissal of the session's crew. */
int pmcmod_tasks_begin(u32 capacity, bool inherit, struct pmcmod_refusal *refusal);
void pmcmod_tasks_end(void);

/* @pid is in the caller's namespace. It takes effect at pmcmod_tasks_sync(). */
int pmcmod_tasks_attach(pid_t pid, bool whole_process, bool on_exec,
			struct pmcmod_refusal *refusal);
void pmcmod_tasks_sync(void);
/* Those that have not begun to exit, and of those the ones that were not inherited. */
void pmcmod_tasks_count(u32 *tasks, u32 *named);

/* Counts the calling thread, also into @record. */
int pmcmod_tasks_join(struct pmcmod_record *record, struct pmcmod_refusal *refusal);
/* @task may be long dead. Afterwards no CPU uses @record. */
void pmcmod_tasks_leave(const struct task_struct *task, const struct pmcmod_record *record);
/* Copies the calling thread's record, up to date; false if @record is not that. No lock. */
bool pmcmod_tasks_read_own(const struct pmcmod_record *record, struct pmcmod_record *copy);

void pmcmod_tasks_exit(void);

#endif /* PMCMOD_TASK_H */
