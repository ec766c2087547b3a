/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Events that the kernel's own drivers count, and no core counter does: software events,
 * tracepoints and the PMUs that sysfs describes. perf's duration_time, user_time and
 * system_time are here too, although they need no driver.
 */
#ifndef PMCCTL_DRIVER_EVENT_H
#define PMCCTL_DRIVER_EVENT_H

#include <linux/perf_event.h>

#include "base/cpulist.h"

enum driver_kind {
	DRIVER_PERF,
	DRIVER_DURATION,
	DRIVER_USER_TIME,
	DRIVER_SYSTEM_TIME,
};

/* One PMU's part of an event. A machine has one for each memory controller, for example. */
struct driver_part {
	struct perf_event_attr attr;
	bool is_uncore;	     /* it counts for more than a CPU, and so never for a task */
	struct cpulist cpus; /* those that an uncore PMU is read on */
};

struct driver_event {
	enum driver_kind kind;
	char *label;
	struct driver_part *parts;
	size_t nr_parts;
	double scale; /* of a count, to its unit; 0 if it has none */
	char unit[32];
};

/* All zeros is the empty list. */
struct driver_events {
	struct driver_event *events;
	size_t nr;
};

/*
 * Appends what @input, in perf's spelling, stands for. That is several events for a
 * tracepoint with wildcards, and without @merge for a PMU of several instances.
 * The reason is "unsupported" or "permission" if the fault is not the input's.
 */
int driver_events_parse(struct driver_events *list, const char *input, const char *label,
			bool merge, struct pmcctl_error *err);
void driver_events_free(struct driver_events *list);

/* Whether sysfs has a PMU or a tracepoint that @input names. */
bool driver_knows(const char *input);

#endif /* PMCCTL_DRIVER_EVENT_H */
