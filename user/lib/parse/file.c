// SPDX-License-Identifier: GPL-2.0
/* Files of events: plain and PCM lists, nanoBench configs and LIKWID groups. */
#include <stdlib.h>

#include "likwid_metric.h"
#include "spec.h"

#define MAX_LIKWID_COUNTERS 1024

enum section {
	SECTION_LIST,
	SECTION_HEADER, /* of a LIKWID group */
	SECTION_EVENTSET,
	SECTION_METRICS,
	SECTION_REST,
};

struct reader {
	struct event_list *list;
	struct notes *notes;
	struct pmcctl_error *err;
	enum section section;
	size_t first;	   /* the list's length before the file */
	size_t group_from; /* the first event after the last ';' */
	bool has_semicolon;
	bool shows_foreign;		 /* the caller shows foreign events itself */
	char *open_group;		 /* the lines so far of a {group} that has several */
	struct likwid_counter *counters; /* their names point into the file's text */
	size_t nr_counters;
};

/* In a PCM list, ';' makes a group of the events since the last one. */
static void end_pcm_group(struct reader *r)
{
	struct event_list *list = r->list;
	const size_t first = r->group_from;
	unsigned int group = 0;

	for (; r->group_from < list->nr; r->group_from++) {
		if (list->events[r->group_from].group)
			continue;
		group = group ?: ++list->nr_groups;
		list->events[r->group_from].group = group;
	}
	r->has_semicolon = true;
	if (!group)
		return;
	list_widen_counters(list, first, group);
	/* PerfSpect's own lists have groups with more offcore events than there are registers. */
	if (list_ungroup_if_unfit(list, first, group))
		notes_add(
			r->notes,
			"the group that starts with %s does not fit on the counters, so its events may count apart",
			list->events[first].label);
}

/* Spreadsheets and shell scripts put events in double quotes, which no spelling uses. */
static void drop_double_quotes(char *text)
{
	while (*(text = find_unquoted(text, "\"")))
		*text = ' ';
}

static int read_events(struct reader *r, char *text)
{
	drop_double_quotes(text);
	for (bool more = true; more;) {
		char *end = find_unquoted(text, ";");
		size_t len;

		more = *end;
		*end = '\0';
		text = lines_trim(text);
		len = strlen(text);
		if (len && text[len - 1] == ',')
			text[len - 1] = '\0';
		if (*text && event_list_parse(r->list, text, r->notes, r->err))
			return -1;
		if (more)
			end_pcm_group(r);
		text = end + 1;
	}
	return 0;
}

static bool ends_in_group(const char *text, bool open)
{
	while (*(text = find_unquoted(text, "{}")))
		open = *text++ == '{';
	return open;
}

static int read_list_line(struct reader *r, char *line)
{
	const char *before = r->open_group ?: "";
	const size_t len = strlen(before);
	const int kept = (int)len - (len && before[len - 1] == ',');
	const bool needs_comma = kept && before[kept - 1] != '{' && !strchr("},", *line);
	char *text;
	int ret;

	if (!len && is_nanobench(line))
		return list_add(r->list, line, 0, r->notes, r->err);
	if (len > (size_t)PMCMOD_MAX_SET_EVENTS * EVENT_MAX_INPUT)
		return error_set(r->err, PMCMOD_REASON_INVALID, "a group is not closed");
	if (asprintf(&text, "%.*s%s%s", kept, before, needs_comma ? "," : "", line) < 0)
		return error_nomem(r->err);
	free(r->open_group);
	r->open_group = NULL;
	if (ends_in_group(line, len)) {
		r->open_group = text;
		return 0;
	}
	ret = read_events(r, text);
	free(text);
	return ret;
}

/* The tag of what the list has gained since @mark, if that will be counted; or -1. */
static int new_tag(const struct reader *r, const struct list_mark *mark)
{
	const struct event_list *list = r->list;

	if (mark->nr_tags < list->nr_tags)
		return (int)mark->nr_tags;
	if (list->flags & EVENT_LIST_FOREIGN_INPUTS && mark->nr_foreign < list->nr_foreign &&
	    list->foreign[mark->nr_foreign].perf_name)
		return FIRST_FOREIGN_TAG + (int)mark->nr_foreign;
	return -1;
}

static int add_counter(struct reader *r, char *counter, int tag, const char *fraction)
{
	struct likwid_counter *counters;

	if (r->nr_counters == MAX_LIKWID_COUNTERS)
		return error_set(r->err, PMCMOD_REASON_INVALID,
				 "an EVENTSET may have at most %d lines", MAX_LIKWID_COUNTERS);
	counters = reallocarray(r->counters, r->nr_counters + 1, sizeof(*counters));
	if (!counters)
		return error_nomem(r->err);
	r->counters = counters;
	counters[r->nr_counters++] = (struct likwid_counter){
		.name = strsep(&counter, ":"),
		.tag = tag,
		.fraction = fraction,
	};
	return 0;
}

/* Some of LIKWID's own groups have a broken formula, which is no reason to lose the others. */
static int read_metrics_line(struct reader *r, char *line)
{
	struct pmcctl_error cause;

	if (!likwid_add_metric(r->list, line, r->counters, r->nr_counters, r->notes, &cause))
		return 0;
	notes_add(r->notes, "a metric is left out: %s", cause.message);
	return memory_check(r->err);
}

/* LIKWID's TMA0 to TMA7 are the fields of PERF_METRICS, which metrics stand in for. */
static const char *topdown_fraction(const struct reader *r, const char *counter)
{
	const char *digits = skip_prefix(counter, "tma");
	u64 index;

	if (!digits || !text_to_u64(digits, 10, &index) ||
	    !catalog_find(r->list->catalogs[0], "slots"))
		return NULL;
	return fraction_name(index);
}

/* "COUNTER:OPTIONS NAME" is NAME:COUNTER:OPTIONS on LIKWID's command line. */
static int read_eventset_line(struct reader *r, char *line)
{
	const struct list_mark mark = list_mark(r->list, NULL);
	char *counter = strsep(&line, BLANKS);
	const char *fraction;
	char *input;
	int ret;

	if (!line)
		return error_set(r->err, PMCMOD_REASON_INVALID,
				 "a line of an EVENTSET is a counter and an event, not '%s'",
				 counter);
	if (!event_list_catalog(r->list, 0, r->err))
		return -1;
	fraction = topdown_fraction(r, counter);
	if (fraction)
		return add_counter(r, counter, -1, fraction);
	if (asprintf(&input, "%s:%s", lines_trim(line), counter) < 0)
		return error_nomem(r->err);
	r->list->flags |= EVENT_LIST_LIKWID;
	ret = list_add(r->list, input, 0, r->notes, r->err);
	free(input);
	return ret ?: add_counter(r, counter, new_tag(r, &mark), NULL);
}

static bool is_keyword(const char *line, const char *keyword)
{
	const char *rest = skip_prefix(line, keyword);

	return rest && (!*rest || strchr(BLANKS, *rest));
}

static int read_line(struct reader *r, char *line)
{
	*find_unquoted(line, "#") = '\0';
	line = lines_trim(line);
	if (!*line || r->section == SECTION_REST)
		return 0;
	if (is_keyword(line, "eventset"))
		r->section = SECTION_EVENTSET;
	else if (r->list->nr == r->first &&
		 (is_keyword(line, "short") || is_keyword(line, "require_noht")))
		r->section = SECTION_HEADER;
	else if (r->section == SECTION_LIST)
		return read_list_line(r, line);
	else if (is_keyword(line, "metrics"))
		r->section = SECTION_METRICS;
	else if (is_keyword(line, "long") &&
		 (r->section != SECTION_METRICS || !line[strlen("long")]))
		r->section = SECTION_REST;
	else if (r->section == SECTION_METRICS)
		return read_metrics_line(r, line);
	else if (r->section == SECTION_EVENTSET)
		return read_eventset_line(r, line);
	return 0;
}

static int read_lines(struct reader *r, const char *path)
{
	struct swapped_codes *swapped = r->list->swapped;
	struct lines lines;
	char *line;
	int ret;

	if (lines_open(&lines, path, r->err))
		return -1;
	ret = choose_nanobench_core_types(r->list, lines.text, r->notes, r->err);
	while (!ret && (line = lines_next(&lines))) {
		const bool was_clean = swapped && !swapped->nr;

		ret = read_line(r, line);
		if (was_clean && swapped->nr)
			(void)lines_error_context(&lines, &swapped->first);
	}
	if (!ret && r->open_group)
		ret = error_set(r->err, PMCMOD_REASON_INVALID, "a group is not closed");
	if (ret)
		ret = lines_error_context(&lines, r->err);
	lines_close(&lines);
	return ret;
}

/* @mark is from before the file. */
static int finish_file(struct reader *r, const char *path, const struct list_mark *mark)
{
	struct event_list *list = r->list;
	const bool has_foreign = list->nr_foreign > mark->nr_foreign;

	if (list->nr == mark->nr && !has_foreign)
		return error_set(r->err, PMCMOD_REASON_INVALID, "%s: there are no events in it",
				 path);
	if (list->nr == mark->nr && !r->shows_foreign) {
		const struct foreign_event *event = &list->foreign[mark->nr_foreign];

		error_format(r->err, PMCMOD_REASON_UNSUPPORTED,
			     "%s: it has no core events: %s is %s", path, event->input, event->why);
		return error_hint(r->err, "%s", event->instead);
	}
	if (!r->shows_foreign)
		note_foreign_left_out(list, mark->nr_foreign, path, r->notes);
	if (r->has_semicolon)
		end_pcm_group(r);
	if (!(list->flags & EVENT_LIST_LIKWID))
		return 0;
	if (list_widen_counters(list, mark->nr, 0))
		notes_add(
			r->notes,
			"%s: the events do not fit on the counters that it names, so pmcctl chooses them",
			path);
	return list_add_partner(list, mark->nr, r->notes, r->err);
}

int event_list_read_file(struct event_list *list, const char *path, struct notes *notes,
			 struct pmcctl_error *err)
{
	const struct list_mark mark = list_mark(list, notes);
	const u32 flags = list->flags, core_types = list->core_types;
	struct reader r = { .list = list, .notes = notes, .err = err };
	int ret;

	r.first = list->nr;
	r.shows_foreign = flags & EVENT_LIST_FOREIGN;
	r.group_from = list->nr;
	list->flags |= EVENT_LIST_FOREIGN;
	ret = read_lines(&r, path) ?: finish_file(&r, path, &mark);
	free(r.open_group);
	free(r.counters);
	list->flags = flags;
	list->core_types = core_types;
	if (ret)
		list_rewind(list, notes, &mark);
	return ret;
}
