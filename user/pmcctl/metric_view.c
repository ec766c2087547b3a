// SPDX-License-Identifier: GPL-2.0
#include "metric_view.h"

#define NAME_WIDTH  48
#define FIELD_WIDTH 12

static const char *const source_names[NR_METRIC_SOURCES] = {
	[METRIC_USER] = "user",	  [METRIC_OWN] = "pmcctl", [METRIC_IMPORTED] = "imported",
	[METRIC_LINUX] = "linux", [METRIC_PAPI] = "papi",
};

static json_t *groups_json(const struct metric *metric)
{
	json_t *groups = json_array();
	char name[METRIC_MAX_NAME + 1];

	for (const char *word = metric->groups; *word; word += *word == ',') {
		const size_t len = strcspn(word, ",");

		snprintf(name, sizeof(name), "%.*s", (int)len, word);
		json_array_append_new(groups, json_text(name));
		word += len;
	}
	return groups;
}

/* Adds a member for the core type @pmu to the object @key of @object, if there is a @text. */
static void add_for_core_type(json_t *object, const char *key, const char *pmu, const char *text)
{
	if (text)
		json_object_set_new(json_object_get(object, key), pmu, json_text(text));
}

json_t *metric_json(const struct metric_info *info)
{
	const struct metric *metric = info->metric;
	json_t *groups = groups_json(metric), *events = json_array();
	json_t *object = json_pack(
		"{s:s, s:O?, s:o, s:o, s:o, s:s, s:f, s:{}, s:{}, s:o*, s:o*, s:o}", "name",
		metric->name, "group", json_array_get(groups, 0), "groups", groups, "unit",
		json_text(metric->unit), "description", json_text(metric->description), "source",
		source_names[metric->source], "scale", metric->scale, "formulas", "thresholds",
		"parent", metric->parent && *metric->parent ? json_text(metric->parent) : NULL,
		"sample", metric->sample ? json_text(metric->sample) : NULL, "events", events);

	for (unsigned int i = 0; i < info->target->nr_pmus; i++) {
		const char *pmu = info->target->pmus[i].name;

		if (!info->metrics[i])
			continue;
		add_for_core_type(object, "formulas", pmu, info->metrics[i]->formula);
		add_for_core_type(object, "thresholds", pmu, info->metrics[i]->threshold);
	}
	for (size_t i = 0; object && i < info->events.nr; i++)
		json_array_append_new(events, json_text(info->events.lines[i]));
	json_add_verdict(object, &info->refusal, 0);
	return object;
}

static void print_formula(FILE *out, const struct metric *metric)
{
	if (metric->scale != 1)
		fprintf(out, "%g * (", metric->scale);
	cli_print_text(out, 0, metric->formula);
	fputs(metric->scale != 1 ? ")\n" : "\n", out);
}

void metric_print_brief(FILE *out, const struct metric_info *info)
{
	const struct metric *metric = info->metric;

	fprintf(out, "  %-*s ", NAME_WIDTH, metric->name);
	cli_print_text(out, 0, metric->unit);
	if (*metric->groups) {
		fputs(", in ", out);
		cli_print_text(out, 0, metric->groups);
	}
	if (info->refusal.reason) {
		fprintf(out, "  [%s: ", pmc_reason_name(info->refusal.reason));
		cli_print_text(out, 0, info->refusal.message);
		fputc(']', out);
	}
	if (*metric->description) {
		fputs("\n      ", out);
		cli_print_text(out, 0, metric->description);
	}
	fputc('\n', out);
	for (unsigned int i = 0; i < info->target->nr_pmus; i++) {
		if (!info->metrics[i])
			continue;
		fprintf(out, "      %s: ", info->target->pmus[i].name);
		print_formula(out, info->metrics[i]);
	}
}

static void print_field(FILE *out, const char *name, const char *text)
{
	if (!text || !*text)
		return;
	fprintf(out, "  %-*s", FIELD_WIDTH, name);
	cli_print_text(out, 0, text);
	fputc('\n', out);
}

static void print_definition(FILE *out, const struct target_pmu *pmu, const struct metric *metric)
{
	fprintf(out, "%s, a metric of %s (%s)\n", metric->name, pmu->title, pmu->name);
	print_field(out, "Meaning", metric->description);
	print_field(out, "Unit", metric->unit);
	fprintf(out, "  %-*s", FIELD_WIDTH, "Formula");
	print_formula(out, metric);
	print_field(out, "Threshold", metric->threshold);
	print_field(out, "Part of", metric->parent);
	print_field(out, "Sample", metric->sample);
	print_field(out, "Groups", metric->groups);
	print_field(out, "Source", source_names[metric->source]);
}

void metric_print_full(FILE *out, const struct metric_info *info)
{
	const struct pmcctl_error *refusal = &info->refusal;

	for (unsigned int i = 0; i < info->target->nr_pmus; i++) {
		if (info->metrics[i])
			print_definition(out, &info->target->pmus[i], info->metrics[i]);
	}
	for (size_t i = 0; i < info->events.nr; i++)
		print_field(out, i ? "" : "Events", info->events.lines[i]);
	fprintf(out, "  %-*s", FIELD_WIDTH, "Here");
	if (refusal->reason) {
		fprintf(out, "%s: ", pmc_reason_name(refusal->reason));
		cli_print_text(out, 0, refusal->message);
		fputc('\n', out);
		print_field(out, "", refusal->hint);
	} else if (info->nr_sets > 1) {
		fprintf(out, "it takes %zu sets, which take turns unless stat has --passes\n",
			info->nr_sets);
	} else {
		fputs("its events count together\n", out);
	}
}

static const char *input_of(const struct event_list *list, unsigned int tag)
{
	const struct event *event = list->events;

	if (tag >= FIRST_FOREIGN_TAG)
		return list->foreign[tag - FIRST_FOREIGN_TAG].input;
	while (event->tag != tag)
		event++;
	return event->input;
}

json_t *metric_list_json(const struct metric_list *list)
{
	json_t *metrics = json_array();

	for (const struct metric_use *use = list->uses; use < list->uses + list->nr; use++) {
		json_t *events = json_array();

		for (u32 i = 0; i < use->formula.nr_inputs; i++)
			json_array_append_new(events,
					      json_text(input_of(list->events, use->tags[i])));
		json_array_append_new(
			metrics, json_pack("{s:o, s:o, s:o}", "metric", json_text(use->label),
					   "unit", json_text(use->metric->unit), "events", events));
	}
	return metrics;
}

void metric_list_print(FILE *out, const struct metric_list *list)
{
	for (const struct metric_use *use = list->uses; use < list->uses + list->nr; use++) {
		fputs(use == list->uses ? "\nMetrics:\n  " : "  ", out);
		cli_print_text(out, 0, use->label);
		for (u32 i = 0; i < use->formula.nr_inputs; i++) {
			fputs(i ? ", " : ", from ", out);
			cli_print_text(out, 0, input_of(list->events, use->tags[i]));
		}
		fputc('\n', out);
	}
}
