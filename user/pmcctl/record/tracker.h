/* SPDX-License-Identifier: GPL-2.0 */
/*
 * New mappings, names and forks. Nothing that the kernel exports tells a module of
 * mappings, so these come from a software event of perf's, which needs no counter.
 */
#ifndef PMCCTL_RECORD_TRACKER_H
#define PMCCTL_RECORD_TRACKER_H

#include "base/cpulist.h"
#include "mappings.h"

/* Set the first three, and zero the rest. */
struct tracker {
	struct mappings *mappings;
	int epoll; /* the caller's, which is to report rings that are filling */
	size_t ring_size;

	struct tracker_cpu *cpus;
	size_t nr_cpus;
	int *fds; /* of the events that follow tasks */
	size_t nr_fds;
	bool follows_tasks;
	u64 checked_ns;
	void *copy; /* of one ring's records */
	u64 lost;
	u64 gaps; /* how often a CPU ran for a while before it was tracked */
};

/* Tracks the processes that @tids belong to, with their new children; or all if @nr is 0. */
int tracker_open(struct tracker *tracker, const pid_t *tids, size_t nr, struct pmcctl_error *err);
/* Tracks a command that has yet to exec, and whose present mappings therefore do not matter. */
int tracker_open_command(struct tracker *tracker, pid_t pid, struct pmcctl_error *err);
void tracker_close(struct tracker *tracker);
/* Passes the records on to the writer. */
void tracker_drain(struct tracker *tracker);
/* Drains the rings for the last time, after which @tracker->lost and @tracker->gaps are final. */
void tracker_finish(struct tracker *tracker);

#endif /* PMCCTL_RECORD_TRACKER_H */
