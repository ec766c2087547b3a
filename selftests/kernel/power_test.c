// SPDX-License-Identifier: GPL-2.0
/*
 * POWER's counters and registers do things that QEMU's never would, so the tests
 * do them by hand. QEMU causes no branch miss, which leaves that counter to them.
 */
#include <time.h>

#include "fixture.h"
#include "region.h"
#include "spin.h"
#include "stress.h"

#define STILL_EVENT "r400f6"
#define STILL_PMC   "PMC4"

/* A busy host can stall the CPU for the 107 ms in which any gain is possible. */
#define PROMPT_MS 100

/* As perf has it while it counts: not frozen, and with alerts enabled */
#define MMCR0_OF_PERF 0x06008000

FIXTURE(power)
{
	char unused;
};

FIXTURE_SETUP(power)
{
	NEEDS(machine_is_ready() && ON_POWER && is_emulated() && can_see_registers(),
	      "the POWER lab, to write registers");
	run_on(0);
}

FIXTURE_TEARDOWN_PARENT(power)
{
	machine_clean_up();
}

static void move_counter(int by)
{
	reg_set(0, STILL_PMC, (u32)(reg_get(0, STILL_PMC) + by));
}

static void expect_total(struct __test_metadata *_metadata, s64 total)
{
	const struct output read = pmcctl("read");

	EXPECT_STREQ("ok", status_at(&read, 0));
	EXPECT_EQ(total, int_at(&read, "counts.0.count"));
}

/* Stall events count provisionally, and take back what proves wrong. */
CASE(power, a_step_back_is_no_wrap)
{
	ASSERT_EQ(0, pmcctl("program -C 0 " STILL_EVENT).status);
	move_counter(1000);
	expect_total(_metadata, 1000);
	move_counter(-100);
	expect_total(_metadata, 1000);
	/* What was taken back is not gained a second time. */
	move_counter(150);
	expect_total(_metadata, 1050);
}

static u64 count_of_move(struct __test_metadata *_metadata, struct pmcctl_region *region, int by)
{
	uint64_t count;

	pmcctl_region_begin(region);
	move_counter(by);
	pmcctl_region_end(region);
	EXPECT_EQ(0, but_stalls(pmcctl_region_counts(region, &count)));
	return count;
}

CASE(power, a_region_counts_a_step_back_as_nothing)
{
	struct pmcctl_region *region = region_open(STILL_EVENT, 0);

	ASSERT_TRUE(pmcctl_region_is_direct(region));
	/* First below where the region began, and then within what it has counted. */
	EXPECT_EQ(0, count_of_move(_metadata, region, -100));
	move_counter(100);
	EXPECT_EQ(1000, count_of_move(_metadata, region, 1000));
	EXPECT_EQ(0, count_of_move(_metadata, region, -100));
	move_counter(100);
	EXPECT_EQ(7, count_of_move(_metadata, region, 7));
	pmcctl_region_close(region);
}

/* Zeroes the counter between two checks, and returns whether they were close together. */
static bool zero_promptly(const struct raw *raw, u64 id)
{
	struct timespec from, to;

	clock_gettime(CLOCK_MONOTONIC, &from);
	session_counts(raw, id);
	reg_set(0, STILL_PMC, 0);
	session_counts(raw, id);
	clock_gettime(CLOCK_MONOTONIC, &to);
	return (to.tv_sec - from.tv_sec) * 1000 + (to.tv_nsec - from.tv_nsec) / 1000000 < PROMPT_MS;
}

/* As after a deep idle state. However little it had counted, that must not pass for a step back. */
CASE(power, a_zeroed_counter_is_flagged)
{
	const struct raw raw = raw_open();
	struct output made = pmcctl("program -C 0 " STILL_EVENT), read;

	ASSERT_EQ(0, made.status);
	do {
		ASSERT_EQ(0, pmcctl("reset").status);
		move_counter(1000);
		expect_total(_metadata, 1000);
	} while (!zero_promptly(&raw, int_at(&made, "session")));
	read = pmcctl("read");
	EXPECT_STREQ("clobbered", text_at(&read, "counts.0.status"));
}

/* KVM brings back what it last saved, which can be from when perf was still counting. */
CASE(power, stale_registers_do_not_pass_for_perf)
{
	NEEDS(is_guest() && !is_kvm_guest(), "a guest whose registers stay as they are written");
	ASSERT_EQ(0, reg_get(0, "pmcregs_in_use"));
	reg_set(0, "MMCR0", MMCR0_OF_PERF);
	for (int i = 0; i < 2; i++)
		EXPECT_TRUE(module_counts_right());
	EXPECT_TRUE(perf_counts_right());
}

TEST_HARNESS_MAIN
