// SPDX-License-Identifier: GPL-2.0
/* Takes placement, interrupts and enabling out of the live registers, and judges counts. */
#include <math.h>

#include "oracle.h"
#include "spin.h"

#define SELECT_LEVELS	 GENMASK_ULL(17, 16)
#define SELECT_INTERRUPT BIT_ULL(20)
#define SELECT_ANY	 BIT_ULL(21)
#define SELECT_ENABLE	 BIT_ULL(22)

/* A fixed counter reads as the general event that the vendor equates with it. */
static void view_fixed(const struct oracle *oracle, struct sighting *seen)
{
	static const u16 codes[] = { 0xc0, 0x3c, 0x300, 0x1a4, 0x73, 0x19c, 0x2c2 };
	const unsigned int n = seen->counter - PMCMOD_FIXED_BASE;
	const u64 control = reg_get(oracle->cpu, "FIXED_CTR_CTRL") >> 4 * n;

	seen->code = codes[n];
	if (n == 2 && catalog_find(oracle->catalog, "CPU_CLK_UNHALTED.REF_TSC_P"))
		seen->code = 0x13c;
	seen->code |= control & 4 ? SELECT_ANY : 0;
	seen->levels = (control & 1) << 1 | (control & 2) >> 1;
}

/* An event on the second companion register reads as its twin on the first. */
static void view_general(const struct oracle *oracle, struct sighting *seen)
{
	struct pmc_event event = {};
	struct pmc_event_info info;
	char name[PMC_NAME_LEN];
	u64 select;

	snprintf(name, sizeof(name), "PERFEVTSEL%u", seen->counter);
	select = reg_get(oracle->cpu, name);
	event.code = select & ~(SELECT_LEVELS | SELECT_INTERRUPT | SELECT_ENABLE);
	seen->levels = (select & SELECT_LEVELS) >> 16;
	seen->code = event.code;

	pmc_event_info(&oracle->pmu->hw, &event, 0, &info);
	if (!info.companion)
		return;
	seen->extra = reg_get(oracle->cpu, pmc_reg_name(info.companion, name));
	for (unsigned int i = 0; i < info.nr_codes; i++) {
		if (info.codes[i] < seen->code)
			seen->code = info.codes[i];
	}
}

/* Cuts a field out of @reg. */
static u64 take(u64 *reg, unsigned int low, unsigned int width)
{
	const u64 mask = GENMASK_ULL(low + width - 1, low), field = (*reg & mask) >> low;

	*reg &= ~mask;
	return field;
}

static void view_power(const struct oracle *oracle, unsigned int nr, struct outcome *outcome)
{
	const unsigned int generation = oracle->pmu->hw.version;
	u64 mmcr1 = reg_get(oracle->cpu, "MMCR1"), mmcr2 = reg_get(oracle->cpu, "MMCR2");
	u64 mmcr3 = generation >= 10 ? reg_get(oracle->cpu, "MMCR3") : 0;

	for (unsigned int i = 0; i < nr; i++) {
		struct sighting *seen = &outcome->events[i];
		const unsigned int n = seen->counter - 1;

		seen->levels = take(&mmcr2, 55 - 9 * n, 9);
		if (n >= 4) {
			seen->code = n == 4 ? 0x500fa : 0x600f4;
			continue;
		}
		seen->code = take(&mmcr1, 60 - 4 * n, 4) << 12;
		seen->code |= generation == 8 ? take(&mmcr1, 35 - n, 1) << 11
					      : take(&mmcr1, 38 - 2 * n, 2) << 10;
		seen->code |= take(&mmcr1, 24 - 8 * n, 8);
		seen->extra = take(&mmcr3, 49 - 15 * n, 15);
	}
	outcome->shared[0] = mmcr1;
	outcome->shared[1] = mmcr2;
	outcome->shared[2] = reg_get(oracle->cpu, "MMCRA");
}

void view_registers(const struct oracle *oracle, unsigned int nr, struct outcome *outcome)
{
	if (ON_POWER) {
		view_power(oracle, nr, outcome);
		return;
	}
	for (unsigned int i = 0; i < nr; i++) {
		if (outcome->events[i].counter >= PMCMOD_FIXED_BASE)
			view_fixed(oracle, &outcome->events[i]);
		else
			view_general(oracle, &outcome->events[i]);
	}
}

/*
 * The x86 lab's mispredictions and the like follow the branches. The loop branches about as often
 * as the code around it does, so that such code does not shift their rate for each instruction.
 */
#define X86_ROUND 4

void oracle_loop(void)
{
#ifdef __x86_64__
	unsigned long rounds = ORACLE_LOOP / X86_ROUND;

	asm volatile("1: nop; nop; dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#else
	spin(ORACLE_LOOP);
#endif
}

/* A little more than the loop: QEMU's POWER counts the kernel too. */
static bool is_the_loop(u64 instructions)
{
	return instructions >= ORACLE_LOOP && instructions < ORACLE_LOOP + ORACLE_LOOP / 4;
}

/* QEMU looks at the selector and the PMC alone. Its cycles are the host's time. */
static bool power_counts_agree(const struct sighting *perf, const struct sighting *ours)
{
	const u8 selector = perf->code;

	if (selector == 0x02 || (selector == 0xfa && perf->counter >= 4))
		return is_the_loop(perf->count) && is_the_loop(ours->count);
	return !perf->count == !ours->count;
}

/* The loop's own branches, and at most one for each instruction around it */
static bool is_the_branches(const struct outcome *outcome, unsigned int index)
{
	return outcome->events[index].count - ORACLE_LOOP / X86_ROUND <=
	       outcome->events[0].count - ORACLE_LOOP;
}

static double rate(const struct outcome *outcome, unsigned int index)
{
	return (double)outcome->events[index].count / outcome->events[0].count;
}

bool counts_agree(const struct outcome *perf, const struct outcome *ours, unsigned int index)
{
	const struct sighting *seen = &perf->events[index];

	if (ON_POWER)
		return power_counts_agree(seen, &ours->events[index]);
	if (!index)
		return is_the_loop(seen->count) && is_the_loop(ours->events[0].count);
	/* Each side runs its own code in the kernel. */
	if (seen->levels != 1)
		return seen->count && ours->events[index].count;
	if (seen->code == (is_amd() ? 0xc2 : 0xc4))
		return is_the_branches(perf, index) && is_the_branches(ours, index);
	return seen->count && fabs(rate(ours, index) / rate(perf, index) - 1) < 0.001;
}
