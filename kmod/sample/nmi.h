/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sampling through our own NMI handler, on one x86 CPU. The session holds perf's
 * reservation. Its counters are kept out of every frame, and run only while its
 * scope does. All on that CPU with interrupts off, unless it says otherwise.
 */
#ifndef PMCMOD_SAMPLE_NMI_H
#define PMCMOD_SAMPLE_NMI_H

#include <linux/hrtimer.h>
#include <linux/irq_work.h>

#include "hw/x86_overflow.h"
#include "regs.h"
#include "sampler.h"

/**
 * struct pmcmod_nmi_event - one event's way to its next sample
 * @previous: the counter's value when it was last read or written
 * @left: the events from then until the sample is due; not above 0 if it is overdue
 * @period: what the next sample will stand for
 * @interval_ns: for an event that is sampled by frequency, the time to aim for; else 0
 * @began_ns: the sampler's active time when this period began
 */
struct pmcmod_nmi_event {
	u64 previous;
	s64 left;
	u64 period;
	u64 interval_ns;
	u64 began_ns;
};

/**
 * struct pmcmod_nmi_sampler - a sampler with counters of its own
 * @sampler: the part that both ways of sampling have
 * @handler_link: in the list that the CPU's NMI handler walks, while the counters are loaded
 * @set: what it samples, or NULL while nothing is loaded
 * @on: the counters are running, as the scope is
 * @throttled: the counters are disarmed, and the NMI handler leaves them alone
 * @nr_interrupts: those that the handler has served. A reader retries if this changes.
 * @since_ns: when the counters were switched on
 * @active_ns: the time for which they ran before that
 * @burst_ns: when the current burst of interrupts began
 * @entry_ns: what an interrupt costs outside our handler
 * @handler_ns: what it costs inside, as last measured
 * @pause_ns: how long the throttle is to last
 * @start_timer: starts @timer, which an NMI cannot do
 * @timer: ends the throttle
 * @events: in the order of the set
 * @overflow: the counters
 * @regs: what their registers held before
 * @error: the outcome of pmcmod_nmi_try(), for the CPU that asked for it
 */
struct pmcmod_nmi_sampler {
	struct pmcmod_sampler sampler;
	struct hlist_node handler_link;
	const struct pmcmod_set *set;
	bool on;
	bool throttled;
	u32 nr_interrupts;
	u64 since_ns;
	u64 active_ns;
	u64 burst_ns;
	u64 entry_ns;
	u64 handler_ns;
	u64 pause_ns;
	struct irq_work start_timer;
	struct hrtimer timer;
	struct pmcmod_nmi_event events[PMCMOD_MAX_SET_EVENTS];
	struct pmcmod_overflow overflow;
	struct pmcmod_regs regs;
	int error;
};

static inline struct pmcmod_nmi_sampler *pmcmod_nmi_sampler(struct pmcmod_sampler *sampler)
{
	return container_of(sampler, struct pmcmod_nmi_sampler, sampler);
}

/*
 * Registers the NMI handler, under the session lock. It stays until the module is unloaded,
 * because an NMI may still be in flight when a session ends.
 */
int pmcmod_nmi_register(void);

/*
 * Sees that an overflow of the instructions in @plan, on one free counter, arrives as
 * an NMI, and measures its cost. Returns -ETIMEDOUT if not, or the error of the load.
 */
int pmcmod_nmi_try(struct pmcmod_nmi_sampler *s, const struct pmc_plan *plan);

/* Loads the set's plan, whose resources must be free. */
int pmcmod_nmi_load(struct pmcmod_nmi_sampler *s, const struct pmcmod_set *set);
/* Does nothing if nothing is loaded. @s->start_timer may still be pending afterwards. */
void pmcmod_nmi_unload(struct pmcmod_nmi_sampler *s);

/* The operations of the same names in struct pmcmod_sampling_ops */
void pmcmod_nmi_scope_changed(struct pmcmod_sampler *sampler);
u64 pmcmod_nmi_read(struct pmcmod_sampler *sampler, struct pmcmod_sample_counts *counts);

#endif /* PMCMOD_SAMPLE_NMI_H */
