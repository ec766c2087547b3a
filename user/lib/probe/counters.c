// SPDX-License-Identifier: GPL-2.0
/* Each counter counts a loop of known length. */
#include "internal.h"

#define FIXED_SLOTS 3

struct counter_test {
	struct pmc_event event;
	u64 least; /* that a sound counter sees of the loop */
};

static struct counter_test test_for(const struct pmc_pmu *hw, unsigned int n)
{
	struct counter_test test = { .least = LOOP_INSTRUCTIONS * 9ULL / 10 };

	if (pmc_instructions_on(hw, n, &test.event))
		return test;

	/*
	 * The loop takes at least three cycles an instruction. The margin is for
	 * reference cycles, which are fewer while the core runs above its base clock.
	 */
	test.least = LOOP_INSTRUCTIONS / 2;
	if (hw->vendor == PMCMOD_VENDOR_POWER && n == 6)
		test.event.code = POWER_PMC6_CYCLES;
	else if (hw->vendor == PMCMOD_VENDOR_POWER)
		test.event.code = n << 16 | (n == 2 ? 0xf4 : 0x1e);
	else if (n >= PMCMOD_FIXED_BASE)
		test.event.code = (n - PMCMOD_FIXED_BASE + 1) << 8;

	/* A core has at least four slots a cycle. Any one class of them may be rare. */
	if (n == PMCMOD_FIXED_BASE + FIXED_SLOTS)
		test.least = LOOP_INSTRUCTIONS * 3ULL;
	else if (n > PMCMOD_FIXED_BASE + FIXED_SLOTS)
		test.least = 0;
	return test;
}

static void check_count(struct probe *probe, unsigned int n, const struct range *range)
{
	const char *hint = probe_is_guest(probe) ? "; the host may have no counter to spare" : "";
	struct check *check = &probe->counters[n];

	check->count = range->least;
	if (!range->most) {
		check_fail(check, ACCESS_DEAD, REMEDY_COUNTER,
			   "the counter accepts every write, but never advances%s", hint);
		return;
	}
	probe->counting |= BIT_ULL(n);
	if (range->least < test_for(&probe->pmu->hw, n).least) {
		check_fail(check, ACCESS_UNDERCOUNTING, REMEDY_COUNTER,
			   "the counter saw only part of a loop of known length%s", hint);
		return;
	}
	check->status = ACCESS_OK;
	probe->working |= BIT_ULL(n);
}

static int try_counters(struct probe *probe, u64 counters)
{
	struct pmc_event events[PMCMOD_MAX_SET_EVENTS] = {};
	struct range ranges[PMCMOD_MAX_SET_EVENTS];
	unsigned int n, nr = 0;

	if (hweight64(counters) > ARRAY_SIZE(events))
		return error_set(probe->err, PMCMOD_REASON_UNSUPPORTED, "too many for one set");
	pmc_for_each_bit(n, counters)
		events[nr++] = test_for(&probe->pmu->hw, n).event;
	if (trial_run(probe, events, nr, workload_user, ranges))
		return -1;
	nr = 0;
	pmc_for_each_bit(n, counters)
		check_count(probe, n, &ranges[nr++]);
	return 0;
}

/*
 * Tests all the counters at once, since a host that is short of counters can still back any
 * one alone. If that is refused, it tests them one by one.
 */
static int try_all(struct probe *probe)
{
	unsigned int n;

	if (!try_counters(probe, probe->pmu->hw.counters))
		return 0;
	if (!trial_was_refused(probe))
		return -1;
	pmc_for_each_bit(n, probe->pmu->hw.counters) {
		if (!try_counters(probe, BIT_ULL(n)))
			continue;
		if (!trial_was_refused(probe))
			return -1;
		check_fail(&probe->counters[n], ACCESS_ABSENT, REMEDY_COUNTER, "%s",
			   probe->err->message);
	}
	return 0;
}

static void explain_absence(struct probe *probe, unsigned int n)
{
	struct check *check = &probe->counters[n];

	if (!probe->pmu->hw.counters)
		check_fail(check, ACCESS_ABSENT, REMEDY_PMU, "no PMU is exposed");
	else if (!probe_is_guest(probe))
		check_fail(check, ACCESS_ABSENT, REMEDY_COUNTER,
			   "this model usually has the counter, but this CPU does not report it");
	else
		check_fail(check, ACCESS_ABSENT,
			   n >= PMCMOD_FIXED_BASE + FIXED_SLOTS ? REMEDY_METAL : REMEDY_CPU_MODEL,
			   "the hypervisor does not offer the counter");
}

int probe_counters(struct probe *probe)
{
	const u64 present = probe->pmu->hw.counters;
	unsigned int n;

	pmc_for_each_bit(n, probe->metal.hw.counters) {
		pmc_counter_name(n, probe->counters[n].name);
		probe->counters[n].status = ACCESS_UNTESTED;
		if (!(present & BIT_ULL(n)))
			explain_absence(probe, n);
	}
	if (!probe->client || !present) {
		probe->working = present;
		return 0;
	}
	if (try_all(probe))
		return -1;

	/*
	 * If no general counter works, avoiding the bad ones would leave none. The module's
	 * self-test then flags each count instead.
	 */
	if (probe->working & PMC_GENERAL_COUNTERS)
		probe->result.counters = present & ~probe->working;
	return 0;
}
