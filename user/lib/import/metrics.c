// SPDX-License-Identifier: GPL-2.0
/*
 * perf's files are lists with a MetricExpr in each element. Intel's have "Metrics", with a
 * Formula.
 */
#include <math.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/words.h"
#include "metric_formula.h"
#include "metrics.h"

/*
 * A metric that is being translated. Its texts are written to @out one after another, each
 * with a NUL, in the order that fill_metric() expects.
 */
struct draft {
	const json_t *object;
	const json_t *names; /* the file's MetricName for each LegacyName */
	FILE *out;
	char *texts;
	size_t size;
	double scale;
	bool has_threshold;
	bool is_in_tree;
};

static void end_text(const struct draft *draft)
{
	fputc('\0', draft->out);
}

/* Writes @text without control characters, and with @space for each of @spaces between words. */
static void write_words(const struct draft *draft, const char *text, const char *spaces, char space)
{
	char *copy = strdup(text), *rest = copy;
	bool begun = false;

	if (!copy)
		memory_note_failure();
	while (rest) {
		char *word = text_sanitize(strsep(&rest, spaces));

		if (word && *word && begun)
			fputc(space, draft->out);
		begun |= word && *word;
		fputs(word ?: "", draft->out);
		free(word);
	}
	free(copy);
	end_text(draft);
}

/* perf's ScaleUnit is a number and a unit, as in "100%" or "1e3MB/s". */
static void write_unit(struct draft *draft)
{
	const char *text = member_text(draft->object, "ScaleUnit");
	char *unit;

	draft->scale = text_to_double(text, &unit);
	if (unit == text) {
		draft->scale = 1;
		unit = (char *)(*text ? text : member_text(draft->object, "UnitOfMeasure"));
	}
	if (strchr(unit, '%'))
		unit = "percent";
	write_words(draft, unit[strspn(unit, BLANKS)] ? unit : "ratio", BLANKS, '_');
}

/* In perf's files a node is in the group of its level, and in "PARENT_group". */
static void write_perf_parent(struct draft *draft)
{
	const char *groups = member_text(draft->object, "MetricGroup");

	draft->is_in_tree = strstr(groups, "TopdownL") || strstr(groups, "PipelineL");
	for (size_t len; *groups; groups += len + !!groups[len]) {
		const char *suffix = strstr(groups, "_group");

		len = strcspn(groups, ";");
		if (suffix && suffix + strlen("_group") == groups + len &&
		    !skip_prefix(groups, "tma_L")) {
			fprintf(draft->out, "%.*s", (int)(suffix - groups), groups);
			break;
		}
	}
	end_text(draft);
}

static bool write_perf(struct draft *draft)
{
	const char *threshold = member_text(draft->object, "MetricThreshold");

	write_perf_formula(member_text(draft->object, "MetricExpr"), draft->out);
	end_text(draft);
	write_perf_formula(threshold, draft->out);
	end_text(draft);
	draft->has_threshold = *threshold;
	write_perf_parent(draft);
	return true;
}

static bool write_intel(struct draft *draft)
{
	const json_t *threshold = json_object_get(draft->object, "Threshold");
	const char *parent = member_text(draft->object, "ParentCategory");

	if (!write_intel_formula(draft->object, draft->out))
		return false;
	end_text(draft);
	draft->has_threshold = write_intel_threshold(threshold, draft->names, draft->out) &&
			       *member_text(threshold, "Formula");
	end_text(draft);
	draft->is_in_tree =
		*parent || (!strcmp(member_text(draft->object, "CountDomain"), "Slots") &&
			    strstr(member_text(draft->object, "MetricGroup"), "TmaL1"));
	write_words(draft, parent, BLANKS, '_');
	return true;
}

/* The strings of @metric point into @texts, which is the draft's or a copy of it. */
static void fill_metric(const struct draft *draft, const char *texts, struct metric *metric)
{
	const char **const members[] = { &metric->name,	 &metric->description, &metric->groups,
					 &metric->unit,	 &metric->formula,     &metric->threshold,
					 &metric->parent };

	*metric = (struct metric){ .scale = draft->scale, .source = METRIC_IMPORTED };
	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		*members[i] = texts;
		texts += strlen(texts) + 1;
	}
	if (!draft->has_threshold)
		metric->threshold = NULL;
	if (!draft->is_in_tree)
		metric->parent = NULL;
}

static int check_draft(const struct import *import, const struct draft *draft,
		       struct pmcctl_error *err)
{
	struct metric metric;

	fill_metric(draft, draft->texts, &metric);
	if (!*metric.formula)
		return error_set(err, PMCMOD_REASON_INVALID, "it has no formula");
	if (metric_check_name(metric.name, err))
		return -1;
	if (metric.parent && *metric.parent && metric_check_name(metric.parent, err))
		return -1;
	if (!isnormal(metric.scale))
		return error_set(err, PMCMOD_REASON_INVALID, "its ScaleUnit has no usable number");
	return import->check_metric ? import->check_metric(&metric, err) : 0;
}

static int add_draft(const struct draft *draft, struct metric_definitions *defs,
		     struct pmcctl_error *err)
{
	const char *texts = metric_definitions_keep(defs, draft->texts, draft->size, err);
	struct metric metric;

	if (!texts)
		return -1;
	fill_metric(draft, texts, &metric);
	return metric_definitions_add(defs, &metric, err) ? 0 : -1;
}

/*
 * On a hybrid CPU, perf marks the metrics that are for one core type, and Intel has a file
 * for each.
 */
static int add_to_tables(const struct reader *reader, const struct draft *draft, bool is_intel)
{
	const char *unit = member_text(draft->object, "Unit");
	const char *core_type = skip_prefix(unit, "cpu_") ? unit : reader->core_type;
	const struct target *target = reader->target;

	if (is_intel && !core_type && target->nr_pmus > 1)
		return reader_refuse_hybrid(reader);
	for (const struct target_pmu *pmu = target->pmus; pmu < target->pmus + target->nr_pmus;
	     pmu++) {
		struct import_table *table;

		if (core_type && strcmp(core_type, reader_core_type(pmu)) != 0)
			continue;
		table = reader_table(reader, pmu);
		if (!table || add_draft(draft, &table->metrics, reader->err))
			return -1;
		reader->import->nr_read++;
	}
	return 0;
}

/* Vendors' files are large and have their oddities, so one bad metric does not stop the rest. */
static int leave_out(const struct reader *reader, const char *path, const json_t *object)
{
	struct import *import = reader->import;

	if (reader->err->reason == PMCMOD_REASON_SYSTEM)
		return -1;
	if (reader->err->reason == PMCMOD_REASON_UNSUPPORTED) {
		import->nr_skipped++;
		return 0;
	}
	error_format_context(reader->err, "%s: %.200s", path, member_text(object, "MetricName"));
	import->bad_metric = *reader->err;
	notes_add(import->notes, "left out %s", reader->err->message);
	return 0;
}

static int read_metric(const struct reader *reader, const char *path, const json_t *object,
		       const json_t *names)
{
	const bool is_intel = json_object_get(object, "Formula");
	struct draft draft = { .object = object, .names = names };
	bool is_known;
	int ret = 0;

	draft.out = open_memstream(&draft.texts, &draft.size);
	if (!draft.out)
		return error_nomem(reader->err);
	write_words(&draft, member_text(object, "MetricName"), BLANKS, '_');
	write_words(&draft, member_text(object, "BriefDescription"), BLANKS, ' ');
	write_words(&draft, member_text(object, "MetricGroup"), ";," BLANKS, ',');
	write_unit(&draft);
	is_known = is_intel ? write_intel(&draft) : write_perf(&draft);
	if ((ferror(draft.out) | fclose(draft.out)) || !draft.texts)
		ret = error_nomem(reader->err);
	else if (!is_known)
		reader->import->nr_skipped++;
	else if (check_draft(reader->import, &draft, reader->err))
		ret = leave_out(reader, path, object);
	else if (add_to_tables(reader, &draft, is_intel))
		ret = error_context(reader->err, "%s", path);
	free(draft.texts);
	return ret;
}

int read_metrics(const struct reader *reader, const char *path, const json_t *list)
{
	json_t *names = json_object(), *object;
	size_t i;
	int ret = 0;

	json_array_foreach(list, i, object) {
		if (json_object_get(object, "LegacyName"))
			json_object_set(names, member_text(object, "LegacyName"),
					json_object_get(object, "MetricName"));
	}
	json_array_foreach(list, i, object) {
		if (!ret && is_json_metric(object))
			ret = read_metric(reader, path, object, names);
	}
	json_decref(names);
	return ret;
}

/* A retirement latency cannot be counted, and the built-in namesake has its published mean. */
static bool builtin_is_better(const struct metric_definitions *defs, const struct metric *metric)
{
	return (strstr(metric->formula, ":R") || strstr(metric->formula, "@R")) &&
	       metric_find_in(defs, METRIC_LINUX, metric->name);
}

int write_metrics(const struct import_table *table, const char *dir, FILE *out,
		  struct pmcctl_error *err)
{
	struct metric_definitions all = { .pmu = &table->pmu };
	int ret = metric_definitions_load(&all, dir, err);

	for (size_t i = 0; i < table->metrics.nr && !ret; i++) {
		const struct metric *metric = table->metrics.metrics[i];

		if (!builtin_is_better(&all, metric) && !metric_definitions_add(&all, metric, err))
			ret = -1;
	}
	fputs(METRICS_HEADER "\n", out);
	for (size_t i = 0; i < all.nr && !ret; i++) {
		const struct metric *metric = all.metrics[i];

		if (metric->source == METRIC_IMPORTED && metric_is_current(&all, metric))
			metric_write(metric, out);
	}
	metric_definitions_free(&all);
	return ret;
}
