// SPDX-License-Identifier: GPL-2.0
/* Which of the catalog's events bare metal can count and this machine cannot, and why. */
#include "bench.h"

/* Partial, because an event that needs a partner is not lost: the user can add that. */
static bool can_count(const struct pmc_pmu *hw, const struct pmc_event *event,
		      struct pmc_refusal *refusal)
{
	struct pmc_plan plan;

	return pmc_plan(hw, event, 1, PMC_PLAN_PARTIAL, &plan, refusal);
}

static const struct check *find_lost_feature(const struct bench *bench,
					     const struct pmc_event *event,
					     const struct pmc_event_info *info)
{
	u32 companions = info->companion_value ? info->companions : 0;
	const struct check *register_lost = NULL;

	for (unsigned int i = 0; i < bench->nr_features; i++) {
		const struct check *check = &bench->features[i];

		if (!check_is_loss(check))
			continue;
		if (event->code & check->bits ||
		    (check->code && event->code == check->code &&
		     !(info->counters & bench->working & PMC_FIXED_COUNTERS)))
			return check;
		if (companions & check->companion && !register_lost)
			register_lost = check;
		companions &= ~check->companion;
	}
	/* Any one of the registers will do. */
	return companions ? NULL : register_lost;
}

/* An absent fixed counter is also a feature, whose status says whether it is withheld. */
static const struct check *blame_counter(const struct bench *bench, const struct check *counter)
{
	for (unsigned int i = 0; counter->status == ACCESS_ABSENT && i < bench->nr_features; i++) {
		if (!strcmp(bench->features[i].name, counter->name))
			return &bench->features[i];
	}
	return counter;
}

/* What takes @event away, or NULL. That may be @other, for a rule that no check stands for. */
static const struct check *find_blame(const struct bench *bench, const struct pmc_event *event,
				      struct check *other)
{
	const struct check *check;
	struct pmc_event_info info;
	struct pmc_refusal refusal;
	struct pmc_text text;

	pmc_event_info(&bench->metal.hw, event, 0, &info);
	check = find_lost_feature(bench, event, &info);
	if (check)
		return check;
	if (info.counters && !(info.counters & bench->working))
		return blame_counter(bench, &bench->counters[__ffs64(info.counters)]);
	if (can_count(&bench->pmu->hw, event, &refusal))
		return NULL;

	pmc_refusal_text(&bench->pmu->hw, event, &refusal, &text);
	snprintf(other->name, sizeof(other->name), "other");
	if (bench_is_guest(bench))
		check_fail(other, ACCESS_NOT_EXPOSED, REMEDY_CPU_MODEL, "%s", text.message);
	else
		check_fail(other, ACCESS_ABSENT, REMEDY_NONE, "%s", text.message);
	return other;
}

static void add_loss(const struct bench *bench, json_t *losses, const struct check *check,
		     const char *event)
{
	char key[sizeof(check->name) + sizeof(check->cause)];
	json_t *loss;

	snprintf(key, sizeof(key), "%s:%s", check->name, check->cause);
	loss = json_object_get(losses, key);
	if (!loss) {
		loss = check_to_json(bench, check);
		json_object_set_new(loss, "events", json_array());
		json_object_set_new(losses, key, loss);
	}
	json_array_append_new(json_object_get(loss, "events"), json_string(event));
}

json_t *probe_losses(const struct bench *bench)
{
	json_t *losses = json_object(), *lost = json_array(), *loss;
	int total = 0, usable = 0;
	const char *key;

	for (size_t i = 0; i < bench->catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &bench->catalog->entries[i];
		const struct pmc_event event = { entry->code, entry->extra, entry->counters, 0 };
		const struct check *blame;
		struct pmc_refusal refusal;
		struct check other;

		if (entry->flags & CATALOG_PRECISE ||
		    !can_count(&bench->metal.hw, &event, &refusal))
			continue;
		total++;
		blame = find_blame(bench, &event, &other);
		if (blame)
			add_loss(bench, losses, blame, entry->name);
		else
			usable++;
	}
	json_object_foreach(losses, key, loss)
		json_array_append(lost, loss);
	json_decref(losses);
	return json_pack("{s:i, s:i, s:o}", "total", total, "usable", usable, "lost", lost);
}
