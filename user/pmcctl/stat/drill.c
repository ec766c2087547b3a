// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <strings.h>

#include "bottleneck.h"
#include "metric/tree.h"

void drill_free(struct drill *drill)
{
	tree_free(&drill->tree);
	json_decref(drill->counts);
	json_decref(drill->metrics);
}

/* A threshold names the node's ancestors, which earlier runs have measured. */
static double find_earlier(const void *data, int pmu, const char *name)
{
	const struct tree *tree = data;

	for (const struct tree_node *node = tree->nodes; node < tree->nodes + tree->nr; node++) {
		if (node->pmu == pmu && !strcasecmp(node->name, name))
			return node->unscaled;
	}
	return NAN;
}

static void choose_sample(struct measurement *m, const struct tree_node *node,
			  struct drill_path *path)
{
	struct metric_list *list = &m->passes.metrics;
	const char *event = "cycles";

	for (const struct metric_use *use = list->uses; use < list->uses + list->nr; use++) {
		if (use->depth && use->pmu == node->pmu && !strcmp(use->metric->name, node->name))
			event = metric_sample_event(list, use);
	}
	/*
	 * A node that is a remainder has no event of its own, so the path keeps its parent's,
	 * which says more than cycles.
	 */
	if (*path->sample && !strcmp(event, "cycles"))
		return;
	if (node->pmu >= 0 && !strpbrk(event, ":/"))
		snprintf(path->sample, sizeof(path->sample), "%s/%s/",
			 m->target.pmus[node->pmu].name, event);
	else
		snprintf(path->sample, sizeof(path->sample), "%s", event);
}

static void extend_path(struct measurement *m, unsigned int pmu)
{
	struct drill *drill = &m->drill;
	struct drill_path *path = &drill->paths[pmu];
	const struct tree_node *last = drill_last_node(drill, pmu), *next;

	if (path->has_ended)
		return;
	next = tree_follow(&drill->tree, last ? last->pmu : (int)pmu, last);
	/* The nodes that are for all core types have one path. */
	if (!next && !last && !pmu)
		next = tree_follow(&drill->tree, -1, NULL);
	path->has_ended = !next;
	if (!next)
		return;
	path->node = next - drill->tree.nodes + 1;
	choose_sample(m, next, path);
}

static void keep_json(struct drill *drill, const struct output *output,
		      const struct results *results)
{
	json_t *level = json_results(output, results);

	drill->counts = drill->counts ?: json_array();
	drill->metrics = drill->metrics ?: json_array();
	json_array_extend(drill->counts, json_object_get(level, "counts"));
	json_array_extend(drill->metrics, json_object_get(level, "metrics"));
	json_decref(level);
}

static int finish_level(struct measurement *m)
{
	struct results *results = &m->results;
	struct drill *drill = &m->drill;
	struct spread enabled = {};

	for (size_t i = 0; i < m->passes.nr; i++) {
		const struct times *times = &m->records[i].times;

		if (times->user_instructions.nr)
			spread_add(&drill->user_instructions, times->user_instructions.mean);
		if (!times->elapsed.nr)
			continue;
		spread_add(&drill->elapsed, times->elapsed.mean);
		spread_add(&enabled, times->enabled.mean);
	}
	results->elapsed_ns = llround(enabled.mean);
	results->find_earlier = find_earlier;
	results->earlier_data = &drill->tree;
	results_finish(results);
	drill->has_results = true;
	drill->depth++;
	if (tree_add_rows(&drill->tree, results, results->first, &m->cli->err))
		return -1;
	for (unsigned int pmu = 0; pmu < m->target.nr_pmus; pmu++)
		extend_path(m, pmu);
	if (m->options.output.format == OUTPUT_JSON)
		keep_json(drill, &m->options.output, results);
	return 0;
}

/*
 * Makes @next, which it takes over, the passes to run. With --csv and -x, the finished level's
 * rows are printed now, since they need nothing from later levels. Returns 1, or -1 on failure.
 */
static int start_level(struct measurement *m, struct passes *next)
{
	struct pass_record *records = calloc(next->nr, sizeof(*records));
	struct output *output = &m->options.output;
	int ret = records ? 0 : error_nomem(&m->cli->err);

	if (!ret && output_has_fields(output) && !m->options.quiet)
		ret = output_results(m->cli, output, &m->results, "", NULL);
	if (ret) {
		free(records);
		passes_free(next);
		return -1;
	}
	results_free(&m->results);
	m->results = (struct results){};
	m->drill.has_results = false;
	free(m->records);
	m->records = records;
	passes_replace(&m->passes, next);
	return 1;
}

int drill_down(struct measurement *m)
{
	struct drill *drill = &m->drill;
	struct passes next = {};
	struct tree_level level;
	int ret = 0;

	if (finish_level(m))
		return -1;
	level = (struct tree_level){ .depth = drill->depth + 1 };
	for (unsigned int pmu = 0; pmu < m->target.nr_pmus; pmu++) {
		if (!drill->paths[pmu].has_ended)
			level.parents[pmu] = drill_last_node(drill, pmu)->name;
	}
	if (level.depth <= (m->options.tree_depth ?: TREE_MAX_DEPTH))
		ret = passes_make_level(&next, m->cli, &m->options, &m->target, &level);
	if (!ret && next.metrics.nr)
		return start_level(m, &next);
	passes_free(&next);
	drill->reached_end = !ret;
	return ret;
}

int drill_end(struct measurement *m)
{
	/* A level has no results if its first session was refused. */
	if (!m->results.target)
		m->results = (struct results){ .target = &m->target, .session = &m->session };
	else if (!m->drill.has_results && finish_level(m))
		return -1;
	m->options.output.tree = &m->drill.tree;
	if (output_has_fields(&m->options.output))
		bottleneck_describe(m, &m->cli->notes);
	return 0;
}
