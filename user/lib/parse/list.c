// SPDX-License-Identifier: GPL-2.0
/* perf's list syntax: commas and {groups}. */
#include <stdlib.h>

#include "spec.h"

struct splitter {
	struct event_list *list;
	struct notes *notes;
	struct pmcctl_error *err;
};

static int refuse(const struct splitter *s, const char *problem, const char *text)
{
	error_format(s->err, PMCMOD_REASON_INVALID, "%s in '%.200s'", problem, text);
	return error_hint(s->err, "Write a list as EVENT,EVENT and a group as {EVENT,EVENT}:k.");
}

/* Like find_unquoted(), but it also passes over the terms between slashes. */
static char *find_outside_terms(const char *text, const char *stops)
{
	for (; *text && !strchr(stops, *text); text++) {
		if (*text == '/') {
			text = find_unquoted(text + 1, "/");
			if (!*text)
				break;
		}
	}
	return (char *)text;
}

static int add_event(const struct splitter *s, const char *text, const char *modifiers,
		     unsigned int group)
{
	char *input;
	int ret;

	if (is_pcm_fixed(text) && *modifiers)
		return refuse(s, "core/fixed has its modes in config=, and takes no modifiers",
			      text);
	if (is_pcm_fixed(text))
		return list_add_pcm_fixed(s->list, text, group, s->notes, s->err);
	if (!*modifiers)
		return list_add(s->list, text, group, s->notes, s->err);
	if (text[strlen(text) - 1] == '/')
		modifiers++;
	if (asprintf(&input, "%s%s", text, modifiers) < 0)
		return error_nomem(s->err);
	ret = list_add(s->list, input, group, s->notes, s->err);
	free(input);
	return ret;
}

static int add_events(const struct splitter *s, char *text, const char *whole,
		      const char *modifiers, unsigned int group)
{
	for (bool more = true; more;) {
		char *end = find_outside_terms(text, ",{}");

		if (*end && *end != ',')
			return refuse(s, "a brace is out of place", whole);
		more = *end;
		*end = '\0';
		text = lines_trim(text);
		if (!*text)
			return refuse(s, "an event is missing", whole);
		if (add_event(s, text, modifiers, group))
			return -1;
		text = end + 1;
	}
	return 0;
}

static int add_items(const struct splitter *s, char *text, const char *whole)
{
	for (bool more = true; more;) {
		char *start = text + strspn(text, BLANKS), *close = NULL, *end;
		const size_t first = s->list->nr;
		const char *modifiers = "";

		if (*start == '{') {
			close = find_outside_terms(++start, "}");
			if (!*close)
				return refuse(s, "a group is not closed", whole);
			*close = '\0';
		}
		end = find_outside_terms(close ? close + 1 : start, ",");
		more = *end;
		*end = '\0';
		if (close)
			modifiers = lines_trim(close + 1);
		if (*modifiers && (*modifiers != ':' || !modifiers[1]))
			return refuse(s, "a group must end in '}' or '}:MODIFIERS'", whole);
		if (add_events(s, start, whole, modifiers, close ? ++s->list->nr_groups : 0))
			return -1;
		if (close)
			list_widen_counters(s->list, first, s->list->nr_groups);
		text = end + 1;
	}
	return 0;
}

int event_list_parse(struct event_list *list, const char *text, struct notes *notes,
		     struct pmcctl_error *err)
{
	const struct splitter splitter = { list, notes, err };
	const struct list_mark mark = list_mark(list, notes);
	char *copy = strdup(text);
	int ret;

	if (!copy)
		return error_nomem(err);
	ret = add_items(&splitter, copy, text);
	if (ret)
		list_rewind(list, notes, &mark);
	free(copy);
	return ret;
}
