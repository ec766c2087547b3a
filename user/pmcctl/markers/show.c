// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "prometheus.h"
#include "show.h"

static bool can_evaluate(const struct marker_view *view, const struct event_list *events,
			 const struct metric_use *use, struct notes *notes)
{
	if (use->pmu >= 0 && events->target->nr_pmus > 1) {
		notes_add(notes, "markers leave out %s, which is for one core type", use->label);
		return false;
	}
	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		if (use->tags[i] < view->totals->nr_tags)
			continue;
		notes_add(notes,
			  "%s is left out, since it needs %s, which the markers did not count",
			  use->label, use->formula.inputs[i]);
		return false;
	}
	return true;
}

int marker_view_open(struct marker_view *view, const struct marker_totals *totals,
		     const struct event_list *events, const struct metric_list *metrics,
		     struct notes *notes, struct pmcctl_error *err)
{
	struct results *results = &view->results;
	int ret = 0;

	view->totals = totals;
	view->target = *events->target;
	view->target.nr_pmus = 1;
	view->session.scope = PMCMOD_SCOPE_SELF;
	*results = (struct results){
		.target = &view->target,
		.session = &view->session,
		.aggr.mode = totals->by_thread ? AGGR_THREAD : AGGR_NONE,
		.marker = &view->current,
	};
	view->current.costs = calloc(totals->nr_tags + 1, sizeof(*view->current.costs));
	if (!view->current.costs)
		return error_nomem(err);
	for (size_t i = 0; i < events->nr && !ret; i++) {
		const struct event *event = &events->events[i];

		if (event->tag == results->nr_subjects && event->tag < totals->nr_tags)
			ret = results_add_subject(results,
						  &(struct subject){ .label = event->label }, err);
	}
	for (size_t i = 0; i < metrics->nr && !ret; i++) {
		const struct metric_use *use = &metrics->uses[i];

		if (can_evaluate(view, events, use, notes))
			ret = results_add_subject(
				results, &(struct subject){ .label = use->label, .use = use }, err);
	}
	return ret;
}

void marker_view_close(struct marker_view *view)
{
	results_free(&view->results);
	free(view->current.costs);
}

/* Adds one count to the results. They take only readings, so the count is wrapped in one. */
static int add_count(struct marker_view *view, unsigned int tag, const struct marker_count *count,
		     const struct marker_thread *thread, struct pmcctl_error *err)
{
	static struct layout_event event;
	static const struct layout layout = { .events = &event, .nr_events = 1, .nr_rows = 1 };
	struct raw_count raw = {
		.count = { .raw = count->value,
			   .enabled_ns = count->time_ns,
			   .running_ns = count->time_ns,
			   .flags = count->flags },
	};
	struct thread_info info = {};
	const struct reading reading = {
		.layout = &layout,
		.per_task = true,
		.counts = &raw,
		.nr = 1,
		.by_thread = thread,
		.threads = &info,
		.nr_threads = !!thread,
	};

	if (thread) {
		info.tid = thread->tid;
		memcpy(info.comm, thread->comm, sizeof(info.comm));
	}
	view->current.costs[tag] = count->cost;
	return results_add_run(&view->results, tag, 0, &reading, 0, err);
}

/* Fills the results with the counts of @marker: those of @thread, or of all if that is NULL. */
static int select_sum(struct marker_view *view, const struct marker *marker,
		      const struct marker_thread *thread, struct pmcctl_error *err)
{
	const struct marker_sum *sum = thread ? &thread->sum : &marker->sum;

	view->current = (struct marker_info){
		.name = marker->name,
		.calls = sum->calls,
		.time_ns = sum->time_ns,
		.costs = view->current.costs,
		.host = thread ? thread->origin.host : NULL,
		.rank = thread ? thread->origin.rank : -1,
	};
	results_clear(&view->results);
	for (unsigned int tag = 0; tag < view->totals->nr_tags; tag++) {
		if (add_count(view, tag, &sum->counts[tag], thread, err))
			return -1;
	}
	view->results.elapsed_ns = sum->elapsed_ns;
	results_finish(&view->results);
	return 0;
}

/* A marker is shown once, or once for each of its threads. */
static size_t nr_parts(const struct marker_view *view, const struct marker *marker)
{
	return view->totals->by_thread ? marker->nr_threads : 1;
}

static const struct marker_thread *part_thread(const struct marker_view *view,
					       const struct marker *marker, size_t part)
{
	return view->totals->by_thread ? &marker->threads[part] : NULL;
}

static json_t *json_origin(const struct marker_origin *origin)
{
	return json_pack("{s:o, s:i, s:o}", "host", json_text(origin->host), "pid", origin->pid,
			 "rank", origin->rank < 0 ? json_null() : json_integer(origin->rank));
}

static json_t *json_thread(const struct marker_thread *thread)
{
	json_t *object = json_pack("{s:i, s:o, s:I, s:I}", "tid", thread->tid, "comm",
				   json_text(thread->comm), "calls", thread->sum.calls, "time_ns",
				   thread->sum.time_ns);

	json_object_update_new(object, json_origin(&thread->origin));
	return object;
}

static void add_json_rows(json_t *object, const struct marker_view *view,
			  const struct output *output, const struct marker_thread *thread)
{
	static const char *const kinds[] = { "counts", "metrics" };
	json_t *rows = json_results(output, &view->results);

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		json_t *some = json_object_get(rows, kinds[i]);

		for (size_t j = 0; thread && j < json_array_size(some); j++)
			json_object_update_new(json_array_get(some, j),
					       json_origin(&thread->origin));
		json_array_extend(json_object_get(object, kinds[i]), some);
	}
	json_decref(rows);
}

static int add_json_marker(json_t *markers, struct marker_view *view, const struct output *output,
			   const struct marker *marker, struct pmcctl_error *err)
{
	const struct marker_sum *sum = &marker->sum;
	json_t *object = json_pack("{s:o, s:I, s:I, s:I, s:I, s:I, s:I, s:[], s:[]}", "name",
				   json_text(marker->name), "calls", sum->calls, "time_ns",
				   sum->time_ns, "elapsed_ns", sum->elapsed_ns, "nr_threads",
				   sum->nr_threads, "begins_without_end", marker->unended,
				   "ends_without_begin", marker->stray_ends, "counts", "metrics");

	json_array_append_new(markers, object);
	if (view->totals->by_thread)
		json_object_set_new(object, "threads", json_array());
	for (size_t i = 0; i < nr_parts(view, marker); i++) {
		const struct marker_thread *thread = part_thread(view, marker, i);

		if (select_sum(view, marker, thread, err))
			return -1;
		add_json_rows(object, view, output, thread);
		if (thread)
			json_array_append_new(json_object_get(object, "threads"),
					      json_thread(thread));
	}
	return 0;
}

json_t *marker_view_json(struct marker_view *view, const struct output *output,
			 struct pmcctl_error *err)
{
	json_t *markers = json_array();

	for (size_t i = 0; i < view->totals->nr; i++) {
		if (add_json_marker(markers, view, output, view->totals->markers[i], err)) {
			json_decref(markers);
			return NULL;
		}
	}
	return markers;
}

static void print_heading(FILE *out, const struct marker *marker,
			  const struct marker_thread *thread)
{
	const struct marker_sum *sum = thread ? &thread->sum : &marker->sum;

	fputs("\nMarker '", out);
	cli_print_text(out, 0, marker->name);
	fprintf(out, "': %llu call%s, %.6f seconds", sum->calls, sum->calls == 1 ? "" : "s",
		seconds(sum->time_ns));
	if (thread) {
		fprintf(out, " in process %d on ", thread->origin.pid);
		cli_print_text(out, 0, thread->origin.host);
	}
	if (thread && thread->origin.rank >= 0)
		fprintf(out, ", rank %d", thread->origin.rank);
	if (sum->nr_threads > 1)
		fprintf(out, " in %llu threads, and %.6f in the longest", sum->nr_threads,
			seconds(sum->elapsed_ns));
	fputc('\n', out);
}

static int print_marker(struct marker_view *view, struct cli *cli, struct output *output,
			const struct marker *marker)
{
	for (size_t i = 0; i < nr_parts(view, marker); i++) {
		const struct marker_thread *thread = part_thread(view, marker, i);

		if (select_sum(view, marker, thread, &cli->err))
			return -1;
		if (output->format == OUTPUT_TABLE)
			print_heading(cli->out, marker, thread);
		if (output_results(cli, output, &view->results, "", NULL))
			return -1;
	}
	return 0;
}

int marker_view_print(struct marker_view *view, struct cli *cli, struct output *output)
{
	if (output->format == OUTPUT_PROMETHEUS) {
		print_markers_prometheus(cli->out, view->totals, view->results.subjects);
		return 0;
	}
	for (size_t i = 0; i < view->totals->nr; i++) {
		if (print_marker(view, cli, output, view->totals->markers[i]))
			return -1;
	}
	return 0;
}
