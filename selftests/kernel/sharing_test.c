// SPDX-License-Identifier: GPL-2.0
/* Between an exclusive session and other users of the PMU, nobody shows a wrong number as good. */
#include <linux/perf_event.h>
#include <sys/syscall.h>

#include "fixture.h"
#include "oracle.h"
#include "spin.h"
#include "stress.h"

SESSION_FIXTURE(sharing)

static int perf_open(u32 type, u64 config, bool whole_cpu)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.exclude_kernel = 1,
	};

	return syscall(SYS_perf_event_open, &attr, whole_cpu ? -1 : 0, whole_cpu ? 0 : -1, -1,
		       PERF_FLAG_FD_CLOEXEC);
}

static s64 perf_read(int fd)
{
	s64 value;

	return read(fd, &value, sizeof(value)) == sizeof(value) ? value : -1;
}

/* Where perf cannot be kept out without harm, it wins. Before 6.11 it used Lunar Lake's old addresses. */
static bool perf_wins(void)
{
	return ON_POWER || (model_is("lnl") && running_linux() >= LINUX(6, 11));
}

static void expect_clobbered(struct __test_metadata *_metadata)
{
	const struct output read = pmcctl("read");

	EXPECT_EQ(1, read.status);
	EXPECT_STREQ("clobbered", text_at(&read, "counts.0.status"));
	EXPECT_TRUE(json_is_null(at(&read, "counts.0.count")));
}

static void expect_perf_tool_works(struct __test_metadata *_metadata)
{
	struct output out =
		run("taskset 1 perf stat -x, -e instructions:u ./spin 2>&1 | grep '^[0-9]'");

	EXPECT_NEAR(SPIN_LONG, atoll(out.out), 0.01);
	/* Three and a half periods: so few samples that perf has no cause to throttle them. */
	out = run(
		"taskset 1 perf record -N --no-bpf-event --synth=no -e instructions -c %llu -o /tmp/pmcmod.data ./spin; rm /tmp/pmcmod.data",
		SPIN_LONG * 2 / 7);
	EXPECT_HAS(out.err, "(3 samples)");
}

CASE(sharing, perf_first)
{
	const bool watchdog = watchdog_is_on();
	struct output out;
	s64 before;
	int fd;

	run_on(0);
	fd = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, true);
	ASSERT_GE(fd, 0);

	out = pmcctl("program --exclusive cycles");
	EXPECT_STREQ("busy", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), "sharing_test (pid");
	EXPECT_EQ(watchdog, watchdog_is_on());

	before = perf_read(fd);
	spin(SPIN_LONG);
	EXPECT_NEAR(SPIN_LONG, perf_read(fd) - before, 0.01);
	close(fd);
	EXPECT_EQ(0, pmcctl("program --exclusive cycles").status);
}

CASE(sharing, software_events_are_harmless)
{
	struct output read;
	int fd;

	ASSERT_EQ(0, pmcctl("program --exclusive instructions").status);
	fd = perf_open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, false);
	ASSERT_GE(fd, 0);
	spin_on(nr_cpus() - 1, SPIN_LONG / 10);
	close(fd);
	read = pmcctl("read");
	EXPECT_EQ(0, read.status);
	EXPECT_GE(int_at(&read, "counts.0.count"), SPIN_LONG / 10);
}

/* On POWER, perf then tells the hypervisor that the counters need not be kept. */
CASE(sharing, a_disabled_perf_event_spoils_no_count_unseen)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .disabled = 1 };

	NEEDS(ON_POWER && can_see_registers(), "the POWER lab, to see the in-use flag");
	run_on(0);
	ASSERT_TRUE(perf_counts_right());
	ASSERT_EQ(0, pmcctl("program --exclusive -C 0 instructions").status);
	ASSERT_GE(syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC), 0);
	usleep(1000);
	ASSERT_EQ(0, reg_get(0, "pmcregs_in_use"));
	expect_clobbered(_metadata);
}

CASE(sharing, perf_during_and_after)
{
	int fds[20];

	NEEDS(!run("perf version").status, "perf");
	run_on(0);
	ASSERT_EQ(0, pmcctl("program --exclusive instructions %s", raw_cycles()).status);
	/* POWER's trap springs on the second open, whether or not the first is still open. */
	for (int i = 0; i < (int)ARRAY_SIZE(fds); i++)
		fds[i] = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, false);
	for (int i = 0; i < (int)ARRAY_SIZE(fds); i++) {
		EXPECT_EQ(perf_wins(), fds[i] >= 0);
		close(fds[i]);
	}
	for (int i = 0; i < 3; i++) {
		const int fd = perf_open(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, false);

		if (fd < 0) {
			EXPECT_EQ(EBUSY, errno);
			EXPECT_FALSE(perf_wins());
			continue;
		}
		EXPECT_TRUE(perf_wins());
		spin(SPIN_LONG);
		EXPECT_NEAR(SPIN_LONG, perf_read(fd), 0.01);
		close(fd);
	}
	if (perf_wins())
		expect_clobbered(_metadata);
	else
		EXPECT_EQ(0, pmcctl("read").status);
	ASSERT_EQ(0, pmcctl("release").status);
	expect_perf_tool_works(_metadata);
}

CASE(sharing, release_leaves_perf_counting)
{
	s64 before;
	int fd;

	NEEDS(perf_wins(), "a PMU that perf can take");
	run_on(0);
	/* The same event as perf's, so that some registers look unchanged. */
	ASSERT_EQ(0, pmcctl("program --exclusive %s:u", ON_POWER ? "r10002" : "rc0").status);
	fd = perf_open(PERF_TYPE_RAW, ON_POWER ? 0x10002 : 0xc0, true);
	ASSERT_GE(fd, 0);
	/* On x86 perf counts that on a fixed counter, so more of it must fill the general ones. */
	for (int i = 0; i < 10 && !ON_POWER; i++)
		ASSERT_GE(perf_open(PERF_TYPE_RAW, 0xc0, true), 0);
	expect_clobbered(_metadata);
	ASSERT_EQ(0, pmcctl("release").status);
	before = perf_read(fd);
	spin(SPIN_LONG);
	EXPECT_NEAR(SPIN_LONG, perf_read(fd) - before, 0.01);
}

CASE(sharing, another_agent_keeps_its_setting)
{
	const char *name = ON_POWER ? "MMCR1" : "PERFEVTSEL0";
	const u64 theirs = ON_POWER ? 0x1e000000 : 0x4300c4;
	struct output out;
	s64 good;

	NEEDS(can_see_registers() && is_emulated(), "the lab, to write registers");
	/* It would come back at the release, and take the counter. */
	watchdog_turn_off();
	ASSERT_EQ(0, pmcctl("program --exclusive -C 0 %s", raw_instructions()).status);
	out = pmcctl("read");
	good = int_at(&out, "counts.0.count");
	reg_set(0, name, theirs);
	expect_clobbered(_metadata);
	out = pmcctl("read");
	EXPECT_GE(int_at(&out, "counts.0.count_before_clobber"), good);
	ASSERT_EQ(0, pmcctl("release").status);
	EXPECT_EQ(theirs, reg_get(0, name));

	if (!ON_POWER) {
		out = pmcctl("program --exclusive -C 0 rc0");
		EXPECT_STREQ("pmc1", text_at(&out, "events.0.counter"));
		EXPECT_EQ(theirs, reg_get(0, name));
	}
	reg_set(0, name, 0);
}

CASE(sharing, a_zeroed_counter_is_noticed)
{
	struct output read;

	NEEDS(!ON_POWER && can_see_registers() && is_emulated(), "the x86 lab, to write registers");
	ASSERT_EQ(0, pmcctl("program --exclusive -C 0 rc0").status);
	reg_set(0, "PMC0", 0);
	expect_clobbered(_metadata);
	ASSERT_EQ(0, pmcctl("reset").status);
	read = pmcctl("read");
	EXPECT_STREQ("ok", text_at(&read, "counts.0.status"));
}

TEST_HARNESS_MAIN
