/* SPDX-License-Identifier: GPL-2.0 */
/* Whether one event can be counted here, as list and explain tell it. */
#ifndef PMCCTL_VERDICT_H
#define PMCCTL_VERDICT_H

#include "events.h"

struct verdict {
	const struct pmc_pmu *pmu;   /* the one that it was reached for */
	struct pmcctl_error refusal; /* its reason is 0 if the event can be counted */
	u64 partner;		     /* the code of an event that it needs in its set, or 0 */
	struct pmc_plan plan; /* of the event, then its partner; empty if the planner refuses */
};

void verdict_for_event(struct verdict *verdict, const struct pmc_pmu *pmu,
		       const struct pmc_event *hw, u32 catalog_flags);
/* Adds the warnings that apply to @event. */
void verdict_warn(const struct verdict *verdict, const struct event *event, struct notes *notes);

/* Says why an event with CATALOG_PRECISE cannot be counted, and gives -1. */
int event_refuse_precise(struct pmcctl_error *err);

#endif /* PMCCTL_VERDICT_H */
