// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "counters.h"
#include "stat.h"

static const char *cgroup_name(const struct measurement *m, size_t cgroup)
{
	return m->passes.cgroups.list.nr ? m->passes.cgroups.list.names[cgroup] : NULL;
}

static size_t nr_cgroups(const struct measurement *m)
{
	return m->passes.cgroups.list.nr ?: 1;
}

static int find_cpus(struct counters *counters, struct pmcctl_error *err)
{
	const struct measurement *m = counters->m;
	struct cpulist *online = &counters->cpus;
	unsigned int cpu;

	if (sysfs_online_cpus(online, err))
		return -1;
	cpulist_for_each(cpu, &m->options.scope.cpus) {
		if (cpulist_has(online, cpu))
			continue;
		error_format(err, PMCMOD_REASON_INVALID, "CPU %u is not online", cpu);
		return error_hint(err, "'pmcctl info' lists the CPUs.");
	}
	if (m->options.scope.has_cpus)
		counters->cpus = m->options.scope.cpus;
	return 0;
}

static int add_tid(struct counters *counters, pid_t tid, struct pmcctl_error *err)
{
	pid_t *tids = reallocarray(counters->tids, counters->nr_tids + 1, sizeof(*tids));

	if (!tids)
		return error_nomem(err);
	tids[counters->nr_tids++] = tid;
	counters->tids = tids;
	return 0;
}

static int add_task(struct counters *counters, pid_t pid, struct pmcctl_error *err)
{
	const bool whole = !counters->m->options.scope.threads;
	const struct dirent *entry;
	char path[32];
	int ret = 0;
	DIR *dir;

	snprintf(path, sizeof(path), "/proc/%d/task", pid);
	dir = opendir(path);
	if (!dir && errno == ENOENT)
		return error_set(err, PMCMOD_REASON_NOT_FOUND, "there is no task %d", pid);
	if (!dir)
		return error_errno(err, "cannot read %s", path);
	while (!ret && (entry = readdir(dir))) {
		const pid_t tid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (tid && (whole || tid == pid))
			ret = add_tid(counters, tid, err);
	}
	closedir(dir);
	return ret;
}

static int compare_tids(const void *left, const void *right)
{
	return *(const pid_t *)left - *(const pid_t *)right;
}

/* A thread that is named twice must still be counted once. */
static int find_tids(struct counters *counters, struct pmcctl_error *err)
{
	const struct measurement *m = counters->m;
	size_t nr = 0;

	if (scope_follows_command(&m->options.scope))
		return add_tid(counters, m->watch.command, err);
	for (size_t i = 0; i < m->options.scope.nr_pids; i++) {
		if (add_task(counters, m->options.scope.pids[i], err))
			return -1;
	}
	if (counters->nr_tids)
		qsort(counters->tids, counters->nr_tids, sizeof(*counters->tids), compare_tids);
	for (size_t i = 0; i < counters->nr_tids; i++) {
		if (!nr || counters->tids[i] != counters->tids[nr - 1])
			counters->tids[nr++] = counters->tids[i];
	}
	counters->nr_tids = nr;
	return 0;
}

/* In the results, the foreign rows follow the events of the sessions. */
static size_t foreign_subject(const struct measurement *m, const struct foreign_row *row)
{
	return m->passes.nr_shown + (row - m->passes.foreign.rows);
}

static int open_driver(struct counters *counters, const struct foreign_row *row, size_t cgroup,
		       struct pmcctl_error *err)
{
	struct foreign_counter *foreign = &counters->foreign[counters->nr_foreign];
	struct measurement *m = counters->m;
	const struct stat_options *options = &m->options;
	const char *name = cgroup_name(m, cgroup);
	const struct driver_scope scope = {
		.cpus = &counters->cpus,
		.all_cpus = !options->scope.has_cpus,
		.tids = counters->tids,
		.nr_tids = counters->nr_tids,
		.by_cpu = options->scope.has_cpus || options->output.aggr_mode,
		.inherit = !options->scope.no_inherit,
		.on_exec = scope_follows_command(&options->scope) && !stat_starts_late(options),
		.cgroup_fd = name ? cgroup_open_by_name(name, err) : -1,
		.rusage = stat_counts_whole_command(options) ? &m->watch.usage : NULL,
		.filter = row->filter,
	};
	int ret;

	if (name && scope.cgroup_fd < 0)
		return -1;
	foreign->subject = foreign_subject(m, row);
	foreign->cgroup = cgroup;
	ret = driver_counter_open(&foreign->counter, foreign_event(&m->passes.foreign, row), &scope,
				  err);
	if (name)
		close(scope.cgroup_fd);
	if (ret) {
		driver_counter_close(&foreign->counter);
		return error_context(err, "%s", row->label);
	}
	counters->nr_foreign++;
	return 0;
}

/* An event that its driver turns down in the first run becomes a row that says so. */
static int open_foreign_row(struct counters *counters, struct foreign_row *row,
			    struct pmcctl_error *err)
{
	struct measurement *m = counters->m;
	const size_t subject = foreign_subject(m, row);
	const size_t first = counters->nr_foreign;

	for (size_t cgroup = 0; cgroup < nr_cgroups(m); cgroup++) {
		if (!cgroups_count(&m->passes.cgroups, subject, cgroup) ||
		    !open_driver(counters, row, cgroup, err))
			continue;
		if (m->run || !foreign_is_unavailable(err))
			return -1;
		while (counters->nr_foreign > first)
			driver_counter_close(&counters->foreign[--counters->nr_foreign].counter);
		return foreign_set_refusal(row, err);
	}
	if (counters->nr_tids && foreign_event(&m->passes.foreign, row)->parts->is_uncore)
		notes_add(&m->cli->notes,
			  "%s counts for the whole machine, not for the tasks alone", row->label);
	return 0;
}

/*
 * Opens the foreign events. They need none of the core's counters, so all count in the first
 * pass.
 */
static int open_foreign(struct counters *counters, struct pmcctl_error *err)
{
	struct measurement *m = counters->m;
	struct foreign_rows *foreign = &m->passes.foreign;

	if (m->pass || !foreign->events.nr)
		return 0;
	counters->foreign = calloc(foreign->nr * nr_cgroups(m), sizeof(*counters->foreign));
	if (!counters->foreign)
		return error_nomem(err);
	if (find_tids(counters, err))
		return -1;
	for (size_t i = 0; i < foreign->nr; i++) {
		if (!foreign->rows[i].refusal && open_foreign_row(counters, &foreign->rows[i], err))
			return -1;
	}
	return 0;
}

static void set_scope(struct session_request *request, struct measurement *m, size_t cgroup)
{
	request->cgroup = cgroup_name(m, cgroup);
	if (m->options.output.aggr_mode == AGGR_THREAD)
		request->flags |= PMCMOD_SESSION_PER_THREAD;
	scope_apply(&m->options.scope, &m->watch.command, request);
}

static void note_layout(struct measurement *m, const struct layout *layout)
{
	char counter[PMC_NAME_LEN];

	for (size_t i = 0; i < layout->nr_events; i++) {
		const struct layout_event *event = &layout->events[i];

		notes_add(&m->cli->notes, "%s: code 0x%llx, extra 0x%llx, on %s of %s in set %u",
			  event->label, event->hw.code, event->hw.extra,
			  pmc_counter_name(event->counter, counter),
			  m->target.pmus[event->pmu].name, event->set);
	}
}

static int open_session(struct counters *counters, size_t cgroup, struct pmcctl_error *err)
{
	struct session_counter *session = &counters->sessions[counters->nr_sessions];
	struct measurement *m = counters->m;
	struct subset subset = m->passes.subsets[m->pass];
	struct session_request request = {
		.list = &session->events,
		.mode = PACK_ROTATING,
		.flags = (stat_starts_late(&m->options) ? PMCMOD_SESSION_STOPPED : 0) |
			 (m->options.exclusive ? 0 : PMCMOD_SESSION_SHARED),
		.keep_watchdog = m->options.keep_watchdog,
	};

	for (unsigned int tag = 0; tag < m->passes.nr_shown; tag++) {
		if (!cgroups_count(&m->passes.cgroups, tag, cgroup))
			subset_remove(&subset, tag);
	}
	if (subset_view(&m->passes.events, &subset, &session->events, err))
		return -1;
	if (!session->events.nr) {
		free(session->events.events);
		return 0;
	}
	counters->nr_sessions++;
	session->cgroup = cgroup;
	set_scope(&request, m, cgroup);
	if (handle_open(&session->handle, m->client, &request, false, &m->cli->notes, err))
		return -1;
	if (layout_nr_core_types(&session->handle.layout) < m->target.nr_pmus)
		m->some_core_types = true;
	if (m->options.verbose)
		note_layout(m, &session->handle.layout);
	return 0;
}

static int open_results(struct measurement *m, struct pmcctl_error *err)
{
	m->results = (struct results){
		.target = &m->target,
		.session = &m->session,
		.only_cpus = m->options.scope.has_cpus ? &m->options.scope.cpus : NULL,
		.cgroups = m->passes.cgroups.list.names,
		.nr_cgroups = m->passes.cgroups.list.nr,
		.aggr.mode = m->options.output.aggr_mode,
		.aggr.cache_level = m->options.output.cache_level,
		.repeated = m->options.repeat != 1,
		.unscaled = m->options.unscaled,
		.hides_zeros = m->options.hides_zeros,
	};
	return passes_fill_results(&m->passes, &m->results, err);
}

/* The results describe one session. It is the pass's first, with the scope of the whole command. */
static int prepare_results(struct counters *counters, struct pmcctl_error *err)
{
	struct measurement *m = counters->m;

	if (counters->nr_sessions)
		m->session = counters->sessions->handle.session;
	else
		m->session = (struct session){ .running = true, .cpus = counters->cpus };
	m->session.scope = scope_kind(&m->options.scope);
	m->session.cgroup[0] = '\0';
	if (!m->results.target && open_results(m, err))
		return -1;
	if (m->results.aggr.mode == AGGR_THREAD)
		return 0;
	if (results_add_cpus(&m->results, &m->session.cpus, err))
		return -1;
	aggr_list_cpus(&m->results.aggr, &m->session.cpus);
	return 0;
}

static int enable_foreign(struct counters *counters, bool on)
{
	for (size_t i = 0; i < counters->nr_foreign; i++) {
		if (driver_counter_enable(&counters->foreign[i].counter, on,
					  &counters->m->cli->err))
			return -1;
	}
	return 0;
}

/* The drivers are slow to open, so that is done before any session counts. */
int counters_open(struct counters *counters)
{
	struct measurement *m = counters->m;
	struct pmcctl_error *err = &m->cli->err;

	if (find_cpus(counters, err) || open_foreign(counters, err))
		return -1;
	if (!m->passes.events.nr && !counters->nr_foreign && !m->options.null)
		return foreign_refuse_all(&m->passes.foreign, err);
	counters->sessions = calloc(nr_cgroups(m), sizeof(*counters->sessions));
	if (!counters->sessions)
		return error_nomem(err);
	for (size_t cgroup = 0; cgroup < nr_cgroups(m); cgroup++) {
		if (open_session(counters, cgroup, err))
			return -1;
	}
	if (prepare_results(counters, err))
		return -1;
	return stat_starts_late(&m->options) ? 0 : enable_foreign(counters, true);
}

void counters_close(struct counters *counters)
{
	for (size_t i = 0; i < counters->nr_sessions; i++) {
		handle_close(&counters->sessions[i].handle);
		free(counters->sessions[i].events.events);
	}
	for (size_t i = 0; i < counters->nr_foreign; i++)
		driver_counter_close(&counters->foreign[i].counter);
	free(counters->sessions);
	free(counters->foreign);
	free(counters->tids);
}

int counters_enable(struct counters *counters, bool on)
{
	const struct measurement *m = counters->m;
	struct cli *cli = m->cli;

	if (!on && enable_foreign(counters, false))
		return -1;
	for (size_t i = 0; i < counters->nr_sessions; i++) {
		struct session_handle *handle = &counters->sessions[i].handle;
		int ret;

		if (on)
			ret = handle_start(handle, m->options.keep_watchdog, &cli->notes,
					   &cli->err);
		else
			ret = handle_stop(handle, &cli->err);
		if (ret)
			return -1;
	}
	return on ? enable_foreign(counters, true) : 0;
}

/* The layout's rows are in the order of the view's tags. */
static int add_session_rows(struct measurement *m, const struct session_counter *session,
			    const struct reading *reading)
{
	const struct event_list *events = &session->events;
	unsigned int row = 0;
	struct count count;

	for (size_t i = 0; i < events->nr; i++) {
		const unsigned int tag = events->events[i].tag;

		if (i && tag == events->events[i - 1].tag)
			continue;
		reading_sum(reading, row, NULL, -1, &count);
		m->clobbered |= count.flags & PMCMOD_COUNT_CLOBBERED;
		if (tag < m->passes.nr_shown) {
			if (results_add_run(&m->results, tag, session->cgroup, reading, row,
					    &m->cli->err))
				return -1;
		} else if (!count.flags && !session->cgroup) {
			spread_add(&m->records[m->pass].times.user_instructions,
				   (double)count.value);
		}
		row++;
	}
	return 0;
}

static int read_session(struct measurement *m, struct session_counter *session, bool totals)
{
	struct cli *cli = m->cli;
	struct reading reading;
	int ret;

	if (totals)
		ret = handle_read(&session->handle, &reading, &cli->notes, &cli->err);
	else
		ret = handle_read_gain(&session->handle, &reading, &cli->notes, &cli->err);
	if (ret)
		return -1;
	ret = add_session_rows(m, session, &reading);
	reading_free(&reading);
	return ret;
}

static int read_foreign(struct measurement *m, struct foreign_counter *foreign, bool totals)
{
	struct pmcctl_error *err = &m->cli->err;
	struct reading reading;
	int ret;

	if (totals)
		ret = driver_counter_read(&foreign->counter, &reading, err);
	else
		ret = driver_counter_read_gain(&foreign->counter, &reading, err);
	if (ret)
		return -1;
	ret = results_add_run(&m->results, foreign->subject, foreign->cgroup, &reading, 0, err);
	reading_free(&reading);
	return ret;
}

int counters_read(struct counters *counters, bool totals)
{
	struct measurement *m = counters->m;

	for (size_t i = 0; i < counters->nr_sessions; i++) {
		if (read_session(m, &counters->sessions[i], totals))
			return -1;
	}
	for (size_t i = 0; i < counters->nr_foreign; i++) {
		if (read_foreign(m, &counters->foreign[i], totals))
			return -1;
	}
	if (m->results.aggr.mode != AGGR_THREAD)
		aggr_list_cpus(&m->results.aggr, &m->session.cpus);
	return 0;
}

int counters_skip_gain(struct counters *counters)
{
	for (size_t i = 0; i < counters->nr_sessions; i++) {
		if (handle_skip_gain(&counters->sessions[i].handle, &counters->m->cli->err))
			return -1;
	}
	return 0;
}

u64 counters_time_ns(const struct counters *counters)
{
	u64 sum = 0;

	for (size_t i = 0; i < counters->nr_sessions; i++)
		sum += reading_enabled_ns(&counters->sessions[i].handle.last);
	return sum;
}
