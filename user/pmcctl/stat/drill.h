/* SPDX-License-Identifier: GPL-2.0 */
/* stat --drill: measures the top-down tree a level at a time, along the path to the bottleneck. */
#ifndef PMCCTL_STAT_DRILL_H
#define PMCCTL_STAT_DRILL_H

#include "../output/tree.h"

/* The end so far of one core type's path */
struct drill_path {
	size_t node; /* its index in the tree, plus one; 0 if there is no path */
	bool has_ended;
	char sample[EVENT_MAX_INPUT + 1];
};

/* What the levels so far have shown. It starts zeroed. */
struct drill {
	struct tree tree;
	struct drill_path paths[PMCMOD_MAX_PMUS];
	unsigned int depth; /* how many levels are in @tree */
	bool has_results;   /* the current results are in @tree */
	bool reached_end;   /* the drill was not cut short */
	json_t *counts;	    /* the rows of all levels, if JSON is wanted */
	json_t *metrics;
	struct spread elapsed; /* the passes' means */
	struct spread user_instructions;
};

struct measurement;

/*
 * Adds a fully measured level to the tree. Returns 1 if the passes are now those of the next
 * level, 0 if there is none, or -1.
 */
int drill_down(struct measurement *m);
/* Adds the last level to the tree if it is not there yet, and prepares the output. */
int drill_end(struct measurement *m);
void drill_free(struct drill *drill);

#endif /* PMCCTL_STAT_DRILL_H */
