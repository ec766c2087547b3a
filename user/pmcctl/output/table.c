// SPDX-License-Identifier: GPL-2.0
/* The format for people. */
#include <stdlib.h>

#include "output.h"

#define NUMBER_WIDTH	18
#define MAX_LABEL_WIDTH 56
#define SHARE_INDENT	2

#define CLEAR_SCREEN "\033[H\033[2J"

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
	bool colour;
};

static bool wants_colour(const struct output *output)
{
	const char *no_colour = getenv("NO_COLOR"), *term = getenv("TERM");

	return output->terminal && !(no_colour && *no_colour) && !(term && !strcmp(term, "dumb"));
}

static void widen(int *width, size_t len)
{
	if ((int)len > *width)
		*width = len < MAX_LABEL_WIDTH ? (int)len : MAX_LABEL_WIDTH;
}

static void print_number(const struct printer *p, const struct row *row,
			 const struct figure *figure)
{
	char digits[FIGURE_LEN], grouped[2 * FIGURE_LEN], *out = grouped;
	const size_t whole = strcspn(figure_text(row, figure, digits), ".");

	for (size_t i = 0; digits[i]; i++) {
		const bool follows_digit = i && digits[i - 1] != '-';

		if (follows_digit && i < whole && (whole - i) % 3 == 0 && !p->output->plain_numbers)
			*out++ = ',';
		*out++ = digits[i];
	}
	*out = '\0';
	if (*digits && row->subject->use && !strcmp(row->subject->use->metric->unit, "percent"))
		snprintf(grouped, sizeof(grouped), "%.2f%%", figure->value);
	fprintf(p->out, "%*s  ", NUMBER_WIDTH, *grouped ? grouped : "-");
}

static void print_margin(const struct printer *p, double percent)
{
	if (isnan(percent))
		fputs(", margin unknown", p->out);
	else
		fprintf(p->out, ", margin %.2f%%", percent);
}

static void print_status(const struct printer *p, const struct row *row,
			 const struct figure *figure)
{
	const struct count *count = &figure->count;

	fputs("  ", p->out);
	if (p->colour)
		fputs(!count->flags ? GREEN : count_has_value(count) ? YELLOW : RED, p->out);
	fputs(count_status(count), p->out);
	for (unsigned int i = 1; count_flag_name(count, i); i++)
		fprintf(p->out, ", %s", count_flag_name(count, i));
	if (p->colour)
		fputs(PLAIN, p->out);
	if (count->flags & COUNT_ESTIMATED)
		fprintf(p->out, " from %.1f%% of the time", figure_percent(figure));
	if (margin_applies(count))
		print_margin(p, figure_margin(row, figure));
}

static void print_line(const struct printer *p, const struct row *row, const struct figure *figure,
		       const char *label, int indent)
{
	if (p->output->interval_ms)
		fprintf(p->out, "%10.3f ", seconds(p->results->time_ns));
	cli_print_text(p->out, -p->group_width, row->group->name);
	print_number(p, row, figure);
	fprintf(p->out, "%*s", indent, "");
	cli_print_text(p->out, indent - p->label_width, label);
	if (p->cgroup_width) {
		fputs("  ", p->out);
		cli_print_text(p->out, -p->cgroup_width, row->cgroup ?: "");
	}
	print_status(p, row, figure);
}

static void print_mark(const struct printer *p, const char *note)
{
	struct notes *footnotes = &p->output->footnotes;

	notes_add(footnotes, "%s", note);
	for (size_t i = 0; i < footnotes->nr; i++) {
		if (!strcmp(footnotes->lines[i], note))
			fprintf(p->out, " [%zu]", i + 1);
	}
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
		print_mark(p, note);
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

void print_table(FILE *out, struct output *output, const struct results *results, const char *title)
{
	struct printer p = { out, output, results, .colour = wants_colour(output) };
	const bool clears = output->clears_screen && !output->is_summary;
	const struct row *last = NULL;
	size_t nr_printed;

	if (clears) {
		fputs(CLEAR_SCREEN, out);
		notes_free(&output->footnotes);
	} else if (output->nr_shown && !output->interval_ms && !results->marker) {
		fputc('\n', out);
	}
	nr_printed = output->footnotes.nr;

	results_for_each(row, results) {
		widen(&p.group_width, strlen(row->group->name));
		widen(&p.label_width, strlen(row->subject->label));
		widen(&p.cgroup_width, strlen(row->cgroup ?: ""));
		row_for_each_share(pmu, results, row)
			widen(&p.label_width,
			      SHARE_INDENT + strlen(results->target->pmus[pmu].name));
	}
	if (!results->marker && (!output->nr_shown || clears || !output->interval_ms)) {
		cli_print_text(out, 0, title);
		fprintf(out, " (%s%s):\n%s", results_are_emulated(results) ? "emulated " : "",
			results->target->pmus[0].title, results->first ? "\n" : "");
	}
	results_for_each(row, results) {
		if (last && starts_paragraph(last, row) && !output->interval_ms &&
		    !output->aggr_mode && !results->marker)
			fputc('\n', out);
		print_row(&p, row);
		last = row;
	}
	for (size_t i = nr_printed; i < output->footnotes.nr; i++) {
		fprintf(out, "%s  [%zu] ", i == nr_printed ? "\n" : "", i + 1);
		cli_print_text(out, 0, output->footnotes.lines[i]);
		fputc('\n', out);
	}
}
