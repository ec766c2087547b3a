// SPDX-License-Identifier: GPL-2.0
/* The language of formulas, with values worked out by hand. */
#include <math.h>

#include "kselftest_harness.h"

#include "base/count.h"
#include "metric/formula.h"
#include "metric/token.h"

#define EXPECT_CLOSE(expected, seen) EXPECT_EQ(llround(1e6 * (expected)), llround(1e6 * (seen)))

#define OTHERS                                                                       \
	"metric two count -\n[*] 1 + 1\nmetric half percent -\n[*] 0.5\nscale 100\n" \
	"metric ping ratio -\n[*] pong\nmetric pong ratio -\n[*] ping\n"

static struct pmcctl_error err;
static char inputs_seen[1024];

static bool has_only_a(const struct formula_context *context, const char *event)
{
	return !strcmp(event, "a");
}

/* With its inputs 8, 2 and 0 in the order of their first use. NaN if it is refused or undefined. */
static double evaluate(const char *text)
{
	static const double inputs[METRIC_MAX_INPUTS] = { 8, 2, 0 };
	static const double variables[NR_VARIABLES] = { 4, 3, 1000 };
	const struct target_pmu pmu = { .table = "any", .title = "any" };
	struct metric_definitions defs = { .pmu = &pmu };
	const struct formula_context context = { &defs, .smt = true, .has_event = has_only_a };
	struct formula formula = {};
	double result;
	char *file;

	err = (struct pmcctl_error){};
	if (asprintf(&file, METRICS_HEADER "\nmetric m ratio -\n[*] %s\n" OTHERS, text) < 0)
		ksft_exit_fail_msg("no memory\n");
	if (metric_definitions_parse(&defs, METRIC_USER, "test", file, &err) ||
	    formula_compile(&context, defs.metrics[0], &formula, &err) ||
	    formula_evaluate(&formula, inputs, variables, &result) == COUNT_UNDEFINED)
		result = NAN;
	*inputs_seen = '\0';
	for (u32 i = 0; i < formula.nr_inputs && i < 8; i++)
		sprintf(strchr(inputs_seen, '\0'), "%s%s", i ? " " : "", formula.inputs[i]);
	formula_free(&formula);
	metric_definitions_free(&defs);
	free(file);
	return result;
}

TEST(values)
{
	static const struct {
		const char *text;
		double value;
	} cases[] = {
		{ "2 + 3 * 4", 14 },
		{ "(2+3)*4", 20 },
		{ "a - b - 1", 5 },
		{ "a/b/2", 2 },
		{ "a-1", 7 },
		{ "L1-x / two", 4 },
		{ "-a * -b", 16 },
		{ "1.5e3 + .5 + 1E-1 + 0x10", 1516.6 },
		{ "max(1 - a, 0) + min(a, b)", 2 },
		{ "a * A + b", 66 },
		{ "a % 3", 2 },
		{ "d_ratio(a, b) + d_ratio(a, c)", 4 },
		{ "1 + 1 > 1 & 3 < 2 | 2 >= 2", 1 },
		{ "1 | 1 & 0", 1 },
		{ "1 ^ 1", 0 },
		{ "a <= 8 && b > 2 || 0", 0 },
		{ "1 if a < b else 2 if c else 3", 3 },
		{ "a + b if c < 1 else a / c", 10 },
		{ "half * 4", 2 },
		{ "a / duration_time", 2 },
		{ "msr@tsc@ + #SYSTEM_TSC_FREQ", 4000 },
		{ "7 if has_event(a) else 9", 7 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const double value = evaluate(cases[i].text);

		EXPECT_CLOSE(cases[i].value, value) TH_LOG("'%s': %s", cases[i].text, err.message);
	}
}

TEST(nothing_hides_a_division_by_zero)
{
	static const char *const texts[] = {
		"a + b + 1 / c",   "max(1, a + b + 0 / c)", "min(a + b + 1 / c, 1)",
		"(a + b) / c > 1", "1 if a * b / c else 2", "1e308 * a",
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++) {
		EXPECT_TRUE(isnan(evaluate(texts[i]))) TH_LOG("'%s'", texts[i]);
		EXPECT_STREQ("", err.message);
	}
}

TEST(inputs)
{
	static const char *const cases[][2] = {
		{ "a if #SMT_on else b", "a" },
		{ "a if has_event(z) else b", "b" },
		{ "a if b else c", "a b c" },
		{ "X.Y:c=1:u/L1-dcache-loads", "X.Y:c=1:u L1-dcache-loads" },
		{ "cpu/event=0x3c,umask=1/k/r3c", "cpu/event=0x3c,umask=1/k r3c" },
		{ "cpu@X.Y\\,cmask\\=1@ - cpu@Z@k", "cpu/X.Y,cmask=1/ Z:k" },
		{ "OCR.X@offcore_rsp\\=0x1@ * topdown\\-x",
		  "cpu/OCR.X,offcore_rsp=0x1/ topdown-x" },
		{ "1PLUS_CMPL / m", "1PLUS_CMPL m" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		evaluate(cases[i][0]);
		EXPECT_STREQ(cases[i][1], inputs_seen);
	}
}

TEST(a_mistake_has_its_place_and_cause)
{
	static const char *const cases[][2] = {
		{ "", "test:3: a name or a number is missing at the end of the formula" },
		{ "1 + * 2",
		  "test:3: a name or a number is missing at character 5 of the formula: '* 2'" },
		{ "(1", "test:3: a ')' is missing at the end of the formula" },
		{ "1)", "test:3: no parenthesis is open at character 2 of the formula: ')'" },
		{ "1 2", "test:3: an operator is missing at character 3 of the formula: '2'" },
		{ "max(1)", "test:3: a comma is missing at character 6 of the formula: ')'" },
		{ "2 * log(a)",
		  "test:3: there is no such function at character 5 of the formula: 'log(a)'" },
		{ "#smt",
		  "test:3: there is no such constant at character 1 of the formula: '#smt'" },
		{ "1 if a", "test:3: 'else' is missing at the end of the formula" },
		{ "1e999", "test:3: a number is too large at character 1 of the formula: '1e999'" },
		{ "cpu@a",
		  "test:3: an event's terms are not closed at character 1 of the formula: 'cpu@a'" },
		{ "ping",
		  "test:12: the metrics name each other in a circle at character 1 of the formula: 'ping'" },
		{ "z if has_event(z) else 0", "any cannot count z" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_TRUE(isnan(evaluate(cases[i][0])));
		EXPECT_STREQ(cases[i][1], err.message);
	}
}

/* @nr times @piece, which may have a %d for its number, then @middle, then @nr times @tail */
static double evaluate_repeated(int nr, const char *piece, const char *middle, const char *tail)
{
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	double value;

	for (int i = 0; i < nr; i++)
		fprintf(out, piece, i);
	fputs(middle, out);
	for (int i = 0; i < nr; i++)
		fputs(tail, out);
	fclose(out);
	value = evaluate(text);
	free(text);
	return value;
}

TEST(limits)
{
	EXPECT_CLOSE(7, evaluate_repeated(199, "(", "7", ")"));
	EXPECT_TRUE(isnan(evaluate_repeated(200, "(", "7", ")")));
	EXPECT_TRUE(isnan(evaluate_repeated(100000, "-", "7", "")));
	EXPECT_TRUE(isnan(evaluate_repeated(100000, "1 if a else ", "7", "")));
	EXPECT_NE(NULL, strstr(err.message, "nested too deeply"));
	EXPECT_CLOSE(10, evaluate_repeated(METRIC_MAX_INPUTS, "e%d + ", "0", ""));
	EXPECT_TRUE(isnan(evaluate_repeated(METRIC_MAX_INPUTS + 1, "e%d + ", "0", "")));
	EXPECT_TRUE(isnan(evaluate_repeated(FORMULA_MAX_STEPS, "a + ", "0", "")));
	EXPECT_NE(NULL, strstr(err.message, "too long"));
}

TEST(a_formula_in_a_list_ends_at_its_own_comma)
{
	EXPECT_EQ(strlen("max(a, b)"), formula_length("max(a, b),ipc"));
	EXPECT_EQ(strlen("cpu/a,b=1/ / c"), formula_length("cpu/a,b=1/ / c,d"));
	EXPECT_EQ(strlen("a/b"), formula_length("a/b,c/d"));
}

TEST_HARNESS_MAIN
