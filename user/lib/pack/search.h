/* SPDX-License-Identifier: GPL-2.0 */
/* The search behind pack_events(): units go into as few bins as the planner accepts. */
#ifndef PMCCTL_PACK_SEARCH_H
#define PMCCTL_PACK_SEARCH_H

#include "pack.h"

/* In longer lists, a unit skips the bins that one like it has passed over. */
#define PACK_LONG_LIST 512

/* Events that count together, as indices in the list, ascending. */
struct bundle {
	unsigned int nr;
	size_t members[PMCMOD_MAX_SET_EVENTS];
};

/* The events of one core type, and how to plan them. */
struct pack_problem {
	const struct event_list *list;
	unsigned int pmu;
	u32 flags;
	struct pmc_reg core;  /* what every set must agree with */
	struct bundle *units; /* each group, and each event outside one */
	size_t nr_units;
};

struct pack_solution {
	struct bundle *bins; /* the caller frees them */
	size_t nr_bins;
	bool is_fewest;		   /* no smaller number would do */
	struct bundle unpartnered; /* without bins: events that lack a partner */
};

static inline bool core_regs_agree(const struct pmc_reg *a, const struct pmc_reg *b)
{
	return !((a->value ^ b->value) & a->mask & b->mask);
}

/* Adds the events of @unit to @bin, which must have room for them. */
void bundle_add(struct bundle *bin, const struct bundle *unit);
/* pmc_plan() on a bundle, which it also copies to @hw. */
bool bundle_plan(const struct pack_problem *problem, const struct bundle *bundle, u32 flags,
		 struct pmc_event hw[PMCMOD_MAX_SET_EVENTS], struct pmc_plan *plan,
		 struct pmc_refusal *refusal);

/* Each unit must pass PMC_PLAN_PARTIAL by itself. Fails only without memory. */
int pack_search(const struct pack_problem *problem, struct pack_solution *solution);

#endif /* PMCCTL_PACK_SEARCH_H */
