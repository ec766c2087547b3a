// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "aggr.h"
#include "base/textbuf.h"
#include "topology.h"

const char *const aggr_key_names[NR_AGGR_KEYS] = {
	[AGGR_KEY_SOCKET] = "socket",
	[AGGR_KEY_DIE] = "die",
	[AGGR_KEY_NODE] = "node",
	[AGGR_KEY_CLUSTER] = "cluster",
	[AGGR_KEY_CACHE_LEVEL] = "cache_level",
	[AGGR_KEY_CACHE] = "cache",
	[AGGR_KEY_CORE] = "core",
	[AGGR_KEY_CPU] = "cpu",
};

void aggr_free(struct aggr *aggr)
{
	for (size_t i = 0; i < aggr->nr; i++)
		free(aggr->groups[i]);
	free(aggr->groups);
	free(aggr->by_cpu);
}

static void clear_keys(struct aggr_group *group)
{
	for (int key = 0; key < NR_AGGR_KEYS; key++)
		group->keys[key] = -1;
}

/* Reads one topology id. If the kernel does not know that level, all CPUs get the id 0. */
static int read_level(unsigned int cpu, const char *name, int *id, struct pmcctl_error *err)
{
	if (topology_id(cpu, name, id, err))
		return -1;
	if (*id < 0)
		*id = 0;
	return 0;
}

static int find_keys(const struct aggr *aggr, unsigned int cpu, int *keys, struct pmcctl_error *err)
{
	int socket = -1;

	if (aggr->mode == AGGR_NONE)
		return 0;
	if (aggr->mode != AGGR_CPU && topology_id(cpu, "physical_package_id", &socket, err))
		return -1;
	/*
	 * sysfs has no topology for an offline CPU, which may still have counts from before.
	 * Such a CPU gets a group of its own, as every CPU does with -A.
	 */
	if (socket < 0) {
		keys[AGGR_KEY_CPU] = (int)cpu;
		return 0;
	}
	if (aggr->mode == AGGR_NODE)
		return topology_node(cpu, &keys[AGGR_KEY_NODE], err);
	keys[AGGR_KEY_SOCKET] = socket;
	if (aggr->mode != AGGR_SOCKET && read_level(cpu, "die_id", &keys[AGGR_KEY_DIE], err))
		return -1;

	switch (aggr->mode) {
	case AGGR_CLUSTER:
		return read_level(cpu, "cluster_id", &keys[AGGR_KEY_CLUSTER], err);
	case AGGR_CACHE:
		keys[AGGR_KEY_CACHE_LEVEL] = aggr->cache_level;
		return topology_cache(cpu, &keys[AGGR_KEY_CACHE_LEVEL], &keys[AGGR_KEY_CACHE], err);
	case AGGR_CORE:
		return read_level(cpu, "core_id", &keys[AGGR_KEY_CORE], err);
	default:
		return 0;
	}
}

static void name_by_keys(struct aggr_group *group)
{
	static const char *const prefixes[NR_AGGR_KEYS] = {
		[AGGR_KEY_NODE] = "N",	       [AGGR_KEY_SOCKET] = "S",
		[AGGR_KEY_DIE] = "-D",	       [AGGR_KEY_CLUSTER] = "-CLS",
		[AGGR_KEY_CACHE_LEVEL] = "-L", [AGGR_KEY_CACHE] = "-ID",
		[AGGR_KEY_CORE] = "-C",	       [AGGR_KEY_CPU] = "CPU",
	};
	struct textbuf name = textbuf_init(group->name, sizeof(group->name));

	for (int key = 0; key < NR_AGGR_KEYS; key++) {
		if (group->keys[key] >= 0)
			textbuf_add(&name, "%s%d", prefixes[key], group->keys[key]);
	}
}

static int compare_groups(const void *left, const void *right)
{
	const struct aggr_group *a = *(struct aggr_group *const *)left;
	const struct aggr_group *b = *(struct aggr_group *const *)right;

	for (int key = 0; key < NR_AGGR_KEYS; key++) {
		if (a->keys[key] != b->keys[key])
			return a->keys[key] < b->keys[key] ? -1 : 1;
	}
	return 0;
}

static struct aggr_group *add_group(struct aggr *aggr, const struct aggr_group *wanted)
{
	struct aggr_group **groups = reallocarray(aggr->groups, aggr->nr + 1, sizeof(*groups));
	struct aggr_group *group;

	if (!groups)
		return NULL;
	aggr->groups = groups;
	group = malloc(sizeof(*group));
	if (!group)
		return NULL;
	*group = *wanted;
	group->index = aggr->nr;
	groups[aggr->nr++] = group;
	return group;
}

static struct aggr_group *find_or_add(struct aggr *aggr, const struct aggr_group *wanted)
{
	for (size_t i = 0; i < aggr->nr; i++) {
		if (!compare_groups(&aggr->groups[i], &wanted))
			return aggr->groups[i];
	}
	return add_group(aggr, wanted);
}

static int make_room_for_cpu(struct aggr *aggr, unsigned int cpu, struct pmcctl_error *err)
{
	const size_t room = 2 * (size_t)cpu + 1;
	struct aggr_group **by_cpu;

	if (cpu < aggr->room)
		return 0;
	by_cpu = reallocarray(aggr->by_cpu, room, sizeof(*by_cpu));
	if (!by_cpu)
		return error_nomem(err);
	while (aggr->room < room)
		by_cpu[aggr->room++] = NULL;
	aggr->by_cpu = by_cpu;
	return 0;
}

static int add_cpu(struct aggr *aggr, unsigned int cpu, struct pmcctl_error *err)
{
	struct aggr_group wanted = {}, *group;

	if (make_room_for_cpu(aggr, cpu, err))
		return -1;
	clear_keys(&wanted);
	if (find_keys(aggr, cpu, wanted.keys, err))
		return -1;
	name_by_keys(&wanted);
	group = find_or_add(aggr, &wanted);
	if (!group)
		return error_nomem(err);
	group->nr_cpus++;
	cpulist_add(&group->cpus, cpu);
	aggr->by_cpu[cpu] = group;
	return 0;
}

const struct aggr_group *aggr_cpu_group(struct aggr *aggr, unsigned int cpu,
					struct pmcctl_error *err)
{
	const bool known = cpu < aggr->room && aggr->by_cpu[cpu];

	if (!known && add_cpu(aggr, cpu, err))
		return NULL;
	return aggr->by_cpu[cpu];
}

int aggr_add_threads(struct aggr *aggr, const struct reading *reading, struct pmcctl_error *err)
{
	struct aggr_group blank = {};

	clear_keys(&blank);
	for (size_t i = 0; i < reading->nr_threads; i++) {
		struct aggr_group *group = i < aggr->nr ? aggr->groups[i] : add_group(aggr, &blank);

		if (!group)
			return error_nomem(err);
		group->thread = reading->threads[i];
		snprintf(group->name, sizeof(group->name), "%s-%d", group->thread.comm,
			 group->thread.tid);
	}
	return 0;
}

void aggr_list_cpus(const struct aggr *aggr, struct cpulist *cpus)
{
	*cpus = (struct cpulist){};
	for (size_t i = 0; i < aggr->nr; i++)
		cpulist_add_all(cpus, &aggr->groups[i]->cpus);
}

void aggr_sort(struct aggr *aggr)
{
	/* Threads stay in the order in which they began. */
	if (aggr->nr && aggr->mode != AGGR_THREAD)
		qsort(aggr->groups, aggr->nr, sizeof(*aggr->groups), compare_groups);
}
