/* SPDX-License-Identifier: GPL-2.0 */
/* What the planner's files share. */
#ifndef PMCMOD_PLANNER_H
#define PMCMOD_PLANNER_H

#include <pmcmod/codes.h>
#include <pmcmod/model.h>

/* FIXED_CTR_CTRL has room for 16 counters, and PMC_MAX_REGS for as many general ones. */
#define X86_COUNTERS   0x0000ffff0000ffffULL
#define POWER_COUNTERS 0x7eULL

/* The rules, with what pmc_refusal.bits holds for each */
enum pmc_cause {
	CAUSE_NO_PMU,
	CAUSE_NO_EVENTS,
	CAUSE_TOO_MANY,
	CAUSE_FLAGS,
	CAUSE_NO_LEVEL,
	CAUSE_RESERVED,	     /* bits of the code */
	CAUSE_EXTRA,	     /* bits of the extra value */
	CAUSE_WRONG_COUNTER, /* the counters that could count it */
	CAUSE_NO_COUNTER,    /* the counters that it needs */
	CAUSE_COUNTERS,	     /* the counters fought over */

	CAUSE_CONTROL_BITS, /* bits of the code, as for the next four */
	CAUSE_PIN_CONTROL,
	CAUSE_HOST_BITS,
	CAUSE_FEATURE,
	CAUSE_TSX_ANY_THREAD,
	CAUSE_PSEUDO,
	CAUSE_METRICS,
	CAUSE_MERGE,
	CAUSE_PRECISE,
	CAUSE_SNOOP,
	CAUSE_ABSENT,
	CAUSE_UNKNOWN_MODEL,
	CAUSE_INCOMPLETE,
	CAUSE_COMPANION_BITS,	/* bits of the extra value */
	CAUSE_COMPANION_HIDDEN, /* enum pmcmod_companion, as for the next */
	CAUSE_COMPANION_FULL,
	CAUSE_FORCE_ABORT,
	CAUSE_USER_ONLY,
	CAUSE_PAIRS, /* the counters fought over */

	CAUSE_NOT_ARCHITECTED,
	CAUSE_BAD_PMC,
	CAUSE_SAMPLE,
	CAUSE_THRESHOLD,
	CAUSE_BLACKLIST,
	CAUSE_MMCRC, /* bits of the code, as for the next */
	CAUSE_MMCRC_HIDDEN,
	CAUSE_PMC4,
	CAUSE_FIELD, /* the bits that differ; plus enum power_field */
};

/* One call of pmc_plan(). */
struct pmc_request {
	const struct pmc_pmu *pmu;
	const struct pmc_model *model;
	const struct pmc_event *events;
	unsigned int nr;
	u32 flags;
	struct pmc_refusal *refusal;
};

/* Both return false. The first blames one event, or none if @index is -1. */
bool pmc_refuse(const struct pmc_request *req, int index, enum pmcmod_reason reason, u32 cause,
		u64 bits);
bool pmc_refuse_conflict(const struct pmc_request *req, u32 involved, u32 cause, u64 bits);
/* The event needs one of @counters, and the PMU has none of them. */
bool pmc_refuse_counter(const struct pmc_request *req, int index, u64 counters);

void pmc_add_reg(struct pmc_plan *plan, u32 id, u64 value, u64 mask);

static inline bool pmc_is_guest(const struct pmc_pmu *pmu)
{
	return pmu->env != PMCMOD_ENV_METAL;
}

static inline u32 pmc_all_events(const struct pmc_request *req)
{
	return BIT(req->nr) - 1;
}

#endif /* PMCMOD_PLANNER_H */
