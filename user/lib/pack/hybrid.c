// SPDX-License-Identifier: GPL-2.0
/*
 * Divides a hybrid CPU's events into passes. Tasks move between core types
 * differently in each run, so all of an input's events must come from one pass,
 * which pack_events() does not promise. Each unit, which is an input or a group
 * of them, goes into the first pass that takes it on every core type.
 */
#include <stdlib.h>

#include "hybrid.h"
#include "search.h"

/*
 * Units that may use the same counters are of one kind. In a long list each kind
 * goes on from the pass that its last unit went to, so it tries each pass about
 * once. Kinds are hashed; two that collide may only cost an extra pass.
 */
#define KIND_BITS    8
#define GOLDEN_RATIO 0x9e3779b97f4a7c15ULL

/* A unit or a pass: its events for each core type */
struct bundles {
	struct bundle of[PMCMOD_MAX_PMUS];
};

struct division {
	const struct event_list *list;
	u32 plan_flags;
	struct bundles *units;
	size_t nr_units;
	struct bundles *passes; /* with room for one a unit */
	size_t nr_passes;
	size_t first_pass[BIT(KIND_BITS)];
};

/* pack_events() has accepted the list, so no group is larger than a bundle. */
static void collect_units(struct division *d, size_t *unit_of_group)
{
	size_t unit = 0; /* its index plus one */

	for (size_t i = 0; i < d->list->nr; i++) {
		const struct event *event = &d->list->events[i];
		struct bundle *bundle;

		if (event->group && unit_of_group[event->group])
			unit = unit_of_group[event->group];
		else if (!i || event->tag != event[-1].tag)
			unit = ++d->nr_units;
		unit_of_group[event->group] = unit;
		bundle = &d->units[unit - 1].of[event->pmu];
		bundle->members[bundle->nr++] = i;
	}
}

static size_t kind_of(const struct division *d, const struct bundles *unit)
{
	struct pmc_event_info info;
	u64 hash = 0;

	for (unsigned int pmu = 0; pmu < d->list->target->nr_pmus; pmu++) {
		for (unsigned int i = 0; i < unit->of[pmu].nr; i++) {
			const struct event *event = &d->list->events[unit->of[pmu].members[i]];

			pmc_event_info(&d->list->target->pmus[pmu].hw, &event->hw, d->plan_flags,
				       &info);
			hash = (hash + info.counters) * GOLDEN_RATIO;
			hash = (hash + info.companions + pmu) * GOLDEN_RATIO;
		}
	}
	return hash >> (64 - KIND_BITS);
}

/* Adds @unit to @pass if it fits there on every core type. */
static bool join_pass(const struct division *d, const struct bundles *unit, struct bundles *pass)
{
	struct pack_problem problem = { .list = d->list, .flags = d->plan_flags };
	struct pmc_event hw[PMCMOD_MAX_SET_EVENTS];
	struct bundles joined = *pass;
	struct pmc_plan plan;

	for (problem.pmu = 0; problem.pmu < d->list->target->nr_pmus; problem.pmu++) {
		const struct bundle *added = &unit->of[problem.pmu];
		struct bundle *bundle = &joined.of[problem.pmu];

		if (!added->nr)
			continue;
		if (bundle->nr + added->nr > PMCMOD_MAX_SET_EVENTS)
			return false;
		bundle_add(bundle, added);
		if (!bundle_plan(&problem, bundle, 0, hw, &plan, NULL))
			return false;
	}
	*pass = joined;
	return true;
}

static void place_unit(struct division *d, const struct bundles *unit)
{
	size_t *first_pass = &d->first_pass[kind_of(d, unit)];
	size_t pass = *first_pass;

	while (pass < d->nr_passes && !join_pass(d, unit, &d->passes[pass]))
		pass++;
	if (pass == d->nr_passes)
		d->passes[d->nr_passes++] = *unit;
	if (d->nr_units > PACK_LONG_LIST)
		*first_pass = pass;
}

static void add_tags(const struct event_list *list, const struct bundles *pass,
		     struct subset *subset)
{
	for (unsigned int pmu = 0; pmu < list->target->nr_pmus; pmu++) {
		for (unsigned int i = 0; i < pass->of[pmu].nr; i++)
			subset_add(subset, list->events[pass->of[pmu].members[i]].tag);
	}
}

int hybrid_passes(const struct event_list *list, u32 plan_flags, struct subset **passes, size_t *nr,
		  struct pmcctl_error *err)
{
	size_t *unit_of_group = calloc(list->nr_groups + 1, sizeof(*unit_of_group));
	struct division d = {
		.list = list,
		.plan_flags = plan_flags,
		.units = calloc(list->nr_tags, sizeof(*d.units)),
		.passes = calloc(list->nr_tags, sizeof(*d.passes)),
	};

	if (unit_of_group && d.units && d.passes) {
		collect_units(&d, unit_of_group);
		for (size_t i = 0; i < d.nr_units; i++)
			place_unit(&d, &d.units[i]);
		*passes = calloc(d.nr_passes + 1, sizeof(**passes));
	}
	for (*nr = 0; *passes && *nr < d.nr_passes; ++*nr)
		add_tags(list, &d.passes[*nr], &(*passes)[*nr]);
	free(d.passes);
	free(d.units);
	free(unit_of_group);
	return *passes ? 0 : error_nomem(err);
}
