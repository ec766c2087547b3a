/* SPDX-License-Identifier: GPL-2.0 */
/* One thread's own totals in a per-thread session. They outlive the thread. */
#ifndef PMCMOD_THREAD_H
#define PMCMOD_THREAD_H

#include <linux/sched.h>
#include <linux/spinlock.h>

#include "session.h"
#include "totals.h"

/**
 * struct pmcmod_thread - a thread's row of results
 * @lock: for all the rest. The CPU that runs the thread writes, and any may read.
 * @tid: in the pid namespace of the session's creator
 * @comm: the thread's name when it last ran
 * @flags: enum pmcmod_count_flag, for all its counts
 * @breaks: rises with each window that it lost
 * @enabled_ns: the time for which it ran on each core type
 * @totals: those of each set, at the set's totals_offset
 */
struct pmcmod_thread {
	raw_spinlock_t lock;
	pid_t tid;
	char comm[TASK_COMM_LEN];
	u32 flags;
	u32 breaks;
	u64 enabled_ns[PMCMOD_MAX_PMUS];
	u8 totals[] __aligned(sizeof(u64));
};

static inline size_t pmcmod_thread_size(const struct pmcmod_config *config)
{
	return sizeof(struct pmcmod_thread) + config->totals_size;
}

/* Sets up @thread, which is zeroed memory, as @task's row. Interrupts must be off. */
void pmcmod_thread_init(struct pmcmod_thread *thread, const struct pmcmod_session *session,
			struct task_struct *task);
/* Copies @task's id and name, which an exec or a prctl may have changed. Interrupts are off. */
void pmcmod_thread_identify(struct pmcmod_thread *thread, const struct pmcmod_session *session,
			    struct task_struct *task);

/* Resetting and copying take the row's lock themselves, and need interrupts on. */
void pmcmod_thread_reset(struct pmcmod_thread *thread, const struct pmcmod_config *config);
void pmcmod_thread_copy(struct pmcmod_thread *to, struct pmcmod_thread *thread,
			const struct pmcmod_config *config);

#endif /* PMCMOD_THREAD_H */
