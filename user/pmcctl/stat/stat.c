// SPDX-License-Identifier: GPL-2.0
/* pmcctl stat: measures a command, running tasks or CPUs. */
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>

#include "../commands.h"
#include "../connect.h"
#include "client/watchdog.h"
#include "stat.h"

static int prepare(struct measurement *m)
{
	struct stat_options *options = &m->options;
	struct cli *cli = m->cli;

	m->client = cli_connect_to_count(cli);
	if (!m->client || agenda_make(&m->agenda, cli, options, &m->client->target) ||
	    watch_open(&m->watch, &cli->err))
		return -1;
	if (options->nr_pids && options->all_cpus)
		notes_add(&cli->notes, "-a is ignored, since tasks were named");
	m->pass_times = calloc(m->agenda.nr_passes, sizeof(*m->pass_times));
	if (!m->pass_times)
		return error_nomem(&cli->err);
	if (options->command || !options->nr_pids)
		return 0;
	return watch_tasks(&m->watch, options->pids, options->nr_pids, options->threads, &cli->err);
}

static int run_all(struct measurement *m)
{
	m->began_ns = monotonic_ns();
	for (m->run = 0; !m->options.repeat || m->run < m->options.repeat; m->run++) {
		for (m->pass = 0; m->pass < m->agenda.nr_passes; m->pass++) {
			if (stat_run_pass(m))
				return -1;
			if (m->watch.interrupted || m->clobbered)
				return 0;
		}
	}
	return 0;
}

static int measure(struct measurement *m)
{
	const int ret = prepare(m) ?: run_all(m);

	watchdog_restore(&m->cli->notes);
	if (ret)
		return -1;
	stat_hint_at_scope(m);
	if (WIFSIGNALED(m->status))
		notes_add(&m->cli->notes, "the command was ended by signal %d (%s)",
			  WTERMSIG(m->status), strsignal(WTERMSIG(m->status)));
	return stat_show(m);
}

static int open_output(struct cli *cli, const struct stat_options *options)
{
	FILE *file = options->path ? fopen(options->path, options->append ? "ae" : "we") : stderr;

	if (!file)
		return error_errno(&cli->err, "cannot write to %s", options->path);
	cli->out = file;
	return 0;
}

/* A failure to write is reported where it can be read. */
static int close_output(struct cli *cli)
{
	FILE *file = cli->out;
	const bool failed = ferror(file);

	cli->out = stderr;
	if ((file == stderr ? fflush(file) : fclose(file)) || failed)
		return error_errno(&cli->err, "cannot write the result");
	return 0;
}

static int exit_status(struct measurement *m)
{
	struct cli *cli = m->cli;
	const int ret = open_output(cli, &m->options) ?: measure(m);

	if (ret && !ferror(cli->out))
		cli_fail(cli);
	if (close_output(cli)) {
		cli_fail(cli);
		return EXIT_STAT_FAILED;
	}
	if (m->exec_error)
		return m->exec_error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	if (ret || m->clobbered)
		return EXIT_STAT_FAILED;
	if (!WIFSIGNALED(m->status))
		return WEXITSTATUS(m->status);
	fflush(stderr);
	watch_die(WTERMSIG(m->status));
	return 128 + WTERMSIG(m->status);
}

int cmd_stat(struct cli *cli, int argc, char **argv)
{
	struct measurement m = { .cli = cli };
	int status;

	/* The command owns stdout. Results are written whole, not a field at a time. */
	cli->out = stderr;
	setvbuf(stderr, NULL, _IOFBF, BUFSIZ);
	status = cli_parse(cli, &stat_argp, argc, argv, &m.options) ?:
		 output_settle(cli, &m.options.output) ?: exit_status(&m);

	results_free(&m.results);
	free(m.pass_times);
	watch_close(&m.watch);
	agenda_free(&m.agenda);
	client_close(m.client);
	stat_options_free(&m.options);
	return status;
}
