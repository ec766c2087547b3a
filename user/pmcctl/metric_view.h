/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions of metrics, as list, explain, plan and program show them. */
#ifndef PMCCTL_METRIC_VIEW_H
#define PMCCTL_METRIC_VIEW_H

#include "cli.h"
#include "metric/info.h"

json_t *metric_json(const struct metric_info *info);
/* A line with the name, and a few below it */
void metric_print_brief(FILE *out, const struct metric_info *info);
void metric_print_full(FILE *out, const struct metric_info *info);

/* The metrics in use, each with its events */
json_t *metric_list_json(const struct metric_list *list);
void metric_list_print(FILE *out, const struct metric_list *list);

#endif /* PMCCTL_METRIC_VIEW_H */
