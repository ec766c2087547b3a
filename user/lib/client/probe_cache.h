/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the last probe found wrong with this machine, for later sessions to act
 * on. It is kept under /run, so that it ends with the boot.
 */
#ifndef PMCCTL_PROBE_CACHE_H
#define PMCCTL_PROBE_CACHE_H

#include "event/events.h"
#include "run_dir.h"

#define PROBE_CACHE_PATH      RUN_DIR "/findings.json"
#define PROBE_CACHE_MAX_CODES 8

/* One core type's. All zeros means that nothing is wrong. */
struct probe_result {
	u32 core_id;
	u64 counters;			  /* those to avoid */
	u64 levels;			  /* enum pmcmod_event_flag: filters that change nothing */
	u64 bits;			  /* bits of a code that change nothing */
	u64 codes[PROBE_CACHE_MAX_CODES]; /* events that stay at zero */
	unsigned int nr_codes;
};

struct probe_cache {
	struct probe_result pmus[PMCMOD_MAX_PMUS];
	unsigned int nr;
};

/* Replaces those of an earlier probe. */
int probe_cache_save(const struct probe_cache *cache, struct pmcctl_error *err);
/* A file that is missing holds none. Nor, with a note, does one that is damaged or of another version. */
int probe_cache_load(struct probe_cache *cache, struct notes *notes, struct pmcctl_error *err);

/* The enum count_flag that a count of @event on @pmu deserves. */
u32 probe_cache_flags(const struct probe_cache *cache, const struct pmc_pmu *pmu,
		      const struct pmc_event *event, unsigned int counter);
/*
 * Keeps the events of @list off bad counters. @restricted is a shallow copy, of
 * which the caller frees only the array of events. @plan_flags is enum pmc_plan_flag.
 */
int probe_cache_avoid_counters(const struct event_list *list, u32 plan_flags,
			       struct event_list *restricted, struct notes *notes,
			       struct pmcctl_error *err);

#endif /* PMCCTL_PROBE_CACHE_H */
