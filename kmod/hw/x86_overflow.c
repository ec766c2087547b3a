// SPDX-License-Identifier: GPL-2.0
#include <linux/thread_info.h>
#include <asm/apic.h>

#include <pmcmod/codes.h>
#include <pmcmod/model.h>

#include "x86_overflow.h"

#define LEAST_PERIOD 2

/* INST_RETIRED.ALL, which overflows wrongly from some values: errata HSW11, BDM11 and BDM55 */
#define ALL_INSTRUCTIONS_CODE	0x01c0
#define ALL_INSTRUCTIONS_PERIOD 128
#define ALL_INSTRUCTIONS_STEP	64

/* With a shorter period, Nehalem and Haswell can loop in the interrupt. */
#define OLD_INTEL_PERIOD  32
#define OLD_INTEL_VERSION 3

static void describe_counter(struct pmcmod_overflow_counter *counter, const struct pmc_pmu *pmu,
			     const struct pmc_plan *plan, const struct pmc_slot *slot)
{
	const struct pmcmod_x86_vendor *vendor = pmcmod_x86_vendor(pmu);
	const bool old_intel =
		pmu->vendor == PMCMOD_VENDOR_INTEL && pmu->version <= OLD_INTEL_VERSION;

	*counter = (struct pmcmod_overflow_counter){
		.mask = pmcmod_hw_mask(pmu, slot->counter),
		.least = old_intel ? OLD_INTEL_PERIOD : LEAST_PERIOD,
		.index = pmcmod_hw_index(slot->counter),
		.msr = vendor->count_msr(pmu, slot->counter),
	};
	counter->most = vendor->full_width(pmu, slot->counter) ? counter->mask / 2 : S32_MAX;
	if (old_intel && (slot->code & X86_SELECTOR) == ALL_INSTRUCTIONS_CODE) {
		counter->least = ALL_INSTRUCTIONS_PERIOD;
		counter->step_mask = ALL_INSTRUCTIONS_STEP - 1;
	}
	for (unsigned int i = 0; i < plan->nr_regs; i++) {
		if (pmu->vendor == PMCMOD_VENDOR_AMD &&
		    plan->regs[i].id == PMC_REG_EVTSEL + slot->counter + 1 &&
		    plan->regs[i].value == (AMD_MERGE | X86_ENABLE))
			counter->upper_msr = vendor->count_msr(pmu, slot->counter + 1);
	}
}

/* Sets the interrupt bit of @counter in both plans, and switches it off in the idle one. */
static void add_interrupt(struct pmcmod_overflow *overflow, unsigned int counter)
{
	const bool fixed = counter >= PMCMOD_FIXED_BASE;
	const u64 interrupt =
		fixed ? pmcmod_fixed_bits(PMCMOD_FIXED_INTERRUPT, counter) : X86_INTERRUPT;
	const u64 enable = fixed ? pmcmod_fixed_bits(PMCMOD_FIXED_RINGS, counter) : X86_ENABLE;

	for (unsigned int i = 0; i < overflow->idle.nr_regs; i++) {
		if (overflow->idle.regs[i].id != pmcmod_x86_control_of(counter))
			continue;
		overflow->counting.regs[i].value |= interrupt;
		overflow->idle.regs[i].value = (overflow->idle.regs[i].value | interrupt) & ~enable;
	}
}

void pmcmod_overflow_init(struct pmcmod_overflow *overflow, const struct pmc_pmu *pmu,
			  const struct pmc_plan *plan)
{
	overflow->pmu = pmu;
	overflow->counting = *plan;
	overflow->idle = *plan;
	overflow->acknowledge_msr =
		pmu->version >= 2 ? pmcmod_x86_vendor(pmu)->clear_overflow_msr : 0;
	overflow->acknowledge_bits = plan->counters;
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		describe_counter(&overflow->counters[i], pmu, plan, &plan->slots[i]);
		add_interrupt(overflow, plan->slots[i].counter);
	}
}

void pmcmod_overflow_switch(const struct pmcmod_overflow *overflow, bool on)
{
	const struct pmc_plan *plan = on ? &overflow->counting : &overflow->idle;

	for (unsigned int i = 0; i < plan->nr_regs; i++) {
		const struct pmc_reg *reg = &plan->regs[i];
		u64 others = 0;

		if (overflow->counting.regs[i].value == overflow->idle.regs[i].value)
			continue;
		if (~reg->mask && pmcmod_hw.get_reg(overflow->pmu, reg->id, &others))
			continue;
		pmcmod_hw.set_reg(overflow->pmu, reg->id, (others & ~reg->mask) | reg->value);
	}
}

bool pmcmod_overflow_is_intact(const struct pmcmod_overflow *overflow, bool on)
{
	return !pmcmod_x86_controls_differ(overflow->pmu,
					   on ? &overflow->counting : &overflow->idle);
}

/* apic_write() does not link in a module from Linux 6.12. */
void pmcmod_overflow_unmask(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}
