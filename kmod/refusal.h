/* SPDX-License-Identifier: GPL-2.0 */
/* Why a request failed, and what its sender can do about it. */
#ifndef PMCMOD_REFUSAL_H
#define PMCMOD_REFUSAL_H

#include <pmcmod/plan.h>

/**
 * struct pmcmod_refusal - the explanation that goes with an error number
 * @why: @why.reason stays 0 for an error that needs none, such as -ENOMEM
 * @set: the set that holds @why.event, or -1
 * @session: the session in the way, or 0
 * @avoided: counters that exist but could not be used
 * @perf: perf is in the way
 * @perf_counters: those of @avoided that perf has
 * @text: for people
 */
struct pmcmod_refusal {
	struct pmc_refusal why;
	int set;
	u64 session;
	u64 avoided;
	bool perf;
	u64 perf_counters;
	struct pmc_text text;
};

void pmcmod_refusal_init(struct pmcmod_refusal *refusal);
int pmcmod_refusal_errno(const struct pmcmod_refusal *refusal);
/* Returns the error number for @reason. */
__printf(4, 5) int pmcmod_refuse(struct pmcmod_refusal *refusal, enum pmcmod_reason reason,
				 const char *hint, const char *fmt, ...);
int pmcmod_refuse_perf_busy(struct pmcmod_refusal *refusal);

#endif /* PMCMOD_REFUSAL_H */
