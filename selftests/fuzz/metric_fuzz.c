// SPDX-License-Identifier: GPL-2.0
/* A file of metrics, and each of its formulas. */
#include <math.h>

#include "base/count.h"
#include "fuzz.h"
#include "metric/metric.h"

static void check_metric(const struct metric_definitions *defs, const struct metric *metric,
			 const struct target_pmu *pmu)
{
	static const double inputs[METRIC_MAX_INPUTS] = { 3, 0x1p64, 0, 1, 3, 1e9, 7, 0x1p48 };
	struct pmcctl_error err = {};
	struct formula formula;
	double result;

	if (formula_compile(defs, metric, pmu, &formula, &err))
		check_refusal(&err);
	else if (formula_evaluate(&formula, inputs, &result) != COUNT_UNDEFINED)
		assert(isfinite(result));
}

void fuzz_one(const struct target *target, char *text, size_t size)
{
	struct pmcctl_error err = {};
	struct metric_definitions defs = {};

	if (strlen(text) != size)
		return;
	if (metric_definitions_parse(&defs, "input", text, &err)) {
		check_refusal(&err);
	} else {
		for (size_t i = 0; i < defs.nr; i++)
			check_metric(&defs, &defs.metrics[i], &target->pmus[0]);
	}
	metric_definitions_free(&defs);
}
