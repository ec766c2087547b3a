// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "machine.h"
#include "use.h"

/* More than the arithmetic can be off, for a share that is exactly 0 or 100 */
#define ROUNDING 1e-9

void metric_use_free(struct metric_use *use)
{
	formula_free(&use->threshold);
	formula_free(&use->formula);
	free(use->tags);
}

/* Only a user's formula may be negative, since it may well be a difference. */
static bool is_in_range(const struct metric *metric, double value)
{
	if (metric_is_percent(metric))
		return is_percentage(value, ROUNDING);
	return value >= -ROUNDING || metric->source == METRIC_USER;
}

static void find_variables(const struct formula *formula, u64 elapsed_ns, u64 enabled_ns,
			   double variables[NR_VARIABLES])
{
	unsigned int variable;

	pmc_for_each_bit(variable, formula_variables(formula)) {
		if (variable == VARIABLE_ELAPSED)
			variables[variable] = elapsed_ns ? (double)elapsed_ns / 1e9 : NAN;
		else if (variable == VARIABLE_ENABLED)
			variables[variable] = (double)enabled_ns / 1e9;
		else
			variables[variable] = machine_variable(variable);
	}
}

static bool ran_for_less(const struct count *a, const struct count *b)
{
	return (double)a->running_ns * (double)b->enabled_ns <
	       (double)b->running_ns * (double)a->enabled_ns;
}

/*
 * Moves each input by its margin, both ways since a min() or a max() may hide one,
 * and adds up the effects. That is the worst case: inputs do not err independently.
 */
static double find_margin(const struct formula *formula, const struct count *inputs, double *values,
			  const double *variables, double result)
{
	double margin = 0;

	for (u32 i = 0; i < formula->nr_inputs; i++) {
		const double value = values[i];
		double above = NAN, below = NAN;

		if (inputs[i].margin == 0)
			continue;
		if (isnan(inputs[i].margin))
			return NAN;
		values[i] = value + inputs[i].margin;
		formula_evaluate(formula, values, variables, &above);
		values[i] = fmax(value - inputs[i].margin, 0);
		formula_evaluate(formula, values, variables, &below);
		values[i] = value;
		if (isnan(above) || isnan(below))
			return NAN;
		margin += fmax(fabs(above - result), fabs(below - result));
	}
	return margin;
}

double metric_evaluate(const struct metric_use *use, const struct count *inputs, u64 elapsed_ns,
		       struct count *status)
{
	const u32 harmless = COUNT_ESTIMATED | PMCMOD_COUNT_YIELDED | PMCMOD_COUNT_INTERRUPTED;
	double values[METRIC_MAX_INPUTS], variables[NR_VARIABLES], result = 0;
	const struct count *briefest = inputs;
	u32 flags = 0;

	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		values[i] = (double)inputs[i].value;
		flags |= inputs[i].flags;
		if (ran_for_less(&inputs[i], briefest))
			briefest = &inputs[i];
	}
	*status = (struct count){ .enabled_ns = briefest->enabled_ns,
				  .running_ns = briefest->running_ns,
				  .flags = flags | use->formula.flags };
	if (flags & ~harmless) {
		status->flags |= COUNT_WITHHELD;
		return 0;
	}
	find_variables(&use->formula, elapsed_ns, briefest->enabled_ns, variables);
	status->flags |= formula_evaluate(&use->formula, values, variables, &result);
	if (!is_in_range(use->metric, result))
		status->flags |= COUNT_INCONSISTENT;
	status->margin = find_margin(&use->formula, inputs, values, variables, result);
	return result;
}

/* Whether both count the same CPUs in the same modes */
static bool have_one_scope(const struct metric_use *a, const struct metric_use *b)
{
	return a->pmu == b->pmu && !strcmp(a->modifiers, b->modifiers);
}

bool metric_threshold_names(const struct metric_use *use, u32 index, const struct metric_use *other)
{
	/* Our own frontend_bound is a percentage, where Linux's of that name is a fraction. */
	const bool same_kind = use->metric->source == other->metric->source ||
			       use->metric->source == METRIC_USER ||
			       (metric_is_vendors(use->metric) && metric_is_vendors(other->metric));

	return same_kind && have_one_scope(use, other) &&
	       !strcasecmp(use->threshold.inputs[index], other->metric->name);
}

enum metric_verdict metric_check_threshold(const struct metric_use *use, const double *values)
{
	double variables[NR_VARIABLES], result;

	if (!use->threshold.nr_steps)
		return METRIC_UNDECIDED;
	for (enum formula_variable variable = 0; variable < NR_VARIABLES; variable++)
		variables[variable] = formula_variables(&use->threshold) & BIT(variable)
					      ? machine_variable(variable)
					      : NAN;
	if (formula_evaluate(&use->threshold, values, variables, &result))
		return METRIC_UNDECIDED;
	return result != 0 ? METRIC_OVER : METRIC_UNDER;
}

bool metrics_share_level(const struct metric_use *a, const struct metric_use *b)
{
	return a->level_size && b->level_size && a->metric->source == b->metric->source &&
	       !strcmp(a->metric->shares, b->metric->shares) && have_one_scope(a, b);
}

void metric_level_add(struct metric_level *level, double value, const struct count *status)
{
	if (!count_has_value(status))
		return;
	level->sum += value;
	level->nr++;
	level->out_of_range |= !is_percentage(value, METRIC_TOLERANCE);
}

void metric_level_check(const struct metric_level *level, const struct metric_use *use,
			struct count *status)
{
	const double excess = level->sum - 100;
	/* While shares are missing, only too much is a contradiction. */
	const double error = level->nr == use->level_size ? fabs(excess) : excess;

	if (count_has_value(status) && (level->out_of_range || error > METRIC_TOLERANCE))
		status->flags |= COUNT_INCONSISTENT;
}
