/* SPDX-License-Identifier: GPL-2.0 */
/* The METRICS of a LIKWID group. */
#ifndef PMCCTL_PARSE_LIKWID_METRIC_H
#define PMCCTL_PARSE_LIKWID_METRIC_H

#include "event/events.h"

/* A line of the group's EVENTSET */
struct likwid_counter {
	const char *name;     /* "PMC0", without options */
	int tag;	      /* of its event, or -1 if that was left out */
	const char *fraction; /* for TMA0 to TMA7: the metric whose share of all slots it reads */
};

/* Adds @line to the list's formulas, or a note if it needs a counter that was left out. */
int likwid_add_metric(struct event_list *list, char *line, const struct likwid_counter *counters,
		      size_t nr, struct notes *notes, struct pmcctl_error *err);

#endif /* PMCCTL_PARSE_LIKWID_METRIC_H */
