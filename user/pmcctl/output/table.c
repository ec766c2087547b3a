// SPDX-License-Identifier: GPL-2.0
/* The table for people, with a line for each event and metric. */
#include <stdlib.h>

#include "table.h"

#define NUMBER_WIDTH	18
#define MAX_LABEL_WIDTH 56
#define SHARE_INDENT	2

#define RED    "\033[31m"
#define GREEN  "\033[32m"
#define YELLOW "\033[33m"
#define PLAIN  "\033[0m"

struct printer {
	FILE *out;
	struct output *output;
	const struct results *results;
	int group_width;
	int label_width;
	int cgroup_width;
};

bool table_wants_colour(const struct output *output)
{
	const char *no_colour = getenv("NO_COLOR"), *term = getenv("TERM");

	return output->terminal && !(no_colour && *no_colour) && !(term && !strcmp(term, "dumb"));
}

static void widen(int *width, size_t len)
{
	if ((int)len > *width)
		*width = len < MAX_LABEL_WIDTH ? (int)len : MAX_LABEL_WIDTH;
}

const char *table_number(const struct output *output, const struct row *row,
			 const struct figure *figure, char buf[TABLE_NUMBER_LEN])
{
	char digits[FIGURE_LEN], *out = buf;
	const size_t whole = strcspn(figure_text(row, figure, digits), ".");

	for (size_t i = 0; digits[i]; i++) {
		const bool follows_digit = i && digits[i - 1] != '-';

		if (follows_digit && i < whole && (whole - i) % 3 == 0 && !output->plain_numbers)
			*out++ = ',';
		*out++ = digits[i];
	}
	*out = '\0';
	if (*digits && row->subject->use && metric_is_percent(row->subject->use->metric))
		snprintf(buf, TABLE_NUMBER_LEN, "%.2f%%", figure->value);
	return *buf ? buf : "-";
}

static void print_margin(FILE *out, double percent)
{
	if (isnan(percent))
		fputs(", margin unknown", out);
	else
		fprintf(out, ", margin %.2f%%", percent);
}

static const char *status_colour(const struct count *count)
{
	if (!count->flags)
		return GREEN;
	return count_has_value(count) ? YELLOW : RED;
}

void table_print_status(FILE *out, const struct output *output, const struct count *count,
			double value)
{
	const bool colour = table_wants_colour(output);

	fputs("  ", out);
	if (colour)
		fputs(status_colour(count), out);
	fputs(count_status(count), out);
	for (unsigned int i = 1; count_flag_name(count, i); i++)
		fprintf(out, ", %s", count_flag_name(count, i));
	if (colour)
		fputs(PLAIN, out);
	if (count->flags & COUNT_ESTIMATED)
		fprintf(out, " from %.1f%% of the time",
			figure_percent(&(struct figure){ .count = *count }));
	if (margin_applies(count))
		print_margin(out, margin_percent(count, value));
}

static void print_line(const struct printer *p, const struct row *row, const struct figure *figure,
		       const char *label, int indent)
{
	char number[TABLE_NUMBER_LEN];

	if (p->output->interval_ms)
		fprintf(p->out, "%10.3f ", seconds(p->results->time_ns));
	cli_print_text(p->out, -p->group_width, row->group->name);
	fprintf(p->out, "%*s  ", NUMBER_WIDTH, table_number(p->output, row, figure, number));
	fprintf(p->out, "%*s", indent, "");
	cli_print_text(p->out, indent - p->label_width, label);
	if (p->cgroup_width) {
		fputs("  ", p->out);
		cli_print_text(p->out, -p->cgroup_width, row->cgroup ?: "");
	}
	table_print_status(p->out, p->output, &figure->count,
			   row->subject->use ? figure->value : (double)figure->count.value);
}

size_t table_footnote(struct output *output, const char *note)
{
	struct notes *footnotes = &output->footnotes;
	size_t index = 0;

	notes_add(footnotes, "%s", note);
	while (index < footnotes->nr && strcmp(footnotes->lines[index], note) != 0)
		index++;
	return index + 1;
}

static void print_row(const struct printer *p, const struct row *row)
{
	const char *note = row_note(p->results, row);
	const u64 *cost = row_marker_cost(p->results, row);

	print_line(p, row, &row->total, row->subject->label, 0);
	if (*row_unit(row)) {
		fputs("  (", p->out);
		cli_print_text(p->out, 0, row_unit(row));
		fputc(')', p->out);
	}
	if (row->spread.nr > 1 && count_has_value(&row->total.count))
		fprintf(p->out, "  (+- %.2f%%)", spread_error(&row->spread));
	if (cost && *cost)
		fprintf(p->out, "  (%llu from the markers)", *cost);
	if (row->verdict == METRIC_OVER)
		fputs("  (over its threshold)", p->out);
	if (note)
		fprintf(p->out, " [%zu]", table_footnote(p->output, note));
	fputc('\n', p->out);
	if (hweight64(row->pmus) < 2)
		return;
	row_for_each_share(pmu, p->results, row) {
		print_line(p, row, &row->shares[pmu], p->results->target->pmus[pmu].name,
			   SHARE_INDENT);
		fputc('\n', p->out);
	}
}

static bool starts_paragraph(const struct row *last, const struct row *row)
{
	if (row->cgroup || last->cgroup)
		return row->cgroup != last->cgroup;
	return row->subject->use && !last->subject->use;
}

void table_print_rows(FILE *out, struct output *output, const struct results *results)
{
	struct printer p = { .out = out, .output = output, .results = results };
	const struct row *last = NULL;

	results_for_each(row, results) {
		if (row->subject->serves_tree)
			continue;
		widen(&p.group_width, strlen(row->group->name));
		widen(&p.label_width, strlen(row->subject->label));
		widen(&p.cgroup_width, strlen(row->cgroup ?: ""));
		row_for_each_share(pmu, results, row)
			widen(&p.label_width,
			      SHARE_INDENT + strlen(results->target->pmus[pmu].name));
	}
	results_for_each(row, results) {
		if (row->subject->serves_tree)
			continue;
		if (last && starts_paragraph(last, row) && !output->interval_ms &&
		    !output->aggr_mode && !results->marker)
			fputc('\n', out);
		print_row(&p, row);
		last = row;
	}
}
