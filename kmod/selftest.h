/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A hypervisor can accept every write to a counter that never counts. KVM does
 * when the host has none to spare, and which ones stop then depends on how many
 * are on. Reading registers back shows nothing, so the counters count a loop of
 * known length, all together.
 */
#ifndef PMCMOD_SELFTEST_H
#define PMCMOD_SELFTEST_H

#include "regs.h"

/*
 * The test counts instructions, and an Intel host backs one such event with its fixed counter.
 * Ours must take that one, or a general counter would pass that no other event can use.
 */
#define PMCMOD_SELFTEST_FIXED_INSNS PMC_FIXED(0)

/* A plan for those of @counters that can be tried; false if there are none. Process context. */
bool pmcmod_selftest_plan(const struct pmc_pmu *pmu, u64 counters, struct pmc_plan *plan);

/*
 * The rest act on this CPU, with interrupts off, and return the counters that
 * fell short. This one loads @plan, whose counters must be free, and unloads it.
 */
u64 pmcmod_selftest_run(struct pmcmod_regs *regs, const struct pmc_plan *plan);
/* Tries the events that are loaded, as far as the loop is sure to cause them. */
u64 pmcmod_selftest_loaded(const struct pmcmod_regs *regs);

#endif /* PMCMOD_SELFTEST_H */
