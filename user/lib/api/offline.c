// SPDX-License-Identifier: GPL-2.0
/* Parse, explain and plan: the calls that need no module. */
#include <stdlib.h>

#include "api.h"
#include "event/spelling.h"
#include "event/verdict.h"

#define OPTIONS_OFFLINE (OPTIONS_EVENTS | OPTION_TARGET | PMCCTL_SMT_OFF)

/* Each public structure comes with room for the text that it points to. */
struct event_view {
	struct pmcctl_event public;
	char perf[EVENT_SPELLING_LEN];
	char counters[128];
	char counter[PMC_NAME_LEN];
	char *description;
	struct pmcctl_error *refusal;
};

struct register_view {
	struct pmcctl_register public;
	char name[PMC_NAME_LEN];
};

struct pmcctl_events {
	struct target target;
	struct event_list list;
	struct event_view *views;
	struct register_view *registers;
	size_t nr_registers;
};

/* The step that pmcctl_explain() or pmcctl_plan() takes after the events are parsed */
typedef int finish_fn(struct pmcctl_events *events, u64 flags, struct pmcctl_report *report);

static int find_target(const struct pmcctl_options *options, struct target *target,
		       struct pmcctl_error *err)
{
	struct target_choice choice = {
		.model = options->model,
		.has_env = options->env,
		.has_smt = options->flags & PMCCTL_SMT_OFF,
	};

	if (options->env && target_parse_env(options->env, &choice.env, err))
		return -1;
	return client_find_target(&choice, target, err);
}

static void view_event(struct event_view *view, const struct event *event,
		       const struct target_pmu *pmu)
{
	struct pmc_event_info info;

	pmc_event_info(&pmu->hw, &event->hw, 0, &info);
	view->public = (struct pmcctl_event){
		.input = event->input,
		.label = event->label,
		.name = event->name ?: "",
		.pmu = pmu->name,
		.perf = event_perf_spelling(pmu, &event->hw, view->perf),
		.counters =
			pmc_counters_text(info.counters, view->counters, sizeof(view->counters)),
		.code = event->hw.code,
		.extra = event->hw.extra,
		.position = event->tag,
		.description = "",
		.reason = "",
		.message = "",
		.hint = "",
		.counter = view->counter,
	};
}

static int view_events(struct pmcctl_events *events, struct pmcctl_error *err)
{
	const struct event_list *list = &events->list;

	events->views = calloc(list->nr, sizeof(*events->views));
	if (!events->views)
		return error_nomem(err);
	for (size_t i = 0; i < list->nr; i++)
		view_event(&events->views[i], &list->events[i],
			   &events->target.pmus[list->events[i].pmu]);
	return 0;
}

static int explain_event(struct event_view *view, const struct event *event,
			 const struct event_list *list, struct pmcctl_report *report)
{
	struct verdict verdict;

	view->description = strdup(
		event->entry ? catalog_describe(list->catalogs[event->pmu], event->entry) : "");
	if (!view->description)
		return error_nomem(&report->err);
	view->public.description = view->description;

	verdict_for_event(&verdict, &list->target->pmus[event->pmu].hw, &event->hw,
			  event->catalog_flags);
	verdict_warn(&verdict, event, &report->notes);
	if (!verdict.refusal.reason)
		return 0;
	view->refusal = malloc(sizeof(*view->refusal));
	if (!view->refusal)
		return error_nomem(&report->err);
	*view->refusal = verdict.refusal;
	view->public.reason = pmc_reason_name(verdict.refusal.reason);
	view->public.message = view->refusal->message;
	view->public.hint = view->refusal->hint;
	return 0;
}

static int explain(struct pmcctl_events *events, u64 flags, struct pmcctl_report *report)
{
	(void)flags;
	for (size_t i = 0; i < events->list.nr; i++) {
		if (explain_event(&events->views[i], &events->list.events[i], &events->list,
				  report))
			return -1;
	}
	return 0;
}

static void view_register(struct pmcctl_events *events, const struct pmc_reg *reg, size_t set)
{
	struct register_view *view = &events->registers[events->nr_registers++];

	view->public = (struct pmcctl_register){
		.name = pmc_reg_name(reg->id, view->name),
		.value = reg->value,
		.set = set,
	};
}

static void view_set(struct pmcctl_events *events, const struct event_set *set, size_t index)
{
	for (unsigned int i = 0; i < set->nr; i++) {
		struct event_view *view = &events->views[set->members[i]];
		const struct pmc_slot *slot = &set->plan.slots[i];

		view->public.code = slot->code;
		view->public.counter = pmc_counter_name(slot->counter, view->counter);
		view->public.set = index;
	}
	for (unsigned int i = 0; i < set->plan.nr_regs; i++)
		view_register(events, &set->plan.regs[i], index);
	if (set->plan.core.value)
		view_register(events, &set->plan.core, index);
}

static int plan(struct pmcctl_events *events, u64 flags, struct pmcctl_report *report)
{
	struct packing packing;

	if (pack_events(&events->list, flags & PMCCTL_MULTIPLEX ? PACK_ROTATING : PACK_ONE_SET, 0,
			&packing, &report->notes, &report->err))
		return -1;
	events->registers = calloc(packing.nr * (PMC_MAX_REGS + 1), sizeof(*events->registers));
	for (size_t i = 0; events->registers && i < packing.nr; i++)
		view_set(events, &packing.sets[i], i);
	packing_free(&packing);
	return events->registers ? 0 : error_nomem(&report->err);
}

static int fill(struct pmcctl_events *events, const char *text, const struct pmcctl_options *given,
		finish_fn *finish, struct pmcctl_report *report)
{
	const u64 allowed = OPTIONS_OFFLINE | (finish == plan ? PMCCTL_MULTIPLEX : 0);
	struct pmcctl_options options;

	if (options_take(&options, given, allowed, &report->err) ||
	    find_target(&options, &events->target, &report->err))
		return -1;
	event_list_init(&events->list, &events->target, options.catalog,
			finish == explain ? EVENT_LIST_EXPLAIN : 0);
	if (options_add_events(&options, text, &events->list, report) ||
	    view_events(events, &report->err))
		return -1;
	return finish ? finish(events, options.flags, report) : 0;
}

static struct pmcctl_events *make_events(const char *text, const struct pmcctl_options *options,
					 finish_fn *finish, struct pmcctl_report *report)
{
	struct pmcctl_events *events;
	struct pmcctl_report own;
	int ret;

	api_begin(&own);
	events = calloc(1, sizeof(*events));
	ret = events ? fill(events, text, options, finish, &own) : error_nomem(&own.err);
	if (!api_end(&own, report, ret))
		return events;
	pmcctl_events_free(events);
	return NULL;
}

struct pmcctl_events *pmcctl_parse(const char *events, const struct pmcctl_options *options,
				   struct pmcctl_report *report)
{
	return make_events(events, options, NULL, report);
}

struct pmcctl_events *pmcctl_explain(const char *events, const struct pmcctl_options *options,
				     struct pmcctl_report *report)
{
	return make_events(events, options, explain, report);
}

struct pmcctl_events *pmcctl_plan(const char *events, const struct pmcctl_options *options,
				  struct pmcctl_report *report)
{
	return make_events(events, options, plan, report);
}

const struct pmcctl_event *pmcctl_events_at(const struct pmcctl_events *events, size_t index)
{
	return index < events->list.nr ? &events->views[index].public : NULL;
}

const struct pmcctl_register *pmcctl_events_register(const struct pmcctl_events *events,
						     size_t index)
{
	return index < events->nr_registers ? &events->registers[index].public : NULL;
}

void pmcctl_events_free(struct pmcctl_events *events)
{
	if (!events)
		return;
	for (size_t i = 0; events->views && i < events->list.nr; i++) {
		free(events->views[i].description);
		free(events->views[i].refusal);
	}
	free(events->views);
	free(events->registers);
	event_list_free(&events->list);
	free(events);
}
