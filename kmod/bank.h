/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's PMU registers while we borrow them: what they held before, and
 * whether they still hold what we wrote. All on that CPU, with interrupts off.
 */
#ifndef PMCMOD_BANK_H
#define PMCMOD_BANK_H

#include <pmcmod/plan.h>

#define PMCMOD_BANK_COUNTERS 24

/**
 * struct pmcmod_bank - borrowed registers
 * @pmu: the CPU's type
 * @plan: the plan that is loaded, or NULL
 * @core: what we rely on in the register shared with sibling threads
 * @counters: those borrowed, for all plans together
 * @failed_reg: after -EIO from a load, the register that did not take its value
 * @saved_regs: the earlier values of @plan's registers
 * @saved_counts: the earlier values of @counters, lowest first
 */
struct pmcmod_bank {
	const struct pmc_pmu *pmu;
	const struct pmc_plan *plan;
	struct pmc_reg core;
	u64 counters;
	u32 failed_reg;
	u64 saved_regs[PMC_MAX_REGS];
	u64 saved_counts[PMCMOD_BANK_COUNTERS];
};

/* Both return -EBUSY, -EIO or -ESTALE, and then have changed nothing. */
int pmcmod_bank_open(struct pmcmod_bank *bank, const struct pmc_pmu *pmu, u64 counters,
		     const struct pmc_reg *core);
int pmcmod_bank_load(struct pmcmod_bank *bank, const struct pmc_plan *plan);

bool pmcmod_bank_intact(const struct pmcmod_bank *bank);
/* The registers must be intact. */
void pmcmod_bank_unload(struct pmcmod_bank *bank);
/* Gives back all that is still ours, intact or not. */
void pmcmod_bank_close(struct pmcmod_bank *bank);

#endif /* PMCMOD_BANK_H */
