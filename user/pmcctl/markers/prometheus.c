// SPDX-License-Identifier: GPL-2.0
/* Markers in Prometheus' text format. Metrics are left out, since a query can compute them. */
#include "prometheus.h"

enum family {
	CALLS,
	SECONDS,
	EVENTS,
	STATUS
};

static const struct prometheus_family families[] = {
	[CALLS] = { "pmcmod_marker_calls_total", "counter", "Calls of the marker." },
	[SECONDS] = { "pmcmod_marker_seconds_total", "counter",
		      "Time in the marker, summed over threads." },
	[EVENTS] = { "pmcmod_marker_events_total", "counter", "Events counted in the marker." },
	[STATUS] = { "pmcmod_marker_event_status", "gauge",
		     "1 for the status that the count has." },
};

struct series {
	enum family family;
	/* The marker's index keeps series apart, since two names may be equal once sanitized. */
	size_t index;
	const struct marker *marker;
	const struct marker_thread *thread; /* or NULL */
};

static void begin_series(FILE *out, const struct series *series)
{
	const struct marker_thread *thread = series->thread;

	fprintf(out, "%s{marker_index=\"%zu\"", families[series->family].name, series->index);
	prometheus_label(out, "marker", series->marker->name);
	if (!thread)
		return;
	fprintf(out, ",thread_index=\"%td\"", thread - series->marker->threads);
	prometheus_label(out, "host", thread->origin.host);
	if (thread->origin.rank >= 0)
		fprintf(out, ",rank=\"%d\"", thread->origin.rank);
	fprintf(out, ",tid=\"%d\"", thread->tid);
}

static void print_count(FILE *out, const struct series *series, const struct marker_count *counted,
			unsigned int tag, const char *label)
{
	const struct count count = { .flags = counted->flags |
					      (counted->time_ns ? 0 : COUNT_NOT_COUNTED) };

	if (series->family == EVENTS && !count_has_value(&count))
		return;
	begin_series(out, series);
	fprintf(out, ",index=\"%u\"", tag);
	prometheus_label(out, "event", label);
	if (series->family == EVENTS)
		fprintf(out, "} %llu\n", counted->value);
	else
		fprintf(out, ",status=\"%s\"} 1\n", count_status(&count));
}

static void print_sum(FILE *out, const struct series *series, const struct marker_totals *totals,
		      const struct subject *subjects)
{
	const struct marker_sum *sum = series->thread ? &series->thread->sum : &series->marker->sum;

	if (series->family >= EVENTS) {
		for (unsigned int tag = 0; tag < totals->nr_tags; tag++)
			print_count(out, series, &sum->counts[tag], tag, subjects[tag].label);
		return;
	}
	begin_series(out, series);
	if (series->family == CALLS)
		fprintf(out, "} %llu\n", sum->calls);
	else
		fprintf(out, "} %.9f\n", seconds(sum->time_ns));
}

void print_markers_prometheus(FILE *out, const struct marker_totals *totals,
			      const struct subject *subjects)
{
	for (enum family family = 0; family < ARRAY_SIZE(families); family++) {
		prometheus_heading(out, &families[family]);
		for (size_t i = 0; i < totals->nr; i++) {
			struct series series = { family, i, totals->markers[i], NULL };

			if (!totals->by_thread)
				print_sum(out, &series, totals, subjects);
			for (size_t j = 0; j < series.marker->nr_threads; j++) {
				series.thread = &series.marker->threads[j];
				print_sum(out, &series, totals, subjects);
			}
		}
	}
}
