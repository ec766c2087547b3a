/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One CPU's counters, shared by the contexts of all its sessions: which frame is
 * loaded, the checks that it still is, and the timer that makes them.
 *
 * Every function here that takes a struct pmcmod_cpu needs interrupts off. It runs
 * on that CPU or, for an offline one, under the session and hotplug locks.
 */
#ifndef PMCMOD_CPU_H
#define PMCMOD_CPU_H

#include <linux/hrtimer.h>
#include <linux/percpu.h>
#include <linux/timer.h>

#include "context.h"
#include "rotation.h"
#include "sample/sampler.h"

/**
 * struct pmcmod_cpu - the state of one CPU
 * @task_contexts: those that count the running task as such; the scopes keep this list
 * @cgroup_contexts: likewise, those that count it for its cgroup
 * @cgroup: the cgroup for which that list was made; only ever compared
 * @task: the task for which both were made; likewise
 * @counted: some context has counted since the last tick
 * @ticking: @timer is running. It stops once nothing has counted for a whole tick.
 * @halted: the CPU is offline or the machine asleep, so the registers are not to be touched
 * @replan: the schedule no longer suits the counters or the sessions
 * @turn: what is on the counters
 * @unchecked: the contexts that are counting, or have a window to settle
 * @contexts: those of all running sessions
 * @samplers: those of the running sessions that sample
 * @rotation: the order and length of the turns
 * @next_selftest: in jiffies, when a counter that hardly gains may be tested again
 * @timer: checks the registers and rotates the frames
 * @preset_timer: while @timer is stopped, keeps the counters from wrapping. It is
 *                deferrable, so it never wakes an idle CPU.
 * @regs: the registers
 * @busy: the resources that others had when last looked at. This and the rest are
 *        touched under the session lock only.
 * @failed: the counters that failed their last test
 * @next_schedule: on its way in or out
 * @error: why some frame of @next_schedule cannot be loaded, or 0
 * @failed_reg: for -EIO, the register that did not take its value
 */
struct pmcmod_cpu {
	struct pmcmod_context *task_contexts;
	struct pmcmod_context *cgroup_contexts;
	const struct cgroup *cgroup;
	const struct task_struct *task;
	bool counted;
	bool ticking;
	bool halted;
	bool replan;
	struct pmcmod_turn turn;
	struct list_head unchecked;
	struct list_head contexts;
	struct list_head samplers;
	struct pmcmod_rotation rotation;
	unsigned long next_selftest;
	struct hrtimer timer;
	struct timer_list preset_timer;
	struct pmcmod_regs regs;

	u64 busy;
	u64 failed;
	struct pmcmod_schedule *next_schedule;
	int error;
	u32 failed_reg;
};

DECLARE_PER_CPU(struct pmcmod_cpu, pmcmod_cpus);

/* A CPU whose replan member is set calls @request_replan, from its timer. */
void pmcmod_cpus_init(void (*request_replan)(void));
void pmcmod_cpus_exit(void);

/* Settles every window. A frame that has been lost is loaded again if it can be. */
void pmcmod_cpu_check(struct pmcmod_cpu *cpu);
/* Checks the registers before @ctx's totals are read. In a guest, it also tests the counters. */
void pmcmod_cpu_confirm(struct pmcmod_cpu *cpu, const struct pmcmod_context *ctx);

/*
 * A pause unloads the frame, so that the caller can use the registers until it unpauses the
 * CPU. No time is counted meanwhile. Pauses do not nest.
 */
void pmcmod_cpu_pause(struct pmcmod_cpu *cpu);
void pmcmod_cpu_unpause(struct pmcmod_cpu *cpu);

/* Loads each frame of @cpu->next_schedule that holds @session, and sets @cpu->error. */
void pmcmod_cpu_try_schedule(struct pmcmod_cpu *cpu, const struct pmcmod_session *session);
/* Exchanges the schedule with @cpu->next_schedule. @starting joins with it, unless NULL. */
void pmcmod_cpu_install(struct pmcmod_cpu *cpu, struct pmcmod_context *starting);
void pmcmod_cpu_stop(struct pmcmod_cpu *cpu, struct pmcmod_context *ctx);
void pmcmod_cpu_reset(struct pmcmod_cpu *cpu, struct pmcmod_context *ctx);

/* A sampler that needs counters of its own is added while the CPU is paused. */
void pmcmod_cpu_add_sampler(struct pmcmod_cpu *cpu, struct pmcmod_sampler *sampler);
void pmcmod_cpu_remove_sampler(struct pmcmod_cpu *cpu, struct pmcmod_sampler *sampler);

/*
 * Halting gives the registers back before the CPU goes offline or the machine sleeps, and
 * resuming programs them again. Each does nothing if the CPU is in that state already.
 */
void pmcmod_cpu_halt(struct pmcmod_cpu *cpu);
void pmcmod_cpu_resume(struct pmcmod_cpu *cpu);

/* The slow path of pmcmod_cpu_begin(), for the first context to count since the last tick. */
void pmcmod_cpu_wake(struct pmcmod_cpu *cpu);

static __always_inline void pmcmod_cpu_begin(struct pmcmod_cpu *cpu, struct pmcmod_context *ctx)
{
	if (unlikely(!cpu->counted))
		pmcmod_cpu_wake(cpu);
	if (unlikely(list_empty(&ctx->unchecked)))
		list_add(&ctx->unchecked, &cpu->unchecked);
	pmcmod_context_begin(ctx, &cpu->turn, NULL);
}

static __always_inline void pmcmod_cpu_notify_sampler(const struct pmcmod_context *ctx)
{
	if (ctx->sampler && ctx->session->sampling->scope_changed)
		ctx->session->sampling->scope_changed(ctx->sampler);
}

/*
 * The hot path of a task switch: pmcmod_cpu_enter() before a task in @ctx's scope runs, and
 * pmcmod_cpu_leave() afterwards. They only read counters, unless the timer has stopped, the
 * session keeps a row for each thread, or it samples.
 */
static __always_inline void pmcmod_cpu_enter(struct pmcmod_cpu *cpu, struct pmcmod_context *ctx,
					     struct pmcmod_record *record,
					     struct pmcmod_thread *thread)
{
	ctx->record = record;
	ctx->thread = thread;
	ctx->in_scope = true;
	if (likely(ctx->enabled))
		pmcmod_cpu_begin(cpu, ctx);
	else if (record)
		pmcmod_context_halt_record(ctx);
	else if (unlikely(cpu->halted))
		pmcmod_context_note_missed(ctx);
	else
		pmcmod_cpu_notify_sampler(ctx);
}

/* *@checked begins as false, and lets the contexts that leave together share one check. */
static __always_inline void pmcmod_cpu_leave(struct pmcmod_cpu *cpu, struct pmcmod_context *ctx,
					     bool *checked)
{
	/* Check now, since a window that is dropped later cannot be taken out of the row. */
	if (unlikely(ctx->thread)) {
		if (ctx->enabled && !*checked)
			pmcmod_cpu_check(cpu);
		/* When another CPU cleans up after an offline one, current is a stranger. */
		else if (!ctx->enabled && cpu == this_cpu_ptr(&pmcmod_cpus))
			pmcmod_context_name_thread(ctx);
		*checked |= ctx->enabled;
	} else if (likely(ctx->enabled)) {
		pmcmod_context_update(ctx, &cpu->turn, NULL);
	}
	/* The session may be gone by the time that the thread runs again. */
	if (ctx->record)
		pmcmod_record_forbid_direct(ctx->record);
	ctx->record = NULL;
	ctx->thread = NULL;
	ctx->in_scope = false;
	pmcmod_cpu_notify_sampler(ctx);
}

#endif /* PMCMOD_CPU_H */
