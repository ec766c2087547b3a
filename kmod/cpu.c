// SPDX-License-Identifier: GPL-2.0
/*
 * The registers change only straight after a check, so that no window spans two
 * frames. The contexts that are counting then begin again, and the time between
 * belongs to nobody: it is neither enabled nor running.
 */
#include <linux/random.h>

#include "compat.h"
#include "cpu.h"
#include "pmu.h"
#include "selftest.h"

/* How often to try again while no frame can be loaded */
#define RETRY_NS (10 * NSEC_PER_MSEC)
/* A guest's counter that gains less than once in so many nanoseconds may have been stopped. */
#define STALLED_NS 1024
/* The low bits of a turn's id count the turns, and the high ones are the CPU's number. */
#define TURN_CPU_SHIFT 48

DEFINE_PER_CPU(struct pmcmod_cpu, pmcmod_cpus);

static void (*replan_requester)(void) __ro_after_init;

static struct pmcmod_reading take_reading(const struct pmcmod_cpu *cpu)
{
	return (struct pmcmod_reading){
		.cpu_ns = local_clock(),
		.task_ns = sched_clock(),
		.run_stamp = pmcmod_hw_run_stamp(),
		.counts = cpu->regs.last,
	};
}

/* Whether @ctx's session, which is running, has anything to count here. */
static bool can_count(const struct pmcmod_cpu *cpu, const struct pmcmod_context *ctx)
{
	return !cpu->halted && !(ctx->flags & PMCMOD_COUNT_CLOBBERED) &&
	       (ctx->session->config.pmus & BIT(cpu->turn.pmu_index));
}

static bool wants_counters(const struct pmcmod_cpu *cpu)
{
	const struct pmcmod_context *ctx;

	list_for_each_entry(ctx, &cpu->contexts, link) {
		if (can_count(cpu, ctx))
			return true;
	}
	return false;
}

/*
 * Whether @schedule can be loaded here. It may have been built for the wrong core type, while
 * the CPU had never been online, or for the CPU model from before a live migration.
 */
static bool schedule_suits(const struct pmcmod_cpu *cpu, const struct pmcmod_schedule *schedule)
{
	return schedule && schedule->nr_frames && schedule->pmu == cpu->turn.pmu_index &&
	       schedule->generation == pmcmod_hw_generation();
}

static void set_frame(struct pmcmod_cpu *cpu, const struct pmcmod_frame *frame)
{
	struct pmcmod_turn *turn = &cpu->turn;

	turn->frame = frame;
	turn->load++;
	turn->safe_ns = U64_MAX;
	for (unsigned int i = 0; frame && i < frame->plan.nr_events; i++) {
		const struct pmc_slot *slot = &frame->plan.slots[i];
		const u64 range = pmcmod_hw_mask(turn->pmu, slot->counter);

		turn->safe_ns = min(turn->safe_ns, div_u64(range, slot->max_rate));
	}
}

static void unload_frame(struct pmcmod_cpu *cpu)
{
	pmcmod_regs_unload(&cpu->regs);
	set_frame(cpu, NULL);
}

/* Has the contexts that are counting begin again, on what is loaded now. */
static void restart_contexts(struct pmcmod_cpu *cpu)
{
	const struct pmcmod_reading reading = take_reading(cpu);
	struct pmcmod_context *ctx;

	list_for_each_entry(ctx, &cpu->unchecked, unchecked) {
		if (ctx->record)
			pmcmod_context_raise_bases(ctx, ctx->record);
		pmcmod_context_begin(ctx, &cpu->turn, &reading);
	}
}

static bool frame_is_free(const struct pmcmod_frame *frame, u64 busy)
{
	return !(pmcmod_plan_resources(&frame->plan) & busy);
}

/* The next frame that needs nothing of @busy, or NULL. Two rounds are sure to offer each. */
static const struct pmcmod_frame *next_free_frame(struct pmcmod_cpu *cpu, u64 busy)
{
	const struct pmcmod_schedule *schedule = cpu->turn.schedule;

	for (unsigned int i = 0; i < 2 * schedule->nr_frames; i++) {
		const struct pmcmod_frame *frame =
			schedule->frames[pmcmod_rotation_next(&cpu->rotation)];

		if (frame_is_free(frame, busy))
			return frame;
	}
	return NULL;
}

/*
 * Chooses the frame to load: @preferred if its resources are free, or else the next one whose
 * resources are. If there is none, it returns NULL and notes the obstacle in the turn.
 */
static const struct pmcmod_frame *choose_frame(struct pmcmod_cpu *cpu,
					       const struct pmcmod_frame *preferred)
{
	struct pmcmod_turn *turn = &cpu->turn;
	const struct pmcmod_schedule *schedule = turn->schedule;
	const struct pmcmod_frame *frame = preferred;
	struct pmcmod_usage usage;

	turn->obstacle = PMCMOD_LOSS_NONE;
	if (!wants_counters(cpu))
		return NULL;
	if (!schedule_suits(cpu, schedule)) {
		cpu->replan = true;
		return NULL;
	}

	pmcmod_regs_usage(&cpu->regs, schedule->resources | schedule->busy, &usage);
	turn->blocked = usage.perf & schedule->resources;
	if (!frame || !frame_is_free(frame, usage.enabled))
		frame = next_free_frame(cpu, usage.enabled);
	if (!frame)
		turn->obstacle = turn->blocked ? PMCMOD_LOSS_PERF : PMCMOD_LOSS_OTHER;
	/* Another plan can do better only if this one has to wait or to rotate. */
	if (usage.enabled != schedule->busy && (!frame || schedule->nr_frames > 1))
		cpu->replan = true;
	return frame;
}

/*
 * Loads the frame that choose_frame() picks. The windows must have just been settled, so that
 * none spans two frames. A frame that is loaded already is left alone, unless its counters
 * need a new preset.
 */
static void load_frame(struct pmcmod_cpu *cpu, const struct pmcmod_frame *preferred)
{
	const struct pmcmod_frame *frame = choose_frame(cpu, preferred);

	if (frame && frame == cpu->turn.frame && !pmcmod_regs_need_preset(&cpu->regs))
		return;
	if (!frame) {
		pmcmod_regs_unload(&cpu->regs);
	} else if (pmcmod_regs_load(&cpu->regs, &frame->plan, &cpu->turn.schedule->core)) {
		cpu->turn.obstacle = PMCMOD_LOSS_OTHER;
		frame = NULL;
	}
	set_frame(cpu, frame);
	restart_contexts(cpu);
}

static enum pmcmod_loss verify_frame(struct pmcmod_cpu *cpu)
{
	enum pmcmod_loss loss;

	if (!cpu->turn.frame)
		return PMCMOD_LOSS_NONE;
	loss = pmcmod_regs_verify(&cpu->regs);
	return schedule_suits(cpu, cpu->turn.schedule) ? loss : PMCMOD_LOSS_OTHER;
}

/* Settles every window. If the frame has been lost, it unloads that and returns false. */
static bool settle_windows(struct pmcmod_cpu *cpu)
{
	const enum pmcmod_loss loss = verify_frame(cpu);
	const struct pmcmod_reading reading = take_reading(cpu);
	struct pmcmod_context *ctx, *next;

	list_for_each_entry_safe(ctx, next, &cpu->unchecked, unchecked) {
		if (ctx->in_scope)
			pmcmod_context_update(ctx, &cpu->turn, &reading);
		else
			list_del_init(&ctx->unchecked);
		pmcmod_context_settle(ctx, &cpu->turn, loss);
		/* A clobbered session's events need no counters any more. */
		if (!ctx->enabled)
			cpu->replan = true;
	}
	if (loss)
		unload_frame(cpu);
	return !loss;
}

void pmcmod_cpu_check(struct pmcmod_cpu *cpu)
{
	lockdep_assert_irqs_disabled();
	if (!settle_windows(cpu))
		load_frame(cpu, NULL);
}

/* Settles the windows, and loads a frame if none is loaded or its counters need a new preset. */
static void check_and_reload(struct pmcmod_cpu *cpu)
{
	if (!settle_windows(cpu) || !cpu->turn.frame || pmcmod_regs_need_preset(&cpu->regs))
		load_frame(cpu, cpu->turn.frame);
}

/*
 * Finds out whether the host has stopped any of a guest's counters. A counter that the host
 * has let go again stays stopped until it is programmed anew, so the loaded events are tried
 * first. The windows must have just been settled. No frame is loaded afterwards.
 */
static void test_counters(struct pmcmod_cpu *cpu)
{
	const struct pmc_plan *selftest = &cpu->turn.schedule->selftest;
	u64 failed = cpu->turn.frame ? pmcmod_selftest_loaded(&cpu->regs) : 0;
	struct pmcmod_context *ctx;
	struct pmcmod_usage usage;

	unload_frame(cpu);
	pmcmod_regs_usage(&cpu->regs, selftest->counters, &usage);
	if (!usage.enabled)
		failed |= pmcmod_selftest_run(&cpu->regs, selftest);
	list_for_each_entry(ctx, &cpu->contexts, link) {
		if (failed && ctx->untested)
			pmcmod_context_flag(ctx, PMCMOD_COUNT_UNDERCOUNTING);
		ctx->untested = false;
	}
	cpu->next_selftest = jiffies + HZ;
}

static bool can_test_counters(const struct pmcmod_cpu *cpu)
{
	return !cpu->halted && schedule_suits(cpu, cpu->turn.schedule) &&
	       cpu->turn.schedule->selftest.nr_events;
}

void pmcmod_cpu_confirm(struct pmcmod_cpu *cpu, const struct pmcmod_context *ctx)
{
	const struct pmcmod_frame *frame;

	pmcmod_cpu_check(cpu);
	if (!ctx->untested || !ctx->enabled || !can_test_counters(cpu))
		return;
	frame = cpu->turn.frame;
	test_counters(cpu);
	load_frame(cpu, frame);
}

static u64 tick_period_ns(const struct pmcmod_cpu *cpu)
{
	const struct pmcmod_turn *turn = &cpu->turn;
	u64 period;

	if (!turn->frame)
		return RETRY_NS;
	period = min(turn->schedule->check_ns, turn->safe_ns / 2);
	return turn->schedule->nr_frames > 1 ? min(period, cpu->rotation.turn_ns) : period;
}

static void start_timer(struct pmcmod_cpu *cpu)
{
	cpu->ticking = true;
	hrtimer_start(&cpu->timer, ns_to_ktime(tick_period_ns(cpu)), HRTIMER_MODE_REL_PINNED_HARD);
}

static void note_timer_stopped(struct pmcmod_cpu *cpu)
{
	cpu->ticking = false;
	cpu->counted = false;
	if (cpu->turn.frame && pmcmod_hw.needs_preset)
		mod_timer(&cpu->preset_timer, jiffies + HZ);
}

/*
 * Runs the timer if some context is counting, and stops it otherwise. This follows a change of
 * the schedule or of the contexts, after the windows have been settled.
 */
static void adjust_timer(struct pmcmod_cpu *cpu)
{
	if (!list_empty(&cpu->unchecked)) {
		start_timer(cpu);
		return;
	}
	/* A pinned hard timer cannot be running while its CPU is here. */
	if (cpu->ticking)
		hrtimer_cancel(&cpu->timer);
	note_timer_stopped(cpu);
}

/*
 * If the timer has stopped, nobody has checked the registers meanwhile, so check them before
 * counting begins. Nothing was counting, so a frame that was lost has cost no counts.
 */
void pmcmod_cpu_wake(struct pmcmod_cpu *cpu)
{
	cpu->counted = true;
	if (cpu->ticking)
		return;
	check_and_reload(cpu);
	start_timer(cpu);
}

static enum hrtimer_restart on_tick(struct hrtimer *timer)
{
	struct pmcmod_cpu *cpu = container_of(timer, struct pmcmod_cpu, timer);
	const struct pmcmod_schedule *schedule = cpu->turn.schedule;
	const bool counted = cpu->counted;

	if (counted) {
		settle_windows(cpu);
		if (cpu->regs.least_gain < tick_period_ns(cpu) / STALLED_NS &&
		    time_after_eq(jiffies, cpu->next_selftest) && can_test_counters(cpu))
			test_counters(cpu);
		cpu->turn.id++;
		if (!cpu->turn.frame || schedule->nr_frames > 1 ||
		    pmcmod_regs_need_preset(&cpu->regs))
			load_frame(cpu, NULL);
		cpu->counted = !list_empty(&cpu->unchecked);
	}
	if (cpu->replan)
		replan_requester();
	if (!counted) {
		note_timer_stopped(cpu);
		return HRTIMER_NORESTART;
	}
	hrtimer_forward_now(timer, ns_to_ktime(tick_period_ns(cpu)));
	return HRTIMER_RESTART;
}

static void on_preset_timer(struct timer_list *timer)
{
	struct pmcmod_cpu *cpu = container_of(timer, struct pmcmod_cpu, preset_timer);
	unsigned long flags;

	local_irq_save(flags);
	/* The timer of a CPU that has gone offline fires on another. */
	if (cpu == this_cpu_ptr(&pmcmod_cpus) && !cpu->ticking && cpu->turn.frame) {
		check_and_reload(cpu);
		note_timer_stopped(cpu);
	}
	local_irq_restore(flags);
}

void pmcmod_cpu_pause(struct pmcmod_cpu *cpu)
{
	lockdep_assert_irqs_disabled();
	settle_windows(cpu);
	unload_frame(cpu);
}

void pmcmod_cpu_unpause(struct pmcmod_cpu *cpu)
{
	load_frame(cpu, NULL);
	adjust_timer(cpu);
}

static int try_frame(struct pmcmod_cpu *cpu, const struct pmcmod_frame *frame, bool pinned)
{
	struct pmcmod_usage usage;
	int err;

	pmcmod_regs_usage(&cpu->regs, pmcmod_plan_resources(&frame->plan), &usage);
	if (usage.enabled)
		return pinned ? -EBUSY : 0;
	err = pmcmod_regs_load(&cpu->regs, &frame->plan, &cpu->next_schedule->core);
	cpu->failed_reg = cpu->regs.failed_reg;
	pmcmod_regs_unload(&cpu->regs);
	return err;
}

/* A set that the hypervisor will not take must fail now, while someone waits for the outcome. */
void pmcmod_cpu_try_schedule(struct pmcmod_cpu *cpu, const struct pmcmod_session *session)
{
	const struct pmcmod_schedule *schedule = cpu->next_schedule;
	const bool pinned = pmcmod_config_pinned(&session->config);

	cpu->error = 0;
	if (cpu->halted || !schedule)
		return;
	pmcmod_cpu_pause(cpu);
	for (unsigned int i = 0; i < schedule->nr_frames && !cpu->error; i++) {
		if (pmcmod_frame_find(schedule->frames[i], session->id))
			cpu->error = try_frame(cpu, schedule->frames[i], pinned);
	}
	pmcmod_cpu_unpause(cpu);
}

/* Enables @ctx on a paused CPU. If its scope is running, it begins to count at the unpause. */
static void enable_context(struct pmcmod_cpu *cpu, struct pmcmod_context *ctx)
{
	struct pmcmod_session *session = ctx->session;

	if (cpu->halted)
		return;
	ctx->seen = true;
	/* The client could not give a set for a core type that has come online since. */
	if (cpu->turn.pmu_index >= session->config.nr_known_pmus)
		pmcmod_session_flag(session, PMCMOD_COUNT_INCOMPLETE);
	if (ctx->enabled || !can_count(cpu, ctx))
		return;
	ctx->enabled = true;
	if (ctx->in_scope) {
		list_add(&ctx->unchecked, &cpu->unchecked);
		cpu->counted = true;
	}
}

void pmcmod_cpu_install(struct pmcmod_cpu *cpu, struct pmcmod_context *starting)
{
	struct pmcmod_schedule *schedule = cpu->next_schedule;

	pmcmod_cpu_pause(cpu);
	cpu->next_schedule = cpu->turn.schedule;
	cpu->turn.schedule = schedule;
	cpu->turn.id++;
	cpu->replan = false;
	if (schedule)
		pmcmod_rotation_begin(&cpu->rotation, schedule->nr_frames, schedule->first_turn_ns,
				      schedule->last_turn_ns);
	if (starting && starting->sampler) {
		pmcmod_cpu_add_sampler(cpu, starting->sampler);
	} else if (starting) {
		list_add_tail(&starting->link, &cpu->contexts);
		enable_context(cpu, starting);
	}
	pmcmod_cpu_unpause(cpu);
}

/* The frames keep the session's events until the next schedule, unless nobody else counts. */
void pmcmod_cpu_stop(struct pmcmod_cpu *cpu, struct pmcmod_context *ctx)
{
	pmcmod_cpu_confirm(cpu, ctx);
	pmcmod_cpu_pause(cpu);
	pmcmod_context_disable(ctx);
	ctx->breaks++;
	ctx->untested = false;
	list_del(&ctx->link);
	pmcmod_cpu_unpause(cpu);
}

void pmcmod_cpu_reset(struct pmcmod_cpu *cpu, struct pmcmod_context *ctx)
{
	pmcmod_cpu_pause(cpu);
	pmcmod_context_reset(ctx);
	if (ctx->session->running)
		enable_context(cpu, ctx);
	pmcmod_cpu_unpause(cpu);
}

void pmcmod_cpu_add_sampler(struct pmcmod_cpu *cpu, struct pmcmod_sampler *sampler)
{
	list_add_tail(&sampler->link, &cpu->samplers);
	if (cpu->halted)
		return;
	sampler->ctx->seen = true;
	sampler->ctx->session->sampling->resume(sampler);
}

void pmcmod_cpu_remove_sampler(struct pmcmod_cpu *cpu, struct pmcmod_sampler *sampler)
{
	list_del(&sampler->link);
	if (!cpu->halted)
		sampler->ctx->session->sampling->halt(sampler);
}

/*
 * Notes that the CPU halts or resumes. Tasks move off a CPU that goes offline, so a session
 * that counts tasks is flagged only if one of them is still running there.
 */
static void note_gap(struct pmcmod_context *ctx)
{
	ctx->breaks++;
	if (!ctx->per_task || ctx->in_scope)
		pmcmod_context_flag(ctx, PMCMOD_COUNT_INTERRUPTED);
}

void pmcmod_cpu_halt(struct pmcmod_cpu *cpu)
{
	struct pmcmod_sampler *sampler;
	struct pmcmod_context *ctx;

	if (cpu->halted)
		return;
	settle_windows(cpu);
	if (can_test_counters(cpu))
		test_counters(cpu);
	unload_frame(cpu);
	list_for_each_entry(ctx, &cpu->contexts, link) {
		note_gap(ctx);
		pmcmod_context_disable(ctx);
	}
	list_for_each_entry(sampler, &cpu->samplers, link) {
		note_gap(sampler->ctx);
		sampler->ctx->session->sampling->halt(sampler);
	}
	cpu->halted = true;
	adjust_timer(cpu);
}

void pmcmod_cpu_resume(struct pmcmod_cpu *cpu)
{
	const int pmu_index = pmcmod_pmu_of(smp_processor_id());
	struct pmcmod_sampler *sampler;
	struct pmcmod_context *ctx;

	if (!cpu->halted || pmu_index < 0)
		return;
	cpu->halted = false;
	cpu->turn.pmu_index = pmu_index;
	cpu->turn.pmu = pmcmod_pmu_get(pmu_index);
	cpu->regs.pmu = cpu->turn.pmu;
	list_for_each_entry(ctx, &cpu->contexts, link) {
		note_gap(ctx);
		enable_context(cpu, ctx);
	}
	list_for_each_entry(sampler, &cpu->samplers, link) {
		note_gap(sampler->ctx);
		sampler->ctx->seen = true;
		if (!sampler->ctx->session->sampling->resume(sampler))
			continue;
		/* Tasks run here before the worker has reopened perf's counters. */
		pmcmod_context_flag(sampler->ctx, PMCMOD_COUNT_INTERRUPTED);
		replan_requester();
	}
	pmcmod_cpu_unpause(cpu);
}

void __init pmcmod_cpus_init(void (*request_replan)(void))
{
	unsigned int i;

	replan_requester = request_replan;
	for_each_possible_cpu(i) {
		struct pmcmod_cpu *cpu = per_cpu_ptr(&pmcmod_cpus, i);

		cpu->halted = true;
		cpu->turn.load = 1;
		cpu->turn.id = (u64)i << TURN_CPU_SHIFT;
		cpu->rotation.random = get_random_u64();
		cpu->next_selftest = jiffies;
		INIT_LIST_HEAD(&cpu->unchecked);
		INIT_LIST_HEAD(&cpu->contexts);
		INIT_LIST_HEAD(&cpu->samplers);
		hrtimer_setup(&cpu->timer, on_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
		timer_setup(&cpu->preset_timer, on_preset_timer, TIMER_DEFERRABLE | TIMER_PINNED);
	}
}

/* No session is left, so no frame is loaded and no timer starts itself again. */
void pmcmod_cpus_exit(void)
{
	unsigned int i;

	for_each_possible_cpu(i)
		timer_delete_sync(&per_cpu_ptr(&pmcmod_cpus, i)->preset_timer);
}
