// SPDX-License-Identifier: GPL-2.0
/*
 * A hypervisor can accept every write to a counter that never counts, or counts
 * a little: KVM does when the host has no counter to spare. Reading registers
 * back shows nothing, so before a session each counter counts a known loop.
 */
#include <linux/slab.h>
#include <linux/smp.h>

#include "bank.h"
#include "compat.h"
#include "hw/hw.h"
#include "pmu.h"
#include "survey.h"

#define TRIAL_LOOPS 1000
#define TRIAL_LEAST (TRIAL_LOOPS * PMCMOD_HW_SPIN_INSNS * 9 / 10)

struct round {
	unsigned int pmu;
	struct pmc_plan plan;
	atomic64_t foreign;
	atomic64_t failed;
	bool perf_active;
};

static bool has_pmu(int cpu, void *arg)
{
	const struct round *round = arg;

	return pmcmod_pmu_of(cpu) == round->pmu;
}

static void look(void *arg)
{
	struct round *round = arg;
	const struct pmc_pmu *pmu = pmcmod_pmu_get(round->pmu);

	if (pmcmod_hw_perf_active(pmu))
		WRITE_ONCE(round->perf_active, true);
	atomic64_or(pmcmod_hw_in_use(pmu, pmu->counters), &round->foreign);
}

static void try_counter(void *arg)
{
	struct round *round = arg;
	const struct pmc_pmu *pmu = pmcmod_pmu_get(round->pmu);
	const unsigned int counter = round->plan.slots[0].counter;
	const u32 index = pmcmod_hw_index(counter);
	struct pmcmod_bank bank;
	u64 count = 0;
	int err;

	err = pmcmod_bank_open(&bank, pmu, round->plan.counters, &round->plan.core);
	if (!err) {
		err = pmcmod_bank_load(&bank, &round->plan);
		if (!err) {
			count = -pmcmod_hw_read(index);
			pmcmod_hw_spin(TRIAL_LOOPS);
			count += pmcmod_hw_read(index);
		}
		pmcmod_bank_close(&bank);
	}
	if (err == -EBUSY)
		atomic64_or(BIT_ULL(counter), &round->foreign);
	else if ((u32)count < TRIAL_LEAST)
		atomic64_or(BIT_ULL(counter), &round->failed);
}

/* A round of interrupts for each counter, since in a guest each is slow to program. */
static u64 try_counters(struct round *round, const struct cpumask *cpus)
{
	const u64 foreign = atomic64_read(&round->foreign);
	struct pmc_refusal refusal;
	struct pmc_event event;
	struct pmc_pmu pmu;
	unsigned int n;
	u64 tried = 0;

	pmcmod_pmu_describe(round->pmu, &pmu);
	pmc_for_each_bit(n, pmu.counters & ~foreign) {
		if (!pmc_instructions_on(&pmu, n, &event) ||
		    !pmc_plan(&pmu, &event, 1, 0, &round->plan, &refusal))
			continue;
		on_each_cpu_cond_mask(has_pmu, try_counter, round, true, cpus);
		tried |= BIT_ULL(n);
	}
	return tried;
}

int pmcmod_survey(unsigned int pmu, const struct cpumask *cpus, bool trial,
		  struct pmcmod_survey *survey)
{
	struct round *round = kzalloc_obj(*round, GFP_KERNEL);
	u64 tried = 0;
	int err = 0;

	if (!round)
		return -ENOMEM;
	round->pmu = pmu;
	on_each_cpu_cond_mask(has_pmu, look, round, true, cpus);
	if (round->perf_active)
		err = -EBUSY;
	else if (trial)
		tried = try_counters(round, cpus);

	survey->foreign = atomic64_read(&round->foreign);
	survey->failed = atomic64_read(&round->failed);
	survey->starved = survey->failed && survey->failed == tried;
	if (survey->starved)
		survey->failed = 0;
	kfree(round);
	return err;
}
