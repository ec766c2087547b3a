// SPDX-License-Identifier: GPL-2.0
#include <linux/bsearch.h>
#include <linux/cpu.h>
#include <linux/slab.h>

#include "compat.h"
#include "grant.h"
#include "pmu.h"
#include "schedule.h"
#include "selftest.h"

/* How often a shared session checks the registers. It bounds what is lost when perf intrudes. */
#define SHARED_CHECK_NS (50 * NSEC_PER_MSEC)

/*
 * Short turns let every set see each phase of a short run. They grow, as a long
 * run has turns enough. Where a host backs the counters, each turn costs dozens
 * of VM exits, so they are longer.
 */
#define FIRST_TURN_NS	    (350 * NSEC_PER_USEC)
#define LAST_TURN_NS	    (PMCMOD_DEFAULT_ROTATE_US * NSEC_PER_USEC)
#define GUEST_FIRST_TURN_NS LAST_TURN_NS
#define GUEST_LAST_TURN_NS  (PMCMOD_MAX_ROTATE_US * NSEC_PER_USEC)

void pmcmod_schedule_put(struct pmcmod_schedule *schedule)
{
	lockdep_assert_held(&pmcmod_session_lock);
	if (!schedule || --schedule->users)
		return;
	for (unsigned int i = 0; i < schedule->nr_frames; i++)
		kvfree(schedule->frames[i]);
	kvfree(schedule);
}

static void add_timing(struct pmcmod_schedule *schedule, const struct pmc_pmu *pmu,
		       const struct pmcmod_config *config)
{
	const bool guest = pmcmod_hw_host_shares(pmu);
	const u64 first = config->rotate_ns ?: guest ? GUEST_FIRST_TURN_NS : FIRST_TURN_NS;
	const u64 last = config->rotate_ns ?: guest ? GUEST_LAST_TURN_NS : LAST_TURN_NS;

	schedule->first_turn_ns = min(schedule->first_turn_ns, first);
	schedule->last_turn_ns = min(schedule->last_turn_ns, last);
	if (!pmcmod_config_exclusive(config))
		schedule->check_ns = min_t(u64, schedule->check_ns, SHARED_CHECK_NS);
}

static void add_members(struct pmcmod_schedule *schedule, struct pmcmod_scheduler *scheduler,
			const struct pmcmod_demand *demand)
{
	schedule->check_ns = PMCMOD_HW_CHECK_NS;
	schedule->first_turn_ns = U64_MAX;
	schedule->last_turn_ns = U64_MAX;
	scheduler->plan_flags = PMC_PLAN_BESIDE_PERF;
	if (pmcmod_grants_exist())
		scheduler->plan_flags |= PMC_PLAN_USER_READ;

	for (unsigned int i = 0; i < demand->nr_sessions; i++) {
		const struct pmcmod_config *config = &demand->sessions[i]->config;

		schedule->members[i] = (struct pmcmod_member){
			.id = demand->sessions[i]->id,
			.sets = config->sets,
			.nr_sets = config->nr_sets,
			.plan_flags = pmcmod_config_plan_flags(config),
			.pinned = pmcmod_config_pinned(config),
		};
		pmcmod_core_merge(&schedule->core, &config->core);
		add_timing(schedule, &scheduler->pmu, config);
		if (pmcmod_config_exclusive(config))
			scheduler->plan_flags &= ~PMC_PLAN_BESIDE_PERF;
	}
	schedule->nr_members = demand->nr_sessions;
	scheduler->members = schedule->members;
	scheduler->nr_members = schedule->nr_members;
}

static int add_frame(struct pmcmod_schedule *schedule, const struct pmcmod_frame *frame,
		     struct pmcmod_refusal *refusal)
{
	const size_t size = struct_size(frame, placements, frame->nr_placements);
	struct pmcmod_frame *copy;

	if (schedule->nr_frames == PMCMOD_MAX_FRAMES)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_CONFLICT,
			"Ask for fewer events, or for those that other sessions count, or wait for some to end.",
			"the sessions of one CPU would need more than %u turns a round",
			PMCMOD_MAX_FRAMES);
	copy = kvmalloc(size, GFP_KERNEL);
	if (!copy)
		return -ENOMEM;
	memcpy(copy, frame, size);
	schedule->frames[schedule->nr_frames++] = copy;

	schedule->resources |= pmcmod_plan_resources(&frame->plan);
	for (unsigned int i = 0; i < frame->plan.nr_events; i++) {
		if (frame->plan.slots[i].warnings & PMC_WARN_SIBLING_LEAK)
			schedule->leaking |= BIT_ULL(frame->plan.slots[i].counter);
	}
	return 0;
}

static int add_frames(struct pmcmod_schedule *schedule, struct pmcmod_scheduler *scheduler,
		      struct pmcmod_refusal *refusal)
{
	struct pmcmod_frame *frame;
	int err = 0;

	frame = kvmalloc(struct_size(frame, placements, schedule->nr_members), GFP_KERNEL);
	if (!frame)
		return -ENOMEM;
	pmcmod_scheduler_begin(scheduler);
	while (!err && pmcmod_scheduler_next(scheduler, frame)) {
		err = add_frame(schedule, frame, refusal);
		cond_resched();
	}
	kvfree(frame);
	return err;
}

static int fill_schedule(struct pmcmod_schedule *schedule, const struct pmcmod_demand *demand,
			 struct pmcmod_refusal *refusal)
{
	struct pmcmod_scheduler *scheduler = kzalloc_obj(*scheduler, GFP_KERNEL);
	int err;

	if (!scheduler)
		return -ENOMEM;
	scheduler->pmu_index = demand->pmu;
	scheduler->busy = demand->busy;
	scheduler->failed = demand->failed;
	pmcmod_pmu_describe(demand->pmu, &scheduler->pmu);
	add_members(schedule, scheduler, demand);
	err = add_frames(schedule, scheduler, refusal);

	/* A session without the self-test is alone on its CPUs, so the first one decides. */
	if (pmcmod_hw_host_shares(&scheduler->pmu) &&
	    pmcmod_config_wants_selftest(&demand->sessions[0]->config))
		pmcmod_selftest_plan(&scheduler->pmu,
				     (schedule->resources | PMCMOD_SELFTEST_FIXED_INSNS) &
					     ~(demand->busy | demand->failed),
				     &schedule->selftest);
	kfree(scheduler);
	return err;
}

struct pmcmod_schedule *pmcmod_schedule_build(const struct pmcmod_demand *demand,
					      struct pmcmod_refusal *refusal)
{
	struct pmcmod_schedule *schedule;
	int err;

	lockdep_assert_held(&pmcmod_session_lock);
	schedule = kvzalloc(struct_size(schedule, members, demand->nr_sessions), GFP_KERNEL);
	if (!schedule)
		return ERR_PTR(-ENOMEM);
	schedule->users = 1;
	schedule->pmu = demand->pmu;
	schedule->busy = demand->busy;
	schedule->failed = demand->failed;
	schedule->generation = pmcmod_hw_generation();

	err = fill_schedule(schedule, demand, refusal);
	if (err) {
		pmcmod_schedule_put(schedule);
		return ERR_PTR(err);
	}
	return schedule;
}

bool pmcmod_schedule_meets(const struct pmcmod_schedule *schedule,
			   const struct pmcmod_demand *demand)
{
	if (schedule->pmu != demand->pmu || schedule->busy != demand->busy ||
	    schedule->failed != demand->failed || schedule->nr_members != demand->nr_sessions)
		return false;
	for (unsigned int i = 0; i < demand->nr_sessions; i++) {
		if (schedule->members[i].id != demand->sessions[i]->id)
			return false;
	}
	return true;
}

static int compare_id(const void *key, const void *element)
{
	const struct pmcmod_member *member = element;
	const u64 id = *(const u64 *)key;

	return (id > member->id) - (id < member->id);
}

bool pmcmod_schedule_makes_wait(const struct pmcmod_schedule *schedule, u64 id)
{
	const struct pmcmod_member *member =
		bsearch(&id, schedule->members, schedule->nr_members, sizeof(*member), compare_id);

	return member && member->waits;
}
