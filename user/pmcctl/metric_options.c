// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "metric_options.h"

enum {
	OPT_METRICS_FILE = OPT_LONG,
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct event_options *options = state->input;

	switch (key) {
	case 'M':
	case OPT_METRICS_FILE:
		return event_options_add(options, arg, key == OPT_METRICS_FILE);
	case ARGP_KEY_ERROR:
		free(options->sources);
		*options = (struct event_options){};
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp metric_options_argp = {
	.options =
		(const struct argp_option[]){
			{ "metrics", 'M', "METRICS", 0,
			  "Metrics, their groups, or NAME=FORMULA: see 'pmcctl list metrics'", 0 },
			{ "metrics-file", OPT_METRICS_FILE, "FILE", 0,
			  "Define the metrics in FILE, and unless there is -M, measure them all",
			  0 },
			{},
		},
	.parser = parse,
};

static error_t parse_subjects(int key, char *arg, struct argp_state *state)
{
	struct subject_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->events;
		state->child_inputs[1] = &options->metrics;
		return 0;
	case ARGP_KEY_ARG:
		return event_options_add(&options->events, arg, false);
	case ARGP_KEY_END:
		if (!options->events.nr_sources && !options->metrics.nr_sources)
			return cli_usage("no event given");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp subject_args_argp = {
	.parser = parse_subjects,
	.children =
		(const struct argp_child[]){
			{ .argp = &event_options_argp },
			{ .argp = &metric_options_argp },
			{},
		},
};

void subject_options_free(struct subject_options *options)
{
	free(options->events.sources);
	free(options->metrics.sources);
}

int metric_options_apply(struct cli *cli, const struct event_options *options,
			 struct metric_list *list)
{
	const struct event_source *source, *end = options->sources + options->nr_sources;
	bool has_names = false;

	for (source = options->sources; source < end; source++)
		has_names |= !source->is_file;
	/* The files come first, so that -M may name what they define wherever it stands. */
	for (source = options->sources; source < end; source++) {
		if (source->is_file &&
		    metric_list_read_file(list, source->text, !has_names, &cli->notes, &cli->err))
			return -1;
	}
	for (source = options->sources; source < end; source++) {
		if (!source->is_file &&
		    metric_list_parse(list, source->text, &cli->notes, &cli->err))
			return -1;
	}
	return metric_list_take_formulas(list, &cli->err);
}
