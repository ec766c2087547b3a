// SPDX-License-Identifier: GPL-2.0
/* The scope of a cgroup. The hooks match each task's cgroup, and its ancestors, at a switch. */
#include <linux/cgroup.h>
#include <linux/cpu.h>
#include <linux/nsproxy.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "compat.h"
#include "hooks.h"
#include "scope.h"
#include "tracepoint.h"

#ifdef CONFIG_CGROUPS
#include <trace/events/cgroup.h>

/* Under the session lock */
static unsigned int nr_sessions;

/*
 * The interrupt that makes a CPU look its task up again. A migration holds the cgroup mutex,
 * so two CPUs never send the same one at once.
 */
static DEFINE_PER_CPU(call_single_data_t, refresh_calls);

/*
 * Has @task's CPU look it up again, if it may be running. A call that is still pending has not
 * begun, and so will see this move too. The test is on_rq and not the task's state, because a
 * task that is about to sleep can be woken before it leaves the CPU.
 */
static void refresh_if_running(struct task_struct *task)
{
	const int cpu = task_cpu(task);
	call_single_data_t *call = per_cpu_ptr(&refresh_calls, cpu);

	/* Not in an initialiser: older kernels apply no relocations to a module's per-CPU data. */
	call->func = pmcmod_scope_refresh;
	if (task == current)
		pmcmod_scope_refresh(NULL);
	else if (IS_ENABLED(CONFIG_SMP) && READ_ONCE(task->on_rq))
		smp_call_function_single_async(cpu, call);
}

/* A task that moves while it runs would otherwise be counted for its old cgroup until it sleeps. */
static void on_migration(void *data, struct cgroup *cgroup, const char *path,
			 struct task_struct *task, bool threadgroup)
{
	struct task_struct *thread;
	unsigned long flags;

	/* Either we see a task queued, or the switch to it sees its new cgroup. */
	smp_mb();
	local_irq_save(flags);
	rcu_read_lock();
	if (threadgroup) {
		for_each_thread(task, thread)
			refresh_if_running(thread);
	} else {
		refresh_if_running(task);
	}
	rcu_read_unlock();
	local_irq_restore(flags);
}

static struct pmcmod_hook migration_hook = { "cgroup_attach_task", on_migration };

static int get_hooks(struct pmcmod_refusal *refusal)
{
	int err = pmcmod_scope_hooks_get(true, refusal);

	check_trace_callback_type_cgroup_attach_task(on_migration);
	if (err)
		return err;
	err = pmcmod_hooks_register(&migration_hook, 1, refusal);
	if (err) {
		pmcmod_scope_hooks_put(true);
		return err;
	}
	nr_sessions++;
	return 0;
}

static void put_hooks(void)
{
	if (!--nr_sessions)
		pmcmod_hooks_unregister(&migration_hook, 1);
	pmcmod_scope_hooks_put(true);
}

static int cgroup_attach(struct pmcmod_session *session, const struct pmcmod_target *target,
			 struct pmcmod_refusal *refusal)
{
	struct cgroup *cgroup = cgroup_get_from_fd(target->cgroup_fd);
	struct pmcmod_entry *entry;
	int err = -ENOMEM;

	if (IS_ERR(cgroup))
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_INVALID,
			"Give a directory under the cgroup2 mount, usually /sys/fs/cgroup.",
			"the descriptor is not that of a live cgroup of version 2");
	entry = kzalloc_obj(*entry, GFP_KERNEL);
	if (entry)
		err = get_hooks(refusal);
	if (err) {
		kfree(entry);
		cgroup_put(cgroup);
		return err;
	}

	entry->session = session;
	entry->counted = true;
	session->cgroup = entry;
	pmcmod_table_add(entry, cgroup);
	pmcmod_scope_refresh_all();
	return 0;
}

static struct cgroup *cgroup_of(const struct pmcmod_session *session)
{
	return (struct cgroup *)session->cgroup->key;
}

static void cgroup_detach(struct pmcmod_session *session)
{
	struct cgroup *cgroup = cgroup_of(session);

	pmcmod_table_remove(session->cgroup);
	pmcmod_scope_refresh_all();
	put_hooks();
	kfree(session->cgroup);
	cgroup_put(cgroup);
}

char *pmcmod_cgroup_path(const struct pmcmod_session *session)
{
	char *path = kmalloc(PATH_MAX, GFP_KERNEL);

	if (path &&
	    cgroup_path_ns(cgroup_of(session), path, PATH_MAX, current->nsproxy->cgroup_ns) >= 0)
		return path;
	kfree(path);
	return NULL;
}
#else
static int cgroup_attach(struct pmcmod_session *session, const struct pmcmod_target *target,
			 struct pmcmod_refusal *refusal)
{
	return pmcmod_refuse(refusal, PMCMOD_REASON_UNSUPPORTED, "Count tasks or CPUs instead.",
			     "this kernel was built without cgroups");
}

#define cgroup_detach NULL

char *pmcmod_cgroup_path(const struct pmcmod_session *session)
{
	return NULL;
}
#endif /* CONFIG_CGROUPS */

const struct pmcmod_scope_ops pmcmod_cgroup_scope = {
	.attach = cgroup_attach,
	.detach = cgroup_detach,
};
