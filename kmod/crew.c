// SPDX-License-Identifier: GPL-2.0
#include <linux/cpu.h>
#include <linux/slab.h>
#include <linux/smp.h>

#include "crew.h"
#include "hw/hw.h"
#include "pmu.h"

struct order {
	pmcmod_cpu_fn *fn;
	void *arg;
};

static void obey(void *arg)
{
	const struct order *order = arg;

	order->fn(this_cpu_read(pmcmod_cpus), order->arg);
}

static void call_plain(struct pmcmod_cpu *c, void *arg)
{
	void (*fn)(struct pmcmod_cpu *c) = arg;

	fn(c);
}

static void call_online(struct pmcmod_work *work, void (*fn)(struct pmcmod_cpu *c))
{
	struct order order = { call_plain, fn };

	on_each_cpu_mask(work->cpus, obey, &order, true);
}

void pmcmod_crew_call(struct pmcmod_work *work, pmcmod_cpu_fn *fn, void *arg)
{
	struct order order = { fn, arg };
	int cpu;

	cpus_read_lock();
	on_each_cpu_mask(work->cpus, obey, &order, true);
	for_each_cpu_andnot(cpu, work->cpus, cpu_online_mask)
		fn(per_cpu(pmcmod_cpus, cpu), arg);
	cpus_read_unlock();
}

static void free_cpus(const struct pmcmod_work *work)
{
	int cpu;

	for_each_cpu(cpu, work->cpus) {
		kvfree(per_cpu(pmcmod_cpus, cpu));
		per_cpu(pmcmod_cpus, cpu) = NULL;
	}
}

static int check_vacant(const struct pmcmod_work *work, struct pmcmod_refusal *refusal)
{
	int cpu;

	for_each_cpu(cpu, work->cpus) {
		const struct pmcmod_cpu *c = per_cpu(pmcmod_cpus, cpu);

		if (!c)
			continue;
		refusal->session = c->work->id;
		return pmcmod_refuse(
			refusal, PMCMOD_REASON_BUSY,
			"A CPU holds one session. 'pmcctl status' shows whose it is. Wait for it to end, or have its owner end it.",
			"CPU %d belongs to session %llu", cpu, c->work->id);
	}
	return 0;
}

int pmcmod_crew_enlist(struct pmcmod_work *work, struct pmcmod_refusal *refusal)
{
	int cpu, err = check_vacant(work, refusal);

	if (err)
		return err;

	cpus_read_lock();
	for_each_cpu(cpu, work->cpus) {
		per_cpu(pmcmod_cpus, cpu) = pmcmod_cpu_alloc(work, cpu);
		if (!per_cpu(pmcmod_cpus, cpu)) {
			free_cpus(work);
			err = -ENOMEM;
			break;
		}
	}
	cpus_read_unlock();
	return err;
}

void pmcmod_crew_dismiss(struct pmcmod_work *work)
{
	cpus_read_lock();
	free_cpus(work);
	cpus_read_unlock();
}

static int check_started(const struct pmcmod_work *work, struct pmcmod_refusal *refusal)
{
	char name[PMC_NAME_LEN];
	int cpu;

	for_each_cpu_and(cpu, work->cpus, cpu_online_mask) {
		const struct pmcmod_cpu *c = per_cpu(pmcmod_cpus, cpu);

		if (c->error == -EBUSY)
			return pmcmod_refuse(
				refusal, PMCMOD_REASON_BUSY,
				"Stop the other user of the PMU on that core, and try again.",
				"the registers of CPU %d are in use", cpu);
		if (c->error == -ESTALE)
			return pmcmod_refuse(refusal, PMCMOD_REASON_UNSUPPORTED,
					     "After a live migration, load the module again.",
					     "CPU %d is no longer as pmcmod found it", cpu);
		if (c->error)
			return pmcmod_refuse(
				refusal, PMCMOD_REASON_NOT_EXPOSED,
				"A hypervisor is in the way, even if it hides. Leave out the event or modifier that needs this; 'pmcctl probe' shows what works here.",
				"%s on CPU %d faulted or did not keep the value written",
				pmc_reg_name(c->bank.failed_reg, name), cpu);
	}
	return 0;
}

int pmcmod_crew_start(struct pmcmod_work *work, bool trial, struct pmcmod_refusal *refusal)
{
	int err;

	if (work->running)
		return 0;
	err = pmcmod_pmu_claim(refusal);
	if (err)
		return err;

	cpus_read_lock();
	err = pmcmod_work_fit(work, trial, refusal);
	if (!err) {
		work->direct = pmcmod_hw_prepare(work->cpus, work->reader);
		call_online(work, pmcmod_cpu_start);
		err = check_started(work, refusal);
		if (err)
			call_online(work, pmcmod_cpu_stop);
	}
	work->running = !err;
	cpus_read_unlock();

	if (err)
		pmcmod_pmu_release();
	return err;
}

void pmcmod_crew_stop(struct pmcmod_work *work)
{
	if (!work->running)
		return;

	cpus_read_lock();
	call_online(work, pmcmod_cpu_stop);
	work->running = false;
	cpus_read_unlock();
	pmcmod_pmu_release();
}

void pmcmod_crew_reset(struct pmcmod_work *work)
{
	/* Tasks that were missed stay missed. */
	atomic_and(PMCMOD_COUNT_INCOMPLETE, &work->flags);
	atomic_and(PMCMOD_COUNT_INCOMPLETE, &work->seen_flags);
	pmcmod_crew_call(work, call_plain, pmcmod_cpu_reset);
}

/* Hotplug covers the other CPUs across a sleep, but never the boot CPU. */
void pmcmod_crew_suspend(struct pmcmod_work *work, bool suspended)
{
	cpus_read_lock();
	if (work->running && work->suspended != suspended) {
		/* A thread's record is flagged only if that thread runs during the gap. */
		atomic_or(PMCMOD_COUNT_INTERRUPTED, &work->flags);
		call_online(work, suspended ? pmcmod_cpu_stop : pmcmod_cpu_resume);
	}
	work->suspended = suspended;
	cpus_read_unlock();
}
