// SPDX-License-Identifier: GPL-2.0
/* Helps events that must count together to fit, as they do under the tool that they come from. */
#include "spec.h"

static bool is_member(const struct event *event, unsigned int pmu, unsigned int group)
{
	return event->pmu == pmu && event->group == group;
}

static bool fits(const struct event_list *list, size_t first, unsigned int pmu, unsigned int group)
{
	struct pmc_event set[PMCMOD_MAX_SET_EVENTS];
	struct pmc_plan plan;
	unsigned int nr = 0;

	for (size_t i = first; i < list->nr; i++) {
		if (!is_member(&list->events[i], pmu, group))
			continue;
		if (nr == PMCMOD_MAX_SET_EVENTS)
			return false;
		set[nr++] = list->events[i].hw;
	}
	return !nr || pmc_plan(&list->target->pmus[pmu].hw, set, nr, PMC_PLAN_PARTIAL, &plan, NULL);
}

bool list_widen_counters(struct event_list *list, size_t first, unsigned int group)
{
	bool widened = false;

	for (unsigned int pmu = 0; pmu < list->target->nr_pmus; pmu++) {
		if (fits(list, first, pmu, group))
			continue;
		for (size_t i = first; i < list->nr; i++) {
			struct event *event = &list->events[i];

			if (!is_member(event, pmu, group))
				continue;
			widened |= event->hw.counters != event->all_counters;
			event->hw.counters = event->all_counters;
		}
	}
	return widened;
}

bool list_ungroup_if_unfit(struct event_list *list, size_t first, unsigned int group)
{
	bool all_fit = true;

	for (unsigned int pmu = 0; pmu < list->target->nr_pmus; pmu++)
		all_fit &= fits(list, first, pmu, group);
	for (size_t i = first; !all_fit && i < list->nr; i++) {
		if (list->events[i].group == group)
			list->events[i].group = 0;
	}
	return !all_fit;
}

/* The code of an event that one of those from @first on lacks beside it, or 0 */
static u64 missing_partner(const struct event_list *list, size_t first)
{
	const struct pmc_pmu *pmu = &list->target->pmus[0].hw;

	for (size_t i = first; i < list->nr; i++) {
		struct pmc_event pair[2] = { list->events[i].hw };
		struct pmc_event_info info;
		struct pmc_plan plan;
		bool found = false;

		pmc_event_info(pmu, pair, 0, &info);
		for (size_t j = first; info.partner && j < list->nr && !found; j++) {
			pair[1] = list->events[j].hw;
			found = pmc_plan(pmu, pair, 2, 0, &plan, NULL);
		}
		if (info.partner && !found)
			return info.partner;
	}
	return 0;
}

int list_add_partner(struct event_list *list, size_t first, struct notes *notes,
		     struct pmcctl_error *err)
{
	const u64 partner = missing_partner(list, first);
	char input[sizeof("r0123456789abcdef:u")];

	if (!partner)
		return 0;
	snprintf(input, sizeof(input), "r%llx:u", partner);
	notes_add(notes, "%s is added: L2 and L3 events count only beside their bank's PMC4 event",
		  input);
	return list_add(list, input, 0, notes, err);
}
