// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/param.h>

#include "base/textbuf.h"
#include "search.h"

#define NAMES_LEN (PMCCTL_TEXT_LEN / 2)

static const struct target_pmu *pmu_of(const struct pack_problem *problem)
{
	return &problem->list->target->pmus[problem->pmu];
}

static const struct event *member(const struct pack_problem *problem, const struct bundle *bundle,
				  unsigned int index)
{
	return &problem->list->events[bundle->members[index]];
}

static void add_names(struct textbuf *out, const struct pack_problem *problem,
		      const struct bundle *bundle, u32 which, const char *separator)
{
	const char *before = "";

	for (unsigned int i = 0; i < bundle->nr; i++) {
		if (!(which & BIT(i)))
			continue;
		textbuf_add(out, "%s%s", before, member(problem, bundle, i)->input);
		before = separator;
	}
}

/* Returns 0 if @bundle has a plan; otherwise says why not, naming the events at fault. */
static int plan_or_refuse(const struct pack_problem *problem, const struct bundle *bundle,
			  u32 flags, struct pmc_plan *plan, struct pmcctl_error *err)
{
	struct pmc_event hw[PMCMOD_MAX_SET_EVENTS];
	struct pmc_refusal refusal;
	char buf[NAMES_LEN];
	struct textbuf names = textbuf_init(buf, sizeof(buf));

	if (bundle_plan(problem, bundle, flags, hw, plan, &refusal))
		return 0;
	error_format_refusal(err, &pmu_of(problem)->hw, hw, &refusal);
	if (!refusal.involved)
		return -1;
	add_names(&names, problem, bundle, refusal.involved, ", ");
	if (problem->list->target->nr_pmus > 1)
		textbuf_add(&names, " on %s", pmu_of(problem)->name);
	return error_context(err, "%s", buf);
}

/* Returns the unit of @event's group, or a new one. @last_group is the highest group so far. */
static struct bundle *unit_for(struct pack_problem *problem, const struct event *event,
			       unsigned int last_group)
{
	const bool maybe_known = event->group && event->group <= last_group;

	/* A group's events usually follow each other, so look from the end. */
	for (size_t i = problem->nr_units; maybe_known && i--;) {
		if (member(problem, &problem->units[i], 0)->group == event->group)
			return &problem->units[i];
	}
	return &problem->units[problem->nr_units++];
}

static int collect_units(struct pack_problem *problem, struct pmcctl_error *err)
{
	unsigned int last_group = 0;

	for (size_t i = 0; i < problem->list->nr; i++) {
		const struct event *event = &problem->list->events[i];
		struct bundle *unit;

		if (event->pmu != problem->pmu)
			continue;
		unit = unit_for(problem, event, last_group);
		last_group = MAX(last_group, event->group);
		if (unit->nr == PMCMOD_MAX_SET_EVENTS) {
			error_format(err, PMCMOD_REASON_CONFLICT,
				     "%s: its group has more events than there are counters",
				     event->input);
			return error_hint(err, "Split the group.");
		}
		unit->members[unit->nr++] = i;
	}
	return 0;
}

static void suggest_sets(const struct pack_problem *problem, const struct pack_solution *solution,
			 const char *lead, struct pmcctl_error *err)
{
	struct textbuf hint = textbuf_init(err->hint, sizeof(err->hint));

	textbuf_add(&hint, "%s", lead);
	textbuf_add(&hint,
		    solution->is_fewest ? "The fewest sets that would do are %zu:"
					: "%zu sets would do:",
		    solution->nr_bins);
	for (size_t i = 0; i < solution->nr_bins; i++) {
		char buf[PMCCTL_TEXT_LEN];
		struct textbuf set = textbuf_init(buf, sizeof(buf));

		add_names(&set, problem, &solution->bins[i], ~0U, ",");
		/* Half a set would be wrong advice. */
		if (hint.len + set.len + sizeof(" {} ...") > hint.size) {
			textbuf_add(&hint, " ...");
			break;
		}
		textbuf_add(&hint, " {%s}", buf);
	}
}

static void suggest_split(const struct pack_problem *problem, const struct bundle *group,
			  struct pmcctl_error *err)
{
	static const char advice[] = "A group's events must count together: split the group. ";
	struct bundle units[PMCMOD_MAX_SET_EVENTS];
	struct pack_problem apart = *problem;
	struct pack_solution solution;

	error_format_hint(err, "%.*s", (int)strlen(advice) - 1, advice);
	for (unsigned int i = 0; i < group->nr; i++)
		units[i] = (struct bundle){ .nr = 1, .members = { group->members[i] } };
	apart.units = units;
	apart.nr_units = group->nr;
	for (unsigned int i = 0; i < group->nr; i++) {
		struct pmcctl_error alone;
		struct pmc_plan plan;

		if (plan_or_refuse(&apart, &units[i], PMC_PLAN_PARTIAL, &plan, &alone))
			return;
	}
	if (pack_search(&apart, &solution))
		memory_note_failure();
	else if (solution.nr_bins)
		suggest_sets(&apart, &solution, advice, err);
	free(solution.bins);
}

static int check_units(const struct pack_problem *problem, struct pmcctl_error *err)
{
	struct pmc_plan plan;

	for (size_t i = 0; i < problem->nr_units; i++) {
		if (!plan_or_refuse(problem, &problem->units[i], PMC_PLAN_PARTIAL, &plan, err))
			continue;
		if (err->reason == PMCMOD_REASON_CONFLICT && problem->units[i].nr > 1)
			suggest_split(problem, &problem->units[i], err);
		return -1;
	}
	return 0;
}

/* Fills @all with as many of the core type's events as a set holds. Returns whether that is all. */
static bool take_all(const struct pack_problem *problem, struct bundle *all)
{
	all->nr = 0;
	for (size_t i = 0; i < problem->list->nr; i++) {
		if (problem->list->events[i].pmu != problem->pmu)
			continue;
		if (all->nr == PMCMOD_MAX_SET_EVENTS)
			return false;
		all->members[all->nr++] = i;
	}
	return true;
}

static struct pmc_reg core_reg_of(const struct pack_problem *problem, const struct bundle *unit)
{
	struct pmc_event hw[PMCMOD_MAX_SET_EVENTS];
	struct pmc_plan plan;

	bundle_plan(problem, unit, PMC_PLAN_PARTIAL, hw, &plan, NULL);
	return plan.core;
}

static int refuse_core_reg(const struct pack_problem *problem, const struct bundle *unit,
			   struct pmcctl_error *err)
{
	const struct pmc_reg wanted = core_reg_of(problem, unit);
	const struct bundle *other = problem->units;
	char buf[NAMES_LEN];
	struct textbuf names = textbuf_init(buf, sizeof(buf));

	for (struct pmc_reg core = core_reg_of(problem, other); core_regs_agree(&core, &wanted);)
		core = core_reg_of(problem, ++other);
	add_names(&names, problem, other, ~0U, ", ");
	textbuf_add(&names, ", ");
	add_names(&names, problem, unit, ~0U, ", ");
	error_format(
		err, PMCMOD_REASON_CONFLICT,
		"%s: they disagree on the L2/L3 selector in MMCRC, which a core's threads share and so cannot take turns",
		buf);
	return error_hint(err, "Count them in separate runs, as 'pmcctl stat --passes' does.");
}

/* Sets that take turns must agree on MMCRC, since a core's threads share that register. */
static int merge_core_regs(struct pack_problem *problem, struct pmcctl_error *err)
{
	for (size_t i = 0; i < problem->nr_units; i++) {
		const struct pmc_reg core = core_reg_of(problem, &problem->units[i]);

		if (!core_regs_agree(&core, &problem->core))
			return refuse_core_reg(problem, &problem->units[i], err);
		problem->core.value |= core.value;
		problem->core.mask |= core.mask;
	}
	return 0;
}

static void add_warnings(const struct pack_problem *problem, const struct bundle *bin,
			 const struct pmc_plan *plan, struct notes *notes)
{
	for (unsigned int i = 0; i < bin->nr; i++) {
		const struct event *event = member(problem, bin, i);
		const u64 others = plan->counters & ~BIT_ULL(plan->slots[i].counter);
		unsigned int bit;

		pmc_for_each_bit(bit, plan->slots[i].warnings)
			notes_add(notes, "%s: %s", event->input,
				  pmc_warning_text(&problem->list->target->pmus[problem->pmu].hw,
						   BIT(bit)));
		if (event->catalog_flags & CATALOG_TAKEN_ALONE && others & PMC_GENERAL_COUNTERS)
			notes_add(
				notes,
				"%s: Intel marks it TakenAlone, but other events are on general counters beside it",
				event->input);
	}
}

static int add_sets(const struct pack_problem *problem, const struct bundle *bins, size_t nr,
		    struct packing *packing, struct notes *notes, struct pmcctl_error *err)
{
	struct event_set *sets = reallocarray(packing->sets, packing->nr + nr, sizeof(*sets));

	if (!sets)
		return error_nomem(err);
	packing->sets = sets;
	for (size_t i = 0; i < nr; i++) {
		struct event_set *set = &sets[packing->nr++];

		*set = (struct event_set){ .pmu = problem->pmu, .nr = bins[i].nr };
		memcpy(set->members, bins[i].members, set->nr * sizeof(*set->members));
		if (plan_or_refuse(problem, &bins[i], 0, &set->plan, err))
			return -1;
		add_warnings(problem, &bins[i], &set->plan, notes);
	}
	return 0;
}

/* Fills @err, and returns -1, unless all events of the core type fit in one set. */
static int try_one_set(const struct pack_problem *problem, struct bundle *all,
		       struct pmcctl_error *err)
{
	const bool complete = take_all(problem, all);
	struct pmc_plan plan;

	if (plan_or_refuse(problem, all, 0, &plan, err))
		return -1;
	if (!complete)
		return error_set(err, PMCMOD_REASON_CONFLICT, "a set holds at most %d events",
				 PMCMOD_MAX_SET_EVENTS);
	return 0;
}

static int pack_core_type(struct pack_problem *problem, enum pack_mode mode,
			  struct packing *packing, struct notes *notes, struct pmcctl_error *err)
{
	struct pack_solution solution;
	struct pmcctl_error conflict;
	struct pmc_plan plan;
	struct bundle all;
	int ret = -1;

	if (collect_units(problem, err) || check_units(problem, err))
		return -1;
	if (!problem->nr_units)
		return 0;
	if (!try_one_set(problem, &all, &conflict))
		return add_sets(problem, &all, 1, packing, notes, err);
	if (mode == PACK_ROTATING && merge_core_regs(problem, err))
		return -1;

	*err = conflict;
	if (pack_search(problem, &solution))
		ret = error_nomem(err);
	else if (!solution.nr_bins && solution.unpartnered.nr)
		plan_or_refuse(problem, &solution.unpartnered, 0, &plan, err);
	else if (solution.nr_bins && mode == PACK_ONE_SET)
		suggest_sets(problem, &solution, "", err);
	else if (solution.nr_bins)
		ret = add_sets(problem, solution.bins, solution.nr_bins, packing, notes, err);
	free(solution.bins);
	return ret;
}

static int check_session_limits(const struct event_list *list, const struct packing *packing,
				struct pmcctl_error *err)
{
	if (list->nr <= PMCMOD_MAX_SESSION_EVENTS && packing->nr <= PMCMOD_MAX_SETS)
		return 0;
	error_format(
		err, PMCMOD_REASON_CONFLICT,
		"these are %zu events in %zu sets, and a session holds at most %d events in %d sets",
		list->nr, packing->nr, PMCMOD_MAX_SESSION_EVENTS, PMCMOD_MAX_SETS);
	return error_hint(err, "Count fewer events at a time, or use 'pmcctl stat --passes'.");
}

int pack_events(const struct event_list *list, enum pack_mode mode, u32 plan_flags,
		struct packing *packing, struct notes *notes, struct pmcctl_error *err)
{
	int ret = 0;

	*packing = (struct packing){};
	if (!list->nr)
		return error_set(err, PMCMOD_REASON_INVALID, "there are no events to count");
	for (unsigned int pmu = 0; pmu < list->target->nr_pmus && !ret; pmu++) {
		struct pack_problem problem = {
			.list = list,
			.pmu = pmu,
			.flags = plan_flags,
			.units = calloc(list->nr, sizeof(*problem.units)),
		};

		ret = problem.units ? pack_core_type(&problem, mode, packing, notes, err)
				    : error_nomem(err);
		free(problem.units);
	}
	if (!ret && mode == PACK_ROTATING)
		ret = check_session_limits(list, packing, err);
	if (ret)
		packing_free(packing);
	return ret;
}

void packing_free(struct packing *packing)
{
	free(packing->sets);
	*packing = (struct packing){};
}
