// SPDX-License-Identifier: GPL-2.0
/* Two walks over a recording: one for everything but its samples, and one for those. */
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "../memory.h"
#include "../symbols/binary.h"
#include "base/textbuf.h"
#include "profile.h"

#define NOT_SHOWN SIZE_MAX

/* What the records say of one of the file's events */
struct event_sums {
	size_t column; /* its index among those shown */
	u64 samples;
	u64 throttles;
	/* perf reports lost samples twice: as each ring overflows, and as a total when it ends. */
	u64 lost_in_rings;
	u64 lost_samples;
};

/* perf adds a dummy event, which has no samples, to carry its records of mappings. */
static bool is_dummy(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

static int add_loss(struct profile *profile, const struct perf_event_header *record)
{
	const struct record_lost_samples *lost_samples = (const void *)record;
	const struct record_lost *lost = (const void *)record;
	struct event_sums *sums;
	struct sample id;

	if (perfdata_sample_id(&profile->file, record, &id))
		return -1;
	sums = &profile->sums[id.event];
	if (record->type == PERF_RECORD_THROTTLE)
		sums->throttles++;
	else if (record->type == PERF_RECORD_LOST && record->size >= sizeof(*lost))
		sums->lost_in_rings += lost->lost;
	else if (record->type == PERF_RECORD_LOST_SAMPLES && record->size >= sizeof(*lost_samples))
		sums->lost_samples += lost_samples->lost;
	else
		return -1;
	return 0;
}

static int add_other_record(const struct perf_event_header *record, void *arg)
{
	struct profile *profile = arg;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return 0;
	case PERF_RECORD_LOST:
	case PERF_RECORD_LOST_SAMPLES:
	case PERF_RECORD_THROTTLE:
		return add_loss(profile, record);
	case RECORD_EVENT_UPDATE:
		return perfdata_update_event(&profile->file, record);
	default:
		return history_add(&profile->history, &profile->objects, record);
	}
}

static void add_to_row(struct profile *profile, const struct sample *sample, size_t column)
{
	const u32 sort = profile->options->sort;
	struct row_key key = {};
	struct row *row;

	if (sort & (SORT_SYMBOL | SORT_OBJECT)) {
		const struct location location =
			profile_locate(profile, sample, sample->mode, sample->ip);

		key.object = location.object;
		key.symbol = sort & SORT_SYMBOL ? location.symbol : NULL;
	}
	/* A thread that changes its name stays one row, under its last. */
	if (sort & (SORT_COMM | SORT_THREAD))
		key.comm =
			profile_comm(profile, sample, sort & SORT_COMM ? sample->time : UINT64_MAX);
	key.pid = sort & SORT_PID ? sample->pid : 0;
	key.tid = sort & SORT_THREAD ? sample->tid : 0;
	key.cpu = sort & SORT_CPU ? sample->cpu : 0;

	row = dict_get(&profile->rows, &key, sizeof(key),
		       sizeof(*row) + profile->accounts.nr * sizeof(*row->sums));
	if (!row->order) {
		row->key = key;
		row->order = profile->rows.nr;
	}
	sample_sum_add(&row->sums[column], sample);
}

static int add_sample(const struct perf_event_header *record, void *arg)
{
	struct profile *profile = arg;
	struct sample sample;
	size_t column;

	if (record->type != PERF_RECORD_SAMPLE)
		return 0;
	if (perfdata_sample(&profile->file, record, &sample))
		return -1;
	profile->sums[sample.event].samples++;
	column = profile->sums[sample.event].column;
	if (column == NOT_SHOWN)
		return 0;
	sample_sum_add(&profile->totals[column], &sample);
	if (profile->options->stacks)
		stacks_add(profile, &sample);
	else
		add_to_row(profile, &sample, column);
	return 0;
}

static int refuse_event(const struct profile *profile, struct pmcctl_error *err)
{
	char names[PMCCTL_TEXT_LEN / 2];
	struct textbuf text = textbuf_init(names, sizeof(names));

	for (size_t i = 0; i < profile->file.nr_events; i++)
		textbuf_add(&text, "%s%s", i ? ", " : "", profile->file.events[i].name);
	error_format(err, PMCMOD_REASON_NOT_FOUND, "%s has no event '%s'", profile->file.path,
		     profile->options->event);
	return error_hint(err, "It has %s.", names);
}

static int choose_events(struct profile *profile, struct notes *notes, struct pmcctl_error *err)
{
	const struct profile_options *options = profile->options;
	struct accounts *accounts = &profile->accounts;

	for (size_t i = 0; i < profile->file.nr_events; i++) {
		const struct perfdata_event *event = &profile->file.events[i];

		profile->sums[i].column = NOT_SHOWN;
		if (options->event ? strcasecmp(options->event, event->name) != 0
				   : is_dummy(&event->attr))
			continue;
		if (options->stacks && accounts->nr) {
			notes_add(notes, "these are the stacks of %s; --event chooses another",
				  accounts->events[0].event);
			continue;
		}
		if (options->stacks && !(event->attr.sample_type & PERF_SAMPLE_CALLCHAIN))
			notes_add(notes, "the samples have no callers. Record them with -g");
		else if (options->stacks && event->attr.exclude_callchain_user)
			notes_add(
				notes,
				"the callers in user mode were recorded for DWARF or LBR, and are left out. Record with -g, or use 'perf script'");
		profile->sums[i].column = accounts->nr;
		*array_push(accounts->events, accounts->nr) = account_of(event);
	}
	profile->totals = memory_zeroed(accounts->nr + 1, sizeof(*profile->totals));
	return options->event && !accounts->nr ? refuse_event(profile, err) : 0;
}

static void fill_accounts(struct profile *profile)
{
	struct accounts *accounts = &profile->accounts;

	accounts->unfinished = profile->file.unfinished;
	for (size_t i = 0; i < profile->file.nr_events; i++) {
		const struct event_sums *sums = &profile->sums[i];
		const u64 lost = sums->lost_samples ?: sums->lost_in_rings;
		struct sample_totals totals = { .lost = lost, .throttles = sums->throttles };

		if (is_dummy(&profile->file.events[i].attr))
			accounts->lost_records += lost;
		if (sums->column == NOT_SHOWN)
			continue;
		if (accounts->has_counts)
			totals = profile->file.events[i].totals;
		if (totals.samples > sums->samples)
			accounts->missing += totals.samples - sums->samples;
		totals.samples = sums->samples;
		accounts->events[sums->column].totals = totals;
	}
}

static int compare_rows(const void *left, const void *right, void *nr_events)
{
	const struct row *a = *(void *const *)left, *b = *(void *const *)right;

	for (size_t i = 0; i < *(size_t *)nr_events; i++) {
		if (a->sums[i].events != b->sums[i].events)
			return a->sums[i].events > b->sums[i].events ? -1 : 1;
	}
	return a->order < b->order ? -1 : a->order > b->order;
}

int profile_load(struct profile *profile, const struct profile_options *options,
		 struct notes *notes, struct pmcctl_error *err)
{
	*profile = (struct profile){
		.options = options,
		.objects = { .file = &profile->file,
			     .symfs = options->symfs,
			     .kallsyms = options->kallsyms },
	};
	if (perfdata_open(&profile->file, options->path, err) || elfutils_load(err))
		return -1;
	if (options->symfs && access(options->symfs, X_OK))
		return error_errno(err, "--symfs %s", options->symfs);
	if (options->kallsyms && access(options->kallsyms, R_OK))
		return error_errno(err, "--kallsyms %s", options->kallsyms);

	profile->accounts = accounts_of(&profile->file.own);
	profile->sums = memory_zeroed(profile->file.nr_events, sizeof(*profile->sums));
	if (perfdata_walk(&profile->file, add_other_record, profile, err) ||
	    choose_events(profile, notes, err))
		return -1;
	history_finish(&profile->history);
	if (perfdata_walk(&profile->file, add_sample, profile, err))
		return -1;

	stacks_finish(profile);
	if (profile->rows.nr)
		qsort_r(profile->rows.values, profile->rows.nr, sizeof(*profile->rows.values),
			compare_rows, &profile->accounts.nr);
	fill_accounts(profile);
	accounts_explain(&profile->accounts, notes);
	if (options->stacks || (options->sort & SORT_SYMBOL))
		objects_explain(&profile->objects, notes);
	return 0;
}

void profile_free(struct profile *profile)
{
	free(profile->stack);
	dict_free(&profile->frame_names);
	dict_free(&profile->frames);
	dict_free(&profile->rows);
	free(profile->totals);
	free(profile->accounts.events);
	free(profile->sums);
	history_free(&profile->history);
	objects_free(&profile->objects);
	perfdata_close(&profile->file);
}
