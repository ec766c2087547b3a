// SPDX-License-Identifier: GPL-2.0
/* One pass: a session, and the command if there is one, from start to end. */
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/handle.h"
#include "stat.h"

#define PROGRESS_AFTER_NS (2 * NSEC_PER_SEC)
/* How often to look for what wakes no wait: the end of threads, and room for output */
#define POLL_NS	   (50 * NSEC_PER_MSEC)
#define ERASE_LINE "\033[K"

struct pass {
	struct measurement *m;
	struct event_list events; /* a view of all passes' events */
	struct session_handle handle;
	u64 start_ns;
	bool over;     /* the wait has ended */
	bool left_out; /* of the results */
};

static bool counts_command(const struct stat_options *options)
{
	return !options->nr_pids && stat_scope(options) != PMCMOD_SCOPE_CPU;
}

/* A session of tasks counts on every CPU, so there -C only narrows the results. */
static int check_cpus(struct measurement *m, struct pmcctl_error *err)
{
	unsigned int cpu;

	cpulist_for_each(cpu, &m->options.cpus) {
		if (client_core_type(m->client, cpu, err) < 0)
			return -1;
	}
	return 0;
}

static int open_results(struct measurement *m, struct pmcctl_error *err)
{
	m->results = (struct results){
		.target = &m->client->target,
		.session = &m->session,
		.only_cpus = m->options.has_cpus ? &m->options.cpus : NULL,
		.aggr.mode = m->options.output.aggr_mode,
		.aggr.cache_level = m->options.output.cache_level,
		.repeated = m->options.repeat != 1,
	};
	return passes_fill_results(&m->passes, &m->results, err);
}

/* After the fork, so that a kill of pmcctl alone is enough to close the lease. */
static int open_session(struct pass *pass, struct pmcctl_error *err)
{
	struct measurement *m = pass->m;
	const struct stat_options *options = &m->options;
	struct session_request request = {
		.list = &pass->events,
		.mode = PACK_ROTATING,
		.scope = stat_scope(options),
		.flags = options->delay_ms ? PMCMOD_SESSION_STOPPED : 0,
		.pids = options->pids,
		.nr_pids = options->nr_pids,
		.keep_watchdog = options->keep_watchdog,
	};

	if (request.scope == PMCMOD_SCOPE_CPU) {
		request.cpus = options->has_cpus ? &options->cpus : NULL;
	} else {
		request.flags |= options->no_inherit ? 0 : PMCMOD_SESSION_INHERIT;
		request.max_tasks = options->max_tasks;
	}
	if (counts_command(options)) {
		request.flags |= PMCMOD_SESSION_ON_EXEC;
		request.pids = &m->watch.command;
		request.nr_pids = 1;
	}
	if (check_cpus(m, err) ||
	    handle_open(&pass->handle, m->client, &request, false, &m->cli->notes, err))
		return -1;
	m->session = pass->handle.session;
	if (layout_nr_core_types(&pass->handle.layout) < m->client->target.nr_pmus)
		m->some_core_types = true;
	if (!m->results.target && open_results(m, err))
		return -1;
	if (results_add_cpus(&m->results, &m->session.cpus, err))
		return -1;
	aggr_list_cpus(&m->results.aggr, &m->session.cpus);
	return 0;
}

static int release_command(struct measurement *m, struct pmcctl_error *err)
{
	m->exec_error = watch_release(&m->watch);
	if (!m->exec_error)
		return 0;
	errno = m->exec_error;
	error_format_errno(err, "cannot run '%s'", m->options.command[0]);
	if (m->exec_error == ENOENT && !strchr(m->options.command[0], '/'))
		error_format(err, PMCMOD_REASON_NOT_FOUND, "%s: command not found",
			     m->options.command[0]);
	return -1;
}

/* The layout's rows are in the order of the view's tags. */
static int add_to_results(const struct pass *pass, const struct reading *reading)
{
	struct measurement *m = pass->m;
	struct count count;
	unsigned int row = 0;

	for (size_t i = 0; i < pass->events.nr; i++) {
		const unsigned int tag = pass->events.events[i].tag;

		if (i && tag == pass->events.events[i - 1].tag)
			continue;
		reading_sum(reading, row, NULL, -1, &count);
		m->clobbered |= count.flags & PMCMOD_COUNT_CLOBBERED;
		if (tag < m->passes.nr_shown) {
			if (results_add_run(&m->results, tag, 0, reading, row, &m->cli->err))
				return -1;
		} else if (!count.flags) {
			spread_add(&m->records[m->pass].times.yardstick, (double)count.value);
		}
		row++;
	}
	aggr_list_cpus(&m->results.aggr, &m->session.cpus);
	return 0;
}

static int add_gain(struct pass *pass)
{
	struct cli *cli = pass->m->cli;
	struct reading gain;
	int ret;

	if (handle_read_gain(&pass->handle, &gain, &cli->notes, &cli->err))
		return -1;
	ret = add_to_results(pass, &gain);
	reading_free(&gain);
	return ret;
}

static bool output_is_behind(struct measurement *m)
{
	const bool errors_behind = stream_is_behind(&m->errors);

	return stream_is_behind(&m->file) || errors_behind;
}

static int show_interval(struct pass *pass)
{
	struct measurement *m = pass->m;

	/* The next interval takes this one in, so a stalled reader costs no memory. */
	if (stream_is_behind(m->options.path ? &m->file : &m->errors))
		return 0;
	results_clear(&m->results);
	results_end_interval(&m->results, monotonic_ns() - pass->start_ns);
	if (add_gain(pass))
		return -1;
	return stat_show(m);
}

static bool wants_progress(const struct stat_options *options)
{
	const char *term = getenv("TERM");

	return !options->no_progress && !options->output.interval_ms &&
	       !(term && !strcmp(term, "dumb")) && tcgetpgrp(STDERR_FILENO) == getpgrp();
}

/* The cursor goes back, so that whatever the command prints next takes the line over. */
static void show_progress(struct measurement *m, u64 elapsed_ns)
{
	fprintf(stderr, "pmcctl: counting for %.0f s", seconds(elapsed_ns));
	if (m->options.repeat != 1)
		fprintf(stderr, ", run %llu", m->run + 1);
	if (m->options.repeat > 1)
		fprintf(stderr, " of %llu", m->options.repeat);
	if (m->passes.nr > 1)
		fprintf(stderr, ", pass %zu of %zu", m->pass + 1, m->passes.nr);
	fputs("; Ctrl-C ends it" ERASE_LINE "\r", stderr);
	fflush(stderr);
	m->progress_shown = true;
}

/*
 * Waits until the pass is over, or until @deadline_ns. Only the module knows when a
 * thread ends: an exec changes its id, and a process's first thread lingers as a zombie.
 */
static int wait_until(struct pass *pass, u64 deadline_ns)
{
	struct measurement *m = pass->m;
	const bool awaits_threads = m->options.threads && !m->options.command;
	u64 wake_ns;

	do {
		wake_ns = monotonic_ns() + POLL_NS;
		if (!(output_is_behind(m) || awaits_threads) || wake_ns > deadline_ns)
			wake_ns = deadline_ns;
		pass->over = watch_wait(&m->watch, wake_ns);
		if (awaits_threads && !pass->over) {
			if (handle_refresh(&pass->handle, &m->cli->err))
				return -1;
			pass->over = !pass->handle.session.nr_named_tasks;
		}
	} while (!pass->over && wake_ns < deadline_ns);
	return 0;
}

static int wait_for_end(struct pass *pass)
{
	struct measurement *m = pass->m;
	const struct output *output = &m->options.output;
	const u64 timeout_ns = m->options.timeout_ms * NSEC_PER_MSEC;
	const u64 end = timeout_ns ? pass->start_ns + timeout_ns : WATCH_NEVER;
	const bool progress = wants_progress(&m->options);

	for (;;) {
		u64 tick = WATCH_NEVER;

		if (output->interval_ms)
			tick = next_tick(pass->start_ns, output->interval_ms * NSEC_PER_MSEC);
		else if (progress)
			tick = next_tick(m->began_ns, NSEC_PER_SEC);
		if (wait_until(pass, tick < end ? tick : end))
			return -1;
		/* The last interval is shown once counting has ended. */
		if (pass->over || tick >= end || output->nr_shown + 1 == output->max_intervals)
			return 0;
		if (output->interval_ms && show_interval(pass))
			return -1;
		if (progress && tick - m->began_ns >= PROGRESS_AFTER_NS && !output_is_behind(m))
			show_progress(m, tick - m->began_ns);
	}
}

static int start_after_delay(struct pass *pass)
{
	struct measurement *m = pass->m;
	struct cli *cli = m->cli;

	/* Another process may have started the session early. What it counted then is left out. */
	if (wait_until(pass, pass->start_ns + m->options.delay_ms * NSEC_PER_MSEC) ||
	    handle_skip_gain(&pass->handle, &cli->err))
		return -1;
	if (!pass->over &&
	    handle_start(&pass->handle, m->options.keep_watchdog, &cli->notes, &cli->err))
		return -1;
	pass->start_ns = monotonic_ns();
	return 0;
}

static void add_times(struct times *times, const struct pass *pass, u64 elapsed_ns)
{
	const struct watch *watch = &pass->m->watch;

	spread_add(&times->elapsed, (double)elapsed_ns);
	spread_add(&times->counted, (double)reading_enabled_ns(&pass->handle.last));
	if (pass->over && pass->m->options.command) {
		spread_add(&times->user, (double)watch->user_ns);
		spread_add(&times->system, (double)watch->system_ns);
	}
}

static void note_survivors(struct pass *pass)
{
	struct measurement *m = pass->m;
	const struct session *session = &pass->handle.session;
	/* Otherwise the tasks were meant to outlast the measurement. */
	const bool tasks_ended =
		m->options.command ? counts_command(&m->options) : !m->watch.interrupted;

	if (pass->over && tasks_ended && session->nr_tasks)
		notes_add(
			&m->cli->notes,
			"children of the %s still run, as a daemon's do, and the counts lack the rest of their work. To count a daemon, use -p",
			m->options.command ? "command" : "tasks");
}

static int collect(struct pass *pass)
{
	struct measurement *m = pass->m;
	const u64 elapsed_ns = monotonic_ns() - pass->start_ns;

	if (m->watch.interrupted && m->run) {
		notes_add(&m->cli->notes, "run %llu was interrupted, and is left out", m->run + 1);
		pass->left_out = true;
		return 0;
	}
	if (m->options.output.interval_ms) {
		results_clear(&m->results);
		results_end_interval(&m->results, elapsed_ns);
	}
	if (add_gain(pass))
		return -1;
	note_survivors(pass);
	add_times(&m->times, pass, elapsed_ns);
	add_times(&m->records[m->pass].times, pass, elapsed_ns);
	return 0;
}

static int measure(struct pass *pass)
{
	struct measurement *m = pass->m;

	if (open_session(pass, &m->cli->err)) {
		if (m->watch.command)
			watch_abandon(&m->watch);
		return -1;
	}
	/* Now, if ever: the command may print without end. */
	if (!m->run && !m->pass)
		output_warn(m->cli, &m->options.output);
	pass->start_ns = monotonic_ns();
	if (m->watch.command && release_command(m, &m->cli->err))
		return -1;
	stream_begin(&m->file);
	if (m->options.delay_ms && start_after_delay(pass))
		return -1;
	if (!pass->over && wait_for_end(pass))
		return -1;
	return collect(pass);
}

/* If time is up, the command ends too. A failure of ours is no reason to end it. */
static void finish_command(struct measurement *m, bool time_is_up)
{
	const bool ending = m->watch.command && time_is_up;

	if (ending)
		kill(m->watch.command, SIGTERM);
	if (m->watch.command)
		watch_wait(&m->watch, WATCH_NEVER);
	if (ending && WIFSIGNALED(m->watch.status) && WTERMSIG(m->watch.status) == SIGTERM) {
		notes_add(&m->cli->notes, "time was up, so the command was ended with SIGTERM");
		m->watch.status = 0;
	}
}

static void record_outcome(struct measurement *m)
{
	struct pass_record *record = &m->records[m->pass];
	const int status = m->watch.status;

	if (m->status != status && (m->run || m->pass) && !m->watch.interrupted)
		m->statuses_differ = true;
	record->failed |= !!status;
	record->cut_short |= WIFSIGNALED(status) || m->watch.interrupted;
}

int stat_run_pass(struct measurement *m)
{
	struct pmcctl_error *err = &m->cli->err;
	struct pass pass = { .m = m };
	int ret = 0;

	if (subset_view(&m->passes.events, &m->passes.subsets[m->pass], &pass.events, err))
		return -1;
	if (m->options.command)
		ret = watch_fork(&m->watch, m->options.command, err);
	if (!ret)
		ret = measure(&pass);
	handle_close(&pass.handle);
	if (m->progress_shown) {
		fputs(ERASE_LINE, stderr);
		fflush(stderr);
	}
	finish_command(m, !ret);
	if (!ret && !pass.left_out)
		record_outcome(m);
	if (!ret && !m->status)
		m->status = m->watch.status;
	free(pass.events.events);
	return ret;
}
