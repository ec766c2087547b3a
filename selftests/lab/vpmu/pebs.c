// SPDX-License-Identifier: GPL-2.0
/*
 * What else an overflow does on version 6 of Intel's PMU: precise sampling and reloading.
 *
 * Architectural PEBS writes basic records, which is enough for Linux to drive it. The older kind,
 * which PEBS_ENABLE turns on, has no buffer here and only interrupts.
 */
#include "vpmu.h"

#define CONFIG_C_RELOAD BITS(31, 0)
#define CONFIG_C_PEBS	BIT(63)

#define BASE_ADDRESS BITS(63, 12)
#define BASE_ORDER   BITS(3, 0)
#define PAGE_BYTES   UINT64_C(4096)

/* Both fields count in units of 16 bytes. */
#define INDEX_OFFSET	       BITS(26, 4)
#define INDEX_FULL	       BIT(31)
#define INDEX_INTERRUPT	       BIT(32)
#define INDEX_THRESHOLD(index) ((index) >> 32 & INDEX_OFFSET)

#define RECORD_BASIC BIT(63)

#define STATUS_THRESHOLD BIT(54)
#define STATUS_BUFFER	 BIT(62)

struct record {
	uint64_t format, reserved;
	uint64_t ip, counters, unused[4];
};

/* A counter's CFG_B says whose overflows reload it, with the bits of the global control. */
static uint64_t reloaded_by(const struct pmu *pmu, unsigned int counter)
{
	uint64_t reloaded = 0;

	for (uint64_t rest = core_counters(pmu->core); rest; rest &= rest - 1) {
		unsigned int i = __builtin_ctzll(rest);

		if (pmu->counters[i].config_b & BIT(counter))
			reloaded |= BIT(i);
	}
	return reloaded;
}

bool pebs_awaits_overflow(const struct pmu *pmu, unsigned int counter)
{
	return machine.version >= 6 &&
	       (pmu->counters[counter].config_c & CONFIG_C_PEBS ||
		pmu->pebs_enable & BIT(counter) || reloaded_by(pmu, counter));
}

/* The reload value is the lower half of a negative number. */
static uint64_t reload_value(const struct counter *counter)
{
	uint64_t low = counter->config_c & CONFIG_C_RELOAD;

	return low ? (low | ~CONFIG_C_RELOAD) & counter_mask() : 0;
}

static bool write_record(struct cpu *cpu, unsigned int counter)
{
	struct pmu *pmu = &cpu->pmu;
	const struct record record = {
		.format = RECORD_BASIC | sizeof(record),
		.ip = cpu_read(cpu, RIP),
		.counters = BIT(counter),
	};
	uint64_t offset = pmu->pebs_index & INDEX_OFFSET;

	if (!pmu->pebs_base)
		return false;
	if (offset + sizeof(record) > PAGE_BYTES << (pmu->pebs_base & BASE_ORDER)) {
		pmu->pebs_index |= INDEX_FULL;
		return false;
	}
	cpu_write_memory(cpu, (pmu->pebs_base & BASE_ADDRESS) + offset, &record, sizeof(record));
	pmu->pebs_index += sizeof(record);

	if (!(pmu->pebs_index & INDEX_INTERRUPT) ||
	    offset + sizeof(record) < INDEX_THRESHOLD(pmu->pebs_index))
		return false;
	pmu->global_status |= STATUS_THRESHOLD;
	return true;
}

/* The counter has just wrapped, and holds what it has counted since. Returns whether to interrupt. */
bool pebs_overflow(struct cpu *cpu, unsigned int counter)
{
	struct pmu *pmu = &cpu->pmu;
	struct counter *wrapped = &pmu->counters[counter];
	bool precise = wrapped->config_c & CONFIG_C_PEBS;
	uint64_t reloaded = reloaded_by(pmu, counter) | (precise ? BIT(counter) : 0);
	uint64_t since = wrapped->value;

	for (uint64_t rest = reloaded; rest; rest &= rest - 1) {
		struct counter *other = &pmu->counters[__builtin_ctzll(rest)];

		other->value = reload_value(other);
	}
	if (reloaded & BIT(counter))
		wrapped->value = MIN(wrapped->value + since, counter_mask());

	if (pmu->pebs_enable & BIT(counter)) {
		pmu->global_status |= STATUS_BUFFER;
		return true;
	}
	if (!precise)
		return false;
	pmu->global_status &= ~BIT(counter);
	return write_record(cpu, counter);
}
