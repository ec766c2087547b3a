// SPDX-License-Identifier: GPL-2.0
/* The metrics: every formula of our own on every model, and values worked out by hand. */
#include <math.h>

#include "kselftest_harness.h"

#include "catalog/table.h"
#include "metric/list.h"
#include "pack/subset.h"

#define EXPECT_CLOSE(expected, seen) EXPECT_EQ(llround(1e6 * (expected)), llround(1e6 * (seen)))

struct bench {
	struct target target;
	struct event_list events;
	struct metric_list metrics;
	struct pmcctl_error err;
};

static void open_bench(struct bench *b, const char *model, enum pmcmod_env env, bool smt)
{
	*b = (struct bench){ .metrics.events = &b->events };
	event_list_init(&b->events, &b->target, "", 0);
	if (target_from_model(&b->target, model, env, smt, &b->err) ||
	    metric_list_load(&b->metrics, &b->err))
		ksft_exit_fail_msg("%s\n", b->err.message);
}

static void close_bench(struct bench *b)
{
	metric_list_free(&b->metrics);
	event_list_free(&b->events);
}

static int add(struct bench *b, const char *text)
{
	return metric_list_parse(&b->metrics, text, NULL, &b->err);
}

/* The lines that start with @start in our own files, from there on, for free() */
static char *own_lines(const char *start)
{
	const char *name;
	char *text;
	size_t size;
	FILE *out = open_memstream(&text, &size);

	for (size_t i = 0; (name = catalog_builtin_at(i)); i++) {
		const char *line = strncmp(name, "metrics/", 8) ? NULL : catalog_builtin(name);

		while (line && (line = strstr(line + 1, start)))
			fprintf(out, "%.*s ", (int)strcspn(line + strlen(start), "]\n"),
				line + strlen(start));
	}
	fclose(out);
	return text;
}

static bool is_core_name(const struct metric_definitions *defs, const char *word)
{
	char table[TABLE_KEY_LEN];

	for (size_t i = 0; i < defs->nr_families; i++) {
		if (!strcmp(defs->families[i].name, word))
			return true;
	}
	snprintf(table, sizeof(table), "tables/%s", word);
	return catalog_builtin(table) || !strcmp(word, "*") || !strcmp(word, "idle-sibling");
}

TEST(data_has_no_slips)
{
	static const char *const starts[] = { "\t[", "\ncores " };
	const struct metric_definitions *defs;
	struct bench b;

	open_bench(&b, "bdx", PMCMOD_ENV_METAL, true);
	defs = b.metrics.defs;
	for (size_t i = 0; defs->metrics[i]->source == METRIC_OWN; i++) {
		EXPECT_EQ(defs->metrics[i],
			  metric_find_in(defs, METRIC_OWN, defs->metrics[i]->name));
		EXPECT_NE(NULL, strstr("count percent ratio", defs->metrics[i]->unit));
	}
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		char *words = own_lines(starts[i]);

		EXPECT_GT(strlen(words), 100);
		for (char *word, *rest = words; *(word = lines_word(&rest));) {
			const bool known = is_core_name(defs, word);

			EXPECT_TRUE(known) TH_LOG("'%s'", word);
		}
		free(words);
	}
	close_bench(&b);
}

/* A formula for any CPU, [*], is the one that a CPU without a table gets too. */
static bool is_claimed(const struct bench *b, const char *name, unsigned int pmu)
{
	static const struct target_pmu unknown = { .table = "" };
	static struct metric_definitions anywhere = { .pmu = &unknown };
	const char *formula = metric_find_in(&b->metrics.defs[pmu], METRIC_OWN, name)->formula;
	struct pmcctl_error err;

	metric_definitions_load_own(&anywhere, &err);
	return formula && strcmp(formula, metric_find(&anywhere, name)->formula ?: "") != 0;
}

/* Sandy Bridge's LLC-load-misses, for one, is a value that its OFFCORE_RSP does not take. */
static bool has_refused_input(struct bench *b, const struct metric *metric)
{
	const struct formula_context context = { .defs = b->metrics.defs };
	struct pmcctl_error err;
	struct formula formula;
	bool refused = false;

	if (formula_compile(&context, metric, &formula, &err))
		return false;
	for (u32 i = 0; i < formula.nr_inputs && !refused; i++)
		refused = event_list_try(&b->events, formula.inputs[i], false, 0, NULL, &err);
	formula_free(&formula);
	return refused;
}

/* All of a model's metrics go into one list, so that they share and compete. */
static void check_model(struct __test_metadata *_metadata, const char *model, bool smt)
{
	struct subset *passes;
	struct bench b;
	size_t nr;

	open_bench(&b, model, PMCMOD_ENV_METAL, smt);
	b.metrics.plan_flags = smt ? 0 : PMC_PLAN_PER_TASK;
	for (size_t i = 0; b.metrics.defs->metrics[i]->source == METRIC_OWN; i++) {
		const struct metric *m = b.metrics.defs->metrics[i];

		if (metric_find(b.metrics.defs, m->name) != m)
			continue;
		if (add(&b, m->name) && !has_refused_input(&b, m)) {
			EXPECT_EQ(PMCMOD_REASON_UNSUPPORTED, b.err.reason)
			TH_LOG("%s: %s", model, b.err.message);
		}
		for (unsigned int pmu = 0; pmu < b.target.nr_pmus; pmu++) {
			EXPECT_TRUE(!is_claimed(&b, m->name, pmu) ||
				    metric_list_find(&b.metrics, m, pmu, ""))
			TH_LOG("%s on %s: %s", m->name, b.target.pmus[pmu].table, b.err.message);
		}
	}
	ASSERT_EQ(0, subset_passes(&b.events, b.metrics.plan_flags, &passes, &nr, &b.err))
	TH_LOG("%s: %s", model, b.err.message);
	for (const struct metric_use *use = b.metrics.uses; use < b.metrics.uses + b.metrics.nr;
	     use++) {
		for (u32 i = 0; i < use->formula.nr_inputs; i++) {
			unsigned int times = 0;

			for (size_t pass = 0; pass < nr; pass++) {
				times += subset_has(&passes[pass], use->tags[i]);
				EXPECT_EQ(subset_has(&passes[pass], use->tags[0]),
					  subset_has(&passes[pass], use->tags[i]));
			}
			EXPECT_EQ(1, times);
		}
	}
	for (size_t pass = 0; pass < nr; pass++)
		EXPECT_EQ(0, subset_check(&b.events, &passes[pass], b.metrics.plan_flags, &b.err));
	free(passes);
	close_bench(&b);
}

TEST(every_formula_resolves_and_plans)
{
	for (size_t i = 0; target_model_at(i); i++) {
		check_model(_metadata, target_model_at(i), true);
		check_model(_metadata, target_model_at(i), false);
	}
}

TEST(topdown_fits_one_set_in_a_guest)
{
	static const char *const models[] = { "hsw", "bdx", "skx",  "icx", "spr",
					      "gnr", "srf", "zen4", "zen5" };

	for (size_t i = 0; i < ARRAY_SIZE(models); i++) {
		struct bench b;

		open_bench(&b, models[i], PMCMOD_ENV_KVM, true);
		EXPECT_EQ(0, add(&b, "TopdownL1"));
		EXPECT_GE(b.metrics.nr, 4);
		if (strncmp(models[i], "zen", 3) != 0) {
			EXPECT_EQ(0, subset_check(&b.events, NULL, 0, &b.err))
			TH_LOG("%s", models[i]);
		}
		close_bench(&b);
	}
}

/* @counts is "NAME=COUNT " for each input. */
static double value_on(const char *model, bool smt, const char *metric, const char *counts,
		       u32 flags, struct count *status)
{
	struct count inputs[METRIC_MAX_INPUTS] = { { .flags = flags } };
	struct bench b;
	double value;

	open_bench(&b, model, PMCMOD_ENV_METAL, smt);
	if (add(&b, metric))
		ksft_exit_fail_msg("%s\n", b.err.message);
	for (u32 i = 0; i < b.metrics.uses->formula.nr_inputs; i++) {
		const char *found = strstr(counts, b.metrics.uses->formula.inputs[i]);

		if (!found)
			ksft_exit_fail_msg("no count for %s\n", b.metrics.uses->formula.inputs[i]);
		inputs[i].value = atoll(strchr(found, '=') + 1);
	}
	value = metric_evaluate(b.metrics.uses, inputs, 0, status);
	close_bench(&b);
	return value;
}

TEST(values_by_hand)
{
	static const char bdx[] =
		"cycles=1000 IDQ_UOPS_NOT_DELIVERED.CORE=400 UOPS_ISSUED.ANY=2200 "
		"UOPS_RETIRED.RETIRE_SLOTS=2000 INT_MISC.RECOVERY_CYCLES=100";
	static const char icx[] = "TOPDOWN.SLOTS_P=5000 IDQ_UOPS_NOT_DELIVERED.CORE=600 "
				  "INT_MISC.UOP_DROPPING=100 TOPDOWN.BACKEND_BOUND_SLOTS=1000 "
				  "INT_MISC.CLEARS_COUNT=50 UOPS_RETIRED.SLOTS=2500";
	static const char zen[] = "cycles=1000 de_src_op_disp.all=3600 ex_ret_ops=2400";
	static const struct {
		const char *model, *metric, *counts;
		double value;
	} cases[] = {
		{ "bdx", "frontend_bound", bdx, 10 },
		{ "bdx", "bad_speculation", bdx, 15 },
		{ "bdx", "tma_retiring", bdx, 50 },
		{ "bdx", "backend_bound", bdx, 25 },
		{ "icx", "backend_bound", icx, 25 },
		{ "icx", "bad_speculation", icx, 15 },
		{ "spr", "bad_speculation", icx, 20 },
		{ "zen4", "bad_speculation", zen, 20 },
		{ "zen5", "retiring", zen, 30 },
		{ "power9", "PAPI_L1_DCM", "PM_LD_MISS_L1=30 PM_ST_MISS_L1=12", 42 },
		{ "power8", "stall_cpi", "PM_CMPLU_STALL=30 PM_RUN_INST_CMPL=12", 2.5 },
		{ "zen3", "IPC", "instructions=3 cycles=2", 1.5 },
	};
	struct count status;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_CLOSE(cases[i].value, value_on(cases[i].model, false, cases[i].metric,
						      cases[i].counts, 0, &status));
		EXPECT_STREQ("ok", count_status(&status));
	}
	value_on("bdx", true, "backend_bound", bdx, 0, &status);
	EXPECT_STREQ("approximate", count_status(&status));
}

TEST(a_value_out_of_range_is_flagged_and_kept)
{
	/* Fewer micro-operations are issued than retire. */
	static const char bdx[] =
		"cycles=1000 IDQ_UOPS_NOT_DELIVERED.CORE=400 UOPS_ISSUED.ANY=1000 "
		"UOPS_RETIRED.RETIRE_SLOTS=2000 INT_MISC.RECOVERY_CYCLES=0";
	static const struct {
		const char *model, *metric, *counts;
		double value;
		const char *status;
	} cases[] = {
		{ "bdx", "cache_miss_rate", "cache-misses=495 cache-references=100", 495,
		  "inconsistent" },
		{ "bdx", "cache_miss_rate", "cache-misses=7 cache-references=7", 100, "ok" },
		{ "bdx", "cache_miss_rate", "cache-misses=0 cache-references=7", 0, "ok" },
		{ "bdx", "bad_speculation", bdx, -25, "inconsistent" },
		/* In range, but only as what the negative share leaves */
		{ "bdx", "backend_bound", bdx, 65, "inconsistent" },
		{ "power9", "PAPI_BR_CN", "PM_BR_CMPL=3 PM_BR_UNCOND=5", -2, "inconsistent" },
	};
	struct count status;

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_CLOSE(cases[i].value, value_on(cases[i].model, false, cases[i].metric,
						      cases[i].counts, 0, &status));
		EXPECT_STREQ(cases[i].status, count_status(&status));
		EXPECT_TRUE(count_has_value(&status));
	}
}

/* The status of a share of Zen 4's top-down level, whose first @nr shares are @values */
static const char *level_status(const double *values, size_t nr)
{
	struct metric_level level = {};
	struct count status = {};
	struct bench b;

	open_bench(&b, "zen4", PMCMOD_ENV_METAL, true);
	if (add(&b, "TopdownL1"))
		ksft_exit_fail_msg("%s\n", b.err.message);
	for (size_t i = 0; i < nr; i++)
		metric_level_add(&level, values[i], &status);
	metric_level_check(&level, b.metrics.uses, &status);
	close_bench(&b);
	return count_status(&status);
}

TEST(a_level_must_add_up)
{
	EXPECT_STREQ("ok", level_status((double[]){ 10, 20, 30, 38, 0 }, 5));
	EXPECT_STREQ("inconsistent", level_status((double[]){ 1, 0, 0.6, 1, 1 }, 5));
	EXPECT_STREQ("inconsistent", level_status((double[]){ 10, 20, 30, 40, 6 }, 5));
	EXPECT_STREQ("inconsistent", level_status((double[]){ 50, -20, 30, 40, 0 }, 5));
	EXPECT_STREQ("ok", level_status((double[]){ 10, 20 }, 2));
	EXPECT_STREQ("inconsistent", level_status((double[]){ 90, 20 }, 2));
}

TEST(a_level_is_one_mode_of_one_core_type)
{
	const struct metric_use *uses;
	struct bench b;

	open_bench(&b, "adl", PMCMOD_ENV_METAL, true);
	ASSERT_EQ(0, add(&b, "retiring,frontend_bound,retiring:u,ipc,cpi"));
	ASSERT_EQ(8, b.metrics.nr);
	uses = b.metrics.uses;
	EXPECT_EQ(4, uses[0].level_size);
	EXPECT_TRUE(metrics_share_level(&uses[0], &uses[2]));
	EXPECT_FALSE(metrics_share_level(&uses[0], &uses[1]));
	EXPECT_FALSE(metrics_share_level(&uses[0], &uses[4]));
	EXPECT_FALSE(metrics_share_level(&uses[6], &uses[7]));
	close_bench(&b);
}

TEST(untrusted_inputs_give_no_number)
{
	static const u32 untrusted[] = {
		PMCMOD_COUNT_CLOBBERED,	  PMCMOD_COUNT_MAY_HAVE_WRAPPED, PMCMOD_COUNT_INCOMPLETE,
		PMCMOD_COUNT_UNCONFIRMED, PMCMOD_COUNT_UNDERCOUNTING,	 COUNT_NOT_COUNTED,
		COUNT_INEFFECTIVE,
	};
	struct count status;

	for (size_t i = 0; i < ARRAY_SIZE(untrusted); i++) {
		value_on("zen3", true, "ipc", "instructions=3 cycles=2", untrusted[i], &status);
		EXPECT_FALSE(count_has_value(&status));
		EXPECT_STREQ(count_status(&(struct count){ .flags = untrusted[i] }),
			     count_status(&status));
	}
	value_on("zen3", true, "ipc", "instructions=3 cycles=0", 0, &status);
	EXPECT_FALSE(count_has_value(&status));
	EXPECT_STREQ("undefined", count_status(&status));
	EXPECT_CLOSE(1.5, value_on("zen3", true, "ipc", "instructions=3 cycles=2", COUNT_ESTIMATED,
				   &status));
	EXPECT_STREQ("estimated", count_status(&status));
}

TEST(a_margin_follows_from_those_of_the_inputs)
{
	struct count status, inputs[] = {
		{ .value = 3000, .margin = 30, .flags = COUNT_ESTIMATED },
		{ .value = 1000, .margin = 200, .flags = COUNT_ESTIMATED },
	};
	struct bench b;

	open_bench(&b, "zen3", PMCMOD_ENV_METAL, true);
	ASSERT_EQ(0, add(&b, "ipc,gap=cycles - instructions"));
	EXPECT_CLOSE(3, metric_evaluate(&b.metrics.uses[0], inputs, 0, &status));
	EXPECT_CLOSE(30.0 / 1000 + (3000.0 / 800 - 3), status.margin);
	metric_evaluate(&b.metrics.uses[1], inputs, 0, &status);
	EXPECT_CLOSE(230, status.margin);
	inputs[1].margin = NAN;
	metric_evaluate(&b.metrics.uses[0], inputs, 0, &status);
	EXPECT_TRUE(isnan(status.margin));
	close_bench(&b);
}

TEST(a_user_changes_no_built_in_formula)
{
	const struct count inputs[] = { { .value = 1 }, { .value = 4 } };
	struct count status;
	struct bench b;

	open_bench(&b, "spr", PMCMOD_ENV_METAL, true);
	ASSERT_EQ(0, add(&b, "cycles=7,pipeline_slots=9,ipc,retiring,twice=2*tma_memory_bound"));
	EXPECT_CLOSE(0.25, metric_evaluate(&b.metrics.uses[2], inputs, 0, &status));
	EXPECT_CLOSE(25, metric_evaluate(&b.metrics.uses[3], inputs, 0, &status));
	EXPECT_CLOSE(50, metric_evaluate(&b.metrics.uses[4], inputs, 0, &status));
	EXPECT_EQ(-1, add(&b, "ipc=1"));
	EXPECT_EQ(-1, add(&b, "twice=1"));
	close_bench(&b);
}

TEST(an_input_keeps_its_own_mode)
{
	struct bench b;

	open_bench(&b, "adl", PMCMOD_ENV_METAL, true);
	ASSERT_EQ(0, add(&b, "tma_info_system_kernel_utilization:u"));
	EXPECT_STREQ("cpu_core/CPU_CLK_UNHALTED.THREAD_P/k", b.events.events[0].input);
	EXPECT_STREQ("cpu_core/cycles/u", b.events.events[1].input);
	close_bench(&b);
}

TEST(a_guest_gets_the_formula_for_an_idle_sibling)
{
	struct bench b;

	open_bench(&b, "skx", PMCMOD_ENV_KVM, true);
	ASSERT_EQ(0, add(&b, "tma_machine_clears"));
	EXPECT_EQ(COUNT_APPROXIMATE, b.metrics.uses->formula.flags);
	close_bench(&b);
	open_bench(&b, "skx", PMCMOD_ENV_METAL, true);
	ASSERT_EQ(0, add(&b, "tma_machine_clears"));
	EXPECT_EQ(0, b.metrics.uses->formula.flags);
	close_bench(&b);
}

TEST(hybrid_formulas_are_kept_apart)
{
	struct bench b;

	open_bench(&b, "adl", PMCMOD_ENV_METAL, true);
	ASSERT_EQ(0, add(&b, "ipc:u,retiring"));
	ASSERT_EQ(3, b.metrics.nr);
	EXPECT_STREQ("ipc:u", b.metrics.uses[0].label);
	EXPECT_STREQ("cpu_core/retiring/", b.metrics.uses[1].label);
	EXPECT_STREQ("cpu_atom/retiring/", b.metrics.uses[2].label);
	close_bench(&b);
}

TEST(an_event_of_one_core_type_says_so)
{
	struct notes notes = {};
	struct bench b;

	open_bench(&b, "adl", PMCMOD_ENV_METAL, true);
	ASSERT_EQ(0, event_list_try(&b.events, "L1-icache-loads", false, 0, &notes, &b.err));
	ASSERT_EQ(1, notes.nr);
	EXPECT_NE(NULL, strstr(notes.lines[0], "cpu_core has no such event"));
	notes_free(&notes);
	close_bench(&b);
}

TEST(refusals)
{
	struct bench b;

	open_bench(&b, "bdx", PMCMOD_ENV_KVM, true);
	EXPECT_EQ(-1, add(&b, "llc_miss_rate"));
	EXPECT_EQ(PMCMOD_REASON_NOT_EXPOSED, b.err.reason);
	EXPECT_EQ(-1, add(&b, "stalls"));
	EXPECT_EQ(PMCMOD_REASON_UNSUPPORTED, b.err.reason);
	EXPECT_NE(NULL, strstr(b.err.hint, "-M TopdownL1"));
	EXPECT_EQ(-1, add(&b, "cycles"));
	EXPECT_NE(NULL, strstr(b.err.hint, "with -e"));
	EXPECT_EQ(-1, add(&b, "ipcc"));
	EXPECT_EQ(PMCMOD_REASON_UNKNOWN_EVENT, b.err.reason);
	EXPECT_EQ(-1, add(&b, "ipc:}"));
	EXPECT_EQ(-1, add(&b, ""));
	EXPECT_EQ(0, b.events.nr);
	close_bench(&b);

	open_bench(&b, "power9", PMCMOD_ENV_METAL, true);
	EXPECT_EQ(-1, add(&b, "TopdownL1"));
	EXPECT_NE(NULL, strstr(b.err.hint, "-M stalls"));
	close_bench(&b);
}

TEST_HARNESS_MAIN
