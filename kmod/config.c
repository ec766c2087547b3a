// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "config.h"
#include "hw/hw.h"
#include "pmu.h"
#include "totals.h"

int pmcmod_config_init(struct pmcmod_config *config, unsigned int nr_sets)
{
	config->sets = kvcalloc(nr_sets, sizeof(*config->sets), PMCMOD_GFP_BULK);
	if (!config->sets)
		return -ENOMEM;
	config->nr_sets = nr_sets;
	return zalloc_cpumask_var(&config->cpus, GFP_KERNEL_ACCOUNT) ? 0 : -ENOMEM;
}

void pmcmod_config_free(struct pmcmod_config *config)
{
	for (unsigned int i = 0; i < config->nr_sets; i++) {
		for (unsigned int j = 0; j < PMCMOD_MAX_SET_EVENTS; j++)
			kfree(config->sets[i].labels[j]);
	}
	kvfree(config->sets);
	free_cpumask_var(config->cpus);
}

u32 pmcmod_config_plan_flags(const struct pmcmod_config *config)
{
	u32 flags = 0;

	if (pmcmod_config_per_task(config))
		flags |= PMC_PLAN_PER_TASK;
	if (config->flags & PMCMOD_SESSION_USER_READ)
		flags |= PMC_PLAN_USER_READ;
	return flags;
}

/* The sets were zeroed, so their padding and unused events are equal. */
static bool sets_equal(const struct pmcmod_set *a, const struct pmcmod_set *b)
{
	return a->pmu == b->pmu && a->nr_events == b->nr_events &&
	       !memcmp(a->events, b->events, sizeof(a->events));
}

bool pmcmod_config_same_events(const struct pmcmod_config *a, const struct pmcmod_config *b)
{
	if (a->nr_sets != b->nr_sets)
		return false;
	for (unsigned int i = 0; i < a->nr_sets; i++) {
		if (!sets_equal(&a->sets[i], &b->sets[i]))
			return false;
	}
	return true;
}

const struct pmcmod_set *pmcmod_config_set_for(const struct pmcmod_config *config, int pmu)
{
	for (unsigned int i = 0; i < config->nr_sets; i++) {
		if ((int)config->sets[i].pmu == pmu)
			return &config->sets[i];
	}
	return NULL;
}

static u64 counters_of_all_types(void)
{
	u64 counters = ~0ULL;

	for (unsigned int i = 0; i < pmcmod_pmu_count(); i++)
		counters &= pmcmod_pmu_get(i)->counters;
	return counters;
}

/*
 * Limits each event to the counters that @pmu has. The limit is stored in the event, so that
 * it still holds when the scheduler plans the event again with the full PMU.
 */
static void confine_events(struct pmcmod_set *set, const struct pmc_pmu *pmu, u32 flags)
{
	for (unsigned int i = 0; i < set->nr_events; i++) {
		struct pmc_event_info info;

		pmc_event_info(pmu, &set->events[i], flags, &info);
		set->events[i].counters = info.counters;
	}
}

static int plan_set(struct pmcmod_set *set, u32 flags, struct pmcmod_refusal *refusal)
{
	/* A thread can move to another core type between choosing a counter and reading it. */
	const bool confined = (flags & PMC_PLAN_USER_READ) && pmcmod_pmu_count() > 1;
	struct pmc_pmu pmu;

	if (set->pmu >= pmcmod_pmu_count())
		return pmcmod_refuse(refusal, PMCMOD_REASON_INVALID, "pmu-get lists them.",
				     "there is no core type %u", set->pmu);
	pmcmod_pmu_describe(set->pmu, &pmu);
	if (confined)
		pmu.counters &= counters_of_all_types();
	if (!pmc_plan(&pmu, set->events, set->nr_events, flags, &set->plan, &refusal->why)) {
		pmc_refusal_text(&pmu, set->events, &refusal->why, &refusal->text);
		return pmcmod_refusal_errno(refusal);
	}
	if (confined)
		confine_events(set, &pmu, flags);
	return 0;
}

static int add_set(struct pmcmod_config *config, struct pmcmod_set *set,
		   struct pmcmod_refusal *refusal)
{
	const int err = plan_set(set, pmcmod_config_plan_flags(config), refusal);

	if (err)
		return err;
	/* Sibling threads do not rotate in step, so one value must serve every set. */
	if (pmcmod_cores_conflict(&config->core, &set->plan.core))
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_CONFLICT, "Count them in separate runs.",
			"two sets need different values in MMCRC, which all threads of a core share");
	pmcmod_core_merge(&config->core, &set->plan.core);
	config->pmus |= BIT(set->pmu);
	set->totals_offset = config->totals_size;
	config->totals_size += pmcmod_totals_size(set->nr_events);
	return 0;
}

static int check_whole_cores(const struct pmcmod_config *config, struct pmcmod_refusal *refusal)
{
	int cpu;

	for_each_cpu_and(cpu, config->cpus, cpu_online_mask) {
		if (!cpumask_subset(topology_sibling_cpumask(cpu), config->cpus))
			return pmcmod_refuse(
				refusal, PMCMOD_REASON_INVALID,
				"Count on all threads of each core.",
				"MMCRC changes what CPUs %*pbl all count, but only some of them were asked for",
				cpumask_pr_args(topology_sibling_cpumask(cpu)));
	}
	return 0;
}

static int plan_sets(struct pmcmod_config *config, struct pmcmod_refusal *refusal)
{
	config->nr_known_pmus = pmcmod_pmu_count();
	config->generation = pmcmod_hw_generation();
	for (unsigned int i = 0; i < config->nr_sets; i++) {
		const int err = add_set(config, &config->sets[i], refusal);

		if (err) {
			refusal->set = i;
			return err;
		}
	}
	/* The planner may have written to the refusal although every set fitted. */
	refusal->why = (struct pmc_refusal){ .event = -1, .other = -1 };
	return config->core.value ? check_whole_cores(config, refusal) : 0;
}

int pmcmod_config_plan(struct pmcmod_config *config, struct pmcmod_refusal *refusal)
{
	int err;

	cpus_read_lock();
	err = plan_sets(config, refusal);
	cpus_read_unlock();
	return err;
}
