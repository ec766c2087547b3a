// SPDX-License-Identifier: GPL-2.0
/* stat's options for when to count, and for what happens around each run. */
#include "options.h"

enum {
	OPT_PASSES = OPT_LONG,
	OPT_TIMEOUT,
	OPT_CONTROL,
	OPT_PRE,
	OPT_POST,
};

static error_t check(const struct stat_options *options)
{
	const char *rerun = NULL;

	if (options->drill)
		rerun = "--drill";
	else if (options->passes)
		rerun = "--passes";
	else if (options->repeat != 1)
		rerun = "-r";
	if (rerun && !options->scope.command)
		return cli_usage("%s needs a command to run again", rerun);
	if (rerun && options->output.interval_ms)
		return cli_usage("-I follows one run, so it does not go with %s", rerun);
	if (options->starts_disabled && !options->control)
		return cli_usage("-D -1 needs --control, or nothing would ever be counted");
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct stat_options *options = state->input;

	switch (key) {
	case 'r':
		return cli_number("-r", arg, 0, INT32_MAX, &options->repeat);
	case OPT_PASSES:
		options->passes = true;
		return 0;
	case 'D':
		options->starts_disabled = !strcmp(arg, "-1");
		return cli_number("-D", options->starts_disabled ? "0" : arg, 0, UINT32_MAX,
				  &options->delay_ms);
	case OPT_TIMEOUT:
		return cli_number("--timeout", arg, 1, UINT32_MAX, &options->timeout_ms);
	case OPT_CONTROL:
		options->control = arg;
		return 0;
	case OPT_PRE:
		options->pre = arg;
		return 0;
	case OPT_POST:
		options->post = arg;
		return 0;
	case 'S':
		options->sync = true;
		return 0;
	case ARGP_KEY_END:
		return check(options);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "When:", 3 },
	{ "repeat", 'r', "N", 0, "Print the mean of N runs; 0 runs until Ctrl-C", 0 },
	{ "passes", OPT_PASSES, NULL, 0, "Run the command once for each set, for exact counts", 0 },
	{ "delay", 'D', "MS", 0,
	  "Begin to count after MS milliseconds; with -1, when --control says", 0 },
	{ "timeout", OPT_TIMEOUT, "MS", 0, "End after MS milliseconds of counting", 0 },
	{ "control", OPT_CONTROL, "CHANNEL", 0,
	  "Take 'enable' and 'disable' from fd:CTL[,ACK] or fifo:CTL[,ACK]", 0 },
	{ "pre", OPT_PRE, "COMMAND", 0, "Run this shell command before each run", 0 },
	{ "post", OPT_POST, "COMMAND", 0, "Run this shell command after each run", 0 },
	{ "sync", 'S', NULL, 0, "Write out the file systems' buffers before each run", 0 },
	{},
};

const struct argp stat_run_argp = { .options = option_table, .parser = parse };
