/* SPDX-License-Identifier: GPL-2.0 */
/* Drives the emulated x86 PMU through msr.ko, with neither perf nor pmcmod in between. */
#ifndef EMULATED_H
#define EMULATED_H

#include <fcntl.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "tricks.h"

#define INSTRUCTIONS 0xc0
#define OFFCORE_RSP  0x1a6
#define USER_ENABLED 0x410000
#define ROUNDS	     100000

static inline bool env_has(const char *name, const char *text)
{
	return strstr(getenv(name) ?: "", text);
}

#define PROFILE_IS(text) env_has("LAB_PROFILE", text)
#define IS_AMD		 PROFILE_IS("zen")
#define BRANCHES	 (IS_AMD ? 0xc2 : 0xc4)
#define SELECT(i)	 (IS_AMD ? 0xc0010200 + 2 * (i) : 0x186U + (i))
#define COUNT(i)	 (IS_AMD ? 0xc0010201 + 2 * (i) : 0x4c1U + (i))
#define GLOBAL_CONTROL	 (IS_AMD ? 0xc0000301 : 0x38f)

#define WATCHDOG "/proc/sys/kernel/nmi_watchdog"

FIXTURE(pmu)
{
	int msr, watchdog;
	char watchdog_was;
	bool has_global_control;
	uint64_t global_control_was;
};

#define READ_MSR(msr_, value)  (pread(self->msr, (value), 8, (msr_)) == 8)
#define WRITE_MSR(msr_, value) (pwrite(self->msr, &(uint64_t){ value }, 8, (msr_)) == 8)

FIXTURE_SETUP(pmu)
{
	cpu_set_t first;

	CPU_ZERO(&first);
	CPU_SET(0, &first);
	ASSERT_EQ(0, sched_setaffinity(0, sizeof(first), &first));
	self->msr = open("/dev/cpu/0/msr", O_RDWR);
	ASSERT_GE(self->msr, 0);
	/* Without a PMU, some kernels make it read-only. */
	self->watchdog = open(WATCHDOG, access(WATCHDOG, W_OK) ? O_RDONLY : O_RDWR);
	ASSERT_EQ(1, read(self->watchdog, &self->watchdog_was, 1));
	if (self->watchdog_was == '1')
		ASSERT_EQ(1, pwrite(self->watchdog, "0", 1, 0));
	self->has_global_control = READ_MSR(GLOBAL_CONTROL, &self->global_control_was);
}

FIXTURE_TEARDOWN(pmu)
{
	lab_trick(LAB_HOST_HOLDS, lab_counters_held_at_boot());
	/* Before Linux 5.19, perf on AMD relies on the value that this register has at reset. */
	if (self->has_global_control)
		EXPECT_TRUE(WRITE_MSR(GLOBAL_CONTROL, self->global_control_was));
	if (self->watchdog_was == '1')
		EXPECT_EQ(1, pwrite(self->watchdog, "1", 1, 0));
}

/* Two instructions a round, one of them a branch. */
static __attribute__((noipa)) void plain_loop(long rounds)
{
	asm volatile("1: dec %0; jnz 1b" : "+r"(rounds));
}

/* Everything that the measurement itself costs is the same for any number of rounds. */
static __attribute__((noipa)) uint64_t count_once(int msr, uint32_t counter, void (*work)(long),
						  long rounds)
{
	uint64_t before, after;

	if (pread(msr, &before, 8, counter) != 8)
		abort();
	work(rounds);
	if (pread(msr, &after, 8, counter) != 8)
		abort();
	return after - before;
}

/* What a general counter counts in user mode for this many rounds of work. */
static inline int64_t count(struct __test_metadata *_metadata, FIXTURE_DATA(pmu) * self, int i,
			    uint64_t event, void (*work)(long), long rounds)
{
	uint32_t counter = COUNT(i);
	uint64_t overhead, total;

	if (!PROFILE_IS("zen3"))
		ASSERT_TRUE(WRITE_MSR(GLOBAL_CONTROL, 0xf));
	ASSERT_TRUE(WRITE_MSR(counter, 0));
	ASSERT_TRUE(WRITE_MSR(SELECT(i), event | USER_ENABLED));

	/* No other process may run in user mode on this CPU meanwhile. */
	ASSERT_EQ(0, sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }));
	count_once(self->msr, counter, work, 1);
	overhead = count_once(self->msr, counter, work, 1);
	total = count_once(self->msr, counter, work, rounds + 1);
	ASSERT_TRUE(WRITE_MSR(SELECT(i), 0));
	return total - overhead;
}

#define COUNT_OF(i, event, work, rounds) count(_metadata, self, i, event, work, rounds)

#endif
