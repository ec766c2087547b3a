/* SPDX-License-Identifier: GPL-2.0 */
/* The top-down tree: which metrics divide which. */
#ifndef PMCCTL_METRIC_TREE_H
#define PMCCTL_METRIC_TREE_H

#include "list.h"

/* Deeper than any vendor's tree */
#define TREE_MAX_DEPTH 8

/*
 * Adds the nodes down to the level @depth, each followed by those that divide it,
 * for each core type that has a tree. A node that cannot be had here gets a note.
 */
int metric_list_add_tree(struct metric_list *list, unsigned int depth, struct notes *notes,
			 struct pmcctl_error *err);
/* Adds the nodes on the level @depth that divide @parent, on one core type. There may be none. */
int metric_list_add_children(struct metric_list *list, unsigned int pmu, const char *parent,
			     unsigned int depth, struct notes *notes, struct pmcctl_error *err);

/*
 * The event that finds the code behind @use, one that can be counted here. It lasts as
 * @list does.
 */
const char *metric_sample_event(struct metric_list *list, const struct metric_use *use);

#endif /* PMCCTL_METRIC_TREE_H */
