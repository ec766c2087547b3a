// SPDX-License-Identifier: GPL-2.0
/* The rows of a profile with their shares, margins and ratios, as a table and as JSON. */
#include <math.h>

#include "profile.h"

/* A normal variable is within so many standard deviations, 19 times in 20. */
#define Z95 1.96

#define COMM_WIDTH	 15
#define MAX_OBJECT_WIDTH 30

/* One event's figures in one row. Margins are in the unit of their value. */
struct cell {
	double percent, margin;
	double ratio, ratio_margin; /* to the first event, or NAN */
};

/*
 * The longer side of Wilson's interval, which unlike the normal one holds for few
 * samples. Samples with unequal periods tell as much as fewer with equal ones.
 */
static double share_margin(const struct sample_sum *part, const struct sample_sum *all)
{
	const double p = part->events / all->events, q = 1 - p;
	const double spread = q * q * part->squares + p * p * (all->squares - part->squares);
	const bool is_mixed = part->samples < all->samples && p * q > 0 && spread > 0;
	const double n = all->events * all->events * (is_mixed ? p * q / spread : 1 / all->squares);
	const double k = Z95 * Z95 / n;

	return (fabs(0.5 - p) * k + sqrt(k * p * q + k * k / 4)) / (1 + k);
}

static double relative_variance(const struct sample_sum *sum)
{
	return sum->squares / (sum->events * sum->events);
}

static struct cell cell_of(const struct profile *profile, const struct row *row, size_t column)
{
	const struct sample_sum *part = &row->sums[column], *all = &profile->totals[column];
	const struct sample_sum *first = &row->sums[0];
	struct cell cell = { .ratio = NAN, .ratio_margin = NAN };

	if (all->events > 0) {
		cell.percent = 100 * part->events / all->events;
		cell.margin = 100 * share_margin(part, all);
	}
	if (column && first->events > 0 && part->events > 0) {
		cell.ratio = part->events / first->events;
		cell.ratio_margin =
			Z95 * cell.ratio * sqrt(relative_variance(part) + relative_variance(first));
	}
	return cell;
}

static bool is_shown(const struct profile *profile, const struct row *row, double least)
{
	for (size_t i = 0; i < profile->accounts.nr; i++) {
		if (cell_of(profile, row, i).percent >= least)
			return true;
	}
	return false;
}

static int object_width(const struct profile *profile, double least)
{
	size_t width = strlen("Object");

	for (size_t i = 0; i < profile->rows.nr; i++) {
		const struct row *row = profile->rows.values[i];
		const size_t len = row->key.object ? strlen(object_short_name(row->key.object)) : 0;

		if (len > width && is_shown(profile, row, least))
			width = len;
	}
	return width < MAX_OBJECT_WIDTH ? (int)width : MAX_OBJECT_WIDTH;
}

/* The last column is not padded. */
static void print_names(FILE *out, u32 sort, int width, const char *comm, const char *object,
			const char *symbol)
{
	if (sort & (SORT_COMM | SORT_THREAD)) {
		fputs("  ", out);
		cli_print_text(out, sort & (SORT_OBJECT | SORT_SYMBOL) ? -COMM_WIDTH : 0, comm);
	}
	if (sort & (SORT_OBJECT | SORT_SYMBOL)) {
		fputs("  ", out);
		cli_print_text(out, sort & SORT_SYMBOL ? -width : 0, object);
	}
	if (sort & SORT_SYMBOL) {
		fputs("  ", out);
		cli_print_text(out, 0, symbol);
	}
	fputc('\n', out);
}

static void print_heading(const struct profile *profile, int width, FILE *out)
{
	const struct accounts *accounts = &profile->accounts;
	const u32 sort = profile->options->sort;

	for (size_t i = 1; i < accounts->nr; i++) {
		fprintf(out, "Share %zu is of ", i + 1);
		cli_print_text(out, 0, accounts->events[i].event);
		fputs(", and its ratio is to ", out);
		cli_print_text(out, 0, accounts->events[0].event);
		fputs(".\n", out);
	}
	fputs("\n  Share   Margin    Samples", out);
	for (size_t i = 1; i < accounts->nr; i++)
		fprintf(out, "  Share %zu   Margin      Ratio     Margin", i + 1);
	fprintf(out, "%s%s%s", sort & SORT_CPU ? "   CPU" : "", sort & SORT_PID ? "      PID" : "",
		sort & SORT_THREAD ? "      TID" : "");
	print_names(out, sort, width, "Command", "Object", "Symbol");
}

static void print_figures(const struct profile *profile, const struct row *row, FILE *out)
{
	for (size_t i = 0; i < profile->accounts.nr; i++) {
		const struct cell cell = cell_of(profile, row, i);

		fprintf(out, "%*.2f%%  +-%5.2f", i ? 8 : 6, cell.percent, cell.margin);
		if (!i)
			fprintf(out, " %10llu", row->sums[0].samples);
		else if (isnan(cell.ratio))
			fprintf(out, " %10s %10s", "-", "");
		else
			fprintf(out, " %#10.3g  +-%7.2g", cell.ratio, cell.ratio_margin);
	}
}

static void print_row(const struct profile *profile, const struct row *row, int width, FILE *out)
{
	const struct row_key *key = &row->key;
	const u32 sort = profile->options->sort;
	char why[16] = "";

	print_figures(profile, row, out);
	if (sort & SORT_CPU)
		fprintf(out, " %5d", (int)key->cpu);
	if (sort & SORT_PID)
		fprintf(out, " %8d", (int)key->pid);
	if (sort & SORT_THREAD)
		fprintf(out, " %8d", (int)key->tid);
	if (key->object)
		snprintf(why, sizeof(why), "[%s]", object_state_name(key->object));
	print_names(out, sort, width, key->comm, key->object ? object_short_name(key->object) : "",
		    key->symbol ? symbol_name(key->symbol) : why);
}

void rows_print(const struct profile *profile, double least, FILE *out)
{
	const int width = object_width(profile, least);

	if (profile->rows.nr)
		print_heading(profile, width, out);
	for (size_t i = 0; i < profile->rows.nr; i++) {
		if (is_shown(profile, profile->rows.values[i], least))
			print_row(profile, profile->rows.values[i], width, out);
	}
}

static json_t *cell_json(const struct profile *profile, const struct row *row, size_t column)
{
	const struct cell cell = cell_of(profile, row, column);
	json_t *object = json_pack(
		"{s:I, s:o, s:o}", "samples", (json_int_t)row->sums[column].samples, "percent",
		json_real_or_null(cell.percent), "margin", json_real_or_null(cell.margin));

	if (column) {
		json_object_set_new(object, "event",
				    json_text(profile->accounts.events[column].event));
		json_object_set_new(object, "ratio", json_real_or_null(cell.ratio));
		json_object_set_new(object, "ratio_margin", json_real_or_null(cell.ratio_margin));
	}
	return object;
}

static json_t *key_json(const struct row_key *key, u32 sort)
{
	json_t *object = json_object();

	if (sort & SORT_SYMBOL)
		json_object_set_new(
			object, "symbol",
			json_text(key->symbol ? symbol_name(key->symbol) : "[unknown]"));
	if ((sort & SORT_SYMBOL) && !key->symbol)
		json_object_set_new(object, "why", json_string(object_state_name(key->object)));
	if (key->object)
		json_object_set_new(object, "dso", json_text(key->object->name));
	if (key->comm)
		json_object_set_new(object, "comm", json_text(key->comm));
	if (sort & SORT_PID)
		json_object_set_new(object, "pid", json_integer((int)key->pid));
	if (sort & SORT_THREAD)
		json_object_set_new(object, "tid", json_integer((int)key->tid));
	if (sort & SORT_CPU)
		json_object_set_new(object, "cpu", json_integer((int)key->cpu));
	return object;
}

static json_t *row_json(const struct profile *profile, const struct row *row)
{
	json_t *object = key_json(&row->key, profile->options->sort), *others;

	json_object_update_new(object, cell_json(profile, row, 0));
	if (profile->accounts.nr == 1)
		return object;
	others = json_array();
	for (size_t i = 1; i < profile->accounts.nr; i++)
		json_array_append_new(others, cell_json(profile, row, i));
	json_object_set_new(object, "others", others);
	return object;
}

json_t *rows_json(const struct profile *profile, double least)
{
	json_t *rows = json_array();

	for (size_t i = 0; i < profile->rows.nr; i++) {
		if (is_shown(profile, profile->rows.values[i], least))
			json_array_append_new(rows, row_json(profile, profile->rows.values[i]));
	}
	return rows;
}
