// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "agenda.h"

/* User mode is what a command repeats most faithfully. */
#define YARDSTICK "instructions:u"

/* Each is left out if it would make the others take turns. */
static const char *const defaults[] = {
	"cycles", "instructions", "branches", "branch-misses", "cache-misses", "cache-references",
};

/* perf's, with the number of -d options that adds each */
static const struct detail {
	unsigned int level;
	const char *event;
	const char *metric;
} details[] = {
	{ 1, "L1-dcache-loads", NULL },
	{ 1, "L1-dcache-load-misses", "l1d_miss_rate" },
	{ 1, "LLC-loads", NULL },
	{ 1, "LLC-load-misses", "llc_miss_rate" },
	{ 2, "L1-icache-loads", NULL },
	{ 2, "L1-icache-load-misses", "l1i_miss_rate" },
	{ 2, "dTLB-loads", NULL },
	{ 2, "dTLB-load-misses", "dtlb_miss_rate" },
	{ 2, "iTLB-loads", NULL },
	{ 2, "iTLB-load-misses", NULL },
	{ 3, "L1-dcache-prefetches", NULL },
	{ 3, "L1-dcache-prefetch-misses", NULL },
};

static int add_defaults(struct agenda *agenda, struct notes *notes, struct pmcctl_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++) {
		if (!event_list_try(&agenda->events, defaults[i], true, agenda->metrics.plan_flags,
				    notes, err))
			continue;
		if (err->reason == PMCMOD_REASON_SYSTEM)
			return -1;
		if (err->reason == PMCMOD_REASON_CONFLICT)
			notes_add(
				notes,
				"%s is left out, since it does not fit the counters beside the other events; '-e %s' counts it",
				defaults[i], defaults[i]);
		else
			notes_add(notes, "left out %s", err->message);
	}
	return agenda->events.nr ? 0 : -1;
}

static void restrict_levels(struct agenda *agenda, u32 flags, struct notes *notes)
{
	struct event_list *list = &agenda->events;

	if (!flags)
		return;
	notes_add(notes, "events that name no mode count %s mode only",
		  flags & PMCMOD_EVENT_NO_USER ? "kernel" : "user");
	if (list->target->pmus[0].hw.vendor == PMCMOD_VENDOR_POWER)
		flags |= PMCMOD_EVENT_NO_HYPERVISOR;
	for (size_t i = 0; i < list->nr; i++)
		list->events[i].hw.flags = list->events[i].hw.flags ?: flags;
}

/* Rates come free with their inputs, but only inputs from one set give a sound rate. */
static int add_implied(struct agenda *agenda, bool more_follow, struct pmcctl_error *err)
{
	struct event_list *list = &agenda->events;

	if (list->nr_tags < 2 || subset_check(list, NULL, agenda->metrics.plan_flags, err))
		return 0;
	if (metric_list_imply(&agenda->metrics, err))
		return -1;

	/* As one group they stay in one set, however the rest are packed. */
	if (more_follow && agenda->metrics.nr) {
		list->nr_groups++;
		for (size_t i = 0; i < list->nr; i++)
			list->events[i].group = list->nr_groups;
	}
	return 0;
}

static int add_details(struct agenda *agenda, unsigned int level, struct notes *notes,
		       struct pmcctl_error *err)
{
	struct pmcctl_error ignored;

	agenda->lacks = calloc(ARRAY_SIZE(details), sizeof(*agenda->lacks));
	if (!agenda->lacks)
		return error_nomem(err);
	for (size_t i = 0; i < ARRAY_SIZE(details) && details[i].level <= level; i++) {
		struct lack *lack = &agenda->lacks[agenda->nr_lacks];

		lack->name = details[i].event;
		if (event_list_try(&agenda->events, lack->name, false, agenda->metrics.plan_flags,
				   notes, &lack->why))
			agenda->nr_lacks++;
		/* If this fails, the row of the input that is lacking says why. */
		else if (details[i].metric)
			metric_list_parse(&agenda->metrics, details[i].metric, NULL, &ignored);
	}
	return 0;
}

static int add_subjects(struct agenda *agenda, struct cli *cli, const struct stat_options *options)
{
	if (!agenda->events.nr && !options->metrics.nr_sources &&
	    add_defaults(agenda, &cli->notes, &cli->err))
		return -1;
	/* The mode can decide what fits together. */
	restrict_levels(agenda, options->level_flags, &cli->notes);
	if (!options->metrics.nr_sources && add_implied(agenda, options->detail, &cli->err))
		return -1;
	for (size_t i = 0; i < options->metrics.nr_sources; i++) {
		if (metric_list_parse(&agenda->metrics, options->metrics.sources[i].text,
				      &cli->notes, &cli->err))
			return -1;
	}
	return options->detail ? add_details(agenda, options->detail, &cli->notes, &cli->err) : 0;
}

static int plan_one_pass(struct agenda *agenda, struct pmcctl_error *err)
{
	agenda->passes = calloc(1, sizeof(*agenda->passes));
	if (!agenda->passes)
		return error_nomem(err);
	agenda->nr_passes = 1;
	for (unsigned int tag = 0; tag < agenda->nr_shown; tag++)
		subset_add(agenda->passes, tag);
	return 0;
}

static int plan_passes(struct agenda *agenda, struct pmcctl_error *err)
{
	const u32 plan_flags = agenda->metrics.plan_flags;
	struct pmcctl_error ignored;

	if (subset_passes(&agenda->events, plan_flags, &agenda->passes, &agenda->nr_passes, err))
		return -1;
	if (agenda->nr_passes < 2 ||
	    event_list_try(&agenda->events, YARDSTICK, false, plan_flags, NULL, &ignored))
		return 0;
	for (size_t i = 0; i < agenda->nr_passes; i++) {
		struct subset pass = agenda->passes[i];

		subset_add(&pass, agenda->nr_shown);
		if (!subset_check(&agenda->events, &pass, plan_flags, &ignored))
			agenda->passes[i] = pass;
	}
	return 0;
}

int agenda_make(struct agenda *agenda, struct cli *cli, struct stat_options *options,
		const struct target *target)
{
	agenda->metrics.events = &agenda->events;
	agenda->metrics.plan_flags =
		stat_scope(options) == PMCMOD_SCOPE_CPU ? 0 : PMC_PLAN_PER_TASK;
	if (options->passes)
		options->events.flags |= EVENT_LIST_LONG;
	if (event_options_apply(cli, &options->events, target, &agenda->events) ||
	    add_subjects(agenda, cli, options))
		return -1;
	restrict_levels(agenda, options->level_flags, &cli->notes);
	agenda->nr_shown = agenda->events.nr_tags;
	return options->passes ? plan_passes(agenda, &cli->err) : plan_one_pass(agenda, &cli->err);
}

void agenda_free(struct agenda *agenda)
{
	free(agenda->passes);
	free(agenda->lacks);
	metric_list_free(&agenda->metrics);
	event_list_free(&agenda->events);
}

int agenda_fill_results(const struct agenda *agenda, struct results *results,
			struct pmcctl_error *err)
{
	int ret = 0;

	for (size_t i = 0; i < agenda->events.nr && !ret; i++) {
		const struct event *event = &agenda->events.events[i];

		if (event->tag == results->nr_subjects && event->tag < agenda->nr_shown)
			ret = results_add_subject(results,
						  &(struct subject){ .label = event->label }, err);
	}
	for (size_t i = 0; i < agenda->nr_lacks && !ret; i++) {
		const struct lack *lack = &agenda->lacks[i];
		const struct subject subject = { .label = lack->name, .lack = &lack->why };

		ret = results_add_subject(results, &subject, err);
	}
	for (size_t i = 0; i < agenda->metrics.nr && !ret; i++) {
		const struct metric_use *use = &agenda->metrics.uses[i];
		const struct subject subject = { .label = use->label, .use = use };

		ret = results_add_subject(results, &subject, err);
	}
	return ret;
}
