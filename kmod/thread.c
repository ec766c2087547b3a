// SPDX-License-Identifier: GPL-2.0
#include <linux/pid.h>

#include "thread.h"

void pmcmod_thread_identify(struct pmcmod_thread *thread, const struct pmcmod_session *session,
			    struct task_struct *task)
{
	const pid_t tid = task_pid_nr_ns(task, ns_of_pid(session->creator));

	/* A thread has lost its id by the time of its last switch. */
	if (tid > 0)
		thread->tid = tid;
	memcpy(thread->comm, task->comm, sizeof(thread->comm) - 1);
}

void pmcmod_thread_init(struct pmcmod_thread *thread, const struct pmcmod_session *session,
			struct task_struct *task)
{
	raw_spin_lock_init(&thread->lock);
	pmcmod_thread_identify(thread, session, task);
}

void pmcmod_thread_reset(struct pmcmod_thread *thread, const struct pmcmod_config *config)
{
	raw_spin_lock_irq(&thread->lock);
	thread->flags = 0;
	memset(thread->enabled_ns, 0, sizeof(thread->enabled_ns));
	memset(thread->totals, 0, config->totals_size);
	raw_spin_unlock_irq(&thread->lock);
}

void pmcmod_thread_copy(struct pmcmod_thread *to, struct pmcmod_thread *thread,
			const struct pmcmod_config *config)
{
	raw_spin_lock_irq(&thread->lock);
	*to = *thread;
	memcpy(to->totals, thread->totals, config->totals_size);
	raw_spin_unlock_irq(&thread->lock);
}
