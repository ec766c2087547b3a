// SPDX-License-Identifier: GPL-2.0
/* Turns a session's events into plans that its CPUs can load. */
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/topology.h>

#include "hw/hw.h"
#include "pmu.h"
#include "survey.h"
#include "work.h"

int pmcmod_work_init(struct pmcmod_work *work, unsigned int nr_sets)
{
	work->sets = kvcalloc(nr_sets, sizeof(*work->sets), PMCMOD_GFP_BULK);
	if (!work->sets)
		return -ENOMEM;
	work->nr_sets = nr_sets;
	return zalloc_cpumask_var(&work->cpus, GFP_KERNEL_ACCOUNT) ? 0 : -ENOMEM;
}

/* Also for zeroed work, and after a failed init. */
void pmcmod_work_free(struct pmcmod_work *work)
{
	for (unsigned int i = 0; i < work->nr_sets; i++) {
		for (unsigned int j = 0; j < PMCMOD_MAX_SET_EVENTS; j++)
			kfree(work->sets[i].labels[j]);
	}
	kvfree(work->sets);
	free_cpumask_var(work->cpus);
}

static int set_plan(struct pmcmod_set *set, u32 flags, u64 avoided, struct pmcmod_refusal *refusal)
{
	struct pmc_pmu pmu;

	if (set->pmu >= pmcmod_pmu_count())
		return pmcmod_refuse(refusal, PMCMOD_REASON_INVALID, "pmu-get lists them.",
				     "there is no core type %u", set->pmu);
	pmcmod_pmu_describe(set->pmu, &pmu);
	pmu.counters &= ~avoided;
	/* A thread can move to another core type between choosing a counter and reading it. */
	for (unsigned int i = 0; (flags & PMC_PLAN_USER_READ) && i < pmcmod_pmu_count(); i++)
		pmu.counters &= pmcmod_pmu_get(i)->counters;
	if (!pmc_plan(&pmu, set->events, set->nr_events, flags, &set->plan, &refusal->why)) {
		pmc_refusal_text(&pmu, set->events, &refusal->why, &refusal->text);
		return pmcmod_refusal_errno(refusal);
	}

	set->safe_ns = U64_MAX;
	for (unsigned int i = 0; i < set->nr_events; i++) {
		const struct pmc_slot *slot = &set->plan.slots[i];

		set->indices[i] = pmcmod_hw_index(slot->counter);
		set->masks[i] = GENMASK_ULL(pmcmod_hw_width(&pmu, slot->counter) - 1, 0);
		set->safe_ns = min(set->safe_ns, div_u64(set->masks[i], slot->max_rate));
		if (slot->warnings & PMC_WARN_UNCONFIRMED)
			set->unconfirmed |= BIT(i);
	}
	return 0;
}

/* Sibling threads do not rotate in step, so one value must serve every set. */
static int merge_core(struct pmcmod_work *work, const struct pmc_reg *core,
		      struct pmcmod_refusal *refusal)
{
	if ((work->core.value ^ core->value) & work->core.mask & core->mask)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_CONFLICT, "Count them in separate runs.",
			"two sets need different values in MMCRC, which all threads of a core share");
	if (core->mask)
		work->core.id = core->id;
	work->core.value |= core->value;
	work->core.mask |= core->mask;
	return 0;
}

static int check_whole_cores(const struct pmcmod_work *work, struct pmcmod_refusal *refusal)
{
	int cpu;

	for_each_cpu_and(cpu, work->cpus, cpu_online_mask) {
		if (!cpumask_subset(topology_sibling_cpumask(cpu), work->cpus))
			return pmcmod_refuse(
				refusal, PMCMOD_REASON_INVALID,
				"Count on all threads of each core.",
				"MMCRC changes what CPUs %*pbl all count, but only some of them were asked for",
				cpumask_pr_args(topology_sibling_cpumask(cpu)));
	}
	return 0;
}

/*
 * Sandy Bridge to Haswell leak some events into the sibling thread's counter of
 * the same number. Siblings do not rotate in step, so any set can meet the leak.
 */
static void flag_sibling_leaks(struct pmcmod_work *work)
{
	struct pmcmod_set *set, *end = work->sets + work->nr_sets;
	u64 leaking = 0;

	for (set = work->sets; set < end; set++) {
		for (unsigned int i = 0; i < set->nr_events; i++) {
			if (set->plan.slots[i].warnings & PMC_WARN_SIBLING_LEAK)
				leaking |= BIT_ULL(set->plan.slots[i].counter);
		}
	}
	for (set = work->sets; set < end; set++) {
		for (unsigned int i = 0; i < set->nr_events; i++) {
			if (leaking & BIT_ULL(set->plan.slots[i].counter))
				set->unconfirmed |= BIT(i);
		}
	}
}

static int work_plan(struct pmcmod_work *work, const u64 avoided[PMCMOD_MAX_PMUS],
		     struct pmcmod_refusal *refusal)
{
	work->core = (struct pmc_reg){};
	for (unsigned int i = 0; i < work->nr_sets; i++) {
		struct pmcmod_set *set = &work->sets[i];
		int err = set_plan(set, work->plan_flags, avoided[set->pmu], refusal);

		if (!err)
			err = merge_core(work, &set->plan.core, refusal);
		if (err) {
			refusal->set = i;
			return err;
		}
	}
	flag_sibling_leaks(work);
	/* The planner may have used these as scratch. */
	refusal->why = (struct pmc_refusal){ .event = -1, .other = -1 };
	return work->core.value ? check_whole_cores(work, refusal) : 0;
}

int pmcmod_work_plan(struct pmcmod_work *work, struct pmcmod_refusal *refusal)
{
	static const u64 none[PMCMOD_MAX_PMUS];

	return work_plan(work, none, refusal);
}

static int refuse_avoided(struct pmcmod_refusal *refusal, u64 foreign, u64 failed)
{
	char name[PMC_NAME_LEN];

	refusal->avoided = foreign | failed;
	if (failed)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_NOT_EXPOSED,
			"Ask for fewer events, or leave the choice of counters to pmcmod. 'pmcctl probe' tests each counter.",
			"the events do not fit without %s, which accepts writes but does not count (%u such in all)",
			pmc_counter_name(__ffs64(failed), name), (u32)hweight64(failed));
	return pmcmod_refuse(
		refusal, PMCMOD_REASON_BUSY,
		"Ask for fewer events, or stop whatever uses the counter: firmware, or a tool that writes MSRs.",
		"the events do not fit without %s, which something else has switched on (%u such in all)",
		pmc_counter_name(__ffs64(foreign), name), (u32)hweight64(foreign));
}

int pmcmod_work_fit(struct pmcmod_work *work, bool trial, struct pmcmod_refusal *refusal)
{
	u64 avoided[PMCMOD_MAX_PMUS] = {}, foreign = 0, failed = 0;
	int err;

	for (unsigned int pmu = 0; pmu < pmcmod_pmu_count(); pmu++) {
		struct pmcmod_survey survey;

		err = pmcmod_survey(pmu, work->cpus, trial, &survey);
		if (err)
			return err == -EBUSY ? pmcmod_refuse_perf_busy(refusal) : err;
		avoided[pmu] = survey.foreign | survey.failed;
		foreign |= survey.foreign;
		failed |= survey.failed;
		work->starved[pmu] = survey.starved;
	}
	work->avoided = foreign | failed;

	err = work_plan(work, avoided, refusal);
	if (!err || !work->avoided)
		return err;
	/* This also leaves whole plans behind, for whoever asks about the session. */
	return pmcmod_work_plan(work, refusal) ?: refuse_avoided(refusal, foreign, failed);
}
