// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "base/words.h"
#include "inputs.h"
#include "pack/subset.h"
#include "parse/parse.h"

#define ANY_GROUP (-1)
/* Each group may take a set, and the events outside groups need some too. */
#define MAX_GROUPS (PMCMOD_MAX_SETS / 2)

#define SPELLING_LEN (EVENT_MAX_INPUT + 32)

bool input_is_listed(const struct catalog *catalog, const char *input)
{
	char name[EVENT_MAX_INPUT + 1];

	input = skip_prefix(input, "cpu/") ?: input;
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(input, ":,/"), input);
	return catalog_find(catalog, name);
}

bool input_can_be_counted(struct metric_list *list, const char *input)
{
	const struct list_mark mark = list_mark(list->events, NULL);
	struct pmcctl_error ignored;

	if (event_list_try(list->events, input, false, list->plan_flags, NULL, &ignored))
		return false;
	list_rewind(list->events, NULL, &mark);
	return true;
}

/* Whether @modifiers, which have colons between them, choose user or kernel mode */
static bool names_a_mode(const char *modifiers)
{
	char copy[EVENT_MAX_INPUT + 1], *rest = copy;

	snprintf(copy, sizeof(copy), "%s", modifiers);
	lower_case(copy);
	while (rest) {
		if (word_in(strsep(&rest, ":"), "u k uk ku user sup"))
			return true;
	}
	return false;
}

/*
 * The input @index, with the core type and the modifiers of @use. An event that
 * the formula confines to one mode keeps that mode.
 */
static const char *spell(const struct metric_list *list, const struct metric_use *use, u32 index,
			 char buf[SPELLING_LEN])
{
	const char *input = use->formula.inputs[index];
	const char *terms = skip_prefix(input, "cpu/"), *slash = strrchr(input, '/');
	const char *end = slash ?: strchrnul(input, ':'), *own = end + !!*end;
	const char *modifiers = use->metric->is_likwid && *input != '$' ? "u" : use->modifiers;
	const char *added = names_a_mode(own) ? "" : modifiers;
	const char *colon = *own && *added ? ":" : "";
	bool add_core_type = use->pmu >= 0 && list->events->target->nr_pmus > 1;

	/* Neither a software event nor another PMU's belongs to a core type. */
	if (add_core_type && !terms)
		add_core_type = !slash && input_is_listed(list->events->catalogs[use->pmu], input);
	if (add_core_type)
		snprintf(buf, SPELLING_LEN, "%s/%.*s/%s%s%s",
			 list->events->target->pmus[use->pmu].name, (int)(end - (terms ?: input)),
			 terms ?: input, own, colon, added);
	else
		snprintf(buf, SPELLING_LEN, "%s%s%s", input, *added && (*own || !slash) ? ":" : "",
			 added);
	return buf;
}

/* An event spelled as @input that is in @group, or in none. "$N" is the event with the tag N. */
static const struct event *find_event(const struct event_list *events, const char *input, int group)
{
	const struct event *ungrouped = NULL;
	u64 tag = UINT64_MAX;

	if (*input == '$' && !text_to_u64(input + 1, 10, &tag))
		return NULL;
	for (const struct event *event = events->events; event < events->events + events->nr;
	     event++) {
		if (event->tag != tag && strcasecmp(event->input, input) != 0)
			continue;
		if (group == ANY_GROUP || event->group == (unsigned int)group)
			return event;
		if (!event->group && !ungrouped)
			ungrouped = event;
	}
	return ungrouped;
}

/* The tag of a foreign event that is spelled as @input, or is "$TAG"; or 0. */
static unsigned int find_foreign(const struct event_list *events, const char *input)
{
	u64 tag = 0;

	if (*input == '$')
		text_to_u64(input + 1, 10, &tag);
	for (unsigned int i = 0; i < events->nr_foreign; i++) {
		if (tag == FIRST_FOREIGN_TAG + i || !strcmp(events->foreign[i].input, input))
			return FIRST_FOREIGN_TAG + i;
	}
	return 0;
}

/* Adds the inputs that need a counter. Returns whether there are any. */
static bool add_core_inputs(struct subset *subset, const struct metric_use *use)
{
	bool any = false;

	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		if (use->tags[i] >= FIRST_FOREIGN_TAG)
			continue;
		subset_add(subset, use->tags[i]);
		any = true;
	}
	return any;
}

bool inputs_find(const struct metric_list *list, struct metric_use *use)
{
	char input[SPELLING_LEN];

	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		const struct event *event =
			find_event(list->events, spell(list, use, i, input), ANY_GROUP);

		if (!event)
			return false;
		use->tags[i] = event->tag;
	}
	return true;
}

static bool is_retirement_latency(const char *input)
{
	const char *last = input + strlen(input) - 1;

	return last > input && *last == 'R' && strchr(":/", last[-1]);
}

static int add_event(struct metric_list *list, const char *input, struct notes *notes,
		     struct pmcctl_error *err)
{
	if (is_retirement_latency(input))
		return error_set(err, PMCMOD_REASON_UNSUPPORTED,
				 "%s: this is a retirement latency, which needs precise sampling",
				 input);
	if (!event_list_parse(list->events, input, notes, err))
		return 0;
	if (err->reason == PMCMOD_REASON_UNKNOWN_EVENT && strchr(input, '-') && !*err->hint)
		error_format_hint(err, "To subtract, put spaces around the '-'.");
	return -1;
}

static int take_event(struct metric_list *list, const char *input, int group, unsigned int *tag,
		      struct notes *notes, struct pmcctl_error *err)
{
	struct event_list *events = list->events;
	const struct event *event = find_event(events, input, group);
	const bool may_be_foreign = events->flags & EVENT_LIST_FOREIGN;

	*tag = event ? event->tag : events->nr_tags;
	if (event)
		return 0;
	if (!(may_be_foreign && find_foreign(events, input)) && add_event(list, input, notes, err))
		return -1;
	if (may_be_foreign && *tag == events->nr_tags)
		*tag = find_foreign(events, input);
	return 0;
}

/* Sets the tags to events in @group or in none, which are added if need be. */
static int take_events(struct metric_list *list, struct metric_use *use, int group,
		       struct notes *notes, struct pmcctl_error *err)
{
	const u32 flags = list->events->flags;
	char input[SPELLING_LEN];
	int ret = 0;

	if (flags & EVENT_LIST_FOREIGN_INPUTS && use->metric->source == METRIC_USER)
		list->events->flags |= EVENT_LIST_FOREIGN;
	for (u32 i = 0; i < use->formula.nr_inputs && !ret; i++)
		ret = take_event(list, spell(list, use, i, input), group, &use->tags[i], notes,
				 err);
	list->events->flags = flags;
	return ret;
}

/* Puts the inputs into @group, or into a new one if that is 0. On failure the caller rewinds. */
static int join_group(struct metric_list *list, struct metric_use *use, unsigned int group,
		      struct notes *notes, struct pmcctl_error *err)
{
	struct event_list *events = list->events;
	const size_t first = events->nr;
	struct subset members = {};

	if (take_events(list, use, (int)group, notes, err))
		return -1;
	if (!add_core_inputs(&members, use))
		return 0;
	if (!group && list_add_partner(events, first, notes, err))
		return -1;
	for (size_t i = 0; i < events->nr; i++) {
		if (i >= first || (group && events->events[i].group == group))
			subset_add(&members, events->events[i].tag);
	}
	if (subset_check(events, &members, list->plan_flags, err))
		return -1;

	group = group ?: ++events->nr_groups;
	for (size_t i = 0; i < events->nr; i++) {
		if (subset_has(&members, events->events[i].tag))
			events->events[i].group = group;
	}
	return 0;
}

static bool group_has_input(const struct metric_list *list, const struct metric_use *use,
			    unsigned int group)
{
	char input[SPELLING_LEN];

	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		const struct event *event =
			find_event(list->events, spell(list, use, i, input), (int)group);

		if (event && event->group == group)
			return true;
	}
	return false;
}

/* Metrics share an input where all of theirs fit together, and count it twice where not. */
static bool place_together(struct metric_list *list, struct metric_use *use, struct notes *notes)
{
	const struct list_mark mark = list_mark(list->events, notes);
	struct pmcctl_error ignored;

	if (list->count_once || use->formula.nr_inputs > PMCMOD_MAX_SET_EVENTS)
		return false;
	if (mark.nr_groups >= MAX_GROUPS && use->metric->source != METRIC_OWN)
		return false;
	for (unsigned int group = mark.nr_groups + 1; group--;) {
		if (group && !group_has_input(list, use, group))
			continue;
		if (!join_group(list, use, group, notes, &ignored))
			return true;
		list_rewind(list->events, notes, &mark);
		if (ignored.reason != PMCMOD_REASON_CONFLICT)
			break;
	}
	return false;
}

/* Whether the inputs can be counted at all, in as many sets as it takes */
static int check_countable(const struct metric_list *list, const struct metric_use *use,
			   struct pmcctl_error *err)
{
	struct subset members = {};

	if (!add_core_inputs(&members, use))
		return 0;
	return subset_check_passes(list->events, &members, list->plan_flags, err);
}

int inputs_place(struct metric_list *list, struct metric_use *use, struct notes *notes,
		 struct pmcctl_error *err)
{
	const struct list_mark mark = list_mark(list->events, notes);

	if (place_together(list, use, notes))
		return 0;
	/*
	 * A LIKWID group is packed as a whole, where an event may have the partner that it
	 * needs.
	 */
	if (!take_events(list, use, ANY_GROUP, notes, err) &&
	    (use->metric->is_likwid || !check_countable(list, use, err)))
		return 0;
	list_rewind(list->events, notes, &mark);
	return -1;
}
