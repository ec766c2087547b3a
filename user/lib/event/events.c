// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "events.h"

void event_list_init(struct event_list *list, const struct target *target, const char *catalog_dir,
		     u32 flags)
{
	*list = (struct event_list){ .target = target, .catalog_dir = catalog_dir, .flags = flags };
}

void event_list_free(struct event_list *list)
{
	list_rewind(list, NULL, &(struct list_mark){});
	free(list->events);
	for (size_t i = 0; i < ARRAY_SIZE(list->catalogs); i++)
		catalog_close(list->catalogs[i]);
	event_list_init(list, list->target, list->catalog_dir, list->flags);
}

struct catalog *event_list_catalog(struct event_list *list, unsigned int pmu,
				   struct pmcctl_error *err)
{
	if (!list->catalogs[pmu])
		list->catalogs[pmu] =
			catalog_open(&list->target->pmus[pmu], list->catalog_dir, err);
	return list->catalogs[pmu];
}

struct list_mark list_mark(const struct event_list *list, const struct notes *notes)
{
	return (struct list_mark){ list->nr, notes ? notes->nr : 0, list->nr_tags,
				   list->nr_groups };
}

void list_rewind(struct event_list *list, struct notes *notes, const struct list_mark *mark)
{
	while (list->nr > mark->nr) {
		const struct event *event = &list->events[--list->nr];

		free(event->input);
		free(event->label);
		free(event->name);
	}
	while (notes && notes->nr > mark->nr_notes)
		free(notes->lines[--notes->nr]);
	list->nr_tags = mark->nr_tags;
	list->nr_groups = mark->nr_groups;
}

bool event_judge(const struct event *event, const struct pmc_pmu *pmu, struct pmc_plan *plan,
		 struct notes *notes, struct pmcctl_error *why_not)
{
	struct pmc_refusal refusal;
	const bool planned = pmc_plan(pmu, &event->hw, 1, 0, plan, &refusal);
	struct pmc_text text;
	unsigned int bit;

	why_not->reason = PMCMOD_REASON_NONE;
	if (planned) {
		pmc_for_each_bit(bit, plan->slots[0].warnings)
			notes_add(notes, "%s: %s", event->input, pmc_warning_text(BIT(bit)));
	} else {
		pmc_refusal_text(pmu, &event->hw, &refusal, &text);
		error_format(why_not, refusal.reason, "%s", text.message);
		error_format_hint(why_not, "%s", text.hint);
	}
	if (event->catalog_flags & CATALOG_PRECISE)
		event_refuse_precise(why_not);
	if (event->catalog_flags & CATALOG_DEPRECATED)
		notes_add(notes, "%s: the vendor has deprecated this name", event->input);
	return planned;
}

int event_refuse_precise(struct pmcctl_error *err)
{
	error_format(err, PMCMOD_REASON_UNSUPPORTED,
		     "this needs precise sampling, and pmcmod only counts");
	return error_hint(err, "Sample it with 'perf record' or 'perf mem'.");
}
