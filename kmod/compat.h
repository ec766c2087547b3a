/* SPDX-License-Identifier: GPL-2.0 */
/* Today's kernel API, on older kernels. features.sh finds out what is missing. */
#ifndef PMCMOD_COMPAT_H
#define PMCMOD_COMPAT_H

#include <linux/cpumask.h>
#include <linux/fs.h>
#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/sched/mm.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/timer.h>
#include <linux/workqueue.h>

#include "features.h"

#ifdef HAVE_CPUID_API
#include <asm/cpuid/api.h>
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifndef HAVE_VM_FLAGS_MOD
static inline void vm_flags_mod(struct vm_area_struct *vma, vm_flags_t set, vm_flags_t clear)
{
	vma->vm_flags = (vma->vm_flags | set) & ~clear;
}
#endif

#ifndef HAVE_TIMER_DELETE_SYNC
#define timer_delete_sync del_timer_sync
#endif

#ifdef HAVE_EXEC_STATE
#include <linux/sched/exec_state.h>

static inline bool pmcmod_task_is_dumpable(struct task_struct *task)
{
	const struct task_exec_state *state;
	bool dumpable;

	rcu_read_lock();
	state = rcu_dereference(task->exec_state);
	dumpable = state && READ_ONCE(state->dumpable) == TASK_DUMPABLE_OWNER;
	rcu_read_unlock();
	return dumpable;
}
#else
#include <linux/sched/coredump.h>
#include <linux/sched/task.h>

static inline bool pmcmod_mm_is_dumpable(struct mm_struct *mm)
{
	return mm && get_dumpable(mm) == SUID_DUMP_USER;
}

static inline bool pmcmod_task_is_dumpable(struct task_struct *task)
{
	bool dumpable;

	/* A hook asks about the current task, and may not take a lock that sleeps on PREEMPT_RT. */
	if (task == current)
		return pmcmod_mm_is_dumpable(task->mm);
	task_lock(task);
	dumpable = pmcmod_mm_is_dumpable(task->mm);
	task_unlock(task);
	return dumpable;
}
#endif

#ifndef kzalloc_obj
#define kzalloc_obj(object, gfp) kzalloc(sizeof(object), gfp)
#endif

/*
 * The type of task_newtask's clone flags. Both have the same size, but control-flow integrity
 * needs a probe's prototype to match exactly.
 */
#ifdef HAVE_U64_CLONE_FLAGS
#define pmcmod_clone_flags_t u64
#else
#define pmcmod_clone_flags_t unsigned long
#endif

#ifndef for_each_cpu_andnot
static inline unsigned int pmcmod_next_cpu_andnot(int cpu, const struct cpumask *mask,
						  const struct cpumask *without)
{
	do
		cpu = cpumask_next(cpu, mask);
	while (cpu < nr_cpu_ids && cpumask_test_cpu(cpu, without));
	return cpu;
}

#define for_each_cpu_andnot(cpu, mask, without) \
	for ((cpu) = -1; ((cpu) = pmcmod_next_cpu_andnot(cpu, mask, without)) < nr_cpu_ids;)
#endif

#ifndef HAVE_GENL_REQ_ATTR_CHECK
#define GENL_REQ_ATTR_CHECK(info, attr) (!(info)->attrs[attr])
#endif

#ifndef HAVE_USER_NOFAULT
#define copy_from_user_nofault probe_user_read
#endif

#ifndef HAVE_STREAM_OPEN
#define stream_open nonseekable_open
#endif

/* RHEL 8's lockdown has one level, which Secure Boot turns on and which leaves perf alone. */
#ifdef HAVE_LOCKDOWN_PERF
#define pmcmod_is_locked_down() security_locked_down(LOCKDOWN_PERF)
#else
#define pmcmod_is_locked_down() false
#endif

/*
 * The flags for a page that user space will map. Before Linux 5.11, a page that is charged to
 * a cgroup cannot be mapped.
 */
#ifdef PG_kmemcg
#define PMCMOD_GFP_MAPPED(gfp) ((gfp) & ~__GFP_ACCOUNT)
#else
#define PMCMOD_GFP_MAPPED(gfp) (gfp)
#endif

#ifdef HAVE_RENAMED_TASK_STATE
#define pmcmod_task_state(task) READ_ONCE((task)->__state)
#else
#define pmcmod_task_state(task) READ_ONCE((task)->state)
#endif

#ifndef task_is_running
#define task_is_running(task) (pmcmod_task_state(task) == TASK_RUNNING)
#endif

#ifndef CSD_INIT
#define CSD_INIT(function, argument) { .func = (function), .info = (argument) }
#endif

#ifdef HAVE_MMPUT_ASYNC
#define pmcmod_mmput_async mmput_async

static inline void pmcmod_flush_mmputs(void)
{
}
#else
static inline void pmcmod_mmput_work(struct work_struct *work)
{
	mmput(container_of(work, struct mm_struct, async_put_work));
}

/*
 * Drops a reference to @mm, from a worker if it is the last. The work item in @mm is free for
 * that, because nobody else holds a reference with which to queue it.
 */
static inline void pmcmod_mmput_async(struct mm_struct *mm)
{
	if (atomic_add_unless(&mm->mm_users, -1, 1))
		return;
	INIT_WORK(&mm->async_put_work, pmcmod_mmput_work);
	schedule_work(&mm->async_put_work);
}

static inline void pmcmod_flush_mmputs(void)
{
	flush_scheduled_work();
}
#endif

/*
 * An exception table entry: if the instruction at label 1 faults, execution goes on at label 2
 * with 0 in eax and edx, and -EIO in ecx.
 */
/* clang-format off */
#ifdef EX_DATA_REG
#define PMCMOD_ECX_NUMBER 1
#define PMCMOD_EXTABLE_READ_SAFE \
	_ASM_EXTABLE_TYPE(1b, 2b, (EX_TYPE_RDMSR_SAFE | EX_DATA_REG(PMCMOD_ECX_NUMBER)))
#else
#define PMCMOD_EXTABLE_READ_SAFE			\
	".pushsection .fixup, \"ax\"\n"			\
	"3: xor %%eax, %%eax; xor %%edx, %%edx\n"	\
	"mov $-" __stringify(EIO) ", %%ecx; jmp 2b\n"	\
	".popsection\n" _ASM_EXTABLE(1b, 3b)
#endif
/* clang-format on */

#endif /* PMCMOD_COMPAT_H */
