// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "session_view.h"

json_t *json_cpus(const struct cpulist *cpus)
{
	char *text = cpulist_format(cpus);
	json_t *string = json_text(text);

	free(text);
	return string;
}

void print_cpus(FILE *out, const struct cpulist *cpus)
{
	char *text = cpulist_format(cpus);

	if (text)
		fprintf(out, "CPU%s %s", strpbrk(text, ",-") ? "s" : "", text);
	free(text);
}

json_t *json_regs(const struct reg_list *regs)
{
	json_t *object = json_object();

	for (unsigned int i = 0; i < regs->nr; i++)
		json_object_set_new(object, regs->regs[i].name, json_hex(regs->regs[i].value));
	return object;
}

void print_regs(FILE *out, const struct reg_list *regs)
{
	for (unsigned int i = 0; i < regs->nr; i++)
		fprintf(out, " %s=0x%llx", regs->regs[i].name, regs->regs[i].value);
	fputc('\n', out);
}

json_t *json_session(const struct session *session)
{
	json_t *object = json_pack("{s:I, s:s, s:s, s:o}", "session", (json_int_t)session->id,
				   "state", session->running ? "running" : "stopped", "scope",
				   session_scope_name(session), "cpus", json_cpus(&session->cpus));

	if (*session->cgroup)
		json_object_set_new(object, "cgroup", json_text(session->cgroup));
	return object;
}

void print_scope(FILE *out, const struct session *session)
{
	if (*session->cgroup) {
		fputs("cgroup '", out);
		cli_print_text(out, 0, session->cgroup);
		fputs("' on ", out);
	} else if (session->scope == PMCMOD_SCOPE_CGROUP) {
		fputs("cgroups on ", out);
	} else {
		fputs(session->scope == PMCMOD_SCOPE_CPU ? "all tasks on " : "chosen tasks on ",
		      out);
	}
	print_cpus(out, &session->cpus);
}

static const struct event *find_source(const struct event_list *list,
				       const struct layout_event *event)
{
	for (size_t i = 0; list && i < list->nr; i++) {
		if (list->events[i].tag == event->row && list->events[i].pmu == event->pmu)
			return &list->events[i];
	}
	return NULL;
}

static json_t *json_event(const struct layout_event *event, const struct target *target,
			  const struct event *source)
{
	char counter[PMC_NAME_LEN];
	json_t *object = json_pack("{s:o, s:o, s:s, s:i, s:s}", "event", json_text(event->label),
				   "code", json_hex(event->hw.code), "counter",
				   pmc_counter_name(event->counter, counter), "set", event->set,
				   "pmu", target->pmus[event->pmu].name);

	if (event->hw.extra)
		json_object_set_new(object, "extra", json_hex(event->hw.extra));
	if (source) {
		json_object_set_new(object, "input", json_text(source->input));
		json_object_set_new(object, "name", json_text(source->name));
	}
	return object;
}

void json_add_layout(json_t *object, const struct layout *layout, const struct target *target,
		     const struct event_list *list)
{
	json_t *events = json_array(), *sets = json_array();

	for (unsigned int row = 0; row < layout->nr_rows; row++) {
		for (int pmu = 0; pmu < (int)target->nr_pmus; pmu++) {
			const struct layout_event *event = layout_find(layout, row, pmu);

			if (event)
				json_array_append_new(events, json_event(event, target,
									 find_source(list, event)));
		}
	}
	for (size_t i = 0; i < layout->nr_sets; i++)
		json_array_append_new(
			sets, json_pack("{s:s, s:o}", "pmu", target->pmus[layout->sets[i].pmu].name,
					"registers", json_regs(&layout->sets[i].regs)));
	json_object_set_new(object, "events", events);
	json_object_set_new(object, "sets", sets);
	if (layout->nr_sets == 1)
		json_object_set_new(object, "registers", json_regs(&layout->sets[0].regs));
}

static void print_event(FILE *out, const struct layout_event *event, int width,
			const struct event *source)
{
	char counter[PMC_NAME_LEN];

	fprintf(out, "  %-7s ", pmc_counter_name(event->counter, counter));
	cli_print_text(out, -width, event->label);
	cli_print_code(out, "  ", event->hw.code, event->hw.extra);
	if (source && source->name && strcasecmp(source->name, event->label) != 0) {
		fputs("  ", out);
		cli_print_text(out, 0, source->name);
	}
	fputc('\n', out);
}

void print_layout(FILE *out, const struct layout *layout, const struct target *target,
		  const struct event_list *list)
{
	int width = 0;

	for (size_t i = 0; i < layout->nr_events; i++) {
		const int len = (int)strlen(layout->events[i].label);

		width = len > width ? len : width;
	}
	for (size_t i = 0; i < layout->nr_sets; i++) {
		const struct layout_set *set = &layout->sets[i];

		if (layout->nr_sets > 1)
			fprintf(out, " set %zu, on %s:\n", i, target->pmus[set->pmu].name);
		for (size_t j = set->first; j < set->first + set->nr; j++)
			print_event(out, &layout->events[j], width,
				    find_source(list, &layout->events[j]));
	}
}
