/* SPDX-License-Identifier: GPL-2.0 */
/* The groups of CPUs that a result is broken down into. */
#ifndef PMCCTL_OUTPUT_PLACES_H
#define PMCCTL_OUTPUT_PLACES_H

#include "base/cpulist.h"

enum breakdown {
	BREAKDOWN_NONE,
	BREAKDOWN_SOCKET,
	BREAKDOWN_CORE,
	BREAKDOWN_CPU,
};

/* The numbers that are not part of the breakdown are -1. */
struct place {
	int socket;
	int die;
	int core;
	int cpu;
	char name[48]; /* as perf writes it: "S0", "S0-D0-C1", "CPU3", or "" */
	unsigned int nr_cpus;
	struct cpulist cpus;
};

struct places {
	enum breakdown breakdown;
	struct place *places; /* for free() */
	size_t nr;
};

int places_find(struct places *places, const struct cpulist *cpus, enum breakdown breakdown,
		struct pmcctl_error *err);

#endif /* PMCCTL_OUTPUT_PLACES_H */
