/* SPDX-License-Identifier: GPL-2.0 */
/* What the files of the probe share. */
#ifndef PMCCTL_PROBE_INTERNAL_H
#define PMCCTL_PROBE_INTERNAL_H

#include "client/probe_cache.h"
#include "probe.h"

#define LOOP_INSTRUCTIONS 1000000
#define MAX_FEATURES	  48
#define POWER_PMC6_CYCLES 0x600f4

enum access {
	ACCESS_OK,
	ACCESS_UNTESTED,
	ACCESS_ABSENT,
	ACCESS_DEAD,
	ACCESS_UNDERCOUNTING,
	ACCESS_HYPERVISOR_ONLY,
	ACCESS_NOT_EXPOSED,
	ACCESS_INEFFECTIVE,
};

/* What has to change. How to change it depends on the hypervisor. */
enum remedy {
	REMEDY_NONE,
	REMEDY_PMU,
	REMEDY_METAL,
	REMEDY_CPU_MODEL,
	REMEDY_COUNTER,
	REMEDY_FILTER,
	REMEDY_SILICON,
	REMEDY_USER_READ,
	REMEDY_INTERRUPTS,
};

/**
 * struct check - the verdict on one counter or feature
 * @name: as reports have it
 * @status: the verdict
 * @remedy: for a loss
 * @cause: for a loss
 * @count: for a counter, the least that it saw of the loop
 * @companion: enum pmcmod_companion: the register that it stands for, if any
 * @code: the event that it stands for, if any
 * @bits: the bits of a code that it stands for, if any
 */
struct check {
	char name[PMC_NAME_LEN];
	enum access status;
	enum remedy remedy;
	char cause[PMCCTL_TEXT_LEN];
	u64 count;
	u32 companion;
	u64 code;
	u64 bits;
};

/**
 * struct probe - the test of one core type
 * @client: NULL if nothing can be tried
 * @keep_watchdog: refuse, instead of pausing it
 * @err: why the probe gave up
 * @index: the core type's, in the target
 * @pmu: as this environment describes it
 * @metal: as bare metal would: all that there is to lose
 * @catalog: the built-in events of @metal
 * @cpu: where the trials run
 * @core: @cpu and its sibling threads
 * @hidden: bare metal by its own account, it lacks what only hypervisors take away
 * @working: the counters that passed, or all if nothing is tried
 * @counting: those that count at all
 * @result: what later sessions must know
 * @counters: by number, for each of @metal's
 * @features: in the order of the report
 * @nr_features: the length of @features
 */
struct probe {
	struct client *client;
	bool keep_watchdog;
	struct pmcctl_error *err;
	unsigned int index;
	const struct target_pmu *pmu;
	struct target_pmu metal;
	struct catalog *catalog;
	unsigned int cpu;
	struct cpulist core;
	bool hidden;
	u64 working;
	u64 counting;
	struct probe_result result;
	struct check counters[64];
	struct check features[MAX_FEATURES];
	unsigned int nr_features;
};

static inline bool probe_is_guest(const struct probe *probe)
{
	return probe->pmu->hw.env != PMCMOD_ENV_METAL || probe->hidden;
}

static inline bool check_is_loss(const struct check *check)
{
	return check->status != ACCESS_OK && check->status != ACCESS_UNTESTED;
}

/* check.c */
void check_fail(struct check *check, enum access status, enum remedy remedy, const char *fmt, ...)
	__printf(4, 5);
json_t *check_to_json(const struct probe *probe, const struct check *check);

/* workload.c: LOOP_INSTRUCTIONS in user mode, or far more in the kernel than out of it. */
typedef void workload_fn(void);
void workload_user(void);
void workload_kernel(void);

/* What one event counted in several runs of a workload. */
struct range {
	u64 least;
	u64 most;
};

/* trial.c. These return -1 with probe->err set, whose reason tells a refusal from trouble. */
int trial_pin_thread(struct probe *probe);
int trial_run(struct probe *probe, const struct pmc_event *events, unsigned int nr,
	      workload_fn *workload, struct range *ranges);
/* Samples workload_user() with @event, which counts instructions. */
int trial_sample(struct probe *probe, const struct pmc_event *event, u64 *interrupts);
int trial_user_read(struct probe *probe, bool *allowed);
/* Whether probe->err refuses the events themselves, so that the probe can go on. */
bool trial_was_refused(const struct probe *probe);

/* counters.c, features.c and losses.c, in the order that they run */
int probe_counters(struct probe *probe);
int probe_features(struct probe *probe);
json_t *probe_losses(const struct probe *probe);

#endif /* PMCCTL_PROBE_INTERNAL_H */
