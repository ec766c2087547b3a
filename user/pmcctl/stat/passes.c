// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "../metric_options.h"
#include "base/words.h"
#include "metric/tree.h"
#include "parse/parse.h"
#include "passes.h"

/*
 * Each pass also counts this event if it fits, to show how much the passes differed. User-mode
 * instructions are what a command repeats most faithfully.
 */
#define USER_INSTRUCTIONS "instructions:u"

/* The default events. Each is left out if it would make the others take turns. */
static const char *const defaults[] = {
	"cycles", "instructions", "branches", "branch-misses", "cache-misses", "cache-references",
};

/* The events that -d adds, as in perf, each with the number of -d options that it needs */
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

/* Markers can take no turns, so they get fewer defaults, to leave counters for other users. */
#define NR_MARKER_DEFAULTS 2

static int add_defaults(struct passes *passes, const struct stat_options *options,
			struct notes *notes, struct pmcctl_error *err)
{
	const size_t nr = options->output.has_markers ? NR_MARKER_DEFAULTS : ARRAY_SIZE(defaults);

	for (size_t i = 0; i < nr; i++) {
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

/* Puts the inputs of @use into one group, with all that shares a group with one of them. */
static void group_inputs(struct event_list *list, const struct metric_use *use)
{
	const unsigned int group = ++list->nr_groups;

	for (u32 input = 0; input < use->formula.nr_inputs; input++) {
		unsigned int old = 0;

		for (size_t i = 0; i < list->nr; i++) {
			if (list->events[i].tag == use->tags[input])
				old = list->events[i].group;
		}
		for (size_t i = 0; i < list->nr; i++) {
			struct event *event = &list->events[i];

			if (old ? event->group == old : event->tag == use->tags[input])
				event->group = group;
		}
	}
}

/*
 * Adds the metrics whose inputs are being counted anyway. It does so only if all events fit one
 * set, since a ratio of counts from different turns is unreliable.
 */
static int add_implied(struct passes *passes, struct pmcctl_error *err)
{
	struct event_list *list = &passes->events;

	if (list->nr_tags < 2 || subset_check(list, NULL, passes->metrics.plan_flags, err))
		return 0;
	if (metric_list_imply(&passes->metrics, err))
		return -1;

	/*
	 * Each metric's inputs are grouped so that they stay in one set, even if more events
	 * follow, or the watchdog or perf leaves fewer counters.
	 */
	for (size_t i = 0; i < passes->metrics.nr; i++)
		group_inputs(list, &passes->metrics.uses[i]);
	return 0;
}

static int add_details(struct passes *passes, unsigned int level, struct notes *notes,
		       struct pmcctl_error *err)
{
	struct pmcctl_error why;

	for (size_t i = 0; i < ARRAY_SIZE(details) && details[i].level <= level; i++) {
		if (event_list_try(&passes->events, details[i].event, false,
				   passes->metrics.plan_flags, notes, &why)) {
			if (foreign_add_last(&passes->foreign, details[i].event, &why, err))
				return -1;
		} else if (details[i].metric) {
			/* If this fails, the row of the input that is lacking says why. */
			metric_list_parse(&passes->metrics, details[i].metric, NULL, &why);
		}
	}
	return 0;
}

/*
 * Adds context switches and page faults to the defaults. For a whole command, wait4() gives
 * them instead. That avoids perf's hooks in the scheduler, which are slow to switch on and add
 * to each context switch.
 */
static int add_default_software(struct passes *passes, const struct stat_options *options,
				struct pmcctl_error *err)
{
	if (stat_counts_whole_command(options) || options->mode_flags ||
	    options->output.aggr_mode == AGGR_THREAD)
		return 0;
	if (foreign_add_last(&passes->foreign, "context-switches", NULL, err))
		return -1;
	return foreign_add_last(&passes->foreign, "page-faults", NULL, err);
}

/*
 * perf reads its topdown-* events from PERF_METRICS. Where no single event counts the same, a
 * metric of that name computes the value instead.
 */
static void add_topdown_metrics(struct passes *passes, struct notes *notes)
{
	struct event_list *list = &passes->events;
	struct pmcctl_error ignored;

	for (size_t i = 0; i < list->nr_foreign; i++) {
		if (list->foreign[i].kind != FOREIGN_TOPDOWN ||
		    metric_list_parse(&passes->metrics, list->foreign[i].input, notes, &ignored))
			continue;
		list->foreign[i].is_metric = true;
		notes_add(notes, "%s is a metric here, where perf reads PERF_METRICS",
			  list->foreign[i].input);
	}
}

/*
 * Adds the events of -e and --events-file. One that cannot be counted here gets a row that says
 * so, whereas a metric with such an input is refused as a whole.
 */
static int add_named_events(struct passes *passes, struct cli *cli, struct stat_options *options)
{
	struct event_list *list = &passes->events;
	int ret;

	list->flags |= EVENT_LIST_FOREIGN;
	list->keeps = foreign_keeps;
	ret = event_options_read(cli, &options->events, list);
	list->flags &= ~EVENT_LIST_FOREIGN;
	list->keeps = NULL;
	if (ret)
		return -1;
	add_topdown_metrics(passes, &cli->notes);
	return foreign_add_parsed(&passes->foreign, list, options, &cli->err);
}

static int add_subjects(struct passes *passes, struct cli *cli, const struct stat_options *options)
{
	passes->has_defaults = !passes->events.nr && !passes->foreign.nr &&
			       !stat_names_metrics(options) && !options->null;
	if (passes->has_defaults && (add_defaults(passes, options, &cli->notes, &cli->err) ||
				     add_default_software(passes, options, &cli->err)))
		return -1;
	/* The mode can decide what fits together. */
	event_list_restrict_modes(&passes->events, options->mode_flags, &cli->notes);
	if (!options->metrics.nr_sources && add_implied(passes, &cli->err))
		return -1;
	if (metric_options_apply(cli, &options->metrics, &passes->metrics))
		return -1;
	if (foreign_add_parsed(&passes->foreign, &passes->events, options, &cli->err) ||
	    add_details(passes, options->detail, &cli->notes, &cli->err))
		return -1;
	passes->first_tree_tag = passes->events.nr_tags;
	if (stat_wants_tree(options) &&
	    metric_list_add_tree(&passes->metrics, options->drill ? 1 : options->tree_depth,
				 &cli->notes, &cli->err))
		return -1;
	return 0;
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

/*
 * Divides the events into passes, and adds USER_INSTRUCTIONS to each where it fits. A single
 * pass needs that only if @more_follow, as they do with --drill.
 */
static int plan_passes(struct passes *passes, bool more_follow, struct pmcctl_error *err)
{
	const u32 plan_flags = passes->metrics.plan_flags;
	struct pmcctl_error ignored;

	if (subset_passes(&passes->events, plan_flags, &passes->subsets, &passes->nr, err))
		return -1;
	if ((passes->nr < 2 && !more_follow) ||
	    event_list_try(&passes->events, USER_INSTRUCTIONS, false, plan_flags, NULL, &ignored))
		return 0;
	for (size_t i = 0; i < passes->nr; i++) {
		struct subset pass = passes->subsets[i];

		subset_add(&pass, passes->nr_shown);
		if (!subset_check(&passes->events, &pass, plan_flags, &ignored))
			passes->subsets[i] = pass;
	}
	return 0;
}

static void init_lists(struct passes *passes, const struct stat_options *options,
		       const struct target *target)
{
	passes->metrics.events = &passes->events;
	passes->metrics.plan_flags =
		scope_kind(&options->scope) == PMCMOD_SCOPE_CPU ? 0 : PMC_PLAN_PER_TASK;
	passes->metrics.some_cpus = options->scope.has_cpus;
	passes->metrics.no_thresholds = options->no_thresholds;
	event_list_init(&passes->events, target, options->events.catalog_dir,
			options->events.flags | EVENT_LIST_FOREIGN_INPUTS |
				(options->passes ? EVENT_LIST_LONG : 0));
}

static int divide_into_passes(struct passes *passes, struct cli *cli,
			      const struct stat_options *options)
{
	if (foreign_add_parsed(&passes->foreign, &passes->events, options, &cli->err) ||
	    foreign_apply_options(&passes->foreign, options, &cli->err) ||
	    cgroups_assign(&passes->cgroups, options, &passes->foreign, &cli->err))
		return -1;
	event_list_restrict_modes(&passes->events, options->mode_flags, NULL);
	passes->nr_shown = passes->events.nr_tags;
	if (foreign_resolve_inputs(&passes->foreign, &passes->metrics, passes->nr_shown, &cli->err))
		return -1;
	if (options->passes && passes->events.nr)
		return plan_passes(passes, options->drill, &cli->err);
	return plan_one_pass(passes, &cli->err);
}

int passes_make(struct passes *passes, struct cli *cli, struct stat_options *options,
		const struct target *target)
{
	init_lists(passes, options, target);
	if (add_named_events(passes, cli, options) || add_subjects(passes, cli, options))
		return -1;
	return divide_into_passes(passes, cli, options);
}

int passes_make_level(struct passes *passes, struct cli *cli, const struct stat_options *options,
		      const struct target *target, const struct tree_level *level)
{
	init_lists(passes, options, target);
	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		if (level->parents[pmu] &&
		    metric_list_add_children(&passes->metrics, pmu, level->parents[pmu],
					     level->depth, &cli->notes, &cli->err))
			return -1;
	}
	return divide_into_passes(passes, cli, options);
}

void passes_free(struct passes *passes)
{
	free(passes->subsets);
	foreign_free(&passes->foreign);
	cgroups_free(&passes->cgroups);
	metric_list_free(&passes->metrics);
	event_list_free(&passes->events);
}

void passes_replace(struct passes *passes, const struct passes *next)
{
	passes_free(passes);
	*passes = *next;
	passes->metrics.events = &passes->events;
}

int passes_fill_results(const struct passes *passes, struct results *results,
			struct pmcctl_error *err)
{
	int ret = 0;

	for (size_t i = 0; i < passes->events.nr && !ret; i++) {
		const struct event *event = &passes->events.events[i];
		const struct subject subject = { .label = event->label,
						 .serves_tree =
							 event->tag >= passes->first_tree_tag };

		if (event->tag == results->nr_subjects && event->tag < passes->nr_shown)
			ret = results_add_subject(results, &subject, err);
	}
	for (size_t i = 0; i < passes->foreign.nr && !ret; i++) {
		const struct foreign_row *row = &passes->foreign.rows[i];
		const struct subject subject = {
			.label = row->label,
			.driver = foreign_event(&passes->foreign, row),
			.refusal = row->refusal,
			.before = row->before,
		};

		ret = results_add_subject(results, &subject, err);
	}
	for (size_t i = 0; i < passes->metrics.nr && !ret; i++) {
		const struct metric_use *use = &passes->metrics.uses[i];
		const struct subject subject = { .label = use->label,
						 .use = use,
						 .serves_tree = use->serves_tree };

		ret = results_add_subject(results, &subject, err);
	}
	return ret;
}
