/* SPDX-License-Identifier: GPL-2.0 */
/* -M and --metrics-file, as argp children. */
#ifndef PMCCTL_METRIC_OPTIONS_H
#define PMCCTL_METRIC_OPTIONS_H

#include "metric/list.h"
#include "options.h"

/* Its input is a struct event_options, of which only the sources are used. */
extern const struct argp metric_options_argp;

struct subject_options {
	struct event_options events;
	struct event_options metrics;
};

/* Events as arguments, their options, and the metrics'. There must be one or the other. */
extern const struct argp subject_args_argp;

void subject_options_free(struct subject_options *options);

/* Adds the metrics of @options, and those that came with the events. */
int metric_options_apply(struct cli *cli, const struct event_options *options,
			 struct metric_list *list);

#endif /* PMCCTL_METRIC_OPTIONS_H */
