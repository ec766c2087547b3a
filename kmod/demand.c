// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/slab.h>

#include "cpu.h"
#include "demand.h"
#include "pmu.h"

#define NEIGHBOUR_HINT \
	"'pmcctl status' shows whose it is. Ask for fewer events or other CPUs, or wait for it to end."

#define RESTRICTED_FRAMES (PMCMOD_MAX_FRAMES - PMCMOD_MAX_SETS)

LIST_HEAD(pmcmod_running_sessions);
static unsigned int nr_running;

static int check_neighbour(const struct pmcmod_session *session, const struct pmcmod_session *other,
			   struct pmcmod_refusal *refusal)
{
	const struct pmcmod_config *ours = &session->config, *theirs = &other->config;
	const unsigned int cpu = cpumask_first_and(ours->cpus, theirs->cpus);

	if (cpu >= nr_cpu_ids)
		return 0;
	/* A session without the self-test may use dead counters, so it cannot share a frame. */
	if (!pmcmod_config_wants_selftest(ours) || !pmcmod_config_wants_selftest(theirs)) {
		refusal->session = other->id;
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_BUSY,
			"A probe of the counters needs a CPU to itself. Wait for the other session to end; 'pmcctl status' shows whose it is.",
			"CPU %u belongs to session %llu", cpu, other->id);
	}
	if (pmcmod_cores_conflict(&ours->core, &theirs->core)) {
		refusal->session = other->id;
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_BUSY, NEIGHBOUR_HINT,
			"session %llu needs another value in MMCRC, which all threads of a core share",
			other->id);
	}
	return 0;
}

int pmcmod_demand_check(const struct pmcmod_session *session, struct pmcmod_refusal *refusal)
{
	const struct pmcmod_session *other;

	lockdep_assert_held(&pmcmod_session_lock);
	list_for_each_entry(other, &pmcmod_running_sessions, running_link) {
		const int err = check_neighbour(session, other, refusal);

		if (err)
			return err;
	}
	return 0;
}

void pmcmod_demand_add(struct pmcmod_session *session)
{
	struct list_head *after = &pmcmod_running_sessions;
	struct pmcmod_session *other;

	lockdep_assert_held(&pmcmod_session_lock);
	list_for_each_entry(other, &pmcmod_running_sessions, running_link) {
		if (other->id < session->id)
			after = &other->running_link;
	}
	list_add(&session->running_link, after);
	session->running = true;
	nr_running++;
}

void pmcmod_demand_remove(struct pmcmod_session *session)
{
	lockdep_assert_held(&pmcmod_session_lock);
	list_del(&session->running_link);
	session->running = false;
	nr_running--;
}

/* Collects the running sessions that need a frame on @cpu, and the counters to avoid there. */
static void gather_demand(struct pmcmod_demand *demand, unsigned int cpu,
			  const struct pmcmod_session *resetting)
{
	const u32 generation = pmcmod_hw_generation();
	struct pmcmod_session *session;

	demand->pmu = pmcmod_pmu_assumed(cpu);
	demand->busy = per_cpu(pmcmod_cpus, cpu).busy;
	demand->failed = per_cpu(pmcmod_cpus, cpu).failed;
	demand->nr_sessions = 0;
	list_for_each_entry(session, &pmcmod_running_sessions, running_link) {
		const struct pmcmod_context *ctx = session->contexts[cpu];

		if (!ctx || session->sampling || !(session->config.pmus & BIT(demand->pmu)) ||
		    session->config.generation != generation)
			continue;
		if ((READ_ONCE(ctx->flags) & PMCMOD_COUNT_CLOBBERED) && session != resetting)
			continue;
		if (!pmcmod_config_wants_selftest(&session->config))
			demand->failed = 0;
		demand->sessions[demand->nr_sessions++] = session;
	}
}

/* The schedule of one of @cpus below @end that meets @demand too, or NULL. */
static struct pmcmod_schedule *find_shareable(const struct cpumask *cpus, unsigned int end,
					      const struct pmcmod_demand *demand)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		struct pmcmod_schedule *schedule = per_cpu(pmcmod_cpus, cpu).next_schedule;

		if (cpu >= end)
			break;
		if (schedule && pmcmod_schedule_meets(schedule, demand))
			return schedule;
	}
	return NULL;
}

/* Whether a set of @member has no frame, or it is pinned and yet would have to wait for perf. */
static bool lacks_counters(const struct pmcmod_member *member)
{
	return member->pending || (member->pinned && member->waits);
}

static bool any_member_lacks_counters(const struct pmcmod_schedule *schedule)
{
	for (unsigned int i = 0; i < schedule->nr_members; i++) {
		if (lacks_counters(&schedule->members[i]))
			return true;
	}
	return false;
}

/* The session that is in @newcomer's way: one that takes no turns, or else one that would starve. */
static const struct pmcmod_member *find_obstacle(const struct pmcmod_schedule *schedule,
						 const struct pmcmod_session *newcomer)
{
	const struct pmcmod_member *starved = NULL;

	for (unsigned int i = 0; i < schedule->nr_members; i++) {
		const struct pmcmod_member *member = &schedule->members[i];

		if (member->id == newcomer->id)
			continue;
		if (member->pinned)
			return member;
		if (!starved && lacks_counters(member))
			starved = member;
	}
	return starved;
}

static u64 pinned_in_frame(const struct pmcmod_schedule *schedule, const struct pmcmod_frame *frame)
{
	u64 counters = 0;

	for (unsigned int i = 0; i < schedule->nr_members; i++) {
		const struct pmcmod_member *member = &schedule->members[i];
		const struct pmcmod_placement *placement =
			member->pinned ? pmcmod_frame_find(frame, member->id) : NULL;

		for (unsigned int j = 0; placement && j < member->sets[placement->set].nr_events;
		     j++)
			counters |= BIT_ULL(frame->plan.slots[placement->slots[j]].counter);
	}
	return counters;
}

/* As many counters as the sessions that take no turns occupy, for a client to pack around. */
static u64 pinned_counters(const struct pmcmod_schedule *schedule)
{
	u64 most = 0;

	for (unsigned int i = 0; i < schedule->nr_frames; i++) {
		const u64 counters = pinned_in_frame(schedule, schedule->frames[i]);

		if (hweight64(counters) > hweight64(most))
			most = counters;
	}
	return most;
}

static int refuse_newcomer(const struct pmcmod_schedule *schedule,
			   const struct pmcmod_session *newcomer, unsigned int cpu,
			   struct pmcmod_refusal *refusal)
{
	const struct pmcmod_member *obstacle = find_obstacle(schedule, newcomer);

	if (!obstacle)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_CONFLICT, "Ask for fewer events in a set.",
			"the events do not fit the counters that are left on CPU %u", cpu);
	refusal->session = obstacle->id;
	if (!pmcmod_config_pinned(&newcomer->config))
		refusal->avoided = newcomer->avoided | pinned_counters(schedule);
	if (obstacle->pinned)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_BUSY, NEIGHBOUR_HINT,
			"on CPU %u the events do not fit beside those of session %llu, which takes no turns",
			cpu, obstacle->id);
	return pmcmod_refuse(
		refusal, PMCMOD_REASON_BUSY, NEIGHBOUR_HINT,
		"this session would take no turns, and on CPU %u that leaves no room for session %llu",
		cpu, obstacle->id);
}

/* A restricted session must leave others some turns, and a counter on which to take them. */
static int check_room_left(const struct pmcmod_schedule *schedule,
			   const struct pmcmod_demand *demand,
			   const struct pmcmod_session *newcomer, struct pmcmod_refusal *refusal)
{
	const u64 usable = pmcmod_pmu_get(demand->pmu)->counters & ~demand->busy & ~demand->failed;

	if (schedule->nr_frames > RESTRICTED_FRAMES)
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_CONFLICT,
			"Ask for fewer events, or wait for other sessions to end.",
			"the machine's sessions would take over %u turns, which needs CAP_PERFMON",
			RESTRICTED_FRAMES);
	if (pmcmod_config_pinned(&newcomer->config) &&
	    !(usable & PMC_GENERAL_COUNTERS & ~pinned_counters(schedule)))
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_CONFLICT, "Ask for fewer events.",
			"threads that measure themselves take no turns, so without CAP_PERFMON they must leave a counter for others");
	return 0;
}

static int build_for_cpu(const struct cpumask *cpus, unsigned int cpu,
			 const struct pmcmod_demand *demand, const struct pmcmod_session *newcomer,
			 struct pmcmod_refusal *refusal)
{
	struct pmcmod_schedule *schedule = find_shareable(cpus, cpu, demand);

	if (schedule)
		schedule->users++;
	else
		schedule = pmcmod_schedule_build(demand, refusal);
	if (IS_ERR(schedule))
		return PTR_ERR(schedule);
	per_cpu(pmcmod_cpus, cpu).next_schedule = schedule;
	if (!newcomer || !cpu_online(cpu))
		return 0;
	if (any_member_lacks_counters(schedule))
		return refuse_newcomer(schedule, newcomer, cpu, refusal);
	return newcomer->config.restricted ? check_room_left(schedule, demand, newcomer, refusal)
					   : 0;
}

int pmcmod_demand_build(const struct cpumask *cpus, const struct pmcmod_session *newcomer,
			const struct pmcmod_session *resetting, struct pmcmod_refusal *refusal)
{
	struct pmcmod_demand demand;
	unsigned int cpu;
	int err = 0;

	lockdep_assert_held(&pmcmod_session_lock);
	/* With no session left this allocates nothing, and so cannot fail. */
	demand.sessions = kvmalloc_array(nr_running, sizeof(*demand.sessions), GFP_KERNEL);
	if (!demand.sessions)
		return -ENOMEM;
	for_each_cpu(cpu, cpus) {
		gather_demand(&demand, cpu, resetting);
		if (demand.nr_sessions)
			err = build_for_cpu(cpus, cpu, &demand, newcomer, refusal);
		if (err) {
			pmcmod_demand_release(cpus);
			break;
		}
	}
	kvfree(demand.sessions);
	return err;
}

void pmcmod_demand_release(const struct cpumask *cpus)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		pmcmod_schedule_put(per_cpu(pmcmod_cpus, cpu).next_schedule);
		per_cpu(pmcmod_cpus, cpu).next_schedule = NULL;
	}
}
