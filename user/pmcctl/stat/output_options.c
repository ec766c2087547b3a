// SPDX-License-Identifier: GPL-2.0
/* The options for output that stat has and read has not. */
#include "options.h"

enum {
	OPT_APPEND = OPT_LONG,
	OPT_LOG_FD,
	OPT_NO_PROGRESS,
	OPT_SCALE,
	OPT_NO_SCALE,
	OPT_HIDE_ZEROS,
	OPT_TABLE,
	OPT_SUMMARY,
	OPT_NO_CSV_SUMMARY,
	OPT_QUIET,
};

static error_t check(const struct stat_options *options)
{
	if (options->path && options->log_fd)
		return cli_usage("give -o or --log-fd, not both");
	if (options->append && !options->path && !options->log_fd)
		return cli_usage("--append needs -o or --log-fd");
	if (options->lists_runs && options->repeat == 1)
		return cli_usage("--table needs -r");
	if (options->output.summary_is_unmarked && !options->summary)
		return cli_usage("--no-csv-summary needs --summary");
	return 0;
}

/* The switch that @key turns on, or NULL */
static bool *find_switch(struct stat_options *options, int key)
{
	switch (key) {
	case OPT_APPEND:
		return &options->append;
	case OPT_NO_PROGRESS:
		return &options->no_progress;
	case OPT_NO_SCALE:
		return &options->unscaled;
	case OPT_HIDE_ZEROS:
		return &options->hides_zeros;
	case OPT_TABLE:
		return &options->lists_runs;
	case OPT_SUMMARY:
		return &options->summary;
	case OPT_NO_CSV_SUMMARY:
		return &options->output.summary_is_unmarked;
	case OPT_QUIET:
		return &options->quiet;
	case 'v':
		return &options->verbose;
	default:
		return NULL;
	}
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct stat_options *options = state->input;
	bool *on = find_switch(options, key);

	switch (key) {
	case 'o':
		options->path = arg;
		return 0;
	case OPT_LOG_FD:
		return cli_number("--log-fd", arg, 0, INT32_MAX, &options->log_fd);
	case OPT_SCALE:
		options->unscaled = false;
		return 0;
	case ARGP_KEY_END:
		return check(options);
	default:
		if (!on)
			return ARGP_ERR_UNKNOWN;
		*on = true;
		return 0;
	}
}

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "Output, and the rest:", 4 },
	{ "output", 'o', "FILE", 0, "Write the result to FILE instead of stderr", 0 },
	{ "log-fd", OPT_LOG_FD, "FD", 0, "Write the result to this descriptor instead of stderr",
	  0 },
	{ "append", OPT_APPEND, NULL, 0, "Add to the file of -o", 0 },
	{ "no-progress", OPT_NO_PROGRESS, NULL, 0, "No progress line on a terminal", 0 },
	{ "scale", OPT_SCALE, NULL, 0, "Undo --no-scale", 0 },
	{ "no-scale", OPT_NO_SCALE, NULL, 0, "Print what was counted, and no estimate of the rest",
	  0 },
	{ "hide-zero-events", OPT_HIDE_ZEROS, NULL, 0, "Leave out the events that counted zero",
	  0 },
	{ "table", OPT_TABLE, NULL, 0, "With -r, list the time of each run", 0 },
	{ "summary", OPT_SUMMARY, NULL, 0, "With -I, end with the totals", 0 },
	{ "no-csv-summary", OPT_NO_CSV_SUMMARY, NULL, 0, "With -x, give the totals no first column",
	  0 },
	{ "quiet", OPT_QUIET, NULL, 0, "Print no result and no notes", 0 },
	{ "verbose", 'v', NULL, 0, "Note each event's code and counter", 0 },
	{},
};

const struct argp stat_output_argp = { .options = option_table, .parser = parse };
