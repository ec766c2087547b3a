/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The scheduler packs the sets of a CPU's sessions into frames, which then take
 * turns on the counters. Like the planner it allocates nothing and asks nothing
 * of the kernel, so that the host tests can drive it.
 */
#ifndef PMCMOD_SCHEDULER_H
#define PMCMOD_SCHEDULER_H

#include "set.h"

/* What a frame may use. Each set goes into the first tier that has room for it. */
enum pmcmod_tier {
	PMCMOD_TIER_FREE,    /* resources that work, and that nothing else is using */
	PMCMOD_TIER_WAITING, /* those of perf too, so the frame waits until perf has gone */
	PMCMOD_TIER_FAILED,  /* counters that failed their test too, so it undercounts */
	PMCMOD_NR_TIERS
};

/**
 * struct pmcmod_placement - one session's set in a frame
 * @id: the session's. It may have ended since, so there is no pointer to it.
 * @set: the set's index in the session
 * @slots: for each of the set's events, its index in the frame's plan
 */
struct pmcmod_placement {
	u64 id;
	u8 set;
	u8 slots[PMCMOD_MAX_SET_EVENTS];
};

/**
 * struct pmcmod_frame - what is on the counters for one turn
 * @plan: for the union of the sets, in which equal events share a counter
 * @tier: enum pmcmod_tier
 * @nr_placements: the length of @placements
 * @placements: at most one for each session, by rising id
 */
struct pmcmod_frame {
	struct pmc_plan plan;
	u32 tier;
	u32 nr_placements;
	struct pmcmod_placement placements[];
};

/**
 * struct pmcmod_member - a session, as the scheduler sees it
 * @id: the session's
 * @sets: all its sets; those of other core types are ignored
 * @nr_sets: their number
 * @plan_flags: enum pmc_plan_flag
 * @pinned: it takes no turns with other sessions, and so is in every frame
 * @waits: a result: some set of it is in a frame that waits for perf
 * @pending: a result: the sets that are in no frame yet, a bit each
 * @candidates: private: the pending sets that are still worth trying
 * @next_extra: private: counts the spare places that it has been offered
 * @placed: private: whether @placement is part of the frame being built
 * @placement: private
 */
struct pmcmod_member {
	u64 id;
	const struct pmcmod_set *sets;
	unsigned int nr_sets;
	u32 plan_flags;
	bool pinned;
	bool waits;
	u64 pending;
	u64 candidates;
	unsigned int next_extra;
	bool placed;
	struct pmcmod_placement placement;
};

/**
 * struct pmcmod_scheduler - the making of one schedule
 * @pmu_index: the core type
 * @pmu: its description
 * @busy: the resources that perf or anything else has switched on
 * @failed: the counters that failed their test
 * @plan_flags: enum pmc_plan_flag, for every frame
 * @members: by rising id
 * @nr_members: their number
 * @tier: private, like all that follows
 * @phase: which of its sets each pinned member contributes
 * @nr_phases: the most sets that a pinned member has
 * @frame_flags: the planner's flags for @events
 * @nr_events: the length of @events
 * @events: those of the frame being built
 * @trial: the plan for a set that may not fit
 */
struct pmcmod_scheduler {
	unsigned int pmu_index;
	struct pmc_pmu pmu;
	u64 busy;
	u64 failed;
	u32 plan_flags;
	struct pmcmod_member *members;
	unsigned int nr_members;

	unsigned int tier;
	unsigned int phase;
	unsigned int nr_phases;
	u32 frame_flags;
	unsigned int nr_events;
	struct pmc_event events[PMCMOD_MAX_SET_EVENTS];
	struct pmc_plan trial;
};

/* Starts a schedule. The caller has filled the public fields of @s and of its members. */
void pmcmod_scheduler_begin(struct pmcmod_scheduler *s);
/*
 * Fills @frame, which has room for a placement of each member, or returns false
 * if no more sets can be placed. Any that are still pending then fit nowhere.
 */
bool pmcmod_scheduler_next(struct pmcmod_scheduler *s, struct pmcmod_frame *frame);

/* pmc_plan(), without the resources in @unusable and within a guest's budget of counters. */
bool pmcmod_plan_around(const struct pmc_pmu *pmu, u64 unusable, const struct pmc_event *events,
			unsigned int nr_events, u32 flags, struct pmc_plan *plan);
/* How many counters the host needs for @plan beyond those that the plan occupies. */
unsigned int pmcmod_plan_host_overhead(const struct pmc_pmu *pmu, const struct pmc_plan *plan);

/* NULL if session @id has no set in @frame. */
const struct pmcmod_placement *pmcmod_frame_find(const struct pmcmod_frame *frame, u64 id);
/* The counters of the frame's events, but for those of @placement. */
u64 pmcmod_frame_others(const struct pmcmod_frame *frame, const struct pmcmod_placement *placement,
			unsigned int nr_events);
/* The frame's plan as the owner of @placement may see it: without the others' events. */
void pmcmod_frame_view(const struct pmcmod_frame *frame, const struct pmcmod_placement *placement,
		       unsigned int nr_events, struct pmc_plan *view);

#endif /* PMCMOD_SCHEDULER_H */
