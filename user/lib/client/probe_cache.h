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

/* What the probe found on one core type. All zeros means that nothing is wrong. */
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

/* Saves @cache in place of the results of any earlier probe. */
int probe_cache_save(const struct probe_cache *cache, struct pmcctl_error *err);
/*
 * A missing file gives an empty @cache. So does one that is damaged or of another version,
 * with a note.
 */
int probe_cache_load(struct probe_cache *cache, struct notes *notes, struct pmcctl_error *err);

/* The enum count_flag that a count of @event on @pmu deserves. */
u32 probe_cache_flags(const struct probe_cache *cache, const struct pmc_pmu *pmu,
		      const struct pmc_event *event, unsigned int counter);
/*
 * Fills @restricted with a copy of @list whose events may not use the counters that failed
 * the probe. The copy is shallow: the caller frees only its array of events. @plan_flags is
 * enum pmc_plan_flag.
 */
int probe_cache_avoid_counters(const struct event_list *list, u32 plan_flags,
			       struct event_list *restricted, struct notes *notes,
			       struct pmcctl_error *err);

#endif /* PMCCTL_PROBE_CACHE_H */
