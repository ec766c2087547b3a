/* SPDX-License-Identifier: GPL-2.0 */
/* What the tests of the planner and the packer share. */
#ifndef PLAN_TEST_H
#define PLAN_TEST_H

#include <stdlib.h>

#include "kselftest_harness.h"
#include "target/target.h"

/* As in the kernel, the tables here leave out their trailing zeros. */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

static inline unsigned int below(unsigned int limit)
{
	return lrand48() % limit;
}

static inline struct target target_named(const char *model, enum pmcmod_env env, bool smt)
{
	struct pmcctl_error err;
	struct target target;

	if (target_from_model(&target, model, env, smt, &err))
		ksft_exit_fail_msg("%s\n", err.message);
	return target;
}

static inline struct pmc_pmu pmu_named(const char *model, enum pmcmod_env env, bool smt)
{
	return target_named(model, env, smt).pmus[0].hw;
}

/* PMCMOD_REASON_NONE if there is a plan. */
static inline u32 verdict(const struct pmc_pmu *pmu, const struct pmc_event *events,
			  unsigned int nr, u32 flags, struct pmc_plan *plan)
{
	struct pmc_refusal refusal;

	return pmc_plan(pmu, events, nr, flags, plan, &refusal) ? PMCMOD_REASON_NONE
								: refusal.reason;
}

/* 0 for a register that the plan leaves alone. */
static inline u64 reg_value(const struct pmc_plan *plan, u32 id)
{
	for (unsigned int i = 0; i < plan->nr_regs; i++) {
		if (plan->regs[i].id == id)
			return plan->regs[i].value;
	}
	return 0;
}

#endif /* PLAN_TEST_H */
