// SPDX-License-Identifier: GPL-2.0
/*
 * Branch and bound. With the hardest units first, the first descent is
 * first-fit decreasing. The search then looks for fewer bins until it meets a
 * lower bound, has tried everything or has spent its budget.
 */
#include <stdlib.h>

#include "search.h"

/* The most steps after the first descent. Each calls the planner about once, for microseconds. */
#define BUDGET 100000

struct item {
	const struct bundle *unit;
	u64 counters;	/* that its events may use */
	u32 companions; /* likewise */
	bool needs_partner;
	size_t bin;
};

struct search {
	const struct pack_problem *problem;
	struct pack_solution *best;
	struct item *items;
	struct bundle *bins;
	size_t nr_bins;
	size_t steps;
	bool descended;
};

bool bundle_plan(const struct pack_problem *problem, const struct bundle *bundle, u32 flags,
		 struct pmc_event hw[PMCMOD_MAX_SET_EVENTS], struct pmc_plan *plan,
		 struct pmc_refusal *refusal)
{
	for (unsigned int i = 0; i < bundle->nr; i++)
		hw[i] = problem->list->events[bundle->members[i]].hw;
	return pmc_plan(&problem->list->target->pmus[problem->pmu].hw, hw, bundle->nr,
			problem->flags | flags, plan, refusal);
}

static bool is_valid(const struct pack_problem *problem, const struct bundle *bundle, u32 flags)
{
	struct pmc_event hw[PMCMOD_MAX_SET_EVENTS];
	struct pmc_plan plan;

	return bundle_plan(problem, bundle, flags, hw, &plan, NULL) &&
	       core_regs_agree(&plan.core, &problem->core);
}

void bundle_add(struct bundle *bin, const struct bundle *unit)
{
	for (unsigned int i = 0; i < unit->nr; i++) {
		unsigned int at = bin->nr++;

		for (; at && bin->members[at - 1] > unit->members[i]; at--)
			bin->members[at] = bin->members[at - 1];
		bin->members[at] = unit->members[i];
	}
}

static void bundle_remove(struct bundle *bin, const struct bundle *unit)
{
	unsigned int kept = 0, removed = 0;

	for (unsigned int i = 0; i < bin->nr; i++) {
		if (removed < unit->nr && bin->members[i] == unit->members[removed])
			removed++;
		else
			bin->members[kept++] = bin->members[i];
	}
	bin->nr = kept;
}

static struct item describe_unit(const struct pack_problem *problem, const struct bundle *unit)
{
	struct item item = { .unit = unit, .needs_partner = !is_valid(problem, unit, 0) };
	struct pmc_event_info info;

	for (unsigned int i = 0; i < unit->nr; i++) {
		pmc_event_info(&problem->list->target->pmus[problem->pmu].hw,
			       &problem->list->events[unit->members[i]].hw, problem->flags, &info);
		item.counters |= info.counters;
		item.companions |= info.companions;
	}
	return item;
}

#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Units that need a partner go first, so that their partners find them in the first bins. */
static int compare_kinds(const struct item *a, const struct item *b)
{
	const int orders[] = {
		ORDER(b->needs_partner, a->needs_partner),
		ORDER(b->unit->nr, a->unit->nr),
		ORDER(b->companions, a->companions),
		ORDER(hweight64(a->counters), hweight64(b->counters)),
		ORDER(a->counters, b->counters),
	};

	for (size_t i = 0; i < ARRAY_SIZE(orders); i++) {
		if (orders[i])
			return orders[i];
	}
	return 0;
}

static int compare_items(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	return compare_kinds(a, b) ?: ORDER(a->unit, b->unit);
}

/* The bins that it takes to give a counter to every event that is confined to @counters. */
static size_t bins_for_counters(const struct search *s, u64 counters)
{
	size_t events = 0;

	for (size_t i = 0; i < s->problem->nr_units; i++) {
		if (!(s->items[i].counters & ~counters))
			events += s->items[i].unit->nr;
	}
	return (events + hweight64(counters) - 1) / hweight64(counters);
}

static size_t lower_bound(const struct search *s)
{
	size_t bound =
		bins_for_counters(s, s->problem->list->target->pmus[s->problem->pmu].hw.counters);

	for (size_t i = 0; i < s->problem->nr_units; i++) {
		size_t bins;

		if (i && s->items[i].counters == s->items[i - 1].counters)
			continue;
		bins = bins_for_counters(s, s->items[i].counters);
		bound = bins > bound ? bins : bound;
	}
	return bound;
}

/* Puts @item in the first bin from @from that takes it, while that can still beat the best. */
static bool place(struct search *s, struct item *item, size_t from)
{
	const size_t limit = s->best->nr_bins ? s->best->nr_bins - 1 : s->problem->nr_units;

	for (item->bin = from; s->nr_bins <= limit && item->bin <= s->nr_bins && item->bin < limit;
	     item->bin++) {
		struct bundle *bin = &s->bins[item->bin];

		s->steps += s->descended;
		if (bin->nr + item->unit->nr > PMCMOD_MAX_SET_EVENTS)
			continue;
		bundle_add(bin, item->unit);
		if (is_valid(s->problem, bin, PMC_PLAN_PARTIAL)) {
			s->nr_bins += item->bin == s->nr_bins;
			return true;
		}
		bundle_remove(bin, item->unit);
	}
	return false;
}

static void take_back(struct search *s, const struct item *item)
{
	bundle_remove(&s->bins[item->bin], item->unit);
	s->nr_bins -= !s->bins[item->bin].nr;
}

/*
 * Keeps the current bins as the best solution, if all are valid sets. place() checks only
 * that a bin could become one, so it may still lack a partner event.
 */
static void keep_if_valid(struct search *s)
{
	s->descended = true;
	s->steps += s->nr_bins;
	for (size_t i = 0; i < s->nr_bins; i++) {
		if (is_valid(s->problem, &s->bins[i], 0))
			continue;
		if (!s->best->unpartnered.nr)
			s->best->unpartnered = s->bins[i];
		return;
	}
	memcpy(s->best->bins, s->bins, s->nr_bins * sizeof(*s->bins));
	s->best->nr_bins = s->nr_bins;
}

/* In a long list, an item starts at the bin of the item before it, if that is of its kind. */
static size_t first_bin(const struct search *s, size_t depth)
{
	const struct item *item = &s->items[depth], *previous = item - 1;

	if (s->problem->nr_units > PACK_LONG_LIST && !compare_kinds(previous, item))
		return previous->bin;
	return 0;
}

static void explore(struct search *s)
{
	const size_t bound = lower_bound(s), nr = s->problem->nr_units;
	size_t depth = 0, from = 0;

	while (s->best->nr_bins != bound) {
		if (s->steps > BUDGET)
			return;
		if (depth < nr && place(s, &s->items[depth], from)) {
			depth++;
			from = depth < nr ? first_bin(s, depth) : 0;
			continue;
		}
		if (depth == nr)
			keep_if_valid(s);
		if (!depth)
			break;
		take_back(s, &s->items[--depth]);
		from = s->items[depth].bin + 1;
	}
	s->best->is_fewest = s->best->nr_bins == bound || nr <= PACK_LONG_LIST;
}

static int compare_bins(const void *left, const void *right)
{
	const struct bundle *a = left, *b = right;

	return ORDER(a->members[0], b->members[0]);
}

int pack_search(const struct pack_problem *problem, struct pack_solution *solution)
{
	const size_t nr = problem->nr_units;
	struct search s = {
		.problem = problem,
		.best = solution,
		.items = calloc(nr, sizeof(*s.items)),
		.bins = calloc(nr, sizeof(*s.bins)),
	};
	int ret = -1;

	*solution = (struct pack_solution){ .bins = calloc(nr, sizeof(*solution->bins)) };
	if (s.items && s.bins && solution->bins) {
		for (size_t i = 0; i < nr; i++)
			s.items[i] = describe_unit(problem, &problem->units[i]);
		qsort(s.items, nr, sizeof(*s.items), compare_items);
		explore(&s);
		qsort(solution->bins, solution->nr_bins, sizeof(*solution->bins), compare_bins);
		ret = 0;
	}
	free(s.items);
	free(s.bins);
	return ret;
}
