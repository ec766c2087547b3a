// SPDX-License-Identifier: GPL-2.0
#include "selftest.h"

#define LOOPS		   1000
#define LEAST_INSTRUCTIONS (LOOPS * PMCMOD_HW_SPIN_INSNS * 9 / 10)
/*
 * The least gain of a clock. Even a reference clock reaches it, under a core that runs several
 * iterations of the loop in a cycle.
 */
#define LEAST_CYCLES (LOOPS / 20)

/* Intel's fixed counters 1 and 2, which take their own pseudo codes only */
#define FIXED_CLOCKS (PMC_FIXED(1) | PMC_FIXED(2))

static bool event_for(const struct pmc_pmu *pmu, unsigned int counter, struct pmc_event *event)
{
	if (!(FIXED_CLOCKS & BIT_ULL(counter)))
		return pmc_instructions_on(pmu, counter, event);
	*event = (struct pmc_event){ .code = (counter - PMCMOD_FIXED_BASE + 1) << 8 };
	return true;
}

bool pmcmod_selftest_plan(const struct pmc_pmu *pmu, u64 counters, struct pmc_plan *plan)
{
	struct pmc_event events[PMCMOD_MAX_SET_EVENTS];
	unsigned int n, nr = 0;

	pmc_for_each_bit(n, counters & pmu->counters) {
		if (nr < ARRAY_SIZE(events) && event_for(pmu, n, &events[nr]))
			nr++;
	}
	if (nr && pmc_plan(pmu, events, nr, 0, plan, NULL))
		return true;
	plan->nr_events = 0;
	return false;
}

/* Runs the loop. Of @slots, those in @cycle_slots need only show that they move. */
static u64 find_short(const struct pmc_plan *plan, u32 slots, u32 cycle_slots)
{
	u32 before[PMCMOD_MAX_SET_EVENTS];
	u64 failed = 0;
	unsigned int i;

	pmc_for_each_bit(i, slots)
		before[i] = pmcmod_hw_read(pmcmod_hw_index(plan->slots[i].counter));
	pmcmod_hw_spin(LOOPS);
	pmc_for_each_bit(i, slots) {
		const unsigned int counter = plan->slots[i].counter;
		const u32 gain = pmcmod_hw_read(pmcmod_hw_index(counter)) - before[i];

		if (gain < (cycle_slots & BIT(i) ? LEAST_CYCLES : LEAST_INSTRUCTIONS))
			failed |= BIT_ULL(counter);
	}
	return failed;
}

/* The counters of @plan that cannot work without register @id. */
static u64 counters_of(const struct pmc_plan *plan, u32 id)
{
	if (id < PMC_REG_EVTSEL + PMCMOD_FIXED_BASE)
		return BIT_ULL(id - PMC_REG_EVTSEL);
	if (id == PMC_REG_EVTSEL + PMCMOD_FIXED_BASE)
		return plan->counters & PMC_FIXED_COUNTERS;
	return plan->counters;
}

u64 pmcmod_selftest_run(struct pmcmod_regs *regs, const struct pmc_plan *plan)
{
	u32 cycle_slots = 0;
	u64 failed;

	if (pmcmod_regs_load(regs, plan, &(struct pmc_reg){}))
		return counters_of(plan, regs->failed_reg);

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		if (FIXED_CLOCKS & BIT_ULL(plan->slots[i].counter))
			cycle_slots |= BIT(i);
	}
	failed = find_short(plan, GENMASK(plan->nr_events - 1, 0), cycle_slots);
	pmcmod_regs_unload(regs);
	return failed;
}

u64 pmcmod_selftest_loaded(const struct pmcmod_regs *regs)
{
	u32 slots = 0;

	for (unsigned int i = 0; i < regs->plan->nr_events; i++) {
		if (pmcmod_hw.always_counts(regs->pmu, regs->plan, i))
			slots |= BIT(i);
	}
	return slots ? find_short(regs->plan, slots, slots) : 0;
}
