// SPDX-License-Identifier: GPL-2.0
/* The tree of calls as an SVG file, with no script and no reference to anything outside it. */
#include <stdlib.h>

#include "base/text.h"
#include "profile.h"

/* In pixels */
#define WIDTH	     1200
#define MARGIN	     10
#define HEADING	     56
#define FRAME_HEIGHT 17
#define LETTER_WIDTH 7.3 /* of the monospace font at 12 pixels */
#define PADDING	     3
#define NARROWEST    0.1

#define LEAST_LABEL 3

struct canvas {
	FILE *out;
	double scale; /* pixels for each event */
	double total;
	int bottom;
};

static bool starts_character(char c)
{
	return ((u8)c & 0xc0) != 0x80;
}

static size_t count_characters(const char *text)
{
	size_t nr = 0;

	for (; *text; text++)
		nr += starts_character(*text);
	return nr;
}

/* Prints up to @most characters of a sanitized @text. */
static void print_escaped(FILE *out, const char *text, size_t most)
{
	for (; *text && (!starts_character(*text) || most--); text++) {
		/* These two are good UTF-8, but XML forbids them. */
		if (!strncmp(text, "\xef\xbf\xbe", 3) || !strncmp(text, "\xef\xbf\xbf", 3)) {
			fputc('?', out);
			text += 2;
		} else if (strchr("<>&\"'", *text)) {
			fprintf(out, "&#%d;", *text);
		} else {
			fputc(*text, out);
		}
	}
}

/* Warm for user mode, blue for the kernel, grey for tasks. A name always has the same shade. */
static void print_colour(FILE *out, const struct frame *frame, int depth)
{
	u32 hash = 0;

	for (const char *c = frame->name; *c; c++)
		hash = (hash + (u8)*c) * 0x9e3779b1;
	hash >>= 26;
	if (depth < 2)
		fputs("#d4d4d4", out);
	else if (frame->in_kernel)
		fprintf(out, "#%02x%02xf0", 120 + hash, 175 + hash / 2);
	else
		fprintf(out, "#f5%02x%02x", 140 + hash, 75 + hash / 2);
}

static void print_label(FILE *out, const char *name, double x, int y, double width)
{
	const double room = (width - 2 * PADDING) / LETTER_WIDTH;
	const bool fits = (double)count_characters(name) <= room;

	if (!fits && room < LEAST_LABEL)
		return;
	fprintf(out, "<text x=\"%.1f\" y=\"%d\">", x + PADDING, y + FRAME_HEIGHT - 5);
	print_escaped(out, name, (size_t)room - !fits);
	fprintf(out, "%s</text>", fits ? "" : "&#8230;");
}

static double width_of(const struct canvas *canvas, const struct frame *frame)
{
	return frame->total.events * canvas->scale;
}

static void draw(const struct canvas *canvas, const struct frame *frame, double x, int depth)
{
	const int y = canvas->bottom - (depth + 1) * FRAME_HEIGHT;
	const double width = width_of(canvas, frame);
	FILE *out = canvas->out;

	if (width < NARROWEST)
		return;
	fputs("<g><title>", out);
	print_escaped(out, frame->name, SIZE_MAX);
	fprintf(out, " (%llu samples, %.2f%%)</title>", frame->total.samples,
		100 * frame->total.events / canvas->total);
	fprintf(out, "<rect x=\"%.1f\" y=\"%d\" width=\"%.1f\" height=\"%d\" fill=\"", x, y, width,
		FRAME_HEIGHT - 1);
	print_colour(out, frame, depth);
	fputs("\"/>", out);
	print_label(out, frame->name, x, y, width);
	fputs("</g>\n", out);

	for (const struct frame *child = frame->child; child; child = child->sibling) {
		draw(canvas, child, x, depth + 1);
		x += width_of(canvas, child);
	}
}

static int count_levels(const struct canvas *canvas, const struct frame *frame)
{
	int most = 0;

	if (width_of(canvas, frame) < NARROWEST)
		return 0;
	for (const struct frame *child = frame->child; child; child = child->sibling) {
		const int levels = count_levels(canvas, child);

		most = levels > most ? levels : most;
	}
	return most + 1;
}

/* The picture is passed around without report's notes, so its heading has the status. */
static void print_heading(const struct accounts *accounts, FILE *out)
{
	char *event;

	if (!accounts->nr)
		return;
	event = text_sanitize(accounts->events[0].event);
	fprintf(out, "<text x=\"%d\" y=\"24\" font-size=\"16\" font-weight=\"bold\">", MARGIN);
	print_escaped(out, event ?: "?", SIZE_MAX);
	if (accounts->emulated)
		fputs(", on an emulated CPU", out);
	fprintf(out, "</text>\n<text x=\"%d\" y=\"42\">", MARGIN);
	fprintf(out, "%llu samples, %llu lost; status: %s. ", accounts->events[0].totals.samples,
		accounts->events[0].totals.lost, accounts_status(accounts));
	fputs("Width is share, callers are below, and the kernel is blue.</text>\n", out);
	free(event);
}

void flame_graph_print(const struct profile *profile, FILE *out)
{
	struct canvas canvas = { .out = out, .total = profile->root.total.events };

	canvas.scale = canvas.total > 0 ? (WIDTH - 2 * MARGIN) / canvas.total : 0;
	canvas.bottom = HEADING + count_levels(&canvas, &profile->root) * FRAME_HEIGHT;
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n", out);
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %d\" font-family=\"monospace\" font-size=\"12\">\n",
		WIDTH, canvas.bottom + MARGIN);
	fputs("<style>g rect { stroke: #fff; stroke-width: 0.3 } g:hover rect { stroke: #000; stroke-width: 1 }</style>\n",
	      out);
	fputs("<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n", out);
	print_heading(&profile->accounts, out);
	draw(&canvas, &profile->root, MARGIN, 0);
	fputs("</svg>\n", out);
}
