// SPDX-License-Identifier: GPL-2.0
/* pmcctl read: a session's counts, once or at intervals. */
#include <errno.h>
#include <stdlib.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "client/metric_store.h"
#include "commands.h"
#include "connect.h"
#include "output/output.h"
#include "session_view.h"

struct read {
	u64 id;
	struct output output;
	struct results results;
	struct stored_metrics metrics;
	char *title;
	char *cgroup;
	bool clobbered;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct read *read = state->input;

	(void)arg;
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &read->id;
		state->child_inputs[1] = &read->output;
		return 0;
	case OPT_LONG:
		return output_choose(&read->output, OUTPUT_PROMETHEUS);
	case ARGP_KEY_END:
		if (read->output.format == OUTPUT_PROMETHEUS && read->output.interval_ms)
			return cli_usage("--prometheus prints totals once, so it takes no -I");
		if (read->output.metrics_only &&
		    (read->id == ALL_SESSIONS || read->output.format == OUTPUT_PROMETHEUS))
			return cli_usage(
				"--metric-only has the columns of one session, so it does not go with --all or --prometheus");
		if (read->id == ALL_SESSIONS && read->output.interval_ms)
			return cli_usage("-I follows one session, so it does not go with --all");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp read_argp = {
	.options =
		(const struct argp_option[]){
			{ "prometheus", OPT_LONG, NULL, 0,
			  "Print for node_exporter's textfile collector", 0 },
			{},
		},
	.parser = parse,
	.doc = "Print a session's counts, each with its status. Counting goes on." SESSION_ID_DOC,
	.children =
		(const struct argp_child[]){
			{ .argp = &session_id_argp },
			{ .argp = &output_argp },
			{},
		},
};

static int prepare(struct read *read, struct session_handle *handle, struct pmcctl_error *err)
{
	const struct session *session = &handle->session;
	size_t size;
	FILE *title = open_memstream(&read->title, &size);

	if (!title)
		return error_nomem(err);
	fprintf(title, "Session %llu, %s", session->id, session->running ? "" : "stopped, ");
	print_scope(title, session);
	if (fclose(title) || !read->title)
		return error_nomem(err);

	read->cgroup = handle->session.cgroup;
	read->output.terminal = isatty(STDOUT_FILENO);
	read->results = (struct results){
		.target = &handle->client->target,
		.session = session,
		.cgroups = &read->cgroup,
		.nr_cgroups = session->scope == PMCMOD_SCOPE_CGROUP,
		.aggr.mode = read->output.aggr_mode,
		.aggr.cache_level = read->output.cache_level,
	};
	for (unsigned int row = 0; row < handle->layout.nr_rows; row++) {
		const struct subject subject = {
			.label = layout_find(&handle->layout, row, -1)->label
		};

		if (results_add_subject(&read->results, &subject, err))
			return -1;
	}
	for (size_t i = 0; i < read->metrics.nr; i++) {
		const struct metric_use *use = &read->metrics.uses[i];
		const struct subject subject = { .label = use->label, .use = use };

		if (results_add_subject(&read->results, &subject, err))
			return -1;
	}
	if (output_check_metrics(&read->output, read->metrics.nr, err))
		return -1;
	return results_add_cpus(&read->results, &session->cpus, err);
}

/*
 * Estimates the wall time as the longest time that any CPU has counted. Returns 0 unless the
 * session counts whole CPUs, since the time of tasks or of a cgroup says nothing of it.
 */
static u64 wall_time_ns(const struct session *session, const struct reading *reading)
{
	u64 longest = 0;

	for (size_t i = 0; session->scope == PMCMOD_SCOPE_CPU && i < reading->nr; i++)
		longest = MAX(longest, reading->counts[i].count.enabled_ns);
	return longest;
}

/* Prints the counts of @reading, and frees it. */
static int show(struct cli *cli, struct read *read, struct reading *reading)
{
	int ret = 0;

	results_clear(&read->results);
	for (unsigned int row = 0; row < reading->layout->nr_rows && !ret; row++)
		ret = results_add_run(&read->results, row, 0, reading, row, &cli->err);
	reading_free(reading);
	if (ret)
		return -1;
	read->clobbered |= results_finish(&read->results) & PMCMOD_COUNT_CLOBBERED;
	return output_results(cli, &read->output, &read->results, read->title, NULL);
}

static int show_totals(struct cli *cli, struct session_handle *handle, struct read *read)
{
	struct reading reading;

	if (handle_read(handle, &reading, &cli->notes, &cli->err))
		return -1;
	read->results.elapsed_ns = wall_time_ns(&handle->session, &reading);
	return show(cli, read, &reading);
}

static int show_interval(struct cli *cli, struct session_handle *handle, struct read *read)
{
	struct reading gain;

	if (handle_read_gain(handle, &gain, &cli->notes, &cli->err))
		return -1;
	return show(cli, read, &gain);
}

static int show_intervals(struct cli *cli, struct session_handle *handle, struct read *read)
{
	const u64 step = read->output.interval_ms * NSEC_PER_MSEC;
	u64 start;

	if (handle_skip_gain(handle, &cli->err))
		return -1;
	start = monotonic_ns();
	do {
		const struct timespec tick = to_timespec(next_tick(start, step));

		while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &tick, NULL) == EINTR)
			continue;
		results_end_interval(&read->results, monotonic_ns() - start);
		if (!show_interval(cli, handle, read))
			continue;
		if (cli->err.reason != PMCMOD_REASON_NOT_FOUND)
			return -1;
		notes_add(&cli->notes, "session %llu has ended", handle->session.id);
		break;
	} while (read->output.nr_shown != read->output.max_intervals);
	return 0;
}

static int read_session(struct cli *cli, struct session_handle *handle, void *arg)
{
	struct read *read = arg;
	int ret;

	metric_store_load(handle, &read->metrics, &cli->notes);
	ret = prepare(read, handle, &cli->err);
	if (!ret && read->output.interval_ms)
		ret = show_intervals(cli, handle, read);
	else if (!ret)
		ret = show_totals(cli, handle, read);
	results_free(&read->results);
	read->results = (struct results){};
	stored_metrics_free(&read->metrics);
	free(read->title);
	read->title = NULL;
	if (ret)
		return -1;
	return read->clobbered ? EXIT_REFUSED : EXIT_SUCCESS;
}

int cmd_read(struct cli *cli, int argc, char **argv)
{
	struct read read = {};
	int status = cli_parse(cli, &read_argp, argc, argv, &read);

	if (!status)
		status = output_resolve_format(cli, &read.output);
	if (status)
		return status;
	status = cli_with_session(cli, read.id, read_session, &read);
	if (read.output.format == OUTPUT_PROMETHEUS)
		prometheus_print(cli, &read.output);
	output_free(&read.output);
	return status;
}
