// SPDX-License-Identifier: GPL-2.0
/* The emulated x86 PMU counts exactly, and refuses what the hardware or KVM would. */
#include <sys/mman.h>
#include <sys/syscall.h>

#include "emulated.h"
#include "totals.h"

#define PAGES 64

static char pages[PAGES + 1][4096] __attribute__((aligned(4096)));

static void syscall_loop(long rounds)
{
	asm volatile("1: mov %1, %%eax; syscall; dec %0; jnz 1b"
		     : "+r"(rounds)
		     : "i"(SYS_getppid)
		     : "rax", "rcx", "r11");
}

/* Each round faults in the middle of a block. */
static void fault_loop(long rounds)
{
	char *page = pages[0];

	madvise(pages, sizeof(pages), MADV_DONTNEED);
	asm volatile("1: nop; movb $1, (%1); add $4096, %1; dec %0; jnz 1b"
		     : "+r"(rounds), "+r"(page)
		     :
		     : "memory");
}

/* One instruction fills all the pages, which takes faults and several of QEMU's blocks. */
static void string_loop(long rounds)
{
	madvise(pages, sizeof(pages), MADV_DONTNEED);
	asm volatile("1: mov %1, %%rdi; mov %2, %%ecx; rep stosb; dec %0; jnz 1b"
		     : "+r"(rounds)
		     : "r"(pages), "i"(sizeof(pages)), "a"(0)
		     : "rdi", "rcx", "memory");
}

TEST_F(pmu, exact_across_interrupts)
{
	EXPECT_EQ(100000000, COUNT_OF(0, INSTRUCTIONS, plain_loop, 50000000));
	EXPECT_EQ(50000000, COUNT_OF(1, BRANCHES, plain_loop, 50000000));
}

TEST_F(pmu, exact_across_system_calls)
{
	EXPECT_EQ(4000, COUNT_OF(0, INSTRUCTIONS, syscall_loop, 1000));
}

TEST_F(pmu, exact_across_faults)
{
	EXPECT_EQ(5 * PAGES, COUNT_OF(0, INSTRUCTIONS, fault_loop, PAGES));
	EXPECT_EQ(PAGES, COUNT_OF(0, BRANCHES, fault_loop, PAGES));
}

TEST_F(pmu, string_instruction_retires_once)
{
	EXPECT_EQ(500, COUNT_OF(0, INSTRUCTIONS, string_loop, 100));
}

static int open_rdpmc_setting(void)
{
	int fd = open("/sys/bus/event_source/devices/cpu/rdpmc", O_WRONLY);

	return fd >= 0 ? fd : open("/sys/bus/event_source/devices/cpu_core/rdpmc", O_WRONLY);
}

TEST_F(pmu, rdpmc_in_user_mode)
{
	int setting = open_rdpmc_setting();
	uint32_t first, second;

	ASSERT_EQ(1, pwrite(setting, "2", 1, 0));
	ASSERT_EQ(2 * ROUNDS, COUNT_OF(2, INSTRUCTIONS, plain_loop, ROUNDS));
	ASSERT_TRUE(WRITE_MSR(SELECT(2), INSTRUCTIONS | USER_ENABLED));
	asm volatile("rdpmc; mov %%eax, %0; nop; rdpmc"
		     : "=&r"(first), "=&a"(second)
		     : "c"(2)
		     : "rdx");
	EXPECT_EQ(3U, second - first);
	EXPECT_TRUE(WRITE_MSR(SELECT(2), 0));
	EXPECT_EQ(1, pwrite(setting, "1", 1, 0));
}

/* The jump ends the emulator's block, so that the addition and the read begin a new one. */
TEST_F(pmu, rdpmc_keeps_the_flags)
{
	int setting = open_rdpmc_setting();
	uint64_t sum = UINT64_MAX;
	bool carry, zero;

	ASSERT_EQ(1, pwrite(setting, "2", 1, 0));
	asm volatile("test %0, %0; jmp 1f; 1: add $1, %0; rdpmc"
		     : "+r"(sum), "=@ccc"(carry), "=@ccz"(zero)
		     : "c"(2)
		     : "rax", "rdx");
	EXPECT_TRUE(carry);
	EXPECT_TRUE(zero);
	EXPECT_EQ(1, pwrite(setting, "1", 1, 0));
}

/* Each total is rounded, so two differences of them can be two apart. */
#define EXPECT_SAME_RATE(a, b) EXPECT_LE(labs((a) - (b)), 3)

TEST_F(pmu, rate_follows_the_event)
{
	int64_t rate = COUNT_OF(0, 0x3f24, plain_loop, ROUNDS);

	EXPECT_GT(rate, 0);
	EXPECT_SAME_RATE(rate, COUNT_OF(3, 0x3f24, plain_loop, ROUNDS));
	EXPECT_GT(labs(rate - COUNT_OF(0, 0x243f, plain_loop, ROUNDS)), 3);
}

TEST_F(pmu, offcore_only_on_intel_metal)
{
	uint64_t first = PROFILE_IS("bdx") ? 0x1b7 : 0x12a;
	uint64_t second = PROFILE_IS("bdx") ? 0x1bb : 0x12b;
	bool expected = !IS_AMD && PROFILE_IS("metal");
	int64_t rate;

	ASSERT_EQ(expected, WRITE_MSR(OFFCORE_RSP, 0x10001));
	if (!expected)
		return;
	rate = COUNT_OF(0, first, plain_loop, ROUNDS);
	EXPECT_GT(rate, 0);
	ASSERT_TRUE(WRITE_MSR(OFFCORE_RSP + 1, 0x10001));
	ASSERT_TRUE(WRITE_MSR(OFFCORE_RSP, 0x10002));
	EXPECT_SAME_RATE(rate, COUNT_OF(1, second, plain_loop, ROUNDS));
	EXPECT_GT(labs(rate - COUNT_OF(0, first, plain_loop, ROUNDS)), 3);
	EXPECT_FALSE(WRITE_MSR(OFFCORE_RSP, 1ULL << 50));
}

TEST_F(pmu, reserved_bits)
{
	uint64_t value;

	EXPECT_EQ(IS_AMD, WRITE_MSR(SELECT(0), 1ULL << 60));
	EXPECT_EQ(IS_AMD || PROFILE_IS("bdx-metal"), WRITE_MSR(SELECT(0), 1 << 21));
	ASSERT_TRUE(READ_MSR(SELECT(0), &value));
	EXPECT_EQ(PROFILE_IS("bdx-metal"), value >> 21 & 1);
	EXPECT_TRUE(WRITE_MSR(SELECT(0), 0));
}

TEST_F(pmu, missing_registers_fault)
{
	uint64_t value;

	EXPECT_FALSE(READ_MSR(SELECT(10), &value));
	EXPECT_FALSE(WRITE_MSR(COUNT(10), 0));
	EXPECT_EQ(PROFILE_IS("lnl"), READ_MSR(0x1901, &value));
	EXPECT_EQ(PROFILE_IS("zen4"), READ_MSR(0xc0000301, &value));
	EXPECT_EQ(PROFILE_IS("metal") && !PROFILE_IS("bdx") && !IS_AMD, READ_MSR(0x30c, &value));
}

static __attribute__((noipa)) uint64_t user_instructions(long rounds)
{
	uint64_t before = lab_total(LAB_USER_INSTRUCTIONS);

	plain_loop(rounds);
	return lab_total(LAB_USER_INSTRUCTIONS) - before;
}

TEST_F(pmu, totals_from_outside)
{
	uint64_t shorter, writes;

	ASSERT_TRUE(lab_totals_available());
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	shorter = user_instructions(ROUNDS);
	EXPECT_EQ(2U * ROUNDS, user_instructions(2 * ROUNDS) - shorter);
	EXPECT_GT(lab_total(LAB_INSTRUCTIONS), lab_total(LAB_USER_INSTRUCTIONS));

	writes = lab_total(LAB_PMU_MSR_WRITES);
	ASSERT_TRUE(WRITE_MSR(SELECT(0), 0));
	EXPECT_EQ(writes + 1, lab_total(LAB_PMU_MSR_WRITES));
}

TEST_HARNESS_MAIN
