/* SPDX-License-Identifier: GPL-2.0 */
/* What a recording samples, and how often. */
#ifndef PMCCTL_RECORD_EVENTS_H
#define PMCCTL_RECORD_EVENTS_H

#include "../perfdata/writer.h"
#include "options.h"

/* A zeroed struct has no events. */
struct record_events {
	struct event_list list;		  /* each event's tag is its id in the file */
	struct perfdata_event *described; /* one for each tag, whatever the core types */
	size_t nr;
};

/* The caller frees @events even on failure. */
int record_events_make(struct record_events *events, struct cli *cli,
		       struct record_options *options, const struct target *target);
bool record_events_reach_kernel(const struct record_events *events);
void record_events_free(struct record_events *events);

#endif /* PMCCTL_RECORD_EVENTS_H */
