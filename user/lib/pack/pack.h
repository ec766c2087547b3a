/* SPDX-License-Identifier: GPL-2.0 */
/* Divides a list of events into sets that the counters can hold. */
#ifndef PMCCTL_PACK_H
#define PMCCTL_PACK_H

#include "event/events.h"

struct event_set {
	unsigned int pmu;
	unsigned int nr;
	size_t members[PMCMOD_MAX_SET_EVENTS]; /* indices in the list, ascending */
	struct pmc_plan plan;
};

struct packing {
	struct event_set *sets; /* ordered by core type */
	size_t nr;
};

enum pack_mode {
	PACK_ONE_SET,  /* one set for each core type, or a conflict */
	PACK_ROTATING, /* the fewest sets that one session can rotate */
	PACK_PASSES,   /* the fewest sets, each for a session of its own */
};

/* @plan_flags is enum pmc_plan_flag. Refusals and warnings name events as typed. */
int pack_events(const struct event_list *list, enum pack_mode mode, u32 plan_flags,
		struct packing *packing, struct notes *notes, struct pmcctl_error *err);
void packing_free(struct packing *packing);

#endif /* PMCCTL_PACK_H */
