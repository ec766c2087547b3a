// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cgroups.h"

void cgroups_free(struct cgroups *cgroups)
{
	cgroup_list_free(&cgroups->list);
	free(cgroups->by_subject);
}

/* Returns the cgroup's index in the list, or -1. An empty name stands for all tasks. */
static int add_cgroup(struct cgroups *cgroups, const struct qualifier *name,
		      struct pmcctl_error *err)
{
	return cgroup_list_add(&cgroups->list, *name->text ? name->text : NULL, err);
}

/*
 * perf's rule: the first cgroup goes to the first event, and so on. A single one goes
 * to all events before it. An event without one is counted in all tasks.
 */
static int choose(struct cgroups *cgroups, const struct qualifiers *names, size_t position,
		  size_t source, struct pmcctl_error *err)
{
	const struct qualifier *name = &names->all[names->nr == 1 ? 0 : position];

	if (names->nr > 1 && position >= names->nr)
		return cgroup_list_add(&cgroups->list, NULL, err);
	if (source < name->nr_sources)
		return add_cgroup(cgroups, name, err);
	if (!position || names->nr > 1)
		return error_set(err, PMCMOD_REASON_USAGE, "the cgroup '%s' must follow its event",
				 name->text);
	return cgroup_list_add(&cgroups->list, NULL, err);
}

static int assign_in_order(struct cgroups *cgroups, const struct stat_options *options,
			   const struct foreign_rows *foreign, struct pmcctl_error *err)
{
	const struct event_source *sources = options->events.sources;
	const unsigned int nr_tags = sources[options->events.nr_sources - 1].end.nr_tags;
	const size_t nr = nr_tags + foreign->nr;
	size_t source = 0, row = 0;
	unsigned int tag = 0;

	if (options->cgroups.nr > nr)
		return error_set(
			err, PMCMOD_REASON_USAGE,
			"-G has more cgroups than there are events; --for-each-cgroup counts all in each");
	cgroups->by_subject = calloc(nr, sizeof(*cgroups->by_subject));
	if (!cgroups->by_subject)
		return error_nomem(err);
	for (size_t position = 0; position < nr; position++) {
		const bool is_foreign = row < foreign->nr && foreign->rows[row].before <= tag;
		int index;

		while (!is_foreign && tag >= sources[source].end.nr_tags)
			source++;
		index = choose(cgroups, &options->cgroups, position,
			       is_foreign ? foreign->rows[row].source : source, err);
		if (index < 0)
			return -1;
		if (is_foreign)
			cgroups->by_subject[nr_tags + row++] = index;
		else
			cgroups->by_subject[tag++] = index;
	}
	return 0;
}

int cgroups_assign(struct cgroups *cgroups, const struct stat_options *options,
		   const struct foreign_rows *foreign, struct pmcctl_error *err)
{
	const struct qualifier *first = options->cgroups.all;

	if (options->each_cgroup)
		return cgroup_list_expand(&cgroups->list, options->each_cgroup, err);
	if (!options->cgroups.nr)
		return 0;
	/* perf takes no -G before the events, so there it can only mean all of them. */
	if (options->cgroups.nr == 1 &&
	    (!first->nr_sources || first->nr_sources == options->events.nr_sources))
		return add_cgroup(cgroups, first, err) < 0 ? -1 : 0;
	if (!options->events.nr_sources || options->metrics.nr_sources || options->detail)
		return error_set(
			err, PMCMOD_REASON_USAGE,
			"-G gives each event of -e a cgroup of its own; --for-each-cgroup counts all in each");
	return assign_in_order(cgroups, options, foreign, err);
}
