// SPDX-License-Identifier: GPL-2.0
/*
 * Sharing POWER's PMU with perf.
 *
 * We must not hold reserve_pmc_hardware(). From Linux 6.12 a perf open that
 * fails on it corrupts perf's user count, and perf gets no more samples until
 * reboot. So we take it only for an instant, to see that perf is idle, and then
 * have perf itself hold it, for an event that is never scheduled. A real perf
 * event is then free to take the registers: it counts correctly, and we notice.
 */
#include <linux/kthread.h>
#include <linux/perf_event.h>
#include <linux/pm_qos.h>
#include <linux/stop_machine.h>
#include <asm/pmc.h>

#include "hw.h"

/* Below the exit latency of the POWER9 stop states that lose the counters */
#define SHALLOW_IDLE_US 20

static struct task_struct *holder;
static struct perf_event *held;
static struct pm_qos_request shallow_idle;

static int do_nothing(void *unused)
{
	return 0;
}

/* With the machine stopped, so that not even in this instant can a perf open fail on it. */
static int try_reserving(void *unused)
{
	const int err = reserve_pmc_hardware(NULL);

	if (!err)
		release_pmc_hardware();
	return err;
}

static bool idle_loses_counts(const struct pmc_pmu *pmu)
{
	return pmu->env == PMCMOD_ENV_METAL && pmu->version == 9;
}

int pmcmod_hw_claim(const struct pmc_pmu *pmu, struct pmcmod_refusal *refusal)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
	};
	int err;

	if (stop_machine(try_reserving, NULL, NULL))
		return pmcmod_refuse_perf_busy(refusal);

	holder = kthread_create(do_nothing, NULL, "pmcmod");
	if (IS_ERR(holder))
		return PTR_ERR(holder);
	/* A thread that was never woken adds to the load average, and is reported as hung. */
	kthread_park(holder);

	held = perf_event_create_kernel_counter(&attr, -1, holder, NULL, NULL);
	err = PTR_ERR_OR_ZERO(held);
	/* Without a driver for this CPU, perf is no rival. */
	if (err && err != -ENOENT) {
		kthread_stop(holder);
		return err == -EBUSY ? pmcmod_refuse_perf_busy(refusal) : err;
	}

	if (idle_loses_counts(pmu))
		cpu_latency_qos_add_request(&shallow_idle, SHALLOW_IDLE_US);
	return 0;
}

void pmcmod_hw_release(const struct pmc_pmu *pmu)
{
	if (idle_loses_counts(pmu))
		cpu_latency_qos_remove_request(&shallow_idle);
	if (!IS_ERR(held))
		perf_event_release_kernel(held);
	kthread_stop(holder);
}
