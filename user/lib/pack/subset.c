// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "parse/parse.h"
#include "subset.h"

int subset_view(const struct event_list *list, const struct subset *subset, struct event_list *view,
		struct pmcctl_error *err)
{
	*view = *list;
	view->nr = 0;
	view->events = reallocarray(NULL, list->nr + 1, sizeof(*view->events));
	if (!view->events)
		return error_nomem(err);
	for (size_t i = 0; i < list->nr; i++) {
		if (!subset || subset_has(subset, list->events[i].tag))
			view->events[view->nr++] = list->events[i];
	}
	return 0;
}

int subset_check(const struct event_list *list, const struct subset *subset, u32 plan_flags,
		 struct pmcctl_error *err)
{
	struct packing packing;
	struct event_list view;
	int ret;

	if (subset_view(list, subset, &view, err))
		return -1;
	ret = pack_events(&view, PACK_ONE_SET, plan_flags, &packing, NULL, err);
	if (!ret)
		packing_free(&packing);
	free(view.events);
	return ret;
}

/* Adds the input at @first, with its group, to @pass if they fit there. */
static bool join_pass(const struct event_list *list, const struct event *first, struct subset *pass,
		      u32 plan_flags, struct subset *placed)
{
	struct subset joined = *pass;
	struct pmcctl_error ignored;

	for (const struct event *event = first; event < list->events + list->nr; event++) {
		if (event == first || (first->group && event->group == first->group))
			subset_add(&joined, event->tag);
	}
	if (subset_check(list, &joined, plan_flags, &ignored))
		return false;
	*pass = joined;
	for (size_t i = 0; i < ARRAY_SIZE(joined.words); i++)
		placed->words[i] |= joined.words[i];
	return true;
}

/*
 * Tasks move between core types differently in each run, so all of an input's
 * shares must come from one pass, which the packer does not promise.
 */
static int divide_hybrid(const struct event_list *list, u32 plan_flags, struct subset **passes,
			 size_t *nr, struct pmcctl_error *err)
{
	struct subset *more, placed = {};

	for (const struct event *event = list->events; event < list->events + list->nr; event++) {
		for (size_t i = 0; i < *nr && !subset_has(&placed, event->tag); i++)
			join_pass(list, event, &(*passes)[i], plan_flags, &placed);
		if (subset_has(&placed, event->tag))
			continue;
		more = reallocarray(*passes, *nr + 1, sizeof(*more));
		if (!more)
			return error_nomem(err);
		*passes = more;
		more[*nr] = (struct subset){};
		/* The packer has placed every group, so only memory can be lacking. */
		if (!join_pass(list, event, &more[(*nr)++], plan_flags, &placed))
			return error_nomem(err);
	}
	return 0;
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
		ret = divide_hybrid(list, plan_flags, passes, nr, err);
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
