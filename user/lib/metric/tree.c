// SPDX-License-Identifier: GPL-2.0
#include <strings.h>

#include "inputs.h"
#include "tree.h"

/* The search for one core type's nodes */
struct walk {
	struct metric_list *list;
	unsigned int pmu;
	enum metric_source source;
	struct notes *notes;
	struct pmcctl_error *err;
};

static bool is_child(const struct metric_definitions *defs, const struct metric *metric,
		     enum metric_source source, const char *parent)
{
	return metric->source == source && metric->parent && !strcasecmp(metric->parent, parent) &&
	       metric_is_current(defs, metric);
}

/* The nodes of a tree must agree with each other, so one source gives them all. */
static bool choose_source(struct walk *walk)
{
	static const enum metric_source sources[] = { METRIC_USER, METRIC_LINUX, METRIC_IMPORTED,
						      METRIC_OWN };
	const struct metric_definitions *defs = &walk->list->defs[walk->pmu];

	for (size_t i = 0; i < ARRAY_SIZE(sources); i++) {
		walk->source = sources[i];
		for (size_t j = 0; j < defs->nr; j++) {
			if (is_child(defs, defs->metrics[j], walk->source, ""))
				return true;
		}
	}
	return false;
}

/* Returns the index of the metric's use, or -1. */
static long add(const struct walk *walk, const struct metric *metric)
{
	struct metric_request request = { .modifiers = "" };
	const struct metric_use *use;

	request.metrics[walk->pmu] = metric;
	if (metric_list_add(walk->list, &request, walk->notes, walk->err))
		return -1;
	use = metric_list_find(walk->list, metric, walk->pmu, "");
	if (use)
		return use - walk->list->uses;
	return error_set(walk->err, PMCMOD_REASON_CONFLICT,
			 "another metric of this name is being measured already");
}

/* Adds a metric that is not drawn, unless it is there already. The tree can do without it. */
static void add_helper(const struct walk *walk, const struct metric *metric)
{
	const size_t nr = walk->list->nr;

	if (add(walk, metric) >= 0 && walk->list->nr > nr)
		walk->list->uses[nr].serves_tree = true;
}

static bool is_ancestor(const struct walk *walk, const struct metric *node, const char *name)
{
	for (unsigned int depth = 0; node && node->parent && depth < TREE_MAX_DEPTH; depth++) {
		if (!strcasecmp(node->parent, name))
			return true;
		node = metric_find_in(&walk->list->defs[walk->pmu], walk->source, node->parent);
	}
	return false;
}

/* A threshold names the node's ancestors, whose values are known, and at times other metrics. */
static void add_threshold_inputs(const struct walk *walk, size_t index)
{
	for (u32 i = 0; i < walk->list->uses[index].threshold.nr_inputs; i++) {
		const struct metric_use *use = &walk->list->uses[index];
		const char *name = use->threshold.inputs[i];
		const struct metric *named =
			metric_find_in(&walk->list->defs[walk->pmu], walk->source, name);

		if (named && !is_ancestor(walk, use->metric, name))
			add_helper(walk, named);
	}
}

/* Adds the levels from @depth to @last. */
static int add_levels(const struct walk *walk, const char *parent, unsigned int depth,
		      unsigned int last)
{
	const struct metric_definitions *defs = &walk->list->defs[walk->pmu];

	for (size_t i = 0; depth <= last && i < defs->nr; i++) {
		const struct metric *metric = defs->metrics[i];
		long index;

		if (!is_child(defs, metric, walk->source, parent))
			continue;
		index = add(walk, metric);
		if (index < 0 && (walk->err->reason == PMCMOD_REASON_SYSTEM ||
				  walk->err->reason == PMCMOD_REASON_INVALID))
			return error_context(walk->err, "%s", metric->name);
		if (index < 0) {
			notes_add(walk->notes, "%s is left out: %s", metric->name,
				  walk->err->message);
			continue;
		}
		walk->list->uses[index].depth = depth;
		walk->list->uses[index].serves_tree = true;
		add_threshold_inputs(walk, index);
		if (add_levels(walk, metric->name, depth + 1, last))
			return -1;
	}
	return 0;
}

static int add_part(struct walk *walk, const char *parent, unsigned int depth, unsigned int last)
{
	const struct metric_definitions *defs = &walk->list->defs[walk->pmu];
	const size_t before = walk->list->nr;

	if (!choose_source(walk))
		return 0;
	if (add_levels(walk, parent, depth, last))
		return -1;
	for (size_t i = 0; walk->list->nr > before && i < defs->nr; i++) {
		if (defs->metrics[i]->is_whole && defs->metrics[i]->source == walk->source)
			add_helper(walk, defs->metrics[i]);
	}
	return 0;
}

int metric_list_add_children(struct metric_list *list, unsigned int pmu, const char *parent,
			     unsigned int depth, struct notes *notes, struct pmcctl_error *err)
{
	struct walk walk = { .list = list, .pmu = pmu, .notes = notes, .err = err };

	return metric_list_load(list, err) ?: add_part(&walk, parent, depth, depth);
}

static bool has_nodes(const struct metric_list *list, unsigned int pmu)
{
	for (const struct metric_use *use = list->uses; use < list->uses + list->nr; use++) {
		if (use->depth && (use->pmu < 0 || use->pmu == (int)pmu))
			return true;
	}
	return false;
}

int metric_list_add_tree(struct metric_list *list, unsigned int depth, struct notes *notes,
			 struct pmcctl_error *err)
{
	const struct target *target = list->events->target;
	u32 lacking = 0;

	if (metric_list_load(list, err))
		return -1;
	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		struct walk walk = { .list = list, .pmu = pmu, .notes = notes, .err = err };

		if (add_part(&walk, "", 1, depth))
			return -1;
		lacking |= has_nodes(list, pmu) ? 0 : BIT(pmu);
	}
	if (hweight64(lacking) == target->nr_pmus) {
		error_format(err, PMCMOD_REASON_UNSUPPORTED,
			     "there is no top-down tree that %s can count here",
			     target->pmus->title);
		return error_hint(err, "'pmcctl list metrics' shows the metrics of this CPU.");
	}
	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		if (lacking & BIT(pmu))
			notes_add(notes, "%s has no top-down tree, so its CPUs are left out",
				  target->pmus[pmu].name);
	}
	return 0;
}

/* The vendor's choice often needs a register that guests lack. The node's own events do not. */
const char *metric_sample_event(struct metric_list *list, const struct metric_use *use)
{
	if (!use->metric->sample)
		return "cycles";
	if (input_can_be_counted(list, use->metric->sample))
		return use->metric->sample;
	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		const char *input = use->formula.inputs[i];

		if (strchr(input, '.') && strstr(use->metric->formula, input) &&
		    !strcasestr(input, "TOPDOWN.SLOTS"))
			return input;
	}
	return "cycles";
}
