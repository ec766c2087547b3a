/* SPDX-License-Identifier: GPL-2.0 */
/* Cgroups of version 2, by the names that perf's users give them: paths below the mount. */
#ifndef PMCCTL_CGROUP_H
#define PMCCTL_CGROUP_H

#include "base/error.h"

/* Each name once, in the order given. NULL stands for all tasks. All zeros is the empty list. */
struct cgroup_list {
	char **names;
	size_t nr;
};

void cgroup_list_free(struct cgroup_list *list);
/* Returns the index of @name, which must exist or be NULL; or -1. */
int cgroup_list_add(struct cgroup_list *list, const char *name, struct pmcctl_error *err);
/* Adds comma-separated names, and the cgroups that match those that are regular expressions. */
int cgroup_list_expand(struct cgroup_list *list, const char *patterns, struct pmcctl_error *err);

/* A descriptor of the cgroup's directory, or -1. */
int cgroup_open_by_name(const char *name, struct pmcctl_error *err);

#endif /* PMCCTL_CGROUP_H */
