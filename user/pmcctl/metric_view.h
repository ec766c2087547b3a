/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions of metrics, as list, explain and plan show them. */
#ifndef PMCCTL_METRIC_VIEW_H
#define PMCCTL_METRIC_VIEW_H

#include "cli.h"
#include "metric/survey.h"

json_t *metric_json(const struct metric_survey *survey);
/* A line with the name, and a few below it */
void metric_print_brief(FILE *out, const struct metric_survey *survey);
void metric_print_full(FILE *out, const struct metric_survey *survey);

#endif /* PMCCTL_METRIC_VIEW_H */
