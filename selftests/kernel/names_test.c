// SPDX-License-Identifier: GPL-2.0
/* Events by the vendors' names, down to the registers. */
#include "fixture.h"
#include "spin.h"

SESSION_FIXTURE(names)

static void check_intel(struct __test_metadata *_metadata)
{
	struct output read;

	ASSERT_EQ(0, pmcctl("program --exclusive L2_RQSTS.MISS LLC-load-misses").status);
	EXPECT_EQ(0x433f24, reg_get(0, "PERFEVTSEL0"));
	if (model_is("spr"))
		EXPECT_EQ(0x3fbfc00001, reg_get(0, "OFFCORE_RSP_0"));
	read = pmcctl("read");
	EXPECT_GT(int_at(&read, "counts.0.count"), 0);
	EXPECT_GT(int_at(&read, "counts.1.count"), 0);
	EXPECT_STREQ("ok", text_at(&read, "counts.1.status"));
}

/* A leftover value must not decide what is counted, and must be there again afterwards. */
static void check_frontend(struct __test_metadata *_metadata)
{
	ASSERT_EQ(0, pmcctl("release").status);
	reg_set(0, "FRONTEND", 0x11);
	ASSERT_EQ(0, pmcctl("program --exclusive FRONTEND_RETIRED.L1I_MISS").status);
	EXPECT_EQ(0x4301c6, reg_get(0, "PERFEVTSEL0"));
	EXPECT_EQ(0x12, reg_get(0, "FRONTEND"));
	ASSERT_EQ(0, pmcctl("release").status);
	EXPECT_EQ(0x11, reg_get(0, "FRONTEND"));
	reg_set(0, "FRONTEND", 0);
}

static void check_hybrid(struct __test_metadata *_metadata)
{
	struct output read;

	ASSERT_EQ(0, pmcctl("program --exclusive BR_INST_RETIRED.COND").status);
	EXPECT_EQ(0x4311c4, reg_get(0, "PERFEVTSEL0"));
	EXPECT_EQ(0x437ec4, reg_get(nr_cpus() - 1, "PERFEVTSEL0"));
	spin_on(nr_cpus() - 1, SPIN_BLOCK);
	read = pmcctl("read -A");
	EXPECT_GT(int_at(&read, "counts.0.count"), 0);
	EXPECT_GT(int_at(&read, "counts.1.count"), 0);
}

static void check_amd_pair(struct __test_metadata *_metadata)
{
	struct output read;

	ASSERT_EQ(0, pmcctl("program --exclusive fp_ret_sse_avx_ops.all").status);
	EXPECT_EQ(0x430003, reg_get(0, "PERFEVTSEL0") & ~0xff00ULL);
	EXPECT_EQ(0xf004000ff, reg_get(0, "PERFEVTSEL1"));
	read = pmcctl("read");
	EXPECT_STREQ("ok", text_at(&read, "counts.0.status"));
	EXPECT_GE(int_at(&read, "counts.0.count"), is_emulated());
}

CASE(names, reach_the_registers)
{
	NEEDS(can_see_registers(), "msr.ko or the lab");
	if (model_is("power9")) {
		/* Both are listed for PMC3, so the first must move to its other code. */
		ASSERT_EQ(0, pmcctl("program --exclusive PM_LD_MISS_L1,PM_ST_MISS_L1").status);
		EXPECT_EQ(0xf0f0, reg_get(0, "MMCR1"));
	} else if (model_is("adl")) {
		check_hybrid(_metadata);
	} else if (model_is("lnl")) {
		ASSERT_EQ(0,
			  pmcctl("program --exclusive -C 0 BR_INST_RETIRED.COND_TAKEN_FWD").status);
		EXPECT_EQ(0x100004300c4, reg_get(0, "PERFEVTSEL0"));
	} else if (model_is("zen")) {
		check_amd_pair(_metadata);
	} else {
		NEEDS((model_is("bdx") || model_is("spr")) && !is_guest(),
		      "a model with a case here");
		check_intel(_metadata);
		if (model_is("spr"))
			check_frontend(_metadata);
	}
}

TEST_HARNESS_MAIN
