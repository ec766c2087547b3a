/* SPDX-License-Identifier: GPL-2.0 */
/* The top-down tree with its measured values, and its picture. */
#ifndef PMCCTL_OUTPUT_TREE_H
#define PMCCTL_OUTPUT_TREE_H

#include "output.h"

/*
 * A node has copies of its names and values, because --drill keeps nodes after it has freed the
 * results that they came from.
 */
struct tree_node {
	char name[METRIC_MAX_NAME + 1];
	char parent[METRIC_MAX_NAME + 1]; /* "" on level 1 */
	int pmu;			  /* -1 for all core types */
	unsigned int depth;
	bool is_percent;
	double value;
	double unscaled; /* as thresholds see it */
	double share;	 /* of the whole, in percent; NAN if it is not known */
	struct count count;
	const char *note; /* a constant, or NULL */
	enum metric_verdict verdict;
};

/* All zeros is the empty tree. The nodes are in the order in which they were added. */
struct tree {
	struct tree_node *nodes;
	size_t nr;
	char whole[METRIC_MAX_NAME + 1]; /* what the shares are of, unless they are percentages */
};

/* Adds the nodes among the rows from @first on that have its group and cgroup. */
int tree_add_rows(struct tree *tree, const struct results *results, const struct row *first,
		  struct pmcctl_error *err);
void tree_free(struct tree *tree);

/*
 * Returns the largest child of @parent that is over its threshold, or NULL. With a NULL
 * @parent, it chooses among the nodes of level 1.
 */
const struct tree_node *tree_follow(const struct tree *tree, int pmu,
				    const struct tree_node *parent);

void tree_print(FILE *out, struct output *output, const struct tree *tree,
		const struct target *target);
/* Prints a tree for each place of @results that has top-down nodes. */
void print_trees(FILE *out, struct output *output, const struct results *results);

#endif /* PMCCTL_OUTPUT_TREE_H */
