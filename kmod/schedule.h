/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A schedule is the frames that take turns on a CPU's counters. It is built under
 * the session lock, is constant from then on, and is shared by the CPUs that have
 * the same sessions and the same counters to use.
 */
#ifndef PMCMOD_SCHEDULE_H
#define PMCMOD_SCHEDULE_H

#include "scheduler.h"
#include "session.h"

/**
 * struct pmcmod_demand - what a schedule is built from
 * @pmu: the index of the core type
 * @busy: the resources that perf or anything else has switched on
 * @failed: the counters that failed their test
 * @sessions: by rising id
 * @nr_sessions: their number, which is not 0
 */
struct pmcmod_demand {
	unsigned int pmu;
	u64 busy;
	u64 failed;
	struct pmcmod_session **sessions;
	unsigned int nr_sessions;
};

/**
 * struct pmcmod_schedule - the frames for a demand
 * @users: the CPUs that hold it; changed under the session lock
 * @pmu: the index of the core type
 * @busy: the resources that others had switched on when it was built
 * @failed: the counters that had failed their test
 * @generation: pmcmod_hw_generation() when it was built
 * @core: what its sessions rely on in the register that sibling threads share
 * @resources: those of all its frames
 * @leaking: the counters whose events leak into a sibling's counter of the same number
 * @check_ns: how often the registers are checked, if the frames do not rotate
 * @first_turn_ns: the mean length of the first turns
 * @last_turn_ns: the mean length to which they grow
 * @selftest: in a guest, tries the counters of the frames; else it has no events
 * @nr_frames: the length of @frames
 * @frames: in no order that matters
 * @nr_members: the length of @members
 * @members: the demand's sessions. Their sets may be gone, and must not be looked at.
 */
struct pmcmod_schedule {
	unsigned int users;
	unsigned int pmu;
	u64 busy;
	u64 failed;
	u32 generation;
	struct pmc_reg core;
	u64 resources;
	u64 leaking;
	u64 check_ns;
	u64 first_turn_ns;
	u64 last_turn_ns;
	struct pmc_plan selftest;
	unsigned int nr_frames;
	struct pmcmod_frame *frames[PMCMOD_MAX_FRAMES];
	unsigned int nr_members;
	struct pmcmod_member members[];
};

/*
 * Returns one reference, or an error pointer. Some sets may have found no frame,
 * which the members' pending masks show. Under the session and hotplug locks.
 */
struct pmcmod_schedule *pmcmod_schedule_build(const struct pmcmod_demand *demand,
					      struct pmcmod_refusal *refusal);
bool pmcmod_schedule_meets(const struct pmcmod_schedule *schedule,
			   const struct pmcmod_demand *demand);
/* Drops a reference, under the session lock. @schedule may be NULL. */
void pmcmod_schedule_put(struct pmcmod_schedule *schedule);

/* Whether some set of session @id is in a frame that waits for perf. Any context. */
bool pmcmod_schedule_makes_wait(const struct pmcmod_schedule *schedule, u64 id);

#endif /* PMCMOD_SCHEDULE_H */
