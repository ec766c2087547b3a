/* SPDX-License-Identifier: GPL-2.0 */
/* The tasks that /proc lists. */
#ifndef PMCCTL_RECORD_PROC_H
#define PMCCTL_RECORD_PROC_H

#include <sys/types.h>

/* Each returns an array for free(). */
pid_t *proc_processes(size_t *nr);
/* All threads of the process that thread @tid belongs to; none if it has ended */
pid_t *proc_threads(pid_t tid, size_t *nr);
/* Returns the process that thread @tid belongs to, or 0 if the thread has ended. */
pid_t proc_process_of(pid_t tid);

#endif /* PMCCTL_RECORD_PROC_H */
