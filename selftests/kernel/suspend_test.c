// SPDX-License-Identifier: GPL-2.0
/* Counting across a suspend, which leaves no register as it was. */
#include "fixture.h"
#include "measure.h"
#include "spin.h"
#include "stress.h"

#define RESULT "/tmp/suspend_test.json"
#define ALARM  "/sys/class/rtc/rtc0/wakealarm"

/* In a select register that pmcmod does not use, where it enables nothing */
#define MARK 0x55

SESSION_FIXTURE(suspend)

/* Also fails if the registers survived, as they do from the second time in a boot of QEMU. */
static bool suspend_to_ram(void)
{
	bool slept;

	reg_set(0, "PERFEVTSEL1", MARK);
	slept = write_text("/sys/power/mem_sleep", "deep") && write_text(ALARM, "+5") &&
		write_text("/sys/power/state", "mem");
	return slept && reg_get(0, "PERFEVTSEL1") != MARK;
}

static void count_across(struct __test_metadata *_metadata, bool (*go_to_sleep)(void))
{
	struct output after;

	NEEDS(!ON_POWER && getenv("LAB_PROFILE"), "the x86 lab, to suspend");
	ASSERT_EQ(0, pmcctl("program %s:u", raw_instructions()).status);
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		spin_on(cpu, SPIN_LONG);
	ASSERT_TRUE(go_to_sleep());
	for (int cpu = 0; cpu < nr_cpus(); cpu++)
		spin_on(cpu, SPIN_LONG);

	after = pmcctl("read -A");
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		EXPECT_STREQ("interrupted", status_at(&after, cpu));
		EXPECT_GE(count_int(&after, cpu, "count"), 2 * SPIN_LONG);
		EXPECT_NEAR(2 * SPIN_LONG, count_int(&after, cpu, "count"), 0.05);
	}
	ASSERT_EQ(0, pmcctl("release").status);
	EXPECT_TRUE(perf_counts_right());
}

CASE(suspend, rehearsal_is_flagged_and_counting_resumes)
{
	count_across(_metadata, rehearse_suspend);
}

CASE(suspend, wiped_registers_are_programmed_again)
{
	NEEDS(fault_is("can-sleep"), "a lab machine that can sleep");
	count_across(_metadata, suspend_to_ram);
}

static long nr_intervals(void)
{
	return atol(run("wc -l <" RESULT).out);
}

/* Enough of them that one lies wholly after this call */
static void await_intervals(void)
{
	const long enough = nr_intervals() + 3;

	while (nr_intervals() < enough)
		usleep(100000);
}

CASE(suspend, only_the_intervals_with_a_gap_are_flagged)
{
	struct output statuses;
	pid_t stat;

	NEEDS(!ON_POWER && getenv("LAB_PROFILE"), "the x86 lab, to suspend");
	stat = job_start("pmcctl stat -a -I 100 --json -o " RESULT " -e cycles");
	for (int i = 0; i < 2; i++) {
		await_intervals();
		ASSERT_TRUE(rehearse_suspend());
	}
	await_intervals();
	kill(stat, SIGINT);
	EXPECT_EQ(0, job_wait(stat));
	statuses = run("sed 's/.*\"status\": *\"\\([a-z-]*\\).*/\\1/' " RESULT
		       " | uniq | xargs; rm " RESULT);
	EXPECT_STREQ("ok interrupted ok interrupted ok\n", statuses.out);
}

TEST_HARNESS_MAIN
