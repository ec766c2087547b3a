// SPDX-License-Identifier: GPL-2.0
/* A line is a label of several words and then a formula, as in "L2 miss rate PMC1/FIXC0". */
#include <stdlib.h>
#include <strings.h>

#include "base/lines.h"
#include "base/text.h"
#include "base/textbuf.h"
#include "base/words.h"
#include "likwid_metric.h"

#define WORD	    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define MAX_LABEL   200
#define MAX_FORMULA 16384

/* LIKWID's own words, in our formulas' language */
static const char *const words[][2] = {
	{ "time", "duration_time" },
	{ "inverseClock", "(1 / #system_tsc_freq)" },
	{ "num_sockets", "#num_packages" },
	{ "num_numadomains", "#num_nodes" },
	{ "true", "1" },
	{ "false", "0" },
	{ "min", "min" },
	{ "max", "max" },
};

struct translation {
	const struct likwid_counter *counters;
	size_t nr;
	struct textbuf out;
	const char *left_out; /* a counter that the formula needs, or NULL */
};

static bool is_word(const char *text, size_t len, const char *word)
{
	return len == strlen(word) && !strncasecmp(text, word, len);
}

static void add_counter(struct translation *t, const struct likwid_counter *counter)
{
	if (counter->fraction)
		textbuf_add(&t->out, "(%s / TOPDOWN.SLOTS_P)", counter->fraction);
	else if (counter->tag >= 0)
		textbuf_add(&t->out, "$%d", counter->tag);
	else
		t->left_out = counter->name;
}

static bool add_word(struct translation *t, const char *text, size_t len)
{
	for (size_t i = 0; i < t->nr; i++) {
		if (is_word(text, len, t->counters[i].name)) {
			add_counter(t, &t->counters[i]);
			return true;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (is_word(text, len, words[i][0])) {
			textbuf_add(&t->out, "%s", words[i][1]);
			return true;
		}
	}
	return false;
}

/* A counter may be named with its options, as in PMC0:EDGEDETECT or PMC1:THRESHOLD=0x2. */
static const char *skip_options(const char *text)
{
	return *text == ':' ? text + strspn(text, WORD ":=") : text;
}

static int translate(struct translation *t, const char *text, struct pmcctl_error *err)
{
	while (*text) {
		const size_t len = strspn(text, WORD);
		char *end = (char *)text + 1;

		if (strchr(".0123456789", *text)) {
			text_to_double(text, &end);
			end += end == text;
		} else if (len) {
			if (!add_word(t, text, len))
				return error_set(err, PMCMOD_REASON_INVALID,
						 "'%.*s' is no counter of the EVENTSET", (int)len,
						 text);
			text = skip_options(text + len);
			continue;
		}
		/* Without spaces, a minus could be a part of a name. */
		textbuf_add(&t->out, *text == '-' ? " %.*s " : "%.*s", (int)(end - text), text);
		text = end;
	}
	if (t->out.len + 1 >= t->out.size)
		return error_set(err, PMCMOD_REASON_INVALID, "the formula is too long");
	return 0;
}

/* Cuts the last word off @line. */
static char *cut_formula(char *line)
{
	char *start = line + strlen(line);

	while (start > line && !strchr(BLANKS, start[-1]))
		start--;
	if (start == line)
		return NULL;
	start[-1] = '\0';
	return start;
}

int likwid_add_metric(struct event_list *list, char *line, const struct likwid_counter *counters,
		      size_t nr, struct notes *notes, struct pmcctl_error *err)
{
	char buf[MAX_FORMULA] = "";
	struct translation t = { counters, nr, textbuf_init(buf, sizeof(buf)), NULL };
	const char *formula, *label;

	line = lines_trim(line);
	formula = cut_formula(line);
	if (!formula)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "a line of METRICS is a name and a formula, not '%s'", line);
	label = lines_trim(line);
	if (strlen(label) > MAX_LABEL)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "%.40s...: a metric's name may have at most %d bytes", label,
				 MAX_LABEL);
	if (translate(&t, formula, err))
		return error_context(err, "%s", label);
	if (!t.left_out)
		return event_list_add_formula(list, label, buf, err);
	notes_add(notes, "the metric '%s' is left out, as its counter %s is", label, t.left_out);
	return 0;
}
