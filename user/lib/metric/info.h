/* SPDX-License-Identifier: GPL-2.0 */
/* Which metrics a CPU has, and whether each can be measured in its environment. */
#ifndef PMCCTL_METRIC_INFO_H
#define PMCCTL_METRIC_INFO_H

#include "list.h"

struct metric_info {
	const struct target *target;
	const struct metric *metric;		       /* the first of those below */
	const struct metric *metrics[PMCMOD_MAX_PMUS]; /* NULL on a core type without a formula */
	struct pmcctl_error refusal;		       /* its reason is 0 if it can be measured */
	struct notes events;			       /* the inputs, if it can */
	size_t nr_sets; /* that those take, on the core type that needs most */
};

/*
 * Adds the name of each of the CPU's metrics to @names. With @wanted, only if that
 * takes the metric or one that it stands in for, as retiring does for tma_retiring.
 */
int metric_list_names(struct metric_list *list,
		      bool (*wanted)(const struct metric *metric, const char *pattern),
		      const char *pattern, struct notes *names, struct pmcctl_error *err);

/*
 * Tries @name in @list, which is loaded and empty and stays so. False if there is no such
 * metric.
 */
bool metric_info_get(struct metric_list *list, const char *name, struct metric_info *info);
void metric_info_free(struct metric_info *info);

#endif /* PMCCTL_METRIC_INFO_H */
