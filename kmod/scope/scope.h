/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a session counts, where that is not whole CPUs. A scope puts entries into
 * the task table, and the hooks do the rest. Unless it says otherwise, a function
 * needs the session lock, and not the hotplug lock.
 */
#ifndef PMCMOD_SCOPE_SCOPE_H
#define PMCMOD_SCOPE_SCOPE_H

#include "thread.h"

/**
 * struct pmcmod_scope_ops - one kind of scope
 * @attach: begins to follow the target, or changes nothing. The session has its contexts.
 * @detach: afterwards none of the session's contexts is in scope on any CPU
 */
struct pmcmod_scope_ops {
	int (*attach)(struct pmcmod_session *session, const struct pmcmod_target *target,
		      struct pmcmod_refusal *refusal);
	void (*detach)(struct pmcmod_session *session);
};

extern const struct pmcmod_scope_ops pmcmod_pids_scope, pmcmod_self_scope, pmcmod_cgroup_scope;

/* For the self scope: counts the calling thread, also into @record. */
int pmcmod_tasks_join(struct pmcmod_session *session, struct pmcmod_record *record,
		      struct pmcmod_refusal *refusal);
/* @task may be long dead. Afterwards no CPU uses @record. */
void pmcmod_tasks_leave(struct pmcmod_session *session, const struct task_struct *task,
			const struct pmcmod_record *record);
/* Copies the calling thread's record, up to date; false if @record is not that. No lock. */
bool pmcmod_tasks_read_own(const struct pmcmod_record *record, struct pmcmod_record *copy);

/* The tasks that have not begun to exit, and of those the ones that were not inherited. */
void pmcmod_tasks_count(const struct pmcmod_session *session, u32 *tasks, u32 *named);
void pmcmod_tasks_reset_threads(struct pmcmod_session *session);

/* The path of the session's cgroup in the caller's namespace, for kfree(); or NULL. */
char *pmcmod_cgroup_path(const struct pmcmod_session *session);

#endif /* PMCMOD_SCOPE_SCOPE_H */
