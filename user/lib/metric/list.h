/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics to be measured, and their inputs in a list of events. */
#ifndef PMCCTL_METRIC_LIST_H
#define PMCCTL_METRIC_LIST_H

#include "base/count.h"
#include "event/events.h"
#include "metric.h"

#define METRIC_LABEL_LEN (2 * METRIC_NAME_LEN)

/* Where a hybrid CPU's core types differ in formula or events, each has a use of its own. */
struct metric_use {
	const struct metric *metric;
	char label[METRIC_LABEL_LEN];
	struct formula formula;
	unsigned int tags[METRIC_MAX_INPUTS]; /* of the formula's inputs */
	char level[METRIC_LABEL_LEN];	      /* the same in all the shares of one whole; else "" */
	unsigned int level_size; /* how many shares make that whole on this core type */
};

/* Set the first two fields, and zero the rest. */
struct metric_list {
	struct event_list *events;
	u32 plan_flags;
	struct metric_definitions defs; /* read on first use */
	struct metric_use *uses;
	size_t nr;
};

void metric_list_free(struct metric_list *list);
int metric_list_load(struct metric_list *list, struct pmcctl_error *err);

/*
 * Adds comma-separated metrics and groups of them, each with optional modifiers,
 * as in "ipc:u". Each one's inputs end up in one group of the events.
 */
int metric_list_parse(struct metric_list *list, const char *text, struct notes *notes,
		      struct pmcctl_error *err);
/* Adds the common rates whose inputs are among the events already. */
int metric_list_imply(struct metric_list *list, struct pmcctl_error *err);

/* @status gets the flags of all @inputs. The result means nothing if that has no value. */
double metric_evaluate(const struct metric_use *use, const struct count *inputs,
		       struct count *status);

/* The results so far of the metrics that divide one whole, such as a top-down level */
struct metric_level {
	double sum;
	unsigned int nr;
	bool out_of_range;
};

static inline bool metrics_share_level(const struct metric_use *a, const struct metric_use *b)
{
	return a->level[0] && !strcmp(a->level, b->level);
}

/* Adds a result of metric_evaluate(). Start from all zeros. */
void metric_level_add(struct metric_level *level, double value, const struct count *status);
/* Adds to the @status of @use, one of the shares, what all of them together show. */
void metric_level_check(const struct metric_level *level, const struct metric_use *use,
			struct count *status);

#endif /* PMCCTL_METRIC_LIST_H */
