// SPDX-License-Identifier: GPL-2.0
/*
 * Every hook runs with interrupts off. So once a session's entries have left the
 * table, one round of interrupts proves that no hook still uses them, and the
 * session ends without waiting for RCU.
 */
#include <linux/binfmts.h>
#include <linux/cgroup.h>
#include <linux/cpu.h>
#include <linux/smp.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "compat.h"
#include "cpu.h"
#include "hooks.h"
#include "tracepoint.h"

/* Patching the kernel's text is slow, so the hooks stay a little in case another session comes. */
#define LINGER_MS 250

/* Changed under the session lock */
static unsigned int nr_users;
static unsigned int nr_cgroup_users __read_mostly;

static __always_inline void enter_context(struct pmcmod_entry *entry, struct pmcmod_cpu *cpu,
					  struct pmcmod_context **list)
{
	struct pmcmod_context *ctx = entry->session->contexts[smp_processor_id()];

	if (!entry->counted || !ctx || ctx->in_scope)
		return;
	ctx->next_in_scope = *list;
	*list = ctx;
	pmcmod_cpu_enter(cpu, ctx, entry->record, entry->thread);
}

static __always_inline void enter_for_task(struct pmcmod_entry *entry, void *arg)
{
	struct pmcmod_cpu *cpu = arg;

	enter_context(entry, cpu, &cpu->task_contexts);
}

static __always_inline void leave_contexts(struct pmcmod_cpu *cpu, struct pmcmod_context **list)
{
	bool checked = false;

	for (struct pmcmod_context *ctx = *list; ctx; ctx = ctx->next_in_scope)
		pmcmod_cpu_leave(cpu, ctx, &checked);
	*list = NULL;
}

#ifdef CONFIG_CGROUPS
static void enter_for_cgroup(struct pmcmod_entry *entry, void *arg)
{
	struct pmcmod_cpu *cpu = arg;

	enter_context(entry, cpu, &cpu->cgroup_contexts);
}

static noinline void change_cgroup(struct pmcmod_cpu *cpu, struct cgroup *cgroup)
{
	leave_contexts(cpu, &cpu->cgroup_contexts);
	cpu->cgroup = cgroup;
	for (; cgroup; cgroup = cgroup_parent(cgroup))
		pmcmod_table_walk(cgroup, enter_for_cgroup, cpu);
}

/* Between tasks of one cgroup its contexts count on, and nothing is read. */
static __always_inline void follow_cgroup(struct pmcmod_cpu *cpu, struct task_struct *task,
					  bool refresh)
{
	struct cgroup *cgroup = rcu_dereference_sched(task->cgroups)->dfl_cgrp;

	/* The idle task is in the root cgroup, but does no work of it. */
	if (is_idle_task(task))
		cgroup = NULL;
	if (refresh || cgroup != cpu->cgroup)
		change_cgroup(cpu, cgroup);
}
#else
static void follow_cgroup(struct pmcmod_cpu *cpu, struct task_struct *task, bool refresh)
{
}
#endif

static __always_inline void follow_task(struct task_struct *task, bool refresh)
{
	struct pmcmod_cpu *cpu = this_cpu_ptr(&pmcmod_cpus);

	leave_contexts(cpu, &cpu->task_contexts);
	WRITE_ONCE(cpu->task, task);
	if (unlikely(READ_ONCE(nr_cgroup_users)))
		follow_cgroup(cpu, task, refresh);
	pmcmod_table_walk(task, enter_for_task, cpu);
}

static __always_inline void switch_tasks(struct task_struct *prev, struct task_struct *next,
					 unsigned int prev_state)
{
	follow_task(next, false);
	/* This is @prev's last switch, and from now on the pointer can be a new task's. */
	if (unlikely(prev_state & TASK_DEAD))
		pmcmod_table_forget(prev);
}

#ifdef HAVE_SWITCH_PREV_STATE
static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		      unsigned int prev_state)
{
	switch_tasks(prev, next, prev_state);
}
#else
static void on_switch(void *data, bool preempt, struct task_struct *prev, struct task_struct *next)
{
	switch_tasks(prev, next, pmcmod_task_state(prev));
}
#endif

void pmcmod_scope_refresh(void *unused)
{
	lockdep_assert_irqs_disabled();
	follow_task(current, true);
}

/* Tracepoints are off on an offline CPU, so no hook saw its last task leave. */
static void leave_offline_cpu(struct pmcmod_cpu *cpu)
{
	local_irq_disable();
	leave_contexts(cpu, &cpu->task_contexts);
	leave_contexts(cpu, &cpu->cgroup_contexts);
	cpu->cgroup = NULL;
	local_irq_enable();
}

void pmcmod_scope_refresh_all(void)
{
	unsigned int cpu;

	lockdep_assert_held(&pmcmod_session_lock);
	cpus_read_lock();
	on_each_cpu(pmcmod_scope_refresh, NULL, true);
	for_each_possible_cpu(cpu) {
		if (!cpu_online(cpu))
			leave_offline_cpu(per_cpu_ptr(&pmcmod_cpus, cpu));
	}
	cpus_read_unlock();
}

/* Unlike sched_process_fork, this also sees io_uring's and vhost's threads. */
static void on_new_task(void *data, struct task_struct *child, pmcmod_clone_flags_t clone_flags)
{
	unsigned long flags;

	local_irq_save(flags);
	pmcmod_table_inherit(current, child);
	local_irq_restore(flags);
}

/**
 * struct exec - an exec that the hook is handling
 * @setid: the program has privileges or secrets that its caller lacks
 * @changed: some session begins or ceases to count the task
 */
struct exec {
	bool setid;
	bool changed;
};

static void follow_exec(struct pmcmod_entry *entry, void *arg)
{
	struct pmcmod_session *session = entry->session;
	struct exec *exec = arg;
	const bool counted = !exec->setid || !session->config.restricted;

	exec->changed |= entry->counted != counted;
	WRITE_ONCE(entry->counted, counted);
	if (counted)
		return;
	WRITE_ONCE(session->met_setid, true);
	pmcmod_session_flag(session, PMCMOD_COUNT_INCOMPLETE);
}

static void on_exec(void *data, struct task_struct *task, pid_t old_pid, struct linux_binprm *bprm)
{
	struct exec exec = { .setid = bprm->secureexec || !pmcmod_task_is_dumpable(task) };
	unsigned long flags;

	local_irq_save(flags);
	pmcmod_table_walk(task, follow_exec, &exec);
	if (exec.changed)
		pmcmod_scope_refresh(NULL);
	/* Remove the entries only after the refresh: a record may be freed once they are gone. */
	if (exec.setid)
		pmcmod_table_forget_uncounted(task);
	local_irq_restore(flags);
}

static struct pmcmod_hook hooks[] = {
	{ "sched_switch", on_switch },
	{ "task_newtask", on_new_task },
	{ "sched_process_exec", on_exec },
};

static void unhook_if_unused(struct work_struct *work)
{
	mutex_lock(&pmcmod_session_lock);
	if (!nr_users)
		pmcmod_hooks_unregister(hooks, ARRAY_SIZE(hooks));
	mutex_unlock(&pmcmod_session_lock);
}

static DECLARE_DELAYED_WORK(unhook_work, unhook_if_unused);

int pmcmod_scope_hooks_get(bool cgroups, struct pmcmod_refusal *refusal)
{
	int err;

	check_trace_callback_type_sched_switch(on_switch);
	check_trace_callback_type_task_newtask(on_new_task);
	check_trace_callback_type_sched_process_exec(on_exec);

	lockdep_assert_held(&pmcmod_session_lock);
	err = pmcmod_table_init();
	if (err)
		return err;
	err = pmcmod_hooks_register(hooks, ARRAY_SIZE(hooks), refusal);
	if (err)
		return err;
	nr_users++;
	WRITE_ONCE(nr_cgroup_users, nr_cgroup_users + cgroups);
	return 0;
}

void pmcmod_scope_hooks_put(bool cgroups)
{
	lockdep_assert_held(&pmcmod_session_lock);
	WRITE_ONCE(nr_cgroup_users, nr_cgroup_users - cgroups);
	if (!--nr_users)
		mod_delayed_work(system_freezable_wq, &unhook_work, msecs_to_jiffies(LINGER_MS));
}

void pmcmod_scope_hooks_exit(void)
{
	cancel_delayed_work_sync(&unhook_work);
	pmcmod_hooks_unregister(hooks, ARRAY_SIZE(hooks));
}
