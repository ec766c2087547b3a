/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Counting on one CPU. The counters run free, and their differences are folded
 * into 64-bit totals by a timer, at reads and at a counted task's switches.
 *
 * While a CPU is online only it touches its state, with interrupts off. The
 * functions here that take a struct pmcmod_cpu must be called that way, or for
 * an offline CPU under the hotplug lock.
 */
#ifndef PMCMOD_CPU_H
#define PMCMOD_CPU_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>

#include "bank.h"
#include "work.h"

struct pmcmod_tally {
	u64 running_ns;
	u64 values[PMCMOD_MAX_SET_EVENTS];
	u32 flags;   /* enum pmcmod_count_flag, for all the events */
	u32 wrapped; /* events that may have, a bit each */
};

/**
 * struct pmcmod_totals - one set's counts on one CPU
 * @live: up to the last fold
 * @checked: up to the last time that the registers were seen to be ours
 */
struct pmcmod_totals {
	struct pmcmod_tally live;
	struct pmcmod_tally checked;
};

/* One CPU's part of a struct pmcmod_snapshot */
struct pmcmod_cpu_snapshot {
	bool seen;
	u32 flags;
	u32 breaks;
	u64 enabled_ns;
	unsigned int nr_regs;
	struct pmc_reg regs[PMC_MAX_REGS + 1];
	struct pmcmod_tally sets[];
};

/**
 * struct pmcmod_cpu - a session's state on one CPU
 * @work: the session's orders
 * @set: the set that is counting, or NULL if this CPU is not
 * @tally: where @set's counts go
 * @record: the running thread's own totals, if it has any
 * @counted: whether what runs now is to be counted
 * @seen: whether the CPU has been online during the session
 * @flags: enum pmcmod_count_flag, until the next reset
 * @breaks: rises as each gap begins, and again as it ends
 * @stamp: when the counters read @base
 * @base: their values at the last fold
 * @turn: the index of @set; work->nr_sets if there is no set for this core type
 * @turn_began: @tally's running time when the turn began
 * @error: why the last start failed, or 0
 * @timer: folds, checks and rotates
 * @bank: the registers
 * @cpu: its number
 * @totals: for each value of @turn
 */
struct pmcmod_cpu {
	struct pmcmod_work *work;
	const struct pmcmod_set *set;
	struct pmcmod_tally *tally;
	struct pmcmod_record *record;
	bool counted;
	bool seen;
	u32 flags;
	u32 breaks;
	u64 stamp;
	u64 base[PMCMOD_MAX_SET_EVENTS];
	unsigned int turn;
	u64 turn_began;
	int error;
	struct hrtimer timer;
	struct pmcmod_bank bank;
	unsigned int cpu;
	struct pmcmod_totals totals[];
};

/* Set for a session's whole life; changed under the session and hotplug locks. */
DECLARE_PER_CPU(struct pmcmod_cpu *, pmcmod_cpus);

struct pmcmod_cpu *pmcmod_cpu_alloc(struct pmcmod_work *work, unsigned int cpu);

/* Leaves the outcome in @c->error. */
void pmcmod_cpu_start(struct pmcmod_cpu *c);
/* Starts again after a gap, which it flags. */
void pmcmod_cpu_resume(struct pmcmod_cpu *c);
void pmcmod_cpu_stop(struct pmcmod_cpu *c);
void pmcmod_cpu_reset(struct pmcmod_cpu *c);
void pmcmod_cpu_check(struct pmcmod_cpu *c);
void pmcmod_cpu_snapshot(struct pmcmod_cpu *c, struct pmcmod_cpu_snapshot *to);
void pmcmod_cpu_snapshot_regs(struct pmcmod_cpu *c, struct pmcmod_cpu_snapshot *to);
void pmcmod_cpu_switch(struct pmcmod_cpu *c, bool counted, struct pmcmod_record *record);

int pmcmod_cpu_online(unsigned int cpu);
int pmcmod_cpu_offline(unsigned int cpu);

#endif /* PMCMOD_CPU_H */
