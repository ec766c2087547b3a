// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "aggr.h"

const char *const aggr_key_names[NR_AGGR_KEYS] = {
	[AGGR_KEY_SOCKET] = "socket",
	[AGGR_KEY_DIE] = "die",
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

/* @id is -1 if the CPU is offline. Where the kernel knows of no such level, all are in number 0. */
static int read_topology(unsigned int cpu, const char *name, int *id, struct pmcctl_error *err)
{
	char path[96], text[16];
	FILE *file;

	*id = -1;
	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/topology/%s", cpu, name);
	file = fopen(path, "re");
	if (!file)
		return errno == ENOENT ? 0 : error_errno(err, "cannot read %s", path);
	if (fgets(text, sizeof(text), file))
		*id = *text == '-' ? 0 : (int)strtol(text, NULL, 10);
	fclose(file);
	return 0;
}

static int locate(unsigned int cpu, enum aggr_mode mode, struct aggr_group *group,
		  struct pmcctl_error *err)
{
	int *keys = group->keys;

	for (int key = 0; key < NR_AGGR_KEYS; key++)
		keys[key] = -1;
	if (mode == AGGR_NONE)
		return 0;
	if (mode != AGGR_CPU &&
	    read_topology(cpu, "physical_package_id", &keys[AGGR_KEY_SOCKET], err))
		return -1;
	/* An offline CPU belongs nowhere, but may have counts from before. */
	if (keys[AGGR_KEY_SOCKET] < 0) {
		keys[AGGR_KEY_CPU] = (int)cpu;
		snprintf(group->name, sizeof(group->name), "CPU%u", cpu);
		return 0;
	}
	if (mode == AGGR_SOCKET) {
		snprintf(group->name, sizeof(group->name), "S%d", keys[AGGR_KEY_SOCKET]);
		return 0;
	}
	if (read_topology(cpu, "die_id", &keys[AGGR_KEY_DIE], err) ||
	    read_topology(cpu, "core_id", &keys[AGGR_KEY_CORE], err))
		return -1;
	if (keys[AGGR_KEY_DIE] < 0)
		keys[AGGR_KEY_DIE] = 0;
	snprintf(group->name, sizeof(group->name), "S%d-D%d-C%d", keys[AGGR_KEY_SOCKET],
		 keys[AGGR_KEY_DIE], keys[AGGR_KEY_CORE]);
	return 0;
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

static struct aggr_group *find_or_add(struct aggr *aggr, const struct aggr_group *wanted)
{
	struct aggr_group **groups, *group;

	for (size_t i = 0; i < aggr->nr; i++) {
		if (!compare_groups(&aggr->groups[i], &wanted))
			return aggr->groups[i];
	}
	groups = reallocarray(aggr->groups, aggr->nr + 1, sizeof(*groups));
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

static int add_cpu(struct aggr *aggr, unsigned int cpu, struct pmcctl_error *err)
{
	struct aggr_group wanted = {}, *group;

	if (!aggr->by_cpu)
		aggr->by_cpu = calloc(CPULIST_MAX, sizeof(*aggr->by_cpu));
	if (!aggr->by_cpu)
		return error_nomem(err);
	if (locate(cpu, aggr->mode, &wanted, err))
		return -1;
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
	const bool known = aggr->by_cpu && aggr->by_cpu[cpu];

	if (!known && add_cpu(aggr, cpu, err))
		return NULL;
	return aggr->by_cpu[cpu];
}

void aggr_list_cpus(const struct aggr *aggr, struct cpulist *cpus)
{
	*cpus = (struct cpulist){};
	for (unsigned int cpu = 0; aggr->by_cpu && cpu < CPULIST_MAX; cpu++) {
		if (aggr->by_cpu[cpu])
			cpulist_add(cpus, cpu);
	}
}

void aggr_sort(struct aggr *aggr)
{
	if (aggr->nr)
		qsort(aggr->groups, aggr->nr, sizeof(*aggr->groups), compare_groups);
}
