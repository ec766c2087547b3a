/* SPDX-License-Identifier: GPL-2.0 */
/* A metric that is being measured, and its value for some counts. */
#ifndef PMCCTL_METRIC_USE_H
#define PMCCTL_METRIC_USE_H

#include "base/count.h"
#include "formula.h"

#define METRIC_MAX_MODIFIERS 8
#define METRIC_LABEL_LEN     (METRIC_MAX_NAME + 32)

/* Where a hybrid CPU's core types differ in formula or events, each has a use of its own. */
struct metric_use {
	const struct metric *metric;
	char label[METRIC_LABEL_LEN];
	char modifiers[METRIC_MAX_MODIFIERS + 1];
	int pmu; /* the core type's index, or -1 for all */
	struct formula formula;
	unsigned int *tags;	  /* of the formula's inputs, of which there is at least one */
	struct formula threshold; /* it has no steps if the metric has none */
	unsigned int level_size;  /* how many shares make its whole on this core type, or 0 */
	unsigned int depth;	  /* its level in the top-down tree that was asked for, or 0 */
	bool serves_tree;	  /* as a node, or for a node's threshold or share */
};

void metric_use_free(struct metric_use *use);

/*
 * Returns the metric's value. @status gets the flags of all @inputs, and if those allow no
 * value, the result is meaningless. @elapsed_ns is the wall time in which the inputs were
 * counted, or 0.
 */
double metric_evaluate(const struct metric_use *use, const struct count *inputs, u64 elapsed_ns,
		       struct count *status);

enum metric_verdict {
	METRIC_UNDECIDED, /* it has no threshold, or that needs a metric without a value */
	METRIC_UNDER,
	METRIC_OVER,
};

/* Whether @other is the metric that the input @index of @use's threshold names */
bool metric_threshold_names(const struct metric_use *use, u32 index,
			    const struct metric_use *other);
/* Evaluates the threshold. @values are its inputs, without their scale; NaN for a missing one. */
enum metric_verdict metric_check_threshold(const struct metric_use *use, const double *values);

/* The results so far of the metrics that divide one whole, such as a top-down level */
struct metric_level {
	double sum;
	unsigned int nr;
	bool out_of_range;
};

bool metrics_share_level(const struct metric_use *a, const struct metric_use *b);
/* Adds a result of metric_evaluate(). Start from all zeros. */
void metric_level_add(struct metric_level *level, double value, const struct count *status);
/* Adds to the @status of @use, one of the shares, what all of them together show. */
void metric_level_check(const struct metric_level *level, const struct metric_use *use,
			struct count *status);

#endif /* PMCCTL_METRIC_USE_H */
