// SPDX-License-Identifier: GPL-2.0
/* stat's options for where to count. */
#include <errno.h>
#include <stdlib.h>

#include "options.h"

enum {
	OPT_FOR_EACH_CGROUP = OPT_LONG,
	OPT_PER_THREAD,
};

bool stat_counts_whole_command(const struct stat_options *options)
{
	return scope_follows_command(&options->scope) && !options->scope.no_inherit &&
	       !stat_starts_late(options) && !options->control && !options->timeout_ms &&
	       !options->output.interval_ms;
}

static error_t add_cgroups(struct stat_options *options, char *text)
{
	while (text) {
		if (event_options_qualify(&options->events, &options->cgroups, strsep(&text, ",")))
			return ENOMEM;
	}
	return 0;
}

static error_t check(const struct stat_options *options)
{
	if (options->cgroups.nr && options->each_cgroup)
		return cli_usage("give -G or --for-each-cgroup, not both");
	if (options->output.aggr_mode != AGGR_THREAD)
		return 0;
	if (!scope_follows_tasks(&options->scope) || options->scope.has_cpus)
		return cli_usage(
			"--per-thread follows the threads of a command, -p or -t, on every CPU");
	if (options->passes || options->repeat != 1)
		return cli_usage(
			"--per-thread shows one run's threads, so it does not go with -r or --passes");
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct stat_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->scope;
		return 0;
	case 'G':
		options->scope.has_cgroups = true;
		return add_cgroups(options, arg);
	case OPT_FOR_EACH_CGROUP:
		options->scope.has_cgroups = true;
		options->each_cgroup = arg;
		return 0;
	case OPT_PER_THREAD:
		return output_choose_aggr(&options->output, AGGR_THREAD);
	case ARGP_KEY_END:
		return check(options);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_table[] = {
	{ "cgroup", 'G', "NAMES", 0, "In this cgroup, or each event in its own of several", 2 },
	{ "for-each-cgroup", OPT_FOR_EACH_CGROUP, "NAMES", 0,
	  "All events in each of these cgroups; a name may be a regular expression", 0 },
	{ "per-thread", OPT_PER_THREAD, NULL, 0,
	  "A row for each thread, also those that have ended", 0 },
	{},
};

const struct argp stat_scope_argp = {
	.options = option_table,
	.parser = parse,
	.children = (const struct argp_child[]){ { .argp = &scope_argp }, {} },
};
