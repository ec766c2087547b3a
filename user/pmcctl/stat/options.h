/* SPDX-License-Identifier: GPL-2.0 */
/* stat's command line. */
#ifndef PMCCTL_STAT_OPTIONS_H
#define PMCCTL_STAT_OPTIONS_H

#include "../options.h"
#include "../output/output.h"

struct stat_options {
	/* What */
	struct event_options events;
	struct event_options metrics; /* only the sources */
	unsigned int detail;
	u32 level_flags; /* enum pmcmod_event_flag, for events without a level of their own */

	/* Where */
	char **command; /* or NULL */
	pid_t *pids;
	size_t nr_pids;
	bool threads;
	bool all_cpus;
	bool has_cpus;
	struct cpulist cpus;
	bool no_inherit;
	u64 max_tasks;

	/* When */
	u64 repeat; /* 0 is until interrupted */
	bool passes;
	u64 delay_ms;
	u64 timeout_ms;
	bool keep_watchdog;

	struct output output;
	const char *path;
	bool append;
	bool no_progress;
};

extern const struct argp stat_argp;

void stat_options_free(struct stat_options *options);
enum pmcmod_scope stat_scope(const struct stat_options *options);

#endif /* PMCCTL_STAT_OPTIONS_H */
