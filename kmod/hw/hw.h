/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What each architecture provides: the only code that touches a register.
 * Unless it says otherwise, a function acts on this CPU with interrupts off.
 */
#ifndef PMCMOD_HW_H
#define PMCMOD_HW_H

#include <linux/mm_types.h>

#include "../refusal.h"

#if defined(CONFIG_X86_64)
#include "x86.h"
#elif defined(CONFIG_PPC_BOOK3S_64)
#include "power.h"
#else
#error "pmcmod runs on x86-64 and 64-bit POWER only"
#endif

/*
 * The architecture's header supplies, inline:
 *
 * PMCMOD_HW_FOLD_NS       how often the counters must be read
 * pmcmod_hw_read(index)   a counter's value, quickly; it must be known to exist
 * pmcmod_hw_index(n)      that index, for counter n
 * pmcmod_hw_spin(loops)   retires PMCMOD_HW_SPIN_INSNS instructions a loop
 */

/* Once, before all else. Sleeps. */
void pmcmod_hw_init(void);
/* Safe while perf is counting. */
void pmcmod_hw_describe(struct pmc_pmu *pmu);
/* Brings up to date what can change after that. Any context. */
void pmcmod_hw_refresh(struct pmc_pmu *pmu);
/* Whether @plan still means what it meant when it was made. */
bool pmcmod_hw_plan_is_valid(const struct pmc_pmu *pmu, const struct pmc_plan *plan);

/* Machine-wide and not nested. These sleep, and take the hotplug lock themselves. */
int pmcmod_hw_claim(const struct pmc_pmu *pmu, struct pmcmod_refusal *refusal);
void pmcmod_hw_release(const struct pmc_pmu *pmu);

/* Those of @counters that are switched on, by whomever. */
u64 pmcmod_hw_in_use(const struct pmc_pmu *pmu, u64 counters);
/* Whether perf counts here now, which it can where the claim does not bar it. */
bool pmcmod_hw_perf_active(const struct pmc_pmu *pmu);

/* Bracket all use of this CPU. @core is the state shared with its siblings. */
int pmcmod_hw_enter(const struct pmc_pmu *pmu, const struct pmc_reg *core);
void pmcmod_hw_leave(const struct pmc_pmu *pmu, const struct pmc_reg *core);
/* In between: whether a hypervisor still knows to keep the counters across its own work. */
bool pmcmod_hw_is_kept(void);

/* These survive a register that is not there. */
int pmcmod_hw_get_reg(const struct pmc_pmu *pmu, u32 id, u64 *value);
int pmcmod_hw_set_reg(const struct pmc_pmu *pmu, u32 id, u64 value);
int pmcmod_hw_get_count(const struct pmc_pmu *pmu, unsigned int counter, u64 *value);
int pmcmod_hw_set_count(const struct pmc_pmu *pmu, unsigned int counter, u64 value);
/* Forgets that @counters have wrapped, which perf's next interrupt would take for news. */
void pmcmod_hw_clear_overflow(const struct pmc_pmu *pmu, u64 counters);
/* The value to start @counter from. */
u64 pmcmod_hw_preset(const struct pmc_pmu *pmu, unsigned int counter);

/* Let the threads of @mm read counters in user mode, and stop that. Any context. */
void pmcmod_hw_grant(struct mm_struct *mm);
void pmcmod_hw_revoke(struct mm_struct *mm);
/*
 * Readies @cpus after the claim and before the first count. @mm holds a grant,
 * or is NULL; returns whether that grant works. Sleeps, under the hotplug lock.
 */
bool pmcmod_hw_prepare(const struct cpumask *cpus, struct mm_struct *mm);

static inline unsigned int pmcmod_hw_width(const struct pmc_pmu *pmu, unsigned int counter)
{
	return counter < PMCMOD_FIXED_BASE ? pmu->width : pmu->fixed_width;
}

#endif /* PMCMOD_HW_H */
