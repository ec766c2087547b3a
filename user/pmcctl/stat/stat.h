/* SPDX-License-Identifier: GPL-2.0 */
/* One run of pmcctl stat. Each pass of each repeat has counters of its own. */
#ifndef PMCCTL_STAT_STAT_H
#define PMCCTL_STAT_STAT_H

#include "control.h"
#include "drill.h"
#include "markers.h"
#include "passes.h"
#include "stream.h"

/* In nanoseconds, over some runs */
struct times {
	struct spread elapsed;
	struct spread enabled; /* shorter than @elapsed only with --control */
	struct spread counted; /* on a CPU, in the scope */
	struct spread user;
	struct spread system;
	/* These are counts, not times. */
	struct spread user_instructions;
	struct spread switches;
	struct spread faults;
};

/* One pass, over all its runs */
struct pass_record {
	struct times times;
	bool failed;	/* the command's status was not 0 */
	bool cut_short; /* a signal ended the command */
};

struct measurement {
	struct cli *cli;
	struct stat_options options;
	struct client *client; /* NULL only if no session is needed */
	struct target target;
	struct passes passes;
	struct watch watch;
	struct control control;
	struct stream errors;	/* stderr */
	struct stream file;	/* that of -o or --log-fd */
	struct session session; /* the latest, with the CPUs that any has shown */
	struct results results;
	struct stat_markers markers;
	struct drill drill;

	u64 began_ns;
	bool progress_shown;
	u64 run; /* both from 0 */
	size_t pass;
	struct times times;
	u64 *run_ns;		     /* for --table: one for each of @times */
	struct pass_record *records; /* by pass */
	int status;		     /* from wait4(): the first that is not 0 */
	bool statuses_differ;
	int exec_error;
	/* A run failed, for the reason in cli->err, after others had been counted. */
	bool failed;
	bool clobbered;
	bool some_core_types; /* a pass had no event for some core type */
};

/* Measures one pass, and adds it to the results or prints its intervals. */
int stat_run_pass(struct measurement *m);

/* Prints the results as they stand, and unless they are an interval, the times. */
int stat_show(struct measurement *m);
/* Adds a note if the counts miss some core types, or if the command mostly slept. */
void stat_hint_at_scope(struct measurement *m);

#endif /* PMCCTL_STAT_STAT_H */
