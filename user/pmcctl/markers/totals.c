// SPDX-License-Identifier: GPL-2.0
#include <search.h>
#include <stdlib.h>

#include "totals.h"

/* Only this many unbalanced markers get a note of their own. One more note gives the total. */
#define MAX_UNBALANCED_NOTES 10

/* Makes room for one more in an array of @nr, which doubles whenever it is full. */
static void *grow(void *array, size_t nr, size_t size)
{
	return nr & (nr - 1) ? array : reallocarray(array, nr ? 2 * nr : 1, size);
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static struct marker *find_marker(struct marker_totals *totals, const char *name)
{
	struct marker **found = tfind(&name, &totals->tree, compare_names);
	struct marker **all, *marker;

	if (found)
		return *found;
	all = grow(totals->markers, totals->nr, sizeof(*all));
	if (!all)
		return NULL;
	totals->markers = all;
	marker = calloc(1, sizeof(*marker));
	if (!marker)
		return NULL;
	all[totals->nr++] = marker;
	marker->name = strdup(name);
	marker->sum.counts = calloc(totals->nr_tags, sizeof(*marker->sum.counts));
	if (!marker->name || !marker->sum.counts || !tsearch(marker, &totals->tree, compare_names))
		return NULL;
	return marker;
}

/* A sum of differences is below zero if a POWER counter stepped back, or the clock did. */
static u64 positive(u64 sum)
{
	return (s64)sum < 0 ? 0 : sum;
}

static u64 record_time_ns(const struct marker_header *header, const struct marker_record *record)
{
	const long double ns = (long double)positive(record->ticks) * header->ns / header->ticks;

	return ns < INT64_MAX ? (u64)ns : INT64_MAX;
}

static void add_to_sum(struct marker_sum *sum, const struct marker_file *file,
		       const struct marker_record *record, u32 flags)
{
	const struct marker_header *header = &file->header;
	const u64 retries = positive(record->own_reads - record->own_calls);
	const u64 time_ns = record_time_ns(header, record);

	sum->calls += record->calls;
	sum->time_ns += time_ns;
	sum->nr_threads++;
	for (size_t i = 0; i < header->nr_events; i++) {
		const unsigned int tag = file->events.events[i * file->target.nr_pmus].tag;
		const u64 value = positive(record->counts[i]);
		const u64 cost =
			record->own_calls * header->call_cost[i] + retries * header->retry_cost[i];
		struct marker_count *count = &sum->counts[tag];

		count->value += value;
		count->cost += cost < value ? cost : value;
		count->calls += record->calls;
		count->time_ns += time_ns;
		count->flags |= flags;
	}
}

static struct marker_thread *add_thread(const struct marker_totals *totals, struct marker *marker,
					const struct marker_file *file,
					const struct marker_record *record)
{
	struct marker_thread *threads = grow(marker->threads, marker->nr_threads, sizeof(*threads));
	struct marker_thread *thread;

	if (!threads)
		return NULL;
	marker->threads = threads;
	thread = &threads[marker->nr_threads++];
	*thread = (struct marker_thread){ .origin = file->origin, .tid = (int)record->tid };
	memcpy(thread->comm, record->comm, sizeof(thread->comm) - 1);
	thread->sum.elapsed_ns = record_time_ns(&file->header, record);
	thread->sum.counts = calloc(totals->nr_tags, sizeof(*thread->sum.counts));
	return thread->sum.counts ? thread : NULL;
}

static int add_record(struct marker_totals *totals, const struct marker_file *file,
		      const struct marker_record *record, u32 flags, struct pmcctl_error *err)
{
	struct marker *marker = find_marker(totals, marker_file_name(file, record));
	const u64 time_ns = record_time_ns(&file->header, record);
	struct marker_thread *thread;

	if (!marker)
		return error_nomem(err);
	flags |= record->flags;
	if (record->depth || record->stray_ends)
		flags |= PMCMOD_COUNT_INCOMPLETE;
	marker->unended += record->depth;
	marker->stray_ends += record->stray_ends;
	if (time_ns > marker->longest_ns)
		marker->longest_ns = time_ns;
	add_to_sum(&marker->sum, file, record, flags);
	if (!totals->by_thread)
		return 0;
	thread = add_thread(totals, marker, file, record);
	if (!thread)
		return error_nomem(err);
	add_to_sum(&thread->sum, file, record, flags);
	return 0;
}

static void note_problem(struct marker_totals *totals, const struct marker_header *header,
			 struct notes *notes)
{
	const bool refused = header->state == MARKER_REFUSED;
	const char *message = header->reason ? header->message : "it ended while they were set up";

	/* The missing counts could belong to any marker, so all are flagged. */
	if (refused || (header->flags & PMCMOD_COUNT_INCOMPLETE))
		totals->flags |= PMCMOD_COUNT_INCOMPLETE;
	if (refused && !totals->nr_refused++) {
		error_format(&totals->refusal, header->reason ?: PMCMOD_REASON_SYSTEM,
			     "a process could not count its markers: %s", message);
		error_format_hint(&totals->refusal, "%s", header->hint);
	}
	if (refused || header->reason)
		notes_add(notes, "%s%s%s%s",
			  refused ? "a process could not count its markers: " : "", message,
			  *header->hint ? ". " : "", header->hint);
}

int marker_totals_add(struct marker_totals *totals, const struct marker_file *file,
		      u32 unverified_flags, struct notes *notes, struct pmcctl_error *err)
{
	const struct marker_record *record = NULL;
	u32 flags = file->header.flags;

	if (file->events.nr_tags > totals->nr_tags)
		return error_set(err, PMCMOD_REASON_INVALID, "a process counted other events");
	note_problem(totals, &file->header, notes);
	if (file->header.state == MARKER_REFUSED)
		return 0;
	for (size_t i = 0; i < json_array_size(file->warnings); i++)
		notes_add(notes, "%s", json_string_value(json_array_get(file->warnings, i)) ?: "?");
	if (file->header.state != MARKER_VERIFIED && unverified_flags) {
		flags |= unverified_flags;
		totals->nr_unverified++;
	}
	totals->nr_processes++;
	while ((record = marker_file_next(file, record))) {
		if (add_record(totals, file, record, flags, err))
			return -1;
	}
	return 0;
}

void marker_totals_end_run(struct marker_totals *totals)
{
	totals->nr_runs++;
	for (size_t i = 0; i < totals->nr; i++) {
		struct marker *marker = totals->markers[i];

		marker->sum.elapsed_ns += marker->longest_ns;
		marker->longest_ns = 0;
	}
}

static void take_mean(u64 *sum, u64 runs)
{
	if (runs > 1)
		*sum = (*sum + runs / 2) / runs;
}

static u32 finish_sum(const struct marker_totals *totals, struct marker_sum *sum,
		      const u64 *runs_by_tag)
{
	u32 flags = 0;

	take_mean(&sum->calls, totals->nr_runs);
	take_mean(&sum->time_ns, totals->nr_runs);
	take_mean(&sum->elapsed_ns, totals->nr_runs);
	take_mean(&sum->nr_threads, totals->nr_runs);
	for (unsigned int tag = 0; tag < totals->nr_tags; tag++) {
		const u64 runs = runs_by_tag ? runs_by_tag[tag] : totals->nr_runs;
		struct marker_count *count = &sum->counts[tag];

		if (count->calls && count->time_ns < runs)
			count->time_ns = runs;
		take_mean(&count->value, runs);
		take_mean(&count->cost, runs);
		take_mean(&count->calls, runs);
		take_mean(&count->time_ns, runs);
		count->flags |= totals->flags;
		flags |= count->flags;
	}
	return flags;
}

static const char *plural(u64 nr)
{
	return nr == 1 ? "" : "s";
}

static void note_imbalance(const struct marker *marker, struct notes *notes)
{
	if (marker->unended)
		notes_add(notes, "the marker '%s' is unbalanced: %llu begin%s had no end",
			  marker->name, marker->unended, plural(marker->unended));
	if (marker->stray_ends)
		notes_add(
			notes,
			"the marker '%s' is unbalanced: %llu end%s had no begin in the same thread",
			marker->name, marker->stray_ends, plural(marker->stray_ends));
}

/*
 * The counts of different passes are shown side by side, as if each pass had done the same
 * work. Returns true if the passes called @marker different numbers of times.
 */
static bool passes_differ(const struct marker_totals *totals, const struct marker *marker)
{
	for (unsigned int tag = 1; tag < totals->nr_tags; tag++) {
		if (marker->sum.counts[tag].calls != marker->sum.counts[0].calls)
			return true;
	}
	return false;
}

static int compare_markers(const void *a, const void *b)
{
	return compare_names(*(void *const *)a, *(void *const *)b);
}

static int compare_threads(const void *left, const void *right)
{
	const struct marker_thread *a = left, *b = right;

	if (a->origin.rank != b->origin.rank)
		return a->origin.rank < b->origin.rank ? -1 : 1;
	return strverscmp(a->origin.host, b->origin.host) ?: (a->tid > b->tid) - (a->tid < b->tid);
}

u32 marker_totals_finish(struct marker_totals *totals, const u64 *runs_by_tag, struct notes *notes)
{
	size_t nr_unbalanced = 0;
	u32 flags = 0;

	if (totals->nr)
		qsort(totals->markers, totals->nr, sizeof(*totals->markers), compare_markers);
	for (size_t i = 0; i < totals->nr; i++) {
		struct marker *marker = totals->markers[i];

		flags |= finish_sum(totals, &marker->sum, runs_by_tag);
		for (size_t j = 0; j < marker->nr_threads; j++)
			finish_sum(totals, &marker->threads[j].sum, runs_by_tag);
		if (marker->nr_threads)
			qsort(marker->threads, marker->nr_threads, sizeof(*marker->threads),
			      compare_threads);
		if ((marker->unended || marker->stray_ends) &&
		    ++nr_unbalanced <= MAX_UNBALANCED_NOTES)
			note_imbalance(marker, notes);
		if (runs_by_tag && passes_differ(totals, marker))
			notes_add(notes, "the passes did not all make the same calls of markers");
	}
	if (nr_unbalanced > MAX_UNBALANCED_NOTES)
		notes_add(notes, "%zu markers are unbalanced in all", nr_unbalanced);
	if (totals->nr_unverified)
		notes_add(
			notes,
			"%llu of %llu processes still run, or ended by _exit, an exec or a signal",
			totals->nr_unverified, totals->nr_processes);
	take_mean(&totals->nr_processes, totals->nr_runs);
	return flags;
}

static void free_nothing(void *marker)
{
	(void)marker;
}

void marker_totals_free(struct marker_totals *totals)
{
	tdestroy(totals->tree, free_nothing);
	for (size_t i = 0; i < totals->nr; i++) {
		struct marker *marker = totals->markers[i];

		for (size_t j = 0; j < marker->nr_threads; j++)
			free(marker->threads[j].sum.counts);
		free(marker->threads);
		free(marker->sum.counts);
		free(marker->name);
		free(marker);
	}
	free(totals->markers);
}
