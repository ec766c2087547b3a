// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/cpuhotplug.h>
#include <linux/slab.h>
#include <linux/smp.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "demand.h"
#include "pmu.h"
#include "smp.h"
#include "availability.h"

/* perf's events come and go with their tasks, so replanning is not done at every change. */
#define REPLAN_DELAY_MS 20

struct call {
	pmcmod_cpu_fn *fn;
	void *arg;
};

static enum cpuhp_state hotplug_state __ro_after_init;
static struct workqueue_struct *replan_queue __ro_after_init;
static struct delayed_work replan_work;
/* Changed under the session and hotplug locks */
static bool machine_asleep;

static void call_here(void *arg)
{
	const struct call *call = arg;

	call->fn(this_cpu_ptr(&pmcmod_cpus), smp_processor_id(), call->arg);
}

void pmcmod_smp_call_locked(const struct cpumask *cpus, pmcmod_cpu_fn *fn, void *arg)
{
	struct call call = { fn, arg };
	unsigned int cpu;

	lockdep_assert_held(&pmcmod_session_lock);
	on_each_cpu_mask(cpus, call_here, &call, true);
	for_each_cpu_andnot(cpu, cpus, cpu_online_mask) {
		local_irq_disable();
		fn(per_cpu_ptr(&pmcmod_cpus, cpu), cpu, arg);
		local_irq_enable();
	}
}

void pmcmod_smp_call(const struct cpumask *cpus, pmcmod_cpu_fn *fn, void *arg)
{
	cpus_read_lock();
	pmcmod_smp_call_locked(cpus, fn, arg);
	cpus_read_unlock();
}

void pmcmod_smp_detach(struct pmcmod_session *session)
{
	for (unsigned int cpu = 0; session->contexts && cpu < nr_cpu_ids; cpu++) {
		if (session->contexts[cpu])
			kfree(session->contexts[cpu]->sampler);
		kvfree(session->contexts[cpu]);
	}
	kvfree(session->contexts);
}

int pmcmod_smp_attach(struct pmcmod_session *session)
{
	unsigned int cpu;

	session->contexts = kvcalloc(nr_cpu_ids, sizeof(*session->contexts), PMCMOD_GFP_BULK);
	if (!session->contexts)
		return -ENOMEM;
	for_each_cpu(cpu, session->config.cpus) {
		session->contexts[cpu] = pmcmod_context_alloc(session, cpu);
		if (!session->contexts[cpu])
			return -ENOMEM;
	}
	return 0;
}

static void settle_one(struct pmcmod_cpu *cpu, unsigned int number, void *unused)
{
	if (cpu->turn.frame)
		pmcmod_cpu_check(cpu);
}

/*
 * Sibling threads do not rotate in step, so a leak can meet any frame of any session. A window
 * is flagged as it is settled, so every CPU must do that before a leak is forgotten.
 */
static void update_leaking_counters(void)
{
	unsigned int cpu;
	u64 leaking = 0;

	for_each_possible_cpu(cpu) {
		const struct pmcmod_cpu *state = per_cpu_ptr(&pmcmod_cpus, cpu);

		leaking |= state->turn.schedule ? state->turn.schedule->leaking : 0;
		leaking |= state->next_schedule ? state->next_schedule->leaking : 0;
	}
	if (pmcmod_leaking_counters & ~leaking)
		pmcmod_smp_call_locked(cpu_online_mask, settle_one, NULL);
	WRITE_ONCE(pmcmod_leaking_counters, leaking);
}

void pmcmod_smp_install_locked(const struct cpumask *cpus, pmcmod_cpu_fn *fn, void *arg)
{
	update_leaking_counters();
	pmcmod_smp_call_locked(cpus, fn, arg);
	pmcmod_demand_release(cpus);
	update_leaking_counters();
}

void pmcmod_smp_install_one(struct pmcmod_cpu *cpu, unsigned int number, void *arg)
{
	const struct pmcmod_session *starting = arg;

	pmcmod_cpu_install(cpu, starting ? starting->contexts[number] : NULL);
}

void pmcmod_smp_remove_sampler_one(struct pmcmod_cpu *cpu, unsigned int number, void *arg)
{
	const struct pmcmod_session *session = arg;

	pmcmod_cpu_remove_sampler(cpu, session->contexts[number]->sampler);
}

/*
 * Builds the next schedules of @cpus after a change that cannot be refused, such as a stop.
 * Returns whether there are new schedules to install.
 */
static bool rebuild(const struct cpumask *cpus, const struct pmcmod_session *resetting)
{
	struct pmcmod_refusal ignored;

	pmcmod_refusal_init(&ignored);
	return !pmcmod_demand_build(cpus, NULL, resetting, &ignored);
}

void pmcmod_smp_replan(const struct cpumask *cpus)
{
	cpus_read_lock();
	if (!pmcmod_availability_update(cpus, false) && rebuild(cpus, NULL))
		pmcmod_smp_install_locked(cpus, pmcmod_smp_install_one, NULL);
	cpus_read_unlock();
}

/* Replans the CPUs that have asked for it. If that fails, they ask again at their next tick. */
static void replan_stale_cpus(struct work_struct *work)
{
	static struct cpumask stale; /* under the session lock */
	struct pmcmod_session *session;
	unsigned int cpu;

	mutex_lock(&pmcmod_session_lock);
	cpumask_clear(&stale);
	for_each_possible_cpu(cpu) {
		if (READ_ONCE(per_cpu(pmcmod_cpus, cpu).replan))
			cpumask_set_cpu(cpu, &stale);
	}
	pmcmod_smp_replan(&stale);
	list_for_each_entry(session, &pmcmod_running_sessions, running_link) {
		if (session->sampling && session->sampling->refresh)
			session->sampling->refresh(session);
	}
	mutex_unlock(&pmcmod_session_lock);
}

static void request_replan(void)
{
	queue_delayed_work(replan_queue, &replan_work, msecs_to_jiffies(REPLAN_DELAY_MS));
}

static void try_one(struct pmcmod_cpu *cpu, unsigned int number, void *session)
{
	pmcmod_cpu_try_schedule(cpu, session);
}

static int refuse_stale(struct pmcmod_refusal *refusal)
{
	return pmcmod_refuse(refusal, PMCMOD_REASON_UNSUPPORTED,
			     "A live migration can do that. Make a new session.",
			     "the CPU is no longer the one that the events were planned for");
}

int pmcmod_smp_refuse_load(unsigned int cpu, int err, struct pmcmod_refusal *refusal)
{
	char name[PMC_NAME_LEN];

	if (err == -EBUSY)
		return pmcmod_refuse(refusal, PMCMOD_REASON_BUSY,
				     "Stop the other user of the PMU on that core, and try again.",
				     "the registers of CPU %u are in use", cpu);
	if (err == -ESTALE)
		return refuse_stale(refusal);
	return pmcmod_refuse(
		refusal, PMCMOD_REASON_NOT_EXPOSED,
		"A hypervisor is in the way, even if it hides. Leave out the event or modifier that needs this; 'pmcctl probe' shows what works here.",
		"%s on CPU %u faulted or did not keep the value written",
		pmc_reg_name(per_cpu(pmcmod_cpus, cpu).failed_reg, name), cpu);
}

static int try_schedules(struct pmcmod_session *session, struct pmcmod_refusal *refusal)
{
	unsigned int cpu;

	pmcmod_smp_call_locked(session->config.cpus, try_one, session);
	for_each_cpu(cpu, session->config.cpus) {
		const int err = per_cpu(pmcmod_cpus, cpu).error;

		if (err)
			return pmcmod_smp_refuse_load(cpu, err, refusal);
	}
	return 0;
}

/* Nothing is installed until every CPU has tried its frames, so a refusal costs others nothing. */
static int start_locked(struct pmcmod_session *session, bool wait, struct pmcmod_refusal *refusal)
{
	const struct pmcmod_config *config = &session->config;
	int err;

	pmcmod_demand_add(session);
	err = pmcmod_availability_check(session, pmcmod_config_wants_selftest(config), wait,
					refusal);
	if (err)
		goto remove;
	err = pmcmod_demand_build(config->cpus, session, NULL, refusal);
	if (err)
		goto remove;
	err = try_schedules(session, refusal);
	if (err)
		goto release;
	pmcmod_smp_install_locked(config->cpus, pmcmod_smp_install_one, session);
	return 0;

release:
	pmcmod_demand_release(config->cpus);
remove:
	pmcmod_demand_remove(session);
	return err;
}

static void release_claim(const struct pmcmod_config *config)
{
	pmcmod_hw.release(pmcmod_pmu_get(0), config->cpus, pmcmod_config_exclusive(config));
}

int pmcmod_smp_start(struct pmcmod_session *session, bool wait, struct pmcmod_refusal *refusal)
{
	const struct pmcmod_config *config = &session->config;
	struct mm_struct *reader = pmcmod_session_reader(session);
	const bool exclusive = pmcmod_config_exclusive(config);
	int err;

	lockdep_assert_held(&pmcmod_session_lock);
	if (session->running)
		return 0;
	if (machine_asleep)
		return pmcmod_refuse(refusal, PMCMOD_REASON_BUSY, "Try again when it has resumed.",
				     "the machine is going to sleep");
	if (config->generation != pmcmod_hw_generation())
		return refuse_stale(refusal);
	/* If the claim were refused first, pmcctl would pause the NMI watchdog in vain. */
	err = pmcmod_demand_check(session, refusal);
	if (err)
		return err;
	if (session->sampling)
		return session->sampling->start(session, refusal);
	err = pmcmod_hw.claim(pmcmod_pmu_get(0), config->cpus, exclusive, refusal);
	if (err)
		return err;

	session->direct = reader;
	if ((exclusive || reader) && pmcmod_hw.prepare)
		session->direct = pmcmod_hw.prepare(config->cpus, reader);
	cpus_read_lock();
	err = start_locked(session, wait, refusal);
	cpus_read_unlock();
	if (err)
		release_claim(config);
	return err;
}

int pmcmod_smp_check_fit(struct pmcmod_session *session, bool wait, struct pmcmod_refusal *refusal)
{
	const struct pmcmod_config *config = &session->config;
	int err;

	if (pmcmod_config_exclusive(config) || session->sampling || machine_asleep)
		return 0;
	cpus_read_lock();
	err = pmcmod_availability_check(session, pmcmod_config_wants_selftest(config), wait,
					refusal);
	cpus_read_unlock();
	return err;
}

struct stop {
	struct pmcmod_session *session;
	bool rebuilt;
};

static void stop_one(struct pmcmod_cpu *cpu, unsigned int number, void *arg)
{
	const struct stop *stop = arg;

	pmcmod_cpu_stop(cpu, stop->session->contexts[number]);
	/* An old schedule has only the session's id, so the other sessions can keep using it. */
	if (stop->rebuilt || list_empty(&cpu->contexts))
		pmcmod_cpu_install(cpu, NULL);
	else
		cpu->replan = true;
}

void pmcmod_smp_stop(struct pmcmod_session *session)
{
	struct stop stop = { .session = session };

	if (!session->running)
		return;
	if (session->sampling) {
		session->sampling->stop(session);
		return;
	}
	cpus_read_lock();
	pmcmod_demand_remove(session);
	stop.rebuilt = rebuild(session->config.cpus, NULL);
	pmcmod_smp_install_locked(session->config.cpus, stop_one, &stop);
	cpus_read_unlock();
	release_claim(&session->config);
}

static void reset_one(struct pmcmod_cpu *cpu, unsigned int number, void *arg)
{
	const struct pmcmod_session *session = arg;

	pmcmod_cpu_reset(cpu, session->contexts[number]);
}

static void install_and_reset_one(struct pmcmod_cpu *cpu, unsigned int number, void *session)
{
	pmcmod_cpu_install(cpu, NULL);
	reset_one(cpu, number, session);
}

void pmcmod_smp_reset(struct pmcmod_session *session)
{
	const struct pmcmod_config *config = &session->config;
	/* A reset keeps the incomplete flag, because tasks that were missed stay missed. */
	const u32 flags = atomic_fetch_and(PMCMOD_COUNT_INCOMPLETE, &session->seen_flags);
	/* A clobbered or undercounting session needs a new schedule, with counters that work. */
	const bool broken = flags & (PMCMOD_COUNT_CLOBBERED | PMCMOD_COUNT_UNDERCOUNTING);

	atomic_and(PMCMOD_COUNT_INCOMPLETE, &session->flags);
	cpus_read_lock();
	if (session->running && broken && !machine_asleep &&
	    !pmcmod_availability_update(config->cpus, pmcmod_config_wants_selftest(config)) &&
	    rebuild(config->cpus, session))
		pmcmod_smp_install_locked(config->cpus, install_and_reset_one, session);
	else
		pmcmod_smp_call_locked(config->cpus, reset_one, session);
	cpus_read_unlock();
}

void pmcmod_smp_find_placements(struct pmcmod_session *session)
{
	u32 pmus = session->running ? session->config.pmus : 0;
	unsigned int cpu;

	lockdep_assert_held(&pmcmod_session_lock);
	for_each_cpu_and(cpu, session->config.cpus, cpu_online_mask) {
		const struct pmcmod_schedule *schedule = per_cpu(pmcmod_cpus, cpu).turn.schedule;

		if (!schedule || !(pmus & BIT(schedule->pmu)))
			continue;
		pmus &= ~BIT(schedule->pmu);
		/* Backwards, so that a set ends with the first frame that holds it. */
		for (unsigned int i = schedule->nr_frames; i--;) {
			const struct pmcmod_frame *frame = schedule->frames[i];
			const struct pmcmod_placement *placement =
				pmcmod_frame_find(frame, session->id);
			struct pmcmod_set *set;

			if (!placement)
				continue;
			set = &session->config.sets[placement->set];
			pmcmod_frame_view(frame, placement, set->nr_events, &set->plan);
		}
	}
}

static void halt_or_resume_one(struct pmcmod_cpu *cpu, unsigned int number, void *unused)
{
	if (machine_asleep)
		pmcmod_cpu_halt(cpu);
	else
		pmcmod_cpu_resume(cpu);
}

/* A sleep takes the other CPUs offline, but never the boot CPU, so hotplug alone is not enough. */
void pmcmod_smp_suspend(bool asleep)
{
	struct pmcmod_session *session;

	mutex_lock(&pmcmod_session_lock);
	cpus_read_lock();
	if (asleep != machine_asleep) {
		machine_asleep = asleep;
		/* Flag the totals only. A record is flagged if its thread runs during the gap. */
		list_for_each_entry(session, &pmcmod_running_sessions, running_link)
			atomic_or(PMCMOD_COUNT_INTERRUPTED, &session->flags);
		pmcmod_smp_call_locked(cpu_online_mask, halt_or_resume_one, NULL);
	}
	cpus_read_unlock();
	mutex_unlock(&pmcmod_session_lock);
}

/* Only a holder of the hotplug lock changes the list of contexts, so it may be walked here. */
static void prepare_for_readers(const struct pmcmod_cpu *cpu)
{
	const struct pmcmod_context *ctx;

	list_for_each_entry(ctx, &cpu->contexts, link) {
		struct mm_struct *reader = pmcmod_session_reader(ctx->session);

		if (reader)
			pmcmod_hw.prepare_online(reader);
	}
}

static int cpu_came_online(unsigned int number)
{
	struct pmcmod_cpu *cpu = per_cpu_ptr(&pmcmod_cpus, number);

	if (pmcmod_pmu_of(number) < 0)
		pmcmod_pmu_discover();
	if (machine_asleep)
		return 0;
	if (pmcmod_hw.prepare_online)
		prepare_for_readers(cpu);
	local_irq_disable();
	pmcmod_cpu_resume(cpu);
	local_irq_enable();
	return 0;
}

static int cpu_goes_offline(unsigned int number)
{
	pmcmod_contexts_note_offlining();
	local_irq_disable();
	pmcmod_cpu_halt(per_cpu_ptr(&pmcmod_cpus, number));
	local_irq_enable();
	return 0;
}

int __init pmcmod_smp_init(void)
{
	int ret;

	/* Unbound, so that no one busy CPU keeps the others from resuming. */
	replan_queue = alloc_workqueue("pmcmod", WQ_UNBOUND | WQ_FREEZABLE, 1);
	if (!replan_queue)
		return -ENOMEM;
	INIT_DELAYED_WORK(&replan_work, replan_stale_cpus);
	pmcmod_cpus_init(request_replan);

	ret = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pmcmod:online", cpu_came_online,
				cpu_goes_offline);
	if (ret < 0) {
		destroy_workqueue(replan_queue);
		return ret;
	}
	hotplug_state = ret;
	return 0;
}

/* No session is left, so no CPU's timer is running that could ask for the work again. */
void pmcmod_smp_exit(void)
{
	cancel_delayed_work_sync(&replan_work);
	destroy_workqueue(replan_queue);
	cpuhp_remove_state_nocalls(hotplug_state);
	pmcmod_cpus_exit();
}
