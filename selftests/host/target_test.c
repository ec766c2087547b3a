// SPDX-License-Identifier: GPL-2.0
/* From CPUID, a PVR or a model's name to a described and named PMU. */
#include <pmcmod/model.h>

#include "plan_test.h"

struct leaf {
	u32 leaf;
	u32 subleaf;
	u32 regs[4];
};

/* clang-format off */
#define INTEL(max)	{ 0, 0, { max, 0x756e6547, 0x6c65746e, 0x49656e69 } }
#define AMD		{ 0, 0, { 0x10, 0x68747541, 0x444d4163, 0x69746e65 } }
#define HYGON		{ 0, 0, { 0xd, 0x6f677948, 0x656e6975, 0x6e65476e } }
#define KVM(base)	{ base, 0, { 0, 0x4b4d564b, 0x564b4d56, 0x4d } }
#define HYPERV		{ 0x40000000, 0, { 0, 0x7263694d, 0x666f736f, 0x76482074 } }
#define HYBRID		{ 7, 0, { 1, 0, 0, 1 << 15 } }
#define GUEST		0x80000000
#define RPL_ID		{ 1, 0, { 0xb0671 } }
#define RPL_PERFMON	{ 0xa, 0, { 0x07300605, 0, 0, 0x8603 } }
#define GUEST_PERFMON	{ 0xa, 0, { 0x07300802, 0, 0, 0x603 } }
#define ARL_PERFMON	{ 0xa, 0, { 0x07300805, 0, 7, 0x8603 } }, HYBRID, { 7, 1, { 1 << 8 } },	\
			{ 0x1a, 0, { 0x40000003 } }, { 0x23, 0, { 0xb } }, { 0x23, 1, { 0x3ff, 0xf } }

static const struct cpu {
	const char *id;
	const char *table;
	u64 counters;
	u32 version;
	u32 env;
	u32 features;
	struct leaf leaves[9];
} cpus[] = {
	{ "GenuineIntel-6-B7-1", "adl-core", 0x70000003f, 5, 0, 0,
	  { INTEL(0x20), RPL_ID, RPL_PERFMON } },
	{ "GenuineIntel-6-B7-1", "adl-core", 0xf000000ff, 5, 0, 0,
	  { INTEL(0x20), RPL_ID, RPL_PERFMON, HYBRID, { 0x1a, 0, { 0x40000001 } } } },
	{ "GenuineIntel-6-B7-1", "adl-atom", 0x70000003f, 5, 0, 0,
	  { INTEL(0x20), RPL_ID, RPL_PERFMON, HYBRID, { 0x1a, 0, { 0x20000001 } } } },
	{ "GenuineIntel-6-BD-1", "lnl-atom", 0x77000000ff, 6, 0,
	  PMCMOD_FEATURE_UMASK2 | PMCMOD_FEATURE_EQ,
	  { INTEL(0x23), { 1, 0, { 0xb06d1 } }, { 0xa, 0, { 0x0d300806, 0, 7, 0x8603 } }, HYBRID,
	    { 7, 1, { 1 << 8 } }, { 0x1a, 0, { 0x20000003 } }, { 0x23, 0, { 0xb, 3 } },
	    { 0x23, 1, { 0xff, 0x77 } } } },
	/* Arrow Lake-H has ten counters at version 5, which only bare metal is trusted with */
	{ "GenuineIntel-6-C5-2", "arl-core", 0xf000003ff, 5, 0, 0,
	  { INTEL(0x23), { 1, 0, { 0xc0652 } }, ARL_PERFMON } },
	{ "GenuineIntel-6-C5-2", "arl-core", 0xf000000ff, 5, PMCMOD_ENV_GUEST, 0,
	  { INTEL(0x23), { 1, 0, { 0xc0652, 0, GUEST } }, ARL_PERFMON } },
	/* Guests with more than their model has, and one that is not told its type of core */
	{ "GenuineIntel-6-86-0", "snr", 0x7000000ff, 2, PMCMOD_ENV_GUEST, PMCMOD_FEATURE_DOUBTFUL_MODEL,
	  { INTEL(0xd), { 1, 0, { 0x80660, 0, GUEST } }, GUEST_PERFMON } },
	{ "AuthenticAMD-23-31-0", "zen2", 0x3f, 2, PMCMOD_ENV_GUEST,
	  PMCMOD_FEATURE_CORE_MSRS | PMCMOD_FEATURE_DOUBTFUL_MODEL,
	  { AMD, { 1, 0, { 0x830f10, 0, GUEST } }, { 0x80000000, 0, { 0x80000022 } },
	    { 0x80000001, 0, { 0, 0, 1 << 23 } }, { 0x80000022, 0, { 1, 6 } } } },
	{ "GenuineIntel-6-B7-1", "adl-core", 0x7000000ff, 2, PMCMOD_ENV_GUEST,
	  PMCMOD_FEATURE_DOUBTFUL_MODEL, { INTEL(0xd), { 1, 0, { 0xb0671, 0, GUEST } }, GUEST_PERFMON } },
	{ "GenuineIntel-6-55-7", "clx", 0x70000000f, 4, 0,
	  PMCMOD_FEATURE_ANY_THREAD | PMCMOD_FEATURE_TSX | PMCMOD_FEATURE_FORCE_ABORT,
	  { INTEL(0x16), { 1, 0, { 0x50657 } }, { 0xa, 0, { 0x07300404, 0, 0, 0x603 } },
	    { 7, 0, { 0, 1 << 11, 0, 1 << 13 } } } },
	{ "GenuineIntel-6-55-4", "skx", 0, 0, PMCMOD_ENV_KVM, 0,
	  { INTEL(0xd), { 1, 0, { 0x50654, 0, GUEST } }, HYPERV, KVM(0x40000100) } },
	/* An unknown model, which claims more counters than there are addresses for */
	{ "GenuineIntel-20-5-0", "intel-generic", 0x7000000ff, 2, PMCMOD_ENV_HYPERV, 0,
	  { INTEL(0xd), { 1, 0, { 0x500f50, 0, GUEST } }, { 0xa, 0, { 0x07304002, 0, 0, 0x603 } },
	    HYPERV } },
	{ "AuthenticAMD-25-11-1", "zen4", 0x3f, 2, PMCMOD_ENV_KVM, PMCMOD_FEATURE_CORE_MSRS,
	  { AMD, { 1, 0, { 0xa10f11, 0, GUEST } }, KVM(0x40000000), { 0x80000000, 0, { 0x80000022 } },
	    { 0x80000001, 0, { 0, 0, 1 << 23 } }, { 0x80000022, 0, { 1, 6 } } } },
	/* A leaf past the last must not be believed */
	{ "HygonGenuine-24-0-1", "amd-generic", 0x3f, 1, 0, PMCMOD_FEATURE_CORE_MSRS,
	  { HYGON, { 1, 0, { 0x900f01 } }, { 0x80000000, 0, { 0x8000001f } },
	    { 0x80000001, 0, { 0, 0, 1 << 23 } }, { 0x80000022, 0, { 1, 2 } } } },
};

/* clang-format on */

static const struct cpu *cpu;

static void cpuid(u32 leaf, u32 subleaf, u32 regs[4])
{
	memset(regs, 0, 4 * sizeof(*regs));
	for (size_t i = ARRAY_SIZE(cpu->leaves); i--;) {
		if (cpu->leaves[i].leaf == leaf && cpu->leaves[i].subleaf == subleaf)
			memcpy(regs, cpu->leaves[i].regs, 4 * sizeof(*regs));
	}
}

TEST(from_cpuid)
{
	for (cpu = cpus; cpu < cpus + ARRAY_SIZE(cpus); cpu++) {
		struct target target = {};
		struct pmc_pmu hw;

		pmc_describe_x86(cpuid, &hw);
		target_add_pmu(&target, &hw);
		EXPECT_STREQ(cpu->id, target.pmus[0].id);
		EXPECT_STREQ(cpu->table, target.pmus[0].table);
		EXPECT_EQ(cpu->counters, hw.counters);
		EXPECT_EQ(cpu->version, hw.version);
		EXPECT_EQ(cpu->version ? 48 : 0, hw.width);
		EXPECT_EQ(cpu->env, hw.env);
		EXPECT_EQ(cpu->features, hw.features);
	}
}

/* Skylake-SP with eight counters, as a host without SMT gives them */
static struct pmc_pmu describe_branded(const char *brand, u32 guest)
{
	static struct cpu branded;
	char padded[48] = {};
	struct pmc_pmu hw;

	branded = (struct cpu){ .leaves = { INTEL(0xd),
					    { 1, 0, { 0x50654, 0, guest } },
					    GUEST_PERFMON,
					    { 0x80000000, 0, { 0x80000008 } } } };
	snprintf(padded, sizeof(padded), "%s", brand);
	for (size_t i = 0; i < 3; i++) {
		branded.leaves[4 + i].leaf = 0x80000002 + i;
		memcpy(branded.leaves[4 + i].regs, padded + 16 * i, 16);
	}
	cpu = &branded;
	pmc_describe_x86(cpuid, &hw);
	return hw;
}

TEST(qemus_named_models_are_doubted)
{
	static const struct {
		const char *brand;
		u32 features;
	} cases[] = {
		{ "Intel Xeon Processor (Skylake, IBRS)", PMCMOD_FEATURE_DOUBTFUL_MODEL },
		{ "Intel Core Processor (Broadwell)", PMCMOD_FEATURE_DOUBTFUL_MODEL },
		{ "Intel Atom Processor (SnowRidge)", PMCMOD_FEATURE_DOUBTFUL_MODEL },
		{ "AMD EPYC-Rome Processor", PMCMOD_FEATURE_DOUBTFUL_MODEL },
		{ "AMD EPYC Processor (with IBPB)", PMCMOD_FEATURE_DOUBTFUL_MODEL },
		{ "Intel(R) Xeon(R) Platinum 8175M CPU @ 2.50GHz" },
		{ "Intel(R) Xeon(R) Processor" },
		{ "AMD EPYC 7R32 48-Core Processor" },
		{ "AMD EPYC" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		EXPECT_EQ(cases[i].features, describe_branded(cases[i].brand, GUEST).features);
		EXPECT_EQ(cases[i].features, describe_branded(cases[i].brand, 0).features);
	}
}

TEST(the_user_names_the_real_model)
{
	struct pmc_pmu guest = describe_branded("Intel Xeon Processor (Skylake)", GUEST);
	struct pmc_pmu metal = describe_branded("Intel(R) Xeon(R) Gold 6130 CPU", 0);

	EXPECT_FALSE(pmc_assume_model(&guest, pmc_model_named("zen4")));
	EXPECT_EQ(PMCMOD_FEATURE_DOUBTFUL_MODEL, guest.features);
	EXPECT_TRUE(pmc_assume_model(&guest, pmc_model_named("SPR")));
	EXPECT_EQ(0x806f0, guest.cpu_id);
	EXPECT_EQ(0, guest.features);

	EXPECT_FALSE(pmc_assume_model(&metal, pmc_model_named("spr")));
	EXPECT_TRUE(pmc_assume_model(&metal, pmc_model_named("skx")));
	EXPECT_EQ(0x50654, metal.cpu_id);
}

/* Every range of model numbers that Linux 7.3 knows, in bsp_init_amd() */
TEST(zen_generations)
{
	static const struct {
		unsigned int family, first, last;
		const char *model;
	} ranges[] = {
		{ 0x17, 0x00, 0x2f, "zen1" }, { 0x17, 0x50, 0x5f, "zen1" },
		{ 0x17, 0x30, 0x4f, "zen2" }, { 0x17, 0x60, 0x7f, "zen2" },
		{ 0x17, 0x90, 0x91, "zen2" }, { 0x17, 0xa0, 0xaf, "zen2" },
		{ 0x19, 0x00, 0x0f, "zen3" }, { 0x19, 0x20, 0x5f, "zen3" },
		{ 0x19, 0x10, 0x1f, "zen4" }, { 0x19, 0x60, 0xaf, "zen4" },
		{ 0x1a, 0x00, 0x2f, "zen5" }, { 0x1a, 0x40, 0x4f, "zen5" },
		{ 0x1a, 0x60, 0x7f, "zen5" }, { 0x1a, 0xd0, 0xd7, "zen5" },
		{ 0x1a, 0x50, 0x5f, "zen6" }, { 0x1a, 0x80, 0xaf, "zen6" },
		{ 0x1a, 0xc0, 0xcf, "zen6" }, { 0x1a, 0xd8, 0xef, "zen6" },
	};
	char id[32];

	for (size_t i = 0; i < ARRAY_SIZE(ranges); i++) {
		for (unsigned int model = ranges[i].first; model <= ranges[i].last; model++) {
			snprintf(id, sizeof(id), "AuthenticAMD-%u-%X", ranges[i].family, model);
			EXPECT_STREQ(ranges[i].model,
				     target_named(id, PMCMOD_ENV_METAL, true).pmus[0].model);
		}
	}
}

TEST(from_the_pvr)
{
	static const struct {
		u32 pvr, isa;
		const char *model;
		u64 counters;
	} cases[] = {
		{ 0x004b0201, 8, "power8", 0x7e },	  { 0x004e1202, 9, "power9-dd2.2", 0x7e },
		{ 0x004e2202, 9, "power9", 0x7e },	  { 0x00800200, 9, "power-generic", 0x7e },
		{ 0x00820200, 10, "power11", 0x7e },	  { 0x00990100, 10, "power-generic", 0x7e },
		{ 0x003f0201, 7, "power-generic", 0x00 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		struct target target = {};
		struct pmc_pmu hw;

		pmc_describe_power(cases[i].pvr, cases[i].isa, PMCMOD_ENV_POWERVM, &hw);
		target_add_pmu(&target, &hw);
		EXPECT_STREQ(cases[i].model, target.pmus[0].model);
		EXPECT_EQ(cases[i].counters, hw.counters);
	}
}

TEST(each_model_is_found_by_its_name_and_its_id)
{
	const char *name;

	for (size_t i = 0; (name = target_model_at(i)); i++) {
		const struct target named = target_named(name, PMCMOD_ENV_METAL, true);
		const struct target again = target_named(named.pmus[0].id, PMCMOD_ENV_METAL, true);

		EXPECT_STREQ(name, named.pmus[0].model);
		EXPECT_STREQ(name, again.pmus[0].model);
	}
}

TEST(three_core_types)
{
	const struct target target = target_named("genuineintel-6-c5", PMCMOD_ENV_METAL, true);

	ASSERT_EQ(3, target.nr_pmus);
	EXPECT_EQ(5, target.pmus[0].hw.version);
	EXPECT_STREQ("arl-atom", target.pmus[1].table);
	EXPECT_STREQ("arl-lowpower", target.pmus[2].table);
	EXPECT_STREQ("cpu_lowpower", target.pmus[2].name);
}

TEST(another_environment_and_smt)
{
	struct target target = target_named("spr", PMCMOD_ENV_METAL, true);

	target_set_env(&target, PMCMOD_ENV_KVM);
	EXPECT_EQ(0x7000000ff, target.pmus[0].hw.counters);
	EXPECT_EQ(0, target.pmus[0].hw.companions);
	target_set_env(&target, PMCMOD_ENV_METAL);
	EXPECT_EQ(0xf000000ff, target.pmus[0].hw.counters);
	EXPECT_EQ(0x7, target.pmus[0].hw.companions);

	target = target_named("bdx", PMCMOD_ENV_METAL, false);
	EXPECT_EQ(0x7000000ff, target.pmus[0].hw.counters);
	target_set_smt(&target, true);
	EXPECT_EQ(0x70000000f, target.pmus[0].hw.counters);
}

TEST(bad_models_are_usage_errors)
{
	static const char *const bad[] = { "",
					   "4f",
					   "GenuineIntel-6",
					   "GenuineIntel-6-100",
					   "GenuineIntel-6-4F-1-2",
					   "GenuineIntel--6-4F",
					   "Nobody-6-4F" };
	struct pmcctl_error err;
	struct target target;

	for (size_t i = 0; i < ARRAY_SIZE(bad); i++) {
		EXPECT_EQ(-1, target_from_model(&target, bad[i], PMCMOD_ENV_METAL, true, &err));
		EXPECT_EQ(PMCMOD_REASON_USAGE, err.reason);
	}
	EXPECT_EQ(-1, target_from_model(&target, "bdx", PMCMOD_ENV_POWERVM, true, &err));
	EXPECT_EQ(-1, target_from_model(&target, "power9", PMCMOD_ENV_XEN, true, &err));
}

TEST_HARNESS_MAIN
