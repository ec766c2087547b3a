// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "../connect.h"
#include "../metric_options.h"
#include "metric/tree.h"
#include "options.h"

enum {
	OPT_TOPDOWN = OPT_LONG,
	OPT_TD_LEVEL,
	OPT_DRILL,
	OPT_NO_THRESHOLD,
	OPT_ALL_USER,
	OPT_ALL_KERNEL,
	OPT_CPUTYPE,
	OPT_FILTER,
	OPT_MARKERS,
	OPT_PFM_EVENTS,
};

static const char topdown_group[] = TOPDOWN_GROUP;

void stat_options_free(struct stat_options *options)
{
	free(options->events.sources);
	free(options->metrics.sources);
	free(options->filters.all);
	free(options->cgroups.all);
	free(options->scope.pids);
	output_free(&options->output);
}

static error_t check_drill(const struct stat_options *options)
{
	const struct output *output = &options->output;

	if (options->events.nr_sources || options->metrics.nr_sources || options->detail)
		return cli_usage(
			"--drill chooses its own events, so it takes no others and no metrics");
	if (output->aggr_mode || output->metrics_only || options->cgroups.nr > 1 ||
	    options->each_cgroup)
		return cli_usage(
			"--drill follows one tree, so it does not go with --metric-only, -A, --per-core and the like, or several cgroups");
	if (options->no_thresholds)
		return cli_usage(
			"--drill follows the thresholds, so it does not go with --metric-no-threshold");
	if (!options->repeat)
		return cli_usage("with -r 0, --drill would never get past level 1");
	return 0;
}

/* As in perf, --td-level is the depth of --topdown, so level 1 is not measured twice. */
static void drop_topdown_group(struct event_options *metrics)
{
	size_t kept = 0;

	for (size_t i = 0; i < metrics->nr_sources; i++) {
		if (metrics->sources[i].text != topdown_group)
			metrics->sources[kept++] = metrics->sources[i];
	}
	metrics->nr_sources = kept;
}

static error_t check(const struct stat_options *options)
{
	if (options->null &&
	    (options->events.nr_sources || stat_names_metrics(options) || options->detail))
		return cli_usage("--null counts nothing, so it takes no events or metrics");
	if (options->drill && check_drill(options))
		return EINVAL;
	if (!options->output.has_markers)
		return 0;
	if (options->drill || options->output.metrics_only)
		return cli_usage("--markers does not go with --drill or --metric-only");
	if (!scope_follows_command(&options->scope) || options->scope.has_cpus ||
	    options->scope.no_inherit)
		return cli_usage("--markers counts in a command, with its threads and children");
	if (options->output.interval_ms || stat_starts_late(options) || options->control)
		return cli_usage(
			"--markers counts whole runs, so it does not go with -I, -D or --control");
	if (options->output.aggr_mode && options->output.aggr_mode != AGGR_THREAD)
		return cli_usage("--markers has rows for threads, but not for CPUs");
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct stat_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->events;
		state->child_inputs[1] = &options->output;
		state->child_inputs[2] = &options->keep_watchdog;
		state->child_inputs[3] = &options->exclusive;
		state->child_inputs[4] = options;
		state->child_inputs[5] = options;
		state->child_inputs[6] = options;
		state->child_inputs[7] = &options->metrics;
		options->repeat = 1;
		return 0;
	case ARGP_KEY_ARG:
		/* The rest is the command's, options and all. */
		options->scope.command = &state->argv[state->next - 1];
		state->next = state->argc;
		return 0;
	case 'e':
	case OPT_PFM_EVENTS:
		return event_options_add(&options->events, arg, false);
	case OPT_TOPDOWN:
		return event_options_add(&options->metrics, topdown_group, false);
	case OPT_TD_LEVEL:
		/* perf takes 0 for the default. */
		return cli_number("--td-level", strcmp(arg, "0") ? arg : "1", 1, TREE_MAX_DEPTH,
				  &options->tree_depth);
	case OPT_DRILL:
		options->drill = true;
		options->passes = true;
		return 0;
	case OPT_NO_THRESHOLD:
		options->no_thresholds = true;
		return 0;
	case 'd':
		options->detail++;
		return 0;
	case OPT_ALL_USER:
		return choose_mode(&options->mode_flags, PMCMOD_EVENT_NO_KERNEL);
	case OPT_ALL_KERNEL:
		return choose_mode(&options->mode_flags, PMCMOD_EVENT_NO_USER);
	case 'T':
		return event_options_add(&options->metrics, "transaction", false);
	case OPT_CPUTYPE:
		options->events.core_type = arg;
		return 0;
	case OPT_FILTER:
		return event_options_qualify(&options->events, &options->filters, arg);
	case OPT_MARKERS:
		options->output.has_markers = true;
		return 0;
	case 'n':
		options->null = true;
		return 0;
	case ARGP_KEY_END:
		if (stat_wants_tree(options))
			drop_topdown_group(&options->metrics);
		return check(options);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "What to count:", 1 },
	{ "event", 'e', "EVENTS", 0, "Events and {groups}, with commas between them", 0 },
	{ "pfm-events", OPT_PFM_EVENTS, "EVENTS", 0, "The same as -e", 0 },
	{ "topdown", OPT_TOPDOWN, NULL, 0, "The same as -M TopdownL1", 0 },
	{ "td-level", OPT_TD_LEVEL, "N", 0, "Draw the top-down tree, down to level N", 0 },
	{ "drill", OPT_DRILL, NULL, 0,
	  "Run the command for each level of that tree, and follow the bottleneck", 0 },
	{ "metric-no-threshold", OPT_NO_THRESHOLD, NULL, 0, "Hold no metric against its threshold",
	  0 },
	{ "detailed", 'd', NULL, 0, "Add cache events; more with -dd and -ddd", 0 },
	{ "all-user", OPT_ALL_USER, NULL, 0, "User mode only, for events that name no mode", 0 },
	{ "all-kernel", OPT_ALL_KERNEL, NULL, 0, "Kernel mode only, for events that name no mode",
	  0 },
	{ "transaction", 'T', NULL, 0, "The same as -M transaction", 0 },
	{ "cputype", OPT_CPUTYPE, "TYPE", 0, "The same as --core-type, as in core or atom", 0 },
	{ "filter", OPT_FILTER, "FILTER", 0,
	  "Count the tracepoints of the last -e only where FILTER holds", 0 },
	{ "markers", OPT_MARKERS, NULL, 0, "Also in each part that the command has marked", 0 },
	{ "null", 'n', NULL, 0, "Nothing: only take the time", 0 },
	{},
};

const struct argp stat_argp = {
	.options = option_table,
	.parser = parse,
	.args_doc = "[[--] COMMAND [ARGUMENT...]]",
	.doc = "Count events in a command with its threads and children, in running tasks, or on CPUs."
	       "\vThe exit status is the command's, or 125 if pmcctl failed or a count was clobbered.",
	.children =
		(const struct argp_child[]){
			{ .argp = &event_options_argp, .group = 4 },
			{ .argp = &output_argp, .group = 4 },
			{ .argp = &watchdog_argp, .group = 4 },
			{ .argp = &exclusive_argp, .group = 4 },
			{ .argp = &stat_scope_argp },
			{ .argp = &stat_run_argp },
			{ .argp = &stat_output_argp },
			{ .argp = &metric_options_argp, .group = 1 },
			{ .argp = &stat_perf_argp },
			{},
		},
};
