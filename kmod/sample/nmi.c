// SPDX-License-Identifier: GPL-2.0
/*
 * The handler writes counters and no control register. Everything else writes a
 * counter only while the handler leaves it alone: before the sampler is in its
 * list, or while it is throttled. So the two never race.
 */
#include <linux/delay.h>
#include <linux/math64.h>
#include <linux/rculist.h>
#include <linux/ktime.h>
#include <asm/nmi.h>

#include "compat.h"
#include "cpu.h"
#include "nmi.h"
#include "pmu.h"

#define HANDLER_NAME "pmcmod"

/* The rate is judged once in so many interrupts. */
#define BURST 32
/* A CPU spends at most one part in so many on samples. */
#define LOAD_DIVISOR	  4
#define LEAST_INTERVAL_NS (NSEC_PER_SEC / PMCMOD_MAX_FREQUENCY)

/* By frequency, the period begins short, and grows by up to this factor with each sample. */
#define FIRST_PERIOD 1024
#define MOST_GROWTH  16
#define MOST_PERIOD  BIT_ULL(40)
#define SMOOTHING    8

/* An overflow outside the scope is tried again within so many events. */
#define MOST_DEFERRAL 4096

/* An NMI can follow its overflow by so long. On AMD it can even come after the next one. */
#define IN_FLIGHT_US 50
#define LATE_JIFFIES (HZ / 10)

#define TRIALS	      3
#define TRIAL_PERIOD  500
#define TRIAL_LOOPS   1000
#define TRIAL_WAIT_US 5000

/**
 * struct nmi_cpu - what one CPU's handler works from
 * @samplers: those that are loaded
 * @nr_samplers: their number
 * @trial: counters whose overflow is being tried, or NULL; the handler clears it
 * @late: an NMI that nothing explains may be ours
 * @late_until: when @late expires, in jiffies
 */
struct nmi_cpu {
	struct hlist_head samplers;
	unsigned int nr_samplers;
	const struct pmcmod_overflow *trial;
	bool late;
	unsigned long late_until;
};

static DEFINE_PER_CPU(struct nmi_cpu, nmi_cpus);
/* Under the session lock */
static bool registered;

static void expect_late_nmi(struct nmi_cpu *cpu)
{
	cpu->late_until = jiffies + LATE_JIFFIES;
	WRITE_ONCE(cpu->late, true);
}

/* Brings event @i up to date with its counter, which reads @now. */
static __always_inline void update(struct pmcmod_nmi_sampler *s, unsigned int i, u64 now)
{
	struct pmcmod_nmi_event *event = &s->events[i];
	const u64 gain = (now - event->previous) & s->overflow.counters[i].mask;

	event->previous = now;
	event->left -= gain;
	s->sampler.counts[i].value += gain;
}

static u64 read_counter(const struct pmcmod_nmi_sampler *s, unsigned int i)
{
	return pmcmod_hw_read(s->overflow.counters[i].index);
}

/* Gives up the samples that are overdue. */
static __always_inline void skip_overdue(struct pmcmod_nmi_sampler *s, unsigned int i)
{
	struct pmcmod_nmi_event *event = &s->events[i];
	u64 skipped;

	if (likely(event->left > 0))
		return;
	skipped = div64_u64(-event->left, event->period) + 1;
	event->left += skipped * event->period;
	s->sampler.counts[i].throttled += skipped;
}

/* A period that is far too short is lengthened at once. Other changes are smoothed. */
static void adjust_period(struct pmcmod_nmi_event *event, u64 active_ns)
{
	const u64 elapsed = max(active_ns - event->began_ns, event->interval_ns / MOST_GROWTH);
	u64 period = mul_u64_u64_div_u64(event->period, event->interval_ns, elapsed);

	if (period < 2 * event->period)
		period = DIV_ROUND_CLOSEST((SMOOTHING - 1) * event->period + period, SMOOTHING);
	event->period = clamp_t(u64, period, 1, MOST_PERIOD);
	event->began_ns = active_ns;
}

/*
 * Whether a sample taken now belongs to the session. The counters being on is not enough: the
 * scheduler's hook runs some instructions before the switch, and an NMI can come late.
 */
static bool current_is_in_scope(const struct pmcmod_nmi_sampler *s)
{
	return s->on && (!s->sampler.ctx->per_task || this_cpu_read(pmcmod_cpus.task) == current);
}

static void serve_event(struct pmcmod_nmi_sampler *s, unsigned int i, struct pt_regs *regs,
			u64 now_ns)
{
	struct pmcmod_nmi_event *event = &s->events[i];
	u64 events = event->left;

	if (likely(event->left <= 0)) {
		if (likely(current_is_in_scope(s))) {
			pmcmod_sampler_write(&s->sampler, s->set, i, regs, event->period, now_ns);
			if (event->interval_ns)
				adjust_period(event, s->active_ns + now_ns - s->since_ns);
			event->left += event->period;
			skip_overdue(s, i);
			events = event->left;
		} else {
			events = min_t(u64, event->period / 4, MOST_DEFERRAL);
		}
	}
	event->previous = pmcmod_overflow_arm(&s->overflow.counters[i], events);
}

/* Pauses the sampling. The counters count on, so that the samples that it costs are known. */
static void throttle(struct pmcmod_nmi_sampler *s, u64 pause_ns)
{
	for (unsigned int i = 0; i < s->set->nr_events; i++) {
		update(s, i, read_counter(s, i));
		pmcmod_overflow_disarm(&s->overflow.counters[i]);
		s->events[i].previous = 0;
		s->sampler.counts[i].throttles++;
	}
	s->throttled = true;
	s->pause_ns = pause_ns;
	irq_work_queue(&s->start_timer);
}

/* Throttles the sampler if the burst that has just ended came too fast. Returns whether it did. */
static noinline bool throttle_if_too_fast(struct pmcmod_nmi_sampler *s, const struct nmi_cpu *cpu,
					  u64 began_ns)
{
	const u64 now_ns = ktime_get_mono_fast_ns(), burst_ns = now_ns - s->burst_ns;
	u64 least_ns;

	/* A virtual CPU that was preempted in the handler says little about its cost. */
	s->handler_ns = min(now_ns - began_ns, 2 * s->handler_ns + s->entry_ns);
	least_ns = LOAD_DIVISOR * cpu->nr_samplers * (s->entry_ns + s->handler_ns);
	least_ns = BURST * max_t(u64, least_ns, LEAST_INTERVAL_NS);
	s->burst_ns = now_ns;
	if (burst_ns >= least_ns)
		return false;
	throttle(s, least_ns - burst_ns);
	return true;
}

/* Returns the number of NMIs that the sampler's counters can have raised. */
static unsigned int serve_sampler(struct pmcmod_nmi_sampler *s, const struct nmi_cpu *cpu,
				  struct pt_regs *regs)
{
	unsigned int overflows = 0;
	u64 now_ns = 0;

	for (unsigned int i = 0; i < s->set->nr_events; i++) {
		const u64 now = read_counter(s, i);

		if (!pmcmod_overflow_happened(&s->overflow.counters[i], now))
			continue;
		if (!overflows++)
			now_ns = ktime_get_mono_fast_ns();
		update(s, i, now);
		serve_event(s, i, regs, now_ns);
	}
	if (!overflows)
		return 0;
	WRITE_ONCE(s->nr_interrupts, s->nr_interrupts + 1);
	/* A counter that was just armed may have overflowed again before it was disarmed. */
	if (unlikely(s->nr_interrupts % BURST == 0) && throttle_if_too_fast(s, cpu, now_ns))
		overflows++;
	return overflows;
}

static noinline int serve_trial(struct nmi_cpu *cpu)
{
	const struct pmcmod_overflow *trial = cpu->trial;

	pmcmod_overflow_acknowledge(trial);
	pmcmod_overflow_unmask();
	if (!pmcmod_overflow_happened(trial->counters, pmcmod_hw_read(trial->counters->index)))
		return 0;
	WRITE_ONCE(cpu->trial, NULL);
	return 1;
}

/*
 * The counters are read only after the interrupt is unmasked, so no overflow goes
 * unseen. One that is served before its own NMI has come makes the result 2 or more,
 * and the kernel then expects an NMI that nobody claims.
 */
static int on_nmi(unsigned int type, struct pt_regs *regs)
{
	struct nmi_cpu *cpu = this_cpu_ptr(&nmi_cpus);
	struct pmcmod_nmi_sampler *s;
	int handled = 0;

	if (unlikely(READ_ONCE(cpu->trial)))
		handled = serve_trial(cpu);
	if (!hlist_empty(&cpu->samplers)) {
		hlist_for_each_entry(s, &cpu->samplers, handler_link)
			pmcmod_overflow_acknowledge(&s->overflow);
		pmcmod_overflow_unmask();
		hlist_for_each_entry(s, &cpu->samplers, handler_link) {
			if (likely(!READ_ONCE(s->throttled)))
				handled += serve_sampler(s, cpu, regs);
		}
	}

	if (handled && boot_cpu_data.x86_vendor != X86_VENDOR_INTEL)
		expect_late_nmi(cpu);
	if (handled || !READ_ONCE(cpu->late))
		return handled;
	cpu->late = time_before(jiffies, cpu->late_until);
	return cpu->late;
}

/*
 * Our handler must run first. While Intel PT is in use perf's handler runs too, and it would
 * acknowledge our overflows without serving them.
 */
int pmcmod_nmi_register(void)
{
	int err = 0;

	lockdep_assert_held(&pmcmod_session_lock);
	if (!registered)
		err = register_nmi_handler(NMI_LOCAL, on_nmi, NMI_FLAG_FIRST, HANDLER_NAME);
	registered = !err;
	return err;
}

void pmcmod_nmi_sampling_exit(void)
{
	if (registered)
		unregister_nmi_handler(NMI_LOCAL, HANDLER_NAME);
}

static void arm_all(struct pmcmod_nmi_sampler *s)
{
	for (unsigned int i = 0; i < s->set->nr_events; i++) {
		skip_overdue(s, i);
		s->events[i].previous =
			pmcmod_overflow_arm(&s->overflow.counters[i], s->events[i].left);
	}
	s->burst_ns = ktime_get_mono_fast_ns();
}

static void update_all(struct pmcmod_nmi_sampler *s)
{
	for (unsigned int i = 0; i < s->set->nr_events; i++)
		update(s, i, read_counter(s, i));
}

static enum hrtimer_restart end_throttle(struct hrtimer *timer)
{
	struct pmcmod_nmi_sampler *s = container_of(timer, struct pmcmod_nmi_sampler, timer);

	pmcmod_overflow_switch(&s->overflow, false);
	update_all(s);
	arm_all(s);
	/* The handler must not see the counters before they are armed. */
	barrier();
	WRITE_ONCE(s->throttled, false);
	pmcmod_overflow_switch(&s->overflow, s->on);
	return HRTIMER_NORESTART;
}

/* PREEMPT_RT runs this in a thread of the same CPU. */
static void start_timer(struct irq_work *work)
{
	struct pmcmod_nmi_sampler *s = container_of(work, struct pmcmod_nmi_sampler, start_timer);
	unsigned long flags;

	local_irq_save(flags);
	if (s->throttled)
		hrtimer_start(&s->timer, ns_to_ktime(s->pause_ns), HRTIMER_MODE_REL_PINNED_HARD);
	local_irq_restore(flags);
}

static void switch_counters(struct pmcmod_nmi_sampler *s, bool on)
{
	if (on == s->on)
		return;
	if (on) {
		s->since_ns = ktime_get_mono_fast_ns();
		barrier();
		WRITE_ONCE(s->on, true);
		pmcmod_overflow_switch(&s->overflow, true);
	} else {
		pmcmod_overflow_switch(&s->overflow, false);
		WRITE_ONCE(s->on, false);
		barrier();
		s->active_ns += ktime_get_mono_fast_ns() - s->since_ns;
	}
}

void pmcmod_nmi_scope_changed(struct pmcmod_sampler *sampler)
{
	struct pmcmod_nmi_sampler *s = pmcmod_nmi_sampler(sampler);

	if (s->set)
		switch_counters(s, sampler->ctx->in_scope);
}

static int load_regs(struct pmcmod_nmi_sampler *s, const struct pmc_plan *plan)
{
	const struct pmc_pmu *pmu = pmcmod_pmu_get(pmcmod_pmu_of(smp_processor_id()));

	pmcmod_overflow_init(&s->overflow, pmu, plan);
	s->regs.pmu = pmu;
	return pmcmod_regs_load(&s->regs, &s->overflow.idle, &plan->core);
}

static void unload_regs(struct pmcmod_nmi_sampler *s)
{
	pmcmod_overflow_acknowledge(&s->overflow);
	s->regs.damaged = !pmcmod_overflow_is_intact(&s->overflow, false);
	pmcmod_regs_unload(&s->regs);
}

/* Returns the time that a loop and its interrupt took, or 0 if none came. */
static u64 try_once(struct pmcmod_nmi_sampler *s, struct nmi_cpu *cpu)
{
	const u64 began_ns = ktime_get_mono_fast_ns();
	bool came;

	pmcmod_overflow_arm(s->overflow.counters, TRIAL_PERIOD);
	WRITE_ONCE(cpu->trial, &s->overflow);
	pmcmod_overflow_switch(&s->overflow, true);
	pmcmod_hw_spin(TRIAL_LOOPS);
	for (unsigned int us = 0; us < TRIAL_WAIT_US && READ_ONCE(cpu->trial); us++)
		udelay(1);
	pmcmod_overflow_switch(&s->overflow, false);
	came = !xchg(&cpu->trial, NULL);
	return came ? max(ktime_get_mono_fast_ns() - began_ns, 1ULL) : 0;
}

int pmcmod_nmi_try(struct pmcmod_nmi_sampler *s, const struct pmc_plan *plan)
{
	struct nmi_cpu *cpu = this_cpu_ptr(&nmi_cpus);
	const int err = load_regs(s, plan);
	u64 least_ns = U64_MAX;

	if (err)
		return err;
	pmcmod_overflow_unmask();
	for (unsigned int i = 0; i < TRIALS && least_ns; i++)
		least_ns = min(least_ns, try_once(s, cpu));
	unload_regs(s);
	if (least_ns) {
		s->entry_ns = least_ns;
		return 0;
	}
	expect_late_nmi(cpu);
	return -ETIMEDOUT;
}

/* Runs at a sampler's first load only, so that a stop keeps the unfinished periods. */
static void init_events(struct pmcmod_nmi_sampler *s, const struct pmcmod_set *set)
{
	init_irq_work(&s->start_timer, start_timer);
	hrtimer_setup(&s->timer, end_throttle, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	for (unsigned int i = 0; i < set->nr_events; i++) {
		struct pmcmod_nmi_event *event = &s->events[i];

		event->period = set->periods[i] ?: FIRST_PERIOD;
		event->left = event->period;
		event->interval_ns = set->frequencies[i] ? NSEC_PER_SEC / set->frequencies[i] : 0;
	}
}

int pmcmod_nmi_load(struct pmcmod_nmi_sampler *s, const struct pmcmod_set *set)
{
	struct nmi_cpu *cpu = this_cpu_ptr(&nmi_cpus);
	const int err = load_regs(s, &set->plan);

	lockdep_assert_irqs_disabled();
	if (err)
		return err;
	if (!s->events[0].period)
		init_events(s, set);
	s->set = set;
	arm_all(s);
	pmcmod_overflow_unmask();
	cpu->nr_samplers++;
	/* The only reader is this CPU's handler, which must find the sampler whole. */
	hlist_add_head_rcu(&s->handler_link, &cpu->samplers);
	switch_counters(s, s->sampler.ctx->in_scope);
	return 0;
}

static bool nmi_is_in_flight(const struct pmcmod_nmi_sampler *s)
{
	for (unsigned int i = 0; i < s->set->nr_events && !READ_ONCE(s->throttled); i++) {
		if (pmcmod_overflow_happened(&s->overflow.counters[i], read_counter(s, i)))
			return true;
	}
	return false;
}

static void flag_if_clobbered(struct pmcmod_nmi_sampler *s)
{
	if (!pmcmod_overflow_is_intact(&s->overflow, s->on))
		pmcmod_context_flag(s->sampler.ctx, PMCMOD_COUNT_CLOBBERED);
}

void pmcmod_nmi_unload(struct pmcmod_nmi_sampler *s)
{
	struct nmi_cpu *cpu = this_cpu_ptr(&nmi_cpus);

	lockdep_assert_irqs_disabled();
	if (!s->set)
		return;
	flag_if_clobbered(s);
	switch_counters(s, false);
	for (unsigned int us = 0; us < IN_FLIGHT_US && nmi_is_in_flight(s); us++)
		udelay(1);
	if (nmi_is_in_flight(s))
		expect_late_nmi(cpu);
	hlist_del_rcu(&s->handler_link);
	/* The handler must be done with the sampler before its counters change. */
	barrier();
	cpu->nr_samplers--;

	/* A pinned hard timer cannot be running while its CPU is here. */
	hrtimer_cancel(&s->timer);
	update_all(s);
	for (unsigned int i = 0; s->throttled && i < s->set->nr_events; i++)
		skip_overdue(s, i);
	s->throttled = false;
	unload_regs(s);
	s->set = NULL;
}

/*
 * Copies the counts of event @i. At most one period is reported as pending. Events beyond that
 * raised no interrupt, and are left out so that the client can see that samples are missing.
 */
static void read_event(const struct pmcmod_nmi_sampler *s, unsigned int i,
		       struct pmcmod_sample_counts *counts)
{
	const struct pmcmod_nmi_event *event = &s->events[i];
	u64 gain = 0;

	if (s->set)
		gain = (read_counter(s, i) - event->previous) & s->overflow.counters[i].mask;
	*counts = s->sampler.counts[i];
	counts->value += gain;
	counts->pending = min(event->period - event->left + gain, event->period);
}

u64 pmcmod_nmi_read(struct pmcmod_sampler *sampler, struct pmcmod_sample_counts *counts)
{
	struct pmcmod_nmi_sampler *s = pmcmod_nmi_sampler(sampler);
	u32 before;

	if (s->set)
		flag_if_clobbered(s);
	/* Retry if an NMI came. The loop ends, because a sampler that is too fast is throttled. */
	do {
		before = READ_ONCE(s->nr_interrupts);
		barrier();
		for (unsigned int i = 0; i < PMCMOD_MAX_SET_EVENTS && s->events[i].period; i++)
			read_event(s, i, &counts[i]);
		barrier();
	} while (before != READ_ONCE(s->nr_interrupts));
	return s->active_ns + (s->on ? ktime_get_mono_fast_ns() - s->since_ns : 0);
}
