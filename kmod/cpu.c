// SPDX-License-Identifier: GPL-2.0
#include <linux/sched/clock.h>
#include <linux/slab.h>

#include "compat.h"
#include "cpu.h"
#include "hw/hw.h"
#include "pmu.h"

/* Far more events a nanosecond than any counter sees, with a millisecond's grace */
#define IMPLAUSIBLE_RATE_SHIFT 12
#define IMPLAUSIBLE_GRACE_NS   NSEC_PER_MSEC

DEFINE_PER_CPU(struct pmcmod_cpu *, pmcmod_cpus);

/* Lets a core type without sets keep time like any other. */
static const struct pmcmod_set no_events = { .safe_ns = U64_MAX };

static void cpu_flag(struct pmcmod_cpu *c, u32 flags)
{
	c->flags |= flags;
	atomic_or(flags, &c->work->seen_flags);
}

/*
 * A task's time is a sum of busy spans, each on one CPU. That needs none of the
 * costly corrections for idle states and for drift between CPUs.
 */
static __always_inline u64 cpu_clock_ns(const struct pmcmod_cpu *c)
{
	return c->work->per_task ? sched_clock() : local_clock();
}

static noinline void cpu_note_late_fold(struct pmcmod_cpu *c, u64 elapsed)
{
	const struct pmcmod_set *set = c->set;

	for (unsigned int i = 0; i < set->nr_events; i++) {
		if (elapsed > div_u64(set->masks[i], set->plan.slots[i].max_rate))
			c->tally->wrapped |= BIT(i);
	}
	if (c->record)
		c->record->flags |= PMCMOD_COUNT_MAY_HAVE_WRAPPED;
}

/* Counting begins here for whatever runs next, so the counters are read last. */
static __always_inline void cpu_baseline(struct pmcmod_cpu *c)
{
	const struct pmcmod_set *set = c->set;
	const unsigned int nr = set->nr_events;
	struct pmcmod_record *record = c->record;

	c->stamp = cpu_clock_ns(c);
	for (unsigned int i = 0; i < nr; i++)
		c->base[i] = pmcmod_hw_read(set->indices[i]);
	if (!record)
		return;

	for (unsigned int i = 0; i < nr; i++) {
		record->events[i].base = c->base[i];
		record->events[i].mask = set->masks[i];
		record->events[i].index = set->indices[i];
	}
	record->nr_direct = c->work->direct ? nr : 0;
	if (set->unconfirmed)
		record->flags |= PMCMOD_COUNT_UNCONFIRMED;
	record->seq++;
}

static __always_inline void cpu_fold(struct pmcmod_cpu *c)
{
	const struct pmcmod_set *set = c->set;
	const unsigned int nr = set->nr_events;
	struct pmcmod_record *record = c->record;
	struct pmcmod_tally *tally = c->tally;
	u64 elapsed;

	for (unsigned int i = 0; i < nr; i++) {
		const u64 raw = pmcmod_hw_read(set->indices[i]);
		const u64 delta = (raw - c->base[i]) & set->masks[i];

		c->base[i] = raw;
		tally->values[i] += delta;
		if (record) {
			record->events[i].total += delta;
			record->events[i].base = raw;
		}
	}
	elapsed = cpu_clock_ns(c) - c->stamp;
	c->stamp += elapsed;
	tally->running_ns += elapsed;
	if (unlikely(elapsed > set->safe_ns))
		cpu_note_late_fold(c, elapsed);
	if (record) {
		record->running_ns += elapsed;
		record->seq++;
	}
}

/* Tells the running thread what it cannot see for itself. */
static __always_inline void cpu_inform_record(struct pmcmod_cpu *c)
{
	if (!c->record)
		return;
	c->record->flags |= atomic_read(&c->work->seen_flags);
	if (!c->set) {
		/* Unless it has yet to begin, its totals will miss what it does now. */
		if (c->record->running_ns)
			c->record->flags |= PMCMOD_COUNT_INTERRUPTED;
		c->record->nr_direct = 0;
		c->record->seq++;
	}
}

/* The scheduler's hot path: it reads counters and nothing else. */
void pmcmod_cpu_switch(struct pmcmod_cpu *c, bool counted, struct pmcmod_record *record)
{
	if (c->counted && c->set)
		cpu_fold(c);
	/* The session may be gone by the time that this thread runs again. */
	if (c->record)
		c->record->nr_direct = 0;
	c->counted = counted;
	c->record = record;
	if (counted && c->set)
		cpu_baseline(c);
	cpu_inform_record(c);
}

static void cpu_halt(struct pmcmod_cpu *c)
{
	if (c->set != &no_events)
		pmcmod_bank_close(&c->bank);
	c->set = NULL;
	cpu_inform_record(c);
}

/* A counter that someone reset looks like one that has run almost a full turn. */
static bool totals_are_plausible(const struct pmcmod_totals *totals, unsigned int nr_events)
{
	const u64 elapsed = totals->live.running_ns - totals->checked.running_ns;

	for (unsigned int i = 0; i < nr_events; i++) {
		const u64 gain = totals->live.values[i] - totals->checked.values[i];

		if (gain >> IMPLAUSIBLE_RATE_SHIFT > elapsed + IMPLAUSIBLE_GRACE_NS)
			return false;
	}
	return true;
}

/* Folds, then keeps the new counts only if the registers were ours all along. */
void pmcmod_cpu_check(struct pmcmod_cpu *c)
{
	struct pmcmod_totals *totals = &c->totals[c->turn];

	if (!c->set)
		return;
	if (c->counted)
		cpu_fold(c);
	if (c->set == &no_events ||
	    (pmcmod_bank_intact(&c->bank) && totals_are_plausible(totals, c->set->nr_events))) {
		totals->checked = totals->live;
		cpu_inform_record(c);
		return;
	}
	totals->live = totals->checked;
	cpu_flag(c, PMCMOD_COUNT_CLOBBERED);
	cpu_halt(c);
}

/* This core type's next set after @turn, in a ring; work->nr_sets if it has none. */
static unsigned int next_turn(const struct pmcmod_work *work, unsigned int turn)
{
	const int pmu = pmcmod_pmu_of(smp_processor_id());

	for (unsigned int i = 0; i < work->nr_sets; i++) {
		turn = turn + 1 < work->nr_sets ? turn + 1 : 0;
		if (work->sets[turn].pmu == pmu)
			return turn;
	}
	return work->nr_sets;
}

static void cpu_begin_turn(struct pmcmod_cpu *c, unsigned int turn)
{
	c->turn = turn;
	c->set = turn < c->work->nr_sets ? &c->work->sets[turn] : &no_events;
	c->tally = &c->totals[turn].live;
	c->turn_began = c->tally->running_ns;
	if (c->counted)
		cpu_baseline(c);
}

/* Straight after a check. */
static void cpu_rotate(struct pmcmod_cpu *c, unsigned int turn)
{
	/* Where a counted task hardly ran, the set has not had its turn yet. */
	if (c->tally->running_ns - c->turn_began < c->work->rotate_ns / 2)
		return;

	pmcmod_bank_unload(&c->bank);
	if (pmcmod_bank_load(&c->bank, &c->work->sets[turn].plan)) {
		cpu_flag(c, PMCMOD_COUNT_CLOBBERED);
		cpu_halt(c);
		return;
	}
	cpu_begin_turn(c, turn);
}

static u64 cpu_period_ns(const struct pmcmod_cpu *c)
{
	return next_turn(c->work, c->turn) == c->turn ? PMCMOD_HW_FOLD_NS : c->work->rotate_ns;
}

static enum hrtimer_restart cpu_tick(struct hrtimer *timer)
{
	struct pmcmod_cpu *c = container_of(timer, struct pmcmod_cpu, timer);
	const unsigned int turn = next_turn(c->work, c->turn);

	pmcmod_cpu_check(c);
	if (c->set && turn != c->turn)
		cpu_rotate(c, turn);
	if (!c->set)
		return HRTIMER_NORESTART;
	hrtimer_forward_now(timer, ns_to_ktime(cpu_period_ns(c)));
	return HRTIMER_RESTART;
}

struct pmcmod_cpu *pmcmod_cpu_alloc(struct pmcmod_work *work, unsigned int cpu)
{
	struct pmcmod_cpu *c;

	c = kvzalloc_node(struct_size(c, totals, work->nr_sets + 1), PMCMOD_GFP_BULK,
			  cpu_to_node(cpu));
	if (!c)
		return NULL;
	c->work = work;
	c->cpu = cpu;
	c->counted = !work->per_task;
	c->seen = cpu_online(cpu);
	hrtimer_setup(&c->timer, cpu_tick, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	return c;
}

/*
 * Borrows the registers and loads set @first. It tries every other set on the
 * way, so that one which the hypervisor will not take fails now, not in a tick.
 */
static int cpu_take_registers(struct pmcmod_cpu *c, unsigned int first)
{
	const struct pmcmod_work *work = c->work;
	const u32 pmu = work->sets[first].pmu;
	unsigned int turn = first;
	u64 counters = 0;
	int err;

	for (unsigned int i = 0; i < work->nr_sets; i++)
		counters |= work->sets[i].pmu == pmu ? work->sets[i].plan.counters : 0;
	err = pmcmod_bank_open(&c->bank, pmcmod_pmu_get(pmu), counters, &work->core);
	if (err)
		return err;

	do {
		if (c->bank.plan)
			pmcmod_bank_unload(&c->bank);
		turn = next_turn(work, turn);
		err = pmcmod_bank_load(&c->bank, &work->sets[turn].plan);
	} while (!err && turn != first);
	if (err)
		pmcmod_bank_close(&c->bank);
	return err;
}

void pmcmod_cpu_start(struct pmcmod_cpu *c)
{
	const unsigned int first = next_turn(c->work, c->work->nr_sets);

	c->error = 0;
	/* Totals from before a clobbering stay apart until they are reset. */
	if (c->set || (c->flags & PMCMOD_COUNT_CLOBBERED))
		return;
	if (first < c->work->nr_sets) {
		c->error = cpu_take_registers(c, first);
		if (c->error)
			return;
		if (c->work->starved[c->work->sets[first].pmu])
			cpu_flag(c, PMCMOD_COUNT_UNDERCOUNTING);
		c->turn = first;
		hrtimer_start(&c->timer, ns_to_ktime(cpu_period_ns(c)),
			      HRTIMER_MODE_REL_PINNED_HARD);
	}
	cpu_begin_turn(c, first);
}

/* Nobody waits for the outcome, so a failure can only be flagged. */
static void cpu_restart(struct pmcmod_cpu *c)
{
	pmcmod_cpu_start(c);
	if (c->error)
		cpu_flag(c, PMCMOD_COUNT_CLOBBERED);
}

/* Tasks leave a CPU before it goes offline, so for them that is no gap. */
static void cpu_note_gap(struct pmcmod_cpu *c)
{
	if (!c->work->per_task)
		cpu_flag(c, PMCMOD_COUNT_INTERRUPTED);
}

void pmcmod_cpu_resume(struct pmcmod_cpu *c)
{
	c->breaks++;
	cpu_note_gap(c);
	cpu_restart(c);
}

void pmcmod_cpu_stop(struct pmcmod_cpu *c)
{
	c->breaks++;
	/* A pinned hard timer cannot be running while its CPU is here. */
	hrtimer_cancel(&c->timer);
	pmcmod_cpu_check(c);
	if (c->set)
		cpu_halt(c);
}

static bool work_is_counting(const struct pmcmod_work *work)
{
	return work->running && !work->suspended;
}

void pmcmod_cpu_reset(struct pmcmod_cpu *c)
{
	const bool online = c == this_cpu_read(pmcmod_cpus);

	pmcmod_cpu_check(c);
	memset(c->totals, 0, flex_array_size(c, totals, c->work->nr_sets + 1));
	c->turn_began = 0;
	c->flags = 0;
	c->seen = online;
	if (online && work_is_counting(c->work))
		cpu_restart(c);
}

void pmcmod_cpu_snapshot(struct pmcmod_cpu *c, struct pmcmod_cpu_snapshot *to)
{
	pmcmod_cpu_check(c);
	for (unsigned int i = 0; i < c->work->nr_sets; i++)
		to->sets[i] = c->totals[i].checked;
	for (unsigned int i = 0; i <= c->work->nr_sets; i++)
		to->enabled_ns += c->totals[i].checked.running_ns;
	to->seen = c->seen;
	to->flags = c->flags | atomic_read(&c->work->flags);
	to->breaks = c->breaks;
}

static void snapshot_reg(struct pmcmod_cpu_snapshot *to, const struct pmcmod_set *set, u32 id)
{
	struct pmc_reg *reg = &to->regs[to->nr_regs];

	reg->id = id;
	if (!pmcmod_hw_get_reg(pmcmod_pmu_get(set->pmu), id, &reg->value))
		to->nr_regs++;
}

/* What the registers of the current set hold, whoever wrote them. */
void pmcmod_cpu_snapshot_regs(struct pmcmod_cpu *c, struct pmcmod_cpu_snapshot *to)
{
	const struct pmcmod_set *set = &c->work->sets[c->turn];

	if (c != this_cpu_read(pmcmod_cpus) || !work_is_counting(c->work) ||
	    c->turn == c->work->nr_sets || set->pmu != pmcmod_pmu_of(smp_processor_id()))
		return;
	for (unsigned int i = 0; i < set->plan.nr_regs; i++)
		snapshot_reg(to, set, set->plan.regs[i].id);
	if (c->work->core.mask)
		snapshot_reg(to, set, c->work->core.id);
}

int pmcmod_cpu_online(unsigned int cpu)
{
	const bool known = pmcmod_pmu_of(cpu) >= 0;
	struct pmcmod_cpu *c = per_cpu(pmcmod_cpus, cpu);

	if (!known)
		pmcmod_pmu_discover();
	if (!c)
		return 0;
	if (c->work->reader && c->work->running)
		pmcmod_hw_prepare(cpumask_of(cpu), c->work->reader);

	local_irq_disable();
	c->seen = true;
	/* The session's author may never have heard of this core type. */
	if (!known && next_turn(c->work, 0) == c->work->nr_sets)
		pmcmod_work_flag(c->work, PMCMOD_COUNT_INCOMPLETE);
	if (work_is_counting(c->work))
		pmcmod_cpu_resume(c);
	local_irq_enable();
	return 0;
}

int pmcmod_cpu_offline(unsigned int cpu)
{
	struct pmcmod_cpu *c = per_cpu(pmcmod_cpus, cpu);

	if (!c)
		return 0;

	local_irq_disable();
	if (c->work->running)
		cpu_note_gap(c);
	pmcmod_cpu_stop(c);
	local_irq_enable();
	return 0;
}
