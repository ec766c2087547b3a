// SPDX-License-Identifier: GPL-2.0
/* The planner's entry points, and the rules that hold for every vendor. */
#include "power.h"
#include "x86.h"

#define LEVEL_FLAGS (PMCMOD_EVENT_NO_USER | PMCMOD_EVENT_NO_KERNEL | PMCMOD_EVENT_NO_HYPERVISOR)

static bool is_power(const struct pmc_pmu *pmu)
{
	return pmu->vendor == PMCMOD_VENDOR_POWER;
}

static bool check_levels(const struct pmc_request *req, unsigned int index)
{
	const u32 flags = req->events[index].flags;
	u32 levels = LEVEL_FLAGS;

	if (flags & ~LEVEL_FLAGS)
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_FLAGS,
				  flags & ~LEVEL_FLAGS);
	if (!is_power(req->pmu) || !pmc_is_guest(req->pmu))
		levels &= ~PMCMOD_EVENT_NO_HYPERVISOR;
	if (!(levels & ~flags))
		return pmc_refuse(req, index, PMCMOD_REASON_INVALID, CAUSE_NO_LEVEL, 0);
	return true;
}

bool pmc_plan(const struct pmc_pmu *pmu, const struct pmc_event *events, unsigned int nr_events,
	      u32 flags, struct pmc_plan *plan, struct pmc_refusal *refusal)
{
	const struct pmc_request req = {
		pmu, pmc_model_of(pmu), events, nr_events, flags, refusal
	};
	unsigned int i;

	memset(plan, 0, sizeof(*plan));
	if (!pmu->counters)
		return pmc_refuse(&req, -1, PMCMOD_REASON_NOT_EXPOSED, CAUSE_NO_PMU, 0);
	if (!nr_events)
		return pmc_refuse(&req, -1, PMCMOD_REASON_INVALID, CAUSE_NO_EVENTS, 0);
	if (nr_events > PMCMOD_MAX_SET_EVENTS)
		return pmc_refuse(&req, -1, PMCMOD_REASON_CONFLICT, CAUSE_TOO_MANY, pmu->counters);
	for (i = 0; i < nr_events; i++) {
		if (!check_levels(&req, i))
			return false;
	}
	plan->nr_events = nr_events;
	return is_power(pmu) ? pmc_power_plan(&req, plan) : pmc_x86_plan(&req, plan);
}

void pmc_event_info(const struct pmc_pmu *pmu, const struct pmc_event *event, u32 flags,
		    struct pmc_event_info *info)
{
	const struct pmc_request req = { pmu, pmc_model_of(pmu), event, 1, flags, NULL };

	*info = (struct pmc_event_info){ .codes = { event->code }, .nr_codes = 1 };
	if (is_power(pmu))
		pmc_power_info(&req, info);
	else
		pmc_x86_info(&req, info);
}

bool pmc_instructions_on(const struct pmc_pmu *pmu, unsigned int counter, struct pmc_event *event)
{
	struct pmc_event_info info;

	if (counter >= 64)
		return false;
	*event = (struct pmc_event){ .code = 0xc0, .counters = BIT_ULL(counter) };
	if (is_power(pmu) && counter == 5)
		event->code = POWER_PMC5_CODE;
	else if (is_power(pmu) && pmu->version < 8)
		event->code = counter == 1 ? 0x100fe : 0x400fa;
	else if (is_power(pmu))
		event->code = POWER_INSTRUCTIONS;
	pmc_event_info(pmu, event, 0, &info);
	return info.counters;
}

u32 pmc_model_companions(const struct pmc_pmu *pmu)
{
	const struct companion_rule *rule;
	u32 companions = 0;

	if (is_power(pmu))
		return pmu->version == 8 ? PMCMOD_COMPANION_MMCRC : 0;
	for (rule = pmc_intel_core(pmc_model_of(pmu), pmu)->companions; rule->codes[0]; rule++)
		companions |= pmc_rule_companions(rule);
	return companions;
}
