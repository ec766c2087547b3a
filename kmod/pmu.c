// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/percpu.h>
#include <linux/topology.h>

#include "hw/hw.h"
#include "pmu.h"

static struct pmc_pmu pmus[PMCMOD_MAX_PMUS];
static unsigned int nr_pmus;
static DEFINE_PER_CPU(int, pmu_index) = -1;

void pmcmod_pmu_discover(void)
{
	struct pmc_pmu pmu = {};
	unsigned long flags;
	unsigned int i;

	local_irq_save(flags);
	pmcmod_hw.describe(&pmu);
	local_irq_restore(flags);

	/* Sockets may differ in stepping or revision, which makes no new core type. */
	for (i = 0; i < nr_pmus; i++) {
		if (pmus[i].core_id == pmu.core_id)
			break;
	}
	if (i == ARRAY_SIZE(pmus))
		return;
	if (i == nr_pmus)
		pmus[nr_pmus++] = pmu;
	this_cpu_write(pmu_index, i);
}

unsigned int pmcmod_pmu_count(void)
{
	return nr_pmus;
}

const struct pmc_pmu *pmcmod_pmu_get(unsigned int index)
{
	return &pmus[index];
}

int pmcmod_pmu_of(unsigned int cpu)
{
	return per_cpu(pmu_index, cpu);
}

void pmcmod_pmu_describe(unsigned int index, struct pmc_pmu *pmu)
{
	int cpu;

	*pmu = pmus[index];
	pmcmod_hw.refresh(pmu);
	for_each_online_cpu(cpu) {
		if (pmcmod_pmu_of(cpu) == index &&
		    cpumask_weight(topology_sibling_cpumask(cpu)) > 1)
			pmu->features |= PMCMOD_FEATURE_SMT;
	}
}
