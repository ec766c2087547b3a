// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/words.h"
#include "foreign.h"

void foreign_free(struct foreign_rows *foreign)
{
	for (size_t i = 0; i < foreign->nr; i++) {
		free(foreign->rows[i].label);
		free(foreign->rows[i].refusal);
	}
	free(foreign->rows);
	driver_events_free(&foreign->events);
}

bool foreign_is_unavailable(const struct pmcctl_error *why)
{
	return why->reason == PMCMOD_REASON_UNSUPPORTED ||
	       why->reason == PMCMOD_REASON_NOT_EXPOSED ||
	       why->reason == PMCMOD_REASON_PERMISSION || why->reason == PMCMOD_REASON_BUSY;
}

/*
 * A PAPI preset is also refused as unsupported. It gets no row, because it belongs after -M,
 * and the refusal says so.
 */
bool foreign_keeps(const char *input, const struct pmcctl_error *why)
{
	return (foreign_is_unavailable(why) && !name_skip(input, "papi_")) || driver_knows(input);
}

int foreign_set_refusal(struct foreign_row *row, struct pmcctl_error *err)
{
	row->refusal = malloc(sizeof(*row->refusal));
	if (!row->refusal)
		return error_nomem(err);
	*row->refusal = *err;
	return 0;
}

int foreign_refuse_all(const struct foreign_rows *foreign, struct pmcctl_error *err)
{
	if (!foreign->nr || !foreign->rows->refusal)
		return error_set(err, PMCMOD_REASON_INVALID, "there is no event to count");
	*err = *foreign->rows->refusal;
	return -1;
}

static struct foreign_row *add_row(struct foreign_rows *foreign, const struct foreign_row *like,
				   const char *label, struct pmcctl_error *err)
{
	struct foreign_row *row = reallocarray(foreign->rows, foreign->nr + 1, sizeof(*row));

	if (row) {
		foreign->rows = row;
		row += foreign->nr++;
		*row = *like;
		row->event = -1;
		row->label = strdup(label);
	}
	if (row && row->label)
		return row;
	error_format_nomem(err);
	return NULL;
}

/* Adds a row for an event that is not counted, for the reason that @err holds. */
static int add_refused_row(struct foreign_rows *foreign, const struct foreign_row *like,
			   const char *label, struct pmcctl_error *err)
{
	struct foreign_row *row = add_row(foreign, like, label, err);

	return row ? foreign_set_refusal(row, err) : -1;
}

static int add_driver_rows(struct foreign_rows *foreign, const struct foreign_row *like,
			   const char *input, const char *label, bool merge,
			   struct pmcctl_error *err)
{
	size_t event = foreign->events.nr;

	if (driver_events_parse(&foreign->events, input, label, merge, err))
		return foreign_is_unavailable(err) ? add_refused_row(foreign, like, label, err)
						   : -1;
	for (; event < foreign->events.nr; event++) {
		struct foreign_row *row =
			add_row(foreign, like, foreign->events.events[event].label, err);

		if (!row)
			return -1;
		row->event = (int)event;
	}
	return 0;
}

/* A vendor's name for an uncore event means nothing to the drivers, which know what sysfs has. */
static bool is_for_drivers(const struct foreign_event *event)
{
	switch (event->kind) {
	case FOREIGN_SOFTWARE:
	case FOREIGN_TRACEPOINT:
		return true;
	case FOREIGN_UNCORE:
	case FOREIGN_OTHER_PMU:
		if (event->perf_name || strchr(event->input, '/'))
			return true;
		break;
	default:
		break;
	}
	return driver_knows(event->input);
}

int foreign_add_parsed(struct foreign_rows *foreign, const struct event_list *list,
		       const struct stat_options *options, struct pmcctl_error *err)
{
	const bool merge = options->output.aggr_mode != AGGR_CPU;
	const struct event_options *named = &options->events;
	int ret = 0;

	for (; foreign->nr_inputs < list->nr_foreign && !ret; foreign->nr_inputs++) {
		const struct foreign_event *event = &list->foreign[foreign->nr_inputs];
		struct foreign_row like = { .before = event->before, .input = foreign->nr_inputs };

		if (event->is_metric)
			continue;
		while (like.source < named->nr_sources &&
		       like.input >= named->sources[like.source].end.nr_foreign)
			like.source++;
		if (is_for_drivers(event)) {
			ret = add_driver_rows(foreign, &like, event->perf_name ?: event->input,
					      event->label, merge, err);
		} else {
			*err = *event->refusal;
			ret = add_refused_row(foreign, &like, event->label, err);
		}
	}
	return ret;
}

int foreign_add_last(struct foreign_rows *foreign, const char *name, const struct pmcctl_error *why,
		     struct pmcctl_error *err)
{
	const struct foreign_row like = { .before = FOREIGN_LAST,
					  .source = SIZE_MAX,
					  .input = SIZE_MAX };

	if (!why)
		return add_driver_rows(foreign, &like, name, name, true, err);
	*err = *why;
	return add_refused_row(foreign, &like, name, err);
}

static int resolve_input(const struct foreign_rows *foreign, unsigned int *tag, unsigned int first,
			 struct pmcctl_error *err)
{
	const size_t input = *tag - FIRST_FOREIGN_TAG;
	size_t nr = 0;

	for (size_t i = 0; i < foreign->nr; i++) {
		if (foreign->rows[i].input != input)
			continue;
		*tag = first + i;
		nr++;
	}
	if (nr == 1)
		return 0;
	error_format(err, PMCMOD_REASON_INVALID, "one of its inputs stands for %zu events", nr);
	return error_hint(err, "Name one tracepoint, or with -A one instance of the PMU.");
}

int foreign_resolve_inputs(const struct foreign_rows *foreign, struct metric_list *metrics,
			   unsigned int first, struct pmcctl_error *err)
{
	for (struct metric_use *use = metrics->uses; use < metrics->uses + metrics->nr; use++) {
		for (u32 i = 0; i < use->formula.nr_inputs; i++) {
			if (use->tags[i] >= FIRST_FOREIGN_TAG &&
			    resolve_input(foreign, &use->tags[i], first, err))
				return error_context(err, "%s", use->label);
		}
	}
	return 0;
}

/* As in perf, a filter is for the tracepoints of the -e before it. */
static int apply_filter(struct foreign_rows *foreign, const struct qualifier *filter,
			struct pmcctl_error *err)
{
	bool used = false;

	for (struct foreign_row *row = foreign->rows; row < foreign->rows + foreign->nr; row++) {
		const struct driver_event *event = foreign_event(foreign, row);

		if (row->source + 1 != filter->nr_sources || row->source == SIZE_MAX ||
		    (event && event->parts->attr.type != PERF_TYPE_TRACEPOINT))
			continue;
		if (row->filter)
			return error_set(err, PMCMOD_REASON_USAGE,
					 "give each -e one --filter; && joins conditions");
		row->filter = filter->text;
		used = true;
	}
	if (!used)
		return error_set(err, PMCMOD_REASON_USAGE,
				 "--filter must follow an -e with a tracepoint");
	return 0;
}

int foreign_apply_options(struct foreign_rows *foreign, const struct stat_options *options,
			  struct pmcctl_error *err)
{
	for (size_t i = 0; i < options->filters.nr; i++) {
		if (apply_filter(foreign, &options->filters.all[i], err))
			return -1;
	}
	for (size_t i = 0; i < foreign->events.nr; i++) {
		struct perf_event_attr *attr = &foreign->events.events[i].parts->attr;

		if (attr->type != PERF_TYPE_SOFTWARE || attr->exclude_user ||
		    attr->exclude_kernel || attr->exclude_hv)
			continue;
		attr->exclude_user = !!(options->mode_flags & PMCMOD_EVENT_NO_USER);
		attr->exclude_kernel = !!(options->mode_flags & PMCMOD_EVENT_NO_KERNEL);
	}
	return 0;
}
