// SPDX-License-Identifier: GPL-2.0
/* pmcctl stat: measures a command, running tasks or CPUs. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../commands.h"
#include "../connect.h"
#include "client/capacity.h"
#include "client/watchdog.h"
#include "stat.h"

/*
 * Software events, tracepoints and --null need neither the module nor a PMU. Returns true if
 * the options ask only for those, and their passes have been made.
 */
static bool make_passes_without_module(struct measurement *m)
{
	struct stat_options *options = &m->options;

	if (!options->events.nr_sources && !options->null)
		return false;
	if (target_from_host(&m->target, &m->cli->err))
		return false;
	if (passes_make(&m->passes, m->cli, options, &m->target))
		return false;
	return !m->passes.events.nr && (m->passes.foreign.events.nr || options->null);
}

static int make_passes(struct measurement *m)
{
	struct stat_options *options = &m->options;
	struct cli *cli = m->cli;
	struct pmcctl_error why;

	m->client = cli_connect_to_count(cli);
	if (m->client) {
		/* The default events and the passes are chosen so that nothing takes turns. */
		if (options->passes ||
		    !(options->events.nr_sources || stat_names_metrics(options) || options->null))
			capacity_trim_target(m->client);
		m->target = m->client->target;
		/* A mode that was asked for is refused, not replaced. */
		if (options->mode_flags)
			m->target.user_only = false;
		return passes_make(&m->passes, cli, options, &m->target);
	}
	why = cli->err;
	if (make_passes_without_module(m))
		return 0;
	cli->err = why;
	notes_free(&cli->notes);
	return -1;
}

static int prepare(struct measurement *m)
{
	struct stat_options *options = &m->options;
	struct cli *cli = m->cli;

	if (options->control && control_open(&m->control, options->control, &cli->err))
		return -1;
	if (make_passes(m) ||
	    output_check_metrics(&options->output, m->passes.metrics.nr, &cli->err) ||
	    watch_open(&m->watch, &cli->err))
		return -1;
	if (options->output.has_markers &&
	    stat_markers_open(&m->markers, &m->passes, options->output.aggr_mode == AGGR_THREAD,
			      &cli->err))
		return -1;
	if (m->passes.foreign.events.nr || m->passes.cgroups.list.nr)
		watch_raise_file_limit(&m->watch);
	scope_note_ignored(&options->scope, &cli->notes);
	m->records = calloc(m->passes.nr, sizeof(*m->records));
	if (!m->records)
		return error_nomem(&cli->err);
	if (options->scope.command || !options->scope.nr_pids ||
	    (options->scope.threads && m->passes.events.nr))
		return 0;
	return watch_processes(&m->watch, options->scope.pids, options->scope.nr_pids, &cli->err);
}

/* A signal that ends the hook ends the measurement, and is no failure of the hook. */
static int run_hook(struct measurement *m, const char *option, const char *command)
{
	char *const argv[] = { "/bin/sh", "-c", (char *)command, NULL };
	struct pmcctl_error *err = &m->cli->err;
	struct watch *watch = &m->watch;

	if (!command)
		return 0;
	if (watch_fork(watch, argv, err))
		return -1;
	errno = watch_release(watch);
	if (errno)
		return error_errno(err, "cannot run %s", *argv);
	watch_wait(watch, WATCH_NEVER);
	if (!watch->status || (watch->interrupted && m->times.elapsed.nr))
		return 0;
	if (WIFSIGNALED(watch->status))
		return error_set(err, PMCMOD_REASON_SYSTEM,
				 "the command of %s was ended by signal %d", option,
				 WTERMSIG(watch->status));
	return error_set(err, PMCMOD_REASON_SYSTEM, "the command of %s failed with status %d",
			 option, WEXITSTATUS(watch->status));
}

static int run_once(struct measurement *m)
{
	if (run_hook(m, "--pre", m->options.pre))
		return -1;
	if (m->watch.interrupted && m->times.elapsed.nr)
		return 0;
	if (m->options.sync)
		sync();
	m->watch.status = 0;
	if (stat_run_pass(m))
		return -1;
	if (run_hook(m, "--post", m->options.post)) {
		notes_add(&m->cli->notes, "%s, so counting ended there", m->cli->err.message);
		m->failed = true;
	}
	return 0;
}

static int run_all(struct measurement *m)
{
	for (m->run = 0; !m->options.repeat || m->run < m->options.repeat; m->run++) {
		for (m->pass = 0; m->pass < m->passes.nr; m->pass++) {
			if (run_once(m))
				return -1;
			if (m->watch.interrupted || m->clobbered || m->failed)
				return 0;
		}
	}
	return 0;
}

/* The drill goes on only from a level that was measured in full, and whose runs ended alike. */
static bool may_drill_down(const struct measurement *m)
{
	return m->options.drill && !m->watch.interrupted && !m->clobbered && !m->failed &&
	       !m->statuses_differ && !WIFSIGNALED(m->status);
}

static int run_levels(struct measurement *m)
{
	int more;

	m->began_ns = monotonic_ns();
	do {
		if (run_all(m))
			return -1;
		more = may_drill_down(m) ? drill_down(m) : 0;
	} while (more > 0);
	return more;
}

/* Adds @flags to the events that @pass counted. The drivers' events count in the first pass. */
static void flag_pass(struct measurement *m, size_t pass, u32 flags)
{
	const struct passes *passes = &m->passes;

	for (unsigned int tag = 0; tag < passes->nr_shown; tag++) {
		if (subset_has(&passes->subsets[pass], tag))
			results_flag(&m->results, tag, flags);
	}
	for (size_t i = 0; pass == 0 && i < passes->foreign.nr; i++) {
		if (!passes->foreign.rows[i].refusal)
			results_flag(&m->results, passes->nr_shown + i, flags);
	}
}

/*
 * Passes are shown side by side and runs are averaged, as if each had done the
 * same work. One that crashed, or failed where others did not, has done less.
 */
static void flag_short_passes(struct measurement *m)
{
	struct notes *notes = &m->cli->notes;

	if (m->statuses_differ)
		notes_add(notes, "the command's runs did not all end with the same status");
	if (m->passes.nr == 1 && m->times.elapsed.nr == 1)
		return;
	for (size_t i = 0; i < m->passes.nr; i++) {
		const struct pass_record *record = &m->records[i];

		if (!record->cut_short && !(record->failed && m->statuses_differ))
			continue;
		notes_add(notes, "counts are incomplete where the command failed or was cut short");
		flag_pass(m, i, PMCMOD_COUNT_INCOMPLETE);
	}
}

static void note_failure(struct measurement *m)
{
	struct cli *cli = m->cli;

	m->failed = true;
	if (m->options.drill)
		notes_add(&cli->notes, "level %u failed, so the drill ended there: %s",
			  m->drill.depth + 1, cli->err.message);
	else if (m->passes.nr > 1)
		notes_add(&cli->notes, "pass %zu of run %llu failed, so counting ended there: %s",
			  m->pass + 1, m->run + 1, cli->err.message);
	else
		notes_add(&cli->notes, "run %llu failed, so these are the runs before it: %s",
			  m->run + 1, cli->err.message);
}

static int finish_markers(struct measurement *m)
{
	u32 flags;

	if (stat_markers_finish(&m->markers, &m->passes, &flags, m->cli))
		return -1;
	m->clobbered |= flags & PMCMOD_COUNT_CLOBBERED;
	return 0;
}

static int measure(struct measurement *m)
{
	int ret = prepare(m);

	if (!ret)
		ret = run_levels(m);
	watchdog_restore(&m->cli->notes);
	if (ret && !m->times.elapsed.nr)
		return -1;
	if (ret)
		note_failure(m);
	flag_short_passes(m);
	stat_hint_at_scope(m);
	watch_note_signal(m->status, &m->cli->notes);
	if (m->options.output.has_markers && finish_markers(m))
		return -1;
	if (m->options.drill && drill_end(m))
		return -1;
	return stat_show(m);
}

static int open_output(struct measurement *m, struct pmcctl_error *err)
{
	const struct stat_options *options = &m->options;
	const int fd = (int)options->log_fd;

	if (options->path)
		return stream_open(&m->file, options->path, options->append, err);
	if (!fd || fd == STDERR_FILENO)
		return 0;
	if (fcntl(fd, F_GETFD) || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "--log-fd: descriptor %d is not open for writing", fd);
	return stream_open_fd(&m->file, fd, err);
}

/* Measures, and reports any failure where it can be read. */
static int measure_to_output(struct measurement *m)
{
	struct cli *cli = m->cli;
	int ret;

	if (open_output(m, &cli->err)) {
		cli_fail(cli);
		return -1;
	}
	if (m->file.file)
		cli->out = m->file.file;
	m->options.output.terminal = isatty(m->file.file ? m->file.fd : STDERR_FILENO);
	ret = measure(m);
	if (ret && !ferror(cli->out))
		cli_fail(cli);
	cli->out = stderr;
	if (!stream_close(&m->file, &m->watch, &cli->err))
		return ret;
	cli_fail(cli);
	return -1;
}

/*
 * The command owns stdout, so results go to stderr. During the measurement, stderr is replaced
 * by a stream that does not block; see stream.h.
 */
static int measure_to_stderr(struct measurement *m)
{
	FILE *const real_stderr = stderr;
	struct cli *cli = m->cli;
	int ret;

	if (stream_open_fd(&m->errors, STDERR_FILENO, &cli->err)) {
		cli_fail(cli);
		return -1;
	}
	stderr = m->errors.file;
	cli->out = stderr;
	ret = measure_to_output(m);
	if (m->options.quiet)
		notes_free(&cli->notes);
	cli_warn(cli);
	stderr = real_stderr;
	cli->out = stdout;
	cli->write_error = 0;
	/* This failure cannot be reported. With -o, it has lost only notes. */
	if (stream_close(&m->errors, &m->watch, &cli->err) && !m->options.path &&
	    m->options.log_fd <= STDERR_FILENO)
		return -1;
	return ret;
}

static int exit_status(struct measurement *m)
{
	const int ret = measure_to_stderr(m);

	/* The markers' folder is removed now, since pmcctl may next die by the command's signal. */
	stat_markers_close(&m->markers);
	return watch_exit_status(m->exec_error, ret || m->failed || m->clobbered, m->status);
}

int cmd_stat(struct cli *cli, int argc, char **argv)
{
	struct measurement m = { .cli = cli };
	int status;

	cli->out = stderr;
	status = cli_parse(cli, &stat_argp, argc, argv, &m.options);
	if (!status)
		status = output_resolve_format(cli, &m.options.output);
	if (!status)
		status = exit_status(&m);

	drill_free(&m.drill);
	results_free(&m.results);
	free(m.records);
	free(m.run_ns);
	control_close(&m.control);
	watch_close(&m.watch);
	passes_free(&m.passes);
	client_close(m.client);
	stat_options_free(&m.options);
	return status;
}
