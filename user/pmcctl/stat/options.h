/* SPDX-License-Identifier: GPL-2.0 */
/* stat's command line. */
#ifndef PMCCTL_STAT_OPTIONS_H
#define PMCCTL_STAT_OPTIONS_H

#include "../options.h"
#include "../output/output.h"
#include "../scope.h"

struct stat_options {
	/* What */
	struct event_options events;
	struct event_options metrics; /* only the sources */
	u64 tree_depth;		      /* of --td-level, or 0 */
	bool drill;
	bool no_thresholds;
	unsigned int detail;
	u32 mode_flags; /* enum pmcmod_event_flag, for events that name no mode */
	struct qualifiers filters;
	bool null; /* count nothing, and only take the time */

	/* Where */
	struct scope_options scope;
	struct qualifiers cgroups;
	const char *each_cgroup;

	/* When */
	u64 repeat; /* 0 is until interrupted */
	bool passes;
	u64 delay_ms;
	bool starts_disabled;
	u64 timeout_ms;
	const char *control;
	const char *pre;
	const char *post;
	bool sync;
	bool keep_watchdog;
	bool exclusive;

	struct output output;
	const char *path;
	u64 log_fd; /* 0 for none */
	bool append;
	bool unscaled;
	bool hides_zeros;
	bool lists_runs;
	bool summary;
	bool quiet;
	bool verbose;
	bool no_progress;
};

extern const struct argp stat_argp;
/* The child parsers of stat_argp. Their input is the same struct stat_options. */
extern const struct argp stat_scope_argp, stat_run_argp, stat_output_argp, stat_perf_argp;

void stat_options_free(struct stat_options *options);

/*
 * Whether the counts cover the whole run of the command and its children, and so the same work
 * as the usage that wait4() reports.
 */
bool stat_counts_whole_command(const struct stat_options *options);

static inline bool stat_wants_tree(const struct stat_options *options)
{
	return options->tree_depth || options->drill;
}

static inline bool stat_names_metrics(const struct stat_options *options)
{
	return options->metrics.nr_sources || stat_wants_tree(options);
}

static inline bool stat_starts_late(const struct stat_options *options)
{
	return options->delay_ms || options->starts_disabled;
}

#endif /* PMCCTL_STAT_OPTIONS_H */
