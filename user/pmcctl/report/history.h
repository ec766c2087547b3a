/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each task's name and address space over time. A file's records are not in the order of time,
 * so this history is built first. The samples then need not be sorted or kept.
 */
#ifndef PMCCTL_REPORT_HISTORY_H
#define PMCCTL_REPORT_HISTORY_H

#include "maps.h"
#include "objects.h"

struct task_state {
	u64 since;
	const char *comm; /* or NULL; equal names have the same address */
	u32 space;	  /* of the process with this id */
};

/* A zeroed history is empty. */
struct history {
	struct change *changes;
	size_t nr_changes;
	struct dict tasks;
	struct maps maps;
};

/* Notes a record of a mapping, a name or a fork, and passes over others. -1 if it is malformed. */
int history_add(struct history *history, struct objects *objects,
		const struct perf_event_header *record);
/* Sorts and applies the changes. Call it after the last history_add(), before history_at(). */
void history_finish(struct history *history);
/* Returns the state of task @id at @time. The kernel's mappings are those of KERNEL_PID. */
const struct task_state *history_at(const struct history *history, u32 id, u64 time);
void history_free(struct history *history);

#endif /* PMCCTL_REPORT_HISTORY_H */
