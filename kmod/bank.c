// SPDX-License-Identifier: GPL-2.0
#include "bank.h"
#include "hw/hw.h"

static bool reg_holds(const struct pmcmod_bank *bank, const struct pmc_reg *reg)
{
	u64 value;

	return !pmcmod_hw_get_reg(bank->pmu, reg->id, &value) && (value & reg->mask) == reg->value;
}

static void reg_restore(const struct pmcmod_bank *bank, const struct pmc_plan *plan, unsigned int i)
{
	const struct pmc_reg *reg = &plan->regs[i];
	u64 value = 0;

	if (~reg->mask && pmcmod_hw_get_reg(bank->pmu, reg->id, &value))
		return;
	pmcmod_hw_set_reg(bank->pmu, reg->id,
			  (value & ~reg->mask) | (bank->saved_regs[i] & reg->mask));
}

static void restore_counts(const struct pmcmod_bank *bank, u64 counters)
{
	unsigned int n, i = 0;

	pmc_for_each_bit(n, bank->counters) {
		if (counters & BIT_ULL(n))
			pmcmod_hw_set_count(bank->pmu, n, bank->saved_counts[i]);
		i++;
	}
}

int pmcmod_bank_open(struct pmcmod_bank *bank, const struct pmc_pmu *pmu, u64 counters,
		     const struct pmc_reg *core)
{
	unsigned int n, i = 0;
	int err;

	bank->pmu = pmu;
	if (WARN_ON_ONCE(hweight64(counters) > PMCMOD_BANK_COUNTERS))
		return -EIO;
	if (pmcmod_hw_perf_active(pmu) || pmcmod_hw_in_use(pmu, counters))
		return -EBUSY;
	err = pmcmod_hw_enter(pmu, core);
	if (err)
		return err;

	bank->plan = NULL;
	bank->core = *core;
	bank->counters = counters;
	/* This also proves that they exist, which the fast reads take on trust. */
	pmc_for_each_bit(n, counters) {
		if (pmcmod_hw_get_count(pmu, n, &bank->saved_counts[i++]) ||
		    pmcmod_hw_set_count(pmu, n, pmcmod_hw_preset(pmu, n))) {
			bank->failed_reg = n < PMCMOD_FIXED_BASE ? n : PMC_REG_FIXED_CTRL;
			restore_counts(bank, BIT_ULL(n) - 1);
			pmcmod_hw_leave(pmu, core);
			return -EIO;
		}
	}
	return 0;
}

int pmcmod_bank_load(struct pmcmod_bank *bank, const struct pmc_plan *plan)
{
	unsigned int written = 0;

	if (pmcmod_hw_in_use(bank->pmu, plan->counters))
		return -EBUSY;
	if (!pmcmod_hw_plan_is_valid(bank->pmu, plan))
		return -ESTALE;

	while (written < plan->nr_regs) {
		const struct pmc_reg *reg = &plan->regs[written];
		u64 *saved = &bank->saved_regs[written];

		bank->failed_reg = reg->id;
		if (pmcmod_hw_get_reg(bank->pmu, reg->id, saved) ||
		    pmcmod_hw_set_reg(bank->pmu, reg->id, (*saved & ~reg->mask) | reg->value))
			goto undo;
		written++;
		/* A hypervisor may drop a write, or some of its bits, without a fault. */
		if (!reg_holds(bank, reg))
			goto undo;
	}
	bank->plan = plan;
	return 0;

undo:
	while (written--)
		reg_restore(bank, plan, written);
	return -EIO;
}

bool pmcmod_bank_intact(const struct pmcmod_bank *bank)
{
	for (unsigned int i = 0; i < bank->plan->nr_regs; i++) {
		if (!reg_holds(bank, &bank->plan->regs[i]))
			return false;
	}
	if (bank->core.mask && !reg_holds(bank, &bank->core))
		return false;
	return pmcmod_hw_is_kept() && !pmcmod_hw_perf_active(bank->pmu) &&
	       pmcmod_hw_plan_is_valid(bank->pmu, bank->plan);
}

void pmcmod_bank_unload(struct pmcmod_bank *bank)
{
	for (unsigned int i = bank->plan->nr_regs; i--;)
		reg_restore(bank, bank->plan, i);
	bank->plan = NULL;
}

static void restore_ours(const struct pmcmod_bank *bank, bool enables_only)
{
	for (unsigned int i = bank->plan->nr_regs; i--;) {
		const struct pmc_reg *reg = &bank->plan->regs[i];

		if ((!enables_only || reg->id <= PMC_REG_FIXED_CTRL) && reg_holds(bank, reg))
			reg_restore(bank, bank->plan, i);
	}
}

void pmcmod_bank_close(struct pmcmod_bank *bank)
{
	u64 idle;

	if (bank->plan && pmcmod_bank_intact(bank))
		pmcmod_bank_unload(bank);

	/*
	 * Someone else has been here. A counter's own enable that holds our value
	 * is still ours. Any other register may hold it because they want the same,
	 * so we leave those alone while anything is counting.
	 */
	if (bank->plan) {
		restore_ours(bank, true);
		if (!pmcmod_hw_in_use(bank->pmu, bank->pmu->counters))
			restore_ours(bank, false);
		bank->plan = NULL;
	}
	idle = bank->counters & ~pmcmod_hw_in_use(bank->pmu, bank->counters);
	restore_counts(bank, idle);
	pmcmod_hw_clear_overflow(bank->pmu, idle);
	pmcmod_hw_leave(bank->pmu, &bank->core);
}
