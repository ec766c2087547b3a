// SPDX-License-Identifier: GPL-2.0
/* Compiles a metric for the core types that it is meant for, and adds it to the list. */
#include <stdlib.h>

#include "inputs.h"
#include "machine.h"

#define ALL_PMUS (-1)

/* What has_event() needs to know */
struct event_query {
	struct metric_list *list;
	unsigned int pmu;
};

static void drop_uses(struct metric_list *list)
{
	while (list->nr)
		metric_use_free(&list->uses[--list->nr]);
}

void metric_list_free(struct metric_list *list)
{
	drop_uses(list);
	for (size_t i = 0; i < ARRAY_SIZE(list->defs); i++)
		metric_definitions_free(&list->defs[i]);
	free(list->uses);
	list->uses = NULL;
}

void metric_list_clear(struct metric_list *list)
{
	drop_uses(list);
	list_rewind(list->events, NULL, &(struct list_mark){});
}

int metric_list_load(struct metric_list *list, struct pmcctl_error *err)
{
	const struct target *target = list->events->target;

	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		list->defs[pmu].pmu = &target->pmus[pmu];
		if (metric_definitions_load(&list->defs[pmu], list->events->catalog_dir, err))
			return -1;
	}
	return 0;
}

int metric_list_load_described(struct metric_list *list, struct pmcctl_error *err)
{
	if (metric_list_load(list, err))
		return -1;
	for (unsigned int pmu = 0; pmu < list->events->target->nr_pmus; pmu++)
		metric_definitions_describe(&list->defs[pmu]);
	return 0;
}

const struct metric_use *metric_list_find(const struct metric_list *list,
					  const struct metric *metric, unsigned int pmu,
					  const char *modifiers)
{
	for (const struct metric_use *use = list->uses; use < list->uses + list->nr; use++) {
		if ((use->pmu == ALL_PMUS || use->pmu == (int)pmu) &&
		    use->metric->source == metric->source &&
		    !strcasecmp(use->metric->name, metric->name) &&
		    !strcmp(use->modifiers, modifiers))
			return use;
	}
	return NULL;
}

static bool has_event(const struct formula_context *context, const char *event)
{
	const struct event_query *query = context->data;
	const struct catalog *catalog = query->list->events->catalogs[query->pmu];

	return input_is_listed(catalog, event) && input_can_be_counted(query->list, event);
}

/*
 * Our own formulas name only listed events. Those of others may name whatever -e
 * takes, and the parser judges that; but not an event of another core type alone.
 */
static int check_listed(struct metric_list *list, const struct metric_use *use, unsigned int pmu,
			struct pmcctl_error *err)
{
	const struct target *target = list->events->target;

	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		const char *input = use->formula.inputs[i];
		bool lacks = use->metric->source == METRIC_OWN;

		if (input_is_listed(list->events->catalogs[pmu], input))
			continue;
		for (unsigned int other = 0; other < target->nr_pmus; other++)
			lacks |= input_is_listed(list->events->catalogs[other], input);
		if (lacks)
			return error_set(err, PMCMOD_REASON_UNSUPPORTED, "%s has no event %s",
					 target->pmus[pmu].title, input);
	}
	return 0;
}

/*
 * A formula of constants and times needs an event, for the time that its scope was
 * enabled. A LIKWID group may have no counter to spare, and takes the first event.
 */
static const char *clock_event(const struct metric_list *list, const struct metric *metric)
{
	return metric->is_likwid && list->events->nr_tags ? "$0" : "instructions";
}

/* Fills all of @use but its label and the values of its tags. The caller frees it in any case. */
static int compile_use(struct metric_list *list, const struct metric_request *request,
		       unsigned int pmu, bool smt, struct metric_use *use, struct pmcctl_error *err)
{
	const struct pmc_pmu *hw = &list->events->target->pmus[pmu].hw;
	struct event_query query = { list, pmu };
	struct formula_context context = {
		.defs = &list->defs[pmu],
		.smt = smt,
		.counts_cpus = !(list->plan_flags & PMC_PLAN_PER_TASK),
		.has_pmem = metric_is_vendors(request->metrics[pmu]) && machine_has_pmem(),
		.has_event = has_event,
		.data = &query,
	};

	context.core_wide =
		!smt || (context.counts_cpus && !list->some_cpus && hw->env == PMCMOD_ENV_METAL);
	*use = (struct metric_use){ .metric = request->metrics[pmu], .pmu = (int)pmu };
	snprintf(use->modifiers, sizeof(use->modifiers), "%s", request->modifiers);
	if (formula_compile(&context, use->metric, &use->formula, err) ||
	    check_listed(list, use, pmu, err))
		return -1;
	if (use->metric->threshold && !list->no_thresholds &&
	    formula_compile_threshold(&context, use->metric, &use->threshold, err))
		return -1;
	if (!use->formula.nr_inputs &&
	    formula_add_input(&use->formula, clock_event(list, use->metric), err) < 0)
		return -1;
	use->tags = calloc(use->formula.nr_inputs, sizeof(*use->tags));
	return use->tags ? 0 : error_nomem(err);
}

static bool has_smt(const struct metric_list *list, unsigned int pmu)
{
	return list->events->target->pmus[pmu].hw.features & PMCMOD_FEATURE_SMT;
}

static unsigned int count_shares(const struct metric_definitions *defs, const struct metric *metric)
{
	unsigned int nr = 0;

	for (size_t i = 0; metric->shares && i < defs->nr; i++) {
		const struct metric *other = defs->metrics[i];

		nr += other->shares == metric->shares && metric_is_current(defs, other);
	}
	return nr;
}

static void set_label(const struct metric_list *list, struct metric_use *use)
{
	const struct target *target = list->events->target;

	if (use->pmu != ALL_PMUS && target->nr_pmus > 1)
		snprintf(use->label, sizeof(use->label), "%s/%s/%s", target->pmus[use->pmu].name,
			 use->metric->name, use->modifiers);
	else
		snprintf(use->label, sizeof(use->label), "%s%s%s", use->metric->name,
			 *use->modifiers ? ":" : "", use->modifiers);
}

static const struct metric_use *find_label(const struct metric_list *list, const char *label)
{
	for (size_t i = 0; i < list->nr; i++) {
		if (!strcmp(list->uses[i].label, label))
			return &list->uses[i];
	}
	return NULL;
}

/*
 * Moves @use into the list, unless it is there already, or is implied and would need an
 * event that is not being counted.
 */
static int append_use(struct metric_list *list, struct metric_use *use, bool implied,
		      struct notes *notes, struct pmcctl_error *err)
{
	const struct metric_use *existing;
	struct metric_use *uses;

	if (list->events->target->nr_pmus == 1)
		use->pmu = ALL_PMUS;
	set_label(list, use);
	existing = find_label(list, use->label);
	if (existing && !implied && use->metric->source == METRIC_USER &&
	    existing->metric->source != METRIC_USER)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "a built-in metric of this name is being measured already");
	if (existing || (implied && !inputs_find(list, use)))
		return 0;
	uses = reallocarray(list->uses, list->nr + 1, sizeof(*uses));
	if (!uses)
		return error_nomem(err);
	list->uses = uses;
	if (!implied && inputs_place(list, use, notes, err)) {
		/* The user has mistyped nothing, and may be able to import the event. */
		if (err->reason == PMCMOD_REASON_UNKNOWN_EVENT && metric_is_vendors(use->metric))
			err->reason = PMCMOD_REASON_UNSUPPORTED;
		return -1;
	}
	use->level_size = count_shares(&list->defs[use->pmu < 0 ? 0 : use->pmu], use->metric);
	uses[list->nr++] = *use;
	*use = (struct metric_use){};
	return 0;
}

static int add_with_smt(struct metric_list *list, const struct metric_request *request,
			unsigned int pmu, bool smt, struct notes *notes, struct pmcctl_error *err)
{
	struct metric_use use;
	int ret = compile_use(list, request, pmu, smt, &use, err);

	if (smt != has_smt(list, pmu))
		use.formula.flags |= COUNT_APPROXIMATE;
	if (!ret)
		ret = append_use(list, &use, request->implied, notes, err);
	metric_use_free(&use);
	return ret;
}

/*
 * On older cores, the formula for SMT needs AnyThread, which a guest may not set. The
 * formula without SMT is then used as an approximation.
 */
static int add_for_core_type(struct metric_list *list, const struct metric_request *request,
			     unsigned int pmu, struct notes *notes, struct pmcctl_error *err)
{
	if (!add_with_smt(list, request, pmu, has_smt(list, pmu), notes, err))
		return 0;
	if (!has_smt(list, pmu) || err->reason != PMCMOD_REASON_HYPERVISOR_ONLY)
		return -1;
	return add_with_smt(list, request, pmu, false, notes, err);
}

/* Whether every core type has the same formula. A vendor's thresholds are for one type alone. */
static bool compile_for_all(struct metric_list *list, const struct metric_request *request,
			    struct metric_use *use)
{
	struct pmcctl_error ignored;
	bool same = true;

	*use = (struct metric_use){};
	for (unsigned int pmu = 0; same && pmu < list->events->target->nr_pmus; pmu++) {
		const struct metric *metric = request->metrics[pmu];
		struct metric_use other = {};
		struct metric_use *compiled = pmu ? &other : use;

		if (!metric || metric_is_vendors(metric))
			return false;
		same = !compile_use(list, request, pmu, has_smt(list, pmu), compiled, &ignored);
		if (same && pmu)
			same = formula_equal(&use->formula, &other.formula);
		metric_use_free(&other);
	}
	use->pmu = ALL_PMUS;
	return same && use->metric;
}

static int add_for_each(struct metric_list *list, const struct metric_request *request,
			struct notes *notes, struct pmcctl_error *err)
{
	const struct target *target = list->events->target;
	const char *name = NULL;
	u32 lacking = 0;

	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		if (!request->metrics[pmu])
			continue;
		if (!add_for_core_type(list, request, pmu, notes, err))
			name = request->metrics[pmu]->name;
		else if (err->reason == PMCMOD_REASON_UNSUPPORTED)
			lacking |= BIT(pmu);
		else
			return -1;
	}
	if (!name)
		return -1;
	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		if (lacking & BIT(pmu))
			notes_add(notes, "%s: %s has no formula for it, so its CPUs are left out",
				  name, target->pmus[pmu].name);
	}
	return 0;
}

int metric_list_add(struct metric_list *list, const struct metric_request *request,
		    struct notes *notes, struct pmcctl_error *err)
{
	const struct target *target = list->events->target;
	struct metric_use use;
	int ret = 0;

	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		if (!event_list_catalog(list->events, pmu, err))
			return -1;
	}
	if (target->nr_pmus == 1 && !request->implied)
		return add_for_core_type(list, request, 0, notes, err);
	if (compile_for_all(list, request, &use))
		ret = append_use(list, &use, request->implied, notes, err);
	else if (!request->implied)
		ret = add_for_each(list, request, notes, err);
	metric_use_free(&use);
	return ret;
}
