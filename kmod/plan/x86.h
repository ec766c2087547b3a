/* SPDX-License-Identifier: GPL-2.0 */
/* Intel and AMD: event codes, and what each kind of core allows. */
#ifndef PMCMOD_PLAN_X86_H
#define PMCMOD_PLAN_X86_H

#include "planner.h"

/* Zen's events that can gain more in a cycle than one counter can add */
#define AMD_FLOPS	   0x003
#define AMD_ALLOCATED_MABS 0x05f

/* Events @first to @last, if their umask is @umask in the bits of @umask_bits, need @counters. */
struct counter_rule {
	u8 first;
	u8 last;
	u8 umask;
	u8 umask_bits;
	u16 counters;
};

/**
 * struct companion_rule - selectors that count the same through different registers
 * @codes: one for each register; 0 past the last
 * @first: enum pmc_reg_id: the register of the first code. The others follow it.
 * @by_counter: code i also needs counter i
 * @valid: the bits that the first register defines, and those that the others do
 */
struct companion_rule {
	u16 codes[PMC_MAX_CODES];
	u8 first;
	bool by_counter;
	u64 valid[2];
};

enum intel_trait {
	INTEL_SIBLING_LEAK = 1 << 0, /* events 0xd0 to 0xd3 also count on the sibling */
	INTEL_USER_ON_LOW = 1 << 1,  /* counters 4 to 7 do not count user mode alone */
	INTEL_REF_TSC = 1 << 2,	     /* 0x13c counts what fixed counter 2 counts */
	INTEL_SNOOP = 1 << 3,	     /* 0x127 and 0x227 have companions that we do not drive */
};

/* Both lists end with zeros, and the first rule that matches wins. */
struct intel_core {
	const struct counter_rule *counters;
	const struct companion_rule *companions;
	u16 load_latency;
	u16 traits;
};

/* The rules of @pmu's kind of core. They are empty for AMD and for an unknown model. */
const struct intel_core *pmc_intel_core(const struct pmc_model *model, const struct pmc_pmu *pmu);
/* NULL if @code needs no companion; else *@slot is the one that it selects. */
const struct companion_rule *pmc_companion_rule(const struct intel_core *core, u64 code,
						unsigned int *slot);
u32 pmc_rule_companions(const struct companion_rule *rule);
u64 pmc_intel_counters(const struct intel_core *core, u64 code);
u64 pmc_amd_counters(const struct pmc_pmu *pmu, u64 code);
/* Whether @code counts a quarter of its events unless it has a pair of counters. */
bool pmc_amd_is_quartered(const struct pmc_pmu *pmu, u64 code);
bool pmc_amd_is_pair(const struct pmc_pmu *pmu, u64 code);

/* The counters left to an event, or 0 after a refusal. */
u64 pmc_x86_check(const struct pmc_request *req, unsigned int index);
/* The slots of @rule that are exposed and take the event's value, a bit each. */
u32 pmc_x86_slots(const struct pmc_pmu *pmu, const struct companion_rule *rule, u64 extra);
/* @code as a select register takes it, which a pseudo code is not. */
u64 pmc_x86_general_code(const struct pmc_request *req, u64 code);
/* Whether @code, on a general counter, means the same on all of the vendor's models. */
bool pmc_x86_is_architectural(const struct pmc_request *req, u64 code);
void pmc_x86_info(const struct pmc_request *req, struct pmc_event_info *info);
bool pmc_x86_plan(const struct pmc_request *req, struct pmc_plan *plan);

#endif /* PMCMOD_PLAN_X86_H */
