// SPDX-License-Identifier: GPL-2.0
/* The ways to ask for metrics: by name, by group, by formula and by file. */
#include <stdlib.h>
#include <strings.h>

#include "list.h"
#include "token.h"

#define IMPLIED_GROUP "rates"
#define STALLS_GROUP  "stalls"
#define LIST_HINT     "'pmcctl list metrics' shows the metrics of this CPU."

static unsigned int nr_pmus(const struct metric_list *list)
{
	return list->events->target->nr_pmus;
}

/* @metric, and its namesakes from the same source on the other core types */
static struct metric_request request_for(const struct metric_list *list,
					 const struct metric *metric, const char *modifiers)
{
	struct metric_request request = { .modifiers = modifiers };

	for (unsigned int pmu = 0; pmu < nr_pmus(list); pmu++)
		request.metrics[pmu] =
			metric_find_in(&list->defs[pmu], metric->source, metric->name);
	return request;
}

static bool has_own_group(const struct metric_list *list, const char *group)
{
	for (size_t i = 0; i < list->defs->nr; i++) {
		if (list->defs->metrics[i]->formula &&
		    metric_in_group(list->defs->metrics[i], group))
			return true;
	}
	return false;
}

/* POWER has a breakdown of its stalls in place of top-down, and x86 the reverse. */
static int hint_at_others(const struct metric_list *list, const struct metric *wanted,
			  struct pmcctl_error *err)
{
	const char *other = NULL;

	if (err->reason != PMCMOD_REASON_UNSUPPORTED || *err->hint)
		return -1;
	if (metric_in_group(wanted, TOPDOWN_GROUP))
		other = STALLS_GROUP;
	else if (metric_in_group(wanted, STALLS_GROUP))
		other = TOPDOWN_GROUP;
	if (other && has_own_group(list, other))
		return error_hint(err, "On this CPU, 'stat -M %s' shows where the cycles go.",
				  other);
	return error_hint(err, LIST_HINT);
}

static int refuse_unknown(struct metric_list *list, const char *name, struct pmcctl_error *err)
{
	const struct catalog *catalog = event_list_catalog(list->events, 0, err);

	if (!catalog)
		return -1;
	error_format(err, PMCMOD_REASON_UNKNOWN_EVENT, "there is no such metric on %s",
		     list->events->target->pmus[0].title);
	if (catalog_find(catalog, name))
		return error_hint(err, "It is an event: count it with -e.");
	return error_hint(err, LIST_HINT);
}

/*
 * Adds one metric of a group or a file. If it cannot be measured, it is left out with a
 * note, and this returns 1. Our own groups hold the metrics of many CPUs, so one that is
 * for another CPU gets no note.
 */
static int add_member(struct metric_list *list, const struct metric *metric, const char *modifiers,
		      struct notes *notes, struct pmcctl_error *err)
{
	const struct metric_request request = request_for(list, metric, modifiers);

	if (!metric_list_add(list, &request, notes, err))
		return 0;
	if (err->reason == PMCMOD_REASON_SYSTEM)
		return -1;
	if (metric->source == METRIC_USER &&
	    (err->reason == PMCMOD_REASON_INVALID || err->reason == PMCMOD_REASON_UNKNOWN_EVENT))
		return error_context(err, "%s", metric->name);
	if (err->reason == PMCMOD_REASON_INVALID && metric->source == METRIC_OWN)
		return -1;
	if (metric->source != METRIC_OWN || err->reason != PMCMOD_REASON_UNSUPPORTED)
		notes_add(notes, "%s is left out: %s", metric->name, err->message);
	hint_at_others(list, metric, err);
	return 1;
}

/*
 * Imported metrics join Linux's groups, in place of any namesake, and PAPI's table
 * adds the presets for which we have no formula. Other sources do not mix.
 */
static bool is_member(const struct metric_definitions *defs, const struct metric *metric,
		      const char *group, enum metric_source source)
{
	if (!metric_in_group(metric, group) ||
	    metric_find_in(defs, metric->source, metric->name) != metric)
		return false;
	if (metric->source == METRIC_PAPI && source != METRIC_USER)
		return metric->formula && metric_find(defs, metric->name) == metric;
	if (metric->source == METRIC_LINUX && metric_find_in(defs, METRIC_IMPORTED, metric->name))
		return false;
	return metric->source == source || (source == METRIC_IMPORTED && metric_is_vendors(metric));
}

static int add_group(struct metric_list *list, const char *group, const char *modifiers,
		     struct notes *notes, struct pmcctl_error *err)
{
	bool exists = false, added = false;

	for (unsigned int pmu = 0; pmu < nr_pmus(list); pmu++) {
		const struct metric_definitions *defs = &list->defs[pmu];
		const int source = metric_group_source(defs, group);

		for (size_t i = 0; source >= 0 && i < defs->nr; i++) {
			int ret;

			if (!is_member(defs, defs->metrics[i], group, source))
				continue;
			ret = add_member(list, defs->metrics[i], modifiers, notes, err);
			if (ret < 0)
				return -1;
			exists = true;
			added |= !ret;
		}
	}
	if (!exists)
		return refuse_unknown(list, group, err);
	return added ? 0 : -1;
}

static int add_name(struct metric_list *list, const char *name, const char *modifiers,
		    struct notes *notes, struct pmcctl_error *err)
{
	struct metric_request request = { .modifiers = modifiers };
	const struct metric *any = NULL;

	for (unsigned int pmu = 0; pmu < nr_pmus(list); pmu++) {
		request.metrics[pmu] = metric_find(&list->defs[pmu], name);
		any = any ?: request.metrics[pmu];
	}
	if (!any)
		return add_group(list, name, modifiers, notes, err);
	if (metric_list_add(list, &request, notes, err))
		return hint_at_others(list, any, err);
	for (unsigned int pmu = 0; pmu < nr_pmus(list); pmu++) {
		if (!request.metrics[pmu])
			notes_add(notes, "%s: %s has no formula for it, so its CPUs are left out",
				  any->name, list->events->target->pmus[pmu].name);
	}
	return 0;
}

static int add_item(struct metric_list *list, char *item, struct notes *notes,
		    struct pmcctl_error *err)
{
	const char *name = strsep(&item, ":"), *modifiers = item ?: "";

	if (strlen(modifiers) > METRIC_MAX_MODIFIERS || strpbrk(modifiers, "{}/"))
		return error_set(err, PMCMOD_REASON_INVALID,
				 "%s: a metric takes short modifiers, such as :u, not '%s'", name,
				 item);
	if (add_name(list, name, modifiers, notes, err))
		return error_context(err, "%s", *name ? name : "''");
	return 0;
}

static int define(struct metric_list *list, const char *path, const char *text,
		  struct pmcctl_error *err)
{
	for (unsigned int pmu = 0; pmu < nr_pmus(list); pmu++) {
		if (metric_definitions_parse(&list->defs[pmu], METRIC_USER, path, text, err))
			return -1;
	}
	return 0;
}

static int add_definition(struct metric_list *list, char *item, struct notes *notes,
			  struct pmcctl_error *err)
{
	/* A formula may be written over several lines, but a file has it on one. */
	for (char *end = item; (end = strpbrk(end, "\r\n"));)
		*end = ' ';
	if (define(list, NULL, item, err))
		return -1;
	return add_item(list, lines_trim(strsep(&item, "=")), notes, err);
}

int metric_list_parse(struct metric_list *list, const char *text, struct notes *notes,
		      struct pmcctl_error *err)
{
	char *copy = strdup(text), *item = copy;
	int ret = copy ? metric_list_load(list, err) : error_nomem(err);

	for (bool more = true; more && !ret;) {
		char *end = item + strcspn(item, "=:,");
		const bool is_definition = *end == '=';

		end = is_definition ? end + 1 + formula_length(end + 1) : strchrnul(item, ',');
		more = *end;
		*end = '\0';
		item = lines_trim(item);
		if (is_definition)
			ret = add_definition(list, item, notes, err);
		else
			ret = add_item(list, item, notes, err);
		item = end + 1;
	}
	free(copy);
	return ret;
}

/* A mistake in a file is reported even if this run would not have met it. */
static int check_syntax(const struct metric_definitions *defs, size_t first,
			struct pmcctl_error *err)
{
	const struct formula_context context = { .defs = defs };
	struct formula formula;

	for (size_t i = first; i < defs->nr; i++) {
		if (!formula_compile(&context, defs->metrics[i], &formula, err))
			formula_free(&formula);
		else if (err->reason != PMCMOD_REASON_UNSUPPORTED)
			return -1;
	}
	return 0;
}

/* @first has, for each core type, the index of the first of the metrics. */
static int add_all(struct metric_list *list, const size_t *first, struct notes *notes,
		   struct pmcctl_error *err)
{
	const size_t before = list->nr;

	error_format(err, PMCMOD_REASON_INVALID, "there are no metrics for this CPU in it");
	for (unsigned int pmu = 0; pmu < nr_pmus(list); pmu++) {
		for (size_t i = first[pmu]; i < list->defs[pmu].nr; i++) {
			const struct metric *metric = list->defs[pmu].metrics[i];

			if (metric->formula && add_member(list, metric, "", notes, err) < 0)
				return -1;
		}
	}
	return list->nr > before ? 0 : -1;
}

int metric_list_read_file(struct metric_list *list, const char *path, bool measure,
			  struct notes *notes, struct pmcctl_error *err)
{
	size_t first[PMCMOD_MAX_PMUS] = {};
	struct lines lines;
	char first_char;
	int ret;

	if (metric_list_load(list, err) || lines_open(&lines, path, err))
		return -1;
	for (unsigned int pmu = 0; pmu < nr_pmus(list); pmu++)
		first[pmu] = list->defs[pmu].nr;
	first_char = *token_at(lines.text).start;
	if (first_char == '[' || first_char == '{') {
		error_format(err, PMCMOD_REASON_INVALID, "%s: this looks like JSON", path);
		ret = error_hint(err, "'pmcctl import' takes perf's and Intel's metrics.");
	} else {
		ret = define(list, path, lines.text, err);
	}
	lines_close(&lines);
	for (unsigned int pmu = 0; pmu < nr_pmus(list) && !ret; pmu++)
		ret = check_syntax(&list->defs[pmu], first[pmu], err);
	if (!ret && measure && add_all(list, first, notes, err))
		return error_context(err, "%s", path);
	return ret;
}

/*
 * Adds a formula that came with the events. Its inputs are in the list already, and keep
 * their groups.
 */
static int take_formula(struct metric_list *list, const struct event_formula *formula,
			struct pmcctl_error *err)
{
	const struct metric metric = {
		.name = formula->label,
		.unit = "ratio",
		.groups = "",
		.description = "",
		.formula = formula->text,
		.scale = 1,
		.source = METRIC_USER,
		.is_likwid = true,
	};
	struct metric_request request = { .modifiers = "" };
	const bool count_once = list->count_once;
	int ret;

	for (unsigned int pmu = 0; pmu < nr_pmus(list); pmu++) {
		request.metrics[pmu] = metric_definitions_add(&list->defs[pmu], &metric, err);
		if (!request.metrics[pmu])
			return -1;
	}
	list->count_once = true;
	ret = metric_list_add(list, &request, NULL, err);
	list->count_once = count_once;
	return ret ? error_context(err, "the metric '%s'", formula->label) : 0;
}

static int load_each(struct metric_list *list,
		     int (*load)(struct metric_definitions *defs, struct pmcctl_error *err),
		     struct pmcctl_error *err)
{
	for (unsigned int pmu = 0; pmu < nr_pmus(list); pmu++) {
		list->defs[pmu].pmu = &list->events->target->pmus[pmu];
		if (load(&list->defs[pmu], err))
			return -1;
	}
	return 0;
}

int metric_list_take_formulas(struct metric_list *list, struct pmcctl_error *err)
{
	if (list->events->nr_formulas && load_each(list, metric_definitions_load_own, err))
		return -1;
	for (size_t i = 0; i < list->events->nr_formulas; i++) {
		if (take_formula(list, &list->events->formulas[i], err))
			return -1;
	}
	return 0;
}

/*
 * Whether the formula of @metric names one of the events that have these @modifiers.
 * Most rates do not, and compiling them all would slow each run.
 */
static bool mentions_an_event(const struct metric *metric, const char *modifiers,
			      const struct event_list *events)
{
	for (size_t i = 0; metric->formula && i < events->nr; i++) {
		const char *input = events->events[i].input, *end = strchrnul(input, ':');
		char name[EVENT_MAX_INPUT + 1];

		if (strcasecmp(end + !!*end, modifiers) != 0 || end - input > EVENT_MAX_INPUT)
			continue;
		*stpncpy(name, input, end - input) = '\0';
		if (strcasestr(metric->formula, name))
			return true;
	}
	return false;
}

int metric_list_imply(struct metric_list *list, struct pmcctl_error *err)
{
	static const char *const modifiers[] = { "", "u", "k" };

	if (load_each(list, metric_definitions_load_rates, err))
		return -1;
	for (size_t i = 0; i < list->defs->nr; i++) {
		const struct metric *metric = list->defs->metrics[i];

		if (metric->source != METRIC_OWN || !metric_in_group(metric, IMPLIED_GROUP))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(modifiers); j++) {
			struct metric_request request;

			if (!mentions_an_event(metric, modifiers[j], list->events))
				continue;
			request = request_for(list, metric, modifiers[j]);
			request.implied = true;
			if (metric_list_add(list, &request, NULL, err))
				return -1;
		}
	}
	return 0;
}
