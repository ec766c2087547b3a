// SPDX-License-Identifier: GPL-2.0
/* Each of the lab's faults misbehaves in its own way, and in no other. */
#include "emulated.h"
#include "totals.h"

#define FAULT_IS(text) env_has("LAB_FAULT", text)
#define NO_PMU	       (FAULT_IS("no-vpmu") || PROFILE_IS("nopmu"))

TEST_F(pmu, counts)
{
	bool exhausted = FAULT_IS("exhausted");
	uint32_t legacy_select = IS_AMD ? 0xc0010000 : 0x186;
	uint64_t value;

	if (NO_PMU) {
		EXPECT_TRUE(WRITE_MSR(legacy_select, INSTRUCTIONS));
		ASSERT_TRUE(READ_MSR(legacy_select, &value));
		EXPECT_EQ(0U, value);
		EXPECT_FALSE(WRITE_MSR(SELECT(2), INSTRUCTIONS));
		return;
	}
	EXPECT_EQ(exhausted ? 0 : 2 * ROUNDS, COUNT_OF(0, INSTRUCTIONS, plain_loop, ROUNDS));
	EXPECT_EQ(exhausted || FAULT_IS("dead-counter"),
		  !COUNT_OF(1, INSTRUCTIONS, plain_loop, ROUNDS));
	EXPECT_EQ(exhausted || FAULT_IS("event-filter"),
		  !COUNT_OF(0, BRANCHES, plain_loop, ROUNDS));
}

TEST_F(pmu, dropped_writes)
{
	bool exists = !IS_AMD && PROFILE_IS("metal");
	uint64_t value = 0;

	EXPECT_EQ(exists || FAULT_IS("ignore-msrs"), WRITE_MSR(OFFCORE_RSP, 1));
	EXPECT_EQ(exists || FAULT_IS("ignore-msrs"), READ_MSR(OFFCORE_RSP, &value));
	EXPECT_EQ(exists, value);
}

TEST(hypervisor_flag)
{
	uint32_t eax, ebx, ecx, edx;

	__cpuid(1, eax, ebx, ecx, edx);
	EXPECT_EQ(PROFILE_IS("guest") && !FAULT_IS("hidden-hypervisor"), ecx >> 31);
}

TEST_HARNESS_MAIN
