// SPDX-License-Identifier: GPL-2.0
/* What a counter counts. Instructions and branches are real, and rates.c makes up the rest. */
#include "vpmu.h"

#define REFERENCE_RATE (RATE_ONE * 5 / 4)

#define DEAD_COUNTER 1

#define INTEL_SLOTS  0x1a4
#define AMD_CYCLES   0x76
#define AMD_BRANCHES 0xc2
#define AMD_MERGE    0xf000000ff

/* The bits that say when to count rather than what. No CPU here has a sibling thread. */
#define CONTROL_BITS                                                                       \
	(SELECT_USER | SELECT_KERNEL | SELECT_PIN | SELECT_INTERRUPT | SELECT_ANY_THREAD | \
	 SELECT_ENABLE)

static const struct event nothing;

/* The general event that each fixed counter equals. */
static const uint16_t fixed_codes[MAX_FIXED] = {
	INSTRUCTIONS_CODE, INTEL_CYCLES, INTEL_REFERENCE, INTEL_SLOTS, 0x73, 0x19c, 0x2c2,
};

static struct event per_instruction(uint64_t rate)
{
	return (struct event){ INSTRUCTIONS, rate };
}

static struct event intel_qualified(const struct pmu *pmu, uint64_t code)
{
	const uint16_t *offcore = pmu->core->offcore_events;
	uint16_t event = code;

	if (event == offcore[0] || event == offcore[1]) {
		uint64_t response = pmu->extra[event == offcore[0] ? OFFCORE_0 : OFFCORE_1];

		return response ? made_up_offcore_event(code - event + offcore[0], response)
				: nothing;
	}
	if ((event & 0xff) == 0xc6 || event == 0x40ad || event == 0x4c2)
		return made_up_event(pmu->core, code, pmu->extra[FRONTEND]);
	if (event == 0x1cd || event == 0x5d0)
		return made_up_event(pmu->core, code, pmu->extra[LOAD_LATENCY]);
	return event & 0xff ? made_up_event(pmu->core, code, 0) : nothing;
}

static struct event intel_event(const struct pmu *pmu, uint64_t code)
{
	switch (code) {
	case INSTRUCTIONS_CODE:
		return per_instruction(RATE_ONE);
	case INTEL_BRANCHES:
		return (struct event){ BRANCHES, RATE_ONE };
	case INTEL_CYCLES:
		return per_instruction(CYCLE_RATE);
	case INTEL_REFERENCE:
		return per_instruction(REFERENCE_RATE);
	case INTEL_SLOTS:
		return per_instruction(slot_rate(pmu->core));
	default:
		return intel_qualified(pmu, code);
	}
}

static bool fits(const struct core *core, uint64_t code, unsigned int counter)
{
	for (const struct limit *limit = core->limits; limit && limit->counters; limit++)
		if ((code & limit->mask) >= limit->first && (code & limit->mask) <= limit->last)
			return limit->counters & BIT(counter);
	return true;
}

static bool amd_is_merged(const struct pmu *pmu, unsigned int counter)
{
	/* KVM's host pairs the event by itself. */
	if (machine.guest && machine.hypervisor == LAB_KVM)
		return true;
	return counter % 2 == 0 && pmu->select[counter + 1] == (AMD_MERGE | SELECT_ENABLE);
}

static struct event amd_event(const struct pmu *pmu, uint64_t code, unsigned int counter)
{
	uint64_t event = code & AMD_EVENT_BITS;

	if (code == INSTRUCTIONS_CODE)
		return per_instruction(RATE_ONE);
	if (code == AMD_BRANCHES)
		return (struct event){ BRANCHES, RATE_ONE };
	if (code == AMD_CYCLES)
		return per_instruction(CYCLE_RATE);
	if (!code || event == AMD_MERGE || (event == AMD_FLOPS && !amd_is_merged(pmu, counter)))
		return nothing;
	return made_up_event(pmu->core, code, 0);
}

uint64_t event_code(const struct pmu *pmu, unsigned int counter)
{
	uint64_t modes = machine.amd ? SELECT_GUEST_ONLY | SELECT_HOST_ONLY : 0;

	if (counter >= FIXED(0))
		return fixed_codes[counter - FIXED(0)];
	return pmu->select[counter] & ~(CONTROL_BITS | modes);
}

static bool passes_filter(uint64_t code)
{
	if (machine.amd)
		return code == INSTRUCTIONS_CODE || code == AMD_CYCLES;
	return code == INSTRUCTIONS_CODE || code == INTEL_CYCLES || code == INTEL_REFERENCE;
}

struct event event_of(const struct pmu *pmu, unsigned int counter)
{
	uint64_t code = event_code(pmu, counter);

	if ((machine.fault == FAULT_DEAD_COUNTER && counter == DEAD_COUNTER) ||
	    (machine.fault == FAULT_EVENT_FILTER && !passes_filter(code)) ||
	    (counter < FIXED(0) && !fits(pmu->core, code, counter)))
		return nothing;

	return machine.amd ? amd_event(pmu, code, counter) : intel_event(pmu, code);
}
