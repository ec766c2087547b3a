/* SPDX-License-Identifier: GPL-2.0 */
/* Where a CPU is in the machine, as sysfs tells it. */
#ifndef PMCCTL_OUTPUT_TOPOLOGY_H
#define PMCCTL_OUTPUT_TOPOLOGY_H

#include "base/error.h"

/* Reads topology/@name. @id is -1 if the CPU is offline, or the kernel has no such file. */
int topology_id(unsigned int cpu, const char *name, int *id, struct pmcctl_error *err);
int topology_node(unsigned int cpu, int *node, struct pmcctl_error *err);
/* Finds the CPU's cache of *@level. If that is 0, it takes the last level, and sets it. */
int topology_cache(unsigned int cpu, int *level, int *id, struct pmcctl_error *err);

#endif /* PMCCTL_OUTPUT_TOPOLOGY_H */
