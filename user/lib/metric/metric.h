/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics in events/metrics, and their formulas for one core type. */
#ifndef PMCCTL_METRIC_H
#define PMCCTL_METRIC_H

#include "target/target.h"

#define METRIC_MAX_INPUTS 8
#define METRIC_MAX_STEPS  64
#define METRIC_NAME_LEN	  64

struct metric_line {
	const char *cores;
	const char *text;
};

struct metric {
	const char *name;
	const char *unit;  /* "count", "percent" or "ratio" */
	const char *group; /* or NULL */
	const char *description;
	size_t first; /* its formulas, in the book's lines */
	size_t nr;
};

/* All zeros is the empty book. */
struct metric_book {
	struct metric *metrics;
	size_t nr;
	struct metric_line *lines;
	size_t nr_lines;
	struct metric_line *families; /* the text is the family's name */
	size_t nr_families;
	char **texts;
	size_t nr_texts;
};

enum formula_op {
	FORMULA_NUMBER,
	FORMULA_INPUT,
	FORMULA_ADD,
	FORMULA_SUBTRACT,
	FORMULA_MULTIPLY,
	FORMULA_DIVIDE,
	FORMULA_MAX,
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

/* The caller frees @book even if these fail. */
int metric_book_load(struct metric_book *book, struct pmcctl_error *err);
int metric_book_parse(struct metric_book *book, const char *path, const char *text,
		      struct pmcctl_error *err);
void metric_book_free(struct metric_book *book);

/* Letter case never matters. */
const struct metric *metric_find(const struct metric_book *book, const char *name);
/* Whether @name is in @cores, or in a family that @cores names. */
bool metric_cores_have(const struct metric_book *book, const char *cores, const char *name);
/* The first of its formulas that is for @pmu, or NULL. */
const struct metric_line *metric_line_for(const struct metric_book *book,
					  const struct metric *metric,
					  const struct target_pmu *pmu);

int formula_compile(const struct metric_book *book, const struct metric *metric,
		    const struct target_pmu *pmu, struct formula *formula,
		    struct pmcctl_error *err);
/* False if it divides by zero. */
bool formula_evaluate(const struct formula *formula, const double *inputs, double *result);

#endif /* PMCCTL_METRIC_H */
