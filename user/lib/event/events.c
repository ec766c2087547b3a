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
	free(list->formulas);
	free(list->foreign);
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

int event_list_add_formula(struct event_list *list, const char *label, const char *text,
			   struct pmcctl_error *err)
{
	struct event_formula *formula;

	if (list->nr_formulas == EVENT_LIST_MAX_FORMULAS)
		return error_set(err, PMCMOD_REASON_INVALID, "there are more than %d metrics",
				 EVENT_LIST_MAX_FORMULAS);
	formula = reallocarray(list->formulas, list->nr_formulas + 1, sizeof(*formula));
	if (!formula)
		return error_nomem(err);
	list->formulas = formula;
	formula += list->nr_formulas++;
	*formula = (struct event_formula){ strdup(label), strdup(text) };
	return formula->label && formula->text ? 0 : error_nomem(err);
}

struct list_mark list_mark(const struct event_list *list, const struct notes *notes)
{
	return (struct list_mark){ list->nr,	    notes ? notes->nr : 0, list->nr_tags,
				   list->nr_groups, list->nr_formulas,	   list->nr_foreign };
}

void list_rewind(struct event_list *list, struct notes *notes, const struct list_mark *mark)
{
	while (list->nr > mark->nr) {
		const struct event *event = &list->events[--list->nr];

		free(event->input);
		free(event->label);
		free(event->name);
	}
	while (list->nr_formulas > mark->nr_formulas) {
		const struct event_formula *formula = &list->formulas[--list->nr_formulas];

		free(formula->label);
		free(formula->text);
	}
	while (list->nr_foreign > mark->nr_foreign) {
		const struct foreign_event *event = &list->foreign[--list->nr_foreign];

		free(event->input);
		free(event->label);
		free(event->refusal);
	}
	if (notes)
		notes_truncate(notes, mark->nr_notes);
	list->nr_tags = mark->nr_tags;
	list->nr_groups = mark->nr_groups;
}
