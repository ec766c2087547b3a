/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Aggregation: the groups that counts are summed in, such as sockets or cores.
 * A CPU can come online at any time, so groups are added as their counts appear.
 */
#ifndef PMCCTL_OUTPUT_AGGR_H
#define PMCCTL_OUTPUT_AGGR_H

#include "base/cpulist.h"

enum aggr_mode {
	AGGR_NONE,
	AGGR_SOCKET,
	AGGR_CORE,
	AGGR_CPU,
};

/* What tells groups apart, in the order in which they are sorted */
enum aggr_key {
	AGGR_KEY_SOCKET,
	AGGR_KEY_DIE,
	AGGR_KEY_CORE,
	AGGR_KEY_CPU,
	NR_AGGR_KEYS
};

/* As JSON and Prometheus have them */
extern const char *const aggr_key_names[NR_AGGR_KEYS];

struct aggr_group {
	int keys[NR_AGGR_KEYS]; /* -1 where the mode does not use one */
	size_t index;		/* in the order of their appearance */
	char name[48];		/* as perf writes it: "S0", "S0-D0-C1", "CPU3", or "" */
	unsigned int nr_cpus;
	struct cpulist cpus;
};

/* Set the mode and zero the rest. */
struct aggr {
	enum aggr_mode mode;
	struct aggr_group **groups;
	size_t nr;
	struct aggr_group **by_cpu;
};

void aggr_free(struct aggr *aggr);
/* The group of @cpu, which is added if it is new. A CPU never changes its group. */
const struct aggr_group *aggr_cpu_group(struct aggr *aggr, unsigned int cpu,
					struct pmcctl_error *err);
/* Sets @cpus to those of all groups. */
void aggr_list_cpus(const struct aggr *aggr, struct cpulist *cpus);
/* Puts @aggr->groups in the order in which they are shown. */
void aggr_sort(struct aggr *aggr);

#endif /* PMCCTL_OUTPUT_AGGR_H */
