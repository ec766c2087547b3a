// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/json.h"
#include "metric_store.h"
#include "run_dir.h"

#define PATH_LEN 64

static const char *store_path(u64 id, char buf[PATH_LEN])
{
	snprintf(buf, PATH_LEN, RUN_DIR "/session-%llu.metrics", id);
	return buf;
}

void metric_store_remove(u64 id)
{
	char path[PATH_LEN];

	unlink(store_path(id, path));
}

/* A step is its operation, its three operands, and its number, which is null if it is NaN. */
static json_t *formula_json(const struct formula *formula)
{
	json_t *inputs = json_array(), *steps = json_array();

	for (u32 i = 0; i < formula->nr_inputs; i++)
		json_array_append_new(inputs, text_to_json(formula->inputs[i]));
	for (u32 i = 0; i < formula->nr_steps; i++) {
		const struct formula_step *step = &formula->steps[i];

		json_array_append_new(steps, json_pack("[i, i, i, i, o?]", step->op,
						       step->operands[0], step->operands[1],
						       step->operands[2], json_real(step->number)));
	}
	return json_pack("{s:o, s:o, s:i}", "inputs", inputs, "steps", steps, "flags",
			 formula->flags);
}

static json_t *use_json(const struct metric_use *use)
{
	const struct metric *metric = use->metric;
	json_t *rows = json_array();

	for (u32 i = 0; i < use->formula.nr_inputs; i++)
		json_array_append_new(rows, json_integer(use->tags[i]));
	return json_pack("{s:o, s:o, s:o, s:o, s:i, s:f, s:i, s:o, s:i, s:o, s:o, s:o}", "label",
			 text_to_json(use->label), "name", text_to_json(metric->name), "unit",
			 text_to_json(metric->unit), "shares", text_to_json(metric->shares ?: ""),
			 "source", metric->source, "scale", metric->scale, "core_type", use->pmu,
			 "modifiers", text_to_json(use->modifiers), "level_size", use->level_size,
			 "rows", rows, "formula", formula_json(&use->formula), "threshold",
			 formula_json(&use->threshold));
}

/*
 * Identifies the session by its process and its events. The id is not enough, since ids
 * start again when the module is reloaded.
 */
static json_t *session_json(const struct session_handle *handle)
{
	json_t *labels = json_array();

	for (unsigned int row = 0; row < handle->layout.nr_rows; row++)
		json_array_append_new(labels,
				      text_to_json(layout_find(&handle->layout, row, -1)->label));
	return json_pack("{s:i, s:o}", "pid", handle->session.pid, "events", labels);
}

int metric_store_save(const struct session_handle *handle, const struct metric_list *list,
		      struct pmcctl_error *err)
{
	char path[PATH_LEN];
	json_t *metrics, *root;
	int ret;

	metric_store_remove(handle->session.id);
	if (!list->nr)
		return 0;
	metrics = json_array();
	for (size_t i = 0; i < list->nr; i++)
		json_array_append_new(metrics, use_json(&list->uses[i]));
	root = json_pack("{s:i, s:o, s:o}", "version", METRIC_STORE_VERSION, "session",
			 session_json(handle), "metrics", metrics);
	ret = memory_check(err);
	if (!ret && run_dir_replace(store_path(handle->session.id, path), root)) {
		error_format_errno(err, "cannot store the metrics in %s", path);
		ret = error_hint(
			err, "Run it as root, or use 'pmcctl stat -a -M', which stores nothing.");
	}
	json_decref(root);
	return ret;
}

static bool step_is_sound(const struct formula *formula, const struct formula_step *step)
{
	if (step->op >= NR_FORMULA_OPS)
		return false;
	for (unsigned int i = 0; i < formula_nr_operands(step->op); i++) {
		if (step->operands[i] >= step - formula->steps)
			return false;
	}
	return (step->op != FORMULA_INPUT || step->operands[0] < formula->nr_inputs) &&
	       (step->op != FORMULA_VARIABLE || step->operands[0] < NR_VARIABLES);
}

static bool read_formula(json_t *object, struct formula *formula)
{
	json_t *inputs, *steps, *item, *number;
	struct pmcctl_error ignored;
	size_t i;

	if (json_unpack(object, "{s:o, s:o, s:i}", "inputs", &inputs, "steps", &steps, "flags",
			&formula->flags))
		return false;
	json_array_foreach(inputs, i, item) {
		if (formula_add_input(formula, json_string_value(item) ?: "", &ignored) != (int)i)
			return false;
	}
	formula->nr_steps = json_array_size(steps);
	formula->steps = calloc(formula->nr_steps + 1, sizeof(*formula->steps));
	formula->values = calloc(formula->nr_steps + 1, sizeof(*formula->values));
	if (!formula->steps || !formula->values) {
		memory_note_failure();
		return false;
	}
	json_array_foreach(steps, i, item) {
		struct formula_step *step = &formula->steps[i];

		if (json_unpack(item, "[i, i, i, i, o]", &step->op, &step->operands[0],
				&step->operands[1], &step->operands[2], &number) ||
		    !step_is_sound(formula, step))
			return false;
		step->number = json_is_number(number) ? json_number_value(number) : NAN;
	}
	return true;
}

static bool read_rows(const json_t *rows, unsigned int nr_rows, struct metric_use *use)
{
	if (!use->formula.nr_inputs || json_array_size(rows) != use->formula.nr_inputs)
		return false;
	use->tags = calloc(use->formula.nr_inputs, sizeof(*use->tags));
	if (!use->tags) {
		memory_note_failure();
		return false;
	}
	for (u32 i = 0; i < use->formula.nr_inputs; i++) {
		use->tags[i] = json_integer_value(json_array_get(rows, i));
		if (use->tags[i] >= nr_rows)
			return false;
	}
	return true;
}

static bool read_use(json_t *object, unsigned int nr_rows, struct metric *metric,
		     struct metric_use *use)
{
	json_t *rows, *formula, *threshold;
	const char *label, *modifiers;

	use->metric = metric;
	if (json_unpack(object, "{s:s, s:s, s:s, s:s, s:i, s:F, s:i, s:s, s:i, s:o, s:o, s:o}",
			"label", &label, "name", &metric->name, "unit", &metric->unit, "shares",
			&metric->shares, "source", &metric->source, "scale", &metric->scale,
			"core_type", &use->pmu, "modifiers", &modifiers, "level_size",
			&use->level_size, "rows", &rows, "formula", &formula, "threshold",
			&threshold))
		return false;
	snprintf(use->label, sizeof(use->label), "%s", label);
	snprintf(use->modifiers, sizeof(use->modifiers), "%s", modifiers);
	return read_formula(formula, &use->formula) && use->formula.nr_steps &&
	       read_formula(threshold, &use->threshold) && read_rows(rows, nr_rows, use);
}

static bool read_uses(struct stored_metrics *stored, unsigned int nr_rows)
{
	const json_t *list = json_object_get(stored->json, "metrics");

	stored->uses = calloc(json_array_size(list) + 1, sizeof(*stored->uses));
	stored->metrics = calloc(json_array_size(list) + 1, sizeof(*stored->metrics));
	if (!stored->uses || !stored->metrics) {
		memory_note_failure();
		return false;
	}
	while (stored->nr < json_array_size(list)) {
		const size_t i = stored->nr++;

		if (!read_use(json_array_get(list, i), nr_rows, &stored->metrics[i],
			      &stored->uses[i]))
			return false;
	}
	return true;
}

void metric_store_load(const struct session_handle *handle, struct stored_metrics *stored,
		       struct notes *notes)
{
	char path[PATH_LEN];
	json_t *session;
	bool is_usable, is_stale;

	if (access(store_path(handle->session.id, path), F_OK))
		return;
	stored->json = json_load_file(path, 0, NULL);
	session = session_json(handle);
	is_usable = json_integer_value(json_object_get(stored->json, "version")) ==
		    METRIC_STORE_VERSION;
	is_stale = is_usable && !json_equal(session, json_object_get(stored->json, "session"));
	json_decref(session);
	if (is_usable && !is_stale && read_uses(stored, handle->layout.nr_rows))
		return;
	if (!is_stale)
		notes_add(
			notes,
			"the session's metrics are left out: %s is damaged, or is from another version of pmcctl",
			path);
	stored_metrics_free(stored);
}

void stored_metrics_free(struct stored_metrics *stored)
{
	for (size_t i = 0; i < stored->nr; i++)
		metric_use_free(&stored->uses[i]);
	free(stored->metrics);
	free(stored->uses);
	json_decref(stored->json);
	*stored = (struct stored_metrics){};
}
