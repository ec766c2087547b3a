// SPDX-License-Identifier: GPL-2.0
/*
 * User-mode rdpmc, for one process.
 *
 * The kernel derives CR4.PCE at each change of address space, from sysfs and
 * from a count in the mm that perf's mmap raises. We raise the same count. But
 * each time the kernel turns PCE on it also zeroes the counters that perf used
 * earlier and has not zeroed yet, which would be ours by then.
 *
 * One real change of address space on each CPU, before counting starts, settles
 * both: PCE is right where the process is running already, and perf has nothing
 * left to zero.
 */
#include <linux/kthread.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <asm/special_insns.h>

#include "hw.h"

struct visit {
	struct mm_struct *from;
	struct mm_struct *to;
};

void pmcmod_hw_grant(struct mm_struct *mm)
{
	atomic_inc(&mm->context.perf_rdpmc_allowed);
}

void pmcmod_hw_revoke(struct mm_struct *mm)
{
	atomic_dec_if_positive(&mm->context.perf_rdpmc_allowed);
}

static bool rdpmc_is_on(void)
{
	return __read_cr4() & X86_CR4_PCE;
}

static int visit_mm(void *arg)
{
	const struct visit *visit = arg;
	bool on;

	kthread_use_mm(visit->from);
	kthread_unuse_mm(visit->from);
	kthread_use_mm(visit->to);
	on = rdpmc_is_on();
	kthread_unuse_mm(visit->to);
	return on;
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

bool pmcmod_hw_prepare(const struct cpumask *cpus, struct mm_struct *mm)
{
	struct visit visit = { .to = mm ?: current->mm };
	bool works;
	int cpu;

	/* Without a grant, PCE is on only if sysfs has turned it on for everyone. */
	if ((!mm && !rdpmc_is_on()) || !visit.to || !mmget_not_zero(visit.to))
		return false;

	visit.from = get_another_mm(visit.to);
	works = visit.from && mm;
	if (visit.from) {
		for_each_cpu_and(cpu, cpus, cpu_online_mask) {
			if (smp_call_on_cpu(cpu, visit_mm, &visit, false) <= 0)
				works = false;
		}
		/* The last reference would tear a process down under the hotplug lock. */
		mmput_async(visit.from);
	}
	mmput_async(visit.to);
	return works;
}
