// SPDX-License-Identifier: GPL-2.0
/* stat's options for where to count. */
#include <errno.h>
#include <stdlib.h>

#include "options.h"

enum {
	OPT_MAX_TASKS = OPT_LONG,
	OPT_FOR_EACH_CGROUP,
	OPT_PER_THREAD,
};

/* As in perf, tasks win over CPUs, and without either or a command the machine is meant. */
enum pmcmod_scope stat_scope(const struct stat_options *options)
{
	if (options->nr_pids)
		return options->threads ? PMCMOD_SCOPE_THREAD : PMCMOD_SCOPE_PROCESS;
	if (options->cgroups.nr || options->each_cgroup)
		return PMCMOD_SCOPE_CGROUP;
	if (options->all_cpus || options->has_cpus || !options->command)
		return PMCMOD_SCOPE_CPU;
	return PMCMOD_SCOPE_PROCESS;
}

bool stat_counts_tasks(const struct stat_options *options)
{
	const enum pmcmod_scope scope = stat_scope(options);

	return scope == PMCMOD_SCOPE_PROCESS || scope == PMCMOD_SCOPE_THREAD;
}

bool stat_counts_command(const struct stat_options *options)
{
	return !options->nr_pids && stat_counts_tasks(options);
}

bool stat_counts_whole_command(const struct stat_options *options)
{
	return stat_counts_command(options) && !options->no_inherit && !stat_starts_late(options) &&
	       !options->control && !options->timeout_ms && !options->output.interval_ms;
}

static error_t add_pids(struct stat_options *options, bool threads, char *text)
{
	if (options->nr_pids && options->threads != threads)
		return cli_usage("give -p or -t, not both");
	options->threads = threads;
	while (text) {
		pid_t *pids;
		u64 pid;

		if (cli_number(threads ? "-t" : "-p", strsep(&text, ","), 1, INT32_MAX, &pid))
			return EINVAL;
		pids = reallocarray(options->pids, options->nr_pids + 1, sizeof(*pids));
		if (!pids)
			return ENOMEM;
		pids[options->nr_pids++] = (pid_t)pid;
		options->pids = pids;
	}
	return 0;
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
	if (options->nr_pids && (options->cgroups.nr || options->each_cgroup))
		return cli_usage("give tasks or cgroups, not both");
	if (options->output.aggr_mode != AGGR_THREAD)
		return 0;
	if (!stat_counts_tasks(options) || options->has_cpus)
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
	struct pmcctl_error err;

	switch (key) {
	case 'p':
	case 't':
		return add_pids(options, key == 't', arg);
	case 'a':
		options->all_cpus = true;
		return 0;
	case 'C':
		options->has_cpus = true;
		return cpulist_parse(&options->cpus, arg, &err) ? cli_usage("%s", err.message) : 0;
	case 'G':
		return add_cgroups(options, arg);
	case OPT_FOR_EACH_CGROUP:
		options->each_cgroup = arg;
		return 0;
	case 'i':
		options->no_inherit = true;
		return 0;
	case OPT_MAX_TASKS:
		return cli_number("--max-tasks", arg, 1, PMCMOD_MAX_TASKS, &options->max_tasks);
	case OPT_PER_THREAD:
		return output_choose_aggr(&options->output, AGGR_THREAD);
	case ARGP_KEY_END:
		return check(options);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "Where, instead of in the command:", 2 },
	{ "pid", 'p', "PIDS", 0, "In these processes, with their threads", 0 },
	{ "tid", 't', "TIDS", 0, "In these threads", 0 },
	{ "all-cpus", 'a', NULL, 0, "On every CPU", 0 },
	{ "cpu", 'C', "LIST", 0, "On these CPUs, as in 0-3,8", 0 },
	{ "cgroup", 'G', "NAMES", 0, "In this cgroup, or each event in its own of several", 0 },
	{ "for-each-cgroup", OPT_FOR_EACH_CGROUP, "NAMES", 0,
	  "All events in each of these cgroups; a name may be a regular expression", 0 },
	{ "no-inherit", 'i', NULL, 0, "Leave out new threads and children", 0 },
	{ "max-tasks", OPT_MAX_TASKS, "N", 0, "Follow up to N tasks at once (32768)", 0 },
	{ "per-thread", OPT_PER_THREAD, NULL, 0,
	  "A row for each thread, also those that have ended", 0 },
	{},
};

const struct argp stat_scope_argp = { .options = option_table, .parser = parse };
