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
 * The test counts instructions, and an Intel host backs one such event with its own fixed
 * counter. So the test always includes our fixed counter for instructions. Otherwise the host
 * would back a general counter in that way, which would pass although no other event can use
 * it.
 */
#define PMCMOD_SELFTEST_FIXED_INSNS PMC_FIXED(0)

/* A plan for those of @counters that can be tried; false if there are none. Process context. */
bool pmcmod_selftest_plan(const struct pmc_pmu *pmu, u64 counters, struct pmc_plan *plan);

/*
 * Loads @plan, whose counters must be free, runs the loop and unloads the plan. Returns the
 * counters that fell short. On this CPU, with interrupts off.
 */
u64 pmcmod_selftest_run(struct pmcmod_regs *regs, const struct pmc_plan *plan);
/* Tests the loaded plan instead, but only those of its events that the loop is sure to cause. */
u64 pmcmod_selftest_loaded(const struct pmcmod_regs *regs);

#endif /* PMCMOD_SELFTEST_H */
