// SPDX-License-Identifier: GPL-2.0
/* The PMUs that can be emulated, and what KVM leaves of them. */
#include "vpmu.h"

struct machine machine;

static const struct limit broadwell_limits[] = {
	{ 0x0148, 0x0148, 0xffff, 0x4 }, /* L1D_PEND_MISS.PENDING */
	{ 0x01c0, 0x01c0, 0xffff, 0x2 }, /* INST_RETIRED.PREC_DIST */
	{ 0x08a3, 0x08a3, 0x08ff, 0x4 }, /* CYCLE_ACTIVITY.*L1D* */
	{}
};

static const struct limit golden_cove_limits[] = { { 0x2e, 0x2e, 0xff, 0xff },
						   { 0x3c, 0x3c, 0xff, 0xff },
						   { 0x01, 0x8f, 0xff, 0x0f },
						   { 0xd0, 0xdf, 0xff, 0x0f },
						   {} };

#define GOLDEN_COVE(id)                                                         \
	{                                                                       \
		.general = 8,                                                   \
		.fixed = 0xf,                                                   \
		.hybrid_id = (id),                                              \
		.topdown = true,                                                \
		.offcore_events = { 0x12a, 0x12b },                             \
		.limits = golden_cove_limits,                                   \
		.extra_bits = { 0x3fffffffff, 0x3fffffffff, 0xffff, 0x7fff1f }, \
		.slots_a_cycle = 6,                                             \
		.shares = golden_cove_shares,                                   \
		.conditional_branches = 0x11c4,                                 \
	}

#define LION_COVE                                                                 \
	{                                                                         \
		.general = 10,                                                    \
		.fixed = 0xf,                                                     \
		.hybrid_id = 0x40000003,                                          \
		.topdown = true,                                                  \
		.offcore_events = { 0x12a, 0x12b },                               \
		.extra_bits = { 0xfffffffffff, 0xfffffffffff, 0xffff, 0x7fff1f }, \
		.slots_a_cycle = 8,                                               \
		.shares = lion_cove_shares,                                       \
		.conditional_branches = 0x100000011c4,                            \
	}

#define SKYMONT                                                                \
	{                                                                      \
		.general = 8,                                                  \
		.fixed = 0x77,                                                 \
		.hybrid_id = 0x20000003,                                       \
		.offcore_events = { 0x1b7, 0x2b7 },                            \
		.extra_bits = { 0x800ff3ffffffffff, 0xff3ffffffffff, 0xffff }, \
		.slots_a_cycle = 8,                                            \
		.shares = skymont_shares,                                      \
		.conditional_branches = 0x7ec4,                                \
	}

static const struct machine models[] = {
	{
		.name = "bdx",
		.brand = "Intel(R) Xeon(R) CPU E7-8890 v4 @ 2.20GHz",
		.version = 3,
		.any_thread = true,
		.big = {
			.general = 4,
			.fixed = 0x7,
			.offcore_events = { 0x1b7, 0x1bb },
			.extra_bits = { 0x3fffff8fff, 0x3fffff8fff, 0xffff },
			.limits = broadwell_limits,
			.slots_a_cycle = 4,
			.shares = broadwell_shares,
			.conditional_branches = 0x1c4,
		},
	},
	{
		.name = "spr",
		.brand = "Intel(R) Xeon(R) Platinum 8480+",
		.version = 5,
		.big = GOLDEN_COVE(0),
	},
	{
		.name = "adl",
		.brand = "12th Gen Intel(R) Core(TM) i9-12900K",
		.version = 5,
		.big = GOLDEN_COVE(0x40000001),
		.small = {
			.general = 6,
			.fixed = 0x7,
			.hybrid_id = 0x20000001,
			.offcore_events = { 0x1b7, 0x2b7 },
			.extra_bits = { 0x8003f03fffffffff, 0x3f03fffffffff, 0xffff },
			.slots_a_cycle = 5,
			.shares = gracemont_shares,
			.conditional_branches = 0x7ec4,
		},
	},
	{
		.name = "arl",
		.brand = "Intel(R) Core(TM) Ultra 9 285H",
		.version = 5,
		.extended_leaf = true,
		.big = LION_COVE,
		.small = SKYMONT,
	},
	{
		.name = "lnl",
		.brand = "Intel(R) Core(TM) Ultra 7 258V",
		.version = 6,
		.extended_leaf = true,
		.big = LION_COVE,
		.small = SKYMONT,
	},
	{
		.name = "zen3",
		.brand = "AMD EPYC 7763 64-Core Processor",
		.amd = true,
		.version = 1,
		.big = { .general = 6 },
	},
	{
		.name = "zen4",
		.brand = "AMD EPYC 9654 96-Core Processor",
		.amd = true,
		.version = 2,
		.big = { .general = 6, .slots_a_cycle = 6, .shares = zen4_shares },
	},
};

bool machine_select(const char *name)
{
	for (size_t i = 0; i < G_N_ELEMENTS(models); i++) {
		if (!strcmp(name, models[i].name)) {
			machine = models[i];
			machine.width = FULL_WIDTH;
			return true;
		}
	}
	return false;
}

void machine_virtualise(void)
{
	struct core *core = &machine.big;

	machine.version = MIN(machine.version, 2);
	machine.any_thread = false;
	machine.extended_leaf = false;
	machine.invented_model = machine.fault == FAULT_INVENTED_MODEL;
	core->fixed &= 0x7;
	core->topdown = false;
	memset(core->extra_bits, 0, sizeof(core->extra_bits));

	if (machine.fault == FAULT_NO_VPMU) {
		machine.version = 0;
		*core = (struct core){};
	}
}

/* An AMD host that is not set up to run KVM looks as if KVM were loaded, so that HostOnly counts. */
bool machine_feigns_svm(void)
{
	return machine.amd && !machine.guest && !machine.kvm;
}

/* A hybrid's big cores come first. */
const struct core *machine_core(unsigned int cpu)
{
	return machine.small.general && 2 * cpu >= machine.cpus ? &machine.small : &machine.big;
}

uint64_t core_counters(const struct core *core)
{
	return (BIT(core->general) - 1) | (uint64_t)core->fixed << FIXED(0);
}
