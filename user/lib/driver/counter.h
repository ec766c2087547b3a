/* SPDX-License-Identifier: GPL-2.0 */
/* One event of the kernel's drivers while it counts. Its readings are like a session's. */
#ifndef PMCCTL_DRIVER_COUNTER_H
#define PMCCTL_DRIVER_COUNTER_H

#include <sys/resource.h>

#include "client/reading.h"
#include "event.h"

struct driver_scope {
	const struct cpulist *cpus; /* online, and not empty */
	bool all_cpus;		    /* so one that comes online later is missed */
	const pid_t *tids;	    /* none, to count whole CPUs */
	size_t nr_tids;
	bool by_cpu; /* tasks are counted on each of @cpus apart */
	bool inherit;
	bool on_exec;
	int cgroup_fd;		     /* or -1 */
	const struct rusage *rusage; /* filled by the last reading; or NULL */
	const char *filter;	     /* for a tracepoint, or NULL */
};

struct driver_file {
	int fd;
	size_t slot; /* in the counter's reading */
};

/* All zeros is a closed counter. One that is open must not be moved. */
struct driver_counter {
	const struct driver_event *event;
	struct driver_scope scope;
	bool has_own_clock; /* each file is enabled for as long as the counter is */
	struct driver_file *files;
	size_t nr_files;
	struct layout layout; /* one row, with an event for each part */
	struct reading blank; /* the CPUs and parts that a reading has */
	struct reading last;  /* what driver_counter_read_gain() subtracts */

	bool enabled;
	u64 since_ns;
	u64 enabled_ns; /* the time enabled before @since_ns */
};

/*
 * Opens @counter, disabled. The caller closes it even on failure. Any reason but "system"
 * means that the event cannot be counted here, or not in this scope.
 */
int driver_counter_open(struct driver_counter *counter, const struct driver_event *event,
			const struct driver_scope *scope, struct pmcctl_error *err);
void driver_counter_close(struct driver_counter *counter);
/* With @scope->on_exec, the first call only starts the clock. */
int driver_counter_enable(struct driver_counter *counter, bool on, struct pmcctl_error *err);

int driver_counter_read(struct driver_counter *counter, struct reading *reading,
			struct pmcctl_error *err);
int driver_counter_read_gain(struct driver_counter *counter, struct reading *gain,
			     struct pmcctl_error *err);

#endif /* PMCCTL_DRIVER_COUNTER_H */
