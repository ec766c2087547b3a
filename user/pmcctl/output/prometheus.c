// SPDX-License-Identifier: GPL-2.0
/* Prometheus' text format, without timestamps, as node_exporter's textfile collector takes it. */
#include <stdlib.h>

#include "../memory.h"
#include "base/text.h"
#include "output.h"

enum family {
	EXACT,
	RAW,
	ESTIMATE,
	MARGIN,
	ENABLED,
	RUNNING,
	STATUS,
	METRIC,
	METRIC_MARGIN,
	METRIC_STATUS,
	INFO,
	NR_FAMILIES
};

struct scrape {
	FILE *files[NR_FAMILIES];
	char *texts[NR_FAMILIES];
	size_t sizes[NR_FAMILIES];
};

/* An estimate is a gauge, because it can shrink, which rate() would take for a counter's reset. */
static const struct prometheus_family families[] = {
	[EXACT] = { "pmcmod_events_total", "counter", "Events counted all of the time." },
	[RAW] = { "pmcmod_multiplexed_events_total", "counter",
		  "Events counted for a part of the time, not scaled." },
	[ESTIMATE] = { "pmcmod_estimated_events", "gauge",
		       "Events counted for a part of the time, scaled to all of it." },
	[MARGIN] = { "pmcmod_estimate_margin_percent", "gauge", "The 95% margin of the estimate." },
	[ENABLED] = { "pmcmod_enabled_seconds_total", "counter",
		      "Time for which the event was asked for, summed over CPUs." },
	[RUNNING] = { "pmcmod_running_seconds_total", "counter",
		      "Time for which the event had a counter, summed over CPUs." },
	[STATUS] = { "pmcmod_event_status", "gauge", "1 for the status that the count has." },
	[METRIC] = { "pmcmod_metric", "gauge",
		     "The metric, over all that the session has counted." },
	[METRIC_MARGIN] = { "pmcmod_metric_margin_percent", "gauge",
			    "The 95% margin of an estimated metric." },
	[METRIC_STATUS] = { "pmcmod_metric_status", "gauge",
			    "1 for the status that the metric has." },
	[INFO] = { "pmcmod_session_info", "gauge", "What the session counts." },
};

static bool in_family(enum family family, const struct count *count)
{
	if (family > MARGIN)
		return true;
	if (family == MARGIN)
		return margin_applies(count) && !isnan(margin_percent(count, (double)count->value));
	if (!count_has_value(count))
		return false;
	if (count->flags & COUNT_ESTIMATED)
		return family == RAW || family == ESTIMATE;
	return family == EXACT;
}

void prometheus_heading(FILE *out, const struct prometheus_family *family)
{
	fprintf(out, "# HELP %s %s\n", family->name, family->help);
	fprintf(out, "# TYPE %s %s\n", family->name, family->type);
}

void prometheus_label(FILE *out, const char *name, const char *text)
{
	char *safe = text_sanitize(text);

	fprintf(out, ",%s=\"", name);
	for (const char *c = safe ?: "?"; *c; c++) {
		if (*c == '"' || *c == '\\')
			fputc('\\', out);
		fputc(*c, out);
	}
	fputc('"', out);
	free(safe);
}

static void print_id(FILE *out, const char *name, int id)
{
	if (id >= 0)
		fprintf(out, ",%s=\"%d\"", name, id);
}

static void print_place(FILE *out, const struct row *row)
{
	for (int key = 0; key < NR_AGGR_KEYS; key++)
		print_id(out, aggr_key_names[key], row->group->keys[key]);
	if (row->cgroup)
		prometheus_label(out, "cgroup", row->cgroup);
}

static void print_metric(FILE *out, enum family family, const struct results *results,
			 const struct row *row)
{
	const struct count *count = &row->total.count;
	const double margin = margin_applies(count) ? figure_margin(row, &row->total) : NAN;

	if ((family == METRIC && !count_has_value(count)) ||
	    (family == METRIC_MARGIN && isnan(margin)))
		return;
	fprintf(out, "%s{session=\"%llu\"", families[family].name, results->session->id);
	prometheus_label(out, "metric", row->subject->label);
	prometheus_label(out, "unit", row->subject->use->metric->unit);
	print_place(out, row);
	if (family == METRIC_STATUS)
		fprintf(out, ",status=\"%s\"} 1\n", count_status(count));
	else if (family == METRIC_MARGIN)
		fprintf(out, "} %.3f\n", margin);
	else
		fprintf(out, "} %.15g\n", row->total.value);
}

static void print_series(FILE *out, enum family family, const struct results *results,
			 const struct row *row, int pmu)
{
	const struct count *count = pmu < 0 ? &row->total.count : &row->shares[pmu].count;

	if (!in_family(family, count))
		return;
	fprintf(out, "%s{session=\"%llu\"", families[family].name, results->session->id);
	/* Two events may have the same label, so the index keeps their series apart. */
	print_id(out, "index", (int)row_subject_index(results, row));
	prometheus_label(out, "event", row->subject->label);
	print_place(out, row);
	if (pmu >= 0)
		prometheus_label(out, "core_type", results->target->pmus[pmu].name);

	if (family == STATUS)
		fprintf(out, ",status=\"%s\"} 1\n", count_status(count));
	else if (family == MARGIN)
		fprintf(out, "} %.3f\n", margin_percent(count, (double)count->value));
	else if (family == ENABLED || family == RUNNING)
		fprintf(out, "} %.9f\n",
			seconds(family == ENABLED ? count->enabled_ns : count->running_ns));
	else
		fprintf(out, "} %llu\n", family == RAW ? count->raw : count->value);
}

static void print_success(FILE *out, const char *reason)
{
	fprintf(out,
		"# HELP pmcmod_read_success Whether the session could be read, and if not, the reason.\n"
		"# TYPE pmcmod_read_success gauge\n"
		"pmcmod_read_success{reason=\"%s\"} %d\n",
		reason, !*reason);
}

static void print_info(FILE *out, const struct results *results)
{
	fprintf(out, "%s{session=\"%llu\"", families[INFO].name, results->session->id);
	prometheus_label(out, "scope", session_scope_name(results->session));
	prometheus_label(out, "state", results->session->running ? "running" : "stopped");
	prometheus_label(out, "emulated", results_are_emulated(results) ? "true" : "false");
	fputs("} 1\n", out);
}

static void print_family(FILE *out, enum family family, const struct results *results)
{
	if (family == INFO) {
		print_info(out, results);
		return;
	}
	/* A row with shares by core type gets no total, or sum() would count everything twice. */
	results_for_each(row, results) {
		if (row->subject->use && family >= METRIC)
			print_metric(out, family, results, row);
		if (row->subject->use || family >= METRIC)
			continue;
		if (!row->pmus)
			print_series(out, family, results, row, -1);
		row_for_each_share(pmu, results, row)
			print_series(out, family, results, row, (int)pmu);
	}
}

void prometheus_add(struct output *output, const struct results *results)
{
	struct scrape *scrape;

	if (!output->scrape)
		output->scrape = calloc(1, sizeof(*output->scrape));
	scrape = output->scrape;
	if (!scrape) {
		memory_note_failure();
		return;
	}
	for (enum family family = 0; family < NR_FAMILIES; family++) {
		if (!scrape->files[family])
			scrape->files[family] =
				open_memstream(&scrape->texts[family], &scrape->sizes[family]);
		if (scrape->files[family])
			print_family(scrape->files[family], family, results);
		else
			memory_note_failure();
	}
}

/*
 * A refusal is printed as a series too, because a timer publishes whatever we print, and an
 * empty file would raise no alert.
 */
void prometheus_print(struct cli *cli, struct output *output)
{
	struct scrape *scrape = output->scrape;

	for (enum family family = 0; scrape && family < NR_FAMILIES; family++) {
		FILE *file = scrape->files[family];

		if (file && ((ferror(file) | fclose(file)) || !scrape->texts[family]))
			memory_note_failure();
	}
	memory_exit_if_failed(cli);
	for (enum family family = 0; scrape && family < NR_FAMILIES; family++) {
		if (!cli->failed && (family < METRIC || scrape->sizes[family])) {
			prometheus_heading(cli->out, &families[family]);
			fputs(scrape->texts[family], cli->out);
		}
		free(scrape->texts[family]);
	}
	print_success(cli->out, cli->failed ? pmc_reason_name(cli->err.reason) : "");
	free(scrape);
	output->scrape = NULL;
}
