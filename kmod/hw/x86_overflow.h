/* SPDX-License-Identifier: GPL-2.0 */
/* x86 counters that interrupt when they overflow. All on their CPU, with interrupts off. */
#ifndef PMCMOD_HW_X86_OVERFLOW_H
#define PMCMOD_HW_X86_OVERFLOW_H

#include "hw.h"

/**
 * struct pmcmod_overflow_counter - what it takes to arm one counter
 * @mask: its width
 * @least: the fewest events after which it can be made to overflow
 * @most: the most
 * @step_mask: the low bits that must be 0 in that number, because of an erratum
 * @index: for pmcmod_hw_read()
 * @msr: the address of its value
 * @upper_msr: for an AMD pair, the address of the upper half; else 0
 */
struct pmcmod_overflow_counter {
	u64 mask;
	u64 least;
	u64 most;
	u64 step_mask;
	u32 index;
	u32 msr;
	u32 upper_msr;
};

/**
 * struct pmcmod_overflow - a set of counters that interrupt
 * @pmu: the CPU's type
 * @counting: the plan with the interrupt bits set, in which the counters are on
 * @idle: the plan to load. The counters may interrupt, but are switched off.
 * @acknowledge_msr: takes the counters whose overflow has been seen; or 0
 * @acknowledge_bits: those counters
 * @counters: for each slot
 */
struct pmcmod_overflow {
	const struct pmc_pmu *pmu;
	struct pmc_plan counting;
	struct pmc_plan idle;
	u32 acknowledge_msr;
	u64 acknowledge_bits;
	struct pmcmod_overflow_counter counters[PMCMOD_MAX_SET_EVENTS];
};

/* Prepares @overflow for the counters of @plan. It touches no register. */
void pmcmod_overflow_init(struct pmcmod_overflow *overflow, const struct pmc_pmu *pmu,
			  const struct pmc_plan *plan);
/*
 * Switches the counters on or off. The NMI handler must not call this, because the fixed
 * counters' control register is read and written back.
 */
void pmcmod_overflow_switch(const struct pmcmod_overflow *overflow, bool on);
bool pmcmod_overflow_is_intact(const struct pmcmod_overflow *overflow, bool on);
/* Has overflows arrive as NMIs. Intel masks them again with each one. */
void pmcmod_overflow_unmask(void);

static inline void pmcmod_overflow_acknowledge(const struct pmcmod_overflow *overflow)
{
	if (overflow->acknowledge_msr)
		pmcmod_x86_wrmsr(overflow->acknowledge_msr, overflow->acknowledge_bits);
}

/* Whether a counter that was armed, and now reads @value, has overflowed since. */
static inline bool pmcmod_overflow_happened(const struct pmcmod_overflow_counter *counter,
					    u64 value)
{
	return (value & counter->mask) <= counter->mask / 2;
}

/* Has the counter overflow after about @events. Returns the value that it was given. */
static inline u64 pmcmod_overflow_arm(const struct pmcmod_overflow_counter *counter, u64 events)
{
	const u64 value = -(clamp(events, counter->least, counter->most) & ~counter->step_mask);

	pmcmod_x86_wrmsr(counter->msr, value & counter->mask);
	if (counter->upper_msr)
		pmcmod_x86_wrmsr(counter->upper_msr, U16_MAX);
	return value & counter->mask;
}

/* Has the counter count on from 0, from where it will not overflow for hours. */
static inline void pmcmod_overflow_disarm(const struct pmcmod_overflow_counter *counter)
{
	pmcmod_x86_wrmsr(counter->msr, 0);
	if (counter->upper_msr)
		pmcmod_x86_wrmsr(counter->upper_msr, 0);
}

#endif /* PMCMOD_HW_X86_OVERFLOW_H */
