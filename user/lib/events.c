// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "parse/parse.h"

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

static int append(struct event_list *list, const struct spec *spec, unsigned int group)
{
	const char *label = spec->label[0] ? spec->label : spec->input;
	struct event *event;

	if (strlen(label) > PMCMOD_MAX_LABEL) {
		error_format(spec->err, PMCMOD_REASON_INVALID, "a label may have at most %d bytes",
			     PMCMOD_MAX_LABEL);
		return error_hint(spec->err, "Give it a shorter one, as in cpu/.../ with name=.");
	}
	event = reallocarray(list->events, list->nr + 1, sizeof(*event));
	if (!event)
		return error_nomem(spec->err);
	list->events = event;
	event += list->nr++;
	*event = (struct event){
		.hw = spec->hw,
		.input = strdup(spec->input),
		.label = strdup(label),
		.name = spec->name ? strdup(spec->name) : NULL,
		.pmu = spec->pmu - list->target->pmus,
		.tag = list->nr_tags,
		.group = group,
		.catalog_flags = spec->catalog_flags,
		.entry = spec->entry,
	};
	if (!event->input || !event->label || (spec->name && !event->name))
		return error_nomem(spec->err);
	return 0;
}

static int check_room(const struct event_list *list, const char *input, struct pmcctl_error *err)
{
	const bool is_long = list->flags & (EVENT_LIST_LONG | EVENT_LIST_EXPLAIN);
	const unsigned int max = is_long ? EVENT_LIST_MAX_LONG : PMCMOD_MAX_SESSION_EVENTS;

	if (strlen(input) > EVENT_MAX_INPUT)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "%.40s...: an event may have at most %d bytes", input,
				 EVENT_MAX_INPUT);
	if (list->nr_tags < max)
		return 0;
	error_format(err, PMCMOD_REASON_INVALID, "there are more than %u events", max);
	return error_hint(err, is_long ? "Divide the list."
				       : "Divide the list, or use 'pmcctl stat --passes'.");
}

/* Appends what @input means on each core type. On failure the caller rewinds. */
int list_add(struct event_list *list, const char *input, unsigned int group, struct notes *notes,
	     struct pmcctl_error *err)
{
	const size_t first = list->nr;
	struct spec spec, missed = {};

	if (check_room(list, input, err))
		return -1;
	for (unsigned int i = 0; i < list->target->nr_pmus; i++) {
		spec = (struct spec){ .list = list, .notes = notes, .err = err, .input = input };
		spec.pmu = &list->target->pmus[i];
		spec.catalog = event_list_catalog(list, i, err);
		if (!spec.catalog)
			return -1;
		if (!spec_read(&spec) && !spec_finish(&spec) && !append(list, &spec, group))
			continue;
		if (!spec.miss)
			return error_context(err, "%s", input);
		if (spec.miss > missed.miss)
			missed = spec;
	}
	if (list->nr == first) {
		if (missed.miss == MISS_NAME)
			refuse_unknown_name(&missed);
		return error_context(err, "%s", input);
	}
	if (missed.miss == MISS_NAME && !missed.has_core_type)
		notes_add(notes, "%s: %s has no such event, so its CPUs are left out", input,
			  missed.pmu->name);
	list->nr_tags++;
	return 0;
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
