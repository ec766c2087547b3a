// SPDX-License-Identifier: GPL-2.0
#include <sys/param.h>

#include "pack/pack.h"
#include "info.h"

int metric_list_names(struct metric_list *list,
		      bool (*wanted)(const struct metric *metric, const char *pattern),
		      const char *pattern, struct notes *names, struct pmcctl_error *err)
{
	if (metric_list_load_described(list, err))
		return -1;
	for (unsigned int pmu = 0; pmu < list->events->target->nr_pmus; pmu++) {
		const struct metric_definitions *defs = &list->defs[pmu];

		for (size_t i = 0; i < defs->nr; i++) {
			const struct metric *metric = defs->metrics[i];

			if (metric_is_current(defs, metric) && (!wanted || wanted(metric, pattern)))
				notes_add(names, "%s", metric_find(defs, metric->name)->name);
		}
	}
	return 0;
}

static int count_sets(const struct metric_list *list, struct metric_info *info)
{
	size_t nr[PMCMOD_MAX_PMUS] = {};
	struct packing packing;

	if (pack_events(list->events, PACK_PASSES, list->plan_flags, &packing, NULL,
			&info->refusal))
		return -1;
	for (size_t i = 0; i < packing.nr; i++) {
		nr[packing.sets[i].pmu]++;
		info->nr_sets = MAX(info->nr_sets, nr[packing.sets[i].pmu]);
	}
	packing_free(&packing);
	return 0;
}

bool metric_info_get(struct metric_list *list, const char *name, struct metric_info *info)
{
	struct metric_request request = { .modifiers = "" };

	*info = (struct metric_info){ .target = list->events->target };
	for (unsigned int pmu = 0; pmu < info->target->nr_pmus; pmu++) {
		const struct metric *metric = metric_find(&list->defs[pmu], name);

		if (!metric || !metric->formula)
			continue;
		request.metrics[pmu] = metric;
		info->metrics[pmu] = metric;
		info->metric = info->metric ?: metric;
	}
	if (!info->metric)
		return false;
	if (!metric_list_add(list, &request, NULL, &info->refusal) && !count_sets(list, info))
		info->refusal = (struct pmcctl_error){};
	for (size_t i = 0; i < list->events->nr; i++)
		notes_add(&info->events, "%s", list->events->events[i].input);
	metric_list_clear(list);
	return true;
}

void metric_info_free(struct metric_info *info)
{
	notes_free(&info->events);
}
