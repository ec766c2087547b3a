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
	if (notes)
		notes_truncate(notes, mark->nr_notes);
	list->nr_tags = mark->nr_tags;
	list->nr_groups = mark->nr_groups;
}
