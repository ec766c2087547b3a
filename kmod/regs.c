// SPDX-License-Identifier: GPL-2.0
#include <linux/jiffies.h>
#include <linux/sched/clock.h>

#include "regs.h"
#include "totals.h"

/*
 * perf throttles a sampling event by stopping its counter, and starts it again at
 * the next tick without rewriting the count. The registers look as if the event
 * were gone, so we wait until the count has stood still for longer than that.
 */
static bool has_stood_still(struct pmcmod_regs *regs, unsigned int counter)
{
	u64 value;

	if (pmcmod_hw.get_count(regs->pmu, counter, &value))
		return true;
	if (value != regs->stopped[counter].value) {
		regs->stopped[counter].value = value;
		regs->stopped[counter].since = jiffies;
	}
	return time_after_eq(jiffies, regs->stopped[counter].since + PMCMOD_STOPPED_JIFFIES);
}

void pmcmod_regs_usage(struct pmcmod_regs *regs, u64 resources, struct pmcmod_usage *usage)
{
	unsigned int n;

	lockdep_assert_irqs_disabled();
	if (regs->plan)
		resources &= ~regs->plan->counters;
	pmcmod_hw.usage(regs->pmu, resources & ~regs->reserved, usage);
	pmc_for_each_bit(n, usage->stopped) {
		if (has_stood_still(regs, n))
			usage->stopped &= ~BIT_ULL(n);
	}
	usage->enabled |= usage->stopped | (resources & regs->reserved);
	usage->perf |= usage->stopped | (resources & regs->reserved);
}

static bool reg_holds(const struct pmcmod_regs *regs, const struct pmc_reg *reg)
{
	u64 value;

	return !pmcmod_hw.get_reg(regs->pmu, reg->id, &value) && (value & reg->mask) == reg->value;
}

/* Puts back @bits of the plan's register @i. If @careful, only while they hold our value. */
static void restore_reg(const struct pmcmod_regs *regs, const struct pmc_plan *plan, unsigned int i,
			u64 bits, bool careful)
{
	const struct pmc_reg *reg = &plan->regs[i];
	u64 value = 0;

	if ((careful || ~bits) && pmcmod_hw.get_reg(regs->pmu, reg->id, &value))
		return;
	if (careful && ((value ^ reg->value) & bits))
		return;
	value = (value & ~bits) | (regs->saved_regs[i] & bits);
	if (pmcmod_hw.restore_reg)
		pmcmod_hw.restore_reg(regs->pmu, reg->id, value);
	else
		pmcmod_hw.set_reg(regs->pmu, reg->id, value);
}

static void restore_counts(const struct pmcmod_regs *regs, u64 counters)
{
	unsigned int n;

	pmc_for_each_bit(n, counters)
		pmcmod_hw.set_count(regs->pmu, n, regs->saved_counts[n]);
}

/* Saves and presets @counters. This also proves that they exist, which fast reads assume. */
static int preset_counts(struct pmcmod_regs *regs, u64 counters)
{
	const struct pmc_pmu *pmu = regs->pmu;
	unsigned int n;

	pmc_for_each_bit(n, counters) {
		const u64 preset = pmcmod_hw.preset ? pmcmod_hw.preset(pmu, n) : 0;

		if (pmcmod_hw.get_count(pmu, n, &regs->saved_counts[n]) ||
		    pmcmod_hw.set_count(pmu, n, preset)) {
			/* The refusal names a counter by its control register. */
			regs->failed_reg = PMC_REG_EVTSEL + min_t(u32, n, PMCMOD_FIXED_BASE);
			restore_counts(regs, counters & (BIT_ULL(n) - 1));
			return -EIO;
		}
	}
	return 0;
}

static int write_controls(struct pmcmod_regs *regs, const struct pmc_plan *plan)
{
	unsigned int written = 0;

	while (written < plan->nr_regs) {
		const struct pmc_reg *reg = &plan->regs[written];
		u64 *saved = &regs->saved_regs[written];

		regs->failed_reg = reg->id;
		if (pmcmod_hw.get_reg(regs->pmu, reg->id, saved) ||
		    pmcmod_hw.set_reg(regs->pmu, reg->id, (*saved & ~reg->mask) | reg->value))
			goto undo;
		written++;
		/* A hypervisor may drop a write, or some of its bits, without a fault. */
		if (!reg_holds(regs, reg))
			goto undo;
	}
	return 0;

undo:
	while (written--)
		restore_reg(regs, plan, written, plan->regs[written].mask, false);
	return -EIO;
}

static void leave(struct pmcmod_regs *regs)
{
	if (pmcmod_hw.leave)
		pmcmod_hw.leave(regs->pmu, &regs->core);
}

static int write_plan(struct pmcmod_regs *regs, const struct pmc_plan *plan)
{
	int err;

	if (!pmcmod_hw.is_intact(regs->pmu, plan))
		return -ESTALE;
	err = preset_counts(regs, plan->counters);
	if (err)
		return err;
	err = write_controls(regs, plan);
	if (err) {
		restore_counts(regs, plan->counters);
		return err;
	}

	regs->plan = plan;
	regs->damaged = false;
	regs->suspect = 0;
	regs->stamp = local_clock();
	for (unsigned int i = 0; i < plan->nr_events; i++)
		regs->last[i] = pmcmod_hw_read(pmcmod_hw_index(plan->slots[i].counter));
	return 0;
}

static void restore_plan(struct pmcmod_regs *regs)
{
	const struct pmc_plan *plan = regs->plan;
	u64 ours = plan->counters;

	if (regs->damaged)
		ours &= ~pmcmod_hw.lost(regs->pmu, plan);
	for (unsigned int i = plan->nr_regs; i--;) {
		const u64 bits = pmcmod_hw.owned_bits(regs->pmu, &plan->regs[i], ours);

		if (bits)
			restore_reg(regs, plan, i, bits, regs->damaged);
	}
	restore_counts(regs, ours & ~regs->suspect);
	/* A counter wraps only if someone else has moved it. */
	if (regs->damaged && pmcmod_hw.clear_overflow)
		pmcmod_hw.clear_overflow(regs->pmu, ours);
	regs->plan = NULL;
}

int pmcmod_regs_load(struct pmcmod_regs *regs, const struct pmc_plan *plan,
		     const struct pmc_reg *core)
{
	int err = 0;

	lockdep_assert_irqs_disabled();
	if (regs->plan)
		restore_plan(regs);
	else if (pmcmod_hw.enter)
		err = pmcmod_hw.enter(regs->pmu, core);
	if (err)
		return err;

	regs->core = *core;
	err = write_plan(regs, plan);
	if (err)
		leave(regs);
	return err;
}

void pmcmod_regs_unload(struct pmcmod_regs *regs)
{
	lockdep_assert_irqs_disabled();
	if (!regs->plan)
		return;
	restore_plan(regs);
	leave(regs);
}

/*
 * Reads the counters, and returns those that someone else has written. Such a counter seems to
 * have gained more than its event can in the time.
 */
static u64 read_and_find_suspects(struct pmcmod_regs *regs)
{
	const struct pmc_plan *plan = regs->plan;
	const u64 began = local_clock();
	u64 gains[PMCMOD_MAX_SET_EVENTS], elapsed, suspect = 0;

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const unsigned int counter = plan->slots[i].counter;
		const u64 now = pmcmod_hw_read(pmcmod_hw_index(counter));

		gains[i] = pmcmod_gain(now, regs->last[i], pmcmod_hw_mask(regs->pmu, counter),
				       PMCMOD_HW_MAX_REWIND);
		regs->last[i] = now;
	}
	elapsed = local_clock() - regs->stamp + PMCMOD_HW_GRACE_NS;
	regs->stamp = began;
	regs->least_gain = U64_MAX;
	for (unsigned int i = 0; i < plan->nr_events; i++) {
		regs->least_gain = min(regs->least_gain, gains[i]);
		if (div_u64(gains[i], plan->slots[i].max_rate) > elapsed)
			suspect |= BIT_ULL(plan->slots[i].counter);
	}
	return suspect;
}

static bool controls_are_intact(const struct pmcmod_regs *regs)
{
	if (!pmcmod_hw.is_intact(regs->pmu, regs->plan))
		return false;
	for (unsigned int i = 0; i < regs->plan->nr_regs; i++) {
		if (!reg_holds(regs, &regs->plan->regs[i]))
			return false;
	}
	return !regs->core.mask || reg_holds(regs, &regs->core);
}

/* Whether every suspect counter held a count of perf's when we took it. */
static bool suspects_were_dirty(const struct pmcmod_regs *regs)
{
	unsigned int n;

	if (!pmcmod_hw.kernel_may_zero || !pmcmod_hw.kernel_may_zero(regs->pmu))
		return false;
	pmc_for_each_bit(n, regs->suspect) {
		if (regs->saved_counts[n] <= pmcmod_hw_mask(regs->pmu, n) / 2)
			return false;
	}
	return true;
}

bool pmcmod_regs_need_preset(const struct pmcmod_regs *regs)
{
	for (unsigned int i = 0; pmcmod_hw.needs_preset && i < regs->plan->nr_events; i++) {
		if (pmcmod_hw.needs_preset(regs->pmu, regs->plan->slots[i].counter, regs->last[i]))
			return true;
	}
	return false;
}

enum pmcmod_loss pmcmod_regs_verify(struct pmcmod_regs *regs)
{
	bool intact;

	lockdep_assert_irqs_disabled();
	regs->suspect = read_and_find_suspects(regs);
	intact = controls_are_intact(regs);
	/* After a long sleep any gain is possible, but a count this high may still be perf's. */
	if (intact && !regs->suspect && pmcmod_regs_need_preset(regs))
		intact = !pmcmod_hw.lost(regs->pmu, regs->plan);
	regs->damaged = !intact || regs->suspect;

	if (!regs->damaged)
		return PMCMOD_LOSS_NONE;
	if (pmcmod_hw.perf_intruded(regs->pmu, regs->plan))
		return PMCMOD_LOSS_PERF;
	return intact && suspects_were_dirty(regs) ? PMCMOD_LOSS_CLEANUP : PMCMOD_LOSS_OTHER;
}
