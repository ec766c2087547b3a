// SPDX-License-Identifier: GPL-2.0
/* Each counter counts a loop of known length. */
#include "bench.h"

#define POWER_RUN_CYCLES 0x600f4
#define FIXED_SLOTS	 3

struct task {
	struct pmc_event event;
	u64 least; /* that a sound counter sees of the loop */
};

static struct task task_for(const struct pmc_pmu *hw, unsigned int n)
{
	struct task task = { .least = LOOP_INSTRUCTIONS * 9ULL / 10 };

	if (pmc_instructions_on(hw, n, &task.event))
		return task;

	/*
	 * The loop takes at least three cycles an instruction. The margin is for
	 * reference cycles, which are fewer while the core runs above its base clock.
	 */
	task.least = LOOP_INSTRUCTIONS / 2;
	if (hw->vendor == PMCMOD_VENDOR_POWER && n == 6)
		task.event.code = POWER_RUN_CYCLES;
	else if (hw->vendor == PMCMOD_VENDOR_POWER)
		task.event.code = n << 16 | (n == 2 ? 0xf4 : 0x1e);
	else if (n >= PMCMOD_FIXED_BASE)
		task.event.code = (n - PMCMOD_FIXED_BASE + 1) << 8;

	/* A core has at least four slots a cycle. Any one class of them may be rare. */
	if (n == PMCMOD_FIXED_BASE + FIXED_SLOTS)
		task.least = LOOP_INSTRUCTIONS * 3ULL;
	else if (n > PMCMOD_FIXED_BASE + FIXED_SLOTS)
		task.least = 0;
	return task;
}

static void judge(struct bench *bench, unsigned int n, const struct range *range)
{
	const char *hint = bench_is_guest(bench) ? "; the host may have no counter to spare" : "";
	struct check *check = &bench->counters[n];

	check->count = range->least;
	if (!range->most) {
		check_fail(check, ACCESS_DEAD, REMEDY_COUNTER,
			   "the counter accepts every write, but never advances%s", hint);
		return;
	}
	bench->moving |= BIT_ULL(n);
	if (range->least < task_for(&bench->pmu->hw, n).least) {
		check_fail(check, ACCESS_UNDERCOUNTING, REMEDY_COUNTER,
			   "the counter saw only part of a loop of known length%s", hint);
		return;
	}
	check->status = ACCESS_OK;
	bench->working |= BIT_ULL(n);
}

static int try_counters(struct bench *bench, u64 counters)
{
	struct pmc_event events[PMCMOD_MAX_SET_EVENTS] = {};
	struct range ranges[PMCMOD_MAX_SET_EVENTS];
	unsigned int n, nr = 0;

	if (hweight64(counters) > ARRAY_SIZE(events))
		return error_set(bench->err, PMCMOD_REASON_UNSUPPORTED, "too many for one set");
	pmc_for_each_bit(n, counters)
		events[nr++] = task_for(&bench->pmu->hw, n).event;
	if (trial_run(bench, events, nr, workload_user, ranges))
		return -1;
	nr = 0;
	pmc_for_each_bit(n, counters)
		judge(bench, n, &ranges[nr++]);
	return 0;
}

/* All at once if possible: a host that is short of counters can still back any one alone. */
static int try_all(struct bench *bench)
{
	unsigned int n;

	if (!try_counters(bench, bench->pmu->hw.counters))
		return 0;
	if (!trial_was_refused(bench))
		return -1;
	pmc_for_each_bit(n, bench->pmu->hw.counters) {
		if (!try_counters(bench, BIT_ULL(n)))
			continue;
		if (!trial_was_refused(bench))
			return -1;
		check_fail(&bench->counters[n], ACCESS_ABSENT, REMEDY_COUNTER, "%s",
			   bench->err->message);
	}
	return 0;
}

static void explain_absence(struct bench *bench, unsigned int n)
{
	struct check *check = &bench->counters[n];

	if (!bench->pmu->hw.counters)
		check_fail(check, ACCESS_ABSENT, REMEDY_PMU, "no PMU is exposed");
	else if (!bench_is_guest(bench))
		check_fail(check, ACCESS_ABSENT, REMEDY_COUNTER,
			   "this model usually has the counter, but this CPU does not report it");
	else
		check_fail(check, ACCESS_ABSENT,
			   n >= PMCMOD_FIXED_BASE + FIXED_SLOTS ? REMEDY_METAL : REMEDY_CPU_MODEL,
			   "the hypervisor does not offer the counter");
}

int probe_counters(struct bench *bench)
{
	const u64 present = bench->pmu->hw.counters;
	unsigned int n;

	pmc_for_each_bit(n, bench->metal.hw.counters) {
		pmc_counter_name(n, bench->counters[n].name);
		bench->counters[n].status = ACCESS_UNTESTED;
		if (!(present & BIT_ULL(n)))
			explain_absence(bench, n);
	}
	if (!bench->client || !present) {
		bench->working = present;
		return 0;
	}
	if (try_all(bench))
		return -1;

	/* With nothing left to steer to, the module's own survey flags each count instead. */
	if (bench->working & PMC_GENERAL_COUNTERS)
		bench->result.counters = present & ~bench->working;
	return 0;
}
