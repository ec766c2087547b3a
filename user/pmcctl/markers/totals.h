/* SPDX-License-Identifier: GPL-2.0 */
/* The markers of many files, added up by name. A run is one execution of the measured job. */
#ifndef PMCCTL_MARKERS_TOTALS_H
#define PMCCTL_MARKERS_TOTALS_H

#include "base/count.h"
#include "file.h"

/* One event, in the runs that counted it */
struct marker_count {
	u64 value;
	u64 cost; /* the markers' own part of @value */
	u64 calls;
	u64 time_ns;
	u32 flags;
};

struct marker_sum {
	u64 calls;
	u64 time_ns;	/* of all its threads */
	u64 elapsed_ns; /* of the thread that spent the longest in it */
	u64 nr_threads;
	struct marker_count *counts; /* by tag */
};

struct marker_thread {
	struct marker_origin origin;
	int tid;
	char comm[16];
	struct marker_sum sum;
};

struct marker {
	char *name; /* first, so that a pointer to a name can be the key of a search */
	struct marker_sum sum;
	u64 longest_ns; /* in the current run */
	u64 unended;	/* begins without an end */
	u64 stray_ends;
	struct marker_thread *threads; /* only if they are kept apart */
	size_t nr_threads;
};

/* Set the first two fields, and zero the rest. */
struct marker_totals {
	unsigned int nr_tags;
	bool by_thread;
	struct marker **markers;
	size_t nr;
	void *tree;
	u64 nr_runs;
	u64 nr_processes;
	u64 nr_unverified;
	u64 nr_refused;
	struct pmcctl_error refusal; /* why the first of them was refused */
	u32 flags;		     /* for all counts */
};

/*
 * Adds the records of @file. If its process did not verify the counts as it ended, they get
 * @unverified_flags.
 */
int marker_totals_add(struct marker_totals *totals, const struct marker_file *file,
		      u32 unverified_flags, struct notes *notes, struct pmcctl_error *err);
void marker_totals_end_run(struct marker_totals *totals);
/*
 * Sorts the markers, notes what is wrong with them, and takes the means over the runs.
 * @runs_by_tag says how many counted each event, or is NULL if all did. Returns all the flags.
 */
u32 marker_totals_finish(struct marker_totals *totals, const u64 *runs_by_tag, struct notes *notes);
void marker_totals_free(struct marker_totals *totals);

#endif /* PMCCTL_MARKERS_TOTALS_H */
