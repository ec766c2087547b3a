// SPDX-License-Identifier: GPL-2.0
/* The table of --metric-only. */
#include <sys/param.h>

#include "table.h"

#define LEAST_WIDTH 12
#define TIME_WIDTH  10
#define MARK_WIDTH  4

struct widths {
	int group;
	int cgroup;
};

static int width_of(const struct subject *subject)
{
	return MAX((int)strlen(subject->label), LEAST_WIDTH);
}

static void print_place(FILE *out, const struct widths *widths, const char *group,
			const char *cgroup)
{
	cli_print_text(out, -widths->group, group);
	cli_print_text(out, -widths->cgroup, cgroup ?: "");
}

static void print_heading(FILE *out, const struct output *output, const struct results *results,
			  const struct widths *widths)
{
	int gap = 2;

	if (output->interval_ms)
		fprintf(out, "%*s ", TIME_WIDTH, "time");
	print_place(out, widths, "", "");
	results_for_each_column(i, results) {
		cli_print_text(out, gap + width_of(&results->subjects[i]),
			       results->subjects[i].label);
		gap = MARK_WIDTH + 1;
	}
	fputc('\n', out);
}

/*
 * Prints a footnote's mark after a value that has a flag or a note, since a column has no room
 * for the status. Returns the length of the mark.
 */
static int print_mark(FILE *out, struct output *output, const struct results *results,
		      const struct row *row)
{
	const char *note = row_note(results, row);
	char text[PMCCTL_TEXT_LEN];

	if (!note && !row->total.count.flags)
		return 0;
	snprintf(text, sizeof(text), "%s%s%s", count_status(&row->total.count), note ? ": " : "",
		 note ?: "");
	return fprintf(out, " [%zu]", table_footnote(output, text));
}

static void print_line(FILE *out, struct output *output, const struct results *results,
		       const struct row *place, const struct widths *widths)
{
	char number[TABLE_NUMBER_LEN];
	int gap = 2;

	if (output->interval_ms)
		fprintf(out, "%*.3f ", TIME_WIDTH, seconds(results->time_ns));
	print_place(out, widths, place->group->name, place->cgroup);
	results_for_each_column(i, results) {
		fprintf(out, " %*s", gap - 1 + width_of(&results->subjects[i]),
			table_number(output, &place[i], &place[i].total, number));
		gap = MARK_WIDTH + 1 - print_mark(out, output, results, &place[i]);
	}
	fputc('\n', out);
}

void table_print_columns(FILE *out, struct output *output, const struct results *results,
			 bool with_heading)
{
	struct widths widths = {};

	results_for_each_place(place, results) {
		widths.group = MAX(widths.group, (int)strlen(place->group->name));
		if (place->cgroup)
			widths.cgroup = MAX(widths.cgroup, (int)strlen(place->cgroup));
	}
	widths.group += widths.group && widths.cgroup;
	if (with_heading)
		print_heading(out, output, results, &widths);
	results_for_each_place(place, results)
		print_line(out, output, results, place, &widths);
}
