// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "metric/tree.h"
#include "table.h"
#include "tree.h"

#define BAR_WIDTH    20
#define BRANCH_WIDTH 3
#define BOLD	     "\033[1m"
#define PLAIN	     "\033[0m"

static const struct glyphs {
	const char *branch, *last_branch, *trunk, *full, *empty;
} ascii = { "|- ", "`- ", "|  ", "#", "." }, unicode = { "├─ ", "└─ ", "│  ", "█", "·" };

struct tree_printer {
	FILE *out;
	struct output *output;
	const struct tree *tree;
	const struct glyphs *glyphs;
	int pmu;
	int name_width;
	/* For each depth, whether more siblings follow the node that is being printed */
	bool has_more[TREE_MAX_DEPTH + 1];
};

static bool same_place(const struct row *a, const struct row *b)
{
	return a->group == b->group && a->cgroup == b->cgroup;
}

static double find_whole(struct tree *tree, const struct row *first, int pmu)
{
	for (const struct row *row = first; row && same_place(row, first); row = row->next) {
		const struct metric_use *use = row->subject->use;

		if (!use || !use->metric->is_whole || use->pmu != pmu || *use->modifiers)
			continue;
		snprintf(tree->whole, sizeof(tree->whole), "%s", use->metric->name);
		return count_has_value(&row->total.count) ? row->total.value : NAN;
	}
	return NAN;
}

static void fill_node(struct tree_node *node, const struct results *results, const struct row *row)
{
	const struct metric_use *use = row->subject->use;
	const double value = count_has_value(&row->total.count) ? row->total.value : NAN;

	*node = (struct tree_node){
		.pmu = use->pmu,
		.depth = use->depth,
		.is_percent = metric_is_percent(use->metric),
		.value = value,
		.unscaled = value / use->metric->scale,
		.share = value,
		.count = row->total.count,
		.note = row_note(results, row),
		.verdict = row->verdict,
	};
	snprintf(node->name, sizeof(node->name), "%s", use->metric->name);
	snprintf(node->parent, sizeof(node->parent), "%s", use->metric->parent);
}

int tree_add_rows(struct tree *tree, const struct results *results, const struct row *first,
		  struct pmcctl_error *err)
{
	for (const struct row *row = first; row && same_place(row, first); row = row->next) {
		struct tree_node *node;

		if (!row->subject->use || !row->subject->use->depth)
			continue;
		node = reallocarray(tree->nodes, tree->nr + 1, sizeof(*node));
		if (!node)
			return error_nomem(err);
		tree->nodes = node;
		node += tree->nr++;
		fill_node(node, results, row);
		if (!node->is_percent)
			node->share *= 100 / find_whole(tree, first, node->pmu);
	}
	return 0;
}

void tree_free(struct tree *tree)
{
	free(tree->nodes);
	*tree = (struct tree){};
}

/* Returns the child of @parent after @prev, or the first. A NULL @parent stands for the root. */
static const struct tree_node *next_child(const struct tree *tree, int pmu,
					  const struct tree_node *parent,
					  const struct tree_node *prev)
{
	for (size_t i = prev ? prev - tree->nodes + 1 : 0; i < tree->nr; i++) {
		const struct tree_node *node = &tree->nodes[i];

		if (node->pmu == pmu && node->depth == (parent ? parent->depth : 0) + 1 &&
		    !strcasecmp(node->parent, parent ? parent->name : ""))
			return node;
	}
	return NULL;
}

const struct tree_node *tree_follow(const struct tree *tree, int pmu,
				    const struct tree_node *parent)
{
	const struct tree_node *node = NULL, *largest = NULL;

	while ((node = next_child(tree, pmu, parent, node))) {
		if (node->verdict == METRIC_OVER && (!largest || node->value > largest->value))
			largest = node;
	}
	return largest;
}

/*
 * The environment is read directly, because pmcctl never calls setlocale(), which would change
 * how its numbers are printed.
 */
static bool wants_unicode(void)
{
	static const char *const variables[] = { "LC_ALL", "LC_CTYPE", "LANG" };

	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		const char *locale = getenv(variables[i]);

		if (locale && *locale)
			return strcasestr(locale, "UTF-8") || strcasestr(locale, "UTF8");
	}
	return false;
}

static int indent_of(const struct tree_node *node)
{
	return BRANCH_WIDTH * ((int)node->depth - 1);
}

static void print_branches(const struct tree_printer *p, const struct tree_node *node)
{
	for (unsigned int depth = 2; depth < node->depth; depth++)
		fputs(p->has_more[depth] ? p->glyphs->trunk : "   ", p->out);
	if (node->depth > 1)
		fputs(p->has_more[node->depth] ? p->glyphs->branch : p->glyphs->last_branch,
		      p->out);
}

static void print_figures(const struct tree_printer *p, const struct tree_node *node)
{
	const double filled = round(node->share * BAR_WIDTH / 100);

	if (*p->tree->whole && isfinite(node->value))
		fprintf(p->out, " %9.4f", node->value);
	else if (*p->tree->whole)
		fprintf(p->out, " %9s", "-");
	if (isfinite(node->share))
		fprintf(p->out, " %7.2f%%  ", node->share);
	else
		fprintf(p->out, " %8s  ", "-");
	for (int i = 0; i < BAR_WIDTH; i++)
		fputs(i < filled ? p->glyphs->full : p->glyphs->empty, p->out);
}

static char node_mark(const struct tree_node *node, bool on_path)
{
	if (on_path)
		return '>';
	return node->verdict == METRIC_OVER ? '*' : ' ';
}

static void print_node(const struct tree_printer *p, const struct tree_node *node, bool on_path)
{
	const bool bold = on_path && table_wants_colour(p->output);

	fprintf(p->out, "%s%c ", bold ? BOLD : "", node_mark(node, on_path));
	print_branches(p, node);
	fprintf(p->out, "%-*s", p->name_width - indent_of(node), node->name);
	print_figures(p, node);
	fputs(bold ? PLAIN : "", p->out);
	table_print_status(p->out, p->output, &node->count, node->value);
	if (node->note)
		fprintf(p->out, " [%zu]", table_footnote(p->output, node->note));
	fputc('\n', p->out);
}

static void print_children(struct tree_printer *p, const struct tree_node *parent, bool on_path)
{
	const struct tree_node *followed = on_path ? tree_follow(p->tree, p->pmu, parent) : NULL;
	const struct tree_node *node = next_child(p->tree, p->pmu, parent, NULL), *next;

	for (; node; node = next) {
		next = next_child(p->tree, p->pmu, parent, node);
		p->has_more[node->depth] = next;
		print_node(p, node, node == followed);
		print_children(p, node, node == followed);
	}
}

void tree_print(FILE *out, struct output *output, const struct tree *tree,
		const struct target *target)
{
	struct tree_printer p = { out, output, tree,
				  .glyphs = wants_unicode() ? &unicode : &ascii };
	const char *gap = "";

	for (const struct tree_node *node = tree->nodes; node < tree->nodes + tree->nr; node++)
		p.name_width = MAX(p.name_width, indent_of(node) + (int)strlen(node->name));
	for (p.pmu = -1; p.pmu < (int)target->nr_pmus; p.pmu++) {
		if (!next_child(tree, p.pmu, NULL, NULL))
			continue;
		fprintf(out, "%sTop-down", gap);
		if (p.pmu >= 0)
			fprintf(out, " on %s", target->pmus[p.pmu].name);
		if (*tree->whole)
			fprintf(out, ", as parts of %s", tree->whole);
		fputs(" (* is over its threshold; > follows the largest of those):\n", out);
		print_children(&p, NULL, true);
		gap = "\n";
	}
}

static void print_place(FILE *out, const struct output *output, const struct results *results,
			const struct row *row)
{
	if (output->interval_ms)
		fprintf(out, "%.3f ", seconds(results->time_ns));
	cli_print_text(out, 0, row->group->name);
	if (row->cgroup) {
		fputs(*row->group->name ? " " : "", out);
		cli_print_text(out, 0, row->cgroup);
	}
	if (output->interval_ms || *row->group->name || row->cgroup)
		fputc('\n', out);
}

void print_trees(FILE *out, struct output *output, const struct results *results)
{
	const struct row *first = NULL;
	struct pmcctl_error ignored;
	bool printed = false;

	results_for_each(row, results)
		printed |= !row->subject->serves_tree;
	results_for_each(row, results) {
		struct tree tree = {};

		if (first && same_place(row, first))
			continue;
		first = row;
		/* A failed allocation is left to memory_check(). */
		if (!tree_add_rows(&tree, results, first, &ignored) && tree.nr) {
			fputs(printed || output->nr_shown ? "\n" : "", out);
			print_place(out, output, results, first);
			tree_print(out, output, &tree, results->target);
			printed = true;
		}
		tree_free(&tree);
	}
}
