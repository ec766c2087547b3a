// SPDX-License-Identifier: GPL-2.0
/*
 * Compiles a formula by recursive descent. The language is a superset of perf's. Each
 * function returns the index of the step that has its value, or -1. Constants are folded at
 * once, so a branch that is not taken needs no events.
 */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/count.h"
#include "base/words.h"
#include "formula.h"
#include "token.h"

/* How deeply parentheses and metrics may nest. The compiler recurses for each level. */
#define MAX_NESTING 200
/* The most metrics that one formula may refer to, directly or not */
#define MAX_NAMED 1024

#define IN_PROGRESS (-1)

/* What the compilers of a formula and of the metrics that it names have in common */
struct unit {
	const struct formula_context *context;
	struct formula *formula;
	struct pmcctl_error *err;
	bool is_threshold;
	unsigned int nesting;
	u32 room; /* for steps */
	/* A metric that is named again takes no more steps. */
	struct {
		const struct metric *metric;
		int step;
	} named[MAX_NAMED];
	unsigned int nr_named;
	char missing[METRIC_MAX_NAME + 1]; /* an event for which has_event() gave 0 */
};

struct compiler {
	struct unit *unit;
	const struct metric *metric;
	const char *text;
	struct token token; /* the next */
};

/* From the loosest binding to the tightest, as in perf */
static const struct {
	const char *symbol;
	enum formula_op op;
	unsigned int precedence;
} operators[] = {
	{ "|", FORMULA_OR, 1 },	     { "||", FORMULA_OR, 1 },	   { "^", FORMULA_XOR, 2 },
	{ "&", FORMULA_AND, 3 },     { "&&", FORMULA_AND, 3 },	   { "<", FORMULA_LESS, 4 },
	{ ">", FORMULA_GREATER, 4 }, { "<=", FORMULA_AT_MOST, 4 }, { ">=", FORMULA_AT_LEAST, 4 },
	{ "+", FORMULA_ADD, 5 },     { "-", FORMULA_SUBTRACT, 5 }, { "*", FORMULA_MULTIPLY, 6 },
	{ "/", FORMULA_DIVIDE, 6 },  { "%", FORMULA_MODULO, 6 },
};

static const char *const variable_names[NR_VARIABLES] = {
	[VARIABLE_ELAPSED] = "duration_time",
	[VARIABLE_ENABLED] = "#time_enabled",
	[VARIABLE_NOMINAL_HZ] = "#system_tsc_freq",
	[VARIABLE_CPUS] = "#num_cpus",
	[VARIABLE_CPUS_ONLINE] = "#num_cpus_online",
	[VARIABLE_CORES] = "#num_cores",
	[VARIABLE_DIES] = "#num_dies",
	[VARIABLE_PACKAGES] = "#num_packages",
	[VARIABLE_NODES] = "#num_nodes",
};

static int compile_choice(struct compiler *c);
static int compile_term(struct compiler *c);

static int refuse_at(const struct compiler *c, const struct token *token, const char *problem)
{
	struct pmcctl_error *err = c->unit->err;

	if (token->kind == TOKEN_END)
		error_format(err, PMCMOD_REASON_INVALID, "%s at the end of the formula", problem);
	else
		error_format(err, PMCMOD_REASON_INVALID,
			     "%s at character %td of the formula: '%.40s'", problem,
			     token->start - c->text + 1, token->start);
	if (c->metric->path)
		return error_context(err, "%s:%u", c->metric->path, c->metric->line);
	return -1;
}

static int refuse(const struct compiler *c, const char *problem)
{
	return refuse_at(c, &c->token, problem);
}

static bool take(struct compiler *c, const char *text)
{
	if (!token_is(&c->token, text))
		return false;
	c->token = token_after(&c->token);
	return true;
}

static int emit(struct compiler *c, struct formula_step step)
{
	struct unit *unit = c->unit;
	struct formula *formula = unit->formula;

	if (formula->nr_steps == FORMULA_MAX_STEPS)
		return refuse(c, "the formula is too long");
	if (formula->nr_steps == unit->room) {
		const u32 room = unit->room ? 2 * unit->room : 16;
		struct formula_step *steps = reallocarray(formula->steps, room, sizeof(*steps));

		if (!steps)
			return error_nomem(unit->err);
		formula->steps = steps;
		unit->room = room;
	}
	formula->steps[formula->nr_steps] = step;
	return (int)formula->nr_steps++;
}

static int emit_number(struct compiler *c, double number)
{
	return emit(c, (struct formula_step){ .op = FORMULA_NUMBER, .number = number });
}

static int emit_variable(struct compiler *c, enum formula_variable variable)
{
	return emit(c, (struct formula_step){ .op = FORMULA_VARIABLE, .operands = { variable } });
}

static int emit_input(struct compiler *c, const char *name)
{
	const int index = formula_add_input(c->unit->formula, name, c->unit->err);

	if (index < 0)
		return -1;
	return emit(c, (struct formula_step){ .op = FORMULA_INPUT, .operands = { index } });
}

static bool is_constant(const struct compiler *c, int step, double *value)
{
	*value = c->unit->formula->steps[step].number;
	return c->unit->formula->steps[step].op == FORMULA_NUMBER;
}

/* Passes on the failure of either operand. */
static int emit_binary(struct compiler *c, enum formula_op op, int a, int b)
{
	double values[3] = {};

	if (a < 0 || b < 0)
		return -1;
	if (is_constant(c, a, &values[0]) && is_constant(c, b, &values[1]))
		return emit_number(c, formula_apply(op, values));
	return emit(c, (struct formula_step){ .op = op, .operands = { a, b } });
}

static int compile_text(struct unit *unit, const struct metric *metric, const char *text)
{
	struct compiler c = { unit, metric, text, token_at(text) };
	const int step = compile_choice(&c);

	if (step < 0 || c.token.kind == TOKEN_END)
		return step;
	return refuse(&c, token_is(&c.token, ")") ? "no parenthesis is open"
						  : "an operator is missing");
}

static int compile_metric(struct unit *unit, const struct metric *metric)
{
	const struct target_pmu *pmu = unit->context->defs->pmu;
	const unsigned int index = unit->nr_named++;

	if (!metric->formula)
		return error_set(unit->err, PMCMOD_REASON_UNSUPPORTED, "there is no formula for %s",
				 pmu ? pmu->title : "this CPU");
	if (metric->needs_idle_sibling && unit->context->smt)
		unit->formula->flags |= COUNT_APPROXIMATE;
	unit->named[index].metric = metric;
	unit->named[index].step = IN_PROGRESS;
	unit->named[index].step = compile_text(unit, metric, metric->formula);
	return unit->named[index].step;
}

static int compile_once(struct compiler *c, const struct token *token, const struct metric *metric)
{
	struct unit *unit = c->unit;

	for (unsigned int i = 0; i < unit->nr_named; i++) {
		if (unit->named[i].metric != metric)
			continue;
		if (unit->named[i].step == IN_PROGRESS)
			return refuse_at(c, token, "the metrics name each other in a circle");
		return unit->named[i].step;
	}
	if (unit->nr_named == MAX_NAMED)
		return refuse_at(c, token, "the formula draws on too many metrics");
	return compile_metric(unit, metric);
}

static int scale(struct compiler *c, int step, double factor)
{
	if (step < 0 || factor == 1)
		return step;
	return emit_binary(c, FORMULA_MULTIPLY, step, emit_number(c, factor));
}

/* As in perf, a formula sees the metrics of its own source before they are scaled for display. */
static int compile_reference(struct compiler *c, const struct token *token,
			     const struct metric *metric)
{
	int step = compile_once(c, token, metric);

	if (metric_is_vendors(c->metric))
		return step;
	if (metric->source != c->metric->source)
		step = scale(c, step, metric->scale);
	else if (metric->scale != 1)
		return step;
	if (step < 0 || !metric_is_percent(metric))
		return step;
	return emit(c, (struct formula_step){ .op = FORMULA_PERCENT, .operands = { step } });
}

static int compile_constant(struct compiler *c, const struct token *token, const char *name)
{
	const struct formula_context *context = c->unit->context;

	if (!strcasecmp(name, "#smt_on"))
		return emit_number(c, context->smt);
	if (!strcasecmp(name, "#core_wide"))
		return emit_number(c, context->core_wide);
	if (!strcasecmp(name, "#target_cpu"))
		return emit_number(c, context->counts_cpus);
	if (!strcasecmp(name, "#has_pmem"))
		return emit_number(c, context->has_pmem);
	return refuse_at(c, token, "there is no such constant");
}

/* The time stamp counter ticks at one rate, so its count follows from the time. */
static int compile_tsc(struct compiler *c)
{
	const int seconds = emit_variable(c, VARIABLE_ENABLED);

	return emit_binary(c, FORMULA_MULTIPLY, seconds, emit_variable(c, VARIABLE_NOMINAL_HZ));
}

static int take_name(struct compiler *c, char name[EVENT_MAX_INPUT + 1])
{
	if (c->token.kind == TOKEN_UNCLOSED)
		return refuse(c, "an event's terms are not closed");
	if (c->token.kind != TOKEN_NAME || token_is(&c->token, "if") || token_is(&c->token, "else"))
		return refuse(c, "a name or a number is missing");
	if (!token_name(&c->token, name))
		return refuse(c, "a name is too long");
	c->token = token_after(&c->token);
	return 0;
}

static int close_call(struct compiler *c, int step)
{
	return step < 0 || take(c, ")") ? step : refuse(c, "a ')' is missing");
}

static int compile_pair(struct compiler *c, enum formula_op op)
{
	const int first = compile_choice(c);

	if (first < 0)
		return -1;
	if (!take(c, ","))
		return refuse(c, "a comma is missing");
	return emit_binary(c, op, first, compile_choice(c));
}

static int compile_has_event(struct compiler *c, const char *event)
{
	const struct formula_context *context = c->unit->context;
	const bool found = context->has_event && context->has_event(context, event);

	if (!found)
		snprintf(c->unit->missing, sizeof(c->unit->missing), "%.*s", METRIC_MAX_NAME,
			 event);
	return emit_number(c, found);
}

/* The opening parenthesis has been taken. @event is room for a name. */
static int compile_call(struct compiler *c, const struct token *function, char *event)
{
	if (token_is(function, "min"))
		return compile_pair(c, FORMULA_MIN);
	if (token_is(function, "max"))
		return compile_pair(c, FORMULA_MAX);
	if (token_is(function, "d_ratio"))
		return compile_pair(c, FORMULA_RATIO);
	if (token_is(function, "has_event"))
		return take_name(c, event) ?: compile_has_event(c, event);
	if (token_is(function, "source_count"))
		return error_set(c->unit->err, PMCMOD_REASON_UNSUPPORTED,
				 "it needs the number of uncore units that count an event");
	return refuse_at(c, function, "there is no such function");
}

static int compile_name(struct compiler *c)
{
	const struct token token = c->token;
	char name[EVENT_MAX_INPUT + 1];
	const struct metric *metric;

	if (take_name(c, name))
		return -1;
	if (take(c, "("))
		return close_call(c, compile_call(c, &token, name));
	for (enum formula_variable variable = 0; variable < NR_VARIABLES; variable++) {
		if (!strcasecmp(name, variable_names[variable]))
			return emit_variable(c, variable);
	}
	if (*name == '#')
		return compile_constant(c, &token, name);
	if (word_in(name, "msr/tsc/ msr/tsc,cpu=cpu*"))
		return compile_tsc(c);
	if (c->unit->is_threshold)
		return emit_input(c, name);
	metric = metric_find_for(c->unit->context->defs, c->metric, name);
	return metric ? compile_reference(c, &token, metric) : emit_input(c, name);
}

static int compile_operand(struct compiler *c)
{
	const struct token token = c->token;

	if (take(c, "("))
		return close_call(c, compile_choice(c));
	if (take(c, "-"))
		return scale(c, compile_term(c), -1);
	if (token.kind != TOKEN_NUMBER)
		return compile_name(c);
	if (!isfinite(token.number))
		return refuse(c, "a number is too large");
	c->token = token_after(&token);
	return emit_number(c, token.number);
}

static int nest(struct compiler *c, int (*compile)(struct compiler *c))
{
	int step;

	if (++c->unit->nesting > MAX_NESTING)
		return refuse(c, "the formula is nested too deeply");
	step = compile(c);
	c->unit->nesting--;
	return step;
}

static int compile_term(struct compiler *c)
{
	return nest(c, compile_operand);
}

/* Terms, with the operators between them that bind at least as tightly as @precedence */
static int compile_terms(struct compiler *c, unsigned int precedence)
{
	int step = compile_term(c);

	while (step >= 0) {
		size_t i = 0;

		while (i < ARRAY_SIZE(operators) &&
		       (operators[i].precedence < precedence || !take(c, operators[i].symbol)))
			i++;
		if (i == ARRAY_SIZE(operators))
			break;
		step = emit_binary(c, operators[i].op, step,
				   compile_terms(c, operators[i].precedence + 1));
	}
	return step;
}

/* A if CONDITION else B */
static int compile_choice(struct compiler *c)
{
	const int chosen = compile_terms(c, 0);
	int condition, other;
	double value;

	if (chosen < 0 || !take(c, "if"))
		return chosen;
	condition = compile_terms(c, 0);
	if (condition < 0)
		return -1;
	if (!take(c, "else"))
		return refuse(c, "'else' is missing");
	other = nest(c, compile_choice);
	if (other < 0)
		return -1;
	if (is_constant(c, condition, &value) && !isnan(value))
		return value != 0 ? chosen : other;
	return emit(c, (struct formula_step){ .op = FORMULA_SELECT,
					      .operands = { chosen, condition, other } });
}

static int compile(const struct formula_context *context, const struct metric *metric,
		   bool is_threshold, struct formula *formula, struct pmcctl_error *err)
{
	struct unit unit = { context, formula, err, .is_threshold = is_threshold };
	struct compiler c = { &unit, metric, "", token_at("") };
	int step;

	*formula = (struct formula){};
	if (is_threshold)
		step = compile_text(&unit, metric, metric->threshold);
	else
		step = scale(&c, compile_metric(&unit, metric), metric->scale);
	/* perf shows 0 for "... if has_event(E) else 0", which would pass for a measurement. */
	if (step >= 0 && *unit.missing && formula->steps[step].op == FORMULA_NUMBER &&
	    !is_threshold)
		step = error_set(err, PMCMOD_REASON_UNSUPPORTED, "%s cannot count %s",
				 context->defs->pmu->title, unit.missing);
	if (step >= 0 && !formula_prune(formula, step, err))
		return 0;
	formula_free(formula);
	return -1;
}

int formula_compile(const struct formula_context *context, const struct metric *metric,
		    struct formula *formula, struct pmcctl_error *err)
{
	return compile(context, metric, false, formula, err);
}

int formula_compile_threshold(const struct formula_context *context, const struct metric *metric,
			      struct formula *formula, struct pmcctl_error *err)
{
	if (compile(context, metric, true, formula, err))
		return error_context(err, "its threshold");
	return 0;
}

static bool has_any_event(const struct formula_context *context, const char *event)
{
	(void)context;
	(void)event;
	return true;
}

int formula_check(const struct metric *metric, struct pmcctl_error *err)
{
	const struct metric_definitions none = {};
	const struct formula_context context = { .defs = &none, .has_event = has_any_event };
	struct formula formula;

	if (formula_compile(&context, metric, &formula, err))
		return -1;
	formula_free(&formula);
	if (metric->threshold && formula_compile_threshold(&context, metric, &formula, err))
		return -1;
	formula_free(&formula);
	return 0;
}
