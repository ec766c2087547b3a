/* SPDX-License-Identifier: GPL-2.0 */
/* What "pmcctl explain" finds out about one event, and its printing as text and as JSON. */
#ifndef PMCCTL_EXPLANATION_H
#define PMCCTL_EXPLANATION_H

#include "../cli.h"
#include "catalog/lookup.h"
#include "event/spelling.h"
#include "event/verdict.h"

struct explanation {
	const struct event *event;
	const struct target_pmu *pmu;
	struct catalog *catalog;
	const char *description;
	char perf[EVENT_SPELLING_LEN];
	char libpfm[EVENT_SPELLING_LEN]; /* "" if libpfm4 has no way to write it */

	struct pmc_event_info info;
	struct verdict verdict; /* its plan is bare metal's if there is none here */
};

void explain_event(struct explanation *x, const struct event_list *list, const struct event *event,
		   struct notes *notes);

/* Returns the event's next other name after @prev, or the first if @prev is NULL. */
const struct catalog_entry *explain_next_synonym(const struct explanation *x,
						 const struct catalog_entry *prev);
/*
 * Lists the modes in which the event counts, and then NULL. They are "user", "kernel" and, on
 * POWER, "hypervisor".
 */
void explain_modes(const struct explanation *x, const char *modes[4]);
/* The plan's registers and then MMCRC, if the event sets it; NULL past the last. */
const struct pmc_reg *explain_reg(const struct explanation *x, unsigned int index);

json_t *explain_json(const struct explanation *x);
void explain_print(FILE *out, const struct explanation *x);
void explain_draw(FILE *out, const struct pmc_pmu *pmu, u64 code);

#endif /* PMCCTL_EXPLANATION_H */
