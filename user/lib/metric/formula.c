// SPDX-License-Identifier: GPL-2.0
/* Formulas: whole numbers, events, metrics, + - * / between spaces, (...) and max(A, B). */
#include <math.h>

#include "base/count.h"
#include "base/text.h"
#include "metric.h"

/* Of metrics in metrics, and of all that is nested. The compiler recurses for each. */
#define MAX_DEPTH   8
#define MAX_NESTING 32

struct compiler {
	const struct metric_definitions *defs;
	const struct target_pmu *pmu;
	struct formula *formula;
	struct pmcctl_error *err;
	const char *next;
	unsigned int depth;
	unsigned int nesting;
};

static int compile_sum(struct compiler *c);

static int refuse(const struct compiler *c, const char *problem)
{
	return error_set(c->err, PMCMOD_REASON_INVALID, "%s at '%s'", problem, c->next);
}

static bool take(struct compiler *c, const char *token)
{
	c->next += strspn(c->next, " ");
	if (strncmp(c->next, token, strlen(token)) != 0)
		return false;
	c->next += strlen(token);
	return true;
}

static int expect(struct compiler *c, const char *token)
{
	return take(c, token) ? 0 : refuse(c, "a comma or a parenthesis is missing");
}

static int emit(struct compiler *c, enum formula_op op, u32 operand)
{
	struct formula *formula = c->formula;

	if (formula->nr_steps == METRIC_MAX_STEPS)
		return refuse(c, "the formula is too long");
	formula->steps[formula->nr_steps].op = op;
	formula->steps[formula->nr_steps++].operand = operand;
	return 0;
}

static int emit_input(struct compiler *c, const char *name)
{
	struct formula *formula = c->formula;
	u32 i = 0;

	while (i < formula->nr_inputs && strcmp(formula->inputs[i], name) != 0)
		i++;
	if (i == METRIC_MAX_INPUTS)
		return refuse(c, "there are too many events");
	if (i == formula->nr_inputs)
		snprintf(formula->inputs[formula->nr_inputs++], METRIC_NAME_LEN, "%s", name);
	return emit(c, FORMULA_INPUT, i);
}

static int compile_metric(const struct compiler *outer, const struct metric *metric)
{
	const struct metric_line *line = metric_line_for(outer->defs, metric, outer->pmu);
	struct compiler c = *outer;

	if (!line)
		return error_set(c.err, PMCMOD_REASON_UNSUPPORTED, "there is no formula for %s",
				 c.pmu->title);
	c.next = line->text;
	if (++c.depth > MAX_DEPTH)
		return refuse(&c, "the metrics name each other in a circle");
	if ((c.pmu->hw.features & PMCMOD_FEATURE_SMT) &&
	    metric_cores_have(c.defs, line->cores, "idle-sibling"))
		c.formula->flags |= COUNT_APPROXIMATE;
	if (compile_sum(&c))
		return -1;
	return *c.next ? refuse(&c, "an operator is missing") : 0;
}

static int compile_term(struct compiler *c)
{
	const struct metric *metric;
	char name[METRIC_NAME_LEN];
	u64 number;
	size_t len;

	if (take(c, "("))
		return compile_sum(c) ?: expect(c, ")");
	if (take(c, "max("))
		return compile_sum(c) ?: expect(c, ",") ?: compile_sum(c) ?: expect(c, ")") ?:
			emit(c, FORMULA_MAX, 0);

	len = strcspn(c->next, " ,()+*/");
	if (!len || len >= sizeof(name))
		return refuse(c, "a name or a number is missing");
	snprintf(name, sizeof(name), "%.*s", (int)len, c->next);
	c->next += len;
	if (text_to_u64(name, 10, &number) && number <= UINT32_MAX)
		return emit(c, FORMULA_NUMBER, number);
	metric = metric_find(c->defs, name);
	if (!metric)
		return emit_input(c, name);
	if (compile_metric(c, metric))
		return -1;
	return strcmp(metric->unit, "percent") ? 0 : emit(c, FORMULA_PERCENT, 0);
}

static int compile_product(struct compiler *c)
{
	int ret = compile_term(c);

	while (!ret) {
		if (take(c, "*"))
			ret = compile_term(c) ?: emit(c, FORMULA_MULTIPLY, 0);
		else if (take(c, "/"))
			ret = compile_term(c) ?: emit(c, FORMULA_DIVIDE, 0);
		else
			break;
	}
	return ret;
}

static int compile_sum(struct compiler *c)
{
	int ret;

	if (++c->nesting > MAX_NESTING)
		return refuse(c, "the formula is nested too deeply");
	ret = compile_product(c);
	while (!ret) {
		if (take(c, "+"))
			ret = compile_product(c) ?: emit(c, FORMULA_ADD, 0);
		else if (take(c, "-"))
			ret = compile_product(c) ?: emit(c, FORMULA_SUBTRACT, 0);
		else
			break;
	}
	c->nesting--;
	return ret;
}

int formula_compile(const struct metric_definitions *defs, const struct metric *metric,
		    const struct target_pmu *pmu, struct formula *formula, struct pmcctl_error *err)
{
	const struct compiler c = { .defs = defs, .pmu = pmu, .formula = formula, .err = err };

	memset(formula, 0, sizeof(*formula));
	return compile_metric(&c, metric);
}

static double apply(enum formula_op op, double a, double b)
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
	default:
		return a > b ? a : b;
	}
}

u32 formula_evaluate(const struct formula *formula, const double *inputs, double *result)
{
	double stack[METRIC_MAX_STEPS] = {};
	unsigned int nr = 0;
	u32 flags = 0;

	for (u32 i = 0; i < formula->nr_steps; i++) {
		const enum formula_op op = formula->steps[i].op;
		const u32 operand = formula->steps[i].operand;

		if (op == FORMULA_NUMBER || op == FORMULA_INPUT) {
			stack[nr++] = op == FORMULA_INPUT ? inputs[operand] : operand;
			continue;
		}
		if (op == FORMULA_PERCENT) {
			if (!is_percentage(stack[nr - 1], METRIC_TOLERANCE))
				flags |= COUNT_INCONSISTENT;
			continue;
		}
		nr--;
		stack[nr - 1] = apply(op, stack[nr - 1], stack[nr]);
		/* At once, since max() would hide it. */
		if (!isfinite(stack[nr - 1]))
			return COUNT_UNDEFINED;
	}
	*result = stack[0];
	return flags;
}
