/* SPDX-License-Identifier: GPL-2.0 */
/* Today's kernel API, on older kernels. features.sh finds out what is missing. */
#ifndef PMCMOD_COMPAT_H
#define PMCMOD_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/slab.h>
#include <linux/timer.h>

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

/* The same size either way, but control-flow integrity tells them apart. */
#ifdef HAVE_U64_CLONE_FLAGS
#define pmcmod_clone_flags_t u64
#else
#define pmcmod_clone_flags_t unsigned long
#endif

#endif /* PMCMOD_COMPAT_H */
