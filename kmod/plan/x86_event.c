// SPDX-License-Identifier: GPL-2.0
/* One x86 event by itself: whether it is allowed, and on which counters. */
#include "x86.h"

#define COMMON_BITS (X86_SELECTOR | X86_EDGE | X86_INVERT | X86_CMASK)
#define TSX_BITS    (INTEL_IN_TX | INTEL_IN_TX_CP)

/* What each fixed counter counts, as a code for a general one */
static const u16 fixed_codes[] = { 0x00c0, 0x003c, 0x013c, 0x01a4, 0x0073, 0x019c, 0x02c2 };

/*
 * In the order of CPUID.0AH:EBX. Later bits are left out: on a hybrid CPU they
 * deny the P-cores what only the E-cores lack.
 */
static const u16 architectural[] = { 0x003c, 0x00c0, 0x013c, 0x4f2e, 0x412e, 0x00c4, 0x00c5 };

/* AMD promises none, but these have meant the same in every family. */
static const u16 amd_architectural[] = { 0x0076, 0x00c0, 0x00c2, 0x00c3 };

static const struct intel_core *core_of(const struct pmc_request *req)
{
	return pmc_intel_core(req->model, req->pmu);
}

static bool is_intel(const struct pmc_request *req)
{
	return req->pmu->vendor == PMCMOD_VENDOR_INTEL;
}

static bool is_pseudo(const struct pmc_request *req, u64 code)
{
	return is_intel(req) && !(code & X86_EVENT);
}

static unsigned int pseudo_index(u64 code)
{
	return ((code & X86_UMASK) >> 8) - 1;
}

static u64 fixed_equivalent(const struct pmc_request *req, unsigned int fixed)
{
	/* On older cores 0x13c runs at the bus clock. */
	if (fixed >= ARRAY_SIZE(fixed_codes) ||
	    (fixed == 2 && !(core_of(req)->traits & INTEL_REF_TSC)))
		return 0;
	/* The topdown codes mean other things on cores without those counters. */
	return fixed < 3 || req->pmu->counters & PMC_FIXED(fixed) ? fixed_codes[fixed] : 0;
}

u64 pmc_x86_general_code(const struct pmc_request *req, u64 code)
{
	if (!is_pseudo(req, code))
		return code;
	return (code & ~X86_SELECTOR) | fixed_equivalent(req, pseudo_index(code));
}

/* Of all the modifiers, a fixed counter has only AnyThread. */
static u64 fixed_counter_for(const struct pmc_request *req, u64 code)
{
	unsigned int i;

	if (!is_intel(req) || code & ~(X86_SELECTOR | INTEL_ANY_THREAD))
		return 0;
	if (is_pseudo(req, code))
		return pseudo_index(code) < 16 ? PMC_FIXED(pseudo_index(code)) : 0;
	for (i = 0; i < ARRAY_SIZE(fixed_codes); i++) {
		if (fixed_equivalent(req, i) == (code & X86_SELECTOR))
			return PMC_FIXED(i);
	}
	return 0;
}

u32 pmc_x86_slots(const struct pmc_pmu *pmu, const struct companion_rule *rule, u64 extra)
{
	const u32 exposed =
		(pmc_rule_companions(rule) & pmu->companions) >> (rule->first - PMC_REG_COMPANION);

	return exposed &
	       ((extra & ~rule->valid[0] ? 0 : 0x1) | (extra & ~rule->valid[1] ? 0 : 0xe));
}

static u64 general_counters_for(const struct pmc_request *req, const struct pmc_event *event)
{
	const u64 code = pmc_x86_general_code(req, event->code);
	const struct companion_rule *rule;
	unsigned int slot;
	u64 counters;

	if (!is_intel(req))
		return pmc_amd_counters(req->pmu, code);
	if (!(code & X86_EVENT))
		return 0;
	counters = pmc_intel_counters(core_of(req), code);
	rule = pmc_companion_rule(core_of(req), code, &slot);
	if (rule && rule->by_counter)
		counters &= pmc_x86_slots(req->pmu, rule, event->extra);
	return code & INTEL_IN_TX_CP ? counters & BIT(2) : counters;
}

/* The index of @code among the vendor's architectural events, or -1. */
static int architectural_index(const struct pmc_request *req, u64 code)
{
	const u64 selector =
		code & (X86_SELECTOR | (is_intel(req) ? INTEL_UMASK2 : AMD_EVENT_HIGH));
	const int nr = is_intel(req) ? ARRAY_SIZE(architectural) : ARRAY_SIZE(amd_architectural);
	const u16 *codes = is_intel(req) ? architectural : amd_architectural;
	int i;

	for (i = 0; i < nr; i++) {
		if (codes[i] == selector)
			return i;
	}
	return -1;
}

bool pmc_x86_is_architectural(const struct pmc_request *req, u64 code)
{
	return architectural_index(req, code) >= 0;
}

static bool is_absent(const struct pmc_request *req, u64 code)
{
	const int index = architectural_index(req, code);

	return index >= 0 && req->pmu->absent_events & BIT(index);
}

/* Narrows step by step, so that a refusal names the rule that took the last counter. */
static u64 usable_counters(const struct pmc_request *req, unsigned int index)
{
	const struct pmc_event *event = &req->events[index];
	const u64 capable = general_counters_for(req, event) | fixed_counter_for(req, event->code);
	const struct pmc_pmu *pmu = req->pmu;
	u64 counters = event->counters, present = pmu->counters & X86_COUNTERS;

	if (!counters)
		counters = is_pseudo(req, event->code) ? PMC_FIXED_COUNTERS : PMC_GENERAL_COUNTERS;
	counters &= capable;
	if (!counters)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_WRONG_COUNTER,
				  capable & present);
	if (pmc_amd_is_pair(pmu, event->code))
		present &= present >> 1;
	if (!(counters & present))
		return pmc_refuse_counter(req, index, counters);
	counters &= present;

	if (is_absent(req, pmc_x86_general_code(req, event->code)))
		counters &= PMC_FIXED_COUNTERS;
	if (!counters)
		return pmc_refuse(req, index,
				  pmc_is_guest(pmu) ? PMCMOD_REASON_NOT_EXPOSED
						    : PMCMOD_REASON_UNSUPPORTED,
				  CAUSE_ABSENT, 0);
	if (pmu->features & PMCMOD_FEATURE_FORCE_ABORT)
		counters &= ~BIT_ULL(3);
	if (!counters)
		return pmc_refuse(req, index, PMCMOD_REASON_UNSUPPORTED, CAUSE_FORCE_ABORT, 0);
	if (core_of(req)->traits & INTEL_USER_ON_LOW && event->flags & PMCMOD_EVENT_NO_KERNEL)
		counters &= ~0xf0ULL;
	if (!counters)
		return pmc_refuse(req, index, PMCMOD_REASON_UNSUPPORTED, CAUSE_USER_ONLY, 0);
	return counters;
}

/* The bits beyond the common ones that a CPU with @features defines. */
static u64 optional_bits(const struct pmc_request *req, u32 features)
{
	if (!is_intel(req))
		return AMD_EVENT_HIGH |
		       (features & PMCMOD_FEATURE_HOST_GUEST ? AMD_GUEST_ONLY | AMD_HOST_ONLY : 0);
	return (features & PMCMOD_FEATURE_ANY_THREAD ? INTEL_ANY_THREAD : 0) |
	       (features & PMCMOD_FEATURE_TSX ? TSX_BITS : 0) |
	       (features & PMCMOD_FEATURE_EQ ? INTEL_EQ : 0) |
	       (features & PMCMOD_FEATURE_UMASK2 ? INTEL_UMASK2 : 0);
}

static bool check_bits(const struct pmc_request *req, unsigned int index)
{
	const u64 code = req->events[index].code, optional = optional_bits(req, ~0U);
	const u64 host = code & (is_intel(req) ? INTEL_ANY_THREAD : AMD_GUEST_ONLY | AMD_HOST_ONLY);
	const u64 missing = code & optional & ~optional_bits(req, req->pmu->features);
	const u64 reserved = code & ~(COMMON_BITS | optional);

	if (code & X86_CONTROL)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_CONTROL_BITS,
				  code & X86_CONTROL);
	if (is_intel(req) && code & INTEL_PIN)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_PIN_CONTROL, INTEL_PIN);
	if (reserved)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_RESERVED, reserved);
	if (host && pmc_is_guest(req->pmu))
		return pmc_refuse(req, index, PMCMOD_REASON_HYPERVISOR_ONLY, CAUSE_HOST_BITS, host);
	if (missing)
		return pmc_refuse(req, index,
				  pmc_is_guest(req->pmu) ? PMCMOD_REASON_NOT_EXPOSED
							 : PMCMOD_REASON_INVALID,
				  CAUSE_FEATURE, missing);
	if (is_intel(req) && code & TSX_BITS && code & INTEL_ANY_THREAD)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_TSX_ANY_THREAD,
				  code & (TSX_BITS | INTEL_ANY_THREAD));
	return true;
}

static bool is_precise(const struct pmc_request *req, u64 code)
{
	return core_of(req)->load_latency && core_of(req)->load_latency == (code & X86_SELECTOR);
}

static bool check_selector(const struct pmc_request *req, unsigned int index)
{
	const u64 code = req->events[index].code, selector = code & X86_SELECTOR;

	if (!is_intel(req) && (code & AMD_MERGE) == AMD_MERGE)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_MERGE, 0);
	if (is_pseudo(req, code) && selector >= 0x8000 && selector <= 0x8700)
		return pmc_refuse(req, index, PMCMOD_REASON_UNSUPPORTED, CAUSE_METRICS, 0);
	if (is_pseudo(req, code) && !fixed_counter_for(req, code))
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_PSEUDO, 0);
	if (is_precise(req, code))
		return pmc_refuse(req, index, PMCMOD_REASON_UNSUPPORTED, CAUSE_PRECISE, 0);
	if (core_of(req)->traits & INTEL_SNOOP && (selector == 0x127 || selector == 0x227))
		return pmc_refuse(req, index, PMCMOD_REASON_UNSUPPORTED, CAUSE_SNOOP, 0);
	return true;
}

static bool check_companion(const struct pmc_request *req, unsigned int index)
{
	const struct pmc_event *event = &req->events[index];
	const struct companion_rule *rule;
	unsigned int slot;

	rule = pmc_companion_rule(core_of(req), event->code, &slot);
	if (!rule && !event->extra)
		return true;
	if (!rule && is_intel(req) && !req->model)
		return pmc_refuse(req, index, PMCMOD_REASON_UNSUPPORTED, CAUSE_UNKNOWN_MODEL, 0);
	if (!rule)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_EXTRA, event->extra);
	if (!event->extra)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_INCOMPLETE, 0);
	if (event->extra & ~rule->valid[0] && event->extra & ~rule->valid[1])
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_COMPANION_BITS,
				  event->extra & ~rule->valid[!!slot]);
	if (!pmc_x86_slots(req->pmu, rule, event->extra))
		return pmc_refuse(req, index, PMCMOD_REASON_NOT_EXPOSED, CAUSE_COMPANION_HIDDEN,
				  pmc_rule_companions(rule) & ~req->pmu->companions);
	return true;
}

u64 pmc_x86_check(const struct pmc_request *req, unsigned int index)
{
	if (!check_bits(req, index) || !check_selector(req, index) || !check_companion(req, index))
		return 0;
	return usable_counters(req, index);
}

void pmc_x86_info(const struct pmc_request *req, struct pmc_event_info *info)
{
	const struct pmc_event *event = req->events;
	const struct companion_rule *rule;
	unsigned int own, slot;

	info->counters = usable_counters(req, 0);
	rule = pmc_companion_rule(core_of(req), event->code, &own);
	if (!rule)
		return;
	info->companions = pmc_rule_companions(rule);
	info->companion = rule->first + own;
	info->companion_bits = rule->valid[!!own];
	info->companion_value = event->extra;
	for (slot = 0; slot < PMC_MAX_CODES && rule->codes[slot]; slot++) {
		if (slot != own && !(event->extra & ~rule->valid[!!slot]))
			info->codes[info->nr_codes++] =
				(event->code & ~X86_SELECTOR) | rule->codes[slot];
	}
}
