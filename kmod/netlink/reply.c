// SPDX-License-Identifier: GPL-2.0
/* On failure the caller cancels the whole message, so no nest is cancelled here. */
#include <linux/cred.h>
#include <linux/pid.h>
#include <net/netlink.h>

#include <pmcmod/version.h>

#include "pmu.h"
#include "reply.h"
#include "context.h"
#include "scope/scope.h"

/* Every attribute set with a u64 in it numbers its padding alike. */
static int put_u64(struct sk_buff *skb, int type, u64 value)
{
	return nla_put_u64_64bit(skb, type, value, PMCMOD_A_PAD);
}

int pmcmod_reply_pmu(struct sk_buff *skb, unsigned int index)
{
	struct nlattr *nest = nla_nest_start(skb, PMCMOD_A_PMU);
	struct pmc_pmu pmu;
	int cpu;

	pmcmod_pmu_describe(index, &pmu);
	if (!nest || nla_put_u32(skb, PMCMOD_A_PMU_INDEX, index) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_VENDOR, pmu.vendor) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_CPU_ID, pmu.cpu_id) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_CORE_ID, pmu.core_id) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_VERSION, pmu.version) ||
	    put_u64(skb, PMCMOD_A_PMU_COUNTERS, pmu.counters) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_WIDTH, pmu.width) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_FIXED_WIDTH, pmu.fixed_width) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_ENV, pmu.env) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_FEATURES, pmu.features) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_COMPANIONS, pmu.companions) ||
	    nla_put_u32(skb, PMCMOD_A_PMU_ABSENT_EVENTS, pmu.absent_events))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);

	for_each_online_cpu(cpu) {
		if (pmcmod_pmu_of(cpu) == index && nla_put_u32(skb, PMCMOD_A_CPU, cpu))
			return -EMSGSIZE;
	}
	return nla_put_string(skb, PMCMOD_A_VERSION, PMCMOD_VERSION);
}

static int put_state(struct sk_buff *skb, bool running)
{
	return nla_put_u32(skb, PMCMOD_A_STATE,
			   running ? PMCMOD_STATE_RUNNING : PMCMOD_STATE_STOPPED);
}

/* A path that cannot be had is left out, so that a command that took effect can still say so. */
static int put_cgroup(struct sk_buff *skb, const struct pmcmod_session *session)
{
	char *path = pmcmod_cgroup_path(session);
	const int err = path ? nla_put_string(skb, PMCMOD_A_CGROUP, path) : 0;

	kfree(path);
	return err;
}

int pmcmod_reply_session(struct sk_buff *skb, const struct pmcmod_session *session)
{
	const struct pmcmod_config *config = &session->config;
	int cpu;

	if (put_u64(skb, PMCMOD_A_ID, session->id) ||
	    nla_put_u32(skb, PMCMOD_A_SCOPE, config->scope) ||
	    nla_put_u32(skb, PMCMOD_A_FLAGS, config->flags) || put_state(skb, session->running) ||
	    nla_put_u32(skb, PMCMOD_A_OWNER_UID,
			from_kuid_munged(current_user_ns(), session->owner)) ||
	    nla_put_u32(skb, PMCMOD_A_OWNER_PID, pid_vnr(session->creator)) ||
	    put_u64(skb, PMCMOD_A_AVOIDED, session->avoided) ||
	    put_u64(skb, PMCMOD_A_PERF_COUNTERS, session->perf_counters) ||
	    (session->nr_leases && nla_put_flag(skb, PMCMOD_A_LEASED)) ||
	    (config->restricted && nla_put_flag(skb, PMCMOD_A_RESTRICTED)) ||
	    (READ_ONCE(session->met_setid) && nla_put_flag(skb, PMCMOD_A_SETID)) ||
	    (config->ring_size && nla_put_u32(skb, PMCMOD_A_RING_SIZE, config->ring_size)) ||
	    (session->cgroup && put_cgroup(skb, session)))
		return -EMSGSIZE;

	for_each_cpu(cpu, config->cpus) {
		const bool seen = pmcmod_context_was_online(session->contexts[cpu], cpu);

		if (seen && nla_put_u32(skb, PMCMOD_A_CPU, cpu))
			return -EMSGSIZE;
	}
	return 0;
}

static int put_reg(struct sk_buff *skb, int type, const struct pmc_reg *reg)
{
	struct nlattr *nest = nla_nest_start(skb, type);
	char name[PMC_NAME_LEN];

	if (!nest || nla_put_string(skb, PMCMOD_A_REG_NAME, pmc_reg_name(reg->id, name)) ||
	    put_u64(skb, PMCMOD_A_REG_VALUE, reg->value))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_event(struct sk_buff *skb, const struct pmcmod_set *set, unsigned int i)
{
	struct nlattr *nest = nla_nest_start(skb, PMCMOD_A_SET_EVENT);

	if (!nest || put_u64(skb, PMCMOD_A_EVENT_CODE, set->plan.slots[i].code) ||
	    put_u64(skb, PMCMOD_A_EVENT_EXTRA, set->events[i].extra) ||
	    nla_put_u32(skb, PMCMOD_A_EVENT_FLAGS, set->events[i].flags) ||
	    nla_put_u32(skb, PMCMOD_A_EVENT_COUNTER, set->plan.slots[i].counter) ||
	    (set->periods[i] && put_u64(skb, PMCMOD_A_EVENT_PERIOD, set->periods[i])) ||
	    (set->frequencies[i] &&
	     nla_put_u32(skb, PMCMOD_A_EVENT_FREQUENCY, set->frequencies[i])) ||
	    (set->tags[i] != U32_MAX && nla_put_u32(skb, PMCMOD_A_EVENT_TAG, set->tags[i])) ||
	    (set->labels[i] && nla_put_string(skb, PMCMOD_A_EVENT_LABEL, set->labels[i])))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

size_t pmcmod_reply_sets_size(const struct pmcmod_config *config)
{
	/* An upper bound for the headers, for an event without its label, and for a register */
	const size_t item = 96;
	size_t size = 0;

	for (unsigned int i = 0; i < config->nr_sets; i++) {
		const struct pmcmod_set *set = &config->sets[i];

		size += (2 + set->nr_events + set->plan.nr_regs) * item;
		for (unsigned int j = 0; j < set->nr_events; j++)
			size += set->labels[j] ? strlen(set->labels[j]) : 0;
	}
	return size;
}

int pmcmod_reply_set(struct sk_buff *skb, const struct pmcmod_config *config, unsigned int index)
{
	const struct pmcmod_set *set = &config->sets[index];
	struct nlattr *nest = nla_nest_start(skb, PMCMOD_A_SET);

	if (!nest || nla_put_u32(skb, PMCMOD_A_SET_PMU, set->pmu))
		return -EMSGSIZE;
	for (unsigned int i = 0; i < set->nr_events; i++) {
		if (put_event(skb, set, i))
			return -EMSGSIZE;
	}
	for (unsigned int i = 0; i < set->plan.nr_regs; i++) {
		if (put_reg(skb, PMCMOD_A_SET_REG, &set->plan.regs[i]))
			return -EMSGSIZE;
	}
	if (set->plan.core.value && put_reg(skb, PMCMOD_A_SET_REG, &set->plan.core))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return nla_put_u32(skb, PMCMOD_A_SET_INDEX, index);
}

int pmcmod_reply_tasks(struct sk_buff *skb, const struct pmcmod_session *session)
{
	u32 tasks, named;

	pmcmod_tasks_count(session, &tasks, &named);
	if (nla_put_u32(skb, PMCMOD_A_TASKS, tasks) ||
	    nla_put_u32(skb, PMCMOD_A_NAMED_TASKS, named))
		return -EMSGSIZE;
	return 0;
}

static int put_wide(struct sk_buff *skb, int type, const struct pmcmod_wide *wide)
{
	struct nlattr *nest = nla_nest_start(skb, type);

	if (!nest || put_u64(skb, PMCMOD_A_WIDE_LOW, wide->low) ||
	    put_u64(skb, PMCMOD_A_WIDE_HIGH, wide->high))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_count(struct sk_buff *skb, const struct pmcmod_total *total, u32 flags)
{
	struct nlattr *nest = nla_nest_start(skb, PMCMOD_A_COUNT);

	if (!nest || put_u64(skb, PMCMOD_A_COUNT_VALUE, total->value) ||
	    nla_put_u32(skb, PMCMOD_A_COUNT_FLAGS, flags) ||
	    put_wide(skb, PMCMOD_A_COUNT_SQUARES, &total->squares) ||
	    put_wide(skb, PMCMOD_A_COUNT_PRODUCTS, &total->products))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

/* What every message about a set's counts begins with */
static int put_times(struct sk_buff *skb, const struct pmcmod_part *part, u64 enabled_ns,
		     u64 running_ns, u32 breaks)
{
	if (nla_put_u32(skb, PMCMOD_A_SET_INDEX, part->set) ||
	    put_u64(skb, PMCMOD_A_ENABLED_NS, enabled_ns) ||
	    put_u64(skb, PMCMOD_A_RUNNING_NS, running_ns) ||
	    nla_put_u32(skb, PMCMOD_A_BREAKS, breaks) || put_state(skb, part->snapshot->running) ||
	    nla_put_u32(skb, PMCMOD_A_RESETS, part->snapshot->resets) ||
	    nla_put_u32(skb, PMCMOD_A_STOPS, part->snapshot->stops))
		return -EMSGSIZE;
	return 0;
}

/* For a CPU or a thread. @all_totals are those of every set. */
static int put_totals(struct sk_buff *skb, const struct pmcmod_part *part, const u8 *all_totals,
		      u64 enabled_ns, u32 breaks, u32 flags)
{
	const struct pmcmod_set *set = &part->config->sets[part->set];
	const struct pmcmod_totals *totals = (const void *)(all_totals + set->totals_offset);

	if (put_times(skb, part, enabled_ns, totals->running_ns, breaks) ||
	    put_u64(skb, PMCMOD_A_TURNS, totals->nr_turns) ||
	    put_wide(skb, PMCMOD_A_TIME_SQUARES, &totals->time_squares))
		return -EMSGSIZE;
	for (unsigned int i = 0; i < set->nr_events; i++) {
		if (put_count(skb, &totals->events[i], flags | pmcmod_totals_flags(totals, i)))
			return -EMSGSIZE;
	}
	return 0;
}

static int put_sample_counts(struct sk_buff *skb, const struct pmcmod_sample_counts *counts,
			     u32 flags)
{
	struct nlattr *nest = nla_nest_start(skb, PMCMOD_A_COUNT);

	if (!nest || put_u64(skb, PMCMOD_A_COUNT_VALUE, counts->value) ||
	    nla_put_u32(skb, PMCMOD_A_COUNT_FLAGS, flags) ||
	    put_u64(skb, PMCMOD_A_COUNT_SAMPLES, counts->samples) ||
	    put_u64(skb, PMCMOD_A_COUNT_LOST, counts->lost) ||
	    put_u64(skb, PMCMOD_A_COUNT_THROTTLED, counts->throttled) ||
	    put_u64(skb, PMCMOD_A_COUNT_THROTTLES, counts->throttles) ||
	    put_u64(skb, PMCMOD_A_COUNT_COVERED, counts->covered) ||
	    put_u64(skb, PMCMOD_A_COUNT_PENDING, counts->pending))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	return 0;
}

static int put_samples(struct sk_buff *skb, const struct pmcmod_part *part,
		       const struct pmcmod_cpu_snapshot *cpu)
{
	const struct pmcmod_set *set = &part->config->sets[part->set];

	if (put_times(skb, part, cpu->enabled_ns, cpu->sampled_ns, cpu->breaks))
		return -EMSGSIZE;
	for (unsigned int i = 0; i < set->nr_events; i++) {
		const bool unconfirmed = pmcmod_slot_is_unconfirmed(&set->plan.slots[i]);

		if (put_sample_counts(skb, &cpu->samples[i],
				      cpu->flags | (unconfirmed ? PMCMOD_COUNT_UNCONFIRMED : 0)))
			return -EMSGSIZE;
	}
	return 0;
}

int pmcmod_reply_counts(struct sk_buff *skb, const struct pmcmod_part *part)
{
	const struct pmcmod_cpu_snapshot *cpu = part->snapshot->cpus[part->row];

	if (nla_put_u32(skb, PMCMOD_A_CPU, part->row))
		return -EMSGSIZE;
	if (pmcmod_config_samples(part->config))
		return put_samples(skb, part, cpu);
	return put_totals(skb, part, cpu->totals, cpu->enabled_ns, cpu->breaks, cpu->flags);
}

int pmcmod_reply_thread(struct sk_buff *skb, const struct pmcmod_part *part)
{
	const struct pmcmod_thread *thread =
		pmcmod_snapshot_thread(part->snapshot, part->config, part->row);
	const u64 enabled_ns = thread->enabled_ns[part->config->sets[part->set].pmu];

	if (nla_put_u32(skb, PMCMOD_A_THREAD, part->row) ||
	    nla_put_u32(skb, PMCMOD_A_TID, thread->tid) ||
	    nla_put_string(skb, PMCMOD_A_COMM, thread->comm))
		return -EMSGSIZE;
	return put_totals(skb, part, thread->totals, enabled_ns, thread->breaks, thread->flags);
}

int pmcmod_reply_regs(struct sk_buff *skb, const struct pmcmod_part *part)
{
	const struct pmcmod_cpu_snapshot *cpu = part->snapshot->cpus[part->row];

	for (unsigned int i = 0; i < cpu->nr_regs; i++) {
		if (put_reg(skb, PMCMOD_A_REG, &cpu->regs[i]))
			return -EMSGSIZE;
	}
	return nla_put_u32(skb, PMCMOD_A_CPU, part->row);
}

static int put_index(struct sk_buff *skb, int type, int index)
{
	return index < 0 ? 0 : nla_put_u32(skb, type, index);
}

int pmcmod_reply_refusal(struct sk_buff *skb, const struct pmcmod_refusal *refusal)
{
	struct nlattr *nest = nla_nest_start(skb, PMCMOD_A_REFUSAL);
	const struct pmc_refusal *why = &refusal->why;

	if (!nest || nla_put_u32(skb, PMCMOD_A_REFUSAL_REASON, why->reason) ||
	    nla_put_string(skb, PMCMOD_A_REFUSAL_MESSAGE, refusal->text.message) ||
	    nla_put_string(skb, PMCMOD_A_REFUSAL_HINT, refusal->text.hint) ||
	    put_index(skb, PMCMOD_A_REFUSAL_SET, refusal->set) ||
	    put_index(skb, PMCMOD_A_REFUSAL_EVENT, why->event) ||
	    put_index(skb, PMCMOD_A_REFUSAL_OTHER, why->other) ||
	    (why->bits && put_u64(skb, PMCMOD_A_REFUSAL_BITS, why->bits)) ||
	    (refusal->session && put_u64(skb, PMCMOD_A_REFUSAL_SESSION, refusal->session)))
		return -EMSGSIZE;
	nla_nest_end(skb, nest);
	if (refusal->perf && put_u64(skb, PMCMOD_A_PERF_COUNTERS, refusal->perf_counters))
		return -EMSGSIZE;
	return refusal->avoided ? put_u64(skb, PMCMOD_A_AVOIDED, refusal->avoided) : 0;
}
