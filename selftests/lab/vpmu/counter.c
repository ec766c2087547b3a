// SPDX-License-Identifier: GPL-2.0
/* Counters move only when someone looks, or when an overflow is due. */
#include "vpmu.h"

/* AMD's GuestOnly and HostOnly. While SVM is off, a CPU is neither a guest nor a host. */
static bool counts_on_this_side(const struct pmu *pmu, uint64_t select)
{
	if (!machine.amd || !(select & (SELECT_GUEST_ONLY | SELECT_HOST_ONLY)))
		return true;
	if (machine.guest)
		return select & SELECT_GUEST_ONLY;
	return pmu->svm_enabled && select & (pmu->in_guest ? SELECT_GUEST_ONLY : SELECT_HOST_ONLY);
}

static void configure_general(const struct pmu *pmu, struct counter *counter, uint64_t select)
{
	bool enabled = select & SELECT_ENABLE && counts_on_this_side(pmu, select);

	counter->rings[USER] = enabled && select & SELECT_USER;
	counter->rings[KERNEL] = enabled && select & SELECT_KERNEL;
	counter->interrupts = select & SELECT_INTERRUPT;
}

static void configure_fixed(struct counter *counter, uint64_t control)
{
	counter->rings[USER] = control & FIXED_USER;
	counter->rings[KERNEL] = control & FIXED_KERNEL;
	counter->interrupts = control & FIXED_INTERRUPT;
}

void counters_configure(struct pmu *pmu)
{
	uint64_t enabled = core_counters(pmu->core) & pmu->global_control;
	uint64_t stopped = host_update(pmu);

	pmu->running = 0;
	for (; enabled; enabled &= enabled - 1) {
		unsigned int i = __builtin_ctzll(enabled);
		struct counter *counter = &pmu->counters[i];

		if (i < FIXED(0))
			configure_general(pmu, counter, pmu->select[i]);
		else
			configure_fixed(counter, fixed_field(pmu, i));
		counter->event = event_of(pmu, i);
		counter->watched = counter->interrupts || pebs_awaits_overflow(pmu, i);
		if (counter->event.rate && (counter->rings[USER] || counter->rings[KERNEL]))
			pmu->running |= BIT(i);
	}
	pmu->running &= ~stopped;
}

/* Rounding the totals since reset, not each step, makes counters of one event agree exactly. */
static uint64_t occurrences(const struct counter *counter, const struct retired *retired)
{
	uint64_t sum = 0;

	for (enum ring ring = 0; ring < NR_RINGS; ring++)
		if (counter->rings[ring])
			sum += retired->n[counter->event.basis][ring] * counter->event.rate /
			       RATE_ONE;
	return sum;
}

/* No fewer instructions than this can make the counter overflow. */
static uint64_t time_left(const struct counter *counter)
{
	return MIN(counter_mask() + 1 - counter->value, UINT32_MAX) * RATE_ONE /
	       counter->event.rate;
}

void counters_advance(struct cpu *cpu, const struct retired *now)
{
	struct pmu *pmu = &cpu->pmu;
	uint64_t next = ALARM_RINGS;
	bool interrupt = false;

	for (uint64_t rest = pmu->running; rest; rest &= rest - 1) {
		unsigned int i = __builtin_ctzll(rest);
		struct counter *counter = &pmu->counters[i];

		counter->value += occurrences(counter, now) - occurrences(counter, &pmu->seen);
		if (counter->value > counter_mask()) {
			counter->value &= counter_mask();
			pmu->global_status |= BIT(i);
			interrupt |= counter->interrupts;
			if (pebs_awaits_overflow(pmu, i))
				interrupt |= pebs_overflow(cpu, i);
		}
		if (counter->watched)
			next = MIN(next, time_left(counter));
	}
	pmu->seen = *now;
	cpu->alarm = ALARM_RINGS - next;
	if (interrupt)
		cpu_interrupt(cpu);
}
