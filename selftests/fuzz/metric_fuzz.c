// SPDX-License-Identifier: GPL-2.0
/* A user's file of metrics, and each of its formulas and thresholds. */
#include <math.h>

#include "base/count.h"
#include "fuzz.h"
#include "metric/formula.h"

static void check_result(struct formula *formula)
{
	static const double inputs[METRIC_MAX_INPUTS] = { 3, 0x1p64, 0, 1, 3, 1e9, 7, 0x1p48 };
	static const double variables[NR_VARIABLES] = { 0, 1e-9, 3e9, NAN, 2 };
	double result;

	if (formula_evaluate(formula, inputs, variables, &result) != COUNT_UNDEFINED)
		assert(isfinite(result));
	formula_free(formula);
}

static void check_metric(const struct metric_definitions *defs, const struct metric *metric)
{
	const struct formula_context context = { .defs = defs, .smt = true };
	struct pmcctl_error err = {};
	struct formula formula;

	if (formula_compile(&context, metric, &formula, &err))
		check_refusal(&err);
	else
		check_result(&formula);
	if (!metric->threshold)
		return;
	if (formula_compile_threshold(&context, metric, &formula, &err))
		check_refusal(&err);
	else
		check_result(&formula);
}

void fuzz_one(const struct target *target, char *text, size_t size)
{
	struct pmcctl_error err = {};
	struct metric_definitions defs = { .pmu = target->pmus };

	if (strlen(text) != size)
		return;
	if (metric_definitions_parse(&defs, METRIC_USER, "input", text, &err)) {
		check_refusal(&err);
	} else {
		for (size_t i = 0; i < defs.nr; i++)
			check_metric(&defs, defs.metrics[i]);
	}
	metric_definitions_free(&defs);
}
