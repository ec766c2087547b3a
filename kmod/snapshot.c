// SPDX-License-Identifier: GPL-2.0
#include "scope/task_pool.h"
#include "smp.h"
#include "snapshot.h"

struct snapshot_call {
	struct pmcmod_session *session;
	struct pmcmod_snapshot *snapshot;
};

static void copy_counts(struct pmcmod_cpu *cpu, unsigned int number, void *arg)
{
	const struct snapshot_call *call = arg;
	struct pmcmod_cpu_snapshot *to = call->snapshot->cpus[number];
	struct pmcmod_session *session = call->session;
	const struct pmcmod_context *ctx = session->contexts[number];

	if (session->sampling) {
		to->sampled_ns = session->sampling->read(ctx->sampler, to->samples);
		to->enabled_ns = to->sampled_ns;
	} else {
		pmcmod_cpu_confirm(cpu, ctx);
		memcpy(to->totals, ctx->totals, session->config.totals_size);
		to->enabled_ns = ctx->enabled_ns;
	}
	to->seen = pmcmod_context_was_online(ctx, number);
	to->flags = ctx->flags | atomic_read(&session->flags);
	to->breaks = ctx->breaks;
}

static void copy_reg(struct pmcmod_cpu_snapshot *to, const struct pmc_pmu *pmu, u32 id)
{
	struct pmc_reg *reg = &to->regs[to->nr_regs];

	reg->id = id;
	if (!pmcmod_hw.get_reg(pmu, id, &reg->value))
		to->nr_regs++;
}

/* The frame to show the registers of: the loaded one, or else the first that holds the session. */
static const struct pmcmod_frame *frame_to_show(const struct pmcmod_turn *turn, u64 id)
{
	if (turn->frame && pmcmod_frame_find(turn->frame, id))
		return turn->frame;
	for (unsigned int i = 0; turn->schedule && i < turn->schedule->nr_frames; i++) {
		if (pmcmod_frame_find(turn->schedule->frames[i], id))
			return turn->schedule->frames[i];
	}
	return NULL;
}

static void copy_regs(struct pmcmod_cpu *cpu, unsigned int number, void *arg)
{
	const struct snapshot_call *call = arg;
	struct pmcmod_cpu_snapshot *to = call->snapshot->cpus[number];
	const struct pmcmod_session *session = call->session;
	const struct pmcmod_frame *frame = frame_to_show(&cpu->turn, session->id);
	const struct pmcmod_placement *placement;
	u64 others;

	if (cpu->halted || !frame || !session->running)
		return;
	placement = pmcmod_frame_find(frame, session->id);
	others = pmcmod_frame_others(frame, placement,
				     session->config.sets[placement->set].nr_events);
	for (unsigned int i = 0; i < frame->plan.nr_regs; i++) {
		if (!pmcmod_reg_selects(frame->plan.regs[i].id, others))
			copy_reg(to, cpu->turn.pmu, frame->plan.regs[i].id);
	}
	if (session->config.core.mask)
		copy_reg(to, cpu->turn.pmu, session->config.core.id);
}

static void close_turns(u8 *totals, const struct pmcmod_config *config)
{
	for (unsigned int i = 0; i < config->nr_sets; i++)
		pmcmod_totals_close_turn((void *)(totals + config->sets[i].totals_offset),
					 config->sets[i].nr_events);
}

/*
 * The flags for every thread's row. A thread may have run on any CPU, so it gets the flags of
 * all. The exception is the yielded flag, which each row records for itself.
 */
static u32 flags_for_threads(const struct pmcmod_snapshot *snapshot,
			     const struct pmcmod_config *config)
{
	unsigned int cpu;
	u32 flags = 0;

	for_each_cpu(cpu, config->cpus)
		flags |= snapshot->cpus[cpu]->flags;
	return flags & ~PMCMOD_COUNT_YIELDED;
}

/* The CPUs have just settled their windows, so the rows are up to date. */
static void copy_threads(struct pmcmod_snapshot *snapshot, const struct pmcmod_session *session)
{
	const struct pmcmod_config *config = &session->config;
	const u32 flags = flags_for_threads(snapshot, config);

	for (u32 i = 0; i < snapshot->nr_threads; i++) {
		struct pmcmod_thread *copy = pmcmod_snapshot_thread(snapshot, config, i);

		pmcmod_thread_copy(copy, pmcmod_pool_entry(session->tasks, i)->thread, config);
		copy->flags |= flags;
		close_turns(copy->totals, config);
		cond_resched();
	}
}

/* Returns the size of a snapshot. Unless @snapshot is NULL, it also sets the pointers in it. */
static size_t lay_out(struct pmcmod_snapshot *snapshot, const struct pmcmod_config *config,
		      u32 nr_threads)
{
	size_t size = struct_size(snapshot, cpus, nr_cpu_ids);
	unsigned int cpu;

	for_each_cpu(cpu, config->cpus) {
		if (snapshot)
			snapshot->cpus[cpu] = (void *)snapshot + size;
		size += struct_size(snapshot->cpus[cpu], totals, config->totals_size);
	}
	if (snapshot) {
		snapshot->threads = (void *)snapshot + size;
		snapshot->nr_threads = nr_threads;
	}
	return size + nr_threads * pmcmod_thread_size(config);
}

size_t pmcmod_snapshot_take(struct pmcmod_snapshot *snapshot, size_t room,
			    struct pmcmod_session *session, enum pmcmod_cmd command)
{
	const u32 nr_threads =
		command == PMCMOD_CMD_THREADS_GET ? pmcmod_pool_size(session->tasks) : 0;
	const struct pmcmod_config *config = &session->config;
	const size_t size = lay_out(NULL, config, nr_threads);
	struct snapshot_call call = { session, snapshot };
	unsigned int cpu;

	lockdep_assert_held(&pmcmod_session_lock);
	if (size > room)
		return size;
	lay_out(snapshot, config, nr_threads);
	snapshot->running = session->running;
	snapshot->resets = session->resets;
	snapshot->stops = session->stops;
	pmcmod_smp_call(config->cpus, command == PMCMOD_CMD_REGS_GET ? copy_regs : copy_counts,
			&call);
	for_each_cpu(cpu, config->cpus)
		close_turns(snapshot->cpus[cpu]->totals, config);
	if (command == PMCMOD_CMD_COUNTS_GET && session->sampling && session->sampling->complete)
		session->sampling->complete(session, snapshot);
	copy_threads(snapshot, session);
	return 0;
}
