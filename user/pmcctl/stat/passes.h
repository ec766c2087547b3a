/* SPDX-License-Identifier: GPL-2.0 */
/* What stat is to count, and in which passes. */
#ifndef PMCCTL_STAT_PASSES_H
#define PMCCTL_STAT_PASSES_H

#include "cgroups.h"
#include "pack/subset.h"

struct passes {
	struct event_list events;
	struct metric_list metrics;
	/*
	 * The number of tags that are shown. The next tag, if any, is the instruction count by
	 * which passes are compared.
	 */
	unsigned int nr_shown;
	unsigned int first_tree_tag; /* from this on, events serve only the top-down tree */
	struct foreign_rows foreign;
	struct cgroups cgroups;
	bool has_defaults;
	struct subset *subsets; /* of the events, one for each pass */
	size_t nr;
};

/* The caller frees @passes even on failure. */
int passes_make(struct passes *passes, struct cli *cli, struct stat_options *options,
		const struct target *target);
/* A level for --drill to measure: on each core type, the children of a parent, if that is set */
struct tree_level {
	unsigned int depth;
	const char *parents[PMCMOD_MAX_PMUS];
};

int passes_make_level(struct passes *passes, struct cli *cli, const struct stat_options *options,
		      const struct target *target, const struct tree_level *level);
/* Frees @passes, and moves @next into its place. */
void passes_replace(struct passes *passes, const struct passes *next);
void passes_free(struct passes *passes);
/*
 * Adds the subjects to @results. The events come first, so that an event's tag is the index of
 * its subject. The foreign rows follow, and then the metrics.
 */
int passes_fill_results(const struct passes *passes, struct results *results,
			struct pmcctl_error *err);

#endif /* PMCCTL_STAT_PASSES_H */
