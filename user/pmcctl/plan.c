// SPDX-License-Identifier: GPL-2.0
/* pmcctl plan: the counters and registers for events or metrics. It needs no module. */
#include <stdlib.h>

#include "commands.h"
#include "event/spelling.h"
#include "metric_options.h"
#include "metric_view.h"
#include "pack/pack.h"

struct plan_options {
	struct target_choice target;
	struct subject_options subjects;
	u32 flags;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct plan_options *options = state->input;

	(void)arg;
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->target;
		state->child_inputs[1] = &options->subjects;
		return 0;
	case OPT_LONG:
		options->flags |= PMC_PLAN_PER_TASK;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp plan_argp = {
	.options =
		(const struct argp_option[]){
			{ "per-task", OPT_LONG, NULL, 0, "Plan for counting a task, not whole CPUs",
			  0 },
			{},
		},
	.parser = parse,
	.args_doc = "[EVENT...]",
	.doc = "Show the counters and register values that count EVENTs together, or why there are none. It needs neither the module nor privilege."
	       "\vWith -M or a LIKWID group's metrics, events that do not fit together are divided into sets, as stat would do.",
	.children =
		(const struct argp_child[]){
			{ .argp = &target_argp },
			{ .argp = &subject_args_argp },
			{},
		},
};

/* The @index'th register to show, in the order they are written; NULL past the last. */
static const struct pmc_reg *shown_reg(const struct pmc_plan *plan, unsigned int index)
{
	if (plan->core.value) {
		if (!index)
			return &plan->core;
		index--;
	}
	return index < plan->nr_regs ? &plan->regs[index] : NULL;
}

static json_t *registers_json(const struct pmc_plan *plan)
{
	json_t *registers = json_object();
	const struct pmc_reg *reg;
	char name[PMC_NAME_LEN];

	for (unsigned int i = 0; (reg = shown_reg(plan, i)); i++)
		json_object_set_new(registers, pmc_reg_name(reg->id, name), json_hex(reg->value));
	return registers;
}

static json_t *event_json(const struct target *target, const struct event *event,
			  const struct pmc_slot *slot, int set)
{
	const struct target_pmu *pmu = &target->pmus[event->pmu];
	char counter[PMC_NAME_LEN], perf[EVENT_SPELLING_LEN];

	return json_pack("{s:o, s:o, s:s, s:i, s:o, s:o*, s:s, s:s?}", "input",
			 json_text(event->input), "name", json_text(event->name), "pmu", pmu->name,
			 "set", set, "code", json_hex(slot->code), "extra",
			 event->hw.extra ? json_hex(event->hw.extra) : NULL, "counter",
			 pmc_counter_name(slot->counter, counter), "perf",
			 event_perf_spelling(pmu, &event->hw, perf));
}

static json_t *plan_json(const struct event_list *list, const struct packing *packing)
{
	json_t *events = json_array(), *sets = json_array(), *registers = json_object();
	const struct target *target = list->target;

	for (size_t i = 0; i < list->nr; i++)
		json_array_append_new(events, json_null());
	for (const struct event_set *set = packing->sets; set < packing->sets + packing->nr;
	     set++) {
		const struct target_pmu *pmu = &target->pmus[set->pmu];
		json_t *own = registers_json(&set->plan);

		for (unsigned int i = 0; i < set->nr; i++)
			json_array_set_new(events, set->members[i],
					   event_json(target, &list->events[set->members[i]],
						      &set->plan.slots[i],
						      (int)(set - packing->sets)));
		json_array_append_new(sets,
				      json_pack("{s:s, s:O}", "pmu", pmu->name, "registers", own));
		if (target->nr_pmus > 1)
			json_object_set_new(registers, pmu->name, own);
		else
			json_object_update_new(registers, own);
	}
	return json_pack("{s:o, s:o, s:o}", "events", events, "sets", sets, "registers", registers);
}

static void print_event(FILE *out, const struct event *event, const struct pmc_slot *slot)
{
	char counter[PMC_NAME_LEN];

	fprintf(out, "  %-14s  0x%-16llx  ", pmc_counter_name(slot->counter, counter), slot->code);
	cli_print_text(out, 0, event->input);
	if (event->name && strcasecmp(event->name, event->input) != 0) {
		fputs(" = ", out);
		cli_print_text(out, 0, event->name);
	}
	if (slot->code != event->hw.code)
		fprintf(out, " (in place of 0x%llx)", event->hw.code);
	fputc('\n', out);
}

static void print_set(FILE *out, const struct event_list *list, const struct event_set *set)
{
	const struct target_pmu *pmu = &list->target->pmus[set->pmu];
	const struct pmc_reg *reg;
	char name[PMC_NAME_LEN];

	fprintf(out, "%s, %s %s", pmu->title, pmu->hw.env == PMCMOD_ENV_METAL ? "on" : "under",
		pmc_env_title(pmu->hw.env));
	if (list->target->nr_pmus > 1)
		fprintf(out, ", %s", pmu->name);
	fputs(":\n", out);
	for (unsigned int i = 0; i < set->nr; i++)
		print_event(out, &list->events[set->members[i]], &set->plan.slots[i]);
	fputs("Registers:\n", out);
	for (unsigned int i = 0; (reg = shown_reg(&set->plan, i)); i++)
		fprintf(out, "  %-14s  0x%llx\n", pmc_reg_name(reg->id, name), reg->value);
}

static void note_turns(const struct target *target, const struct packing *packing,
		       struct notes *notes)
{
	for (unsigned int pmu = 0; pmu < target->nr_pmus; pmu++) {
		size_t nr = 0;

		for (size_t i = 0; i < packing->nr; i++)
			nr += packing->sets[i].pmu == pmu;
		if (nr > 1)
			notes_add(
				notes,
				"the events take %zu sets on %s, which take turns unless stat has --passes",
				nr, target->pmus[pmu].name);
	}
}

static int show_plan(struct cli *cli, const struct metric_list *metrics, enum pack_mode mode)
{
	const struct event_list *list = metrics->events;
	struct packing packing;
	json_t *result;

	if (pack_events(list, mode, metrics->plan_flags, &packing, &cli->notes, &cli->err))
		return -1;
	note_turns(list->target, &packing, &cli->notes);
	if (cli->json) {
		result = plan_json(list, &packing);
		json_object_set_new(result, "metrics", metric_list_json(metrics));
		cli_emit(cli, result);
	} else {
		for (size_t i = 0; i < packing.nr; i++) {
			fputs(i ? "\n" : "", cli->out);
			print_set(cli->out, list, &packing.sets[i]);
		}
		metric_list_print(cli->out, metrics);
	}
	packing_free(&packing);
	return 0;
}

/* Plain events must fit one set. Metrics may take several, also if a file of events has them. */
static enum pack_mode mode_for(const struct subject_options *subjects,
			       const struct event_list *list)
{
	if (subjects->metrics.nr_sources)
		return PACK_PASSES;
	return list->nr_formulas ? PACK_ROTATING : PACK_ONE_SET;
}

static int plan(struct cli *cli, struct plan_options *options)
{
	struct subject_options *subjects = &options->subjects;
	struct event_list list;
	struct metric_list metrics = { .events = &list, .plan_flags = options->flags };
	struct target target;
	int ret;

	if (client_find_target(&options->target, &target, &cli->err))
		return -1;
	subjects->events.flags |= EVENT_LIST_FOREIGN_INPUTS;
	ret = event_options_apply(cli, &subjects->events, &target, &list);
	if (!ret)
		ret = metric_options_apply(cli, &subjects->metrics, &metrics);
	if (!ret)
		ret = show_plan(cli, &metrics, mode_for(subjects, &list));
	metric_list_free(&metrics);
	event_list_free(&list);
	return ret;
}

int cmd_plan(struct cli *cli, int argc, char **argv)
{
	struct plan_options options = {};
	int status = cli_parse(cli, &plan_argp, argc, argv, &options);

	if (!status && plan(cli, &options))
		status = cli_fail(cli);
	subject_options_free(&options.subjects);
	return status;
}
