// SPDX-License-Identifier: GPL-2.0
/* One pass: its counters, and the command if there is one, from start to end. */
#include <errno.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/words.h"
#include "counters.h"
#include "stat.h"

#define PROGRESS_AFTER_NS (2 * NSEC_PER_SEC)
/* How often to poll for the end of threads and for room for output, which wake no wait */
#define POLL_NS	   (50 * NSEC_PER_MSEC)
#define ERASE_LINE "\033[K"

struct pass {
	struct measurement *m;
	struct counters counters;
	u64 start_ns;
	u64 disabled_since_ns; /* by --control or -D -1; 0 while it counts */
	u64 disabled_ns;       /* the earlier time spent disabled */
	u64 shown_ns;	       /* the part of enabled_ns() that intervals have shown */
	bool over;	       /* the wait has ended */
	bool left_out;	       /* of the results */
};

static int release_command(struct measurement *m, struct pmcctl_error *err)
{
	m->exec_error = watch_exec(&m->watch, m->options.scope.command[0], err);
	if (!m->exec_error)
		return 0;
	if (m->exec_error == ENOENT && word_in(m->options.scope.command[0], "record report"))
		error_format_hint(
			err,
			"perf's 'stat record' and 'stat report' are not offered. Save the result with --json -o FILE.");
	return -1;
}

static bool output_is_behind(struct measurement *m)
{
	const bool errors_behind = stream_is_behind(&m->errors);

	return stream_is_behind(&m->file) || errors_behind;
}

/* The part of @elapsed_ns in which the counters were on, which is the time that metrics go by */
static u64 enabled_ns(const struct pass *pass, u64 elapsed_ns)
{
	const u64 end_ns = pass->disabled_since_ns ?: pass->start_ns + elapsed_ns;

	return end_ns - pass->start_ns - pass->disabled_ns;
}

static void end_interval(struct pass *pass, u64 elapsed_ns)
{
	struct results *results = &pass->m->results;

	results_clear(results);
	results->time_ns = elapsed_ns;
	results->elapsed_ns = enabled_ns(pass, elapsed_ns) - pass->shown_ns;
	pass->shown_ns += results->elapsed_ns;
}

static int show_interval(struct pass *pass)
{
	struct measurement *m = pass->m;

	/*
	 * While the reader is behind, intervals are merged, so that no output piles up in
	 * memory.
	 */
	if (stream_is_behind(m->file.file ? &m->file : &m->errors))
		return 0;
	end_interval(pass, monotonic_ns() - pass->start_ns);
	if (counters_read(&pass->counters, false))
		return -1;
	return stat_show(m);
}

static bool wants_progress(const struct stat_options *options)
{
	const char *term = getenv("TERM");

	return !options->no_progress && !options->quiet && !options->output.interval_ms &&
	       !(term && !strcmp(term, "dumb")) && tcgetpgrp(STDERR_FILENO) == getpgrp();
}

/* The cursor goes back, so that whatever the command prints next takes the line over. */
static void show_progress(struct measurement *m, u64 elapsed_ns)
{
	fprintf(stderr, "pmcctl: counting for %.0f s", seconds(elapsed_ns));
	if (m->options.drill)
		fprintf(stderr, ", level %u", m->drill.depth + 1);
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

static int switch_counters(struct pass *pass, bool on)
{
	if (on == !pass->disabled_since_ns)
		return 0;
	if (counters_enable(&pass->counters, on))
		return -1;
	if (on)
		pass->disabled_ns += monotonic_ns() - pass->disabled_since_ns;
	pass->disabled_since_ns = on ? 0 : monotonic_ns();
	return 0;
}

static int run_control_command(struct pass *pass)
{
	struct measurement *m = pass->m;
	const enum control_command command = control_read(&m->control, &m->cli->notes);

	if (command == CONTROL_NONE)
		return 0;
	if (command != CONTROL_OTHER && switch_counters(pass, command == CONTROL_ENABLE))
		return -1;
	control_acknowledge(&m->control, &m->cli->notes);
	return 0;
}

/*
 * Waits until the pass is over, or until @deadline_ns. Only the module knows when a
 * thread ends: an exec changes its id, and a process's first thread lingers as a zombie.
 */
static int wait_until(struct pass *pass, u64 deadline_ns)
{
	struct measurement *m = pass->m;
	const bool awaits_threads =
		m->options.scope.threads && !m->options.scope.command && pass->counters.nr_sessions;
	u64 wake_ns;

	do {
		wake_ns = monotonic_ns() + POLL_NS;
		if (!(output_is_behind(m) || awaits_threads) || wake_ns > deadline_ns)
			wake_ns = deadline_ns;
		m->watch.wake_fd = m->control.listening ? m->control.fd : -1;
		pass->over = watch_wait(&m->watch, wake_ns);
		m->watch.wake_fd = -1;
		if (!pass->over && run_control_command(pass))
			return -1;
		if (awaits_threads && !pass->over) {
			struct session_handle *handle = &pass->counters.sessions->handle;

			if (handle_refresh(handle, &m->cli->err))
				return -1;
			pass->over = !handle->session.nr_named_tasks;
		}
	} while (!pass->over && monotonic_ns() < deadline_ns);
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

	if (wait_until(pass, pass->start_ns + m->options.delay_ms * NSEC_PER_MSEC))
		return -1;
	if (m->options.control)
		return pass->over ? 0 : switch_counters(pass, true);
	/* What was counted meanwhile, at another process's request, is left out. */
	if (counters_skip_gain(&pass->counters))
		return -1;
	if (!pass->over && switch_counters(pass, true))
		return -1;
	pass->start_ns = monotonic_ns();
	pass->disabled_since_ns = 0;
	pass->disabled_ns = 0;
	return 0;
}

static void add_times(struct times *times, const struct pass *pass, u64 elapsed_ns)
{
	const struct measurement *m = pass->m;
	const struct rusage *usage = &m->watch.usage;

	spread_add(&times->elapsed, (double)elapsed_ns);
	spread_add(&times->enabled, (double)enabled_ns(pass, elapsed_ns));
	if (pass->counters.nr_sessions)
		spread_add(&times->counted, (double)counters_time_ns(&pass->counters));
	if (!pass->over || !m->options.scope.command)
		return;
	spread_add(&times->user, (double)timeval_ns(&usage->ru_utime));
	spread_add(&times->system, (double)timeval_ns(&usage->ru_stime));
	if (!stat_counts_whole_command(&m->options))
		return;
	spread_add(&times->switches, (double)(usage->ru_nvcsw + usage->ru_nivcsw));
	spread_add(&times->faults, (double)(usage->ru_minflt + usage->ru_majflt));
}

static int list_run(struct measurement *m, u64 elapsed_ns)
{
	u64 *all = reallocarray(m->run_ns, m->times.elapsed.nr + 1, sizeof(*all));

	if (!all)
		return error_nomem(&m->cli->err);
	all[m->times.elapsed.nr] = elapsed_ns;
	m->run_ns = all;
	return 0;
}

static int note_running_children(struct pass *pass)
{
	struct measurement *m = pass->m;
	const struct counters *counters = &pass->counters;
	/*
	 * Only tasks that should have ended by now deserve a note. Those of -p or -t are meant
	 * to outlast a command or an interrupt.
	 */
	const bool tasks_ended = m->options.scope.command ? scope_follows_command(&m->options.scope)
							  : !m->watch.interrupted;

	if (!pass->over || !tasks_ended || !counters->nr_sessions)
		return 0;
	if (handle_refresh(&counters->sessions->handle, &m->cli->err))
		return -1;
	if (counters->sessions->handle.session.nr_tasks)
		notes_add(
			&m->cli->notes,
			"children of the %s still run, as a daemon's do, and the counts lack the rest of their work. To count a daemon, use -p",
			m->options.scope.command ? "command" : "tasks");
	return 0;
}

/* Shows the last interval, and makes the results the totals. */
static int summarise(struct pass *pass)
{
	struct measurement *m = pass->m;

	if (stat_show(m))
		return -1;
	output_begin_summary(&m->options.output);
	results_clear(&m->results);
	m->results.time_ns = 0;
	return counters_read(&pass->counters, true);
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
	if (m->options.output.interval_ms)
		end_interval(pass, elapsed_ns);
	if (counters_read(&pass->counters, false))
		return -1;
	if (m->options.summary && m->options.output.interval_ms && summarise(pass))
		return -1;
	if (m->options.output.has_markers &&
	    stat_markers_collect(&m->markers, &m->passes, m->pass,
				 &pass->counters.sessions->handle.last, m->cli))
		return -1;
	if (m->options.lists_runs && list_run(m, elapsed_ns))
		return -1;
	if (note_running_children(pass))
		return -1;
	add_times(&m->times, pass, elapsed_ns);
	add_times(&m->records[m->pass].times, pass, elapsed_ns);
	return 0;
}

static int measure(struct pass *pass)
{
	struct measurement *m = pass->m;

	/*
	 * The counters are opened after the fork, so that the child holds no lease, and killing
	 * pmcctl alone ends the sessions.
	 */
	if (counters_open(&pass->counters)) {
		if (m->watch.command)
			watch_abandon(&m->watch);
		return -1;
	}
	/* The notes so far are printed before the command runs, since it may print without end. */
	if (!m->run && !m->pass && !m->options.quiet)
		output_warn(m->cli, &m->options.output);
	pass->start_ns = monotonic_ns();
	if (stat_starts_late(&m->options))
		pass->disabled_since_ns = pass->start_ns;
	if (m->watch.command && release_command(m, &m->cli->err))
		return -1;
	stream_begin(&m->file);
	if (m->options.delay_ms && start_after_delay(pass))
		return -1;
	if (!pass->over && wait_for_end(pass))
		return -1;
	return collect(pass);
}

/*
 * Waits for the command to end. If the time to count is up, the command is first sent SIGTERM.
 * After a failure of pmcctl's own, it is left to finish its work.
 */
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

	if (m->status != status && m->times.elapsed.nr > 1 && !m->watch.interrupted)
		m->statuses_differ = true;
	record->failed |= !!status;
	record->cut_short |= WIFSIGNALED(status) || m->watch.interrupted;
}

/* The commands of --pre and --post must not inherit the markers' settings. */
static int fork_command(struct measurement *m)
{
	const bool has_markers = m->options.output.has_markers;
	int ret = 0;

	if (has_markers)
		ret = stat_markers_export(&m->markers, &m->passes, m->pass, &m->cli->err);
	if (!ret)
		ret = watch_fork(&m->watch, m->options.scope.command, &m->cli->err);
	if (has_markers)
		stat_markers_unexport();
	return ret;
}

int stat_run_pass(struct measurement *m)
{
	struct pass pass = { .m = m, .counters.m = m };
	int ret = 0;

	if (m->options.scope.command)
		ret = fork_command(m);
	if (!ret)
		ret = measure(&pass);
	counters_close(&pass.counters);
	if (m->progress_shown) {
		fputs(ERASE_LINE, stderr);
		fflush(stderr);
	}
	finish_command(m, !ret);
	if (!ret && !pass.left_out)
		record_outcome(m);
	if (!ret && !m->status)
		m->status = m->watch.status;
	return ret;
}
