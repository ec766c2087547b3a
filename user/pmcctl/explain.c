// SPDX-License-Identifier: GPL-2.0
/* pmcctl explain: one event in every form. */
#include <stdlib.h>

#include "commands.h"
#include "explain.h"
#include "options.h"
#include "target/fields.h"

struct explain_options {
	struct target_options target;
	struct event_options events;
};

const struct catalog_entry *explain_next_synonym(const struct explanation *x,
						 const struct catalog_entry *prev)
{
	const struct catalog *catalog = x->catalog;
	const struct event *event = x->event;

	for (size_t i = prev ? prev - catalog->entries + 1 : 0; i < catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &catalog->entries[i];

		if (entry->code == event->hw.code && entry->extra == event->hw.extra &&
		    (!event->name || strcmp(entry->name, event->name) != 0))
			return entry;
	}
	return NULL;
}

void explain_modes(const struct explanation *x, const char *modes[4])
{
	const u32 flags = x->event->hw.flags;

	if (!(flags & PMCMOD_EVENT_NO_USER))
		*modes++ = "user";
	if (!(flags & PMCMOD_EVENT_NO_KERNEL))
		*modes++ = "kernel";
	if (!(flags & PMCMOD_EVENT_NO_HYPERVISOR) && x->pmu->hw.vendor == PMCMOD_VENDOR_POWER)
		*modes++ = "hypervisor";
	*modes = NULL;
}

const struct pmc_reg *explain_reg(const struct explanation *x, unsigned int index)
{
	if (index < x->plan.nr_regs)
		return &x->plan.regs[index];
	return index == x->plan.nr_regs && x->plan.core.value ? &x->plan.core : NULL;
}

/* What a hypervisor denies can still be shown as bare metal would program it. */
static void plan_on_metal(struct explanation *x)
{
	struct target metal = { .pmus = { *x->pmu }, .nr_pmus = 1 };
	struct pmc_refusal refusal;

	target_set_env(&metal, PMCMOD_ENV_METAL);
	pmc_event_info(&metal.pmus[0].hw, &x->event->hw, 0, &x->info);
	if (!pmc_plan(&metal.pmus[0].hw, &x->event->hw, 1, 0, &x->plan, &refusal))
		x->plan = (struct pmc_plan){};
}

static void judge(struct explanation *x, struct notes *notes)
{
	if (event_judge(x->event, &x->pmu->hw, &x->plan, notes, &x->refusal))
		pmc_event_info(&x->pmu->hw, &x->event->hw, 0, &x->info);
	else
		plan_on_metal(x);
}

static json_t *names_json(const struct explanation *x)
{
	const struct catalog_entry *entry = NULL;
	json_t *names = json_array();

	while ((entry = explain_next_synonym(x, entry)))
		json_array_append_new(names, json_text(entry->name));
	return names;
}

static json_t *fields_json(const struct explanation *x)
{
	json_t *fields = json_object();
	const struct field *field;

	for_each_field(field, &x->pmu->hw)
		json_object_set_new(fields, field->name,
				    json_hex(field_get(field->mask, x->event->hw.code)));
	return fields;
}

static void add_placement(json_t *json, const struct explanation *x)
{
	json_t *modes = json_array(), *counters = json_array(), *codes = json_array();
	json_t *registers = json_object();
	const struct pmc_reg *reg;
	const char *names[4];
	char name[PMC_NAME_LEN];
	unsigned int i;

	explain_modes(x, names);
	for (i = 0; names[i]; i++)
		json_array_append_new(modes, json_string(names[i]));
	pmc_for_each_bit(i, x->info.counters)
		json_array_append_new(counters, json_string(pmc_counter_name(i, name)));
	for (i = 1; i < x->info.nr_codes; i++)
		json_array_append_new(codes, json_hex(x->info.codes[i]));
	for (i = 0; (reg = explain_reg(x, i)); i++)
		json_object_set_new(registers, pmc_reg_name(&x->pmu->hw, reg->id, name),
				    json_hex(reg->value));
	json_object_update_new(json,
			       json_pack("{s:o, s:o, s:o, s:o}", "modes", modes, "counters",
					 counters, "alternatives", codes, "registers", registers));
}

static void add_verdict(json_t *json, const struct explanation *x)
{
	const struct pmcctl_error *refusal = &x->refusal;
	const struct catalog_entry *entry = NULL;
	json_t *candidates = json_array();

	json_object_set_new(json, "available", json_boolean(!refusal->reason));
	if (refusal->reason)
		json_object_update_new(json, json_pack("{s:s, s:o, s:o}", "reason",
						       pmc_reason_name(refusal->reason), "message",
						       json_text(refusal->message), "hint",
						       json_text(refusal->hint)));
	while ((entry = lookup_next_candidate(x->pmu, x->catalog, &x->event->hw, entry)))
		json_array_append_new(candidates,
				      json_pack("{s:o, s:o}", "name", json_text(entry->name),
						"extra", json_hex(entry->extra)));
	if (json_array_size(candidates))
		json_object_set(json, "candidates", candidates);
	json_decref(candidates);
}

static json_t *explanation_json(const struct explanation *x)
{
	const struct event *event = x->event;
	json_t *json = json_object();

	json_object_set_new(json, "input", json_text(event->input));
	json_object_set_new(json, "label", json_text(event->label));
	json_object_set_new(json, "name", json_text(event->name));
	json_object_set_new(json, "synonyms", names_json(x));
	json_object_set_new(json, "description", json_text(x->description));
	json_object_set_new(json, "pmu", json_string(x->pmu->name));
	json_object_set_new(json, "code", json_hex(event->hw.code));
	if (event->hw.extra)
		json_object_set_new(json, "extra", json_hex(event->hw.extra));
	json_object_set_new(json, "fields", fields_json(x));
	add_placement(json, x);
	json_object_set_new(json, "perf", json_string(x->perf));
	json_object_set_new(json, "libpfm4", json_text(x->libpfm[0] ? x->libpfm : NULL));
	add_verdict(json, x);
	return json;
}

static void explain_all(struct cli *cli, const struct event_list *list)
{
	json_t *events = cli->json ? json_array() : NULL;

	for (size_t i = 0; i < list->nr; i++) {
		const struct event *event = &list->events[i];
		struct catalog *catalog = list->catalogs[event->pmu];
		struct explanation x = {
			.event = event,
			.pmu = &list->target->pmus[event->pmu],
			.catalog = catalog,
			.description = event->entry ? catalog_describe(catalog, event->entry) : "",
		};

		event_perf_spelling(x.pmu, &event->hw, x.perf);
		event_libpfm_spelling(x.pmu, &event->hw, event->name, x.libpfm);
		judge(&x, &cli->notes);
		if (cli->json) {
			json_array_append_new(events, explanation_json(&x));
			continue;
		}
		if (i)
			fputc('\n', cli->out);
		explain_print(cli->out, &x);
	}
	if (cli->json)
		cli_emit(cli, json_pack("{s:o}", "events", events));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct explain_options *options = state->input;

	(void)arg;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = &options->target;
	state->child_inputs[1] = &options->events;
	return 0;
}

int cmd_explain(struct cli *cli, int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &target_argp },
		{ .argp = &event_args_argp },
		{},
	};
	static const struct argp argp = {
		.parser = parse_option,
		.args_doc = "EVENT...",
		.doc = "Show each event's name, fields, registers, counters and spellings, and whether it can be counted here.",
		.children = children,
	};
	struct explain_options options = { .events.flags = EVENT_LIST_EXPLAIN };
	struct event_list list;
	struct target target;
	int ret = cli_parse(cli, &argp, argc, argv, &options);

	if (ret)
		return ret;
	if (target_options_apply(cli, &options.target, &target)) {
		free(options.events.sources);
		return cli_fail(cli);
	}
	if (event_options_apply(cli, &options.events, &target, &list))
		ret = cli_fail(cli);
	else
		explain_all(cli, &list);
	event_list_free(&list);
	return ret;
}
