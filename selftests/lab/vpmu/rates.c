// SPDX-License-Identifier: GPL-2.0
/*
 * The made-up rates of events. Each comes from the event's whole meaning and nothing else, so that
 * a wrong encoding gives a wrong count. Those that metrics combine also agree with each other: the
 * top-down classes fill the pipeline's slots, and misses are rarer than accesses.
 */
#include "vpmu.h"

#define BRANCH_CODE	0xc4
#define MISPREDICT_CODE 0xc5
#define INTEL_CLEARS	0x10401ad

#define ALL_SLOTS 128
/* Golden Cove counts these as the front end's, though they are wasted. */
#define DROPPED 2
/* Beside a bottleneck, an event that says nothing about it has this rarity. */
#define NEGLIGIBLE 15

#define LEVEL_1(retiring, wasted, front_end, back_end)                           \
	[RETIRING] = (retiring), [WASTED] = (wasted), [FRONT_END] = (front_end), \
	[BACK_END] = (back_end), [ISSUED] = (retiring) + (wasted)
#define LEVEL_2(heavy, mispredicted, fetch_latency, memory)                                    \
	[HEAVY] = (heavy), [MISPREDICTED] = (mispredicted), [FETCH_LATENCY] = (fetch_latency), \
	[MEMORY] = (memory)

/* In parts of ALL_SLOTS. The events of a class without parts have a rate like any other. */
static const uint8_t slots[LAB_NR_BOTTLENECKS][NR_SLOT_CLASSES] = {
	[LAB_BALANCED] = { LEVEL_1(40, 16, 24, 48), LEVEL_2(4, 8, 16, 32) },
	[LAB_DRAM_LATENCY] = { LEVEL_1(20, 8, 12, 88),
			       LEVEL_2(2, 4, 6, 76), [DRAM] = 64, [DRAM_SATURATED] = 8 },
	[LAB_DRAM_BANDWIDTH] = { LEVEL_1(20, 8, 12, 88),
				 LEVEL_2(2, 4, 6, 76), [DRAM] = 64, [DRAM_SATURATED] = 60 },
	[LAB_DIVIDER] = { LEVEL_1(28, 8, 12, 80), LEVEL_2(2, 4, 6, 8), [DIVIDER] = 64 },
	[LAB_ICACHE] = { LEVEL_1(28, 8, 72, 20), LEVEL_2(2, 4, 60, 8), [ICACHE] = 48 },
	[LAB_MISPREDICTS] = { LEVEL_1(32, 60, 16, 20), LEVEL_2(2, 56, 6, 8) },
	[LAB_MICROCODE] = { LEVEL_1(88, 8, 12, 20), LEVEL_2(64, 4, 6, 8), [MICROCODE] = 56 },
};

#define SLOTS(code, class, more)  { code, class, more, false }
#define CYCLES(code, class, more) { code, class, more, true }

const struct share broadwell_shares[] = {
	SLOTS(0x2c2, RETIRING, 0),	/* UOPS_RETIRED.RETIRE_SLOTS */
	SLOTS(0x10e, ISSUED, -4),	/* UOPS_ISSUED.ANY */
	CYCLES(0x100030d, NO_CLASS, 4), /* INT_MISC.RECOVERY_CYCLES */
	SLOTS(0x19c, FRONT_END, 0),	/* IDQ_UOPS_NOT_DELIVERED.CORE */
	{},
};

const struct share golden_cove_shares[] = {
	SLOTS(0x2c2, RETIRING, 0),		   /* UOPS_RETIRED.SLOTS */
	SLOTS(0x1c2, HEAVY, 0),			   /* UOPS_RETIRED.HEAVY */
	SLOTS(0x4c2, MICROCODE, 0),		   /* UOPS_RETIRED.MS */
	SLOTS(0x4a4, WASTED, 0),		   /* TOPDOWN.BAD_SPEC_SLOTS */
	SLOTS(0x8a4, MISPREDICTED, 0),		   /* TOPDOWN.BR_MISPREDICT_SLOTS */
	SLOTS(0x19c, FRONT_END, DROPPED),	   /* IDQ_UOPS_NOT_DELIVERED.CORE */
	CYCLES(0x600019c, FETCH_LATENCY, DROPPED), /* its cycles without any */
	SLOTS(0x10ad, NO_CLASS, DROPPED),	   /* INT_MISC.UOP_DROPPING */
	CYCLES(0x480, ICACHE, 0),		   /* ICACHE_DATA.STALLS */
	SLOTS(0x2a4, BACK_END, 0),		   /* TOPDOWN.BACKEND_BOUND_SLOTS */
	SLOTS(0x10a4, MEMORY, 0),		   /* TOPDOWN.MEMORY_BOUND_SLOTS */
	CYCLES(0x50021a6, DRAM, 6),		   /* EXE_ACTIVITY.BOUND_ON_LOADS */
	CYCLES(0x3000347, DRAM, 4),		   /* MEMORY_ACTIVITY.STALLS_L1D_MISS */
	CYCLES(0x5000547, DRAM, 2),		   /* MEMORY_ACTIVITY.STALLS_L2_MISS */
	CYCLES(0x9000947, DRAM, 0),		   /* MEMORY_ACTIVITY.STALLS_L3_MISS */
	CYCLES(0x1000820, DRAM, 4),		   /* with a read outstanding */
	CYCLES(0x4000820, DRAM_SATURATED, 0),	   /* with four or more */
	CYCLES(0x10009b0, DIVIDER, 0),		   /* ARITH.DIV_ACTIVE */
	{},
};

const struct share lion_cove_shares[] = {
	SLOTS(0x2c2, RETIRING, 0),     SLOTS(0x1c2, HEAVY, 0),	   SLOTS(0x4a4, WASTED, 0),
	SLOTS(0x8a4, MISPREDICTED, 0), SLOTS(0x19c, FRONT_END, 0), SLOTS(0x49c, FETCH_LATENCY, 0),
	SLOTS(0x2a4, BACK_END, 0),     SLOTS(0x10a4, MEMORY, 0),   {},
};

const struct share gracemont_shares[] = {
	SLOTS(0xc2, RETIRING, 0),
	SLOTS(0x73, WASTED, 0),
	SLOTS(0x71, FRONT_END, 0),
	SLOTS(0x74, BACK_END, 0),
	{},
};

const struct share skymont_shares[] = {
	SLOTS(0x2c2, RETIRING, 0),
	SLOTS(0x73, WASTED, 0),
	SLOTS(0x19c, FRONT_END, 0),
	SLOTS(0x2a4, BACK_END, 0),
	{},
};

const struct share zen4_shares[] = {
	SLOTS(0xc1, RETIRING, 0),	       /* ex_ret_ops */
	SLOTS(0x1000000c2, HEAVY, 0),	       /* ex_ret_ucode_ops */
	SLOTS(0x7aa, ISSUED, 0),	       /* de_src_op_disp.all */
	SLOTS(0x1000001a0, FRONT_END, 0),      /* de_no_dispatch_per_slot.no_ops_from_frontend */
	CYCLES(0x1060001a0, FETCH_LATENCY, 0), /* its cycles without any */
	SLOTS(0x100001ea0, BACK_END, -4),      /* de_no_dispatch_per_slot.backend_stalls */
	SLOTS(0x1000060a0, NO_CLASS, 4),       /* de_no_dispatch_per_slot.smt_contention */
	CYCLES(0x2d6, BACK_END, 0),	       /* ex_no_retire.not_complete */
	CYCLES(0xa2d6, MEMORY, 0),	       /* ex_no_retire.load_not_complete */
	{},
};

/* An event of rarity n happens less than once in 2^n times, but at least half as often as that. */
struct rarity {
	uint64_t code;
	enum basis basis;
	unsigned int n;
};

/* An event without a rarity has one of 3 to 5, so it is rarer than any access to level 1. */
static const struct rarity intel_rarities[] = {
	{ 0x81d0, INSTRUCTIONS, 1 }, /* loads */
	{ 0x82d0, INSTRUCTIONS, 2 }, /* stores */
	{ 0x380, INSTRUCTIONS, 2 },  /* fetches, on E-cores */
	{ 0x151, INSTRUCTIONS, 3 },  /* L1D.REPLACEMENT */
	{ 0xe124, INSTRUCTIONS, 3 }, /* L2_RQSTS.ALL_DEMAND_DATA_RD */
	{ 0x4f2e, INSTRUCTIONS, 4 }, /* last-level references */
	{ 0x412e, INSTRUCTIONS, 6 }, /* last-level misses */
	{ 0x2424, INSTRUCTIONS, 6 }, /* L2_RQSTS.CODE_RD_MISS */
	{ 0x2224, INSTRUCTIONS, 6 }, /* L2_RQSTS.RFO_MISS */
	{ 0x6085, INSTRUCTIONS, 4 }, /* ITLB_MISSES.STLB_HIT */
	{ 0x185, INSTRUCTIONS, 6 },  /* ITLB_MISSES.MISS_CAUSES_A_WALK */
	{ MISPREDICT_CODE, BRANCHES, 3 }, {}
};

static const struct rarity amd_rarities[] = {
	{ 0x40, INSTRUCTIONS, 1 },   /* data cache accesses */
	{ 0x80, INSTRUCTIONS, 2 },   /* instruction cache fetches */
	{ 0xff60, INSTRUCTIONS, 2 }, /* L2 requests */
	{ 0x964, INSTRUCTIONS, 6 },  /* L2 misses */
	{ 0xff45, INSTRUCTIONS, 4 }, /* L1 data TLB misses */
	{ 0xf045, INSTRUCTIONS, 6 }, /* those that miss L2 too */
	{ 0x84, INSTRUCTIONS, 4 },   /* L1 instruction TLB misses that hit L2 */
	{ 0xff85, INSTRUCTIONS, 6 }, /* those that miss it */
	{ 0xc4, BRANCHES, 1 },	     /* taken */
	{ 0xc3, BRANCHES, 3 },	     /* mispredicted */
	{}
};

static uint64_t scramble(uint64_t value)
{
	value *= 0x9e3779b97f4a7c15;
	return value ^ value >> 32;
}

static uint64_t rate_between(uint64_t least, uint64_t limit, uint64_t code, uint64_t extra)
{
	return least + scramble(scramble(code) + scramble(scramble(extra))) % (limit - least);
}

static struct event of_rarity(enum basis basis, unsigned int n, uint64_t code, uint64_t extra)
{
	uint64_t limit = RATE_ONE >> n;

	return (struct event){ basis, rate_between(limit / 2, limit, code, extra) };
}

/* Conditional branches outnumber every other kind, and each kind outnumbers its mispredictions. */
static struct event intel_branches(const struct core *core, uint64_t code)
{
	if ((code & 0xff) == MISPREDICT_CODE)
		return of_rarity(BRANCHES, 4, code, 0);
	return of_rarity(BRANCHES, code == core->conditional_branches ? 0 : 2, code, 0);
}

/* 0 if @code is no top-down event, or its class has no parts */
static uint64_t share_rate(const struct core *core, uint64_t code)
{
	for (const struct share *share = core->shares; share && share->code; share++) {
		const int parts = slots[machine.bottleneck][share->class];

		if (share->code == code && (parts || share->class == NO_CLASS))
			return (share->in_cycles ? CYCLE_RATE : slot_rate(core)) *
			       (parts + share->more) / ALL_SLOTS;
	}
	return 0;
}

/* A byte for each field, in 255ths of the slots. The first four add up to 255. */
uint64_t made_up_metrics(void)
{
	const uint8_t *parts = slots[machine.bottleneck];
	const uint8_t fields[] = {
		2 * parts[RETIRING],
		2 * (parts[WASTED] - DROPPED),
		2 * (parts[FRONT_END] + DROPPED),
		2 * parts[BACK_END] - 1,
		2 * parts[HEAVY],
		2 * parts[MISPREDICTED],
		2 * (parts[FETCH_LATENCY] + DROPPED),
		2 * parts[MEMORY],
	};
	uint64_t value = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		value |= (uint64_t)fields[i] << 8 * i;
	return value;
}

/* Nearly all of Intel's clears are those of mispredicted branches. */
static struct event beside_bottleneck(uint64_t code, uint64_t extra)
{
	struct event clears = of_rarity(BRANCHES, 3, MISPREDICT_CODE, 0);

	clears.rate += clears.rate / 16;
	return code == INTEL_CLEARS ? clears : of_rarity(INSTRUCTIONS, NEGLIGIBLE, code, extra);
}

struct event made_up_event(const struct core *core, uint64_t code, uint64_t extra)
{
	const struct rarity *rarity = machine.amd ? amd_rarities : intel_rarities;
	const uint64_t rate = share_rate(core, code);

	if (rate)
		return (struct event){ INSTRUCTIONS, rate };
	for (; rarity->code; rarity++)
		if (rarity->code == code)
			return of_rarity(rarity->basis, rarity->n, code, 0);
	if (!machine.amd && ((code & 0xff) == BRANCH_CODE || (code & 0xff) == MISPREDICT_CODE))
		return intel_branches(core, code);
	if (machine.bottleneck)
		return beside_bottleneck(code, extra);
	return (struct event){ INSTRUCTIONS,
			       rate_between(RATE_ONE / 64, RATE_ONE / 8, code, extra) };
}

/* Bit 16 takes in every response, and so do the bits of Sapphire Rapids' LLC-stores. */
struct event made_up_offcore_event(uint64_t code, uint64_t response)
{
	bool any_response = response & BIT(16) || response >> 16 == 0x3f3ffc;

	return of_rarity(INSTRUCTIONS, any_response ? 4 : 5, code, response);
}
