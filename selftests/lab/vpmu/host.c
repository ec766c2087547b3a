// SPDX-License-Identifier: GPL-2.0
/*
 * The host behind a modelled guest of KVM. KVM backs each enabled counter of the guest with a
 * pinned perf event, and the host's perf places those from the oldest on. The first that does not
 * fit stops, and so do all younger ones. Each stays stopped until KVM reprograms it, while its
 * registers read back as they were written.
 */
#include "vpmu.h"

/* No select register has this bit, so it can stand for the counter's bit in the global control. */
#define GLOBALLY_ENABLED BIT(63)

/* What the host's own events leave free */
struct budget {
	unsigned int general;
	unsigned int fixed; /* a bitmap */
};

static bool has_host(void)
{
	return machine.guest && machine.hypervisor == LAB_KVM;
}

static bool take_fixed(struct budget *budget, unsigned int i)
{
	bool is_free = budget->fixed & BIT(i);

	budget->fixed &= ~BIT(i);
	return is_free;
}

static bool take_general(struct budget *budget, unsigned int count)
{
	if (budget->general < count)
		return false;
	budget->general -= count;
	return true;
}

static struct budget budget_of(const struct pmu *pmu)
{
	struct budget budget = { pmu->core->general, pmu->core->fixed };

	for (unsigned int i = 0; i < pmu->host.held; i++)
		if (!take_fixed(&budget, 1) && !take_general(&budget, 1))
			budget.fixed &= budget.fixed - 1;
	return budget;
}

/* The host chooses a counter by the event, whichever one the guest chose. */
static bool place(struct budget *budget, const struct pmu *pmu, unsigned int counter)
{
	uint64_t code = event_code(pmu, counter);

	/* The host adds a Merge of its own, so with the guest's a pair costs three. */
	if (machine.amd)
		return take_general(budget, (code & AMD_EVENT_BITS) == AMD_FLOPS ? 2 : 1);
	if (counter == FIXED(2))
		return take_fixed(budget, 2);
	if (code == INSTRUCTIONS_CODE && take_fixed(budget, 0))
		return true;
	if (code == INTEL_CYCLES && take_fixed(budget, 1))
		return true;
	return take_general(budget, 1);
}

static unsigned int oldest_of(const struct host *host, uint64_t counters)
{
	unsigned int oldest = __builtin_ctzll(counters);

	for (; counters; counters &= counters - 1) {
		unsigned int i = __builtin_ctzll(counters);

		if (host->events[i].created < host->events[oldest].created)
			oldest = i;
	}
	return oldest;
}

static void schedule(struct pmu *pmu)
{
	struct host *host = &pmu->host;
	struct budget budget = budget_of(pmu);
	uint64_t waiting = host->enabled & ~host->stopped;

	while (waiting) {
		unsigned int i = oldest_of(host, waiting);

		if (!place(&budget, pmu, i))
			break;
		waiting &= ~BIT(i);
	}
	host->stopped |= waiting;
}

static uint64_t setting_of(const struct pmu *pmu, unsigned int counter)
{
	uint64_t global = pmu->global_control & BIT(counter) ? GLOBALLY_ENABLED : 0;

	return global | (counter < FIXED(0) ? pmu->select[counter] : fixed_field(pmu, counter));
}

/* KVM keeps a disabled counter's event, and uses it again for the same setting. */
static void reprogram(struct host *host, unsigned int counter, uint64_t setting)
{
	uint64_t enables = counter < FIXED(0) ? SELECT_ENABLE : FIXED_USER | FIXED_KERNEL;
	struct host_event *event = &host->events[counter];

	event->last_written = setting;
	host->stopped &= ~BIT(counter);
	host->enabled &= ~BIT(counter);
	if (!(setting & GLOBALLY_ENABLED) || !(setting & enables))
		return;
	host->enabled |= BIT(counter);
	if (event->setting != setting) {
		event->setting = setting;
		event->created = ++host->events_created;
	}
}

uint64_t host_update(struct pmu *pmu)
{
	if (!has_host())
		return 0;
	for (uint64_t rest = core_counters(pmu->core); rest; rest &= rest - 1) {
		unsigned int i = __builtin_ctzll(rest);
		uint64_t setting = setting_of(pmu, i);

		if (setting != pmu->host.events[i].last_written)
			reprogram(&pmu->host, i, setting);
	}
	schedule(pmu);
	return pmu->host.stopped;
}

/*
 * KVM itself counts each instruction that it emulates, and then reprograms the counter. So a
 * stopped count of instructions creeps on, and resumes by itself once there is room. Returns
 * whether any was reprogrammed.
 */
bool host_count_emulated(struct pmu *pmu, enum ring ring)
{
	uint64_t retried = 0;

	for (uint64_t rest = has_host() ? pmu->host.stopped : 0; rest; rest &= rest - 1) {
		unsigned int i = __builtin_ctzll(rest);

		if (event_code(pmu, i) == INSTRUCTIONS_CODE && pmu->counters[i].rings[ring]) {
			pmu->counters[i].value = (pmu->counters[i].value + 1) & counter_mask();
			retried |= BIT(i);
		}
	}
	if (retried) {
		pmu->host.stopped &= ~retried;
		counters_configure(pmu);
	}
	return retried;
}
