// SPDX-License-Identifier: GPL-2.0
/*
 * User-mode rdpmc, for the processes that measure themselves.
 *
 * The kernel derives CR4.PCE at each change of address space, from sysfs and
 * from a count in the mm that perf's mmap raises. We set a high bit of that
 * count. But each time the kernel turns PCE on it also zeroes the counters that
 * perf used earlier and has not zeroed yet, which would be ours by then.
 *
 * One real change of address space on each CPU, before counting starts, settles
 * both: PCE is right where the process is running already, and perf has nothing
 * left to zero.
 */
#include <linux/completion.h>
#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/workqueue.h>
#include <trace/events/task.h>
#include <asm/special_insns.h>

#include "compat.h"
#include "hw.h"
#include "tracepoint.h"

/* Far above any number of perf's mappings */
#define GRANT BIT(30)

/* Longer than real-time throttling lets a task keep a worker off its CPU */
#define SWITCH_TIMEOUT (2 * HZ)

/**
 * struct mm_switch - a request that one CPU change its address space
 * @work: does it
 * @done: complete whenever the request is free for another use
 * @mm: the address space to end in, held by mmgrab()
 * @granted: the result: whether rdpmc was allowed there
 */
struct mm_switch {
	struct work_struct work;
	struct completion done;
	struct mm_struct *mm;
	bool granted;
};

static DEFINE_PER_CPU(struct mm_switch, mm_switches);
/* The CPUs that have been asked; under the session lock */
static struct cpumask asked;

/* Changed under the session lock */
static unsigned int nr_grants;

static void clear_grant(struct mm_struct *mm)
{
	atomic_andnot(GRANT, &mm->context.perf_rdpmc_allowed);
}

void pmcmod_rdpmc_revoke(struct mm_struct *mm)
{
	clear_grant(mm);
	WRITE_ONCE(nr_grants, nr_grants - 1);
}

/* fork copies the grant along with the address space. */
static void on_new_task(void *data, struct task_struct *child, pmcmod_clone_flags_t clone_flags)
{
	if (child->mm && child->mm != current->mm)
		clear_grant(child->mm);
}

/*
 * A fork can copy a grant that is revoked before the fork gets as far as the
 * hook. So the hook stays from the first grant until the module is unloaded.
 */
static struct pmcmod_hook fork_hook = { "task_newtask", on_new_task };

int pmcmod_rdpmc_grant(struct mm_struct *mm, struct pmcmod_refusal *refusal)
{
	const int err = pmcmod_hooks_register(&fork_hook, 1, refusal);

	check_trace_callback_type_task_newtask(on_new_task);
	if (err)
		return err;
	WRITE_ONCE(nr_grants, nr_grants + 1);
	atomic_or(GRANT, &mm->context.perf_rdpmc_allowed);
	return 0;
}

static bool rdpmc_is_on(void)
{
	return __read_cr4() & X86_CR4_PCE;
}

bool pmcmod_rdpmc_is_granted(void)
{
	return READ_ONCE(nr_grants) || rdpmc_is_on();
}

/* Any address space but @mm, usually init's. Its memory is never touched. */
static struct mm_struct *get_another_mm(const struct mm_struct *mm)
{
	struct mm_struct *other = NULL;
	struct task_struct *task;

	rcu_read_lock();
	for_each_process(task) {
		if (READ_ONCE(task->mm) != mm)
			other = get_task_mm(task);
		if (other)
			break;
	}
	rcu_read_unlock();
	return other;
}

/* In a kernel thread. Returns whether rdpmc is allowed in @mm. */
static bool switch_into(struct mm_struct *mm)
{
	struct mm_struct *other;
	bool granted = false;

	if (!mmget_not_zero(mm))
		return false;
	other = get_another_mm(mm);
	if (other) {
		kthread_use_mm(other);
		kthread_unuse_mm(other);
		kthread_use_mm(mm);
		granted = rdpmc_is_on();
		kthread_unuse_mm(mm);
		/* The last reference would tear a process down, perhaps under the hotplug lock. */
		pmcmod_mmput_async(other);
	}
	pmcmod_mmput_async(mm);
	return granted;
}

void pmcmod_rdpmc_prepare_online(struct mm_struct *mm)
{
	switch_into(mm);
}

static void serve_switch(struct work_struct *work)
{
	struct mm_switch *request = container_of(work, struct mm_switch, work);

	request->granted = switch_into(request->mm);
	mmdrop(request->mm);
	complete(&request->done);
}

/* False if some CPU has yet to serve an earlier request. */
static bool request_switches(const struct cpumask *cpus, struct mm_struct *mm)
{
	bool all = true;
	int cpu;

	cpumask_clear(&asked);
	cpus_read_lock();
	for_each_cpu_and(cpu, cpus, cpu_online_mask) {
		struct mm_switch *request = per_cpu_ptr(&mm_switches, cpu);

		if (!try_wait_for_completion(&request->done)) {
			all = false;
			continue;
		}
		mmgrab(mm);
		request->mm = mm;
		cpumask_set_cpu(cpu, &asked);
		queue_work_on(cpu, system_highpri_wq, &request->work);
	}
	cpus_read_unlock();
	return all;
}

/*
 * A real-time task can keep a CPU's worker out for ever. So the wait is bounded
 * and does not hold the hotplug lock, and the process then reads through the kernel.
 */
bool pmcmod_rdpmc_prepare(const struct cpumask *cpus, struct mm_struct *mm)
{
	long left = SWITCH_TIMEOUT;
	bool granted;
	int cpu;

	/* Without a grant, PCE is on only if sysfs has turned it on for everyone. */
	if (!mm && (!rdpmc_is_on() || !current->mm))
		return false;

	granted = request_switches(cpus, mm ?: current->mm);
	for_each_cpu(cpu, &asked) {
		struct mm_switch *request = per_cpu_ptr(&mm_switches, cpu);

		left = wait_for_completion_timeout(&request->done, left);
		if (!left) {
			granted = false;
			continue;
		}
		granted &= request->granted;
		complete(&request->done);
	}
	return granted && mm;
}

void __init pmcmod_rdpmc_init(void)
{
	int cpu;

	for_each_possible_cpu(cpu) {
		struct mm_switch *request = per_cpu_ptr(&mm_switches, cpu);

		INIT_WORK(&request->work, serve_switch);
		init_completion(&request->done);
		complete(&request->done);
	}
}

void pmcmod_rdpmc_exit(void)
{
	int cpu;

	pmcmod_hooks_unregister(&fork_hook, 1);
	for_each_possible_cpu(cpu) {
		struct mm_switch *request = per_cpu_ptr(&mm_switches, cpu);

		if (cancel_work_sync(&request->work))
			mmdrop(request->mm);
	}
	pmcmod_flush_mmputs();
}
