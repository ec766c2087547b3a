/* SPDX-License-Identifier: GPL-2.0 */
/* A metric's formula, compiled for one core type. docs/metrics.md describes the language. */
#ifndef PMCCTL_METRIC_FORMULA_H
#define PMCCTL_METRIC_FORMULA_H

#include "catalog/metrics.h"

#define METRIC_MAX_INPUTS PMCMOD_MAX_SESSION_EVENTS
#define FORMULA_MAX_STEPS 65536

/*
 * How many points a percentage may be off before it spoils the metrics around it.
 * Events that count at different stages of a pipeline never agree exactly, and
 * perf's validation of its own metrics allows as much.
 */
#define METRIC_TOLERANCE 5

/* The values that a formula gets when it is evaluated, and not when it is compiled */
enum formula_variable {
	VARIABLE_ELAPSED, /* seconds of wall time */
	VARIABLE_ENABLED, /* seconds of the CPUs or tasks that were counted, added up */
	VARIABLE_NOMINAL_HZ,
	VARIABLE_CPUS,
	VARIABLE_CPUS_ONLINE,
	VARIABLE_CORES,
	VARIABLE_DIES,
	VARIABLE_PACKAGES,
	VARIABLE_NODES,
	NR_VARIABLES
};

/*
 * The operations are ordered by how many operands they take. A change to this enum or to
 * enum formula_variable needs a new METRIC_STORE_VERSION.
 */
enum formula_op {
	FORMULA_NUMBER,
	FORMULA_INPUT,
	FORMULA_VARIABLE,

	FORMULA_PERCENT, /* checks the range of a percentage that another metric uses */

	FORMULA_ADD,
	FORMULA_SUBTRACT,
	FORMULA_MULTIPLY,
	FORMULA_DIVIDE,
	FORMULA_MODULO,
	FORMULA_RATIO, /* a division that gives 0 for a divisor of 0 */
	FORMULA_MIN,
	FORMULA_MAX,
	FORMULA_LESS,
	FORMULA_GREATER,
	FORMULA_AT_MOST,
	FORMULA_AT_LEAST,
	FORMULA_AND,
	FORMULA_OR,
	FORMULA_XOR,

	FORMULA_SELECT, /* the first operand if the second is not 0, else the third */
	NR_FORMULA_OPS
};

static inline unsigned int formula_nr_operands(enum formula_op op)
{
	return (op >= FORMULA_PERCENT) + (op >= FORMULA_ADD) + (op >= FORMULA_SELECT);
}

struct formula_step {
	enum formula_op op;
	u32 operands[3]; /* earlier steps; or first, the index of the input or variable */
	double number;
};

/* Each step gives a value, and the last gives the result. All zeros is no formula. */
struct formula {
	struct formula_step *steps;
	double *values; /* room for those of one evaluation */
	u32 nr_steps;
	char **inputs; /* events, as -e takes them */
	u32 nr_inputs;
	u32 flags; /* enum count_flag, for every result */
};

/* What decides the conditions of a formula, so that only the events that it needs are counted */
struct formula_context {
	const struct metric_definitions *defs;
	bool smt;
	bool core_wide; /* all the threads of each core are counted */
	bool counts_cpus;
	bool has_pmem;
	bool (*has_event)(const struct formula_context *context, const char *event); /* or NULL */
	void *data; /* for has_event() */
};

/* Compiles @metric, with the metrics that it names inlined. The result is scaled for display. */
int formula_compile(const struct formula_context *context, const struct metric *metric,
		    struct formula *formula, struct pmcctl_error *err);
/* The inputs of a threshold are metrics, as their formulas give them: without their scale. */
int formula_compile_threshold(const struct formula_context *context, const struct metric *metric,
			      struct formula *formula, struct pmcctl_error *err);
/* Checks the syntax of @metric's formula and threshold, taking every name in them for an event. */
int formula_check(const struct metric *metric, struct pmcctl_error *err);
void formula_free(struct formula *formula);
bool formula_equal(const struct formula *a, const struct formula *b);
/* The index of @name among the inputs, where it is added if need be; or -1. */
int formula_add_input(struct formula *formula, const char *name, struct pmcctl_error *err);
/* Drops the steps and inputs that the step @result does not depend on, and makes it the last. */
int formula_prune(struct formula *formula, u32 result, struct pmcctl_error *err);

/* A value that is not known, such as that of a division by zero, is NaN. */
double formula_apply(enum formula_op op, const double *operands);
/* Returns 0, COUNT_INCONSISTENT, or COUNT_UNDEFINED and no result. */
u32 formula_evaluate(const struct formula *formula, const double *inputs,
		     const double variables[NR_VARIABLES], double *result);
/* The variables that @formula uses, as a mask of enum formula_variable */
u32 formula_variables(const struct formula *formula);

static inline bool is_percentage(double value, double tolerance)
{
	return value >= -tolerance && value <= 100 + tolerance;
}

#endif /* PMCCTL_METRIC_FORMULA_H */
