// SPDX-License-Identifier: GPL-2.0
/* What firmware and perf leave behind in the PMU neither blocks a session nor spoils it. */
#include <linux/perf_event.h>
#include <sys/mman.h>

#include "x86_lab.h"

#define RECLAIM	       "/sys/module/pmcmod/parameters/reclaim"
#define FIXED_COUNT(n) (0x309 + (n))
/* Fixed counters 1 and 2 count in both rings, as some servers' firmware leaves them. */
#define FIRMWARE_CONTROL 0x330

X86_LAB_FIXTURE(leftover)

/* From zero, as at boot. The count that the watchdog has left would pass for perf's. */
static void set_fixed_counters(u64 control)
{
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		msr_set(cpu, FIXED_COUNT(1), 0);
		msr_set(cpu, FIXED_COUNT(2), 0);
		reg_set(cpu, "FIXED_CTR_CTRL", control);
	}
}

CASE(leftover, firmware_keeps_its_fixed_counters_unless_they_are_reclaimed)
{
	struct output beside, refused, reclaimed;
	u64 before, after, control;

	NEEDS(model_is("bdx"), "a CPU with reference cycles on a fixed counter alone");
	watchdog_turn_off();
	set_fixed_counters(FIRMWARE_CONTROL);
	before = msr_get(0, FIXED_COUNT(2));
	beside = measure("-e instructions:u,cycles:u ./exact");
	refused = measure("-e ref-cycles:u ./exact");
	after = msr_get(0, FIXED_COUNT(2));
	write_text(RECLAIM, "1");
	reclaimed = measure("-e ref-cycles:u ./exact");
	write_text(RECLAIM, "0");
	control = reg_get(0, "FIXED_CTR_CTRL");
	set_fixed_counters(0);

	EXPECT_EQ(ALONE_INSTRUCTIONS, count_int(&beside, 0, "count"));
	EXPECT_NEAR(ALONE_INSTRUCTIONS * 1.5, count_int(&beside, 1, "count"), 0.001);
	EXPECT_STREQ("busy", text_at(&refused, "reason"));
	EXPECT_HAS(text_at(&refused, "hint"), "reclaim=1");
	/* The counter ran on throughout, and was never set. */
	EXPECT_GT(after, before + ALONE_INSTRUCTIONS);
	EXPECT_LT(after, before + 1000 * SPIN_LONG);

	EXPECT_STREQ("ok", count_text(&reclaimed, 0, "status"));
	EXPECT_NEAR(ALONE_INSTRUCTIONS * 1.25, count_int(&reclaimed, 0, "count"), 0.001);
	EXPECT_EQ(FIRMWARE_CONTROL, control);
}

/* A child keeps the right to RDPMC that a mapping of a perf event gave its parent. */
static pid_t stopped_child_with_rdpmc(void)
{
	const int fd = perf_open_instructions(0);
	void *page = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fd, 0);
	pid_t child;

	if (page == MAP_FAILED)
		err(EXIT_FAILURE, "mapping a perf event");
	child = fork();
	if (!child) {
		close(fd);
		raise(SIGSTOP);
		spin(SPIN_LONG);
		_exit(0);
	}
	waitpid(child, NULL, WUNTRACED);
	munmap(page, getpagesize());
	close(fd);
	return child;
}

/* When such a process next runs, the kernel zeroes each counter that perf has used meanwhile. */
CASE(leftover, a_counter_that_perf_left_dirty)
{
	const pid_t child = stopped_child_with_rdpmc();
	struct output read;

	ASSERT_EQ(0, run("perf stat -e cycles,instructions,branches ./exact").status);
	ASSERT_EQ(0, pmcctl("program -C 0 instructions:u,cycles:u,branches:u").status);
	kill(child, SIGCONT);
	ASSERT_EQ(child, waitpid(child, NULL, 0));
	/* What was counted since the last check may be lost, but the session goes on. */
	read = pmcctl("read");
	for (int row = 0; row < 3; row++)
		EXPECT_STRNE("clobbered", count_text(&read, row, "status"));
	if (!strcmp(count_text(&read, 0, "status"), "ok"))
		EXPECT_NEAR(SPIN_LONG * 3 / 2, count_int(&read, 0, "count"), 0.333);
	spin(SPIN_LONG);
	read = pmcctl("read");
	EXPECT_GE(count_int(&read, 0, "count"), SPIN_LONG);
}

TEST_HARNESS_MAIN
