// SPDX-License-Identifier: GPL-2.0
/* How the vendors' planners answer a request: with a refusal, or with registers. */
#include "planner.h"

bool pmc_refuse(const struct pmc_request *req, int index, enum pmcmod_reason reason, u32 cause,
		u64 bits)
{
	if (req->refusal)
		*req->refusal = (struct pmc_refusal){
			.bits = bits,
			.reason = reason,
			.cause = cause,
			.involved = index < 0 ? 0 : BIT(index),
			.event = index,
			.other = -1,
		};
	return false;
}

/* The last event is the one that did not fit, and the first is the one in its way. */
bool pmc_refuse_conflict(const struct pmc_request *req, u32 involved, u32 cause, u64 bits)
{
	unsigned int i, last = 0;

	if (!req->refusal)
		return false;
	pmc_for_each_bit(i, involved)
		last = i;
	pmc_refuse(req, last, PMCMOD_REASON_CONFLICT, cause, bits);
	req->refusal->involved = involved;
	if (involved != BIT(last))
		req->refusal->other = __ffs64(involved);
	return false;
}

bool pmc_refuse_counter(const struct pmc_request *req, int index, u64 counters)
{
	return pmc_refuse(req, index,
			  pmc_is_guest(req->pmu) ? PMCMOD_REASON_NOT_EXPOSED
						 : PMCMOD_REASON_UNSUPPORTED,
			  CAUSE_NO_COUNTER, counters);
}

void pmc_add_reg(struct pmc_plan *plan, u32 id, u64 value, u64 mask)
{
	plan->regs[plan->nr_regs++] = (struct pmc_reg){ value, mask, id };
}
