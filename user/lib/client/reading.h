/* SPDX-License-Identifier: GPL-2.0 */
/* All of a session's counts at one moment. */
#ifndef PMCCTL_READING_H
#define PMCCTL_READING_H

#include "base/margin.h"
#include "layout.h"
#include "session.h"

/*
 * What became of an event's samples; docs/dev/netlink.md defines each member. All are zero
 * for an event that is only counted.
 */
struct sample_counts {
	u64 samples;
	u64 lost;
	u64 throttled;
	u64 throttles;
	u64 covered;
	u64 pending;
};

/* One event on one CPU or in one thread, not yet scaled */
struct raw_count {
	union {
		unsigned int cpu;
		unsigned int thread; /* in the reading's threads */
	};
	unsigned int event; /* in the layout */
	unsigned int row;   /* that event's */
	u32 breaks;	    /* as the module counts them */
	struct count count;
	struct turn_sums turns;
	struct sample_counts sampling;
};

struct thread_info {
	pid_t tid;
	char comm[16];
};

/* What has been done to a session since it was made */
struct session_history {
	u32 resets;
	u32 stops;
	bool stopped;
};

static inline bool session_history_differs(const struct session_history *a,
					   const struct session_history *b)
{
	return a->resets != b->resets || a->stops != b->stops || a->stopped != b->stopped;
}

struct reading {
	const struct layout *layout;
	bool per_task;
	struct raw_count *counts; /* by row, then CPU or thread, then event */
	size_t nr;
	struct session_history history;
	bool has_state; /* history.stopped is known: an empty dump, or an older module's, lacks it */
	bool by_thread;
	struct thread_info *threads; /* a thread has the same index in each reading */
	size_t nr_threads;
};

typedef int reading_take_fn(struct client *client, const struct session *session,
			    const struct layout *layout, struct reading *reading,
			    struct pmcctl_error *err);
/* The first reads by CPU. The second reads by thread, and needs PMCMOD_SESSION_PER_THREAD. */
reading_take_fn reading_take, reading_take_threads;
void reading_free(struct reading *reading);
void reading_flag(struct reading *reading, u32 flags);
/* What @now has gained since @before, for reading_free(). A reset or a stop makes it incomplete. */
int reading_since(const struct reading *now, const struct reading *before, struct reading *gain,
		  struct pmcctl_error *err);

/* The index of @row's first count, or of the next row's if it has none. */
size_t reading_find_row(const struct reading *reading, unsigned int row);

/* Some of a row's counts, added up. All zeros is the empty sum. */
struct count_sum {
	struct count parts[PMCMOD_MAX_PMUS];
	struct turn_sums turns[PMCMOD_MAX_PMUS];
	u32 pmus; /* the core types that have a part, a bit each */
};

void count_sum_add(struct count_sum *sum, const struct reading *reading,
		   const struct raw_count *raw);
/* The scaled count of core type @pmu, or of all if that is -1. */
struct count count_sum_result(const struct count_sum *sum, const struct reading *reading, int pmu);

/*
 * Sums one row of the layout over @cpus (NULL: all) and core type @pmu (-1: all).
 * False if it has no count there.
 */
bool reading_sum(const struct reading *reading, unsigned int row, const struct cpulist *cpus,
		 int pmu, struct count *result);

/* The time for which the scope was counted, summed over the CPUs or the threads. */
u64 reading_enabled_ns(const struct reading *reading);

#endif /* PMCCTL_READING_H */
