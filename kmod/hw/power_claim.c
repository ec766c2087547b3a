// SPDX-License-Identifier: GPL-2.0
/*
 * What a session needs of a POWER machine as a whole.
 *
 * We must not hold reserve_pmc_hardware(), even for an instant. From Linux 6.12 a
 * perf open that fails on it corrupts perf's user count, and perf gets no more
 * samples until reboot. So we have perf itself hold it, for an event that is never
 * scheduled. A real perf event is then free to take the registers: it counts
 * correctly, and we notice. No session can keep perf out.
 */
#include <linux/cpu.h>
#include <linux/kthread.h>
#include <linux/perf_event.h>
#include <linux/pm_qos.h>

#include "hw.h"

/* Below the exit latency of the POWER9 stop states that lose the counters */
#define SHALLOW_IDLE_US 20

struct idle_limit {
	struct dev_pm_qos_request request;
	unsigned int users;
};

/* All under the session lock */
static DEFINE_PER_CPU(struct idle_limit, idle_limits);
static unsigned int nr_claims;
static struct task_struct *holder;
static struct perf_event *held;

static int do_nothing(void *unused)
{
	return 0;
}

static int hold_perf_event(struct pmcmod_refusal *refusal)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	int err;

	holder = kthread_create(do_nothing, NULL, "pmcmod");
	if (IS_ERR(holder))
		return PTR_ERR(holder);
	/* A thread that was never woken adds to the load average, and is reported as hung. */
	kthread_park(holder);

	held = perf_event_create_kernel_counter(&attr, -1, holder, NULL, NULL);
	err = PTR_ERR_OR_ZERO(held);
	/* Without a driver for this CPU, perf cannot be in the way. */
	if (!err || err == -ENOENT)
		return 0;
	kthread_stop(holder);
	return err == -EBUSY ? pmcmod_refuse_perf_busy(refusal) : err;
}

static void drop_perf_event(void)
{
	if (!IS_ERR(held))
		perf_event_release_kernel(held);
	kthread_stop(holder);
}

static bool idle_loses_counts(const struct pmc_pmu *pmu)
{
	return pmu->env == PMCMOD_ENV_METAL && pmu->version == 9;
}

/* Undoes limit_idle() for those of @cpus below @end. */
static void allow_idle(const struct cpumask *cpus, unsigned int end)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		struct idle_limit *limit = per_cpu_ptr(&idle_limits, cpu);

		if (cpu >= end)
			break;
		if (!--limit->users && dev_pm_qos_request_active(&limit->request))
			dev_pm_qos_remove_request(&limit->request);
	}
}

/* A core goes no deeper than its shallowest thread, so the other cores may still save power. */
static int limit_idle(const struct cpumask *cpus)
{
	unsigned int cpu;

	for_each_cpu(cpu, cpus) {
		struct idle_limit *limit = per_cpu_ptr(&idle_limits, cpu);
		struct device *device = get_cpu_device(cpu);
		int err = 0;

		if (!limit->users && device)
			err = dev_pm_qos_add_request(device, &limit->request,
						     DEV_PM_QOS_RESUME_LATENCY, SHALLOW_IDLE_US);
		if (err < 0) {
			allow_idle(cpus, cpu);
			return err;
		}
		limit->users++;
	}
	return 0;
}

static void put_claim(void)
{
	if (!--nr_claims)
		drop_perf_event();
}

int pmcmod_power_claim(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive,
		       struct pmcmod_refusal *refusal)
{
	int err = nr_claims ? 0 : hold_perf_event(refusal);

	if (err)
		return err;
	nr_claims++;
	if (idle_loses_counts(pmu))
		err = limit_idle(cpus);
	if (err)
		put_claim();
	return err;
}

void pmcmod_power_release(const struct pmc_pmu *pmu, const struct cpumask *cpus, bool exclusive)
{
	if (idle_loses_counts(pmu))
		allow_idle(cpus, nr_cpu_ids);
	put_claim();
}
