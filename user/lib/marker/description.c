// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/json.h"
#include "description.h"
#include "format.h"

/* The same formats and fields serve to pack, with a structure, and to unpack, with its address. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define PMU_FORMAT "{s:I, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:i, s:i}"
#define PMU_FIELDS(of)									\
	"counters", of counters, "vendor", of vendor, "cpu_id", of cpu_id,		\
	"core_id", of core_id, "version", of version, "width", of width,		\
	"fixed_width", of fixed_width, "env", of env, "features", of features,		\
	"companions", of companions, "absent_events", of absent_events

#define EVENT_FORMAT "s:i, s:i, s:I, s:I, s:I, s:i"
#define EVENT_FIELDS(of)								\
	"tag", of tag, "pmu", of pmu, "code", of hw.code, "extra", of hw.extra,		\
	"counters", of hw.counters, "flags", of hw.flags
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* Appends @item and takes its reference. Returns NULL if it or @array is NULL. */
static json_t *append(json_t *array, json_t *item)
{
	if (!json_array_append_new(array, item))
		return array;
	json_decref(array);
	return NULL;
}

json_t *marker_describe_target(const struct target *target)
{
	json_t *pmus = json_array();

	for (unsigned int i = 0; i < target->nr_pmus; i++)
		pmus = append(pmus, json_pack(PMU_FORMAT, PMU_FIELDS(target->pmus[i].hw.)));
	return pmus;
}

json_t *marker_describe_events(const struct event_list *list)
{
	json_t *events = json_array();

	for (const struct event *event = list->events; event < list->events + list->nr; event++)
		events = append(events,
				json_pack("{s:o, s:o, " EVENT_FORMAT "}", "input",
					  text_to_json(event->input), "label",
					  text_to_json(event->label), EVENT_FIELDS(event->)));
	return events;
}

static int refuse_damage(const char *what, struct pmcctl_error *err)
{
	return error_set(err, PMCMOD_REASON_INVALID, "the description of %s is damaged", what);
}

int marker_take_target(json_t *json, struct target *target, struct pmcctl_error *err)
{
	const size_t nr = json_array_size(json);

	*target = (struct target){};
	if (!nr || nr > PMCMOD_MAX_PMUS)
		return refuse_damage("the CPU", err);
	for (size_t i = 0; i < nr; i++) {
		struct pmc_pmu pmu;

		if (json_unpack(json_array_get(json, i), PMU_FORMAT, PMU_FIELDS(&pmu.)) ||
		    pmu.vendor > PMCMOD_VENDOR_POWER || pmu.env > PMCMOD_ENV_XEN)
			return refuse_damage("the CPU", err);
		target_add_pmu(target, &pmu);
	}
	return 0;
}

/* Each input has an event for every core type, in the order of the types. */
static bool follows(const struct event_list *list, const struct event *event)
{
	if (event->pmu != list->nr % list->target->nr_pmus || event->tag >= EVENT_LIST_MAX_LONG)
		return false;
	return event->pmu ? event->tag + 1 == list->nr_tags : event->tag >= list->nr_tags;
}

static int take_event(json_t *json, struct event_list *list, struct pmcctl_error *err)
{
	struct event *event = &list->events[list->nr];
	const char *input, *label;

	if (json_unpack(json, "{s:s, s:s, " EVENT_FORMAT "}", "input", &input, "label", &label,
			EVENT_FIELDS(&event->)) ||
	    !follows(list, event))
		return refuse_damage("an event", err);
	event->input = strdup(input);
	event->label = strdup(label);
	list->nr++;
	list->nr_tags = event->tag + 1;
	return event->input && event->label ? 0 : error_nomem(err);
}

int marker_take_events(json_t *json, struct event_list *list, struct pmcctl_error *err)
{
	const size_t nr = json_array_size(json), types = list->target->nr_pmus;

	if (!nr || nr % types || nr / types > MARKER_MAX_EVENTS)
		return refuse_damage("the events", err);
	list->events = calloc(nr, sizeof(*list->events));
	if (!list->events)
		return error_nomem(err);
	for (size_t i = 0; i < nr; i++) {
		if (take_event(json_array_get(json, i), list, err))
			return -1;
	}
	return 0;
}
