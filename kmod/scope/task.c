// SPDX-License-Identifier: GPL-2.0
/* The scopes of tasks: those that a request names, and threads that measure themselves. */
#include <linux/cpu.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "cpu.h"
#include "group.h"
#include "hooks.h"
#include "scope.h"

/* The entries that a session which inherits begins with, to last until the worker has made more */
#define FIRST_ENTRIES 1024

static int refuse_no_memory(u32 nr, struct pmcmod_refusal *refusal)
{
	return pmcmod_refuse(refusal, PMCMOD_REASON_SYSTEM,
			     "Lower max-tasks, or raise the memory limit of the caller's cgroup.",
			     "there is not enough memory to follow %u tasks", nr);
}

/*
 * How many entries a session must have from the start. Only the fork hook cannot allocate, so
 * one is enough without inheritance. An exclusive session gets its whole capacity.
 */
static u32 entries_needed_at_once(const struct pmcmod_config *config)
{
	if (!(config->flags & PMCMOD_SESSION_INHERIT))
		return 1;
	if (config->max_tasks)
		return config->max_tasks;
	return pmcmod_config_exclusive(config) ? PMCMOD_DEFAULT_TASKS : FIRST_ENTRIES;
}

/*
 * A thread's row outlives its thread, so a per-thread session is charged for its whole
 * capacity. Otherwise only the first entries count: the others are made as tasks come, and a
 * task takes far more memory than its entry.
 */
u64 pmcmod_tasks_bytes(const struct pmcmod_config *config)
{
	const u64 capacity = config->max_tasks ?: PMCMOD_DEFAULT_TASKS;

	if (config->flags & PMCMOD_SESSION_PER_THREAD)
		return capacity * (sizeof(struct pmcmod_entry) + pmcmod_thread_size(config));
	return entries_needed_at_once(config) * sizeof(struct pmcmod_entry);
}

static int tasks_prepare(struct pmcmod_session *draft, struct pmcmod_refusal *refusal)
{
	const u32 needed = entries_needed_at_once(&draft->config);

	draft->tasks = pmcmod_pool_create(draft, draft->config.max_tasks ?: PMCMOD_DEFAULT_TASKS);
	if (!draft->tasks || pmcmod_pool_reserve(draft->tasks, needed, PMCMOD_GFP_BULK))
		return refuse_no_memory(needed, refusal);
	return 0;
}

static void tasks_detach(struct pmcmod_session *session)
{
	pmcmod_table_remove_session(session);
	pmcmod_scope_refresh_all();
	pmcmod_scope_hooks_put(false);
}

/* After -ENOSPC: makes more entries, or refuses if there may be no more. */
static int make_room(struct pmcmod_task_pool *pool, u32 had, struct pmcmod_refusal *refusal)
{
	if (had == pool->capacity)
		return pmcmod_refuse(refusal, PMCMOD_REASON_CONFLICT, "Raise max-tasks.",
				     "the session has room for only %u tasks", pool->capacity);
	if (pmcmod_pool_reserve(pool, 2 * had, PMCMOD_GFP_UNCHARGED))
		return refuse_no_memory(2 * had, refusal);
	return 0;
}

/* Adds a task that exists already. The caller is under RCU, so @task is not reused meanwhile. */
static int add_running(struct pmcmod_session *session, struct task_struct *task)
{
	const bool counted = !(session->config.flags & PMCMOD_SESSION_ON_EXEC);
	const int err = pmcmod_table_add_task(session, task, counted, NULL);

	/*
	 * The task may be past its last switch, which would have removed the entry. Either we
	 * see it exiting here, or that switch, a full barrier after PF_EXITING, sees the
	 * entry.
	 */
	smp_mb();
	if (READ_ONCE(task->flags) & PF_EXITING) {
		pmcmod_table_remove_task(session, task, NULL);
		return -ESRCH;
	}
	return err == -EEXIST ? 0 : err;
}

/*
 * An exec gives the task new credentials before its hook runs. So if they are the same
 * after the task is in the table, the hook of any set-id exec will find it there.
 */
static int add_permitted(struct pmcmod_session *session, struct task_struct *task)
{
	const struct cred *cred = __task_cred(task);
	int err;

	if (!session->config.restricted)
		return add_running(session, task);
	if (!pmcmod_group_owns_task(task))
		return READ_ONCE(task->flags) & PF_EXITING ? -ESRCH : -EPERM;
	err = add_running(session, task);
	return __task_cred(task) == cred ? err : -EPERM;
}

/* A thread born meanwhile is either still ahead in the list or added by its parent. */
static int add_threads(struct pmcmod_session *session, struct task_struct *process)
{
	struct task_struct *thread;
	int result = -ESRCH;

	for_each_thread(process, thread) {
		const int err = add_permitted(session, thread);

		if (err == -ENOSPC || err == -EPERM)
			return err;
		if (!err)
			result = 0;
	}
	return result;
}

static int try_pid(struct pmcmod_session *session, pid_t pid)
{
	struct task_struct *task;
	int err = -ESRCH;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task && session->config.scope == PMCMOD_SCOPE_PROCESS)
		err = add_threads(session, task);
	else if (task)
		err = add_permitted(session, task);
	rcu_read_unlock();
	return err;
}

static int add_pid(struct pmcmod_session *session, pid_t pid, struct pmcmod_refusal *refusal)
{
	for (;;) {
		const u32 had = READ_ONCE(session->tasks->nr_made);
		int err = try_pid(session, pid);

		if (err == -ESRCH)
			return pmcmod_refuse(
				refusal, PMCMOD_REASON_NOT_FOUND,
				"Give the id of a live task in your own pid namespace.",
				"there is no task %d", pid);
		if (err == -EPERM)
			return pmcmod_group_refuse_task(pid, refusal);
		if (err != -ENOSPC)
			return err;
		err = make_room(session->tasks, had, refusal);
		if (err)
			return err;
	}
}

static int pids_attach(struct pmcmod_session *session, const struct pmcmod_target *target,
		       struct pmcmod_refusal *refusal)
{
	int err = pmcmod_scope_hooks_get(false, refusal);

	if (err)
		return err;
	for (unsigned int i = 0; i < target->nr_pids && !err; i++)
		err = add_pid(session, target->pids[i], refusal);
	if (err) {
		tasks_detach(session);
		return err;
	}
	if (session->config.flags & PMCMOD_SESSION_INHERIT)
		pmcmod_pool_top_up(session->tasks);
	/* Some of the tasks may be running already, but none that waits for its exec counts yet. */
	if (!(session->config.flags & PMCMOD_SESSION_ON_EXEC))
		pmcmod_scope_refresh_all();
	return 0;
}

const struct pmcmod_scope_ops pmcmod_pids_scope = {
	.prepare = tasks_prepare,
	.attach = pids_attach,
	.detach = tasks_detach,
};

static void refresh_here(void)
{
	local_irq_disable();
	pmcmod_scope_refresh(NULL);
	local_irq_enable();
}

int pmcmod_tasks_join(struct pmcmod_session *session, struct pmcmod_record *record,
		      struct pmcmod_refusal *refusal)
{
	int err;

	memset(record, 0, sizeof(*record));
	record->nr_events = session->config.sets[0].nr_events;
	while ((err = pmcmod_table_add_task(session, current, true, record)) == -ENOSPC) {
		err = make_room(session->tasks, session->tasks->nr_made, refusal);
		if (err)
			return err;
	}
	if (err)
		return pmcmod_refuse(refusal, PMCMOD_REASON_BUSY, "Close its other lease first.",
				     "this thread measures itself already");
	refresh_here();
	return 0;
}

static int self_attach(struct pmcmod_session *session, const struct pmcmod_target *target,
		       struct pmcmod_refusal *refusal)
{
	int err = pmcmod_scope_hooks_get(false, refusal);

	if (err)
		return err;
	err = pmcmod_tasks_join(session, target->lease->record, refusal);
	if (err)
		tasks_detach(session);
	return err;
}

const struct pmcmod_scope_ops pmcmod_self_scope = {
	.prepare = tasks_prepare,
	.attach = self_attach,
	.detach = tasks_detach,
};

/*
 * Only the CPU that runs @task can hold its record. A task that is still in the
 * table has not had its last switch, so RCU keeps it. If it is moving, either we
 * see its new CPU, or that CPU, after the barrier in its switch, misses the entry.
 */
void pmcmod_tasks_leave(struct pmcmod_session *session, const struct task_struct *task,
			const struct pmcmod_record *record)
{
	int cpu = -1;

	cpus_read_lock();
	rcu_read_lock();
	if (pmcmod_table_remove_task(session, task, record)) {
		/* Orders the removal before the look at the CPU; see above. */
		smp_mb();
		cpu = task_cpu(task);
	}
	rcu_read_unlock();
	if (cpu >= 0)
		smp_call_function_single(cpu, pmcmod_scope_refresh, NULL, true);
	cpus_read_unlock();
}

bool pmcmod_tasks_read_own(const struct pmcmod_record *record, struct pmcmod_record *copy)
{
	struct pmcmod_context *ctx;
	struct pmcmod_cpu *cpu;

	local_irq_disable();
	cpu = this_cpu_ptr(&pmcmod_cpus);
	for (ctx = cpu->task_contexts; ctx && ctx->record != record; ctx = ctx->next_in_scope)
		;
	if (ctx) {
		pmcmod_cpu_check(cpu);
		pmcmod_context_copy_record(ctx, copy);
	}
	local_irq_enable();
	return ctx;
}

/* A task leaves the table at its last switch, and is freed an RCU grace period later. */
void pmcmod_tasks_count(const struct pmcmod_session *session, u32 *tasks, u32 *named)
{
	*tasks = 0;
	*named = 0;
	for (u32 i = 0; i < pmcmod_pool_size(session->tasks); i++) {
		const struct pmcmod_entry *entry = pmcmod_pool_entry(session->tasks, i);
		const struct task_struct *task;

		rcu_read_lock();
		/* Pairs with the release that puts the entry into the table. */
		task = smp_load_acquire(&entry->key);
		if (task && !(READ_ONCE(task->flags) & PF_EXITING)) {
			++*tasks;
			*named += entry->named;
		}
		rcu_read_unlock();
		cond_resched();
	}
}

struct pmcmod_task_list *pmcmod_tasks_get(const struct pmcmod_session *session)
{
	const u32 nr_inherited = READ_ONCE(session->tasks->nr_inherited);
	const u32 size = pmcmod_pool_size(session->tasks);
	struct pmcmod_task_list *list =
		kvzalloc(struct_size(list, tasks, size), PMCMOD_GFP_UNCHARGED);

	if (!list)
		return NULL;
	list->nr_inherited = nr_inherited;
	for (u32 i = 0; i < size; i++) {
		const struct pmcmod_entry *entry = pmcmod_pool_entry(session->tasks, i);
		struct task_struct *task;

		rcu_read_lock();
		/* Pairs with the release that puts the entry into the table. */
		task = (struct task_struct *)smp_load_acquire(&entry->key);
		if (task) {
			list->tasks[list->nr].task = get_task_struct(task);
			list->tasks[list->nr++].waiting = READ_ONCE(entry->counted) ? NULL : entry;
		}
		rcu_read_unlock();
		cond_resched();
	}
	return list;
}

/* The hook, which ends the entry's wait, runs before the task leaves its exec. */
static bool has_begun_exec(const struct task_struct *task, const struct pmcmod_entry *entry)
{
	if (task->in_execve)
		return true;
	/* Orders the two looks, so that an exec cannot slip between them. */
	smp_rmb();
	return READ_ONCE(entry->counted);
}

bool pmcmod_tasks_put(const struct pmcmod_session *session, struct pmcmod_task_list *list)
{
	bool outdated = READ_ONCE(session->tasks->nr_inherited) != list->nr_inherited;

	for (u32 i = 0; i < list->nr; i++) {
		if (list->tasks[i].waiting)
			outdated |= has_begun_exec(list->tasks[i].task, list->tasks[i].waiting);
		put_task_struct(list->tasks[i].task);
	}
	kvfree(list);
	return outdated;
}

void pmcmod_tasks_reset_threads(struct pmcmod_session *session)
{
	for (u32 i = 0; i < pmcmod_pool_size(session->tasks); i++) {
		pmcmod_thread_reset(pmcmod_pool_entry(session->tasks, i)->thread, &session->config);
		cond_resched();
	}
}
