// SPDX-License-Identifier: GPL-2.0
/*
 * Sampling through kernel perf counters, with our overflow handler. perf then owns
 * the registers and the interrupt, and our counting sessions yield to it as ever.
 * On POWER no other way leaves perf unharmed. On x86 it serves where perf cannot
 * or may not be kept out.
 *
 * A named task gets counters that follow it. A CPU's counters serve both the CPU
 * scope and cgroups, for which the handler drops the samples of other tasks.
 */
#include <linux/cpu.h>
#include <linux/cred.h>
#include <linux/perf_event.h>
#include <linux/sched/task.h>
#include <linux/slab.h>
#include <linux/ktime.h>

#include "compat.h"
#include "demand.h"
#include "group.h"
#include "hw/sample.h"
#include "pmu.h"
#include "sampler.h"
#include "scope/scope.h"
#include "smp.h"
#include "snapshot.h"

/* What perf puts into an event's count of interrupts as it throttles it */
#define PERF_THROTTLED (~0ULL)
/* A counter that misses less than one part in so many of its time has not had to take turns. */
#define TURNS_DIVISOR 100

/* What perf says of a counter, with those of the tasks that inherited it; or a sum of that */
struct reading {
	u64 value;
	u64 enabled_ns;
	u64 running_ns;
};

/**
 * struct perf_sampler - a sampler that perf interrupts
 * @sampler: the part that both ways of sampling have
 * @stale: the CPU lacks counters, because perf drops them when it goes offline
 * @holds_core: @core_hold is in use
 * @core_hold: for what the events need in the register that sibling threads share
 * @idle: the registers before perf had them
 * @closed: for each event, the counters that have been released. Under the session lock.
 * @total: likewise, those and the open ones, as of the last snapshot
 */
struct perf_sampler {
	struct pmcmod_sampler sampler;
	int stale;
	bool holds_core;
	struct pmcmod_core_hold core_hold;
	struct pmcmod_idle_regs idle;
	struct reading closed[PMCMOD_MAX_SET_EVENTS];
	struct reading total[PMCMOD_MAX_SET_EVENTS];
};

/**
 * struct counter - a kernel perf counter of a session
 * @link: in its session's list
 * @event: perf's handle for it
 * @session: the owner
 * @set: holds the event
 * @index: the event's in @set
 * @home: the sampler that its count is shown with
 */
struct counter {
	struct list_head link;
	struct perf_event *event;
	struct pmcmod_session *session;
	const struct pmcmod_set *set;
	unsigned int index;
	struct perf_sampler *home;
};

static struct perf_sampler *perf_sampler(struct pmcmod_sampler *sampler)
{
	return container_of(sampler, struct perf_sampler, sampler);
}

static struct perf_sampler *sampler_on(const struct pmcmod_session *session, unsigned int cpu)
{
	return perf_sampler(session->contexts[cpu]->sampler);
}

static bool follows_tasks(const struct pmcmod_session *session)
{
	return session->tasks;
}

static void on_overflow(struct perf_event *event, struct perf_sample_data *data,
			struct pt_regs *regs)
{
	const struct counter *counter = event->overflow_handler_context;
	struct pmcmod_context *ctx = counter->session->contexts[smp_processor_id()];
	struct pmcmod_sample_counts *counts = &ctx->sampler->counts[counter->index];

	if (event->hw.interrupts == PERF_THROTTLED)
		counts->throttles++;
	if ((counter->session->cgroup || counter->session->config.restricted) &&
	    !READ_ONCE(ctx->in_scope))
		return;
	if (counter->session->cgroup)
		counts->value += data->period;
	pmcmod_sampler_write(ctx->sampler, counter->set, counter->index, regs, data->period,
			     ktime_get_mono_fast_ns());
}

/* On a hybrid CPU each core type has a PMU of its own, which a generic event finds. */
static int find_perf_type(const struct pmcmod_set *set)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.disabled = 1,
	};
	struct perf_event *event;
	int cpu, type;

	if (!pmcmod_pmu_get(set->pmu)->core_id)
		return PERF_TYPE_RAW;
	for_each_online_cpu(cpu) {
		if (pmcmod_pmu_of(cpu) != set->pmu)
			continue;
		event = perf_event_create_kernel_counter(&attr, cpu, NULL, NULL, NULL);
		/* The CPU has just gone offline, but another of its type may serve. */
		if (event == ERR_PTR(-ENODEV))
			continue;
		if (IS_ERR(event))
			return PTR_ERR(event);
		type = event->pmu->type;
		perf_event_release_kernel(event);
		return type;
	}
	return -ENODEV;
}

static void describe_event(const struct pmcmod_set *set, unsigned int i,
			   struct perf_event_attr *attr)
{
	const u32 flags = set->events[i].flags;

	attr->size = sizeof(*attr);
	attr->freq = !!set->frequencies[i];
	attr->sample_period = set->periods[i] ?: set->frequencies[i];
	attr->exclude_user = !!(flags & PMCMOD_EVENT_NO_USER);
	attr->exclude_kernel = !!(flags & PMCMOD_EVENT_NO_KERNEL);
	attr->exclude_hv = !!(flags & PMCMOD_EVENT_NO_HYPERVISOR);
	pmcmod_hw_perf_code(pmcmod_pmu_get(set->pmu), set, i, attr);
}

/* Opens each event of @set for @task, or for @cpu if that is NULL. @attr says how it is to begin. */
static int open_set(struct pmcmod_session *session, const struct pmcmod_set *set,
		    struct perf_event_attr *attr, int cpu, struct task_struct *task)
{
	for (unsigned int i = 0; i < set->nr_events; i++) {
		struct counter *counter = kzalloc_obj(*counter, GFP_KERNEL);
		struct perf_event *event;

		if (!counter)
			return -ENOMEM;
		*counter = (struct counter){
			.session = session, .set = set, .index = i, .home = sampler_on(session, cpu)
		};
		describe_event(set, i, attr);
		event = perf_event_create_kernel_counter(attr, task ? -1 : cpu, task, on_overflow,
							 counter);
		if (IS_ERR(event)) {
			kfree(counter);
			return PTR_ERR(event);
		}
		counter->event = event;
		list_add_tail(&counter->link, &session->kernel_counters);
	}
	return 0;
}

static void add_reading(const struct counter *counter, struct reading *sums)
{
	struct reading *sum = &sums[counter->index];
	u64 enabled_ns, running_ns;

	sum->value += perf_event_read_value(counter->event, &enabled_ns, &running_ns);
	sum->enabled_ns += enabled_ns;
	sum->running_ns += running_ns;
}

static void free_counter(struct counter *counter)
{
	perf_event_release_kernel(counter->event);
	list_del(&counter->link);
	kfree(counter);
	cond_resched();
}

/* Releases the counters that are shown with @home, or all if it is NULL. Their counts stay. */
static void close_counters(struct pmcmod_session *session, const struct perf_sampler *home)
{
	struct counter *counter, *next;

	list_for_each_entry_safe(counter, next, &session->kernel_counters, link) {
		if (home && counter->home != home)
			continue;
		perf_event_disable(counter->event);
		add_reading(counter, counter->home->closed);
		free_counter(counter);
	}
}

static int open_for_cpus(struct pmcmod_session *session, const struct pmcmod_set *set, int type)
{
	struct perf_event_attr attr = { .type = type };
	unsigned int cpu;

	for_each_cpu(cpu, session->config.cpus) {
		struct perf_sampler *s = sampler_on(session, cpu);
		int err;

		if (pmcmod_pmu_of(cpu) != set->pmu || !xchg(&s->stale, false))
			continue;
		close_counters(session, s);
		err = open_set(session, set, &attr, cpu, NULL);
		/* A CPU that has gone offline is stale again when it returns. */
		if (err && err != -ENODEV)
			return err;
	}
	return 0;
}

/*
 * A task's counter belongs to no CPU, so it is shown with the first CPU of the set's core
 * type. Returns that CPU, or -1 if there is none.
 */
static int home_of_tasks(const struct pmcmod_session *session, const struct pmcmod_set *set)
{
	unsigned int cpu;

	for_each_cpu(cpu, session->config.cpus) {
		if (pmcmod_pmu_of(cpu) == set->pmu && READ_ONCE(session->contexts[cpu]->seen))
			return cpu;
	}
	return -1;
}

static bool may_count(const struct pmcmod_session *session, struct task_struct *task)
{
	bool owned;

	rcu_read_lock();
	owned = !session->config.restricted || pmcmod_group_owns_task(task);
	rcu_read_unlock();
	return owned;
}

/*
 * perf drops a task's counters early in a set-id exec, and would keep those that are opened
 * just afterwards. So the task is judged again when they are open. One that is exiting can no
 * longer be judged, but has made no exec if its credentials are the same.
 */
static int open_for_task(struct pmcmod_session *session, const struct pmcmod_set *set,
			 struct perf_event_attr *attr, int home, struct task_struct *task)
{
	const struct cred *cred = get_task_cred(task);
	int err = may_count(session, task) ? open_set(session, set, attr, home, task) : 0;

	if (!may_count(session, task) &&
	    (!(READ_ONCE(task->flags) & PF_EXITING) || rcu_access_pointer(task->real_cred) != cred))
		err = -ECHILD;
	put_cred(cred);
	return err == -ESRCH ? 0 : err;
}

static int open_for_tasks(struct pmcmod_session *session, const struct pmcmod_set *set, int type,
			  const struct pmcmod_task_list *list)
{
	struct perf_event_attr attr = {
		.type = type,
		.inherit = !!(session->config.flags & PMCMOD_SESSION_INHERIT),
	};
	const int home = home_of_tasks(session, set);

	if (home < 0)
		pmcmod_session_flag(session, PMCMOD_COUNT_INCOMPLETE);
	for (u32 i = 0; i < list->nr && home >= 0; i++) {
		int err;

		attr.disabled = !!list->tasks[i].waiting;
		attr.enable_on_exec = attr.disabled;
		err = open_for_task(session, set, &attr, home, list->tasks[i].task);
		if (err)
			return err;
	}
	return 0;
}

/* @list is NULL unless the session follows tasks. */
static int open_sets(struct pmcmod_session *session, const struct pmcmod_task_list *list)
{
	for (unsigned int i = 0; i < session->config.nr_sets; i++) {
		const struct pmcmod_set *set = &session->config.sets[i];
		const int type = find_perf_type(set);
		int err = type;

		/* No CPU of the type is online, so a task that comes to one is missed. */
		if (type == -ENODEV && list)
			pmcmod_session_flag(session, PMCMOD_COUNT_INCOMPLETE);
		if (type == -ENODEV)
			continue;
		if (type >= 0)
			err = list ? open_for_tasks(session, set, type, list)
				   : open_for_cpus(session, set, type);
		if (err)
			return err;
	}
	return 0;
}

/* A fork or an exec meanwhile may have come too early for the task's counters. */
static int open_counters(struct pmcmod_session *session)
{
	struct pmcmod_task_list *list;
	int err;

	if (!follows_tasks(session))
		return open_sets(session, NULL);
	list = pmcmod_tasks_get(session);
	if (!list)
		return -ENOMEM;
	err = open_sets(session, list);
	if (pmcmod_tasks_put(session, list))
		pmcmod_session_flag(session, PMCMOD_COUNT_INCOMPLETE);
	return err;
}

static int explain(int err, struct pmcmod_refusal *refusal)
{
	if (!err || err == -ENOMEM)
		return err;
	if (err == -ECHILD)
		return pmcmod_refuse(refusal, PMCMOD_REASON_PERMISSION,
				     "Sample it with CAP_PERFMON.",
				     "a task of the session runs a set-id or undumpable program");
	if (err == -EBUSY)
		return pmcmod_refuse(refusal, PMCMOD_REASON_BUSY,
				     "Wait for it to end. 'pmcctl status' lists the sessions.",
				     "an exclusive session, or another tool, is keeping perf out");
	return pmcmod_refuse(
		refusal, PMCMOD_REASON_UNSUPPORTED,
		"See whether 'perf record' takes the event. The kernel's driver may not know this CPU.",
		"the kernel's perf driver, which takes the samples here, refused with error %d",
		err);
}

static bool perf_resume(struct pmcmod_sampler *sampler)
{
	struct pmcmod_session *session = sampler->ctx->session;
	struct perf_sampler *s = perf_sampler(sampler);

	if (!pmcmod_sampler_set(sampler, smp_processor_id()))
		return false;
	if (pmcmod_hw.save_idle)
		pmcmod_hw.save_idle(&s->idle);
	if (pmcmod_hw.hold_core && session->config.core.mask) {
		s->holds_core = !pmcmod_hw.hold_core(&s->core_hold, &session->config.core);
		if (!s->holds_core)
			pmcmod_context_flag(sampler->ctx, PMCMOD_COUNT_CLOBBERED);
	}
	WRITE_ONCE(s->stale, !follows_tasks(session));
	return s->stale;
}

static void perf_halt(struct pmcmod_sampler *sampler)
{
	struct perf_sampler *s = perf_sampler(sampler);

	if (s->holds_core)
		pmcmod_hw.release_core(&s->core_hold);
	s->holds_core = false;
	if (pmcmod_hw.restore_idle)
		pmcmod_hw.restore_idle(&s->idle);
}

static void start_one(struct pmcmod_cpu *cpu, unsigned int number, void *arg)
{
	const struct pmcmod_session *session = arg;

	pmcmod_cpu_add_sampler(cpu, session->contexts[number]->sampler);
}

static void perf_stop(struct pmcmod_session *session)
{
	close_counters(session, NULL);
	pmcmod_smp_call(session->config.cpus, pmcmod_smp_remove_sampler_one, session);
	pmcmod_demand_remove(session);
}

/* perf takes the hotplug lock itself, so the counters are opened without it. */
static int perf_start(struct pmcmod_session *session, struct pmcmod_refusal *refusal)
{
	struct counter *counter, *next;
	int err;

	pmcmod_demand_add(session);
	pmcmod_smp_call(session->config.cpus, start_one, session);
	err = open_counters(session);
	if (!err)
		return 0;
	/* Drop the counters unread, because what they have counted may be a set-id program's. */
	list_for_each_entry_safe(counter, next, &session->kernel_counters, link)
		free_counter(counter);
	perf_stop(session);
	return explain(err, refusal);
}

static void perf_refresh(struct pmcmod_session *session)
{
	if (!follows_tasks(session) && open_sets(session, NULL))
		pmcmod_session_flag(session, PMCMOD_COUNT_INCOMPLETE);
}

static u64 perf_read(struct pmcmod_sampler *sampler, struct pmcmod_sample_counts *counts)
{
	memcpy(counts, sampler->counts, sizeof(sampler->counts));
	return 0;
}

/*
 * On a hybrid CPU a task's counter is enabled on every core type, and runs on one. So
 * it has had to take turns only if the running times of all types fall short together.
 */
static bool took_turns(const struct pmcmod_session *session, unsigned int index)
{
	u64 enabled_ns[PMCMOD_MAX_PMUS] = {}, running_ns = 0, needed_ns = 0;
	unsigned int cpu, nr_types = 0;

	for_each_cpu(cpu, session->config.cpus) {
		const struct reading *total = &sampler_on(session, cpu)->total[index];

		enabled_ns[pmcmod_pmu_assumed(cpu)] += total->enabled_ns;
		running_ns += total->running_ns;
	}
	for (unsigned int i = 0; i < PMCMOD_MAX_PMUS; i++) {
		nr_types += !!enabled_ns[i];
		needed_ns = follows_tasks(session) ? max(needed_ns, enabled_ns[i])
						   : needed_ns + enabled_ns[i];
	}
	if (follows_tasks(session) && nr_types < pmcmod_pmu_count())
		return false;
	return running_ns < needed_ns - needed_ns / TURNS_DIVISOR;
}

static void read_totals(struct pmcmod_session *session)
{
	const struct counter *counter;
	unsigned int cpu;

	for_each_cpu(cpu, session->config.cpus) {
		struct perf_sampler *s = sampler_on(session, cpu);

		memcpy(s->total, s->closed, sizeof(s->total));
	}
	list_for_each_entry(counter, &session->kernel_counters, link) {
		add_reading(counter, counter->home->total);
		cond_resched();
	}
}

static void perf_complete(struct pmcmod_session *session, struct pmcmod_snapshot *snapshot)
{
	u32 yielded = 0;
	unsigned int cpu;

	read_totals(session);
	for (unsigned int i = 0; i < PMCMOD_MAX_SET_EVENTS; i++)
		yielded |= took_turns(session, i) ? PMCMOD_COUNT_YIELDED : 0;
	for_each_cpu(cpu, session->config.cpus) {
		const struct reading *total = sampler_on(session, cpu)->total;
		struct pmcmod_cpu_snapshot *row = snapshot->cpus[cpu];

		for (unsigned int i = 0; i < PMCMOD_MAX_SET_EVENTS && !session->cgroup; i++)
			row->samples[i].value += total[i].value;
		row->enabled_ns += total->enabled_ns;
		row->sampled_ns += total->running_ns;
		row->flags |= yielded;
	}
}

const struct pmcmod_sampling_ops pmcmod_perf_sampling = {
	.sampler_size = sizeof(struct perf_sampler),
	.start = perf_start,
	.stop = perf_stop,
	.refresh = perf_refresh,
	.complete = perf_complete,
	.halt = perf_halt,
	.resume = perf_resume,
	.read = perf_read,
};
