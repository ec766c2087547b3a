/* SPDX-License-Identifier: GPL-2.0 */
/* A set: events of one session that are always on the counters together. */
#ifndef PMCMOD_SET_H
#define PMCMOD_SET_H

#include <pmcmod/plan.h>

/**
 * struct pmcmod_set - events that count together, on one core type
 * @pmu: the type's index
 * @nr_events: the length of each array
 * @events: as requested
 * @labels: the client's names for them, or NULL; never interpreted
 * @tags: likewise, its numbers
 * @periods: in a sampling session, each event has a period or a frequency; else neither
 * @frequencies: see @periods
 * @plan: the set's placement, for replies and for sampling; to count, the CPUs load frames
 * @totals_offset: where its struct pmcmod_totals lies among those of all the session's sets
 */
struct pmcmod_set {
	u32 pmu;
	u32 nr_events;
	struct pmc_event events[PMCMOD_MAX_SET_EVENTS];
	char *labels[PMCMOD_MAX_SET_EVENTS];
	u32 tags[PMCMOD_MAX_SET_EVENTS];
	u64 periods[PMCMOD_MAX_SET_EVENTS];
	u32 frequencies[PMCMOD_MAX_SET_EVENTS];
	struct pmc_plan plan;
	size_t totals_offset;
};

/*
 * A mask of resources holds counters, numbered as in the ABI, and above them the
 * companion registers, in the order of enum pmcmod_companion.
 */
#define PMCMOD_COMPANION_SHIFT 48
#define PMCMOD_ALL_COUNTERS    GENMASK_ULL(PMCMOD_COMPANION_SHIFT - 1, 0)

static inline u64 pmcmod_companion_resource(u32 reg_id)
{
	return BIT_ULL(PMCMOD_COMPANION_SHIFT + reg_id - PMC_REG_COMPANION);
}

/* Whether register @reg_id is the select of one of @counters. */
static inline bool pmcmod_reg_selects(u32 reg_id, u64 counters)
{
	const u32 counter = reg_id - PMC_REG_EVTSEL;

	return counter < PMCMOD_FIXED_BASE && (counters & BIT_ULL(counter));
}

static inline u64 pmcmod_plan_resources(const struct pmc_plan *plan)
{
	u64 resources = plan->counters;

	for (unsigned int i = 0; i < plan->nr_regs; i++) {
		if (plan->regs[i].id >= PMC_REG_COMPANION)
			resources |= pmcmod_companion_resource(plan->regs[i].id);
	}
	return resources;
}

/* Whether the counts of @slot are to be flagged PMCMOD_COUNT_UNCONFIRMED. */
static inline bool pmcmod_slot_is_unconfirmed(const struct pmc_slot *slot)
{
	return slot->warnings & (PMC_WARN_UNCONFIRMED | PMC_WARN_SIBLING_LEAK);
}

/* Whether two uses of the register that sibling threads share need different values. */
static inline bool pmcmod_cores_conflict(const struct pmc_reg *a, const struct pmc_reg *b)
{
	return (a->value ^ b->value) & a->mask & b->mask;
}

static inline void pmcmod_core_merge(struct pmc_reg *all, const struct pmc_reg *one)
{
	if (one->mask)
		all->id = one->id;
	all->value |= one->value;
	all->mask |= one->mask;
}

#endif /* PMCMOD_SET_H */
