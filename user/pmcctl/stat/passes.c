// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "passes.h"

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

static int add_defaults(struct passes *passes, struct notes *notes, struct pmcctl_error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++) {
		if (!event_list_try(&passes->events, defaults[i], true, passes->metrics.plan_flags,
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
	return passes->events.nr ? 0 : -1;
}

static void restrict_levels(struct passes *passes, u32 flags, struct notes *notes)
{
	struct event_list *list = &passes->events;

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
static int add_implied(struct passes *passes, bool more_follow, struct pmcctl_error *err)
{
	struct event_list *list = &passes->events;

	if (list->nr_tags < 2 || subset_check(list, NULL, passes->metrics.plan_flags, err))
		return 0;
	if (metric_list_imply(&passes->metrics, err))
		return -1;

	/* As one group they stay in one set, however the rest are packed. */
	if (more_follow && passes->metrics.nr) {
		list->nr_groups++;
		for (size_t i = 0; i < list->nr; i++)
			list->events[i].group = list->nr_groups;
	}
	return 0;
}

static int add_details(struct passes *passes, unsigned int level, struct notes *notes,
		       struct pmcctl_error *err)
{
	struct pmcctl_error ignored;

	passes->lacks = calloc(ARRAY_SIZE(details), sizeof(*passes->lacks));
	if (!passes->lacks)
		return error_nomem(err);
	for (size_t i = 0; i < ARRAY_SIZE(details) && details[i].level <= level; i++) {
		struct lack *lack = &passes->lacks[passes->nr_lacks];

		lack->name = details[i].event;
		if (event_list_try(&passes->events, lack->name, false, passes->metrics.plan_flags,
				   notes, &lack->why))
			passes->nr_lacks++;
		/* If this fails, the row of the input that is lacking says why. */
		else if (details[i].metric)
			metric_list_parse(&passes->metrics, details[i].metric, NULL, &ignored);
	}
	return 0;
}

static int add_subjects(struct passes *passes, struct cli *cli, const struct stat_options *options)
{
	if (!passes->events.nr && !options->metrics.nr_sources &&
	    add_defaults(passes, &cli->notes, &cli->err))
		return -1;
	/* The mode can decide what fits together. */
	restrict_levels(passes, options->level_flags, &cli->notes);
	if (!options->metrics.nr_sources && add_implied(passes, options->detail, &cli->err))
		return -1;
	if (metric_list_take_formulas(&passes->metrics, &cli->err))
		return -1;
	for (size_t i = 0; i < options->metrics.nr_sources; i++) {
		if (metric_list_parse(&passes->metrics, options->metrics.sources[i].text,
				      &cli->notes, &cli->err))
			return -1;
	}
	return options->detail ? add_details(passes, options->detail, &cli->notes, &cli->err) : 0;
}

static int plan_one_pass(struct passes *passes, struct pmcctl_error *err)
{
	passes->subsets = calloc(1, sizeof(*passes->subsets));
	if (!passes->subsets)
		return error_nomem(err);
	passes->nr = 1;
	for (unsigned int tag = 0; tag < passes->nr_shown; tag++)
		subset_add(passes->subsets, tag);
	return 0;
}

static int plan_passes(struct passes *passes, struct pmcctl_error *err)
{
	const u32 plan_flags = passes->metrics.plan_flags;
	struct pmcctl_error ignored;

	if (subset_passes(&passes->events, plan_flags, &passes->subsets, &passes->nr, err))
		return -1;
	if (passes->nr < 2 ||
	    event_list_try(&passes->events, YARDSTICK, false, plan_flags, NULL, &ignored))
		return 0;
	for (size_t i = 0; i < passes->nr; i++) {
		struct subset pass = passes->subsets[i];

		subset_add(&pass, passes->nr_shown);
		if (!subset_check(&passes->events, &pass, plan_flags, &ignored))
			passes->subsets[i] = pass;
	}
	return 0;
}

int passes_make(struct passes *passes, struct cli *cli, struct stat_options *options,
		const struct target *target)
{
	passes->metrics.events = &passes->events;
	passes->metrics.plan_flags =
		stat_scope(options) == PMCMOD_SCOPE_CPU ? 0 : PMC_PLAN_PER_TASK;
	passes->metrics.some_cpus = options->has_cpus;
	if (options->passes)
		options->events.flags |= EVENT_LIST_LONG;
	if (event_options_apply(cli, &options->events, target, &passes->events) ||
	    add_subjects(passes, cli, options))
		return -1;
	restrict_levels(passes, options->level_flags, &cli->notes);
	passes->nr_shown = passes->events.nr_tags;
	return options->passes ? plan_passes(passes, &cli->err) : plan_one_pass(passes, &cli->err);
}

void passes_free(struct passes *passes)
{
	free(passes->subsets);
	free(passes->lacks);
	metric_list_free(&passes->metrics);
	event_list_free(&passes->events);
}

int passes_fill_results(const struct passes *passes, struct results *results,
			struct pmcctl_error *err)
{
	int ret = 0;

	for (size_t i = 0; i < passes->events.nr && !ret; i++) {
		const struct event *event = &passes->events.events[i];

		if (event->tag == results->nr_subjects && event->tag < passes->nr_shown)
			ret = results_add_subject(results,
						  &(struct subject){ .label = event->label }, err);
	}
	for (size_t i = 0; i < passes->nr_lacks && !ret; i++) {
		const struct lack *lack = &passes->lacks[i];
		const struct subject subject = { .label = lack->name, .lack = &lack->why };

		ret = results_add_subject(results, &subject, err);
	}
	for (size_t i = 0; i < passes->metrics.nr && !ret; i++) {
		const struct metric_use *use = &passes->metrics.uses[i];
		const struct subject subject = { .label = use->label, .use = use };

		ret = results_add_subject(results, &subject, err);
	}
	return ret;
}
