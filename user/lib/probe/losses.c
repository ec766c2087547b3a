// SPDX-License-Identifier: GPL-2.0
/* Which of the catalog's events bare metal can count and this machine cannot, and why. */
#include "internal.h"

/*
 * The plan may be partial, because an event that needs a partner is not lost: the user can
 * add it.
 */
static bool can_count(const struct pmc_pmu *hw, const struct pmc_event *event,
		      struct pmc_refusal *refusal)
{
	struct pmc_plan plan;

	return pmc_plan(hw, event, 1, PMC_PLAN_PARTIAL, &plan, refusal);
}

static const struct check *find_lost_feature(const struct probe *probe,
					     const struct pmc_event *event,
					     const struct pmc_event_info *info)
{
	u32 companions = info->companion_value ? info->companions : 0;
	const struct check *register_lost = NULL;

	for (unsigned int i = 0; i < probe->nr_features; i++) {
		const struct check *check = &probe->features[i];

		if (!check_is_loss(check))
			continue;
		if (event->code & check->bits ||
		    (check->code && event->code == check->code &&
		     !(info->counters & probe->working & PMC_FIXED_COUNTERS)))
			return check;
		if (companions & check->companion && !register_lost)
			register_lost = check;
		companions &= ~check->companion;
	}
	/* Any one of the registers will do. */
	return companions ? NULL : register_lost;
}

/* An absent fixed counter is also a feature, whose status says whether it is withheld. */
static const struct check *cause_for_counter(const struct probe *probe, const struct check *counter)
{
	for (unsigned int i = 0; counter->status == ACCESS_ABSENT && i < probe->nr_features; i++) {
		if (!strcmp(probe->features[i].name, counter->name))
			return &probe->features[i];
	}
	return counter;
}

/*
 * Returns the failed check that makes @event uncountable, or NULL. If the cause is a rule
 * that no check stands for, it fills and returns @other.
 */
static const struct check *find_cause(const struct probe *probe, const struct pmc_event *event,
				      struct check *other)
{
	const struct check *check;
	struct pmc_event_info info;
	struct pmc_refusal refusal;
	struct pmc_text text;

	pmc_event_info(&probe->metal.hw, event, 0, &info);
	check = find_lost_feature(probe, event, &info);
	if (check)
		return check;
	if (info.counters && !(info.counters & probe->working))
		return cause_for_counter(probe, &probe->counters[__ffs64(info.counters)]);
	if (can_count(&probe->pmu->hw, event, &refusal))
		return NULL;

	pmc_refusal_text(&probe->pmu->hw, event, &refusal, &text);
	snprintf(other->name, sizeof(other->name), "other");
	if (probe_is_guest(probe))
		check_fail(other, ACCESS_NOT_EXPOSED, REMEDY_CPU_MODEL, "%s", text.message);
	else
		check_fail(other, ACCESS_ABSENT, REMEDY_NONE, "%s", text.message);
	return other;
}

static void add_loss(const struct probe *probe, json_t *losses, const struct check *check,
		     const char *event)
{
	char key[sizeof(check->name) + sizeof(check->cause)];
	json_t *loss;

	snprintf(key, sizeof(key), "%s:%s", check->name, check->cause);
	loss = json_object_get(losses, key);
	if (!loss) {
		loss = check_to_json(probe, check);
		json_object_set_new(loss, "events", json_array());
		json_object_set_new(losses, key, loss);
	}
	json_array_append_new(json_object_get(loss, "events"), json_string(event));
}

json_t *probe_losses(const struct probe *probe)
{
	json_t *losses = json_object(), *lost = json_array(), *loss;
	int total = 0, usable = 0;
	const char *key;

	for (size_t i = 0; i < probe->catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &probe->catalog->entries[i];
		const struct pmc_event event = { entry->code, entry->extra, entry->counters, 0 };
		const struct check *cause;
		struct pmc_refusal refusal;
		struct check other;

		if (entry->flags & CATALOG_PRECISE ||
		    !can_count(&probe->metal.hw, &event, &refusal))
			continue;
		total++;
		cause = find_cause(probe, &event, &other);
		if (cause)
			add_loss(probe, losses, cause, entry->name);
		else
			usable++;
	}
	json_object_foreach(losses, key, loss)
		json_array_append(lost, loss);
	json_decref(losses);
	return json_pack("{s:i, s:i, s:o}", "total", total, "usable", usable, "lost", lost);
}
