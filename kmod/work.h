/* SPDX-License-Identifier: GPL-2.0 */
/* What a session asks of its CPUs. They only read it, the flags aside. */
#ifndef PMCMOD_WORK_H
#define PMCMOD_WORK_H

#include <linux/atomic.h>
#include <linux/cpumask.h>

#include "refusal.h"

/* For memory whose size the client chooses: the request fails before any task is killed for it. */
#define PMCMOD_GFP_BULK (GFP_KERNEL_ACCOUNT | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)

/**
 * struct pmcmod_set - events that count together, on one core type
 * @pmu: the type's index
 * @nr_events: the length of each array
 * @events: as requested
 * @labels: the client's names for them, or NULL; never interpreted
 * @tags: likewise, its numbers
 * @plan: made anew at each start, for the counters that are usable then
 * @indices: for pmcmod_hw_read()
 * @masks: the counters' widths
 * @safe_ns: no event can wrap its counter in less time than this
 * @unconfirmed: the events whose counts are, a bit each
 */
struct pmcmod_set {
	u32 pmu;
	u32 nr_events;
	struct pmc_event events[PMCMOD_MAX_SET_EVENTS];
	char *labels[PMCMOD_MAX_SET_EVENTS];
	u32 tags[PMCMOD_MAX_SET_EVENTS];
	struct pmc_plan plan;
	u32 indices[PMCMOD_MAX_SET_EVENTS];
	u64 masks[PMCMOD_MAX_SET_EVENTS];
	u64 safe_ns;
	u32 unconfirmed;
};

/**
 * struct pmcmod_work - sets, and where to count them
 * @id: the session's
 * @cpus: offline ones included, which join in when they come online
 * @sets: each CPU rotates through those of its type
 * @nr_sets: their number
 * @rotate_ns: how long each stays on the counters
 * @plan_flags: enum pmc_plan_flag
 * @core: what all sets together rely on in MMCRC
 * @avoided: counters that were dead or someone else's at the last start
 * @starved: the core types on which no counter passed its trial then
 * @reader: the process that may read the counters itself, or NULL
 * @per_task: count only what pmcmod_cpu_switch() says to
 * @running: changed only under the hotplug lock, like @suspended
 * @suspended: running, but the machine is asleep or about to be
 * @direct: records may tell their threads to read the counters themselves
 * @flags: enum pmcmod_count_flag, for what happened to the session as a whole
 * @seen_flags: those and every CPU's together, for threads that move about
 */
struct pmcmod_work {
	u64 id;
	cpumask_var_t cpus;
	struct pmcmod_set *sets;
	unsigned int nr_sets;
	u64 rotate_ns;
	u32 plan_flags;
	struct pmc_reg core;
	u64 avoided;
	bool starved[PMCMOD_MAX_PMUS];
	struct mm_struct *reader;
	bool per_task;
	bool running;
	bool suspended;
	bool direct;
	atomic_t flags;
	atomic_t seen_flags;
};

int pmcmod_work_init(struct pmcmod_work *work, unsigned int nr_sets);
void pmcmod_work_free(struct pmcmod_work *work);

/* Both under the hotplug lock, while no CPU counts. This one touches no register. */
int pmcmod_work_plan(struct pmcmod_work *work, struct pmcmod_refusal *refusal);
/* With the PMU claimed: plans around the counters that cannot be used. */
int pmcmod_work_fit(struct pmcmod_work *work, bool trial, struct pmcmod_refusal *refusal);

static inline void pmcmod_work_flag(struct pmcmod_work *work, u32 flags)
{
	atomic_or(flags, &work->flags);
	atomic_or(flags, &work->seen_flags);
}

#endif /* PMCMOD_WORK_H */
