/* SPDX-License-Identifier: GPL-2.0 */
/* A metric's formula for one core type. */
#ifndef PMCCTL_METRIC_H
#define PMCCTL_METRIC_H

#include "catalog/metrics.h"

#define METRIC_MAX_INPUTS 8
#define METRIC_MAX_STEPS  64
#define METRIC_NAME_LEN	  64

/*
 * How many points a percentage may be off before it spoils the metrics around it.
 * Events that count at different stages of a pipeline never agree exactly, and
 * perf's validation of its own metrics allows as much.
 */
#define METRIC_TOLERANCE 5

enum formula_op {
	FORMULA_NUMBER,
	FORMULA_INPUT,
	FORMULA_ADD,
	FORMULA_SUBTRACT,
	FORMULA_MULTIPLY,
	FORMULA_DIVIDE,
	FORMULA_MAX,
	FORMULA_PERCENT, /* checks the range of a percentage that another metric uses */
};

/* In postfix order, with the metrics that it names written out. Unused bytes are zero. */
struct formula {
	struct {
		enum formula_op op;
		u32 operand; /* the number, or the input's index */
	} steps[METRIC_MAX_STEPS];
	char inputs[METRIC_MAX_INPUTS][METRIC_NAME_LEN];
	u32 nr_steps;
	u32 nr_inputs;
	u32 flags; /* enum count_flag, for every result */
};

int formula_compile(const struct metric_definitions *defs, const struct metric *metric,
		    const struct target_pmu *pmu, struct formula *formula,
		    struct pmcctl_error *err);
/* Returns 0, COUNT_INCONSISTENT, or COUNT_UNDEFINED and no result if it divides by zero. */
u32 formula_evaluate(const struct formula *formula, const double *inputs, double *result);

static inline bool is_percentage(double value, double tolerance)
{
	return value >= -tolerance && value <= 100 + tolerance;
}

#endif /* PMCCTL_METRIC_H */
