// SPDX-License-Identifier: GPL-2.0
#include <linux/percpu.h>
#include <linux/slab.h>

#include "context.h"

u64 pmcmod_leaking_counters;

/*
 * How often each CPU has gone offline. A context compares this with its own copy, because
 * hotplug takes no session lock and so cannot reach the contexts of a stopped session.
 */
static DEFINE_PER_CPU(u32, nr_offlinings);

struct pmcmod_context *pmcmod_context_alloc(struct pmcmod_session *session, unsigned int cpu)
{
	struct pmcmod_context *ctx;

	ctx = kvzalloc_node(struct_size(ctx, totals, session->config.totals_size), PMCMOD_GFP_BULK,
			    cpu_to_node(cpu));
	if (!ctx)
		return NULL;
	ctx->session = session;
	INIT_LIST_HEAD(&ctx->unchecked);
	ctx->per_task = pmcmod_config_per_task(&session->config);
	ctx->in_scope = !ctx->per_task;
	ctx->nr_offlinings = READ_ONCE(per_cpu(nr_offlinings, cpu));
	ctx->seen = cpu_online(cpu);
	return ctx;
}

void pmcmod_contexts_note_offlining(void)
{
	this_cpu_inc(nr_offlinings);
}

bool pmcmod_context_was_online(const struct pmcmod_context *ctx, unsigned int cpu)
{
	return READ_ONCE(ctx->seen) || cpu_online(cpu) ||
	       READ_ONCE(per_cpu(nr_offlinings, cpu)) != ctx->nr_offlinings;
}

void pmcmod_context_flag(struct pmcmod_context *ctx, u32 flags)
{
	ctx->flags |= flags;
	atomic_or(flags, &ctx->session->seen_flags);
}

static const struct pmc_slot *slot_of(const struct pmcmod_context *ctx,
				      const struct pmcmod_turn *turn, unsigned int event)
{
	return &turn->frame->plan.slots[ctx->bindings[event].slot];
}

/*
 * Finds the slots of the session's events in the loaded frame. This is put off until the
 * context begins to count, because most contexts do not count during a given turn.
 */
void pmcmod_context_bind(struct pmcmod_context *ctx, const struct pmcmod_turn *turn)
{
	const struct pmcmod_placement *placement = NULL;
	struct pmcmod_session *session = ctx->session;

	ctx->load = turn->load;
	ctx->nr_events = 0;
	ctx->unconfirmed = 0;
	ctx->safe_ns = U64_MAX;
	if (turn->frame)
		placement = pmcmod_frame_find(turn->frame, session->id);
	if (!placement)
		return;

	ctx->set = placement->set;
	ctx->nr_events = session->config.sets[ctx->set].nr_events;
	ctx->safe_ns = turn->safe_ns;
	for (unsigned int i = 0; i < ctx->nr_events; i++) {
		const struct pmc_slot *slot = &turn->frame->plan.slots[placement->slots[i]];

		ctx->bindings[i].slot = placement->slots[i];
		ctx->bindings[i].index = pmcmod_hw_index(slot->counter);
		ctx->bindings[i].mask = pmcmod_hw_mask(turn->pmu, slot->counter);
		if (pmcmod_slot_is_unconfirmed(slot))
			ctx->unconfirmed |= BIT(i);
	}
	/* A thread reads its record without a check, so these flags must reach it beforehand. */
	if (ctx->unconfirmed)
		atomic_or(PMCMOD_COUNT_UNCONFIRMED, &session->seen_flags);
	if (turn->frame->tier == PMCMOD_TIER_FAILED)
		atomic_or(PMCMOD_COUNT_UNDERCOUNTING, &session->seen_flags);
}

void pmcmod_context_note_late(struct pmcmod_context *ctx, const struct pmcmod_turn *turn,
			      u64 elapsed_ns)
{
	const u64 ran_ns = pmcmod_hw_run_ns(ctx->run_stamp, elapsed_ns);

	for (unsigned int i = 0; i < ctx->nr_events; i++) {
		if (ran_ns <= div_u64(ctx->bindings[i].mask, slot_of(ctx, turn, i)->max_rate))
			continue;
		ctx->window.wrapped |= BIT(i);
		if (ctx->record)
			ctx->record->flags |= PMCMOD_COUNT_MAY_HAVE_WRAPPED;
	}
}

/*
 * Programs built with the first pmcctl.h take a counter that has stepped below its
 * base for one that has gained almost 2^32. Lowering a record's base and total
 * alike changes no reading, and lets them take a step back for what it is.
 */
void pmcmod_context_lower_bases(struct pmcmod_context *ctx)
{
	struct pmcmod_record *record = ctx->record;

	for (unsigned int i = 0; i < record->nr_direct; i++) {
		struct pmcmod_record_event *event = &record->events[i];
		const u64 slack = min_t(u64, event->total, PMCMOD_HW_MAX_REWIND);

		event->total -= slack;
		event->base = (event->base - slack) & event->mask;
	}
}

/* Undoes pmcmod_context_lower_bases() in the record or a copy. A second call does nothing. */
void pmcmod_context_raise_bases(const struct pmcmod_context *ctx, struct pmcmod_record *record)
{
	for (unsigned int i = 0; i < record->nr_direct; i++) {
		struct pmcmod_record_event *event = &record->events[i];

		event->total += (ctx->bindings[i].base - event->base) & event->mask;
		event->base = ctx->bindings[i].base;
	}
}

void pmcmod_context_halt_record(struct pmcmod_context *ctx)
{
	struct pmcmod_record *record = ctx->record;

	record->flags |= atomic_read(&ctx->session->seen_flags);
	/* Unless the thread has yet to begin, its totals will miss what it does now. */
	if (record->running_ns || ctx->enabled)
		record->flags |= PMCMOD_COUNT_INTERRUPTED;
	pmcmod_record_forbid_direct(record);
	record->seq++;
}

/* Before Linux 5.11, tasks stay on a CPU for a while after it has been told to go offline. */
void pmcmod_context_note_missed(struct pmcmod_context *ctx)
{
	struct pmcmod_thread *thread = ctx->thread;

	if (!ctx->session->running)
		return;
	pmcmod_context_flag(ctx, PMCMOD_COUNT_INTERRUPTED);
	if (!thread)
		return;
	raw_spin_lock(&thread->lock);
	thread->flags |= PMCMOD_COUNT_INTERRUPTED;
	raw_spin_unlock(&thread->lock);
}

void pmcmod_context_copy_record(const struct pmcmod_context *ctx, struct pmcmod_record *copy)
{
	*copy = *ctx->record;
	copy->flags |= atomic_read(&ctx->session->seen_flags);
	pmcmod_context_raise_bases(ctx, copy);
}

void pmcmod_context_disable(struct pmcmod_context *ctx)
{
	ctx->enabled = false;
	list_del_init(&ctx->unchecked);
	if (ctx->record) {
		pmcmod_context_raise_bases(ctx, ctx->record);
		pmcmod_context_halt_record(ctx);
	}
}

/* The flag for a window that is dropped after @loss, or 0 if the lost time needs none. */
static u32 flag_for_loss(const struct pmcmod_context *ctx, enum pmcmod_loss loss)
{
	const struct pmcmod_config *config = &ctx->session->config;
	const bool pinned = pmcmod_config_pinned(config);

	switch (loss) {
	case PMCMOD_LOSS_PERF:
		return pinned ? PMCMOD_COUNT_CLOBBERED : PMCMOD_COUNT_YIELDED;
	case PMCMOD_LOSS_CLEANUP:
		/* A record has added the window to its totals already, and cannot drop it. */
		return config->scope == PMCMOD_SCOPE_SELF ? PMCMOD_COUNT_CLOBBERED
							  : PMCMOD_COUNT_YIELDED;
	case PMCMOD_LOSS_OTHER:
		return pinned || ctx->nr_events ? PMCMOD_COUNT_CLOBBERED : 0;
	default:
		return 0;
	}
}

static u32 flag_for_window(const struct pmcmod_context *ctx, const struct pmcmod_turn *turn,
			   enum pmcmod_loss loss)
{
	if (!turn->frame)
		return flag_for_loss(ctx, turn->obstacle);
	if (loss && ctx->nr_events)
		return flag_for_loss(ctx, loss);
	if (turn->blocked && pmcmod_schedule_makes_wait(turn->schedule, ctx->session->id))
		return PMCMOD_COUNT_YIELDED;
	return 0;
}

/* Completes a window whose counters were ours all along, with its time and its flags. */
static void flag_good_window(struct pmcmod_context *ctx, const struct pmcmod_turn *turn)
{
	const u64 leaking = READ_ONCE(pmcmod_leaking_counters);
	struct pmcmod_window *window = &ctx->window;

	window->running_ns = ctx->window_ns;
	window->unconfirmed = ctx->unconfirmed;
	for (unsigned int i = 0; leaking && i < ctx->nr_events; i++) {
		if (leaking & BIT_ULL(slot_of(ctx, turn, i)->counter))
			window->unconfirmed |= BIT(i);
	}
	if (window->unconfirmed != ctx->unconfirmed)
		atomic_or(PMCMOD_COUNT_UNCONFIRMED, &ctx->session->seen_flags);
	if (turn->frame->tier == PMCMOD_TIER_FAILED)
		window->flags |= PMCMOD_COUNT_UNDERCOUNTING;
}

/* Adds the window to its set's part of @totals, which are those of all the session's sets. */
static void add_window(const struct pmcmod_context *ctx, const struct pmcmod_turn *turn, u8 *totals)
{
	const size_t offset = ctx->session->config.sets[ctx->set].totals_offset;

	pmcmod_totals_add((void *)(totals + offset), ctx->nr_events, &ctx->window, turn->id);
}

void pmcmod_context_name_thread(const struct pmcmod_context *ctx)
{
	raw_spin_lock(&ctx->thread->lock);
	pmcmod_thread_identify(ctx->thread, ctx->session, current);
	raw_spin_unlock(&ctx->thread->lock);
}

/* A per-thread session settles at each switch, so the whole window is the current thread's. */
static void credit_thread(const struct pmcmod_context *ctx, const struct pmcmod_turn *turn,
			  bool counted, u32 flag)
{
	struct pmcmod_thread *thread = ctx->thread;

	raw_spin_lock(&thread->lock);
	pmcmod_thread_identify(thread, ctx->session, current);
	thread->enabled_ns[turn->pmu_index] += ctx->window_ns;
	thread->flags |= flag;
	thread->breaks += !!flag;
	if (counted)
		add_window(ctx, turn, thread->totals);
	raw_spin_unlock(&thread->lock);
}

/* Counters start far above 0, so one that is zeroed seems to gain over half of its range. */
static bool window_spans_a_zeroing(const struct pmcmod_context *ctx)
{
	for (unsigned int i = 0; i < ctx->nr_events; i++) {
		if (ctx->window.values[i] > ctx->bindings[i].mask / 2)
			return true;
	}
	return false;
}

void pmcmod_context_settle(struct pmcmod_context *ctx, const struct pmcmod_turn *turn,
			   enum pmcmod_loss loss)
{
	bool counted;
	u32 flag;

	if (!ctx->has_window)
		return;
	/* The kernel zeroes counters at a switch, which harms only those who count across it. */
	if (loss == PMCMOD_LOSS_CLEANUP && !window_spans_a_zeroing(ctx))
		loss = PMCMOD_LOSS_NONE;
	counted = ctx->nr_events && !loss;
	flag = flag_for_window(ctx, turn, loss);
	if (flag) {
		pmcmod_context_flag(ctx, flag);
		ctx->breaks++;
	}
	if (counted) {
		flag_good_window(ctx, turn);
		add_window(ctx, turn, ctx->totals);
		ctx->untested = true;
	}

	/* After a clobbering, the totals and their times stay as they were at the last check. */
	if (flag == PMCMOD_COUNT_CLOBBERED) {
		pmcmod_context_disable(ctx);
	} else {
		ctx->enabled_ns += ctx->window_ns;
		if (ctx->thread)
			credit_thread(ctx, turn, counted, flag);
	}
	memset(&ctx->window, 0, sizeof(ctx->window));
	ctx->window_ns = 0;
	ctx->has_window = false;

	if (!ctx->record || !ctx->enabled)
		return;
	ctx->record->flags |= atomic_read(&ctx->session->seen_flags);
	if (PMCMOD_HW_MAX_REWIND)
		pmcmod_context_lower_bases(ctx);
}

void pmcmod_context_reset(struct pmcmod_context *ctx)
{
	memset(ctx->totals, 0, ctx->session->config.totals_size);
	ctx->enabled_ns = 0;
	ctx->flags = 0;
	ctx->untested = false;
}
