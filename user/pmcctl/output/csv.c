// SPDX-License-Identifier: GPL-2.0
/* --csv, which is RFC 4180, and -x, which has perf's columns and then ours. */
#include <stdarg.h>
#include <stdlib.h>

#include "base/text.h"
#include "base/textbuf.h"
#include "output.h"

/* Room for the longest status and a space */
#define STATUS_LEN 24

struct record {
	FILE *out;
	const char *separator;
	const char *end;
	const char *warnings; /* for the first record only */
	bool begun;
};

static void put(struct record *record, const char *text)
{
	const bool quoted = strchr(text, '"') || strstr(text, record->separator);

	if (record->begun)
		fputs(record->separator, record->out);
	record->begun = true;
	if (!quoted) {
		fputs(text, record->out);
		return;
	}
	fputc('"', record->out);
	for (; *text; text++) {
		if (*text == '"')
			fputc('"', record->out);
		fputc(*text, record->out);
	}
	fputc('"', record->out);
}

static void __printf(2, 3) put_format(struct record *record, const char *fmt, ...)
{
	char text[FIGURE_LEN];
	va_list args;

	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	put(record, text);
}

static void put_empty(struct record *record, unsigned int nr)
{
	while (nr--)
		put(record, "");
}

/*
 * Adds text that a user may have written. If it starts like a formula, an apostrophe goes
 * before it, so that a spreadsheet does not run it.
 */
static void put_text(struct record *record, const char *text)
{
	char *safe = text_sanitize(text), *guarded = NULL;

	if (safe && strspn(safe + strspn(safe, " "), "=+-@")) {
		if (asprintf(&guarded, "'%s", safe) < 0) {
			memory_note_failure();
			guarded = NULL;
		}
		free(safe);
		safe = guarded;
	}
	put(record, safe ?: "?");
	free(safe);
}

static void put_warnings(struct record *record)
{
	put_text(record, record->warnings);
	record->warnings = "";
}

/*
 * Adds the margin of @figure. The field is empty if @row is NULL, or the figure is not an
 * estimate with a known margin.
 */
static void put_margin(struct record *record, const struct row *row, const struct figure *figure)
{
	const double percent =
		row && margin_applies(&figure->count) ? figure_margin(row, figure) : NAN;

	if (isnan(percent))
		put_empty(record, 1);
	else
		put_format(record, "%.2f", percent);
}

static void put_marker(struct record *record, const struct output *output,
		       const struct results *results, const struct row *row)
{
	const struct marker_info *marker = results->marker;
	const bool by_thread = output->aggr_mode == AGGR_THREAD;
	const u64 *cost = row_marker_cost(results, row);

	if (!marker) {
		put_empty(record, by_thread ? 6 : 4);
		return;
	}
	put_text(record, marker->name);
	put_format(record, "%llu", marker->calls);
	put_format(record, "%llu", marker->time_ns);
	if (cost)
		put_format(record, "%llu", *cost);
	else
		put_empty(record, 1);
	if (!by_thread)
		return;
	put_text(record, marker->host);
	if (marker->rank >= 0)
		put_format(record, "%d", marker->rank);
	else
		put_empty(record, 1);
}

static void put_time(struct record *record, const struct output *output,
		     const struct results *results)
{
	if (output->interval_ms)
		put_format(record, "%.9f", seconds(results->time_ns));
	else
		put_empty(record, 1);
}

static void end_record(struct record *record)
{
	fputs(record->end, record->out);
	record->begun = false;
}

static const char *csv_unit(const struct row *row)
{
	if (row->subject->use)
		return row->subject->use->metric->unit;
	return *row_unit(row) ? row_unit(row) : "count";
}

static void put_csv_record(struct record *record, const struct output *output,
			   const struct results *results, const struct row *row, int pmu)
{
	const struct figure *figure = pmu < 0 ? &row->total : &row->shares[pmu];
	const struct metric_use *use = row->subject->use;
	char number[FIGURE_LEN];

	put_text(record, row->subject->label);
	put(record, figure_text(row, figure, number));
	put(record, count_status(&figure->count));
	put_format(record, "%llu", figure->count.enabled_ns);
	put_format(record, "%llu", figure->count.running_ns);
	put(record, use ? "metric" : "event");
	put_text(record, csv_unit(row));
	put(record, session_scope_name(results->session));
	put_text(record, row->group->name);
	put(record, pmu < 0 ? "" : results->target->pmus[pmu].name);
	put_time(record, output, results);
	if (pmu < 0 && row->spread.nr > 1 && *number)
		put_format(record, "%.2f", spread_stddev(&row->spread) * row_scale(row));
	else
		put_empty(record, 1);
	put(record, results_are_emulated(results) ? "true" : "false");
	put_text(record, (pmu < 0 ? row_note(results, row) : NULL) ?: "");
	put_warnings(record);
	put_margin(record, row, figure);
	put_text(record, row->cgroup ?: "");
	if (output->aggr_mode == AGGR_THREAD)
		put_format(record, "%d", row->group->thread.tid);
	else
		put_empty(record, 1);
	put_text(record, row->group->thread.comm);
	if (output->has_markers)
		put_marker(record, output, results, row);
	end_record(record);
}

static void print_csv_header(FILE *out, const struct output *output)
{
	fputs("event,count,status,enabled_ns,running_ns,kind,unit,scope,place,core_type,"
	      "time,stddev,emulated,note,warnings,margin_percent,cgroup,tid,comm",
	      out);
	if (output->has_markers)
		fputs(",marker,calls,marker_time_ns,marker_cost", out);
	if (output->has_markers && output->aggr_mode == AGGR_THREAD)
		fputs(",host,rank", out);
	fputs("\r\n", out);
}

void print_csv(FILE *out, const struct output *output, const struct results *results,
	       const char *warnings)
{
	struct record record = { out, ",", "\r\n", warnings, false };

	if (!output->nr_shown)
		print_csv_header(out, output);
	results_for_each(row, results) {
		put_csv_record(&record, output, results, row, -1);
		row_for_each_share(pmu, results, row)
			put_csv_record(&record, output, results, row, (int)pmu);
	}
}

static void put_perf_event(struct record *record, const struct results *results,
			   const struct row *row)
{
	char number[FIGURE_LEN];

	if (*figure_text(row, &row->total, number))
		put(record, number);
	else
		put(record, row->subject->refusal ? "<not supported>" : "<not counted>");
	put_text(record, row_unit(row));
	put_text(record, row->subject->label);
	if (results->nr_cgroups)
		put_text(record, row->cgroup ?: "");
	if (results->repeated)
		put_format(record, "%.2f%%", spread_error(&row->spread));
	put_format(record, "%llu", row->total.count.running_ns);
	put_format(record, "%.2f", figure_percent(&row->total));
}

static bool shows_nr_cpus(const struct output *output)
{
	return output->aggr_mode && output->aggr_mode != AGGR_CPU &&
	       output->aggr_mode != AGGR_THREAD;
}

static void put_perf_place(struct record *record, const struct output *output,
			   const struct results *results, const struct row *row)
{
	if (output->interval_ms)
		put_format(record, "%16.9f", seconds(results->time_ns));
	else if (output->is_summary && !output->summary_is_unmarked)
		put_format(record, "%16s", "summary");
	if (output->aggr_mode)
		put_text(record, row->group->name);
	if (shows_nr_cpus(output))
		put_format(record, "%u", row->group->nr_cpus);
}

/* As in perf, a metric stands beside an event, or else after empty columns. */
static void put_perf_record(struct record *record, const struct output *output,
			    const struct results *results, const struct row *row)
{
	const struct row *first = row_place(results, row);
	const struct row *metric = row;
	char number[FIGURE_LEN];

	put_perf_place(record, output, results, row);
	if (row->subject->use) {
		put_empty(record, 3);
		if (results->nr_cgroups)
			put_text(record, row->cgroup ?: "");
		put_empty(record, 2 + results->repeated);
	} else {
		put_perf_event(record, results, row);
		metric = row->subject->beside < 0 ? NULL : first + row->subject->beside;
	}
	put(record, metric ? figure_text(metric, &metric->total, number) : "");
	put_text(record, metric ? metric->subject->label : "");
	put(record, row->subject->use ? "" : count_status(&row->total.count));
	put(record, metric ? count_status(&metric->total.count) : "");
	put(record, session_scope_name(results->session));
	put_warnings(record);
	if (results->has_estimates) {
		put_margin(record, row->subject->use ? NULL : row, &row->total);
		put_margin(record, metric, metric ? &metric->total : NULL);
	}
	if (output->has_markers)
		put_marker(record, output, results, row);
	end_record(record);
}

void print_separated(FILE *out, const struct output *output, const struct results *results,
		     const char *warnings)
{
	struct record record = { out, output->separator, "\n", warnings, false };

	results_for_each(row, results) {
		if (!row->subject->use || row->subject->beside < 0)
			put_perf_record(&record, output, results, row);
	}
}

/*
 * Prints the header of --metric-only. With --csv the first columns are the same in every mode,
 * and with -x they depend on the options, as in perf.
 */
static void put_metric_heading(struct record *record, const struct output *output,
			       const struct results *results)
{
	const bool is_csv = output->format == OUTPUT_CSV;

	if (is_csv || output->interval_ms)
		put(record, "time");
	if (is_csv || output->aggr_mode)
		put(record, "place");
	if (!is_csv && shows_nr_cpus(output))
		put(record, "cpus");
	if (is_csv || results->nr_cgroups)
		put(record, "cgroup");
	results_for_each_column(i, results)
		put_text(record, results->subjects[i].label);
	put(record, "status");
	put(record, "warnings");
	end_record(record);
}

/* Adds "ok" if no metric has a flag, and otherwise the status of each metric in turn. */
static void put_statuses(struct record *record, const struct results *results,
			 const struct row *place)
{
	const size_t size = results->nr_subjects * STATUS_LEN;
	char *text = malloc(size);
	struct textbuf all;
	u32 flags = 0;

	if (!text) {
		memory_note_failure();
		put(record, "?");
		return;
	}
	all = textbuf_init(text, size);
	results_for_each_column(i, results) {
		textbuf_add(&all, "%s%s", all.len ? " " : "", count_status(&place[i].total.count));
		flags |= place[i].total.count.flags;
	}
	put(record, flags ? text : "ok");
	free(text);
}

static void put_metric_record(struct record *record, const struct output *output,
			      const struct results *results, const struct row *place)
{
	const bool is_csv = output->format == OUTPUT_CSV;
	char number[FIGURE_LEN];

	if (is_csv) {
		put_time(record, output, results);
		put_text(record, place->group->name);
	} else {
		put_perf_place(record, output, results, place);
	}
	if (is_csv || results->nr_cgroups)
		put_text(record, place->cgroup ?: "");
	results_for_each_column(i, results)
		put(record, figure_text(&place[i], &place[i].total, number));
	put_statuses(record, results, place);
	put_warnings(record);
	end_record(record);
}

void print_metric_fields(FILE *out, const struct output *output, const struct results *results,
			 const char *warnings)
{
	const bool is_csv = output->format == OUTPUT_CSV;
	struct record record = { out, is_csv ? "," : output->separator, is_csv ? "\r\n" : "\n",
				 warnings, false };

	if (!output->nr_shown)
		put_metric_heading(&record, output, results);
	results_for_each_place(place, results)
		put_metric_record(&record, output, results, place);
}
