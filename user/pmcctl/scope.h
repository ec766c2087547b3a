/* SPDX-License-Identifier: GPL-2.0 */
/* Where stat and record measure: in a command, in running tasks, on CPUs or in cgroups. */
#ifndef PMCCTL_SCOPE_H
#define PMCCTL_SCOPE_H

#include "cli.h"
#include "client/session.h"

struct scope_options {
	char **command; /* or NULL */
	pid_t *pids;	/* for free() */
	size_t nr_pids;
	bool threads;
	bool all_cpus;
	bool has_cpus;
	struct cpulist cpus;
	/* The subcommand sets this, since stat and record each parse their own -G. */
	bool has_cgroups;
	bool no_inherit;
	u64 max_tasks;
};

/* -p, -t, -a, -C, -i and --max-tasks. Its input is a struct scope_options. */
extern const struct argp scope_argp;

enum pmcmod_scope scope_kind(const struct scope_options *scope);
bool scope_follows_tasks(const struct scope_options *scope);
bool scope_follows_command(const struct scope_options *scope);
/* Adds a note if -a was given together with tasks, since it then has no effect. */
void scope_note_ignored(const struct scope_options *scope, struct notes *notes);
/* Fills in the scope of @request, whose cgroup is set. @command is the pid of the forked command. */
void scope_apply(const struct scope_options *scope, const pid_t *command,
		 struct session_request *request);

#endif /* PMCCTL_SCOPE_H */
