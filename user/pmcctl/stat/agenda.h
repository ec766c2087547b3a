/* SPDX-License-Identifier: GPL-2.0 */
/* What stat is to count, and in which passes. */
#ifndef PMCCTL_STAT_AGENDA_H
#define PMCCTL_STAT_AGENDA_H

#include "options.h"
#include "pack/subset.h"

/* An event of -d that cannot be counted here */
struct lack {
	const char *name;
	struct pmcctl_error why;
};

struct agenda {
	struct event_list events;
	struct metric_list metrics;
	unsigned int nr_shown; /* a tag past these is the yardstick that passes are compared by */
	struct lack *lacks;
	size_t nr_lacks;
	struct subset *passes;
	size_t nr_passes;
};

/* The caller frees @agenda even on failure. */
int agenda_make(struct agenda *agenda, struct cli *cli, struct stat_options *options,
		const struct target *target);
void agenda_free(struct agenda *agenda);
/* The events come first, so that a tag is the index of its subject. */
int agenda_fill_results(const struct agenda *agenda, struct results *results,
			struct pmcctl_error *err);

#endif /* PMCCTL_STAT_AGENDA_H */
