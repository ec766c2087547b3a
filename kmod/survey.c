// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/sched.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "compat.h"
#include "cpu.h"
#include "pmu.h"
#include "selftest.h"
#include "survey.h"

/**
 * struct survey - one core type's resources, on all the CPUs surveyed
 * @index: the type's
 * @pmu: its description
 * @busy: switched on by others, or perhaps only throttled by perf
 * @perf: those of @busy that are perf's
 * @sampled: those of @perf that are really our own samplers'
 * @settling: those of @perf that will be free soon, unless they were throttled
 * @failed: do not count beside the others
 * @fell_short: on some CPU, a counter of @plan did not count a loop of known length
 * @unreadable: the instruction that reads a counter faults
 * @plan: for the test, and scratch otherwise
 */
struct survey {
	unsigned int index;
	struct pmc_pmu pmu;
	atomic64_t busy;
	atomic64_t perf;
	atomic64_t sampled;
	atomic64_t settling;
	u64 failed;
	bool fell_short;
	bool unreadable;
	struct pmc_plan plan;
};

static bool has_type(int cpu, void *arg)
{
	const struct survey *survey = arg;

	return pmcmod_pmu_of(cpu) == survey->index;
}

static void look(void *arg)
{
	struct pmcmod_cpu *cpu = this_cpu_ptr(&pmcmod_cpus);
	struct survey *survey = arg;
	struct pmcmod_usage usage;
	const u64 companions = (u64)survey->pmu.companions << PMCMOD_COMPANION_SHIFT;

	if (cpu->halted)
		return;
	/* Our own frame is left out of the usage, so it must still be ours. */
	pmcmod_cpu_check(cpu);
	pmcmod_regs_usage(&cpu->regs, survey->pmu.counters | companions, &usage);
	cpu->busy = usage.enabled;
	atomic64_or(usage.enabled, &survey->busy);
	atomic64_or(usage.perf, &survey->perf);
	atomic64_or(cpu->regs.reserved, &survey->sampled);
	atomic64_or(usage.stopped, &survey->settling);
	if (pmcmod_hw.can_read && !pmcmod_hw.can_read(&survey->pmu))
		WRITE_ONCE(survey->unreadable, true);
}

static void test(void *arg)
{
	struct pmcmod_cpu *cpu = this_cpu_ptr(&pmcmod_cpus);
	struct survey *survey = arg;
	struct pmcmod_usage usage;

	if (cpu->halted)
		return;
	pmcmod_cpu_pause(cpu);
	/* perf may have come since the look. */
	pmcmod_regs_usage(&cpu->regs, survey->plan.counters, &usage);
	if (!usage.enabled && pmcmod_selftest_run(&cpu->regs, &survey->plan))
		WRITE_ONCE(survey->fell_short, true);
	pmcmod_cpu_unpause(cpu);
}

static void survey_usage(struct survey *survey, const struct cpumask *cpus)
{
	unsigned int cpu;

	atomic64_set(&survey->busy, 0);
	atomic64_set(&survey->perf, 0);
	atomic64_set(&survey->settling, 0);
	on_each_cpu_cond_mask(has_type, look, survey, true, cpus);
	/* The NMI watchdog will take the same counter on a CPU that comes online. */
	for_each_cpu_andnot(cpu, cpus, cpu_online_mask) {
		if (max(pmcmod_pmu_of(cpu), 0) == survey->index)
			per_cpu(pmcmod_cpus, cpu).busy = atomic64_read(&survey->busy);
	}
}

/* Whether those of @counters that can be tried all count at once. They are in the survey's plan. */
static bool pass_together(struct survey *survey, const struct cpumask *cpus, u64 counters)
{
	WRITE_ONCE(survey->fell_short, false);
	if (pmcmod_selftest_plan(&survey->pmu, counters, &survey->plan))
		on_each_cpu_cond_mask(has_type, test, survey, true, cpus);
	return !READ_ONCE(survey->fell_short);
}

/*
 * Returns those of @counters that have to be left out. A host stops the first of its guest's
 * counters that finds no room, and also all that were programmed after it. So which ones fell
 * short says little, and they are added one at a time instead.
 */
static u64 find_surplus(struct survey *survey, const struct cpumask *cpus, u64 counters)
{
	/* A general counter can stand in for the fixed one for cycles, but not the other way round. */
	const u64 ranks[] = { PMCMOD_SELFTEST_BALLAST, ~PMC_FIXED(1), ~0ULL };
	u64 working = 0, surplus = 0;
	unsigned int n;

	for (size_t i = 0; i < ARRAY_SIZE(ranks); i++) {
		pmc_for_each_bit(n, counters & ranks[i] & ~(working | surplus)) {
			if (pass_together(survey, cpus, working | BIT_ULL(n)))
				working |= BIT_ULL(n);
			else
				surplus |= BIT_ULL(n);
		}
	}
	return surplus;
}

static void survey_counters(struct survey *survey, const struct cpumask *cpus)
{
	unsigned int cpu;

	if (!pass_together(survey, cpus, survey->pmu.counters & ~atomic64_read(&survey->busy))) {
		const u64 tried = survey->plan.counters;

		survey->failed = find_surplus(survey, cpus, tried);
		/* If no general counter works, there is no trusting those that cannot be tried. */
		if ((tried & PMC_GENERAL_COUNTERS) &&
		    !(tried & PMC_GENERAL_COUNTERS & ~survey->failed))
			survey->failed = survey->pmu.counters;
	}
	for_each_cpu(cpu, cpus) {
		if (max(pmcmod_pmu_of(cpu), 0) == survey->index)
			per_cpu(pmcmod_cpus, cpu).failed = survey->failed;
	}
}

static void survey_begin(struct survey *survey, unsigned int index, const struct cpumask *cpus)
{
	lockdep_assert_held(&pmcmod_session_lock);
	memset(survey, 0, sizeof(*survey));
	survey->index = index;
	pmcmod_pmu_describe(index, &survey->pmu);
	if (survey->pmu.counters)
		survey_usage(survey, cpus);
}

int pmcmod_survey(const struct cpumask *cpus, bool selftest)
{
	struct survey *survey = kzalloc_obj(*survey, GFP_KERNEL);

	if (!survey)
		return -ENOMEM;
	for (unsigned int i = 0; i < pmcmod_pmu_count(); i++) {
		survey_begin(survey, i, cpus);
		if (selftest)
			survey_counters(survey, cpus);
	}
	kfree(survey);
	return 0;
}

/* Whether each of the type's sets fits without the resources in @unusable. */
static bool sets_fit(struct survey *survey, const struct pmcmod_config *config, u64 unusable)
{
	for (unsigned int i = 0; i < config->nr_sets; i++) {
		const struct pmcmod_set *set = &config->sets[i];

		if (set->pmu == survey->index &&
		    !pmcmod_plan_around(&survey->pmu, unusable, set->events, set->nr_events,
					pmcmod_config_plan_flags(config), &survey->plan))
			return false;
	}
	return true;
}

/* The highest of @usable, as many as a client must leave idle to pay the host's surcharge. */
static u64 surcharge_counters(const struct survey *survey, const struct pmcmod_config *config,
			      u64 usable)
{
	unsigned int pairs = 0;
	u64 idle = 0;

	for (unsigned int i = 0; i < config->nr_sets; i++)
		pairs += pmcmod_plan_surcharge(&survey->pmu, &config->sets[i].plan);
	while (hweight64(idle) < min_t(u32, pairs, hweight64(usable & ~idle) / 2))
		idle |= BIT_ULL(fls64(usable & ~idle) - 1);
	return idle;
}

static int refuse_unfit(struct survey *survey, const struct pmcmod_config *config, u64 foreign,
			u64 perf, u64 failed, struct pmcmod_refusal *refusal)
{
	const u64 usable = survey->pmu.counters & ~(foreign | perf | failed);
	const u64 surcharge = surcharge_counters(survey, config, usable);
	char name[PMC_NAME_LEN];

	refusal->avoided = (foreign | perf | failed | surcharge) & PMCMOD_ALL_COUNTERS;
	if (perf && perf == atomic64_read(&survey->sampled) &&
	    sets_fit(survey, config, foreign | failed))
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_BUSY,
			"Ask for fewer events in a set, or wait for it to end.",
			"the events do not fit beside those of a session that samples");
	refusal->perf = perf;
	refusal->perf_counters = perf & PMCMOD_ALL_COUNTERS;
	if (perf && sets_fit(survey, config, foreign | failed))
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

/* A guest must try all its counters together, to learn how many the host can back. */
static bool should_let_settle(struct survey *survey, const struct pmcmod_config *config)
{
	if (!atomic64_read(&survey->settling))
		return false;
	return pmcmod_config_exclusive(config) || pmcmod_hw_host_shares(&survey->pmu) ||
	       !sets_fit(survey, config, atomic64_read(&survey->busy));
}

static int admit_type(struct survey *survey, struct pmcmod_session *session, bool selftest,
		      bool wait, struct pmcmod_refusal *refusal)
{
	const struct pmcmod_config *config = &session->config;
	u64 perf, foreign, failed;

	if (should_let_settle(survey, config)) {
		schedule_timeout_uninterruptible(PMCMOD_SETTLE_JIFFIES);
		survey_usage(survey, config->cpus);
	}
	if (survey->unreadable)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_UNSUPPORTED,
			"Count in an HVM or PVH guest, or use perf.",
			"the rdpmc instruction faults here, as it does in a Xen PV guest");
	perf = atomic64_read(&survey->perf);
	foreign = atomic64_read(&survey->busy) & ~perf;
	if ((perf & ~atomic64_read(&survey->sampled)) && pmcmod_config_exclusive(config))
		return pmcmod_refuse_perf_busy(refusal);
	if (selftest)
		survey_counters(survey, config->cpus);

	/* If all have failed there is nothing to choose between them, and the counts are flagged. */
	failed = survey->failed;
	if (failed == survey->pmu.counters)
		failed = 0;
	session->avoided |= (foreign | perf | failed) & PMCMOD_ALL_COUNTERS;
	session->perf_counters |= perf & PMCMOD_ALL_COUNTERS;
	if (wait && !pmcmod_config_pinned(config))
		perf = 0;
	if (sets_fit(survey, config, foreign | perf | failed))
		return 0;
	return refuse_unfit(survey, config, foreign, perf, failed, refusal);
}

int pmcmod_survey_admit(struct pmcmod_session *session, bool selftest, bool wait,
			struct pmcmod_refusal *refusal)
{
	struct survey *survey = kzalloc_obj(*survey, GFP_KERNEL);
	int err = 0;

	if (!survey)
		return -ENOMEM;
	session->avoided = 0;
	session->perf_counters = 0;
	for (unsigned int i = 0; i < pmcmod_pmu_count() && !err; i++) {
		survey_begin(survey, i, session->config.cpus);
		err = admit_type(survey, session, selftest, wait, refusal);
	}
	kfree(survey);
	return err;
}
