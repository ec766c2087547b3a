// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/count.h"
#include "probe_cache.h"

#define PROBE_CACHE_VERSION 1

static bool is_empty(const struct probe_result *result)
{
	return !(result->counters | result->levels | result->bits | result->nr_codes);
}

static json_t *result_to_json(const struct probe_result *result)
{
	json_t *codes = json_array();

	for (unsigned int i = 0; i < result->nr_codes; i++)
		json_array_append_new(codes, json_integer((json_int_t)result->codes[i]));
	return json_pack("{s:I, s:I, s:I, s:I, s:o}", "core_id", (json_int_t)result->core_id,
			 "counters", result->counters, "levels", result->levels, "bits",
			 result->bits, "codes", codes);
}

int probe_cache_save(const struct probe_cache *cache, struct pmcctl_error *err)
{
	json_t *pmus = json_array();
	json_t *root = json_pack("{s:i, s:o}", "version", PROBE_CACHE_VERSION, "pmus", pmus);
	int ret;

	if (!root)
		return error_nomem(err);
	for (unsigned int i = 0; i < cache->nr; i++) {
		if (!is_empty(&cache->pmus[i]))
			json_array_append_new(pmus, result_to_json(&cache->pmus[i]));
	}
	if (json_array_size(pmus))
		ret = run_dir_replace(PROBE_CACHE_PATH, root);
	else
		ret = unlink(PROBE_CACHE_PATH) && errno != ENOENT ? -1 : 0;
	if (ret)
		error_format_errno(err, "cannot update " PROBE_CACHE_PATH);
	json_decref(root);
	return ret;
}

static bool result_from_json(json_t *object, struct probe_result *result)
{
	json_t *codes, *code;
	json_int_t core_id;
	size_t i;

	*result = (struct probe_result){};
	if (json_unpack(object, "{s:I, s:I, s:I, s:I, s:o}", "core_id", &core_id, "counters",
			&result->counters, "levels", &result->levels, "bits", &result->bits,
			"codes", &codes) ||
	    json_array_size(codes) > PROBE_CACHE_MAX_CODES)
		return false;
	result->core_id = core_id;
	json_array_foreach(codes, i, code)
		result->codes[result->nr_codes++] = json_integer_value(code);
	return true;
}

static bool probe_cache_from_json(json_t *root, struct probe_cache *cache)
{
	json_t *pmus, *object;
	int version;
	size_t i;

	if (json_unpack(root, "{s:i, s:o}", "version", &version, "pmus", &pmus) ||
	    version != PROBE_CACHE_VERSION || json_array_size(pmus) > PMCMOD_MAX_PMUS)
		return false;
	json_array_foreach(pmus, i, object) {
		if (!result_from_json(object, &cache->pmus[i]))
			return false;
	}
	cache->nr = json_array_size(pmus);
	return true;
}

/*
 * An unreadable cache is an error, since without it counts that the probe knows to be wrong
 * would be shown as ok.
 */
static int refuse_unreadable(struct pmcctl_error *err)
{
	error_format_errno(err, "cannot read what 'pmcctl probe' found, in " PROBE_CACHE_PATH);
	if (err->reason == PMCMOD_REASON_PERMISSION)
		error_format_hint(err, "Have root run 'chmod -R a+rX " RUN_DIR "'.");
	return -1;
}

int probe_cache_load(struct probe_cache *cache, struct notes *notes, struct pmcctl_error *err)
{
	FILE *file = fopen(PROBE_CACHE_PATH, "re");
	json_t *root;
	int ret = 0;

	cache->nr = 0;
	if (!file)
		return errno == ENOENT ? 0 : refuse_unreadable(err);
	errno = 0;
	root = json_loadf(file, 0, NULL);
	if (ferror(file) || (!root && errno == ENOMEM))
		ret = refuse_unreadable(err);
	else if (!probe_cache_from_json(root, cache))
		notes_add(
			notes, PROBE_CACHE_PATH
			" is damaged or of another release, and is ignored; run 'pmcctl probe' again");
	json_decref(root);
	fclose(file);
	return ret;
}

static const struct probe_result *result_of(const struct probe_cache *cache,
					    const struct pmc_pmu *pmu)
{
	static const struct probe_result nothing;

	for (unsigned int i = 0; i < cache->nr; i++) {
		if (cache->pmus[i].core_id == pmu->core_id)
			return &cache->pmus[i];
	}
	return &nothing;
}

u32 probe_cache_flags(const struct probe_cache *cache, const struct pmc_pmu *pmu,
		      const struct pmc_event *event, unsigned int counter)
{
	const struct probe_result *result = result_of(cache, pmu);
	u32 flags = 0;

	if (event->flags & result->levels || event->code & result->bits)
		flags |= COUNT_INEFFECTIVE;
	/* A host filters fixed counters separately, and the probe then finds those dead. */
	for (unsigned int i = 0; i < result->nr_codes; i++) {
		if (event->code == result->codes[i] && counter < PMCMOD_FIXED_BASE)
			flags |= COUNT_FILTERED;
	}
	return flags;
}

static int restrict_event(const struct pmc_pmu *pmu, u64 bad, u32 plan_flags, struct event *event,
			  struct notes *notes, struct pmcctl_error *err)
{
	struct pmc_event_info info;
	char names[PMC_TEXT_LEN];

	pmc_event_info(pmu, &event->hw, plan_flags, &info);
	if (!(info.counters & bad))
		return 0;

	pmc_counters_text(info.counters & bad, names, sizeof(names));
	event->hw.counters = info.counters & ~bad;
	if (event->hw.counters) {
		notes_add(notes, "not using %s, which failed 'pmcctl probe'", names);
		return 0;
	}
	error_format(err, PMCMOD_REASON_NOT_EXPOSED, "%s: it needs %s, which failed 'pmcctl probe'",
		     event->input, names);
	return error_hint(err,
			  "Choose another event or counter. If the cause is gone, probe again.");
}

int probe_cache_avoid_counters(const struct event_list *list, u32 plan_flags,
			       struct event_list *restricted, struct notes *notes,
			       struct pmcctl_error *err)
{
	struct probe_cache cache;

	if (probe_cache_load(&cache, notes, err))
		return -1;
	*restricted = *list;
	restricted->events = calloc(list->nr + 1, sizeof(*list->events));
	if (!restricted->events)
		return error_nomem(err);

	for (size_t i = 0; i < list->nr; i++) {
		const struct pmc_pmu *pmu = &list->target->pmus[list->events[i].pmu].hw;
		const u64 bad = result_of(&cache, pmu)->counters;

		restricted->events[i] = list->events[i];
		if (bad &&
		    restrict_event(pmu, bad, plan_flags, &restricted->events[i], notes, err)) {
			free(restricted->events);
			return -1;
		}
	}
	return 0;
}
