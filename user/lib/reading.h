/* SPDX-License-Identifier: GPL-2.0 */
/* All of a session's counts at one moment. */
#ifndef PMCCTL_READING_H
#define PMCCTL_READING_H

#include "count.h"
#include "layout.h"
#include "session.h"

/* One event on one CPU, not yet scaled */
struct sample {
	unsigned int cpu;
	unsigned int event; /* in the layout */
	struct count count;
};

struct reading {
	const struct layout *layout;
	bool per_task;
	struct sample *samples; /* by CPU, then event */
	size_t nr;
};

int reading_take(struct client *client, const struct session *session, const struct layout *layout,
		 struct reading *reading, struct pmcctl_error *err);
void reading_free(struct reading *reading);

/*
 * Sums one row of the layout over @cpus (NULL: all) and core type @pmu (-1: all).
 * False if it has no sample there.
 */
bool reading_sum(const struct reading *reading, unsigned int row, const struct cpulist *cpus,
		 int pmu, struct count *sum);

#endif /* PMCCTL_READING_H */
