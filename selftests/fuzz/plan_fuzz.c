// SPDX-License-Identifier: GPL-2.0
/* Whatever a client can hand to the module's planner: a struct request, cut short anywhere. */
#include <sys/param.h>

#include "../host/plan_safety.h"
#include "fuzz.h"

struct request {
	u8 env;
	u8 smt;
	u8 pmu;
	u8 flags;
	struct pmc_event events[PMCMOD_MAX_SET_EVENTS + 1];
};

static void check_plan(const struct pmc_pmu *pmu, const struct pmc_event *events, unsigned int nr,
		       u32 flags)
{
	struct pmc_refusal refusal;
	struct pmc_text text = {};
	struct pmc_plan plan;

	if (pmc_plan(pmu, events, nr, flags, &plan, &refusal)) {
		assert(plan.nr_events == nr && plan_is_safe(pmu, &plan));
		return;
	}
	assert(refusal.event < (int)nr && refusal.other < (int)nr);
	pmc_refusal_text(pmu, events, &refusal, &text);
	assert(text.message[0] && text.hint[0]);
}

void fuzz_one(const struct target *target, char *text, size_t size)
{
	static const enum pmcmod_env envs[] = { PMCMOD_ENV_METAL, PMCMOD_ENV_KVM,
						PMCMOD_ENV_GUEST };
	const size_t head = offsetof(struct request, events);
	struct target machine = *target;
	struct request request = {};

	if (size < head || size > sizeof(request))
		return;
	memcpy(&request, text, size);
	target_set_env(&machine, envs[request.env % ARRAY_SIZE(envs)]);
	target_set_smt(&machine, request.smt & 1);
	check_plan(&machine.pmus[request.pmu % machine.nr_pmus].hw, request.events,
		   howmany(size - head, sizeof(struct pmc_event)),
		   request.flags & (PMC_PLAN_PER_TASK | PMC_PLAN_USER_READ));
}
