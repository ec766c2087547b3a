// SPDX-License-Identifier: GPL-2.0
/*
 * On version 6 of Intel's PMU, perf's precise events count without the interrupt bit, and leave
 * their counters armed when they end. Neither perf nor a session may suffer for that.
 */
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "x86_lab.h"

#define COUNT(n)	 (0x1900 + 4 * (n))
#define CONFIG_B(n)	 (0x1902 + 4 * (n))
#define CONFIG_C(n)	 (0x1903 + 4 * (n))
#define CONFIG_C_PEBS	 BIT_ULL(63)
#define GENERAL_COUNTERS 10
#define FIXED_CYCLES	 0x200

/* Just under half of the range; perf keeps to the upper half. */
#define FAR_COUNT (BIT_ULL(47) - BIT_ULL(40))

#define PERIOD	   10000000
#define RING_BYTES (17 * 4096)

#define NEEDS_PRECISE_EVENTS() \
	NEEDS(running_linux() >= LINUX(6, 19), "Linux 6.19, whose perf has architectural PEBS")

X86_LAB_FIXTURE(precise)

/* Precise samples of CPU 0's user mode, as perf record takes them, but with an interrupt for each. */
static int open_precise(u32 type, u64 config)
{
	struct perf_event_attr attr = {
		.type = type,
		.size = sizeof(attr),
		.config = config,
		.sample_period = PERIOD,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN,
		.precise_ip = 2,
		.exclude_kernel = 1,
	};

	perf_reset_sample_rate(false);
	return syscall(SYS_perf_event_open, &attr, -1, 0, -1, PERF_FLAG_FD_CLOEXEC);
}

static int open_precise_cycles(void)
{
	return open_precise(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
}

/* The lab has a cycle and a half for each instruction. */
static void expect_perf_samples(struct __test_metadata *_metadata, int fd)
{
	struct perf_event_mmap_page *page =
		mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	const struct perf_event_header *record;
	s64 samples = 0;

	ASSERT_NE(MAP_FAILED, page);
	spin(SPIN_LONG);
	ASSERT_EQ(0, ioctl(fd, PERF_EVENT_IOC_DISABLE));
	for (u64 at = 0; at < page->data_head; at += record->size) {
		record = (const void *)page + page->data_offset + at;
		samples += record->type == PERF_RECORD_SAMPLE;
	}
	EXPECT_GE(samples, SPIN_LONG * 3 / 2 / PERIOD - 1);
	munmap(page, RING_BYTES);
}

static struct answer count_cycles_on_cpu0(const struct raw *raw, u32 flags)
{
	return order_place(raw,
			   &(struct order){ .cpu = &(int){ 0 }, .cycles = true, .flags = flags });
}

CASE(precise, perf_first)
{
	const struct raw raw = raw_open();
	struct answer shared;
	int fd;

	NEEDS_PRECISE_EVENTS();
	watchdog_turn_off();
	fd = open_precise_cycles();
	ASSERT_GE(fd, 0);
	EXPECT_EQ(EBUSY, count_cycles_on_cpu0(&raw, 0).error);
	shared = count_cycles_on_cpu0(&raw, PMCMOD_SESSION_SHARED);
	ASSERT_EQ(0, shared.error);
	expect_perf_samples(_metadata, fd);
	shared = session_counts(&raw, shared.id);
	EXPECT_EQ(0, shared.first_flags);
	EXPECT_NEAR(SPIN_LONG * 1.5, shared.first_value, 0.01);
}

/* Both want fixed counter 1 with the same control bits, so the session's registers look intact. */
CASE(precise, perf_second)
{
	const struct raw raw = raw_open();
	struct answer made;
	int fd;

	NEEDS_PRECISE_EVENTS();
	watchdog_turn_off();
	made = raw_event(&raw, PMCMOD_CMD_SESSION_NEW, FIXED_CYCLES, 0);
	ASSERT_EQ(0, made.error);
	fd = open_precise_cycles();
	ASSERT_GE(fd, 0);
	EXPECT_NE(0, session_counts(&raw, made.id).first_flags);
	ASSERT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id).error);
	expect_perf_samples(_metadata, fd);
}

static long nmis_on_cpu0(void)
{
	return atol(run("awk '$1 == \"NMI:\" { print $2 }' /proc/interrupts").out);
}

/*
 * What perf has left armed fires only at an overflow. So a counter that has come as far as days of
 * counting would take it must start afresh. It is moved there while the task is stopped.
 */
static void expect_no_overflow(struct __test_metadata *_metadata)
{
	const u64 config_b = msr_get(0, CONFIG_B(0)), config_c = msr_get(0, CONFIG_C(0));
	const struct raw raw = raw_open();
	const long nmis = nmis_on_cpu0();
	struct answer made, counts;
	const pid_t child = fork();

	if (!child) {
		raise(SIGSTOP);
		spin(SPIN_LONG);
		_exit(0);
	}
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	made = order_place(&raw, &(struct order){ .scope = PMCMOD_SCOPE_THREAD, .pid = child });
	ASSERT_EQ(0, made.error);
	msr_set(0, COUNT(0), FAR_COUNT);
	kill(child, SIGCONT);
	ASSERT_EQ(child, waitpid(child, NULL, 0));

	counts = session_counts(&raw, made.id);
	EXPECT_LT(msr_get(0, COUNT(0)), FAR_COUNT);
	EXPECT_EQ(0, counts.first_flags);
	EXPECT_NEAR(SPIN_LONG, counts.first_value, 0.0001);
	EXPECT_EQ(nmis, nmis_on_cpu0());
	ASSERT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id).error);

	/* perf remembers these, and does not write them again for an event like its last. */
	EXPECT_EQ(config_b, msr_get(0, CONFIG_B(0)));
	EXPECT_EQ(config_c, msr_get(0, CONFIG_C(0)));
}

CASE(precise, leftover_pebs_does_not_fire)
{
	int fds[GENERAL_COUNTERS];

	NEEDS_PRECISE_EVENTS();
	watchdog_turn_off();
	for (int i = 0; i < GENERAL_COUNTERS; i++)
		fds[i] = open_precise(PERF_TYPE_RAW, 0xc4);
	for (int i = 0; i < GENERAL_COUNTERS; i++)
		ASSERT_EQ(0, close(fds[i]));
	ASSERT_NE(0, msr_get(0, CONFIG_C(0)) & CONFIG_C_PEBS);
	expect_no_overflow(_metadata);
}

CASE(precise, leftover_reload_does_not_fire)
{
	const u64 config_c = msr_get(0, CONFIG_C(0));

	watchdog_turn_off();
	msr_set(0, CONFIG_B(0), BIT_ULL(0));
	msr_set(0, CONFIG_C(0), (u32)-PERIOD);
	expect_no_overflow(_metadata);
	msr_set(0, CONFIG_B(0), 0);
	msr_set(0, CONFIG_C(0), config_c);
}

TEST_HARNESS_MAIN
