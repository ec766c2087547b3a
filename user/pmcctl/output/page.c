// SPDX-License-Identifier: GPL-2.0
/* The format for people: a title, the table or the trees, and the footnotes. */
#include "table.h"
#include "tree.h"

#define CLEAR_SCREEN "\033[H\033[2J"

static void print_footnotes(FILE *out, const struct output *output, size_t first)
{
	for (size_t i = first; i < output->footnotes.nr; i++) {
		fprintf(out, "%s  [%zu] ", i == first ? "\n" : "", i + 1);
		cli_print_text(out, 0, output->footnotes.lines[i]);
		fputc('\n', out);
	}
}

void print_table(FILE *out, struct output *output, const struct results *results, const char *title)
{
	const bool clears = output->clears_screen && !output->is_summary;
	const bool is_headed = !output->nr_shown || clears || !output->interval_ms;
	size_t nr_printed;

	if (clears) {
		fputs(CLEAR_SCREEN, out);
		notes_free(&output->footnotes);
	} else if (output->nr_shown && !output->interval_ms && !results->marker) {
		fputc('\n', out);
	}
	nr_printed = output->footnotes.nr;

	if (is_headed && !results->marker) {
		cli_print_text(out, 0, title);
		fprintf(out, " (%s%s):\n%s", results_are_emulated(results) ? "emulated " : "",
			results->target->pmus[0].title, results->first ? "\n" : "");
	}
	if (output->metrics_only) {
		table_print_columns(out, output, results, is_headed);
	} else if (output->tree) {
		tree_print(out, output, output->tree, results->target);
	} else {
		table_print_rows(out, output, results);
		print_trees(out, output, results);
	}
	print_footnotes(out, output, nr_printed);
}
