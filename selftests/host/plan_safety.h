/* SPDX-License-Identifier: GPL-2.0 */
/* What no plan may do, stated apart from the planner. The fuzzers use it too. */
#ifndef PLAN_SAFETY_H
#define PLAN_SAFETY_H

#include <pmcmod/plan.h>

static inline u64 forbidden_bits(const struct pmc_pmu *pmu, u32 id)
{
	const bool guest = pmu->env != PMCMOD_ENV_METAL;

	if (id < PMC_REG_FIXED_CTRL && !(pmu->counters & BIT_ULL(id)))
		return ~0ULL;
	if (id < PMC_REG_FIXED_CTRL && pmu->vendor == PMCMOD_VENDOR_AMD)
		return ~(guest ? 0xfffc7ffffULL : 0x30fffc7ffffULL);
	if (id < PMC_REG_FIXED_CTRL)
		return ~(guest ? 0x3ffc7ffffULL : 0xff13ffe7ffffULL);
	if (id == PMC_REG_FIXED_CTRL)
		return guest ? 0xccccccccccccccccULL : 0x8888888888888888ULL;
	if (id == PMC_REG_GLOBAL_CTRL)
		return ~pmu->counters;
	if (id == PMC_REG_MMCR0)
		return guest ? ~0x40310ULL : ~0x20040310ULL;
	if (id == PMC_REG_MMCR3)
		return pmu->version >= 10 ? 0 : ~0ULL;
	if (id == PMC_REG_MMCRC)
		return ~0ULL;
	if (id >= PMC_REG_COMPANION)
		return pmu->companions & BIT(id - PMC_REG_COMPANION) ? 0 : ~0ULL;
	return 0;
}

static inline bool plan_is_safe(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	const struct pmc_reg *last = &plan->regs[plan->nr_regs - 1];
	u64 seen = 0;

	for (const struct pmc_reg *reg = plan->regs; reg <= last; reg++) {
		const u64 forbidden = forbidden_bits(pmu, reg->id);

		if (forbidden == ~0ULL || reg->value & (forbidden | ~reg->mask) ||
		    seen & BIT_ULL(reg->id))
			return false;
		seen |= BIT_ULL(reg->id);
	}
	/* MMCR0 must own FC, PMXE, FCECE, PMCC and the overflow conditions, but not PMAO. */
	if (pmu->vendor == PMCMOD_VENDOR_POWER &&
	    (last->id != PMC_REG_MMCR0 || (last->mask & 0x860cc080) != 0x860cc000))
		return false;
	if (plan->core.mask && (pmu->env != PMCMOD_ENV_METAL || pmu->version != 8))
		return false;
	return !(plan->counters & ~pmu->counters) && plan->slots[0].max_rate;
}

#endif /* PLAN_SAFETY_H */
