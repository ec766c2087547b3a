// SPDX-License-Identifier: GPL-2.0
/* An explanation, for scripts. */
#include "explanation.h"
#include "target/fields.h"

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
		json_object_set_new(registers, pmc_reg_name(reg->id, name), json_hex(reg->value));
	json_object_update_new(json,
			       json_pack("{s:o, s:o, s:o, s:o}", "modes", modes, "counters",
					 counters, "alternatives", codes, "registers", registers));
}

static void add_verdict(json_t *json, const struct explanation *x)
{
	const struct catalog_entry *entry = NULL;
	json_t *candidates = json_array();

	json_add_verdict(json, &x->verdict.refusal, x->verdict.partner);
	while ((entry = lookup_next_candidate(x->pmu, x->catalog, &x->event->hw, entry)))
		json_array_append_new(candidates,
				      json_pack("{s:o, s:o}", "name", json_text(entry->name),
						"extra", json_hex(entry->extra)));
	if (json_array_size(candidates))
		json_object_set(json, "candidates", candidates);
	json_decref(candidates);
}

json_t *explain_json(const struct explanation *x)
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
