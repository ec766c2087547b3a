// SPDX-License-Identifier: GPL-2.0
/* The format for scripts. */
#include "../session_view.h"
#include "output.h"

static json_t *json_number(const struct row *row, const struct figure *figure)
{
	if (!count_has_value(&figure->count))
		return json_null();
	if (!row->subject->use)
		return json_integer((json_int_t)figure->count.value);
	return row_is_whole(row) ? json_integer(llround(figure->value)) : json_real(figure->value);
}

static void add_figure(json_t *object, const struct row *row, const struct figure *figure)
{
	const struct count *count = &figure->count;
	json_t *flags = json_array();

	for (unsigned int i = 0; count_flag_name(count, i); i++)
		json_array_append_new(flags, json_string(count_flag_name(count, i)));
	json_object_set_new(object, row->subject->use ? "value" : "count",
			    json_number(row, figure));
	json_object_set_new(object, "status", json_string(count_status(count)));
	json_object_set_new(object, "flags", flags);
	json_object_set_new(object, "enabled_ns", json_integer((json_int_t)count->enabled_ns));
	json_object_set_new(object, "running_ns", json_integer((json_int_t)count->running_ns));
	if (margin_applies(count))
		json_object_set_new(object, "margin_percent",
				    json_real_or_null(figure_margin(row, figure)));
	if (row->subject->use)
		return;
	if (count->flags & PMCMOD_COUNT_CLOBBERED)
		json_object_set_new(object, "count_before_clobber",
				    json_integer((json_int_t)count->value));
	else if ((count->flags & COUNT_ESTIMATED) && count_has_value(count))
		json_object_set_new(object, "raw_count", json_integer((json_int_t)count->raw));
}

static void add_group(json_t *object, const struct aggr_group *group)
{
	for (int key = 0; key < NR_AGGR_KEYS; key++) {
		if (group->keys[key] >= 0)
			json_object_set_new(object, aggr_key_names[key],
					    json_integer(group->keys[key]));
	}
	if (*group->name && !group->nr_cpus) {
		json_object_set_new(object, "tid", json_integer(group->thread.tid));
		json_object_set_new(object, "comm", json_text(group->thread.comm));
	} else if (*group->name && group->keys[AGGR_KEY_CPU] < 0) {
		json_object_set_new(object, "cpus", json_cpus(&group->cpus));
	}
}

static json_t *json_shares(const struct results *results, const struct row *row)
{
	json_t *shares = json_object();

	row_for_each_share(pmu, results, row) {
		json_t *share = json_object();

		add_figure(share, row, &row->shares[pmu]);
		json_object_set_new(shares, results->target->pmus[pmu].name, share);
	}
	return shares;
}

static json_t *json_row(const struct results *results, const struct row *row)
{
	const struct subject *subject = row->subject;
	const char *note = row_note(results, row);
	const u64 *cost = row_marker_cost(results, row);
	json_t *object = json_object();

	json_object_set_new(object, subject->use ? "metric" : "event", json_text(subject->label));
	add_figure(object, row, &row->total);
	add_group(object, row->group);
	if (row->cgroup)
		json_object_set_new(object, "cgroup", json_text(row->cgroup));
	if (subject->use)
		json_object_set_new(object, "unit", json_text(subject->use->metric->unit));
	if (subject->use && subject->use->depth)
		json_object_set_new(object, "level", json_integer(subject->use->depth));
	if (subject->use && subject->use->depth > 1)
		json_object_set_new(object, "parent", json_text(subject->use->metric->parent));
	if (row->verdict != METRIC_UNDECIDED)
		json_object_set_new(object, "over_threshold",
				    json_boolean(row->verdict == METRIC_OVER));
	if (*row_unit(row)) {
		json_object_set_new(object, "unit", json_text(row_unit(row)));
		json_object_set_new(object, "value",
				    json_real_or_null(figure_scaled(row, &row->total)));
	}
	if (results->marker && !subject->use)
		json_object_set_new(object, "marker_cost",
				    cost ? json_integer((json_int_t)*cost) : json_null());
	if (subject->refusal)
		json_object_set_new(object, "reason",
				    json_string(pmc_reason_name(subject->refusal->reason)));
	if (note)
		json_object_set_new(object, "note", json_text(note));
	if (results->repeated && row->spread.nr && count_has_value(&row->total.count))
		json_object_update_new(object,
				       json_pack("{s:i, s:f, s:f}", "runs", row->spread.nr,
						 "stddev", spread_stddev(&row->spread),
						 "error_percent", spread_error(&row->spread)));
	if (row->pmus)
		json_object_set_new(object, "core_types", json_shares(results, row));
	return object;
}

json_t *json_results(const struct output *output, const struct results *results)
{
	json_t *result = json_session(results->session);
	json_t *counts = json_array(), *metrics = json_array();

	results_for_each(row, results) {
		if (row->subject->use || !output->metrics_only)
			json_array_append_new(row->subject->use ? metrics : counts,
					      json_row(results, row));
	}
	json_object_set_new(result, "emulated", json_boolean(results_are_emulated(results)));
	if (output->interval_ms)
		json_object_set_new(result, "time_ns", json_integer((json_int_t)results->time_ns));
	if (output->is_summary)
		json_object_set_new(result, "summary", json_true());
	json_object_set_new(result, "counts", counts);
	json_object_set_new(result, "metrics", metrics);
	return result;
}
