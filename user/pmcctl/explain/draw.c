// SPDX-License-Identifier: GPL-2.0
/* Draws an event code as a row of boxes, one for each run of bits with one meaning. */
#include <sys/param.h>

#include "explanation.h"
#include "target/fields.h"

#define INDENT	  "  "
#define MAX_WIDTH 76

enum row {
	ROW_BITS,
	ROW_NAME,
	ROW_BINARY,
	ROW_HEX,
	NR_ROWS
};

struct box {
	char rows[NR_ROWS][65];
	int width;
};

static const struct field *field_at(const struct pmc_pmu *pmu, unsigned int bit)
{
	const struct field *field;

	for_each_field(field, pmu) {
		if (field->mask >> bit & 1)
			break;
	}
	return field;
}

static void fill_box(struct box *box, const char *name, unsigned int high, unsigned int low,
		     u64 value)
{
	*box = (struct box){};
	snprintf(box->rows[ROW_BITS], sizeof(box->rows[0]), high == low ? "%u" : "%u:%u", high,
		 low);
	snprintf(box->rows[ROW_NAME], sizeof(box->rows[0]), "%s", name);
	for (unsigned int bit = low; bit <= high; bit++)
		box->rows[ROW_BINARY][high - bit] = value >> (bit - low) & 1 ? '1' : '0';
	if (high > low)
		snprintf(box->rows[ROW_HEX], sizeof(box->rows[0]), "0x%llx", value);
	for (enum row row = 0; row < NR_ROWS; row++)
		box->width = MAX(box->width, (int)strlen(box->rows[row]));
}

/*
 * Fills @boxes from the top bit down, and returns their number. The upper fields are rarely
 * used, so they get a box only when they are set.
 */
static size_t make_boxes(const struct pmc_pmu *pmu, u64 code, struct box boxes[64])
{
	const int common_bits = pmu->vendor == PMCMOD_VENDOR_POWER ? 24 : 32;
	size_t nr = 0;

	for (int high = 63, low; high >= 0; high = low - 1) {
		const struct field *field = field_at(pmu, high);
		u64 value;

		for (low = high; low && field_at(pmu, low - 1) == field;)
			low--;
		value = field_get(GENMASK_ULL(high, low), code);
		if (value || (field && low < common_bits))
			fill_box(&boxes[nr++], field ? field->name : "?", high, low, value);
	}
	return nr;
}

static void draw_rule(FILE *out, const struct box *boxes, size_t nr)
{
	fputs(INDENT "+", out);
	for (size_t i = 0; i < nr; i++) {
		for (int column = 0; column < boxes[i].width + 2; column++)
			fputc('-', out);
		fputc('+', out);
	}
	fputc('\n', out);
}

static void draw_boxes(FILE *out, const struct box *boxes, size_t nr)
{
	for (enum row row = 0; row < NR_ROWS; row++) {
		const char side = row == ROW_BITS ? ' ' : '|';

		fputs(INDENT, out);
		for (size_t i = 0; i < nr; i++)
			fprintf(out, "%s%c %*s", i ? " " : "", side, boxes[i].width,
				boxes[i].rows[row]);
		fputs(row == ROW_BITS ? "\n" : " |\n", out);
		if (row == ROW_BITS || row == NR_ROWS - 1)
			draw_rule(out, boxes, nr);
	}
}

void explain_draw(FILE *out, const struct pmc_pmu *pmu, u64 code)
{
	struct box boxes[64];
	const size_t nr = make_boxes(pmu, code, boxes);
	const struct field *field;

	for (size_t first = 0, end; first < nr; first = end) {
		int width = boxes[first].width + 4;

		for (end = first + 1; end < nr && width + boxes[end].width + 3 <= MAX_WIDTH; end++)
			width += boxes[end].width + 3;
		draw_boxes(out, boxes + first, end - first);
	}
	for_each_field(field, pmu) {
		if (code & field->mask)
			fprintf(out, INDENT "%-13s 0x%-5llx %s\n", field->name,
				field_get(field->mask, code), field->meaning);
	}
}
