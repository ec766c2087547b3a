// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "../connect.h"
#include "options.h"

enum {
	OPT_ALL_USER = OPT_LONG,
	OPT_ALL_KERNEL,
	OPT_CALL_GRAPH,
	OPT_SHARED,
	OPT_SAMPLE_CPU,
};

/* As in perf, -m takes pages, or bytes with a unit, and is rounded up to a power of two. */
static error_t parse_ring_size(const char *arg, u32 *size)
{
	static const char units[] = "BKMG";
	const u32 page = sysconf(_SC_PAGESIZE);
	char *end;
	const u64 number = strtoull(arg, &end, 10);
	const char *unit = *end && !end[1] ? strchr(units, toupper((u8)*end)) : NULL;
	const u64 factor = unit ? BIT_ULL(10 * (unit - units)) : page;

	if (!isdigit((u8)*arg) || (*end && !unit) || !number ||
	    number > PMCMOD_MAX_RING_SIZE / factor)
		return cli_usage(
			"-m takes a number of pages, or a size such as 512K, up to %dM; not '%s'",
			PMCMOD_MAX_RING_SIZE >> 20, arg);
	for (*size = page; *size < number * factor;)
		*size *= 2;
	return 0;
}

static error_t set_cgroup(struct record_options *options, const char *name)
{
	if (options->cgroup || strchr(name, ','))
		return cli_usage("a recording is of one cgroup, with all those below it");
	options->cgroup = name;
	options->scope.has_cgroups = true;
	return 0;
}

static error_t check(const struct record_options *options)
{
	if (options->period && options->frequency)
		return cli_usage("give -c or -F, not both");
	if (options->exclusive && options->shared)
		return cli_usage("give --exclusive or --shared, not both");
	if (options->scope.nr_pids && options->scope.has_cpus)
		return cli_usage(
			"tasks are sampled on every CPU, so leave out -C; 'pmcctl report --sort cpu' parts them");
	if (!strcmp(options->path, "-"))
		return cli_usage("-o takes a file: perf's format for pipes is not offered");
	return 0;
}

static error_t parse_what(int key, char *arg, struct record_options *options)
{
	switch (key) {
	case 'e':
		return event_options_add(&options->events, arg, false);
	case 'c':
		return cli_number("-c", arg, 1, INT64_MAX, &options->period);
	case 'F':
		options->frequency = PMCMOD_MAX_FREQUENCY;
		if (!strcmp(arg, "max"))
			return 0;
		return cli_number("-F", arg, 1, PMCMOD_MAX_FREQUENCY, &options->frequency);
	case 'g':
		options->stacks = true;
		return 0;
	case OPT_CALL_GRAPH:
		options->stacks = true;
		if (!strcmp(arg, "fp"))
			return 0;
		return cli_usage(
			"--call-graph takes only fp, not '%s': build with -fno-omit-frame-pointer, or use perf for DWARF and LBR",
			arg);
	case OPT_ALL_USER:
		return choose_mode(&options->mode_flags, PMCMOD_EVENT_NO_KERNEL);
	case OPT_ALL_KERNEL:
		return choose_mode(&options->mode_flags, PMCMOD_EVENT_NO_USER);
	case 'T':
	case 'P':
	case OPT_SAMPLE_CPU:
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct record_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->events;
		state->child_inputs[1] = &options->scope;
		state->child_inputs[2] = &options->keep_watchdog;
		state->child_inputs[3] = &options->exclusive;
		options->path = "perf.data";
		options->ring_size = PMCMOD_DEFAULT_RING_SIZE;
		return 0;
	case 'G':
		return set_cgroup(options, arg);
	case 'D':
		return cli_number("-D", arg, 0, INT32_MAX, &options->delay_ms);
	case 'o':
		options->path = arg;
		return 0;
	case 'm':
		return parse_ring_size(arg, &options->ring_size);
	case OPT_SHARED:
		options->shared = true;
		return 0;
	case 'q':
		options->quiet = true;
		return 0;
	case ARGP_KEY_ARG:
		options->scope.command = &state->argv[state->next - 1];
		state->next = state->argc;
		return 0;
	case ARGP_KEY_END:
		return check(options);
	default:
		return parse_what(key, arg, options);
	}
}

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "What:", 1 },
	{ "event", 'e', "EVENTS", 0, "Sample these instead of cycles", 0 },
	{ "count", 'c', "N", 0, "Take a sample every N events", 0 },
	{ "freq", 'F', "HZ", 0, "Take about HZ samples a second on each busy CPU (4000)", 0 },
	{ NULL, 'g', NULL, 0, "Record each sample's stack, by frame pointers", 0 },
	{ "call-graph", OPT_CALL_GRAPH, "fp", 0, "The same as -g", 0 },
	{ "all-user", OPT_ALL_USER, NULL, 0, "User mode only, for events that name no mode", 0 },
	{ "all-kernel", OPT_ALL_KERNEL, NULL, 0, "The kernel only, likewise", 0 },
	{ "cgroup", 'G', "NAME", 0, "In this cgroup", 2 },
	{ NULL, 0, NULL, 0, "How:", 3 },
	{ "output", 'o', "FILE", 0, "Write FILE instead of perf.data", 0 },
	{ "mmap-pages", 'm', "SIZE", 0, "Each CPU's ring, in pages or as in 4M (512K)", 0 },
	{ "delay", 'D', "MS", 0, "Begin to sample after this time", 0 },
	{ "shared", OPT_SHARED, NULL, 0,
	  "Never keep perf out: sample through the kernel's perf driver", 0 },
	{ "quiet", 'q', NULL, 0, "Print no summary unless the profile is flagged", 0 },
	{ "timestamp", 'T', NULL, 0, "Ignored: each sample has its time", 0 },
	{ "period", 'P', NULL, 0, "Ignored: each sample has its period", 0 },
	{ "sample-cpu", OPT_SAMPLE_CPU, NULL, 0, "Ignored: each sample has its CPU", 0 },
	{},
};

const struct argp record_argp = {
	.options = option_table,
	.parser = parse,
	.args_doc = "[--] [COMMAND [ARGUMENT...]]",
	.doc = "Sample events into a file for 'pmcctl report' or perf.\vAn event may have a rate of its own, as in cycles/period=100000/, cycles/freq=99/ or operf's NAME:PERIOD:UMASK:KERNEL:USER. Without a command or tasks, Ctrl-C ends the recording. The summary goes to standard error.",
	.children =
		(const struct argp_child[]){
			{ .argp = &event_options_argp },
			{ .argp = &scope_argp },
			{ .argp = &watchdog_argp },
			{ .argp = &exclusive_argp },
			{},
		},
};
