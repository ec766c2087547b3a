/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's PMU registers while we borrow them: what they held before, and
 * whether they still hold what we wrote. All on that CPU, with interrupts off.
 */
#ifndef PMCMOD_REGS_H
#define PMCMOD_REGS_H

#include "hw/hw.h"

#define PMCMOD_REGS_COUNTERS (PMCMOD_FIXED_BASE + 8)

/* Why counts were lost, or the counters cannot be had */
enum pmcmod_loss {
	PMCMOD_LOSS_NONE,
	PMCMOD_LOSS_PERF,
	/* perf zeroed a counter that it had used earlier, as it does once before any rdpmc. */
	PMCMOD_LOSS_CLEANUP,
	PMCMOD_LOSS_OTHER,
};

/**
 * struct pmcmod_regs - borrowed registers
 * @pmu: the CPU's type
 * @plan: the plan that is loaded, or NULL
 * @reserved: the resources that our samplers have, which a frame treats as perf's
 * @core: what we rely on in the register shared with sibling threads
 * @failed_reg: after -EIO from a load, the register that did not take its value
 * @suspect: the counters whose last gain was impossible
 * @least_gain: the smallest of the last gains
 * @damaged: the last verification failed
 * @stamp: a time before the counters read @last
 * @last: each slot's counter, at the load or the last verification
 * @saved_regs: the earlier values of @plan's registers
 * @saved_counts: the earlier values of @plan's counters, by number
 * @stopped: for each counter that perf has stopped, its value and when it was first seen
 */
struct pmcmod_regs {
	const struct pmc_pmu *pmu;
	const struct pmc_plan *plan;
	u64 reserved;
	struct pmc_reg core;
	u32 failed_reg;
	u64 suspect;
	u64 least_gain;
	bool damaged;
	u64 stamp;
	u64 last[PMCMOD_MAX_SET_EVENTS];
	u64 saved_regs[PMC_MAX_REGS];
	u64 saved_counts[PMCMOD_REGS_COUNTERS];
	struct {
		u64 value;
		unsigned long since;
	} stopped[PMCMOD_REGS_COUNTERS];
};

/* How long a counter that perf has stopped must keep its value before we may take it */
#define PMCMOD_STOPPED_JIFFIES 3

/*
 * Finds out who else has @resources. A counter that perf has stopped only lately may be
 * throttled, so it is reported in all three masks of @usage. One that has stood still for
 * PMCMOD_STOPPED_JIFFIES is free, and is in none.
 */
void pmcmod_regs_usage(struct pmcmod_regs *regs, u64 resources, struct pmcmod_usage *usage);

/*
 * Saves the registers and loads @plan, whose resources must be free. It replaces any plan that
 * is loaded, which must be intact and have the same @core. After -EBUSY, -EIO or -ESTALE,
 * nothing is loaded.
 */
int pmcmod_regs_load(struct pmcmod_regs *regs, const struct pmc_plan *plan,
		     const struct pmc_reg *core);
/* Reads each slot's counter into @regs->last, and tells whether they have been ours all along. */
enum pmcmod_loss pmcmod_regs_verify(struct pmcmod_regs *regs);
bool pmcmod_regs_need_preset(const struct pmcmod_regs *regs);
/* Gives back all that is still ours. Interrupts have been off since the load or a verification. */
void pmcmod_regs_unload(struct pmcmod_regs *regs);

#endif /* PMCMOD_REGS_H */
