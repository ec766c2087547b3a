/* SPDX-License-Identifier: GPL-2.0 */
/* Some of a list's inputs: whether they count together, and which to count in each pass. */
#ifndef PMCCTL_SUBSET_H
#define PMCCTL_SUBSET_H

#include "pack.h"

/* A set of tags. All zeros is the empty one. */
struct subset {
	u64 words[EVENT_LIST_MAX_LONG / 64];
};

static inline void subset_add(struct subset *subset, unsigned int tag)
{
	subset->words[tag / 64] |= BIT_ULL(tag % 64);
}

static inline void subset_remove(struct subset *subset, unsigned int tag)
{
	subset->words[tag / 64] &= ~BIT_ULL(tag % 64);
}

static inline bool subset_has(const struct subset *subset, unsigned int tag)
{
	return subset->words[tag / 64] & BIT_ULL(tag % 64);
}

/*
 * Makes @view a list of the events in @subset, or of all if that is NULL. It borrows
 * everything from @list except view->events, which the caller frees.
 */
int subset_view(const struct event_list *list, const struct subset *subset, struct event_list *view,
		struct pmcctl_error *err);
/* Refuses unless these inputs, or all if @subset is NULL, fit the counters at once. */
int subset_check(const struct event_list *list, const struct subset *subset, u32 plan_flags,
		 struct pmcctl_error *err);
/* Like subset_check(), but the inputs may take any number of passes. */
int subset_check_passes(const struct event_list *list, const struct subset *subset, u32 plan_flags,
			struct pmcctl_error *err);
/* Divides the list into subsets that fit, in an array for free(). */
int subset_passes(const struct event_list *list, u32 plan_flags, struct subset **passes, size_t *nr,
		  struct pmcctl_error *err);

/* Appends one event, if it can be counted here: alone, or if @together, with all the others. */
int event_list_try(struct event_list *list, const char *input, bool together, u32 plan_flags,
		   struct notes *notes, struct pmcctl_error *err);

#endif /* PMCCTL_SUBSET_H */
