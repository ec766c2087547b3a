// SPDX-License-Identifier: GPL-2.0
#include "compare_metrics.h"
#include "metric/list.h"
#include "metric/info.h"
#include "report/report.h"

/* Returns an object for each problem, whose keys are its lost events, for quick look-up. */
static json_t *index_events(const json_t *problems)
{
	json_t *indexes = json_array(), *problem, *event;
	size_t i, j;

	json_array_foreach(problems, i, problem) {
		json_t *index = json_object();

		json_array_foreach(json_object_get(problem, "events"), j, event)
			json_object_set_new(index, json_string_value(event), json_true());
		json_array_append_new(indexes, index);
	}
	return indexes;
}

static bool needs_lost_event(const struct event_list *inputs, const char *pmu, const json_t *lost)
{
	for (const struct event *event = inputs->events; event < inputs->events + inputs->nr;
	     event++) {
		if (event->entry && !strcmp(inputs->target->pmus[event->pmu].name, pmu) &&
		    json_object_get(lost, event->entry->name))
			return true;
	}
	return false;
}

static void add_lost_metrics(struct metric_list *list, const json_t *problems)
{
	json_t *indexes = index_events(problems), *problem;
	struct pmcctl_error ignored;
	struct notes names = {};
	size_t j;

	metric_list_names(list, NULL, NULL, &names, &ignored);
	for (size_t i = 0; i < names.nr; i++) {
		metric_list_parse(list, names.lines[i], NULL, &ignored);
		json_array_foreach(problems, j, problem) {
			if (needs_lost_event(list->events, report_text(problem, "pmu"),
					     json_array_get(indexes, j)))
				json_array_append_new(json_object_get(problem, "metrics"),
						      json_string(names.lines[i]));
		}
		metric_list_clear(list);
	}
	notes_free(&names);
	json_decref(indexes);
}

/*
 * Adds the lost metrics to each problem of @group. The formulas are taken with SMT off, because
 * a guest that lacks AnyThread can still use the formulas for an idle sibling.
 */
static void add_to_group(const json_t *group)
{
	const json_t *machine = json_array_get(json_object_get(group, "machines"), 0);
	json_t *problems = json_object_get(group, "problems"), *problem;
	struct event_list events;
	struct metric_list list = { .events = &events, .count_once = true };
	struct pmcctl_error ignored;
	bool loses_events = false;
	struct target target;
	size_t i;

	json_array_foreach(problems, i, problem) {
		json_object_set_new(problem, "metrics", json_array());
		loses_events |= json_array_size(json_object_get(problem, "events"));
	}
	if (!loses_events || target_from_model(&target, report_text(machine, "model"),
					       PMCMOD_ENV_METAL, false, &ignored))
		return;
	event_list_init(&events, &target, "", 0);
	add_lost_metrics(&list, problems);
	metric_list_free(&list);
	event_list_free(&events);
}

void compare_add_metrics(json_t *comparison)
{
	const json_t *group;
	size_t i;

	json_array_foreach(json_object_get(comparison, "groups"), i, group)
		add_to_group(group);
}
