// SPDX-License-Identifier: GPL-2.0
/*
 * The made-up rates of events. Each comes from the event's whole meaning and nothing else, so that
 * a wrong encoding gives a wrong count. Those that metrics combine also agree with each other: the
 * top-down classes fill the pipeline's slots, and misses are rarer than accesses.
 */
#include "vpmu.h"

#define BRANCH_CODE	0xc4
#define MISPREDICT_CODE 0xc5

/* Shares of the slots, in parts of this */
#define ALL_SLOTS 128
#define RETIRING  40
#define WASTED	  16
#define FRONT_END 24
#define BACK_END  48

const struct share broadwell_shares[] = { { 0x2c2, RETIRING }, /* UOPS_RETIRED.RETIRE_SLOTS */
					  { 0x10e, RETIRING + WASTED - 4 }, /* UOPS_ISSUED.ANY */
					  { 0x100030d,
					    1 }, /* INT_MISC.RECOVERY_CYCLES, of four slots each */
					  { 0x19c, FRONT_END }, /* IDQ_UOPS_NOT_DELIVERED.CORE */
					  {} };

const struct share golden_cove_shares[] = { { 0x2c2, RETIRING }, /* UOPS_RETIRED.SLOTS */
					    { 0x4a4, WASTED },	 /* TOPDOWN.BAD_SPEC_SLOTS */
					    { 0x19c,
					      FRONT_END + 2 },	 /* IDQ_UOPS_NOT_DELIVERED.CORE */
					    { 0x10ad, 2 },	 /* INT_MISC.UOP_DROPPING */
					    { 0x2a4, BACK_END }, /* TOPDOWN.BACKEND_BOUND_SLOTS */
					    {} };

const struct share lion_cove_shares[] = {
	{ 0x2c2, RETIRING }, { 0x4a4, WASTED }, { 0x19c, FRONT_END }, { 0x2a4, BACK_END }, {}
};

const struct share gracemont_shares[] = {
	{ 0xc2, RETIRING }, { 0x73, WASTED }, { 0x71, FRONT_END }, { 0x74, BACK_END }, {}
};

const struct share skymont_shares[] = {
	{ 0x2c2, RETIRING }, { 0x73, WASTED }, { 0x19c, FRONT_END }, { 0x2a4, BACK_END }, {}
};

const struct share zen4_shares[] = {
	{ 0xc1, RETIRING },	       /* ex_ret_ops */
	{ 0x7aa, RETIRING + WASTED },  /* de_src_op_disp.all */
	{ 0x1000001a0, FRONT_END },    /* de_no_dispatch_per_slot.no_ops_from_frontend */
	{ 0x100001ea0, BACK_END - 4 }, /* de_no_dispatch_per_slot.backend_stalls */
	{ 0x1000060a0, 4 },	       /* de_no_dispatch_per_slot.smt_contention */
	{}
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

struct event made_up_event(const struct core *core, uint64_t code, uint64_t extra)
{
	const struct rarity *rarity = machine.amd ? amd_rarities : intel_rarities;

	for (const struct share *share = core->shares; share && share->code; share++)
		if (share->code == code)
			return (struct event){ INSTRUCTIONS,
					       slot_rate(core) * share->parts / ALL_SLOTS };
	for (; rarity->code; rarity++)
		if (rarity->code == code)
			return of_rarity(rarity->basis, rarity->n, code, 0);
	if (!machine.amd && ((code & 0xff) == BRANCH_CODE || (code & 0xff) == MISPREDICT_CODE))
		return intel_branches(core, code);
	return (struct event){ INSTRUCTIONS,
			       rate_between(RATE_ONE / 64, RATE_ONE / 8, code, extra) };
}

/* Bit 16 takes in every response, and so do the bits of Sapphire Rapids' LLC-stores. */
struct event made_up_offcore_event(uint64_t code, uint64_t response)
{
	bool any_response = response & BIT(16) || response >> 16 == 0x3f3ffc;

	return of_rarity(INSTRUCTIONS, any_response ? 4 : 5, code, response);
}
