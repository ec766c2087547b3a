// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "compat.h"
#include "cpu.h"
#include "pmu.h"
#include "selftest.h"
#include "availability.h"

/**
 * struct availability - the state of one core type's resources, over some CPUs
 * @index: the core type's index
 * @pmu: its description
 * @busy: switched on by others, or perhaps only throttled by perf
 * @perf: those of @busy that are perf's
 * @sampled: those of @perf that are really our own samplers'
 * @stopped: those of @perf that will be free soon, unless they were throttled
 * @failed: the counters that do not count while the others are on
 * @fell_short: on some CPU, a counter of @plan did not count a loop of known length
 * @unreadable: the instruction that reads a counter faults
 * @plan: for the test, and scratch otherwise
 */
struct availability {
	unsigned int index;
	struct pmc_pmu pmu;
	atomic64_t busy;
	atomic64_t perf;
	atomic64_t sampled;
	atomic64_t stopped;
	u64 failed;
	bool fell_short;
	bool unreadable;
	struct pmc_plan plan;
};

static bool has_type(int cpu, void *arg)
{
	const struct availability *avail = arg;

	return pmcmod_pmu_of(cpu) == avail->index;
}

static void read_usage_here(void *arg)
{
	struct pmcmod_cpu *cpu = this_cpu_ptr(&pmcmod_cpus);
	struct availability *avail = arg;
	struct pmcmod_usage usage;
	const u64 companions = (u64)avail->pmu.companions << PMCMOD_COMPANION_SHIFT;

	if (cpu->halted)
		return;
	/* Our own frame is left out of the usage, so it must still be ours. */
	pmcmod_cpu_check(cpu);
	pmcmod_regs_usage(&cpu->regs, avail->pmu.counters | companions, &usage);
	cpu->busy = usage.enabled;
	atomic64_or(usage.enabled, &avail->busy);
	atomic64_or(usage.perf, &avail->perf);
	atomic64_or(cpu->regs.reserved, &avail->sampled);
	atomic64_or(usage.stopped, &avail->stopped);
	if (pmcmod_hw.can_read && !pmcmod_hw.can_read(&avail->pmu))
		WRITE_ONCE(avail->unreadable, true);
}

static void selftest_here(void *arg)
{
	struct pmcmod_cpu *cpu = this_cpu_ptr(&pmcmod_cpus);
	struct availability *avail = arg;
	struct pmcmod_usage usage;

	if (cpu->halted)
		return;
	pmcmod_cpu_pause(cpu);
	/* perf may have taken a counter since the usage was read. */
	pmcmod_regs_usage(&cpu->regs, avail->plan.counters, &usage);
	if (!usage.enabled && pmcmod_selftest_run(&cpu->regs, &avail->plan))
		WRITE_ONCE(avail->fell_short, true);
	pmcmod_cpu_unpause(cpu);
}

static void find_busy(struct availability *avail, const struct cpumask *cpus)
{
	unsigned int cpu;

	atomic64_set(&avail->busy, 0);
	atomic64_set(&avail->perf, 0);
	atomic64_set(&avail->stopped, 0);
	on_each_cpu_cond_mask(has_type, read_usage_here, avail, true, cpus);
	/* The NMI watchdog will take the same counter on a CPU that comes online. */
	for_each_cpu_andnot(cpu, cpus, cpu_online_mask) {
		if (pmcmod_pmu_assumed(cpu) == avail->index)
			per_cpu(pmcmod_cpus, cpu).busy = atomic64_read(&avail->busy);
	}
}

/* Whether those of @counters that can be tried all count at once. They are left in @avail->plan. */
static bool pass_together(struct availability *avail, const struct cpumask *cpus, u64 counters)
{
	WRITE_ONCE(avail->fell_short, false);
	if (pmcmod_selftest_plan(&avail->pmu, counters, &avail->plan))
		on_each_cpu_cond_mask(has_type, selftest_here, avail, true, cpus);
	return !READ_ONCE(avail->fell_short);
}

/*
 * Returns those of @counters that have to be left out. A host stops the first of its guest's
 * counters that finds no room, and also all that were programmed after it. So which ones fell
 * short says little, and they are added one at a time instead.
 */
static u64 find_surplus(struct availability *avail, const struct cpumask *cpus, u64 counters)
{
	/* A general counter can stand in for the fixed one for cycles, but not the other way round. */
	const u64 ranks[] = { PMCMOD_SELFTEST_FIXED_INSNS, ~PMC_FIXED(1), ~0ULL };
	u64 working = 0, surplus = 0;
	unsigned int n;

	for (size_t i = 0; i < ARRAY_SIZE(ranks); i++) {
		pmc_for_each_bit(n, counters & ranks[i] & ~(working | surplus)) {
			if (pass_together(avail, cpus, working | BIT_ULL(n)))
				working |= BIT_ULL(n);
			else
				surplus |= BIT_ULL(n);
		}
	}
	return surplus;
}

static void find_failed(struct availability *avail, const struct cpumask *cpus)
{
	unsigned int cpu;

	if (!pass_together(avail, cpus, avail->pmu.counters & ~atomic64_read(&avail->busy))) {
		const u64 tried = avail->plan.counters;

		avail->failed = find_surplus(avail, cpus, tried);
		/* If no general counter works, there is no trusting those that cannot be tried. */
		if ((tried & PMC_GENERAL_COUNTERS) &&
		    !(tried & PMC_GENERAL_COUNTERS & ~avail->failed))
			avail->failed = avail->pmu.counters;
	}
	for_each_cpu(cpu, cpus) {
		if (pmcmod_pmu_assumed(cpu) == avail->index)
			per_cpu(pmcmod_cpus, cpu).failed = avail->failed;
	}
}

static void availability_init(struct availability *avail, unsigned int index,
			      const struct cpumask *cpus)
{
	lockdep_assert_held(&pmcmod_session_lock);
	memset(avail, 0, sizeof(*avail));
	avail->index = index;
	pmcmod_pmu_describe(index, &avail->pmu);
	if (avail->pmu.counters)
		find_busy(avail, cpus);
}

int pmcmod_availability_update(const struct cpumask *cpus, bool selftest)
{
	struct availability *avail = kzalloc_obj(*avail, GFP_KERNEL);

	if (!avail)
		return -ENOMEM;
	for (unsigned int i = 0; i < pmcmod_pmu_count(); i++) {
		availability_init(avail, i, cpus);
		if (selftest)
			find_failed(avail, cpus);
	}
	kfree(avail);
	return 0;
}

/* Whether each of the type's sets fits without the resources in @unusable. */
static bool sets_fit(struct availability *avail, const struct pmcmod_config *config, u64 unusable)
{
	for (unsigned int i = 0; i < config->nr_sets; i++) {
		const struct pmcmod_set *set = &config->sets[i];

		if (set->pmu == avail->index &&
		    !pmcmod_plan_around(&avail->pmu, unusable, set->events, set->nr_events,
					pmcmod_config_plan_flags(config), &avail->plan))
			return false;
	}
	return true;
}

/*
 * The counters that a client must leave idle, so that the host has a third one for each AMD
 * pair. They are the highest of @usable.
 */
static u64 host_overhead_counters(const struct availability *avail,
				  const struct pmcmod_config *config, u64 usable)
{
	unsigned int pairs = 0;
	u64 idle = 0;

	for (unsigned int i = 0; i < config->nr_sets; i++)
		pairs += pmcmod_plan_host_overhead(&avail->pmu, &config->sets[i].plan);
	while (hweight64(idle) < min_t(u32, pairs, hweight64(usable & ~idle) / 2))
		idle |= BIT_ULL(fls64(usable & ~idle) - 1);
	return idle;
}

static int refuse_unfit(struct availability *avail, const struct pmcmod_config *config, u64 foreign,
			u64 perf, u64 failed, struct pmcmod_refusal *refusal)
{
	const u64 usable = avail->pmu.counters & ~(foreign | perf | failed);
	const u64 overhead = host_overhead_counters(avail, config, usable);
	char name[PMC_NAME_LEN];

	refusal->avoided = (foreign | perf | failed | overhead) & PMCMOD_ALL_COUNTERS;
	if (perf && perf == atomic64_read(&avail->sampled) &&
	    sets_fit(avail, config, foreign | failed))
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_BUSY,
			"Ask for fewer events in a set, or wait for it to end.",
			"the events do not fit beside those of a session that samples");
	refusal->perf = perf;
	refusal->perf_counters = perf & PMCMOD_ALL_COUNTERS;
	if (perf && sets_fit(avail, config, foreign | failed))
		return pmcmod_refuse(refusal, PMCMOD_REASON_BUSY,
				     "Ask for fewer events in a set, or wait for perf.",
				     "the events do not fit beside those of perf");
	if (failed)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_NOT_EXPOSED,
			"Ask for fewer events, or leave the choice of counters to pmcmod. 'pmcctl probe' tests each counter.",
			"the events do not fit without %s, which accepts writes but does not count (%u such in all)",
			pmc_counter_name(__ffs64(failed), name), (u32)hweight64(failed));
	if (!foreign)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_NOT_EXPOSED, "Ask for fewer events in a set.",
			"the events do not fit, since the host spends a third counter on each pair");
	return pmcmod_refuse(
		refusal, PMCMOD_REASON_BUSY,
		"Ask for fewer events, or stop whatever uses the counter: firmware, or a tool that writes MSRs. If nothing reads it, load pmcmod with reclaim=1.",
		"the events do not fit without %s, which something else has switched on (%u such in all)",
		pmc_counter_name(__ffs64(foreign), name), (u32)hweight64(foreign));
}

/*
 * Whether to wait until the counters that perf has stopped can be taken. An exclusive session
 * must know that perf has gone. A guest must try all its counters together, to learn how many
 * the host can back. Any other session waits only if it needs those counters.
 */
static bool should_wait_for_stopped(struct availability *avail, const struct pmcmod_config *config)
{
	if (!atomic64_read(&avail->stopped))
		return false;
	return pmcmod_config_exclusive(config) || pmcmod_hw_host_shares(&avail->pmu) ||
	       !sets_fit(avail, config, atomic64_read(&avail->busy));
}

static int check_core_type(struct availability *avail, struct pmcmod_session *session,
			   bool selftest, bool wait, struct pmcmod_refusal *refusal)
{
	const struct pmcmod_config *config = &session->config;
	u64 perf, foreign, failed;

	if (should_wait_for_stopped(avail, config)) {
		schedule_timeout_uninterruptible(PMCMOD_STOPPED_JIFFIES);
		find_busy(avail, config->cpus);
	}
	if (avail->unreadable)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_UNSUPPORTED,
			"Count in an HVM or PVH guest, or use perf.",
			"the rdpmc instruction faults here, as it does in a Xen PV guest");
	perf = atomic64_read(&avail->perf);
	foreign = atomic64_read(&avail->busy) & ~perf;
	if ((perf & ~atomic64_read(&avail->sampled)) && pmcmod_config_exclusive(config))
		return pmcmod_refuse_perf_busy(refusal);
	if (selftest)
		find_failed(avail, config->cpus);

	/* If all have failed there is nothing to choose between them, and the counts are flagged. */
	failed = avail->failed;
	if (failed == avail->pmu.counters)
		failed = 0;
	session->avoided |= (foreign | perf | failed) & PMCMOD_ALL_COUNTERS;
	session->perf_counters |= perf & PMCMOD_ALL_COUNTERS;
	if (wait && !pmcmod_config_pinned(config))
		perf = 0;
	if (sets_fit(avail, config, foreign | perf | failed))
		return 0;
	return refuse_unfit(avail, config, foreign, perf, failed, refusal);
}

int pmcmod_availability_check(struct pmcmod_session *session, bool selftest, bool wait,
			      struct pmcmod_refusal *refusal)
{
	struct availability *avail = kzalloc_obj(*avail, GFP_KERNEL);
	int err = 0;

	if (!avail)
		return -ENOMEM;
	session->avoided = 0;
	session->perf_counters = 0;
	for (unsigned int i = 0; i < pmcmod_pmu_count() && !err; i++) {
		availability_init(avail, i, session->config.cpus);
		err = check_core_type(avail, session, selftest, wait, refusal);
	}
	kfree(avail);
	return err;
}
