// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "hybrid.h"
#include "parse/parse.h"
#include "subset.h"

/* The index of the first event whose tag is @tag or higher */
static size_t find_tag(const struct event_list *list, unsigned int tag)
{
	size_t low = 0, high = list->nr;

	while (low < high) {
		const size_t middle = (low + high) / 2;

		if (list->events[middle].tag < tag)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/*
 * Counts the events of @subset, and copies them unless @to is NULL. It finds them by tag,
 * so that a long list is not scanned.
 */
static size_t copy_events(const struct event_list *list, const struct subset *subset,
			  struct event *to)
{
	unsigned int bit;
	size_t nr = 0;

	for (unsigned int word = 0; word < ARRAY_SIZE(subset->words); word++) {
		pmc_for_each_bit(bit, subset->words[word]) {
			const unsigned int tag = 64 * word + bit;
			const size_t first = find_tag(list, tag);
			const size_t size = find_tag(list, tag + 1) - first;

			if (to && size)
				memcpy(to + nr, list->events + first, size * sizeof(*to));
			nr += size;
		}
	}
	return nr;
}

int subset_view(const struct event_list *list, const struct subset *subset, struct event_list *view,
		struct pmcctl_error *err)
{
	*view = *list;
	if (subset)
		view->nr = copy_events(list, subset, NULL);
	view->events = reallocarray(NULL, view->nr + 1, sizeof(*view->events));
	if (!view->events)
		return error_nomem(err);
	if (subset)
		copy_events(list, subset, view->events);
	else if (list->nr)
		memcpy(view->events, list->events, list->nr * sizeof(*list->events));
	return 0;
}

static int check_packs(const struct event_list *list, const struct subset *subset,
		       enum pack_mode mode, u32 plan_flags, struct pmcctl_error *err)
{
	struct packing packing;
	struct event_list view;
	int ret;

	if (subset_view(list, subset, &view, err))
		return -1;
	ret = pack_events(&view, mode, plan_flags, &packing, NULL, err);
	if (!ret)
		packing_free(&packing);
	free(view.events);
	return ret;
}

int subset_check(const struct event_list *list, const struct subset *subset, u32 plan_flags,
		 struct pmcctl_error *err)
{
	return check_packs(list, subset, PACK_ONE_SET, plan_flags, err);
}

int subset_check_passes(const struct event_list *list, const struct subset *subset, u32 plan_flags,
			struct pmcctl_error *err)
{
	return check_packs(list, subset, PACK_PASSES, plan_flags, err);
}

static int divide_as_packed(const struct event_list *list, const struct packing *packing,
			    struct subset **passes, size_t *nr, struct pmcctl_error *err)
{
	*passes = calloc(packing->nr, sizeof(**passes));
	if (!*passes)
		return error_nomem(err);
	for (*nr = 0; *nr < packing->nr; ++*nr) {
		const struct event_set *set = &packing->sets[*nr];

		for (unsigned int i = 0; i < set->nr; i++)
			subset_add(&(*passes)[*nr], list->events[set->members[i]].tag);
	}
	return 0;
}

int subset_passes(const struct event_list *list, u32 plan_flags, struct subset **passes, size_t *nr,
		  struct pmcctl_error *err)
{
	struct packing packing;
	int ret;

	*passes = NULL;
	*nr = 0;
	if (pack_events(list, PACK_PASSES, plan_flags, &packing, NULL, err))
		return -1;
	if (list->target->nr_pmus > 1)
		ret = hybrid_passes(list, plan_flags, passes, nr, err);
	else
		ret = divide_as_packed(list, &packing, passes, nr, err);
	packing_free(&packing);
	if (ret) {
		free(*passes);
		*passes = NULL;
	}
	return ret;
}

int event_list_try(struct event_list *list, const char *input, bool together, u32 plan_flags,
		   struct notes *notes, struct pmcctl_error *err)
{
	const struct list_mark mark = list_mark(list, notes);
	struct subset alone = {};

	if (event_list_parse(list, input, notes, err))
		return -1;
	subset_add(&alone, mark.nr_tags);
	if (!subset_check(list, together ? NULL : &alone, plan_flags, err))
		return 0;
	list_rewind(list, notes, &mark);
	return -1;
}
