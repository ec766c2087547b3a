/* SPDX-License-Identifier: GPL-2.0 */
/* POWER event codes. Bit 0 is the least significant, where IBM's manuals call it 63. */
#ifndef PMCMOD_PLAN_POWER_H
#define PMCMOD_PLAN_POWER_H

#include "planner.h"

#define POWER_MARKED	       BIT_ULL(8)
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

static inline u64 power_bits(u64 code, unsigned int high, unsigned int low)
{
	return (code & GENMASK_ULL(high, low)) >> low;
}

static inline unsigned int power_pmc(u64 code)
{
	return power_bits(code, 19, 16);
}

static inline unsigned int power_unit(u64 code)
{
	return power_bits(code, 15, 12);
}

/* Units 6 to 9 are the L2 and L3 caches, which report over a bus. */
static inline bool power_is_bus_event(u64 code)
{
	return power_unit(code) >= 6 && power_unit(code) <= 9;
}

/* On POWER9, the event on PMC4 selects the bank that all bus events come from. */
static inline u64 power_bank_selector(u64 code)
{
	return 4 << 16 | power_bits(code, 15, 0);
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
