// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "../memory.h"
#include "base/clock.h"
#include "events.h"

/* As in perf */
#define DEFAULT_EVENT	  "cycles"
#define DEFAULT_FREQUENCY 4000

static void choose_rate(struct event *event, const struct record_options *options)
{
	if (event->period || event->frequency)
		return;
	event->period = options->period;
	if (!event->period)
		event->frequency = options->frequency ?: DEFAULT_FREQUENCY;
}

/*
 * Describes @event as the perf event that would give the same samples. The first event also
 * claims the tracker's records of mappings, names and forks.
 */
static struct perf_event_attr describe(const struct event *event, bool stacks)
{
	const bool is_first = event->tag == WRITER_FIRST_ID;

	return (struct perf_event_attr){
		.type = PERF_TYPE_RAW,
		.config = event->hw.code,
		.config1 = event->hw.extra,
		.freq = !event->period,
		.sample_period = event->period ?: event->frequency,
		.sample_type = WRITER_SAMPLE_TYPE | (stacks ? PERF_SAMPLE_CALLCHAIN : 0),
		.exclude_user = !!(event->hw.flags & PMCMOD_EVENT_NO_USER),
		.exclude_kernel = !!(event->hw.flags & PMCMOD_EVENT_NO_KERNEL),
		.exclude_hv = !!(event->hw.flags & PMCMOD_EVENT_NO_HYPERVISOR),
		.mmap = is_first,
		.mmap2 = is_first,
		.comm = is_first,
		.comm_exec = is_first,
		.task = is_first,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

int record_events_make(struct record_events *events, struct cli *cli,
		       struct record_options *options, const struct target *target)
{
	struct event_list *list = &events->list;

	options->events.flags |= EVENT_LIST_SAMPLED;
	if (!options->events.nr_sources &&
	    event_options_add(&options->events, DEFAULT_EVENT, false))
		return error_nomem(&cli->err);
	if (event_options_apply(cli, &options->events, target, list))
		return -1;
	if (!list->nr)
		return error_set(&cli->err, PMCMOD_REASON_INVALID,
				 "there is no core event to sample");
	event_list_restrict_modes(list, options->mode_flags, &cli->notes);
	for (struct event *event = list->events; event < list->events + list->nr; event++) {
		const bool is_new = event->tag == events->nr;

		choose_rate(event, options);
		event->tag += WRITER_FIRST_ID;
		if (is_new)
			*array_push(events->described, events->nr) =
				(struct perfdata_event){ .attr = describe(event, options->stacks),
							 .name = event->label };
	}
	list->nr_tags += WRITER_FIRST_ID;
	return 0;
}

bool record_events_reach_kernel(const struct record_events *events)
{
	for (size_t i = 0; i < events->nr; i++) {
		if (!events->described[i].attr.exclude_kernel)
			return true;
	}
	return false;
}

void record_events_free(struct record_events *events)
{
	event_list_free(&events->list);
	free(events->described);
}
