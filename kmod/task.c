// SPDX-License-Identifier: GPL-2.0
/*
 * Every hook runs with interrupts off and first looks at @following. So once
 * that is cleared, one round of interrupts proves that none is still using the
 * table or a CPU's state, and a session ends without waiting for RCU.
 */
#include <linux/cpu.h>
#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <linux/tracepoint.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "compat.h"
#include "cpu.h"
#include "hw/hw.h"
#include "table.h"
#include "task.h"

static bool following;
static struct pmcmod_table table;
static bool inherits;

static __always_inline bool is_following(void)
{
	/* Pairs with the release in pmcmod_tasks_begin(). */
	return smp_load_acquire(&following);
}

static __always_inline void switch_to_task(const struct task_struct *task)
{
	const struct pmcmod_entry *entry = pmcmod_table_find(&table, task);
	struct pmcmod_cpu *c = __this_cpu_read(pmcmod_cpus);

	if (entry)
		pmcmod_cpu_switch(c, entry->counted, entry->record);
	else if (c->counted)
		pmcmod_cpu_switch(c, false, NULL);
}

static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	if (!is_following())
		return;
	switch_to_task(next);
	/* Its last switch: from now on the pointer can be a new task's. */
	if (unlikely(prev_state & TASK_DEAD) && pmcmod_table_find(&table, prev))
		pmcmod_table_remove(&table, prev, NULL);
}

static void follow_child(struct pmcmod_work *work, const struct task_struct *child)
{
	const struct pmcmod_entry *parent = inherits ? pmcmod_table_find(&table, current) : NULL;

	if (parent && pmcmod_table_add(&table, child, parent->counted, false, NULL) == -ENOSPC)
		pmcmod_work_flag(work, PMCMOD_COUNT_INCOMPLETE);
	/* fork copies the right to read counters along with the address space. */
	if (work->reader && current->mm == work->reader && child->mm && child->mm != work->reader)
		pmcmod_hw_revoke(child->mm);
}

/* Unlike sched_process_fork, this also sees io_uring's and vhost's threads. */
static void on_new_task(void *data, struct task_struct *child, pmcmod_clone_flags_t clone_flags)
{
	unsigned long flags;

	local_irq_save(flags);
	if (is_following())
		follow_child(__this_cpu_read(pmcmod_cpus)->work, child);
	local_irq_restore(flags);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	struct pmcmod_entry *entry;
	unsigned long flags;

	local_irq_save(flags);
	entry = is_following() ? pmcmod_table_find(&table, task) : NULL;
	if (entry && !entry->counted) {
		entry->counted = true;
		switch_to_task(task);
	}
	local_irq_restore(flags);
}

/* The scheduler's tracepoints are not exported, but can be found by name. */
static struct hook {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint;
} hooks[] = {
	{ "sched_switch", on_switch },
	{ "task_newtask", on_new_task },
	{ "sched_process_exec", on_exec },
};

static void match_tracepoint(struct tracepoint *tracepoint, void *unused)
{
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		if (!strcmp(tracepoint->name, hooks[i].name))
			hooks[i].tracepoint = tracepoint;
	}
}

static void unhook(size_t nr)
{
	while (nr--)
		tracepoint_probe_unregister(hooks[nr].tracepoint, hooks[nr].probe, NULL);
}

static int hook(struct pmcmod_refusal *refusal)
{
	/* Registration is untyped; these make a changed signature fail the build. */
	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_task_newtask(on_new_task);
	check_trace_callback_type_sched_process_exec(on_exec);

	if (!hooks[0].tracepoint)
		for_each_kernel_tracepoint(match_tracepoint, NULL);
	for (size_t i = 0; i < ARRAY_SIZE(hooks); i++) {
		int err;

		if (hooks[i].tracepoint)
			err = tracepoint_probe_register(hooks[i].tracepoint, hooks[i].probe, NULL);
		else
			err = pmcmod_refuse(refusal, PMCMOD_REASON_UNSUPPORTED,
					    "Count whole CPUs instead.",
					    "this kernel has no %s tracepoint", hooks[i].name);
		if (err) {
			unhook(i);
			return err;
		}
	}
	return 0;
}

int pmcmod_tasks_begin(u32 capacity, bool inherit, struct pmcmod_refusal *refusal)
{
	int err = pmcmod_table_init(&table, capacity);

	if (err)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_SYSTEM,
			"Lower max-tasks, or raise the memory limit of the caller's cgroup.",
			"there is not enough memory to follow %u tasks", capacity);
	err = hook(refusal);
	if (err) {
		pmcmod_table_free(&table);
		return err;
	}
	inherits = inherit;
	/* Hooks left over from the last session must see the new table first. */
	smp_store_release(&following, true);
	return 0;
}

void pmcmod_tasks_end(void)
{
	WRITE_ONCE(following, false);
	cpus_read_lock();
	kick_all_cpus_sync();
	cpus_read_unlock();
	unhook(ARRAY_SIZE(hooks));
	pmcmod_table_free(&table);
}

static void reconsider_current(void *unused)
{
	switch_to_task(current);
}

void pmcmod_tasks_sync(void)
{
	cpus_read_lock();
	on_each_cpu(reconsider_current, NULL, true);
	cpus_read_unlock();
}

/* A task leaves the table at its last switch, and is freed an RCU grace period later. */
void pmcmod_tasks_count(u32 *tasks, u32 *named)
{
	*tasks = 0;
	*named = 0;
	for (u32 i = 0; i < READ_ONCE(table.used); i++) {
		const struct task_struct *task;

		rcu_read_lock();
		/* Pairs with the release in pmcmod_table_add(). */
		task = smp_load_acquire(&table.entries[i].task);
		if (task && !(READ_ONCE(task->flags) & PF_EXITING)) {
			++*tasks;
			*named += table.entries[i].named;
		}
		rcu_read_unlock();
		cond_resched();
	}
}

static int refuse_full(struct pmcmod_refusal *refusal)
{
	return pmcmod_refuse(refusal, PMCMOD_REASON_CONFLICT, "Raise max-tasks.",
			     "the session has room for only %u tasks", table.capacity);
}

/* Under RCU, which keeps @task's pointer from being reused meanwhile. */
static int add_running(const struct task_struct *task, bool counted)
{
	int err = pmcmod_table_add(&table, task, counted, true, NULL);

	/*
	 * It may be past the last switch, which would have removed it. Either we
	 * see it exiting here, or that switch, a full barrier after PF_EXITING,
	 * sees the entry.
	 */
	smp_mb();
	if (READ_ONCE(task->flags) & PF_EXITING) {
		pmcmod_table_remove(&table, task, NULL);
		return -ESRCH;
	}
	return err == -EEXIST ? 0 : err;
}

/* A thread born meanwhile is either still ahead in the list or added by its parent. */
static int add_threads(struct task_struct *process, bool counted)
{
	struct task_struct *thread;
	int result = -ESRCH;

	for_each_thread(process, thread) {
		const int err = add_running(thread, counted);

		if (err == -ENOSPC)
			return err;
		if (!err)
			result = 0;
	}
	return result;
}

int pmcmod_tasks_attach(pid_t pid, bool whole_process, bool on_exec, struct pmcmod_refusal *refusal)
{
	struct task_struct *task;
	int err = -ESRCH;

	rcu_read_lock();
	task = pid_task(find_vpid(pid), PIDTYPE_PID);
	if (task)
		err = whole_process ? add_threads(task, !on_exec) : add_running(task, !on_exec);
	rcu_read_unlock();

	if (err == -ESRCH)
		return pmcmod_refuse(refusal, PMCMOD_REASON_NOT_FOUND,
				     "Give the id of a live task in your own pid namespace.",
				     "there is no task %d", pid);
	return err ? refuse_full(refusal) : 0;
}

int pmcmod_tasks_join(struct pmcmod_record *record, struct pmcmod_refusal *refusal)
{
	const int err = pmcmod_table_add(&table, current, true, true, record);

	if (err == -EEXIST)
		return pmcmod_refuse(refusal, PMCMOD_REASON_BUSY, "Close its other lease first.",
				     "this thread measures itself already");
	if (err)
		return refuse_full(refusal);

	local_irq_disable();
	switch_to_task(current);
	local_irq_enable();
	return 0;
}

void pmcmod_tasks_leave(const struct task_struct *task, const struct pmcmod_record *record)
{
	pmcmod_table_remove(&table, task, record);
	pmcmod_tasks_sync();
}

bool pmcmod_tasks_read_own(const struct pmcmod_record *record, struct pmcmod_record *copy)
{
	struct pmcmod_cpu *c;
	bool own;

	local_irq_disable();
	c = is_following() ? __this_cpu_read(pmcmod_cpus) : NULL;
	own = c && c->record == record;
	if (own) {
		pmcmod_cpu_check(c);
		*copy = *record;
		copy->flags |= atomic_read(&c->work->seen_flags);
	}
	local_irq_enable();
	return own;
}

/* A hook that is doing nothing is still running our code. */
void pmcmod_tasks_exit(void)
{
	if (hooks[0].tracepoint)
		tracepoint_synchronize_unregister();
}
