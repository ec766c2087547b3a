// SPDX-License-Identifier: GPL-2.0
/* Each trick of tricks.h does to the registers what it says. */
#include <cpuid.h>

#include "emulated.h"

#define FIXED_CONTROL  0x38d
#define FIXED_COUNT(i) (0x309 + (i))
#define HOST_ONLY      (1ULL << 41)
#define GUEST_ONLY     (1ULL << 40)
#define AMD_FLOPS      0xff03
#define AMD_MERGE      0xf004000ffULL

#define IS_GUEST    PROFILE_IS("guest")
#define GENERAL	    (IS_AMD ? 6 : PROFILE_IS("bdx") ? 4 : 8)
#define ALL_GENERAL ((1 << GENERAL) - 1)

/* Which of the first @nr counters from @first, @step addresses apart, gain from a loop. */
static int moving(int msr, uint32_t first, int step, int nr)
{
	int found = 0;

	for (int i = 0; i < nr; i++)
		found |= (count_once(msr, first + step * i, plain_loop, ROUNDS) >= ROUNDS / 64)
			 << i;
	return found;
}

#define MOVING() moving(self->msr, COUNT(0), IS_AMD ? 2 : 1, GENERAL)

static void select_all(struct __test_metadata *_metadata, FIXTURE_DATA(pmu) * self, uint64_t value)
{
	if (!PROFILE_IS("zen3"))
		ASSERT_TRUE(WRITE_MSR(GLOBAL_CONTROL, ALL_GENERAL | (IS_AMD ? 0 : 7ULL << 32)));
	for (int i = 0; i < GENERAL; i++)
		ASSERT_TRUE(WRITE_MSR(SELECT(i), value));
}

/* Whether the host's watchdog alone costs a general counter depends on the vendor. */
static void host_holds_general(int count)
{
	lab_trick(LAB_HOST_HOLDS, IS_AMD ? count : count + 1);
}

TEST_F(pmu, youngest_counters_stop_until_reprogrammed)
{
	const int last = GENERAL - 1;

	if (!IS_GUEST)
		SKIP(return, "needs a modelled guest");
	/* A setting that differs from the next, so that the host's events are made in this order. */
	select_all(_metadata, self, INSTRUCTIONS | USER_ENABLED);
	select_all(_metadata, self, BRANCHES | USER_ENABLED);
	EXPECT_EQ(env_has("LAB_FAULT", "starved") && IS_AMD ? ALL_GENERAL >> 1 : ALL_GENERAL,
		  MOVING());

	host_holds_general(2);
	EXPECT_EQ(ALL_GENERAL >> 2, MOVING());
	lab_trick(LAB_HOST_HOLDS, 0);
	ASSERT_TRUE(WRITE_MSR(SELECT(last), BRANCHES | USER_ENABLED));
	EXPECT_EQ(ALL_GENERAL >> 2, MOVING());
	ASSERT_TRUE(WRITE_MSR(SELECT(last), 0));
	ASSERT_TRUE(WRITE_MSR(SELECT(last), BRANCHES | USER_ENABLED));
	EXPECT_EQ(ALL_GENERAL >> 2 | 1 << last, MOVING());
	select_all(_metadata, self, 0);
}

TEST_F(pmu, the_watchdog_costs_one_counter)
{
	if (!IS_GUEST)
		SKIP(return, "needs a modelled guest");
	lab_trick(LAB_HOST_HOLDS, 1);
	select_all(_metadata, self, INSTRUCTIONS | USER_ENABLED);
	select_all(_metadata, self, BRANCHES | USER_ENABLED);
	if (IS_AMD) {
		EXPECT_EQ(0x1f, MOVING());
		/* A pair takes three of the five, which leaves two. */
		select_all(_metadata, self, 0);
		ASSERT_TRUE(WRITE_MSR(SELECT(1), AMD_MERGE));
		ASSERT_TRUE(WRITE_MSR(SELECT(0), AMD_FLOPS | USER_ENABLED));
		for (int i = 2; i < GENERAL; i++)
			ASSERT_TRUE(WRITE_MSR(SELECT(i), 0x76 | USER_ENABLED));
		EXPECT_EQ(0x0d, MOVING());
	} else {
		/* Only cycles need a general counter of the host's now. */
		ASSERT_TRUE(WRITE_MSR(FIXED_CONTROL, 0x202));
		ASSERT_TRUE(WRITE_MSR(FIXED_CONTROL, 0x222));
		EXPECT_EQ(ALL_GENERAL, MOVING());
		EXPECT_EQ(0x5, moving(self->msr, FIXED_COUNT(0), 1, 3));
		ASSERT_TRUE(WRITE_MSR(FIXED_CONTROL, 0));
	}
	select_all(_metadata, self, 0);
}

TEST_F(pmu, stopped_instructions_creep)
{
	uint64_t gain;

	if (!IS_GUEST)
		SKIP(return, "needs a modelled guest");
	select_all(_metadata, self, 0);
	lab_trick(LAB_HOST_HOLDS, LAB_ALL_COUNTERS);
	ASSERT_TRUE(WRITE_MSR(SELECT(0), INSTRUCTIONS | USER_ENABLED | 1 << 17));
	gain = count_once(self->msr, COUNT(0), plain_loop, ROUNDS);
	EXPECT_GT(gain, 0U);
	EXPECT_LT(gain, 100U);
	lab_trick(LAB_HOST_HOLDS, 0);
	EXPECT_EQ(1, MOVING());
	select_all(_metadata, self, 0);
}

TEST_F(pmu, xen_and_selects)
{
	uint64_t value;

	if (!IS_GUEST)
		SKIP(return, "needs a modelled guest");
	lab_trick(LAB_HYPERVISOR, LAB_XEN_IPC);
	ASSERT_TRUE(WRITE_MSR(SELECT(0), INSTRUCTIONS));
	ASSERT_TRUE(READ_MSR(SELECT(0), &value));
	EXPECT_EQ(INSTRUCTIONS | (IS_AMD ? GUEST_ONLY : 0), value);
	EXPECT_EQ(IS_AMD, WRITE_MSR(SELECT(0), BRANCHES));
	lab_trick(LAB_HYPERVISOR, LAB_XEN_ARCH);
	EXPECT_TRUE(WRITE_MSR(SELECT(0), BRANCHES));
	EXPECT_EQ(IS_AMD, WRITE_MSR(SELECT(0), 0));
	lab_trick(LAB_HYPERVISOR, LAB_KVM);
	EXPECT_TRUE(WRITE_MSR(SELECT(0), 0));
}

TEST_F(pmu, narrow_counters_and_writes)
{
	uint32_t eax, ebx, ecx, edx;
	uint64_t value;

	if (IS_AMD)
		SKIP(return, "needs Intel");
	lab_trick(LAB_COUNTER_WIDTH, 40);
	lab_trick(LAB_NO_FULL_WRITES, 1);
	__cpuid(0xa, eax, ebx, ecx, edx);
	EXPECT_EQ(40U, eax >> 16 & 0xff);
	EXPECT_FALSE(WRITE_MSR(COUNT(0), 0));
	ASSERT_TRUE(WRITE_MSR(0xc1, 0x80000000));
	ASSERT_TRUE(READ_MSR(0xc1, &value));
	EXPECT_EQ(0xff80000000U, value);
	lab_trick(LAB_COUNTER_WIDTH, 0);
	lab_trick(LAB_NO_FULL_WRITES, 0);
	EXPECT_TRUE(WRITE_MSR(COUNT(0), 1ULL << 47));
}

TEST_F(pmu, host_only_needs_svm)
{
	if (!IS_AMD || IS_GUEST)
		SKIP(return, "needs AMD on bare metal");
	EXPECT_EQ(ROUNDS, COUNT_OF(0, BRANCHES | HOST_ONLY, plain_loop, ROUNDS));
	EXPECT_EQ(0, COUNT_OF(0, BRANCHES | GUEST_ONLY, plain_loop, ROUNDS));
	lab_trick(LAB_SVM_OFF, 1);
	EXPECT_EQ(0, COUNT_OF(0, BRANCHES | HOST_ONLY, plain_loop, ROUNDS));
	lab_trick(LAB_SVM_OFF, 0);
}

static bool brand_has(const char *text)
{
	uint32_t brand[13] = {};

	for (size_t i = 0; i < 3; i++)
		__cpuid(0x80000002 + i, brand[4 * i], brand[4 * i + 1], brand[4 * i + 2],
			brand[4 * i + 3]);
	return strstr((const char *)brand, text);
}

TEST(invented_model)
{
	const char *generic = IS_AMD ? "EPYC-Rome" : "(Skylake)";
	uint32_t eax, ebx, ecx, edx;

	EXPECT_FALSE(brand_has(generic));
	lab_trick(LAB_INVENT_MODEL, 1);
	__cpuid(1, eax, ebx, ecx, edx);
	EXPECT_EQ(IS_AMD ? 0x830f10U : 0x50654U, eax);
	EXPECT_TRUE(brand_has(generic));
	lab_trick(LAB_INVENT_MODEL, 0);
}

TEST_HARNESS_MAIN
