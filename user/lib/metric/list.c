// SPDX-License-Identifier: GPL-2.0
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "base/lines.h"
#include "list.h"
#include "pack/subset.h"
#include "parse/parse.h"

#define IMPLIED_GROUP "rates"
#define TOPDOWN_GROUP "TopdownL1"
#define STALLS_GROUP  "stalls"
#define MAX_MODIFIERS 8

/* More than the arithmetic can be off, for a share that is exactly 0 or 100 */
#define ROUNDING 1e-9

/* A metric as it was asked for */
struct wish {
	const struct metric *metric;
	const char *modifiers; /* without the colon */
	const char *core_type; /* NULL for all */
	unsigned int pmu;      /* that core type's index, or 0 */
	bool implied;	       /* only if it costs no counter */
};

void metric_list_free(struct metric_list *list)
{
	metric_definitions_free(&list->defs);
	free(list->uses);
	list->uses = NULL;
	list->nr = 0;
}

int metric_list_load(struct metric_list *list, struct pmcctl_error *err)
{
	return list->defs.nr ? 0 : metric_definitions_load(&list->defs, err);
}

static const char *spell(const struct wish *wish, const char *name, char buf[METRIC_LABEL_LEN])
{
	if (wish->core_type)
		snprintf(buf, METRIC_LABEL_LEN, "%s/%s/%s", wish->core_type, name, wish->modifiers);
	else
		snprintf(buf, METRIC_LABEL_LEN, "%s%s%s", name, *wish->modifiers ? ":" : "",
			 wish->modifiers);
	return buf;
}

/* An event spelled as @input that is in @group, or in none; -1 for any group. */
static const struct event *find_input(const struct event_list *events, const char *input, int group)
{
	const struct event *loose = NULL;

	for (const struct event *event = events->events; event < events->events + events->nr;
	     event++) {
		if (strcasecmp(event->input, input) != 0)
			continue;
		if (group < 0 || event->group == (unsigned int)group)
			return event;
		if (!event->group && !loose)
			loose = event;
	}
	return loose;
}

/* Puts the inputs into @group, or into a new one if that is 0. On failure the caller rewinds. */
static int join_group(struct metric_list *list, const struct wish *wish, struct metric_use *use,
		      unsigned int group, struct pmcctl_error *err)
{
	struct event_list *events = list->events;
	struct subset members = {};
	char input[METRIC_LABEL_LEN];

	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		const struct event *event =
			find_input(events, spell(wish, use->formula.inputs[i], input), (int)group);

		use->tags[i] = event ? event->tag : events->nr_tags;
		if (!event && event_list_parse(events, input, NULL, err))
			return -1;
		subset_add(&members, use->tags[i]);
	}
	for (size_t i = 0; group && i < events->nr; i++) {
		if (events->events[i].group == group)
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

static bool group_has_input(const struct event_list *events, const struct wish *wish,
			    const struct formula *formula, unsigned int group)
{
	char input[METRIC_LABEL_LEN];

	for (u32 i = 0; i < formula->nr_inputs; i++) {
		const struct event *event =
			find_input(events, spell(wish, formula->inputs[i], input), (int)group);

		if (event && event->group == group)
			return true;
	}
	return false;
}

/* Metrics share an input where all of theirs fit together, and count it twice where not. */
static int place_inputs(struct metric_list *list, const struct wish *wish, struct metric_use *use,
			struct pmcctl_error *err)
{
	const struct list_mark mark = list_mark(list->events, NULL);

	for (unsigned int group = mark.nr_groups + 1; group--;) {
		if (group && !group_has_input(list->events, wish, &use->formula, group))
			continue;
		if (!join_group(list, wish, use, group, err))
			return 0;
		list_rewind(list->events, NULL, &mark);
	}
	return -1;
}

static bool find_inputs(const struct event_list *events, const struct wish *wish,
			struct metric_use *use)
{
	char input[METRIC_LABEL_LEN];

	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		const struct event *event =
			find_input(events, spell(wish, use->formula.inputs[i], input), -1);

		if (!event)
			return false;
		use->tags[i] = event->tag;
	}
	return true;
}

static unsigned int group_size(const struct metric_list *list, const char *group, unsigned int pmu)
{
	const struct metric_definitions *defs = &list->defs;
	unsigned int size = 0;

	for (size_t i = 0; i < defs->nr; i++) {
		if (metric_in_group(&defs->metrics[i], group) &&
		    metric_line_for(defs, &defs->metrics[i], &list->events->target->pmus[pmu]))
			size++;
	}
	return size;
}

static int add_use(struct metric_list *list, const struct wish *wish, const struct formula *formula,
		   struct pmcctl_error *err)
{
	struct metric_use *uses, use = { .metric = wish->metric, .formula = *formula };

	spell(wish, wish->metric->name, use.label);
	for (size_t i = 0; i < list->nr; i++) {
		if (!strcmp(list->uses[i].label, use.label))
			return 0;
	}
	if (wish->metric->is_share) {
		spell(wish, wish->metric->group, use.level);
		use.level_size = group_size(list, wish->metric->group, wish->pmu);
	}
	if (wish->implied && !find_inputs(list->events, wish, &use))
		return 0;
	if (!wish->implied && place_inputs(list, wish, &use, err))
		return -1;
	uses = reallocarray(list->uses, list->nr + 1, sizeof(*uses));
	if (!uses)
		return error_nomem(err);
	uses[list->nr++] = use;
	list->uses = uses;
	return 0;
}

static int compile_for(struct metric_list *list, const struct metric *metric, unsigned int pmu,
		       struct formula *formula, struct pmcctl_error *err)
{
	const struct target_pmu *core = &list->events->target->pmus[pmu];
	const struct catalog *catalog = event_list_catalog(list->events, pmu, err);

	if (!catalog || formula_compile(&list->defs, metric, core, formula, err))
		return -1;
	for (u32 i = 0; i < formula->nr_inputs; i++) {
		if (!catalog_find(catalog, formula->inputs[i]))
			return error_set(err, PMCMOD_REASON_UNSUPPORTED, "%s has no event %s",
					 core->title, formula->inputs[i]);
	}
	return 0;
}

static bool compile_for_all(struct metric_list *list, const struct metric *metric,
			    struct formula *formula, struct pmcctl_error *err)
{
	struct formula other;

	if (compile_for(list, metric, 0, formula, err))
		return false;
	for (unsigned int pmu = 1; pmu < list->events->target->nr_pmus; pmu++) {
		if (compile_for(list, metric, pmu, &other, err) ||
		    memcmp(formula, &other, sizeof(other)) != 0)
			return false;
	}
	return true;
}

/* POWER has a breakdown of its stalls in place of top-down, and x86 the reverse. */
static int hint_at_others(const struct metric_list *list, const struct metric *wanted,
			  struct pmcctl_error *err)
{
	const char *other = NULL;

	if (metric_in_group(wanted, TOPDOWN_GROUP))
		other = STALLS_GROUP;
	else if (metric_in_group(wanted, STALLS_GROUP))
		other = TOPDOWN_GROUP;
	if (other && group_size(list, other, 0))
		return error_hint(err, "On this CPU, 'stat -M %s' shows where the cycles go.",
				  other);
	return error_hint(err, "'pmcctl list' shows the metrics of this CPU.");
}

static int add_metric(struct metric_list *list, struct wish wish, struct notes *notes,
		      struct pmcctl_error *err)
{
	const struct target *target = list->events->target;
	struct formula formula;
	u32 lacking = 0;

	if (compile_for_all(list, wish.metric, &formula, err))
		return add_use(list, &wish, &formula, err);
	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		wish.core_type = target->pmus[pmu].name;
		wish.pmu = pmu;
		if (compile_for(list, wish.metric, pmu, &formula, err))
			lacking |= BIT_ULL(pmu);
		else if (add_use(list, &wish, &formula, err))
			return -1;
	}
	if (hweight64(lacking) == target->nr_pmus)
		return hint_at_others(list, wish.metric, err);
	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		if (lacking & BIT_ULL(pmu))
			notes_add(notes, "%s: %s has no formula for it, so its CPUs are left out",
				  wish.metric->name, target->pmus[pmu].name);
	}
	return 0;
}

static int refuse_unknown(struct metric_list *list, const char *name, struct pmcctl_error *err)
{
	const struct catalog *catalog = event_list_catalog(list->events, 0, err);

	if (!catalog)
		return -1;
	error_format(err, PMCMOD_REASON_UNKNOWN_EVENT, "there is no such metric");
	if (catalog_find(catalog, name))
		return error_hint(err, "It is an event: count it with -e.");
	return error_hint(err, "'pmcctl list' shows the metrics of this CPU.");
}

/* A group holds the metrics of many CPUs. Those of other CPUs go without a word. */
static int add_group(struct metric_list *list, const char *group, struct wish wish,
		     struct notes *notes, struct pmcctl_error *err)
{
	bool added = false;

	if (!metric_group_exists(&list->defs, group))
		return refuse_unknown(list, group, err);
	for (size_t i = 0; i < list->defs.nr; i++) {
		wish.metric = &list->defs.metrics[i];
		if (!metric_in_group(wish.metric, group))
			continue;
		if (!add_metric(list, wish, notes, err))
			added = true;
		else if (err->reason == PMCMOD_REASON_INVALID ||
			 err->reason == PMCMOD_REASON_SYSTEM)
			return -1;
		else if (err->reason != PMCMOD_REASON_UNSUPPORTED)
			notes_add(notes, "%s is left out: %s", wish.metric->name, err->message);
	}
	return added ? 0 : -1;
}

static int add_item(struct metric_list *list, char *item, struct notes *notes,
		    struct pmcctl_error *err)
{
	const char *name = strsep(&item, ":");
	struct wish wish = { .modifiers = item ?: "" };

	if (strlen(wish.modifiers) > MAX_MODIFIERS || strpbrk(wish.modifiers, "{}/"))
		return error_set(err, PMCMOD_REASON_INVALID,
				 "%s: a metric takes short modifiers, such as :u, not '%s'", name,
				 item);
	wish.metric = metric_find_typed(&list->defs, name);
	if (wish.metric ? add_metric(list, wish, notes, err)
			: add_group(list, name, wish, notes, err))
		return error_context(err, "%s", *name ? name : "''");
	return 0;
}

int metric_list_parse(struct metric_list *list, const char *text, struct notes *notes,
		      struct pmcctl_error *err)
{
	char *copy = strdup(text), *rest = copy;
	int ret = copy ? metric_list_load(list, err) : error_nomem(err);

	while (rest && !ret)
		ret = add_item(list, lines_trim(strsep(&rest, ",")), notes, err);
	free(copy);
	return ret;
}

int metric_list_imply(struct metric_list *list, struct pmcctl_error *err)
{
	static const char *const modifiers[] = { "", "u", "k" };
	struct wish wish = { .implied = true };
	struct formula formula;

	if (metric_list_load(list, err))
		return -1;
	for (size_t i = 0; i < list->defs.nr; i++) {
		wish.metric = &list->defs.metrics[i];
		if (!metric_in_group(wish.metric, IMPLIED_GROUP) ||
		    !compile_for_all(list, wish.metric, &formula, err))
			continue;
		for (size_t j = 0; j < ARRAY_SIZE(modifiers); j++) {
			wish.modifiers = modifiers[j];
			if (add_use(list, &wish, &formula, err))
				return -1;
		}
	}
	return 0;
}

static bool is_in_range(const struct metric *metric, double value)
{
	if (!strcmp(metric->unit, "percent"))
		return is_percentage(value, ROUNDING);
	return value >= 0;
}

double metric_evaluate(const struct metric_use *use, const struct count *inputs,
		       struct count *status)
{
	const u32 harmless = COUNT_ESTIMATED | PMCMOD_COUNT_INTERRUPTED;
	double values[METRIC_MAX_INPUTS], result = 0;

	*status = (struct count){ .enabled_ns = inputs->enabled_ns,
				  .running_ns = inputs->running_ns };
	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		values[i] = (double)inputs[i].value;
		status->flags |= inputs[i].flags;
	}
	if (status->flags & ~harmless)
		status->flags |= COUNT_WITHHELD;
	else
		status->flags |= formula_evaluate(&use->formula, values, &result);
	if (!is_in_range(use->metric, result))
		status->flags |= COUNT_INCONSISTENT;
	status->flags |= use->formula.flags;
	return result;
}

void metric_level_add(struct metric_level *level, double value, const struct count *status)
{
	if (!count_has_value(status))
		return;
	level->sum += value;
	level->nr++;
	level->out_of_range |= !is_percentage(value, METRIC_TOLERANCE);
}

void metric_level_check(const struct metric_level *level, const struct metric_use *use,
			struct count *status)
{
	const double excess = level->sum - 100;
	/* While shares are missing, only too much is a contradiction. */
	const double error = level->nr == use->level_size ? fabs(excess) : excess;

	if (count_has_value(status) && (level->out_of_range || error > METRIC_TOLERANCE))
		status->flags |= COUNT_INCONSISTENT;
}
