/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One session on one CPU. The counters run free and serve many sessions, so a
 * context notes their values as its scope begins to run, and takes differences.
 *
 * Those go into a window first. Only when the CPU has seen that the registers
 * were ours all along does the window join the totals; otherwise it is dropped.
 *
 * While a CPU is online only it touches its contexts, with interrupts off. Those
 * of an offline CPU are touched under the session and hotplug locks.
 */
#ifndef PMCMOD_CONTEXT_H
#define PMCMOD_CONTEXT_H

#include <linux/sched/clock.h>

#include "regs.h"
#include "schedule.h"
#include "thread.h"

/**
 * struct pmcmod_turn - what a CPU has on its counters, as its contexts need to know it
 * @load: differs after each write to the registers; never 0
 * @id: differs between turns, also those of other CPUs
 * @schedule: or NULL
 * @frame: the one that is loaded, or NULL
 * @pmu: the CPU's core type
 * @pmu_index: the index of that
 * @safe_ns: no event of @frame can wrap its counter in less time than this
 * @obstacle: why no frame is loaded
 * @blocked: perf has counters that some frame needs
 */
struct pmcmod_turn {
	u64 load;
	u64 id;
	struct pmcmod_schedule *schedule;
	const struct pmcmod_frame *frame;
	const struct pmc_pmu *pmu;
	unsigned int pmu_index;
	u64 safe_ns;
	enum pmcmod_loss obstacle;
	bool blocked;
};

/* One reading of the clocks and of the frame's slots, which serves all contexts of a CPU */
struct pmcmod_reading {
	u64 cpu_ns;
	u64 task_ns;
	u64 run_stamp;
	const u64 *counts;
};

/* Where one event of a context is in the frame, and the counter's value when last read */
struct pmcmod_binding {
	u64 base;
	u64 mask;
	u32 index;
	u32 slot;
};

/**
 * struct pmcmod_context - a session's state on one CPU
 * @session: its owner
 * @next_in_scope: in one of the CPU's lists of contexts that count the running task
 * @unchecked: in the CPU's list of contexts that count, or have a window to settle
 * @link: in the CPU's list of the contexts of running sessions
 * @record: the running thread's record, if it measures itself
 * @thread: the running thread's row, in a per-thread session
 * @sampler: its state in a sampling session, whose contexts count nothing themselves
 * @in_scope: what runs now is the session's to count
 * @enabled: the session counts here. It is counting while this and @in_scope hold.
 * @per_task: from the configuration, for the hot path
 * @has_window: it has counted since the last check
 * @untested: it has counted since the counters were last tested
 * @seen: the CPU was online when the session was made, or while it ran
 * @nr_offlinings: how often the CPU had gone offline before the session was made
 * @flags: enum pmcmod_count_flag, until the next reset
 * @breaks: rises as each gap begins or ends, and with each window that is lost
 * @load: the turn's load for which the next four fields and @bindings are valid
 * @set: the index of the set that is on the counters
 * @nr_events: that set's, or 0 if there is none
 * @unconfirmed: those of its events whose counts are flagged unconfirmed, a bit each
 * @safe_ns: as in the turn
 * @stamp: when the counters were last read
 * @run_stamp: that moment, by pmcmod_hw_run_stamp()
 * @window_ns: the window's part of the time enabled
 * @enabled_ns: the time for which the scope ran, on the counters or not
 * @bindings: for each event of @set
 * @window: what @set has counted since the last check
 * @totals: those of each set, at the set's totals_offset
 */
struct pmcmod_context {
	struct pmcmod_session *session;
	struct pmcmod_context *next_in_scope;
	struct list_head unchecked;
	struct list_head link;
	struct pmcmod_record *record;
	struct pmcmod_thread *thread;
	struct pmcmod_sampler *sampler;
	bool in_scope;
	bool enabled;
	bool per_task;
	bool has_window;
	bool untested;
	bool seen;
	u32 nr_offlinings;
	u32 flags;
	u32 breaks;
	u64 load;
	unsigned int set;
	unsigned int nr_events;
	u32 unconfirmed;
	u64 safe_ns;
	u64 stamp;
	u64 run_stamp;
	u64 window_ns;
	u64 enabled_ns;
	struct pmcmod_binding bindings[PMCMOD_MAX_SET_EVENTS];
	struct pmcmod_window window;
	u8 totals[] __aligned(sizeof(u64));
};

/* The counters into which some CPU's events leak from a sibling thread */
extern u64 pmcmod_leaking_counters;

struct pmcmod_context *pmcmod_context_alloc(struct pmcmod_session *session, unsigned int cpu);
/* Notes that this CPU is going offline, for pmcmod_context_was_online(). */
void pmcmod_contexts_note_offlining(void);
/* Whether @cpu has been online during @ctx's session, if only while that was stopped. */
bool pmcmod_context_was_online(const struct pmcmod_context *ctx, unsigned int cpu);
void pmcmod_context_flag(struct pmcmod_context *ctx, u32 flags);
/* Adds the window to the totals, or drops it after @loss. A clobbered context is disabled. */
void pmcmod_context_settle(struct pmcmod_context *ctx, const struct pmcmod_turn *turn,
			   enum pmcmod_loss loss);
/* Ends the context's counting on this CPU. Its window must have been settled. */
void pmcmod_context_disable(struct pmcmod_context *ctx);

/* Zeroes the context's totals and flags. Its window must have been settled. */
void pmcmod_context_reset(struct pmcmod_context *ctx);

/* Keeps the name in the running thread's row up to date while it is not counted. */
void pmcmod_context_name_thread(const struct pmcmod_context *ctx);
/* Marks the running thread's record as not counting, so that it reads no counter directly. */
void pmcmod_context_halt_record(struct pmcmod_context *ctx);
/* Flags the counts as interrupted, because a task in scope runs on a CPU that is halted. */
void pmcmod_context_note_missed(struct pmcmod_context *ctx);
/* A copy of the record, whose totals are those of the last update. */
void pmcmod_context_copy_record(const struct pmcmod_context *ctx, struct pmcmod_record *copy);

/* The slow paths of the functions below */
void pmcmod_context_bind(struct pmcmod_context *ctx, const struct pmcmod_turn *turn);
void pmcmod_context_note_late(struct pmcmod_context *ctx, const struct pmcmod_turn *turn,
			      u64 elapsed_ns);
void pmcmod_context_lower_bases(struct pmcmod_context *ctx);
void pmcmod_context_raise_bases(const struct pmcmod_context *ctx, struct pmcmod_record *record);

static __always_inline void pmcmod_record_forbid_direct(struct pmcmod_record *record)
{
	record->nr_direct = 0;
	record->nr_unwrapped = 0;
}

/*
 * The time on the clock that @ctx uses. A task's time is a sum of busy spans, each on one CPU,
 * so sched_clock() is enough. local_clock() costs more, because it corrects for idle states
 * and for drift between CPUs.
 */
static __always_inline u64 pmcmod_context_clock(const struct pmcmod_context *ctx,
						const struct pmcmod_reading *reading)
{
	if (!reading)
		return ctx->per_task ? sched_clock() : local_clock();
	return ctx->per_task ? reading->task_ns : reading->cpu_ns;
}

static __always_inline u64 pmcmod_binding_read(const struct pmcmod_binding *binding,
					       const struct pmcmod_reading *reading)
{
	return reading ? reading->counts[binding->slot] : pmcmod_hw_read(binding->index);
}

/*
 * Begins to count, from @reading. Without one it reads the counters itself, and
 * does that last, so that as little of our own work as possible is counted.
 */
static __always_inline void pmcmod_context_begin(struct pmcmod_context *ctx,
						 const struct pmcmod_turn *turn,
						 const struct pmcmod_reading *reading)
{
	struct pmcmod_record *record = ctx->record;
	struct pmcmod_binding *binding, *end;

	if (unlikely(ctx->load != turn->load))
		pmcmod_context_bind(ctx, turn);
	end = ctx->bindings + ctx->nr_events;
	ctx->stamp = pmcmod_context_clock(ctx, reading);
	ctx->run_stamp = reading ? reading->run_stamp : pmcmod_hw_run_stamp();
	for (binding = ctx->bindings; binding != end; binding++)
		binding->base = pmcmod_binding_read(binding, reading);
	if (!record)
		return;
	if (unlikely(!ctx->nr_events)) {
		pmcmod_context_halt_record(ctx);
		return;
	}

	for (unsigned int i = 0; i < ctx->nr_events; i++) {
		record->events[i].base = ctx->bindings[i].base;
		record->events[i].mask = ctx->bindings[i].mask;
		record->events[i].index = ctx->bindings[i].index;
	}
	record->nr_direct = ctx->session->direct ? ctx->nr_events : 0;
	if (PMCMOD_HW_NEVER_WRAPS)
		record->nr_unwrapped = record->nr_direct;
	record->flags |= atomic_read(&ctx->session->seen_flags);
	record->seq++;
	if (PMCMOD_HW_MAX_REWIND)
		pmcmod_context_lower_bases(ctx);
}

/* Adds what has been counted since the last begin or update to the window, and to the record. */
static __always_inline void pmcmod_context_update(struct pmcmod_context *ctx,
						  const struct pmcmod_turn *turn,
						  const struct pmcmod_reading *reading)
{
	struct pmcmod_record *record = ctx->record;
	const unsigned int nr = ctx->nr_events;
	u64 elapsed;

	if (PMCMOD_HW_MAX_REWIND && record)
		pmcmod_context_raise_bases(ctx, record);
	for (unsigned int i = 0; i < nr; i++) {
		struct pmcmod_binding *binding = &ctx->bindings[i];
		const u64 now = pmcmod_binding_read(binding, reading);
		const u64 gain =
			pmcmod_gain(now, binding->base, binding->mask, PMCMOD_HW_MAX_REWIND);

		/* After a step back the base stays, so that the same events are not gained twice. */
		if (!PMCMOD_HW_MAX_REWIND || gain)
			binding->base = now;
		ctx->window.values[i] += gain;
		if (record) {
			record->events[i].total += gain;
			record->events[i].base = binding->base;
		}
	}

	elapsed = pmcmod_context_clock(ctx, reading) - ctx->stamp;
	if (unlikely(elapsed > ctx->safe_ns))
		pmcmod_context_note_late(ctx, turn, elapsed);
	ctx->stamp += elapsed;
	if (reading)
		ctx->run_stamp = reading->run_stamp;
	ctx->window_ns += elapsed;
	ctx->has_window = true;
	if (record) {
		record->running_ns += elapsed;
		record->seq++;
	}
}

#endif /* PMCMOD_CONTEXT_H */
