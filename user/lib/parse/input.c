// SPDX-License-Identifier: GPL-2.0
/* One input: tells the spellings apart, and turns what their readers found into events. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "spec.h"

static int read_code_or_name(struct spec *spec, char *text)
{
	char *colon = strchrnul(text, ':');
	const char separator = *colon;
	u64 code;

	*colon = '\0';
	if (spec_is_raw(text, &code)) {
		spec_take_code(spec, code, false);
	} else if (skip_prefix(text, "0x")) {
		if (!text_to_u64(text, 16, &code))
			return spec_invalid(spec, "a code is a hex number of up to 64 bits");
		spec_take_code(spec, code, true);
	} else {
		*colon = separator;
		return read_name(spec, text);
	}
	return separator ? read_modifiers(spec, colon + 1) : 0;
}

static int spec_read(struct spec *spec)
{
	char *text = spec->text, *mark;

	if (is_nanobench(text))
		return read_nanobench(spec, text);
	mark = strchr(text, '/');
	if (mark)
		return read_terms(spec, text, mark);
	if (strpbrk(text, BLANKS)) {
		error_format(spec->err, PMCMOD_REASON_INVALID, "an event cannot contain a space");
		return error_hint(spec->err, "Separate events with commas.");
	}
	mark = strstr(text, "::");
	if (mark) {
		*mark = '\0';
		if (read_libpfm_prefix(spec, text))
			return -1;
		text = mark + 2;
	}
	return read_code_or_name(spec, text);
}

/* As in perf, the label says so too, unless the user chose it or it has no room. */
static void keep_to_user_mode(struct spec *spec)
{
	const size_t len = strlen(spec->input);

	spec->usual_levels = LEVEL_USER;
	if (!spec->label[0] && len + strlen(":u") <= PMCMOD_MAX_LABEL)
		snprintf(spec->label, sizeof(spec->label), "%s%s", spec->input,
			 spec->input[len - 1] == '/' ? "u" : ":u");
	notes_add(spec->notes,
		  "events that name no mode count user mode only, since more needs CAP_PERFMON");
}

static void apply_levels(struct spec *spec)
{
	const u32 all = LEVEL_USER | LEVEL_KERNEL |
			(spec_is(spec, PMCMOD_VENDOR_POWER) ? LEVEL_HYPERVISOR : 0);
	const u32 levels = spec->levels ? spec->levels : spec->usual_levels;

	if (levels)
		spec->hw.flags = all & ~levels;
	if (spec->is_likwid && !spec->levels)
		notes_add(
			spec->notes,
			"events in LIKWID's spelling count user mode only, as they do there; add :KERNEL for both modes");
}

/* A raw code for cycles or instructions takes a fixed counter only if its group needs that. */
static u64 with_fixed_counters(const struct spec *spec)
{
	const u64 code = spec->hw.code & ~INTEL_ANY_THREAD;
	const u64 general = spec->hw.counters ?: PMC_GENERAL_COUNTERS;

	if (!spec_is(spec, PMCMOD_VENDOR_INTEL))
		return spec->hw.counters;
	if (code == X86_INSTRUCTIONS_CODE)
		return general | PMC_FIXED(0);
	if (code == INTEL_CYCLES_CODE)
		return general | PMC_FIXED(1);
	return spec->hw.counters;
}

static int apply_pin(struct spec *spec)
{
	/* In a group file a counter is above all a name for the formulas, so it may give way. */
	const bool is_advice =
		spec->list->flags & EVENT_LIST_LIKWID && spec->pinned & PMC_GENERAL_COUNTERS;
	char allowed[128];

	spec->all_counters = spec->pinned && !is_advice ? spec->pinned : with_fixed_counters(spec);
	if (!spec->pinned)
		return 0;
	if (is_advice && spec->pinned & ~spec->pmu->hw.counters) {
		notes_add(spec->notes, "%s: there is no such counter here, so pmcctl chooses one",
			  spec->input);
		return 0;
	}
	/* The planner knows which codes a fixed counter takes; only the catalog knows the rest. */
	if (!spec->hw.counters || !(spec->pinned & PMC_GENERAL_COUNTERS & ~spec->hw.counters)) {
		spec->hw.counters = spec->pinned;
		return 0;
	}
	pmc_counters_text(spec->hw.counters, allowed, sizeof(allowed));
	if (is_advice) {
		notes_add(spec->notes, "%s: this event counts only on %s, so it goes there",
			  spec->input, allowed);
		return 0;
	}
	error_format(spec->err, PMCMOD_REASON_INVALID, "this event counts only on %s", allowed);
	return error_hint(spec->err, "Name one of those, or leave the choice to pmcctl.");
}

static int spec_finish(struct spec *spec)
{
	if (spec->levels == LEVEL_HYPERVISOR && !spec_is(spec, PMCMOD_VENDOR_POWER))
		return spec_unsupported(spec, "x86 has no hypervisor level to count in");
	if (spec->list->target->user_only && !spec->levels && !spec->usual_levels)
		keep_to_user_mode(spec);
	apply_levels(spec);
	if (spec_identify(spec) || refuse_uncountable(spec) || apply_pin(spec))
		return -1;
	if (!spec->has_name && !spec->has_core_type && !spec->list->core_types &&
	    spec->list->target->nr_pmus > 1)
		notes_add(
			spec->notes,
			"%s: one code can mean different events on this CPU's core types; choose one with cpu_core/.../ or cpu_atom/.../",
			spec->input);
	return 0;
}

static int append(struct event_list *list, const struct spec *spec, unsigned int group)
{
	const char *label = spec->label[0] ? spec->label : spec->input;
	struct event *event;

	if (strlen(label) > PMCMOD_MAX_LABEL) {
		error_format(spec->err, PMCMOD_REASON_INVALID, "a label may have at most %d bytes",
			     PMCMOD_MAX_LABEL);
		return error_hint(spec->err, "Give it a shorter one, as in cpu/.../ with name=.");
	}
	event = reallocarray(list->events, list->nr + 1, sizeof(*event));
	if (!event)
		return error_nomem(spec->err);
	list->events = event;
	event += list->nr++;
	*event = (struct event){
		.hw = spec->hw,
		.input = strdup(spec->input),
		.label = strdup(label),
		.name = spec->name ? strdup(spec->name) : NULL,
		.pmu = spec->pmu - list->target->pmus,
		.tag = list->nr_tags,
		.group = group,
		.catalog_flags = spec->catalog_flags,
		.period = spec->period,
		.frequency = spec->frequency,
		.all_counters = spec->all_counters,
		.entry = spec->entry,
	};
	if (!event->input || !event->label || (spec->name && !event->name))
		return error_nomem(spec->err);
	return 0;
}

static int check_room(const struct event_list *list, const char *input, struct pmcctl_error *err)
{
	const bool is_long = list->flags & (EVENT_LIST_LONG | EVENT_LIST_EXPLAIN);
	const unsigned int max = is_long ? EVENT_LIST_MAX_LONG : PMCMOD_MAX_SESSION_EVENTS;

	if (strlen(input) > EVENT_MAX_INPUT)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "%.40s...: an event may have at most %d bytes", input,
				 EVENT_MAX_INPUT);
	if (list->nr_tags < max && list->nr_foreign < EVENT_LIST_MAX_LONG)
		return 0;
	error_format(err, PMCMOD_REASON_INVALID, "there are more than %u events", max);
	return error_hint(err, is_long ? "Divide the list."
				       : "Divide the list, or use 'pmcctl stat --passes'.");
}

static int add_for_core_types(struct event_list *list, const char *input, unsigned int group,
			      struct notes *notes, struct pmcctl_error *err)
{
	const size_t first = list->nr;
	struct spec spec, missed = {};
	int ret;

	for (unsigned int i = 0; i < list->target->nr_pmus; i++) {
		if (list->core_types && !(list->core_types & BIT(i)))
			continue;
		if (spec_init(&spec, list, i, input, notes, err))
			return -1;
		ret = spec_read(&spec);
		if (!ret && spec.is_implied)
			return 0;
		if (!ret && !spec_finish(&spec) && !append(list, &spec, group))
			continue;
		if (spec.foreign.why && list->flags & EVENT_LIST_FOREIGN && list->nr == first) {
			(void)error_context(err, "%s", input);
			return list_add_foreign(list, &spec);
		}
		if (!spec.miss)
			return error_context(err, "%s", input);
		if (spec.miss > missed.miss)
			missed = spec;
	}
	if (list->nr == first) {
		if (missed.miss == MISS_NAME)
			refuse_unknown_name(&missed);
		return error_context(err, "%s", input);
	}
	if (missed.miss == MISS_NAME && !missed.has_core_type)
		notes_add(notes, "%s: %s has no such event, so its CPUs are left out", input,
			  missed.pmu->name);
	list->nr_tags++;
	return 0;
}

/* Fails, with the planner's reason, if that refuses an event from @first on even alone. */
static int check_alone(const struct event_list *list, size_t first, struct pmcctl_error *err)
{
	struct verdict verdict;

	for (const struct event *event = list->events + first; event < list->events + list->nr;
	     event++) {
		verdict_for_event(&verdict, &list->target->pmus[event->pmu].hw, &event->hw, 0);
		if (!verdict.refusal.reason)
			continue;
		*err = verdict.refusal;
		return error_context(err, "%s", event->input);
	}
	return 0;
}

/* Other refusals of the planner's are left to the packer, which knows the scope and the group. */
static int add_or_keep(struct event_list *list, const char *input, unsigned int group,
		       struct notes *notes, struct pmcctl_error *err)
{
	const struct list_mark mark = list_mark(list, notes);
	const int ret = add_for_core_types(list, input, group, notes, err);
	struct spec spec;

	if (!list->keeps)
		return ret;
	if (!ret && !check_alone(list, mark.nr, err))
		return 0;
	if (!list->keeps(input, err))
		return ret;
	if (spec_init(&spec, list, 0, input, notes, err))
		return -1;
	spec.foreign.kind = FOREIGN_KEPT;
	list_rewind(list, notes, &mark);
	return list_add_foreign(list, &spec);
}

int list_add(struct event_list *list, const char *input, unsigned int group, struct notes *notes,
	     struct pmcctl_error *err)
{
	const u32 core_types = list->core_types;
	int ret;

	if (check_room(list, input, err))
		return -1;
	if (is_nanobench(input) && choose_nanobench_core_types(list, input, notes, err))
		return -1;
	ret = add_or_keep(list, input, group, notes, err);
	list->core_types = core_types;
	return ret;
}

int event_list_choose_core_type(struct event_list *list, const char *name, struct pmcctl_error *err)
{
	for (unsigned int i = 0; i < list->target->nr_pmus; i++) {
		const char *type = list->target->pmus[i].name;

		if (strcasecmp(name, type) != 0 &&
		    strcasecmp(name, skip_prefix(type, "cpu_") ?: type) != 0)
			continue;
		list->core_types = BIT(i);
		return 0;
	}
	error_format(err, PMCMOD_REASON_UNSUPPORTED, "this CPU has no core type '%s'", name);
	return error_hint(err,
			  "A hybrid CPU has cpu_core and cpu_atom; --model names another CPU.");
}
