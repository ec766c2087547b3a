/* SPDX-License-Identifier: GPL-2.0 */
/* POWER event codes. Bit 0 is the least significant, where IBM's manuals call it 63. */
#ifndef PMCMOD_PLAN_POWER_H
#define PMCMOD_PLAN_POWER_H

#include "planner.h"

/* On POWER8's L2 and L3 units, bits 23 to 20 go to MMCRC instead. */
#define P8_MMCRC_BITS	 GENMASK_ULL(22, 20)
#define P8_L3_BANK1_BITS GENMASK_ULL(21, 20)
#define P8_L3_BANK1	 BIT_ULL(23)

/* Runs of an event code's fields. The first is the event without its PMC and its qualifiers. */
#define POWER_BASE_EVENT     GENMASK_ULL(15, 0)
#define POWER_THRESH_CONTROL (POWER_THRESH_STOP | POWER_THRESH_START)

/* The registers' fields that a set's events share. The prefixes avoid the names in asm/reg.h. */
#define M1_FABRIC_MATCH	      GENMASK_ULL(43, 36)
#define M1_RADIX_SCOPE	      BIT_ULL(45)
#define M1_ICACHE_QUALIFIER   BIT_ULL(46)
#define M1_DCACHE_QUALIFIER   BIT_ULL(47)
#define M1_L1_QUALIFIER	      (M1_ICACHE_QUALIFIER | M1_DCACHE_QUALIFIER)
#define M2_L2L3_SELECT	      GENMASK_ULL(7, 3)
#define MA_SAMPLE_ENABLE      BIT_ULL(0)
#define MA_SAMPLE_MODE	      GENMASK_ULL(2, 1)
#define MA_SAMPLE_ELIGIBLE    GENMASK_ULL(6, 4)
#define MA_SAMPLE	      (MA_SAMPLE_ENABLE | MA_SAMPLE_MODE | MA_SAMPLE_ELIGIBLE)
#define MA_THRESH_CONTROL     GENMASK_ULL(15, 8)
#define MA_THRESH_SELECT      GENMASK_ULL(18, 16)
#define MA_THRESHOLD	      (MA_THRESH_CONTROL | MA_THRESH_SELECT)
#define MA_P8_THRESH_COMPARE  GENMASK_ULL(41, 32)
#define MA_P9_THRESH_COMPARE  GENMASK_ULL(54, 45)
#define MA_P10_THRESH_COMPARE GENMASK_ULL(55, 45)
#define MC_L2_SELECT	      GENMASK_ULL(10, 8)
#define MC_L3_BANK1_SELECT    GENMASK_ULL(13, 12)
#define MC_L3_BANK0_SELECT    GENMASK_ULL(16, 14)

/* Bit N stands for PMC N. PMC5 and PMC6 count one event each. */
#define POWER_PROGRAMMABLE_PMCS GENMASK_ULL(4, 1)
#define POWER_FIXED_PMCS	GENMASK_ULL(6, 5)

#define POWER_CYCLES	       0x1e
#define POWER_INSTRUCTIONS     0x2
#define POWER_RUN_INSTRUCTIONS 0x400fa /* those outside the idle loop */
#define POWER_PMC5_CODE	       0x500fa
#define POWER_PMC6_CODE	       0x600f4

/* What all events of a set share */
enum power_field {
	FIELD_L1_QUALIFIER,
	FIELD_RADIX_SCOPE,
	FIELD_FABRIC_MATCH,
	FIELD_SAMPLE,
	FIELD_THRESHOLD,
	FIELD_L2L3_SELECT,
	FIELD_BUS_BANK,
	FIELD_MMCRC,
	NR_POWER_FIELDS
};

/*
 * What an event needs of a shared field, placed as in its register. The event depends on the
 * bits of @mask. Other bits of @value are set unless another event depends on them.
 */
struct power_claim {
	u64 value;
	u64 mask;
};

/* The field @from of @code, moved to the field @to of a register */
static inline u64 power_move_field(u64 code, u64 from, u64 to)
{
	return pmc_field_prep(to, pmc_field_get(from, code));
}

static inline unsigned int power_pmc(u64 code)
{
	return pmc_field_get(POWER_PMC, code);
}

static inline unsigned int power_unit(u64 code)
{
	return pmc_field_get(POWER_UNIT, code);
}

/* Units 6 to 9 are the L2 and L3 caches, which report over a bus. */
static inline bool power_is_bus_event(u64 code)
{
	return power_unit(code) >= 6 && power_unit(code) <= 9;
}

/* The event of @code on @pmc, without its qualifiers */
static inline u64 power_base_on_pmc(u64 code, unsigned int pmc)
{
	return pmc_field_prep(POWER_PMC, pmc) | (code & POWER_BASE_EVENT);
}

/* On POWER9, the event on PMC4 selects the bank that all bus events come from. */
static inline u64 power_bank_selector(u64 code)
{
	return power_base_on_pmc(code, 4);
}

static inline u64 power_thresh_compare_field(const struct pmc_pmu *pmu)
{
	if (pmu->version >= 10)
		return MA_P10_THRESH_COMPARE;
	return pmu->version == 8 ? MA_P8_THRESH_COMPARE : MA_P9_THRESH_COMPARE;
}

struct power_claim pmc_power_claim(const struct pmc_pmu *pmu, u64 code, u64 extra,
				   enum power_field field);
/* The event's own code and its alternatives; returns how many. */
unsigned int pmc_power_codes(const struct pmc_request *req, u64 code, u64 codes[PMC_MAX_CODES]);
/*
 * Whether counting the event @asked through the code @placed needs PMC5 to pause
 * while the CPU idles, where by default it does not. PMC6 would pause with it.
 */
bool pmc_power_needs_run_latch(const struct pmc_request *req, u64 asked, u64 placed);
/* The PMCs that are left to @event when it counts through @code. */
u64 pmc_power_counters(const struct pmc_request *req, const struct pmc_event *event, u64 code);
bool pmc_power_check(const struct pmc_request *req, unsigned int index);
void pmc_power_info(const struct pmc_request *req, struct pmc_event_info *info);
/* The registers, once the slots are filled in. */
void pmc_power_image(const struct pmc_request *req, struct pmc_plan *plan);
bool pmc_power_plan(const struct pmc_request *req, struct pmc_plan *plan);

#endif /* PMCMOD_PLAN_POWER_H */
