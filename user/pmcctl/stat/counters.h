/* SPDX-License-Identifier: GPL-2.0 */
/* All that counts in one pass: a session for each cgroup, and the events of the kernel's drivers. */
#ifndef PMCCTL_STAT_COUNTERS_H
#define PMCCTL_STAT_COUNTERS_H

#include "client/handle.h"
#include "driver/counter.h"

struct measurement;

struct session_counter {
	struct event_list events; /* a view of all passes' events */
	struct session_handle handle;
	size_t cgroup;
};

struct foreign_counter {
	struct driver_counter counter;
	size_t subject;
	size_t cgroup;
};

/* Set @m, and zero the rest. */
struct counters {
	struct measurement *m;
	struct cpulist cpus; /* those in scope that were online at the start */
	pid_t *tids;	     /* the kernel's drivers take threads, not processes */
	size_t nr_tids;
	struct session_counter *sessions;
	size_t nr_sessions;
	struct foreign_counter *foreign;
	size_t nr_foreign;
};

/*
 * Opens the counters. They count at once, unless -D delays them. The caller closes them even on
 * failure.
 */
int counters_open(struct counters *counters);
void counters_close(struct counters *counters);
int counters_enable(struct counters *counters, bool on);

/* Adds to the results the gain since the last call, or else the totals. */
int counters_read(struct counters *counters, bool totals);
/* Leaves out what the sessions have counted so far, should another process have started them. */
int counters_skip_gain(struct counters *counters);
/* The time that the scope had spent on a CPU by the last gain, summed over the sessions. */
u64 counters_time_ns(const struct counters *counters);

#endif /* PMCCTL_STAT_COUNTERS_H */
