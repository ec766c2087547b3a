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
 * @prepare: optional; allocates for a draft, without the session lock
 * @attach: begins to follow the target, or changes nothing. The session has its contexts.
 * @detach: afterwards none of the session's contexts is in scope on any CPU
 */
struct pmcmod_scope_ops {
	int (*prepare)(struct pmcmod_session *draft, struct pmcmod_refusal *refusal);
	int (*attach)(struct pmcmod_session *session, const struct pmcmod_target *target,
		      struct pmcmod_refusal *refusal);
	void (*detach)(struct pmcmod_session *session);
};

extern const struct pmcmod_scope_ops pmcmod_pids_scope, pmcmod_self_scope, pmcmod_cgroup_scope;

/* For the self scope: counts the calling thread, also into @record. */
int pmcmod_tasks_join(struct pmcmod_session *session, struct pmcmod_record *record,
		      struct pmcmod_refusal *refusal);
/* Undoes pmcmod_tasks_join(). @task may be long dead. Afterwards no CPU uses @record. */
void pmcmod_tasks_leave(struct pmcmod_session *session, const struct task_struct *task,
			const struct pmcmod_record *record);
/* Copies the calling thread's record, up to date; false if @record is not that. No lock. */
bool pmcmod_tasks_read_own(const struct pmcmod_record *record, struct pmcmod_record *copy);

/* The memory that a session can come to hold for its tasks, however few of them live. */
u64 pmcmod_tasks_bytes(const struct pmcmod_config *config);
/* Counts the tasks that have not begun to exit, and in @named those that were not inherited. */
void pmcmod_tasks_count(const struct pmcmod_session *session, u32 *tasks, u32 *named);
void pmcmod_tasks_reset_threads(struct pmcmod_session *session);

/**
 * struct pmcmod_task_list - a session's tasks at one moment, each with a reference
 * @nr_inherited: the session's count of inherited tasks at that moment
 * @nr: the length of @tasks
 * @tasks: each with its entry if it waits for its exec, and else NULL
 */
struct pmcmod_task_list {
	u32 nr_inherited;
	u32 nr;
	struct {
		struct task_struct *task;
		const struct pmcmod_entry *waiting;
	} tasks[];
};

/* Lists the session's tasks, with a reference to each. Returns NULL without memory. */
struct pmcmod_task_list *pmcmod_tasks_get(const struct pmcmod_session *session);
/*
 * Frees @list. Returns whether it is out of date, because the session has inherited a task
 * meanwhile or a waiting task has begun its exec.
 */
bool pmcmod_tasks_put(const struct pmcmod_session *session, struct pmcmod_task_list *list);

/* The path of the session's cgroup in the caller's namespace, for kfree(); or NULL. */
char *pmcmod_cgroup_path(const struct pmcmod_session *session);

#endif /* PMCMOD_SCOPE_SCOPE_H */
