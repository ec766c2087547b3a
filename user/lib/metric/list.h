/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics to be measured, and their inputs in a list of events. */
#ifndef PMCCTL_METRIC_LIST_H
#define PMCCTL_METRIC_LIST_H

#include "event/events.h"
#include "use.h"

#define TOPDOWN_GROUP "TopdownL1"

/* To initialise a list, set @events and @plan_flags, and zero the rest. */
struct metric_list {
	struct event_list *events;
	u32 plan_flags;
	bool some_cpus;	 /* not every CPU is counted, so a core's other thread may not be */
	bool count_once; /* no event is counted twice to keep a metric's inputs together */
	bool no_thresholds;
	struct metric_definitions defs[PMCMOD_MAX_PMUS]; /* read on first use */
	struct metric_use *uses;
	size_t nr;
};

/* A metric as it was asked for */
struct metric_request {
	const struct metric *metrics[PMCMOD_MAX_PMUS]; /* NULL on a core type that is not meant */
	const char *modifiers;			       /* without the colon */
	bool implied;				       /* only if it costs no counter */
};

void metric_list_free(struct metric_list *list);
/* Drops the uses and all of the events, and keeps the definitions. */
void metric_list_clear(struct metric_list *list);
/* Fills @list->defs. */
int metric_list_load(struct metric_list *list, struct pmcctl_error *err);
/* Like metric_list_load(), with the descriptions, which only list and explain need. */
int metric_list_load_described(struct metric_list *list, struct pmcctl_error *err);

/*
 * Adds comma-separated metrics and groups of them, each with optional modifiers,
 * as in "ipc:u", and definitions, as in "NAME=FORMULA".
 */
int metric_list_parse(struct metric_list *list, const char *text, struct notes *notes,
		      struct pmcctl_error *err);
/* Reads the definitions in a user's file and, if @measure, adds all that are for this CPU. */
int metric_list_read_file(struct metric_list *list, const char *path, bool measure,
			  struct notes *notes, struct pmcctl_error *err);
/* Adds the formulas that came with the events, such as those of a LIKWID group. */
int metric_list_take_formulas(struct metric_list *list, struct pmcctl_error *err);
/* Adds the common rates whose inputs are among the events already. */
int metric_list_imply(struct metric_list *list, struct pmcctl_error *err);

/* Adds one metric. Its inputs end up in one group of the events if they fit the counters. */
int metric_list_add(struct metric_list *list, const struct metric_request *request,
		    struct notes *notes, struct pmcctl_error *err);
/* The use of @metric on the core type @pmu, or NULL. */
const struct metric_use *metric_list_find(const struct metric_list *list,
					  const struct metric *metric, unsigned int pmu,
					  const char *modifiers);

#endif /* PMCCTL_METRIC_LIST_H */
