// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "../connect.h"
#include "options.h"

enum {
	OPT_PASSES = OPT_LONG,
	OPT_TIMEOUT,
	OPT_TOPDOWN,
	OPT_ALL_USER,
	OPT_ALL_KERNEL,
	OPT_MAX_TASKS,
	OPT_APPEND,
	OPT_NO_PROGRESS,
};

void stat_options_free(struct stat_options *options)
{
	free(options->events.sources);
	free(options->metrics.sources);
	free(options->pids);
	output_free(&options->output);
}

/* As in perf, tasks win over CPUs, and without either or a command the machine is meant. */
enum pmcmod_scope stat_scope(const struct stat_options *options)
{
	if (options->nr_pids)
		return options->threads ? PMCMOD_SCOPE_THREAD : PMCMOD_SCOPE_PROCESS;
	if (options->all_cpus || options->has_cpus || !options->command)
		return PMCMOD_SCOPE_CPU;
	return PMCMOD_SCOPE_PROCESS;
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

static error_t set_level(struct stat_options *options, u32 flags)
{
	if (options->level_flags && options->level_flags != flags)
		return cli_usage("give --all-user or --all-kernel, not both");
	options->level_flags = flags;
	return 0;
}

static error_t check(const struct stat_options *options)
{
	const char *rerun = options->passes ? "--passes" : options->repeat != 1 ? "-r" : NULL;

	if (rerun && !options->command)
		return cli_usage("%s needs a command to run again", rerun);
	if (rerun && options->output.interval_ms)
		return cli_usage("-I follows one run, so it does not go with %s", rerun);
	if (options->append && !options->path)
		return cli_usage("--append needs -o");
	return 0;
}

static error_t parse_scope(int key, char *arg, struct argp_state *state)
{
	struct stat_options *options = state->input;
	struct pmcctl_error err;

	switch (key) {
	case ARGP_KEY_ARG:
		/* The rest is the command's, options and all. */
		options->command = &state->argv[state->next - 1];
		state->next = state->argc;
		return 0;
	case 'p':
	case 't':
		return add_pids(options, key == 't', arg);
	case 'a':
		options->all_cpus = true;
		return 0;
	case 'C':
		options->has_cpus = true;
		return cpulist_parse(&options->cpus, arg, &err) ? cli_usage("%s", err.message) : 0;
	case 'i':
		options->no_inherit = true;
		return 0;
	case OPT_MAX_TASKS:
		return cli_number("--max-tasks", arg, 1, PMCMOD_MAX_TASKS, &options->max_tasks);
	case 'r':
		return cli_number("-r", arg, 0, INT32_MAX, &options->repeat);
	case OPT_PASSES:
		options->passes = true;
		return 0;
	case 'D':
		return cli_number("-D", arg, 0, UINT32_MAX, &options->delay_ms);
	case OPT_TIMEOUT:
		return cli_number("--timeout", arg, 1, UINT32_MAX, &options->timeout_ms);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct stat_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->events;
		state->child_inputs[1] = &options->output;
		state->child_inputs[2] = &options->keep_watchdog;
		options->repeat = 1;
		return 0;
	case 'e':
		return event_options_add(&options->events, arg, false);
	case 'M':
		return event_options_add(&options->metrics, arg, false);
	case OPT_TOPDOWN:
		return event_options_add(&options->metrics, "TopdownL1", false);
	case 'd':
		options->detail++;
		return 0;
	case OPT_ALL_USER:
		return set_level(options, PMCMOD_EVENT_NO_KERNEL);
	case OPT_ALL_KERNEL:
		return set_level(options, PMCMOD_EVENT_NO_USER);
	case 'o':
		options->path = arg;
		return 0;
	case OPT_APPEND:
		options->append = true;
		return 0;
	case OPT_NO_PROGRESS:
		options->no_progress = true;
		return 0;
	case ARGP_KEY_END:
		return check(options);
	default:
		return parse_scope(key, arg, state);
	}
}

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "What to count:", 1 },
	{ "event", 'e', "EVENTS", 0, "Events and {groups}, with commas between them", 0 },
	{ "metrics", 'M', "METRICS", 0, "Metrics, or their groups: see 'pmcctl list'", 0 },
	{ "topdown", OPT_TOPDOWN, NULL, 0, "The same as -M TopdownL1", 0 },
	{ "detailed", 'd', NULL, 0, "Add cache events; more with -dd and -ddd", 0 },
	{ "all-user", OPT_ALL_USER, NULL, 0, "User mode only, for events that name no mode", 0 },
	{ "all-kernel", OPT_ALL_KERNEL, NULL, 0, "Kernel mode only, for events that name no mode",
	  0 },
	{ NULL, 0, NULL, 0, "Where, instead of in the command:", 2 },
	{ "pid", 'p', "PIDS", 0, "In these processes, with their threads", 0 },
	{ "tid", 't', "TIDS", 0, "In these threads", 0 },
	{ "all-cpus", 'a', NULL, 0, "On every CPU", 0 },
	{ "cpu", 'C', "LIST", 0, "On these CPUs, as in 0-3,8", 0 },
	{ "no-inherit", 'i', NULL, 0, "Leave out new threads and children", 0 },
	{ "max-tasks", OPT_MAX_TASKS, "N", 0, "Follow up to N tasks at once (32768)", 0 },
	{ NULL, 0, NULL, 0, "When:", 3 },
	{ "repeat", 'r', "N", 0, "Print the mean of N runs; 0 runs until Ctrl-C", 0 },
	{ "passes", OPT_PASSES, NULL, 0, "Run the command once for each set, for exact counts", 0 },
	{ "delay", 'D', "MS", 0, "Begin to count after MS milliseconds", 0 },
	{ "timeout", OPT_TIMEOUT, "MS", 0, "End after MS milliseconds of counting", 0 },
	{ NULL, 0, NULL, 0, "Output, and the rest:", 4 },
	{ "output", 'o', "FILE", 0, "Write the result to FILE instead of stderr", 0 },
	{ "append", OPT_APPEND, NULL, 0, "Add to the file of -o", 0 },
	{ "no-progress", OPT_NO_PROGRESS, NULL, 0, "No progress line on a terminal", 0 },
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
			{},
		},
};
