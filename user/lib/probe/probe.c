// SPDX-License-Identifier: GPL-2.0
/* Probes each core type, and writes the access report. */
#include <sched.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <time.h>

#include <pmcmod/version.h>

#include "base/json.h"
#include "client/perf_users.h"
#include "client/watchdog.h"
#include "internal.h"
#include "report/report.h"

/* The last version that any hypervisor is known to offer */
#define INTEL_GUEST_VERSION 2

/* What the model typically has on bare metal, and whatever this machine has beyond that. */
static void describe_metal(struct probe *probe)
{
	const struct pmc_pmu *hw = &probe->pmu->hw;
	struct pmc_pmu *metal = &probe->metal.hw;
	struct pmcctl_error unknown;
	struct target typical;

	probe->metal = *probe->pmu;
	if (target_from_model(&typical, *probe->pmu->model ? probe->pmu->model : probe->pmu->id,
			      PMCMOD_ENV_METAL, true, &unknown))
		return;
	for (unsigned int i = 0; i < typical.nr_pmus; i++) {
		if (!i || !strcmp(typical.pmus[i].name, probe->pmu->name))
			probe->metal = typical.pmus[i];
	}
	metal->cpu_id = hw->cpu_id;
	/* For an unknown model, the typical counters are only a guess. */
	if (*probe->pmu->model || !hw->counters)
		metal->counters |= hw->counters;
	else
		metal->counters = hw->counters;
	metal->features |= hw->features & ~PMCMOD_FEATURE_COMPAT;
	metal->companions |= hw->companions;
}

static bool looks_virtual(const struct probe *probe)
{
	const struct pmc_pmu *hw = &probe->pmu->hw, *metal = &probe->metal.hw;

	if (hw->env != PMCMOD_ENV_METAL || hw->vendor != PMCMOD_VENDOR_INTEL || !hw->counters)
		return false;
	return metal->companions & ~hw->companions ||
	       (hw->version <= INTEL_GUEST_VERSION && metal->version > hw->version);
}

static json_t *probe_to_json(const struct probe *probe)
{
	json_t *counters = json_array(), *features = json_array();
	const bool tried = probe->client && probe->pmu->hw.counters;
	unsigned int n;

	pmc_for_each_bit(n, probe->metal.hw.counters) {
		json_t *counter = check_to_json(probe, &probe->counters[n]);

		if (tried && probe->counters[n].status != ACCESS_ABSENT)
			json_object_set_new(counter, "count",
					    json_integer((json_int_t)probe->counters[n].count));
		json_array_append_new(counters, counter);
	}
	for (n = 0; n < probe->nr_features; n++)
		json_array_append_new(features, check_to_json(probe, &probe->features[n]));
	return json_pack("{s:s, s:o*, s:o, s:o, s:o}", "pmu", probe->pmu->name, "cpu",
			 tried ? json_integer(probe->cpu) : NULL, "counters", counters, "features",
			 features, "events", probe_losses(probe));
}

static int probe_pmu(struct probe *probe, json_t *report)
{
	int ret;

	describe_metal(probe);
	probe->hidden = looks_virtual(probe);
	probe->result.core_id = probe->pmu->hw.core_id;
	if (probe->client && probe->pmu->hw.counters && trial_pin_thread(probe))
		return -1;

	/* A user's own catalog would make equal machines look different. */
	probe->catalog = catalog_open(&probe->metal, "", probe->err);
	if (!probe->catalog)
		return -1;
	ret = probe_counters(probe) ?: probe_features(probe);
	if (!ret && json_array_append_new(json_object_get(report, "pmus"), probe_to_json(probe)))
		ret = error_nomem(probe->err);
	if (probe->hidden)
		json_object_set_new(report, "hidden_hypervisor", json_true());
	catalog_close(probe->catalog);
	return ret;
}

/* @common holds the members that are the same for every core type. */
static int probe_pmus(const struct probe *common, const struct target *target, json_t *report,
		      struct probe_cache *cache)
{
	struct probe *probe = malloc(sizeof(*probe));
	int ret = probe ? 0 : error_nomem(common->err);

	for (unsigned int i = 0; !ret && i < target->nr_pmus; i++) {
		*probe = *common;
		probe->index = i;
		probe->pmu = &target->pmus[i];
		ret = probe_pmu(probe, report);
		cache->pmus[cache->nr++] = probe->result;
	}
	free(probe);
	return ret;
}

static void add_text(json_t *report, const char *key, const char *text)
{
	json_object_set_new(report, key, text_to_json(text));
}

static void add_origin(json_t *report)
{
	const time_t now = time(NULL);
	struct utsname system;
	char date[32];
	struct tm tm;

	if (strftime(date, sizeof(date), "%FT%TZ", gmtime_r(&now, &tm)))
		add_text(report, "time", date);
	if (!uname(&system)) {
		add_text(report, "host", system.nodename);
		add_text(report, "kernel", system.release);
	}
}

static json_t *start_report(const struct target *target, bool tested)
{
	const struct target_pmu *pmu = &target->pmus[0];
	json_t *report =
		json_pack("{s:s, s:i, s:s, s:b, s:s, s:s, s:s, s:s, s:b, s:b}", "format",
			  REPORT_FORMAT, "format_version", REPORT_VERSION, "version",
			  PMCMOD_VERSION, "tested", tested, "model", pmu->model, "title",
			  pmu->title, "id", pmu->id, "env", pmc_env_name(pmu->hw.env), "emulated",
			  !!(pmu->hw.features & PMCMOD_FEATURE_EMULATED), "hidden_hypervisor", 0);

	if (tested)
		add_origin(report);
	json_object_set_new(report, "pmus", json_array());
	return report;
}

json_t *probe_run(struct client *client, const struct target *target, bool keep_watchdog,
		  struct notes *notes, struct pmcctl_error *err)
{
	const struct probe common = { .client = client,
				      .keep_watchdog = keep_watchdog,
				      .err = err };
	cpu_set_t affinity[CPULIST_MAX / CPU_SETSIZE];
	const bool was_paused = watchdog_is_paused();
	struct probe_cache cache = {};
	struct pmcctl_error unsaved;
	json_t *report;
	int ret;

	if (sched_getaffinity(0, sizeof(affinity), affinity)) {
		error_format_errno(err, "cannot read this thread's CPU affinity");
		return NULL;
	}
	if (client)
		perf_users_warn_of_vms(&(struct session_request){}, notes);
	report = start_report(target, client);
	ret = probe_pmus(&common, target, report, &cache);
	if (sched_setaffinity(0, sizeof(affinity), affinity) && !ret)
		ret = error_errno(err, "cannot restore this thread's CPU affinity");
	if (!was_paused && watchdog_is_paused())
		notes_add(notes, "paused the NMI watchdog, which held the counters");
	if (ret) {
		json_decref(report);
		return NULL;
	}
	if (client && probe_cache_save(&cache, &unsaved))
		notes_add(notes, "later sessions will not know these results: %s", unsaved.message);
	return report;
}
