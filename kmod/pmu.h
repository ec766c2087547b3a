/* SPDX-License-Identifier: GPL-2.0 */
/* The machine's core types. The table only grows, and only under the hotplug lock. */
#ifndef PMCMOD_PMU_H
#define PMCMOD_PMU_H

#include <linux/cpumask.h>

#include <pmcmod/plan.h>

/* Finds this CPU's core type, and adds it to the table if new. For a CPU that comes online. */
void pmcmod_pmu_discover(void);

unsigned int pmcmod_pmu_count(void);
const struct pmc_pmu *pmcmod_pmu_get(unsigned int index);
/* The index for @cpu, or -1 if it has never been online. */
int pmcmod_pmu_of(unsigned int cpu);

/* The index to plan with for @cpu. A CPU that has never been online is assumed to be of type 0. */
static inline int pmcmod_pmu_assumed(unsigned int cpu)
{
	return max(pmcmod_pmu_of(cpu), 0);
}
/* A copy to plan with, which also says whether sibling threads are online now. */
void pmcmod_pmu_describe(unsigned int index, struct pmc_pmu *pmu);

#endif /* PMCMOD_PMU_H */
