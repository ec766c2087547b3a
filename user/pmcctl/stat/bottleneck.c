// SPDX-License-Identifier: GPL-2.0
#include "base/textbuf.h"
#include "bottleneck.h"

/* Gathers the flags of all nodes on the path to @last, since each of them decided its course. */
static struct count path_status(const struct tree *tree, const struct tree_node *last)
{
	const struct tree_node *node = NULL;
	struct count status = {};

	while (node != last && (node = tree_follow(tree, last->pmu, node)))
		status.flags |= node->count.flags;
	return status;
}

static void describe(const struct measurement *m, unsigned int pmu, struct notes *lines)
{
	const struct drill *drill = &m->drill;
	const struct tree_node *last = drill_last_node(drill, pmu);
	const struct count status = path_status(&drill->tree, last);
	char buf[2 * PMCCTL_TEXT_LEN];
	struct textbuf text = textbuf_init(buf, sizeof(buf));

	textbuf_add(&text, "The bottleneck");
	if (last->pmu >= 0)
		textbuf_add(&text, " on %s", m->target.pmus[last->pmu].name);
	textbuf_add(&text, " %s %s", drill->reached_end ? "is" : "lies within", last->name);
	if (isfinite(last->share))
		textbuf_add(&text, ", at %.1f%%", last->share);
	if (status.flags)
		textbuf_add(&text, ", by figures that are %s", count_status(&status));
	textbuf_add(&text, ". To find its code, sample %s.", drill->paths[pmu].sample);
	notes_add(lines, "%s", buf);
}

static bool has_verdict(const struct tree *tree)
{
	for (const struct tree_node *node = tree->nodes; node < tree->nodes + tree->nr; node++) {
		if (node->verdict != METRIC_UNDECIDED)
			return true;
	}
	return false;
}

void bottleneck_describe(const struct measurement *m, struct notes *lines)
{
	bool found = false;

	for (unsigned int pmu = 0; pmu < m->target.nr_pmus; pmu++) {
		if (!drill_last_node(&m->drill, pmu))
			continue;
		describe(m, pmu, lines);
		found = true;
	}
	if (found)
		return;
	if (has_verdict(&m->drill.tree))
		notes_add(lines,
			  "No bottleneck stands out. To see where the time goes, sample cycles.");
	else
		notes_add(lines,
			  "No bottleneck can be named, since level 1 lacks values or thresholds.");
}

static json_t *path_json(const struct measurement *m, unsigned int pmu)
{
	const struct drill *drill = &m->drill;
	const struct tree_node *last = drill_last_node(drill, pmu), *node = NULL;
	const struct count status = path_status(&drill->tree, last);
	json_t *path = json_array();

	while (node != last && (node = tree_follow(&drill->tree, last->pmu, node)))
		json_array_append_new(path, json_text(node->name));
	return json_pack("{s:o, s:s*, s:o, s:o, s:s, s:b, s:o}", "metric", json_text(last->name),
			 "core_type", last->pmu < 0 ? NULL : m->target.pmus[last->pmu].name, "path",
			 path, "percent", json_real_or_null(last->share), "status",
			 count_status(&status), "complete", drill->reached_end, "sample",
			 json_text(drill->paths[pmu].sample));
}

void bottleneck_add_json(const struct measurement *m, json_t *result)
{
	json_t *all = json_array();

	for (unsigned int pmu = 0; pmu < m->target.nr_pmus; pmu++) {
		if (drill_last_node(&m->drill, pmu))
			json_array_append_new(all, path_json(m, pmu));
	}
	json_object_set(result, "counts", m->drill.counts);
	json_object_set(result, "metrics", m->drill.metrics);
	json_object_set_new(result, "bottlenecks", all);
}
