// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "scope.h"

enum {
	OPT_MAX_TASKS = OPT_LONG,
};

/* As in perf, tasks win over CPUs, and without either or a command the machine is meant. */
enum pmcmod_scope scope_kind(const struct scope_options *scope)
{
	if (scope->nr_pids)
		return scope->threads ? PMCMOD_SCOPE_THREAD : PMCMOD_SCOPE_PROCESS;
	if (scope->has_cgroups)
		return PMCMOD_SCOPE_CGROUP;
	if (scope->all_cpus || scope->has_cpus || !scope->command)
		return PMCMOD_SCOPE_CPU;
	return PMCMOD_SCOPE_PROCESS;
}

bool scope_follows_tasks(const struct scope_options *scope)
{
	const enum pmcmod_scope kind = scope_kind(scope);

	return kind == PMCMOD_SCOPE_PROCESS || kind == PMCMOD_SCOPE_THREAD;
}

bool scope_follows_command(const struct scope_options *scope)
{
	return !scope->nr_pids && scope_follows_tasks(scope);
}

void scope_note_ignored(const struct scope_options *scope, struct notes *notes)
{
	if (scope->nr_pids && scope->all_cpus)
		notes_add(notes, "-a is ignored, since tasks were named");
}

void scope_apply(const struct scope_options *scope, const pid_t *command,
		 struct session_request *request)
{
	if (!scope_follows_tasks(scope)) {
		request->scope = request->cgroup ? PMCMOD_SCOPE_CGROUP : PMCMOD_SCOPE_CPU;
		request->cpus = scope->has_cpus ? &scope->cpus : NULL;
		return;
	}
	/* A session of tasks runs on every CPU, whatever -C says. */
	request->scope = scope_kind(scope);
	request->flags |= scope->no_inherit ? 0 : PMCMOD_SESSION_INHERIT;
	request->max_tasks = scope->max_tasks;
	request->pids = scope->pids;
	request->nr_pids = scope->nr_pids;
	if (scope_follows_command(scope)) {
		request->flags |= PMCMOD_SESSION_ON_EXEC;
		request->pids = command;
		request->nr_pids = 1;
	}
}

static error_t add_pids(struct scope_options *scope, bool threads, char *text)
{
	if (scope->nr_pids && scope->threads != threads)
		return cli_usage("give -p or -t, not both");
	scope->threads = threads;
	while (text) {
		pid_t *pids;
		u64 pid;

		if (cli_number(threads ? "-t" : "-p", strsep(&text, ","), 1, INT32_MAX, &pid))
			return EINVAL;
		pids = reallocarray(scope->pids, scope->nr_pids + 1, sizeof(*pids));
		if (!pids)
			return ENOMEM;
		pids[scope->nr_pids++] = (pid_t)pid;
		scope->pids = pids;
	}
	return 0;
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct scope_options *scope = state->input;
	struct pmcctl_error err;

	switch (key) {
	case 'p':
	case 't':
		return add_pids(scope, key == 't', arg);
	case 'a':
		scope->all_cpus = true;
		return 0;
	case 'C':
		scope->has_cpus = true;
		return cpulist_parse(&scope->cpus, arg, &err) ? cli_usage("%s", err.message) : 0;
	case 'i':
		scope->no_inherit = true;
		return 0;
	case OPT_MAX_TASKS:
		return cli_number("--max-tasks", arg, 1, PMCMOD_MAX_TASKS, &scope->max_tasks);
	case ARGP_KEY_END:
		if (scope->nr_pids && scope->has_cgroups)
			return cli_usage("give tasks or cgroups, not both");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp_option option_table[] = {
	{ NULL, 0, NULL, 0, "Where, instead of in the command:", 2 },
	{ "pid", 'p', "PIDS", 0, "In these processes, with their threads", 0 },
	{ "tid", 't', "TIDS", 0, "In these threads", 0 },
	{ "all-cpus", 'a', NULL, 0, "On every CPU", 0 },
	{ "cpu", 'C', "LIST", 0, "On these CPUs, as in 0-3,8", 0 },
	{ "no-inherit", 'i', NULL, 0, "Leave out new threads and children", 0 },
	{ "max-tasks", OPT_MAX_TASKS, "N", 0, "Follow up to N tasks at once (32768)", 0 },
	{},
};

const struct argp scope_argp = { .options = option_table, .parser = parse };
