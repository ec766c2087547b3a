/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the last probe found wrong with this machine, for later sessions to act
 * on. It is kept under /run, so that it ends with the boot.
 */
#ifndef PMCCTL_FINDINGS_H
#define PMCCTL_FINDINGS_H

#include "event/events.h"
#include "run_dir.h"

#define FINDINGS_PATH	   RUN_DIR "/findings.json"
#define FINDINGS_MAX_CODES 8

/* One core type's. All zeros means that nothing is wrong. */
struct finding {
	u32 core_id;
	u64 counters;		       /* those to avoid */
	u64 levels;		       /* enum pmcmod_event_flag: filters that change nothing */
	u64 bits;		       /* bits of a code that change nothing */
	u64 codes[FINDINGS_MAX_CODES]; /* events that stay at zero */
	unsigned int nr_codes;
};

struct findings {
	struct finding pmus[PMCMOD_MAX_PMUS];
	unsigned int nr;
};

/* Replaces those of an earlier probe. */
int findings_save(const struct findings *findings, struct pmcctl_error *err);
/* A file that is missing holds none. Nor, with a note, does one that is damaged or of another version. */
int findings_load(struct findings *findings, struct notes *notes, struct pmcctl_error *err);

/* The enum count_flag that a count of @event on @pmu deserves. */
u32 findings_doubts(const struct findings *findings, const struct pmc_pmu *pmu,
		    const struct pmc_event *event, unsigned int counter);
/*
 * Keeps the events of @list off bad counters. @steered is a shallow copy, of
 * which the caller frees only the array of events. @plan_flags is enum pmc_plan_flag.
 */
int findings_steer(const struct event_list *list, u32 plan_flags, struct event_list *steered,
		   struct notes *notes, struct pmcctl_error *err);

#endif /* PMCCTL_FINDINGS_H */
