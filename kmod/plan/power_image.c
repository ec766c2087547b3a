// SPDX-License-Identifier: GPL-2.0
/* The control registers for a set of POWER events that has been placed. */
#include "power.h"

/* Prefixed, because the kernel's asm/reg.h has most of these names. */
#define M0_FREEZES \
	0xf800003fULL /* FC, FCS, FCP, FCM, FC14, FC56 and the idle and hypervisor bits */
#define M0_INTERRUPTS	    0x0650e000ULL /* PMXE, FCECE, TBEE, EBE, PMC1CE, PMCjCE, TRIGGER */
#define M0_FC56		    BIT_ULL(4)
#define M0_C56RUN	    BIT_ULL(8)
#define M0_PMCCEXT	    BIT_ULL(9)
#define M0_FCPC		    BIT_ULL(12) /* makes FCP depend on the hypervisor state */
#define M0_FCP		    BIT_ULL(29)
#define M0_PMCC		    GENMASK_ULL(19, 18)
#define M0_PMCC_NO_USER	    BIT_ULL(18)
#define M2_FREEZE_KERNEL    BIT_ULL(63)
#define M2_FREEZE_USER	    BIT_ULL(62)
#define M2_FREEZE_HV	    BIT_ULL(57)
#define MA_SDAR_MODE	    GENMASK_ULL(43, 42)
#define MA_NO_BRANCH_RECORD BIT_ULL(37)

/* PMC1's fields. Each later PMC's field lies directly below that of the one before it. */
#define M1_UNIT	       GENMASK_ULL(63, 60)
#define M1_P9_COMBINE  GENMASK_ULL(39, 38)
#define M1_P8_COMBINE  BIT_ULL(35)
#define M1_SELECTOR    GENMASK_ULL(31, 24)
#define M2_FREEZES     GENMASK_ULL(63, 55)
#define M3_DATA_SOURCE GENMASK_ULL(63, 49)

/* No core runs at 6 GHz. Eight events in a cycle at 5 GHz wrap a PMC in 107 ms. */
#define MAX_CYCLE_RATE 6
#define MAX_EVENT_RATE 40

static struct power_claim merge_field(const struct pmc_request *req, const struct pmc_plan *plan,
				      enum power_field field)
{
	struct power_claim all = {};
	unsigned int i;
	u64 requested = 0;

	for (i = 0; i < req->nr; i++) {
		const struct power_claim one =
			pmc_power_claim(req->pmu, plan->slots[i].code, req->events[i].extra, field);

		all.value |= one.value & one.mask;
		all.mask |= one.mask;
		requested |= one.value;
	}
	all.value |= requested & ~all.mask;
	return all;
}

/* The field @from of the slot's code, moved to its PMC's instance of the field @to */
static u64 move_to_pmc(const struct pmc_slot *slot, u64 from, u64 to)
{
	return power_move_field(slot->code, from, to >> hweight64(to) * (slot->counter - 1));
}

static u64 mmcr1_selector(const struct pmc_pmu *pmu, const struct pmc_slot *slot)
{
	const u64 combine = pmu->version == 8 ? move_to_pmc(slot, P8_COMBINE, M1_P8_COMBINE)
					      : move_to_pmc(slot, P9_COMBINE, M1_P9_COMBINE);

	return move_to_pmc(slot, POWER_UNIT, M1_UNIT) | combine |
	       move_to_pmc(slot, POWER_SELECTOR, M1_SELECTOR);
}

/* On bare metal the kernel itself runs in hypervisor state. */
static u64 mmcr2_freezes(const struct pmc_pmu *pmu, u32 flags, unsigned int pmc)
{
	u64 freezes = flags & PMCMOD_EVENT_NO_USER ? M2_FREEZE_USER : 0;

	if (flags & PMCMOD_EVENT_NO_KERNEL)
		freezes |= pmc_is_guest(pmu) ? M2_FREEZE_KERNEL : M2_FREEZE_HV;
	if (flags & PMCMOD_EVENT_NO_HYPERVISOR && pmc_is_guest(pmu))
		freezes |= M2_FREEZE_HV;
	return freezes >> hweight64(M2_FREEZES) * (pmc - 1);
}

static u64 sdar_mode(const struct pmc_pmu *pmu, const struct pmc_plan *plan)
{
	unsigned int i;
	u64 mode = 0;

	if (pmu->version == 8)
		return 1;
	for (i = 0; i < plan->nr_events; i++) {
		const u64 code = plan->slots[i].code;
		const u64 own =
			pmc_field_get(pmu->version >= 10 ? P10_SDAR_MODE : P9_SDAR_MODE, code);

		if (code & POWER_MARKED)
			return 0;
		mode |= own ?: 2;
	}
	return mode;
}

/* The hardware notes its samples in MMCRA's other bits. */
static void add_mmcra(const struct pmc_request *req, struct pmc_plan *plan)
{
	u64 value = merge_field(req, plan, FIELD_SAMPLE).value |
		    merge_field(req, plan, FIELD_THRESHOLD).value |
		    pmc_field_prep(MA_SDAR_MODE, sdar_mode(req->pmu, plan));
	u64 mask = MA_SAMPLE | MA_THRESHOLD | MA_SDAR_MODE | power_thresh_compare_field(req->pmu);

	if (req->pmu->version >= 10) {
		value |= MA_NO_BRANCH_RECORD;
		mask |= MA_NO_BRANCH_RECORD;
	}
	pmc_add_reg(plan, PMC_REG_MMCRA, value, mask);
}

/* Whether PMC5 and PMC6 count in the idle loop. As under perf, they do from POWER10 on. */
static bool ignores_run_latch(const struct pmc_request *req, const struct pmc_plan *plan)
{
	unsigned int i;

	for (i = 0; i < req->nr; i++) {
		if (pmc_power_needs_run_latch(req, req->events[i].code, plan->slots[i].code))
			return false;
	}
	return req->pmu->version != 8 && req->pmu->version != 9;
}

static bool counts_user_mode(const struct pmc_request *req)
{
	unsigned int i;

	for (i = 0; i < req->nr; i++) {
		if (!(req->events[i].flags & PMCMOD_EVENT_NO_USER))
			return true;
	}
	return false;
}

static void add_mmcr0(const struct pmc_request *req, struct pmc_plan *plan)
{
	u64 mask = M0_FREEZES | M0_INTERRUPTS | M0_PMCC | M0_C56RUN;
	u64 value = 0;

	/*
	 * On bare metal user mode runs in hypervisor state, where the freeze bit of
	 * MMCR2 may not apply. MMCR0's does, but it governs all the counters.
	 */
	if (!pmc_is_guest(req->pmu) && !counts_user_mode(req)) {
		value |= M0_FCP;
		mask |= M0_FCPC;
	}
	if (!(req->flags & PMC_PLAN_USER_READ))
		value |= M0_PMCC_NO_USER;
	if (!(plan->counters & POWER_FIXED_PMCS))
		value |= M0_FC56;
	if (ignores_run_latch(req, plan))
		value |= M0_C56RUN;
	if (req->pmu->version >= 10)
		value |= M0_PMCCEXT;
	pmc_add_reg(plan, PMC_REG_MMCR0, value, value | mask);
}

static bool counts_cycles(u64 code)
{
	return code == POWER_PMC6_CODE || code == 0x100f0 || code == 0x200f4 ||
	       (code & POWER_BASE_EVENT) == POWER_CYCLES;
}

void pmc_power_image(const struct pmc_request *req, struct pmc_plan *plan)
{
	const struct power_claim mmcrc = merge_field(req, plan, FIELD_MMCRC);
	const struct pmc_pmu *pmu = req->pmu;
	u64 mmcr1 = merge_field(req, plan, FIELD_L1_QUALIFIER).value |
		    merge_field(req, plan, FIELD_RADIX_SCOPE).value |
		    merge_field(req, plan, FIELD_FABRIC_MATCH).value;
	u64 mmcr2 = merge_field(req, plan, FIELD_L2L3_SELECT).value, mmcr3 = 0;
	unsigned int i;

	for (i = 0; i < req->nr; i++) {
		struct pmc_slot *slot = &plan->slots[i];

		slot->max_rate = counts_cycles(slot->code) ? MAX_CYCLE_RATE : MAX_EVENT_RATE;
		if (pmc_power_claim(pmu, slot->code, 0, FIELD_MMCRC).value)
			slot->warnings |= PMC_WARN_UNCONFIRMED;
		mmcr2 |= mmcr2_freezes(pmu, req->events[i].flags, slot->counter);
		if (slot->counter > 4)
			continue;
		mmcr1 |= mmcr1_selector(pmu, slot);
		mmcr3 |= move_to_pmc(slot, P10_DATA_SOURCE, M3_DATA_SOURCE);
	}

	/* A guest that so much as reads MMCRC takes an illegal instruction. */
	if (mmcrc.mask && !pmc_is_guest(pmu) && pmu->companions & PMCMOD_COMPANION_MMCRC)
		plan->core = (struct pmc_reg){ mmcrc.value, mmcrc.mask, PMC_REG_MMCRC };
	add_mmcra(req, plan);
	pmc_add_reg(plan, PMC_REG_MMCR1, mmcr1, ~0ULL);
	pmc_add_reg(plan, PMC_REG_MMCR2, mmcr2, ~0ULL);
	if (pmu->version >= 10)
		pmc_add_reg(plan, PMC_REG_MMCR3, mmcr3, ~0ULL);
	add_mmcr0(req, plan);
}
