/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a session is to count, and on which CPUs. It is constant once the session exists,
 * except for each set's plan, which follows the counters that the set was given.
 */
#ifndef PMCMOD_CONFIG_H
#define PMCMOD_CONFIG_H

#include <linux/cpumask.h>
#include <linux/gfp.h>

#include "refusal.h"
#include "set.h"

/*
 * Allocation flags for memory whose size the client chooses. They make the request fail before
 * any task is killed for it. A charge to a cgroup that is over memory.high sleeps for seconds,
 * so only the uncharged flags may be used under the session lock.
 */
#define PMCMOD_GFP_UNCHARGED (GFP_KERNEL | __GFP_RETRY_MAYFAIL | __GFP_NOWARN)
#define PMCMOD_GFP_BULK	     (PMCMOD_GFP_UNCHARGED | __GFP_ACCOUNT)

/**
 * struct pmcmod_config - a session's request
 * @scope: enum pmcmod_scope
 * @flags: enum pmcmod_session_flag
 * @cpus: offline ones included, which join in when they come online
 * @sets: each CPU rotates through those of its type
 * @nr_sets: their number
 * @rotate_ns: the mean length of a turn, or 0 to leave that to the schedule
 * @max_tasks: the room to make for tasks at once, or 0 to make it as they come
 * @ring_size: the bytes of each CPU's ring, or 0 unless the session samples
 * @restricted: the caller has no capability; see group.h
 * @totals_size: the size of all sets' struct pmcmod_totals. This and the rest
 *               are filled in by pmcmod_config_plan().
 * @pmus: the core types that have a set, a bit each
 * @nr_known_pmus: how many core types the client could know of
 * @generation: pmcmod_hw_generation() for the CPU that the codes were meant for
 * @core: what all sets together rely on in the register that sibling threads share
 */
struct pmcmod_config {
	u32 scope;
	u32 flags;
	cpumask_var_t cpus;
	struct pmcmod_set *sets;
	unsigned int nr_sets;
	u64 rotate_ns;
	u32 max_tasks;
	u32 ring_size;
	bool restricted;

	size_t totals_size;
	u32 pmus;
	unsigned int nr_known_pmus;
	u32 generation;
	struct pmc_reg core;
};

int pmcmod_config_init(struct pmcmod_config *config, unsigned int nr_sets);
/* Frees what @config holds. It may be zeroed, or its initialisation may have failed. */
void pmcmod_config_free(struct pmcmod_config *config);

/* Plans each set as if it were alone on an idle PMU. It touches no register. */
int pmcmod_config_plan(struct pmcmod_config *config, struct pmcmod_refusal *refusal);
/* The planner's flags for the session's sets, as enum pmc_plan_flag. */
u32 pmcmod_config_plan_flags(const struct pmcmod_config *config);
bool pmcmod_config_same_events(const struct pmcmod_config *a, const struct pmcmod_config *b);
/* The first set of core type @pmu, or NULL. */
const struct pmcmod_set *pmcmod_config_set_for(const struct pmcmod_config *config, int pmu);

static inline bool pmcmod_config_samples(const struct pmcmod_config *config)
{
	return config->ring_size;
}

static inline u64 pmcmod_config_ring_bytes(const struct pmcmod_config *config)
{
	return (u64)config->ring_size * cpumask_weight(config->cpus);
}

/* Whether the session counts some tasks only, rather than all that its CPUs do. */
static inline bool pmcmod_config_per_task(const struct pmcmod_config *config)
{
	return config->scope != PMCMOD_SCOPE_CPU;
}

static inline bool pmcmod_config_exclusive(const struct pmcmod_config *config)
{
	return !(config->flags & PMCMOD_SESSION_SHARED);
}

/*
 * Whether the session must have a set in every frame. That holds for an exclusive session, and
 * for threads that measure themselves, whose records cannot show time lost to others.
 */
static inline bool pmcmod_config_pinned(const struct pmcmod_config *config)
{
	return pmcmod_config_exclusive(config) || config->scope == PMCMOD_SCOPE_SELF;
}

static inline bool pmcmod_config_wants_selftest(const struct pmcmod_config *config)
{
	return !(config->flags & PMCMOD_SESSION_NO_TRIAL);
}

#endif /* PMCMOD_CONFIG_H */
