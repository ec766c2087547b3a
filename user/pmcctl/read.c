// SPDX-License-Identifier: GPL-2.0
/* pmcctl read: a session's counts, once or at intervals. */
#include <errno.h>
#include <stdlib.h>
#include <time.h>

#include "commands.h"
#include "connect.h"
#include "output/output.h"
#include "session_view.h"

struct read {
	u64 id;
	struct output output;
	struct session session;
	struct layout layout;
	struct results results;
	char *title;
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
	.doc = "Print a session's counts, each with its status. Counting goes on."
	       "\vThe ID may be left out when there is one session.",
	.children =
		(const struct argp_child[]){
			{ .argp = &session_id_argp },
			{ .argp = &output_argp },
			{},
		},
};

static int prepare(struct read *read, struct client *client, struct pmcctl_error *err)
{
	size_t size;
	FILE *title = open_memstream(&read->title, &size);

	if (!title)
		return error_nomem(err);
	fprintf(title, "Session %llu, %s", read->session.id,
		read->session.running ? "" : "stopped, ");
	print_scope(title, &read->session);
	if (fclose(title))
		return error_nomem(err);

	if (layout_get(client, read->session.id, &read->layout, err))
		return -1;
	read->results = (struct results){
		.target = &client->target,
		.session = &read->session,
		.aggr.mode = read->output.aggr_mode,
	};
	for (unsigned int row = 0; row < read->layout.nr_rows; row++) {
		const struct subject subject = {
			.label = layout_find(&read->layout, row, -1)->label
		};

		if (results_add_subject(&read->results, &subject, err))
			return -1;
	}
	return results_add_cpus(&read->results, &read->session.cpus, err);
}

static int show(struct cli *cli, struct read *read, const struct reading *reading)
{
	results_clear(&read->results);
	for (unsigned int row = 0; row < read->layout.nr_rows; row++) {
		if (results_add_run(&read->results, row, reading, row, &cli->err))
			return -1;
	}
	read->clobbered |= results_finish(&read->results) & PMCMOD_COUNT_CLOBBERED;
	return output_results(cli, &read->output, &read->results, read->title, NULL);
}

static int show_interval(struct cli *cli, struct client *client, struct read *read,
			 struct reading *before)
{
	struct reading gain;
	int ret;

	if (session_get(client, read->session.id, &read->session, &cli->err) ||
	    reading_advance(client, &read->session, before, &gain, &cli->err))
		return -1;
	ret = show(cli, read, &gain);
	reading_free(&gain);
	return ret;
}

static int watch(struct cli *cli, struct client *client, struct read *read, struct reading *before)
{
	const u64 start = monotonic_ns(), step = read->output.interval_ms * NSEC_PER_MSEC;

	do {
		const struct timespec tick = to_timespec(next_tick(start, step));

		while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &tick, NULL) == EINTR)
			continue;
		read->results.time_ns = monotonic_ns() - start;
		if (!show_interval(cli, client, read, before))
			continue;
		if (cli->err.reason != PMCMOD_REASON_NOT_FOUND)
			return -1;
		notes_add(&cli->notes, "session %llu has ended", read->session.id);
		break;
	} while (read->output.nr_shown != read->output.max_intervals);
	return 0;
}

static int read_session(struct cli *cli, struct client *client, const struct session *session,
			void *arg)
{
	struct reading reading;
	struct read *read = arg;
	int ret;

	read->session = *session;
	if (prepare(read, client, &cli->err) ||
	    reading_take(client, session, &read->layout, &reading, &cli->err))
		return -1;
	ret = read->output.interval_ms ? watch(cli, client, read, &reading)
				       : show(cli, read, &reading);
	reading_free(&reading);
	return ret ?: read->clobbered ? EXIT_REFUSED : EXIT_SUCCESS;
}

int cmd_read(struct cli *cli, int argc, char **argv)
{
	struct read read = {};
	const int status = cli_parse(cli, &read_argp, argc, argv, &read) ?:
			   output_settle(cli, &read.output) ?:
			   cli_with_session(cli, read.id, read_session, &read);

	results_free(&read.results);
	layout_free(&read.layout);
	free(read.title);
	output_free(&read.output);
	return status;
}
