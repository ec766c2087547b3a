/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture provides: the only code that touches a register.
 *
 * For the scheduler's hot path, the architecture's header supplies these inline:
 *
 * pmcmod_hw_index(n)             the index of counter n, for the next function
 * pmcmod_hw_read(index)          a counter's value; the counter must be known to exist
 * pmcmod_hw_run_stamp()          a reading of a clock that stops while a host runs others
 * pmcmod_hw_run_ns(stamp, ns)    how much of the @ns since @stamp the counters ran for
 * pmcmod_hw_spin(loops)          retires PMCMOD_HW_SPIN_INSNS instructions a loop
 *
 * PMCMOD_HW_CHECK_NS             how often the counters must be read
 * PMCMOD_HW_MAX_REWIND           how far a counter can step back
 * PMCMOD_HW_NEVER_WRAPS          whether a counter is preset again before it can wrap
 * PMCMOD_HW_GRACE_NS             how far the clock can lag behind the counters
 */
#ifndef PMCMOD_HW_H
#define PMCMOD_HW_H

#include <linux/mm_types.h>

#include "refusal.h"
#include "set.h"

/* One user's reliance on fields of the register that a core's threads share */
struct pmcmod_core_hold {
	struct hlist_node link;
	struct pmc_reg fields;
};

/* The control registers of a CPU on which nobody counts, if @valid */
struct pmcmod_idle_regs {
	bool valid;
	u64 values[PMC_REG_MMCRA - PMC_REG_MMCR0 + 1];
};

#if defined(CONFIG_X86_64)
#include "x86.h"
#elif defined(CONFIG_PPC_BOOK3S_64)
#include "power.h"
#else
#error "pmcmod runs on x86-64 and 64-bit POWER only"
#endif

/**
 * struct pmcmod_usage - who has a CPU's resources, in masks as set.h describes them
 * @enabled: switched on, by whomever
 * @perf: those of @enabled that perf is using
 * @stopped: off, but with a count that perf left, and may yet go on from
 */
struct pmcmod_usage {
	u64 enabled;
	u64 perf;
	u64 stopped;
};

/**
 * struct pmcmod_hw - an architecture's operations
 *
 * These may sleep:
 *
 * @init: once, before all else
 * @exit: optional; once, after all else
 * @claim: readies the machine for one session on @cpus, and if @exclusive keeps
 *         perf out where that is harmless. The caller holds the session lock,
 *         and not the hotplug lock.
 * @release: undoes one @claim
 * @grant: optional; lets the threads of @mm read counters in user mode
 * @revoke: optional; ends that
 * @prepare: optional; readies @cpus after the claim and before the first count,
 *           under the same locks. @mm holds a grant, or is NULL. Returns whether
 *           the grant works.
 * @prepare_online: optional; the same, on a CPU that is coming online
 *
 * These may be called in any context:
 *
 * @refresh: brings up to date what can change after @describe
 * @generation: optional; changes if the machine moves to a CPU on which codes
 *              mean other events
 * @preset: optional; the value to start @counter from, instead of 0
 * @needs_preset: optional; whether a counter that reads @value must start afresh
 * @always_counts: optional; whether the event in @slot gains in any loop of the
 *                 kernel's. It is present where a host can stop a guest's counter.
 *
 * The rest act on this CPU, with interrupts off. The accessors survive a
 * register that is not there.
 *
 * @describe: safe while perf is counting
 * @can_read: optional; whether pmcmod_hw_read() works at all
 * @usage: looks at @resources only
 * @enter: optional; begins a use of the registers. @core is the state shared
 *         with sibling threads.
 * @leave: optional; ends it
 * @hold_core: optional; sets @fields of that state without using a counter, or
 *             returns -EBUSY if another user's differ
 * @release_core: optional; undoes that
 * @save_idle: optional; notes the registers before perf samples for us, where
 *             perf leaves its last settings in them
 * @restore_idle: optional; puts them back, unless somebody counts by now
 * @is_intact: whether @plan still counts what it did, as far as the values of
 *             its registers do not show that
 * @lost: the counters of @plan that someone else has taken
 * @perf_intruded: whether perf is why @plan is no longer intact
 * @kernel_may_zero: optional; whether the kernel may have zeroed counters that perf used earlier
 * @owned_bits: the bits of @reg that serve @counters and nobody else
 * @get_reg: reads an enum pmc_reg_id
 * @set_reg: writes one
 * @restore_reg: optional; @set_reg, for a value that is not ours
 * @get_count: reads a counter
 * @set_count: writes one
 * @clear_overflow: optional; forgets that @counters have wrapped, which perf's
 *                  next interrupt would take for news
 */
struct pmcmod_hw {
	int (*init)(void);
	void (*exit)(void);
	int (*claim)(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive,
		     struct pmcmod_refusal *refusal);
	void (*release)(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive);
	int (*grant)(struct mm_struct *mm, struct pmcmod_refusal *refusal);
	void (*revoke)(struct mm_struct *mm);
	bool (*prepare)(const struct cpumask *cpus, struct mm_struct *mm);
	void (*prepare_online)(struct mm_struct *mm);

	void (*refresh)(struct pmc_pmu *pmu);
	u32 (*generation)(void);
	u64 (*preset)(const struct pmc_pmu *pmu, unsigned int counter);
	bool (*needs_preset)(const struct pmc_pmu *pmu, unsigned int counter, u64 value);
	bool (*always_counts)(const struct pmc_pmu *pmu, const struct pmc_plan *plan,
			      unsigned int slot);

	void (*describe)(struct pmc_pmu *pmu);
	bool (*can_read)(const struct pmc_pmu *pmu);
	void (*usage)(const struct pmc_pmu *pmu, u64 resources, struct pmcmod_usage *usage);
	int (*enter)(const struct pmc_pmu *pmu, const struct pmc_reg *core);
	void (*leave)(const struct pmc_pmu *pmu, const struct pmc_reg *core);
	int (*hold_core)(struct pmcmod_core_hold *hold, const struct pmc_reg *fields);
	void (*release_core)(struct pmcmod_core_hold *hold);
	void (*save_idle)(struct pmcmod_idle_regs *idle);
	void (*restore_idle)(const struct pmcmod_idle_regs *idle);
	bool (*is_intact)(const struct pmc_pmu *pmu, const struct pmc_plan *plan);
	u64 (*lost)(const struct pmc_pmu *pmu, const struct pmc_plan *plan);
	bool (*perf_intruded)(const struct pmc_pmu *pmu, const struct pmc_plan *plan);
	bool (*kernel_may_zero)(const struct pmc_pmu *pmu);
	u64 (*owned_bits)(const struct pmc_pmu *pmu, const struct pmc_reg *reg, u64 counters);
	int (*get_reg)(const struct pmc_pmu *pmu, u32 id, u64 *value);
	int (*set_reg)(const struct pmc_pmu *pmu, u32 id, u64 value);
	int (*restore_reg)(const struct pmc_pmu *pmu, u32 id, u64 value);
	int (*get_count)(const struct pmc_pmu *pmu, unsigned int counter, u64 *value);
	int (*set_count)(const struct pmc_pmu *pmu, unsigned int counter, u64 value);
	void (*clear_overflow)(const struct pmc_pmu *pmu, u64 counters);
};

extern const struct pmcmod_hw pmcmod_hw;

static inline unsigned int pmcmod_hw_width(const struct pmc_pmu *pmu, unsigned int counter)
{
	return counter < PMCMOD_FIXED_BASE ? pmu->width : pmu->fixed_width;
}

static inline u64 pmcmod_hw_mask(const struct pmc_pmu *pmu, unsigned int counter)
{
	return GENMASK_ULL(pmcmod_hw_width(pmu, counter) - 1, 0);
}

static inline u32 pmcmod_hw_generation(void)
{
	return pmcmod_hw.generation ? pmcmod_hw.generation() : 0;
}

/* Whether a host backs these counters with its own, and can take them away unasked. */
static inline bool pmcmod_hw_host_shares(const struct pmc_pmu *pmu)
{
	return pmcmod_hw.always_counts && pmu->env != PMCMOD_ENV_METAL;
}

#endif /* PMCMOD_HW_H */
