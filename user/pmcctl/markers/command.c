// SPDX-License-Identifier: GPL-2.0
/* pmcctl markers: merges the files that the processes of a job have left. */
#include <errno.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../commands.h"
#include "../options.h"
#include "show.h"

enum {
	OPT_CSV = OPT_LONG,
	OPT_PROMETHEUS,
	OPT_PER_THREAD,
};

struct merge {
	struct cli *cli;
	char **paths;
	int nr_paths;
	struct event_options wanted_metrics; /* only the sources */
	struct output output;

	void *seen; /* a tree of struct stat, since one file can be named twice */
	/* The first file that has counts. All others must have the same events. */
	struct marker_file first;
	struct metric_list metrics;
	struct marker_totals totals;
	struct marker_view view;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct merge *merge = state->input;

	switch (key) {
	case 'M':
		return event_options_add(&merge->wanted_metrics, arg, false);
	case OPT_PER_THREAD:
		return output_choose_aggr(&merge->output, AGGR_THREAD);
	case OPT_CSV:
		return output_choose(&merge->output, OUTPUT_CSV);
	case 'x':
		return output_choose_separator(&merge->output, arg);
	case OPT_PROMETHEUS:
		return output_choose(&merge->output, OUTPUT_PROMETHEUS);
	case ARGP_KEY_INIT:
		merge->paths = calloc(state->argc, sizeof(*merge->paths));
		return merge->paths ? 0 : ENOMEM;
	case ARGP_KEY_ARG:
		merge->paths[merge->nr_paths++] = arg;
		return 0;
	case ARGP_KEY_NO_ARGS:
		return cli_usage("name the folder of " MARKER_ENV_DIR ", or files in it");
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_table[] = {
	{ "metrics", 'M', "METRICS", 0, "More metrics, from the events that were counted", 0 },
	{ "per-thread", OPT_PER_THREAD, NULL, 0, "Rows for each thread", 0 },
	{ "csv", OPT_CSV, NULL, 0, "Print CSV with a header", 0 },
	{ "field-separator", 'x', "SEP", 0, "Print perf's columns, with SEP between them", 0 },
	{ "prometheus", OPT_PROMETHEUS, NULL, 0, "Print Prometheus' text format", 0 },
	{},
};

static const struct argp markers_argp = {
	.options = option_table,
	.parser = parse,
	.args_doc = "FOLDER|FILE...",
	.doc = "Add up the markers of a job that ran with " MARKER_ENV_DIR " set."
	       "\vIt needs neither the module nor the job's CPU.",
};

static int compare_files(const void *left, const void *right)
{
	const struct stat *a = left, *b = right;

	if (a->st_dev != b->st_dev)
		return a->st_dev < b->st_dev ? -1 : 1;
	return (a->st_ino > b->st_ino) - (a->st_ino < b->st_ino);
}

/* 1 if @path has been seen before, 0 if not, and -1 on failure. */
static int is_seen(struct merge *merge, const char *path)
{
	struct stat *status = malloc(sizeof(*status)), **found;

	if (!status)
		return error_nomem(&merge->cli->err);
	if (stat(path, status)) {
		free(status);
		return 0; /* opening it will say what is wrong */
	}
	found = tsearch(status, &merge->seen, compare_files);
	if (found && *found == status)
		return 0;
	free(status);
	return found ? 1 : error_nomem(&merge->cli->err);
}

/* Events are compared by label and not by code, so that a job can span several CPU models. */
static bool same_events(const struct marker_file *a, const struct marker_file *b)
{
	if (a->header.nr_events != b->header.nr_events || strcmp(a->metrics, b->metrics) != 0)
		return false;
	for (size_t i = 0; i < a->header.nr_events; i++) {
		const struct event *ours = &a->events.events[i * a->target.nr_pmus];
		const struct event *theirs = &b->events.events[i * b->target.nr_pmus];

		if (theirs->tag != i || strcmp(ours->label, theirs->label) != 0)
			return false;
	}
	return true;
}

static int check_events(struct merge *merge, const struct marker_file *file, const char *path)
{
	struct cli *cli = merge->cli;

	if (!same_events(&merge->first, file)) {
		error_format(&cli->err, PMCMOD_REASON_INVALID,
			     "%s: its events or metrics are not those of the other files", path);
		return error_hint(&cli->err, "Give each job a folder of its own.");
	}
	if (strcmp(merge->first.target.pmus[0].table, file->target.pmus[0].table) != 0)
		notes_add(
			&cli->notes,
			"the files are from different CPU models, and metrics follow that of the first, %s",
			merge->first.target.pmus[0].title);
	return 0;
}

static int add_file(const char *path, void *arg)
{
	struct merge *merge = arg;
	struct cli *cli = merge->cli;
	struct marker_file other = {}, *file = merge->first.events.nr ? &other : &merge->first;
	int ret = is_seen(merge, path);

	if (ret)
		return ret < 0 ? -1 : 0;
	marker_file_close(file);
	ret = marker_file_open(file, path, &cli->err);
	if (!ret && file->events.nr)
		ret = check_events(merge, file, path);
	merge->totals.nr_tags = merge->first.events.nr_tags;
	if (!ret)
		ret = marker_totals_add(&merge->totals, file, COUNT_UNVERIFIED, &cli->notes,
					&cli->err);
	marker_file_close(&other);
	return ret;
}

static int add_paths(struct merge *merge)
{
	struct cli *cli = merge->cli;
	struct stat status;

	for (int i = 0; i < merge->nr_paths; i++) {
		const char *path = merge->paths[i];
		const bool is_dir = !stat(path, &status) && S_ISDIR(status.st_mode);
		int ret;

		if (is_dir)
			ret = marker_files_visit(path, add_file, merge, &cli->err);
		else
			ret = add_file(path, merge);
		if (ret)
			return -1;
	}
	if (merge->totals.nr_processes)
		return 0;
	if (merge->totals.nr_refused) {
		notes_free(&cli->notes);
		cli->err = merge->totals.refusal;
		return -1;
	}
	error_format(&cli->err, PMCMOD_REASON_NOT_FOUND, "there are no marker files in %s",
		     merge->paths[0]);
	return error_hint(&cli->err,
			  "A process leaves one if it calls a marker, has " MARKER_ENV_DIR
			  " in its environment, and may write there.");
}

/*
 * Chooses the metrics to show. If the job's own metrics cannot be parsed, that is only a note,
 * so that another release or catalog can still show the counts.
 */
static int choose_metrics(struct merge *merge)
{
	const struct event_options *wanted = &merge->wanted_metrics;
	struct metric_list *metrics = &merge->metrics;
	const char *recorded = merge->first.metrics;
	struct cli *cli = merge->cli;
	struct pmcctl_error why;

	metrics->events = &merge->first.events;
	metrics->plan_flags = PMC_PLAN_PER_TASK;
	metrics->count_once = true;
	if (*recorded && metric_list_parse(metrics, recorded, NULL, &why))
		notes_add(&cli->notes, "the job's metrics are left out: %s", why.message);
	for (size_t i = 0; i < wanted->nr_sources; i++) {
		if (metric_list_parse(metrics, wanted->sources[i].text, &cli->notes, &cli->err))
			return -1;
	}
	return *recorded || wanted->nr_sources ? 0 : metric_list_imply(metrics, &cli->err);
}

static int show(struct merge *merge)
{
	const bool emulated = results_are_emulated(&merge->view.results);
	const u64 processes = merge->totals.nr_processes;
	struct output *output = &merge->output;
	struct cli *cli = merge->cli;
	json_t *markers;

	if (output->format == OUTPUT_JSON) {
		markers = marker_view_json(&merge->view, output, &cli->err);
		if (!markers)
			return -1;
		cli_emit(cli, json_pack("{s:b, s:I, s:o}", "emulated", emulated, "processes",
					processes, "markers", markers));
		return 0;
	}
	output_warn(cli, output);
	if (output->format == OUTPUT_TABLE) {
		fprintf(cli->out, "Markers of %llu process%s (%s%s):\n", processes,
			processes == 1 ? "" : "es", emulated ? "emulated " : "",
			merge->first.target.pmus[0].title);
		output->nr_shown++;
	}
	return marker_view_print(&merge->view, cli, output);
}

/* Returns the exit status, or -1. */
static int run(struct merge *merge)
{
	struct cli *cli = merge->cli;
	u32 flags;

	merge->totals.by_thread = merge->output.aggr_mode == AGGR_THREAD;
	merge->output.has_markers = true;
	merge->output.terminal = isatty(STDOUT_FILENO);
	if (add_paths(merge) || choose_metrics(merge))
		return -1;
	marker_totals_end_run(&merge->totals);
	flags = marker_totals_finish(&merge->totals, NULL, &cli->notes);
	if (marker_view_open(&merge->view, &merge->totals, &merge->first.events, &merge->metrics,
			     &cli->notes, &cli->err) ||
	    show(merge))
		return -1;
	return flags & PMCMOD_COUNT_CLOBBERED ? EXIT_REFUSED : EXIT_SUCCESS;
}

int cmd_markers(struct cli *cli, int argc, char **argv)
{
	struct merge merge = { .cli = cli };
	int status = cli_parse(cli, &markers_argp, argc, argv, &merge);

	if (!status)
		status = output_resolve_format(cli, &merge.output);
	if (!status)
		status = run(&merge);
	if (status < 0)
		status = cli_fail(cli);

	marker_view_close(&merge.view);
	marker_totals_free(&merge.totals);
	metric_list_free(&merge.metrics);
	marker_file_close(&merge.first);
	tdestroy(merge.seen, free);
	free(merge.paths);
	free(merge.wanted_metrics.sources);
	output_free(&merge.output);
	return status;
}
