// SPDX-License-Identifier: GPL-2.0
/* Compiled formulas: their inputs and their evaluation. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/count.h"
#include "formula.h"

void formula_free(struct formula *formula)
{
	for (u32 i = 0; i < formula->nr_inputs; i++)
		free(formula->inputs[i]);
	free(formula->inputs);
	free(formula->values);
	free(formula->steps);
	*formula = (struct formula){};
}

bool formula_equal(const struct formula *a, const struct formula *b)
{
	if (a->nr_steps != b->nr_steps || a->nr_inputs != b->nr_inputs || a->flags != b->flags)
		return false;
	for (u32 i = 0; i < a->nr_inputs; i++) {
		if (strcasecmp(a->inputs[i], b->inputs[i]) != 0)
			return false;
	}
	for (u32 i = 0; i < a->nr_steps; i++) {
		const struct formula_step *x = &a->steps[i], *y = &b->steps[i];

		if (x->op != y->op || x->number != y->number ||
		    memcmp(x->operands, y->operands, sizeof(x->operands)) != 0)
			return false;
	}
	return true;
}

int formula_add_input(struct formula *formula, const char *name, struct pmcctl_error *err)
{
	char **inputs;

	for (u32 i = 0; i < formula->nr_inputs; i++) {
		if (!strcasecmp(formula->inputs[i], name))
			return (int)i;
	}
	if (formula->nr_inputs == METRIC_MAX_INPUTS)
		return error_set(err, PMCMOD_REASON_INVALID, "a formula may name %d events at most",
				 METRIC_MAX_INPUTS);
	inputs = reallocarray(formula->inputs, formula->nr_inputs + 1, sizeof(*inputs));
	if (!inputs)
		return error_nomem(err);
	formula->inputs = inputs;
	inputs[formula->nr_inputs] = strdup(name);
	return inputs[formula->nr_inputs] ? (int)formula->nr_inputs++ : error_nomem(err);
}

/* @kept has a zero for each step, and gets a one for each that @result depends on. */
static void mark_needed(const struct formula *formula, u32 result, u32 *kept)
{
	kept[result] = 1;
	for (u32 i = result + 1; i--;) {
		const struct formula_step *step = &formula->steps[i];

		for (unsigned int j = 0; kept[i] && j < formula_nr_operands(step->op); j++)
			kept[step->operands[j]] = 1;
	}
}

/* Copies the marked steps, and replaces each mark in @kept by the step's new index. */
static int copy_needed(const struct formula *from, u32 *kept, struct formula *to,
		       struct pmcctl_error *err)
{
	for (u32 i = 0; i < from->nr_steps; i++) {
		struct formula_step step = from->steps[i];

		if (!kept[i])
			continue;
		for (unsigned int j = 0; j < formula_nr_operands(step.op); j++)
			step.operands[j] = kept[step.operands[j]];
		if (step.op == FORMULA_INPUT) {
			const int index =
				formula_add_input(to, from->inputs[step.operands[0]], err);

			if (index < 0)
				return -1;
			step.operands[0] = index;
		}
		kept[i] = to->nr_steps;
		to->steps[to->nr_steps++] = step;
	}
	return 0;
}

int formula_prune(struct formula *formula, u32 result, struct pmcctl_error *err)
{
	u32 *kept = calloc(formula->nr_steps, sizeof(*kept));
	struct formula pruned = {
		.steps = calloc(result + 1, sizeof(*pruned.steps)),
		.values = calloc(result + 1, sizeof(*pruned.values)),
		.flags = formula->flags,
	};
	int ret;

	if (kept && pruned.steps && pruned.values) {
		mark_needed(formula, result, kept);
		ret = copy_needed(formula, kept, &pruned, err);
	} else {
		ret = error_nomem(err);
	}
	free(kept);
	formula_free(formula);
	*formula = pruned;
	return ret;
}

static bool is_true(double value)
{
	return !isnan(value) && value != 0;
}

static double apply_binary(enum formula_op op, double a, double b)
{
	switch (op) {
	case FORMULA_ADD:
		return a + b;
	case FORMULA_SUBTRACT:
		return a - b;
	case FORMULA_MULTIPLY:
		return a * b;
	case FORMULA_DIVIDE:
		return a / b;
	case FORMULA_MODULO:
		return fmod(trunc(a), trunc(b));
	case FORMULA_RATIO:
		return b == 0 ? 0 : a / b;
	case FORMULA_MIN:
		return fmin(a, b);
	case FORMULA_MAX:
		return fmax(a, b);
	case FORMULA_LESS:
		return a < b;
	case FORMULA_GREATER:
		return a > b;
	case FORMULA_AT_MOST:
		return a <= b;
	case FORMULA_AT_LEAST:
		return a >= b;
	case FORMULA_AND:
		return is_true(a) && is_true(b);
	case FORMULA_OR:
		return is_true(a) || is_true(b);
	default:
		return is_true(a) != is_true(b);
	}
}

double formula_apply(enum formula_op op, const double *operands)
{
	const double a = operands[0], b = operands[1];
	double result;

	if (op == FORMULA_PERCENT)
		return a;
	if (op == FORMULA_SELECT) {
		if (isnan(b))
			return b;
		return b != 0 ? a : operands[2];
	}
	/*
	 * One known operand can decide AND and OR. Every other operation passes a NaN on,
	 * even max(), whose fmax() would hide it.
	 */
	if (op == FORMULA_AND && (a == 0 || b == 0))
		return 0;
	if (op == FORMULA_OR && (is_true(a) || is_true(b)))
		return 1;
	if (isnan(a) || isnan(b))
		return NAN;
	result = apply_binary(op, a, b);
	return isfinite(result) ? result : NAN;
}

u32 formula_evaluate(const struct formula *formula, const double *inputs,
		     const double variables[NR_VARIABLES], double *result)
{
	double *values = formula->values;
	u32 flags = 0;

	for (u32 i = 0; i < formula->nr_steps; i++) {
		const struct formula_step *step = &formula->steps[i];
		double operands[ARRAY_SIZE(step->operands)] = {};

		for (unsigned int j = 0; j < formula_nr_operands(step->op); j++)
			operands[j] = values[step->operands[j]];
		if (step->op == FORMULA_NUMBER)
			values[i] = step->number;
		else if (step->op == FORMULA_INPUT)
			values[i] = inputs[step->operands[0]];
		else if (step->op == FORMULA_VARIABLE)
			values[i] = variables[step->operands[0]];
		else
			values[i] = formula_apply(step->op, operands);
		if (step->op == FORMULA_PERCENT && !isnan(values[i]) &&
		    !is_percentage(values[i], METRIC_TOLERANCE))
			flags |= COUNT_INCONSISTENT;
	}
	if (isnan(values[formula->nr_steps - 1]))
		return COUNT_UNDEFINED;
	/* Adding 0 turns -0 into 0. */
	*result = values[formula->nr_steps - 1] + 0.0;
	return flags;
}

u32 formula_variables(const struct formula *formula)
{
	u32 variables = 0;

	for (u32 i = 0; i < formula->nr_steps; i++) {
		if (formula->steps[i].op == FORMULA_VARIABLE)
			variables |= BIT(formula->steps[i].operands[0]);
	}
	return variables;
}
