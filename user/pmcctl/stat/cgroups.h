/* SPDX-License-Identifier: GPL-2.0 */
/* -G and --for-each-cgroup: which of stat's events count in which cgroup. */
#ifndef PMCCTL_STAT_CGROUPS_H
#define PMCCTL_STAT_CGROUPS_H

#include "client/cgroup.h"
#include "foreign.h"

/* A zeroed struct has no cgroups. */
struct cgroups {
	struct cgroup_list list;
	size_t *by_subject; /* the index of each event's cgroup; NULL if all count in each */
};

/* Lists the cgroups of -G or --for-each-cgroup, and decides which events count in each. */
int cgroups_assign(struct cgroups *cgroups, const struct stat_options *options,
		   const struct foreign_rows *foreign, struct pmcctl_error *err);
void cgroups_free(struct cgroups *cgroups);

static inline bool cgroups_count(const struct cgroups *cgroups, size_t subject, size_t cgroup)
{
	return !cgroups->by_subject || cgroups->by_subject[subject] == cgroup;
}

#endif /* PMCCTL_STAT_CGROUPS_H */
