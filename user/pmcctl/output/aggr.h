/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Aggregation: the groups that counts are summed in, such as sockets, cores or threads.
 * A CPU can come online at any time, so groups are added as their counts appear.
 */
#ifndef PMCCTL_OUTPUT_AGGR_H
#define PMCCTL_OUTPUT_AGGR_H

#include "client/reading.h"

enum aggr_mode {
	AGGR_NONE,
	AGGR_SOCKET,
	AGGR_DIE,
	AGGR_CLUSTER,
	AGGR_CACHE,
	AGGR_NODE,
	AGGR_CORE,
	AGGR_CPU,
	AGGR_THREAD,
};

/* What tells groups apart, in the order in which they are sorted */
enum aggr_key {
	AGGR_KEY_NODE,
	AGGR_KEY_SOCKET,
	AGGR_KEY_DIE,
	AGGR_KEY_CLUSTER,
	AGGR_KEY_CACHE_LEVEL,
	AGGR_KEY_CACHE,
	AGGR_KEY_CORE,
	AGGR_KEY_CPU,
	NR_AGGR_KEYS
};

/* The keys' names in JSON and in Prometheus' labels */
extern const char *const aggr_key_names[NR_AGGR_KEYS];

struct aggr_group {
	int keys[NR_AGGR_KEYS]; /* -1 where the mode does not use one */
	size_t index;		/* in the order of their appearance */
	char name[48];		/* as perf writes it: "S0", "S0-D0-C1", "CPU3", "ls-812", or "" */
	unsigned int nr_cpus;
	struct cpulist cpus;
	struct thread_info thread; /* with AGGR_THREAD */
};

/* Set the first two fields, and zero the rest. */
struct aggr {
	enum aggr_mode mode;
	int cache_level; /* 0 for the last */
	struct aggr_group **groups;
	size_t nr;
	struct aggr_group **by_cpu;
	size_t room; /* of @by_cpu */
};

void aggr_free(struct aggr *aggr);
/* The group of @cpu, which is added if it is new. A CPU never changes its group. */
const struct aggr_group *aggr_cpu_group(struct aggr *aggr, unsigned int cpu,
					struct pmcctl_error *err);
/* Gives each thread of @reading the group of its index, under its latest name. */
int aggr_add_threads(struct aggr *aggr, const struct reading *reading, struct pmcctl_error *err);
/* Sets @cpus to those of all groups. */
void aggr_list_cpus(const struct aggr *aggr, struct cpulist *cpus);
/* Puts @aggr->groups in the order in which they are shown. */
void aggr_sort(struct aggr *aggr);

#endif /* PMCCTL_OUTPUT_AGGR_H */
