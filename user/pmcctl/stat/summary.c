// SPDX-License-Identifier: GPL-2.0
/* What stat says around the counts: the scope, the times, and how the passes differed. */
#include <stdlib.h>
#include <sys/wait.h>

#include "../session_view.h"
#include "bottleneck.h"

/*
 * A command is said to have slept if it was on a CPU for at most this share of its run. Short
 * runs are exempt, since they mostly wait for their own start.
 */
#define SLEEPER_LEAST_NS (50 * NSEC_PER_MSEC)
#define SLEEPER_SHARE	 0.25

static void print_command(FILE *out, char *const *argv)
{
	for (size_t i = 0; argv[i]; i++)
		fprintf(out, "%c%s", i ? ' ' : '\'', argv[i]);
	fputc('\'', out);
}

static void print_tasks(FILE *out, const struct stat_options *options)
{
	const bool many = options->scope.nr_pids > 1;

	if (!options->scope.nr_pids)
		print_command(out, options->scope.command);
	else if (options->scope.threads)
		fputs(many ? "threads" : "thread", out);
	else
		fputs(many ? "processes" : "process", out);
	for (size_t i = 0; i < options->scope.nr_pids; i++)
		fprintf(out, "%c%d", i ? ',' : ' ', options->scope.pids[i]);
	if (options->scope.no_inherit)
		fputs(" without new threads or children", out);
	else
		fputs(options->scope.threads ? " with new threads and children"
					     : " with all threads and new children",
		      out);
}

/* Returns a title that says what is counted, which the caller frees, or NULL. */
static char *stat_title(const struct measurement *m)
{
	const struct stat_options *options = &m->options;
	const bool of_cpus = !scope_follows_tasks(&options->scope);
	char *title;
	size_t size;
	FILE *out = open_memstream(&title, &size);

	if (!out)
		return NULL;
	fputs("Counts for ", out);
	if (of_cpus)
		print_scope(out, &m->session);
	else
		print_tasks(out, options);
	if (!of_cpus && options->scope.has_cpus) {
		fputs(", on ", out);
		print_cpus(out, &options->scope.cpus);
	}
	if (options->scope.command && (of_cpus || options->scope.nr_pids)) {
		fputs(", during ", out);
		print_command(out, options->scope.command);
	}
	return fclose(out) ? NULL : title;
}

void stat_hint_at_scope(struct measurement *m)
{
	const struct times *times = &m->times;

	if (!scope_follows_tasks(&m->options.scope) || !times->counted.nr)
		return;
	/* The module keeps no time where it has no event, so that time would pass for sleep. */
	if (m->some_core_types) {
		notes_add(
			&m->cli->notes,
			"the events are for some core types only, so the counts and the time counted leave out what ran on the others");
		return;
	}
	if (m->options.scope.nr_pids || m->options.control || m->clobbered ||
	    times->elapsed.mean < SLEEPER_LEAST_NS ||
	    times->counted.mean > SLEEPER_SHARE * times->elapsed.mean)
		return;
	notes_add(
		&m->cli->notes,
		"the command mostly slept: it was counted for %.3f s of %.3f s. To count the whole machine meanwhile, add -a",
		times->counted.mean / NSEC_PER_SEC, times->elapsed.mean / NSEC_PER_SEC);
}

/* Returns the spread of the passes' mean times and instruction counts. */
static struct times compare_passes(const struct measurement *m)
{
	struct times across = { .elapsed = m->drill.elapsed,
				.user_instructions = m->drill.user_instructions };

	for (size_t i = 0; !m->options.drill && i < m->passes.nr; i++) {
		const struct times *times = &m->records[i].times;

		if (times->elapsed.nr)
			spread_add(&across.elapsed, times->elapsed.mean);
		if (times->user_instructions.nr)
			spread_add(&across.user_instructions, times->user_instructions.mean);
	}
	return across;
}

/* Says how much the passes differed. It is a note, so that every format shows it. */
static void note_passes(const struct measurement *m)
{
	const struct times across = compare_passes(m);
	struct notes *notes = &m->cli->notes;

	if (across.elapsed.nr < m->passes.nr)
		notes_add(notes, "only %u of %zu passes ran", across.elapsed.nr, m->passes.nr);
	if (across.user_instructions.nr > 1)
		notes_add(
			notes,
			"%u passes differed by %.2f%% in time, and %u of them by %.3f%% in user-mode instructions",
			across.elapsed.nr, spread_range(&across.elapsed),
			across.user_instructions.nr, spread_range(&across.user_instructions));
	else if (across.elapsed.nr > 1)
		notes_add(notes, "%u passes differed by %.2f%% in time", across.elapsed.nr,
			  spread_range(&across.elapsed));
}

static json_t *json_mean(const struct spread *spread)
{
	return spread->nr ? json_integer(llround(spread->mean)) : json_null();
}

static json_t *json_passes(const struct measurement *m)
{
	json_t *passes = json_array();

	for (size_t i = 0; i < m->passes.nr; i++) {
		json_t *events = json_array();

		for (unsigned int tag = 0; tag < m->passes.nr_shown; tag++) {
			if (subset_has(&m->passes.subsets[i], tag))
				json_array_append_new(events,
						      json_text(m->results.subjects[tag].label));
		}
		json_array_append_new(passes,
				      json_pack("{s:o, s:o, s:o}", "events", events, "elapsed_ns",
						json_mean(&m->records[i].times.elapsed),
						"user_instructions",
						json_mean(&m->records[i].times.user_instructions)));
	}
	return passes;
}

static void add_scope(json_t *object, const struct stat_options *options)
{
	json_t *command = json_array(), *pids = json_array();

	for (size_t i = 0; options->scope.command && options->scope.command[i]; i++)
		json_array_append_new(command, json_text(options->scope.command[i]));
	for (size_t i = 0; i < options->scope.nr_pids; i++)
		json_array_append_new(pids, json_integer(options->scope.pids[i]));
	json_object_set_new(object, "command", command);
	json_object_set_new(object, options->scope.threads ? "tids" : "pids", pids);
}

/*
 * Returns how many CPUs the scope kept busy on average, or NAN if that is unknown. It is
 * unknown for whole CPUs, whose counted time includes their idle time.
 */
static double cpus_used(const struct measurement *m)
{
	const struct times *times = &m->times;

	if (!times->counted.nr || m->some_core_types || m->clobbered ||
	    m->options.output.interval_ms || m->session.scope == PMCMOD_SCOPE_CPU ||
	    m->results.nr_cgroups > 1)
		return NAN;
	return times->counted.mean / times->enabled.mean;
}

/* Returns the cycles for each counted nanosecond, or NAN unless all cycles were counted exactly. */
static double gigahertz(const struct measurement *m)
{
	double cycles = 0, ns = 0;

	if (m->options.mode_flags || m->options.output.interval_ms)
		return NAN;
	results_for_each(row, &m->results) {
		const struct count *count = &row->total.count;

		if (strcmp(row->subject->label, "cycles") != 0 || row->subject->use ||
		    !count->enabled_ns)
			continue;
		if (count->flags)
			return NAN;
		cycles += (double)count->value;
		ns += (double)count->enabled_ns;
	}
	return ns > 0 ? cycles / ns : NAN;
}

static json_t *json_runs(const struct measurement *m)
{
	json_t *runs = json_array();

	for (unsigned int i = 0; i < m->times.elapsed.nr; i++)
		json_array_append_new(runs, json_integer((json_int_t)m->run_ns[i]));
	return runs;
}

static json_t *json_summary(const struct measurement *m)
{
	const struct times *times = &m->times;
	json_t *object = json_object();

	add_scope(object, &m->options);
	if (m->failed) {
		json_object_set_new(object, "ok", json_false());
		json_object_update_new(object, json_refusal(&m->cli->err));
	}
	if (!times->elapsed.nr)
		return object;
	json_object_update_new(object, json_pack("{s:s, s:i, s:o, s:o, s:o, s:o}", "state",
						 "released", "runs", m->records[0].times.elapsed.nr,
						 "elapsed_ns", json_mean(&times->elapsed),
						 "counted_ns", json_mean(&times->counted),
						 "user_ns", json_mean(&times->user), "system_ns",
						 json_mean(&times->system)));
	json_object_update_new(object, json_pack("{s:o, s:o, s:o, s:o}", "cpus_used",
						 json_real_or_null(cpus_used(m)), "ghz",
						 json_real_or_null(gigahertz(m)),
						 "context_switches", json_mean(&times->switches),
						 "page_faults", json_mean(&times->faults)));
	if (m->options.lists_runs)
		json_object_set_new(object, "run_ns", json_runs(m));
	if (m->options.drill)
		bottleneck_add_json(m, object);
	else if (m->options.passes)
		json_object_set_new(object, "passes", json_passes(m));
	if (m->options.scope.command && WIFSIGNALED(m->status))
		json_object_set_new(object, "signal", json_integer(WTERMSIG(m->status)));
	else if (m->options.scope.command)
		json_object_set_new(object, "exit_status", json_integer(WEXITSTATUS(m->status)));
	return object;
}

static void print_time(FILE *out, const struct spread *spread, const char *what)
{
	if (!spread->nr)
		return;
	fprintf(out, "%18.6f  seconds %s", spread->mean / NSEC_PER_SEC, what);
	if (spread->nr > 1)
		fprintf(out, "  (mean of %u, +- %.2f%%)", spread->nr, spread_error(spread));
	fputc('\n', out);
}

static void print_figure(FILE *out, int decimals, double value, const char *what)
{
	if (!isnan(value))
		fprintf(out, "%18.*f  %s\n", decimals, value, what);
}

/* Each bar shows where its run lies between the shortest and the longest. */
static void print_runs(FILE *out, const struct measurement *m)
{
	static const char bar[] = "####################";
	const struct spread *all = &m->times.elapsed;

	for (unsigned int i = 0; i < all->nr; i++) {
		const double ns = (double)m->run_ns[i];
		const double share = (ns - all->least) / fmax(all->most - all->least, 1);

		fprintf(out, "%18.6f  seconds  %+.6f  %.*s\n", ns / NSEC_PER_SEC,
			(ns - all->mean) / NSEC_PER_SEC, 1 + (int)(share * (sizeof(bar) - 2)), bar);
	}
	fputc('\n', out);
}

static void print_summary(FILE *out, const struct measurement *m)
{
	const struct times *times = &m->times;

	fputc('\n', out);
	if (m->options.lists_runs)
		print_runs(out, m);
	print_time(out, &times->elapsed, "elapsed");
	if (m->options.control)
		print_time(out, &times->enabled, "with the counters enabled");
	if (scope_follows_tasks(&m->options.scope))
		print_time(out, &times->counted, "counted on a CPU");
	print_time(out, &times->user, "of the command in user mode");
	print_time(out, &times->system, "of the command in the kernel");
	if (!m->passes.has_defaults)
		return;
	print_figure(out, 3, cpus_used(m), "CPUs used");
	print_figure(out, 3, gigahertz(m), "GHz");
	if (!times->switches.nr)
		return;
	print_figure(out, 0, times->switches.mean, "context switches of the command");
	print_figure(out, 0, times->faults.mean, "page faults of the command");
}

static void print_bottlenecks(FILE *out, const struct measurement *m)
{
	struct notes lines = {};

	bottleneck_describe(m, &lines);
	fputc('\n', out);
	for (size_t i = 0; i < lines.nr; i++) {
		cli_print_text(out, 0, lines.lines[i]);
		fputc('\n', out);
	}
	notes_free(&lines);
}

/* JSON has the markers in the one object. In the other formats they follow the command's rows. */
static int show_results(struct measurement *m, const char *title)
{
	struct output *output = &m->options.output;
	struct marker_view *view = &m->markers.view;
	json_t *summary = NULL, *markers = NULL;

	if (output->format == OUTPUT_JSON && output->has_markers) {
		markers = marker_view_json(view, output, &m->cli->err);
		if (!markers)
			return -1;
	}
	if (output->format == OUTPUT_JSON)
		summary = json_summary(m);
	if (markers)
		json_object_set_new(summary, "markers", markers);
	if (output_results(m->cli, output, &m->results, title, summary))
		return -1;
	if (output->format == OUTPUT_TABLE && !output->interval_ms)
		print_summary(m->cli->out, m);
	if (output->format == OUTPUT_TABLE && m->options.drill)
		print_bottlenecks(m->cli->out, m);
	return output->has_markers && !markers ? marker_view_print(view, m->cli, output) : 0;
}

int stat_show(struct measurement *m)
{
	struct output *output = &m->options.output;
	char *title;
	int ret;

	if (m->options.quiet) {
		output->nr_shown++;
		return 0;
	}
	title = stat_title(m);
	if (!title)
		return error_nomem(&m->cli->err);
	if (m->passes.nr > 1 || m->options.drill)
		note_passes(m);
	if (!output->interval_ms)
		m->results.elapsed_ns = llround(m->times.enabled.mean);
	if (!m->options.drill)
		results_finish(&m->results);
	if (m->options.unscaled && m->results.has_estimates)
		notes_add(
			&m->cli->notes,
			"with --no-scale, an event that took turns has only its own part of the time");
	ret = show_results(m, title);
	free(title);
	return ret;
}
