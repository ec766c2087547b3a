// SPDX-License-Identifier: GPL-2.0
/*
 * In a guest of Linux's own KVM, every count is right or flagged, whatever the host does with its
 * counters. No probe runs first.
 */
#include "exact.h"
#include "fixture.h"
#include "kvm_host.h"
#include "measure.h"
#include "spin.h"

/* A Zen 4 guest is shown six counters, and the host's NMI watchdog holds one of them. */
#define FREE_COUNTERS 5
#define LOOP	      10000000

/* The lab's CPU has a steady rate for each of these. The first six are those of plain stat. */
static const char *const events[] = {
	"cycles",	   "instructions",     "branches",	   "branch-misses",
	"cache-misses",	   "cache-references", "L1-dcache-loads",  "L1-dcache-load-misses",
	"L1-icache-loads", "dTLB-loads",       "dTLB-load-misses", "iTLB-loads",
};

FIXTURE(kvm)
{
	char unused;
};

FIXTURE_SETUP(kvm)
{
	NEEDS(has_kvm_host() && machine_is_ready(), "a KVM guest of the lab");
	if (is_amd())
		ASSERT_STREQ("1\n", on_host("cat /proc/sys/kernel/nmi_watchdog").out);
}

FIXTURE_TEARDOWN_PARENT(kvm)
{
	if (has_kvm_host())
		host_clean_up();
	machine_clean_up();
}

static struct output measure_first(size_t nr_events, const char *command)
{
	char list[1024] = "";

	for (size_t i = 0; i < nr_events; i++)
		sprintf(list + strlen(list), " -e %s:u", events[i]);
	return measure("%s %s", list, command);
}

/* One event always finds a counter, so its count in user mode is the measure of the others. */
static s64 count_alone(const char *event, const char *command)
{
	const struct output alone = measure("-e %s:u %s", event, command);

	return count_int(&alone, 0, "count");
}

/* Row @row is flagged, or has at least @least. Returns whether it is flagged. */
static bool expect_flagged_or_at_least(struct __test_metadata *_metadata, const struct output *got,
				       int row, s64 least)
{
	const char *status = count_text(got, row, "status");

	if (!strcmp(status, "undercounting"))
		return true;
	EXPECT_STREQ("ok", status);
	EXPECT_GE(count_int(got, row, "count"), least) TH_LOG("row %d of %s", row, got->out);
	return false;
}

CASE(kvm, amd_plain_stat_has_no_false_zero)
{
	struct output got;
	size_t nr_rows;

	NEEDS(is_amd(), "a host whose watchdog holds a guest's counter");
	got = measure("./exact");
	nr_rows = json_array_size(at(&got, "counts"));
	EXPECT_GE(nr_rows, FREE_COUNTERS);
	for (size_t i = 0; i < nr_rows; i++) {
		const s64 alone = count_alone(count_text(&got, i, "event"), "./exact");

		EXPECT_GT(alone, 0);
		EXPECT_FALSE(expect_flagged_or_at_least(_metadata, &got, i, alone));
	}
}

/*
 * An estimate depends on how steadily the machine is emulated. A stopped counter gives far less.
 * The work must outlast many rounds of turns, and emulated VM exits stretch a turn to 50 ms.
 */
static void expect_estimates(struct __test_metadata *_metadata, size_t nr_events)
{
	const char *const work = "./steady 10";
	const struct output got = measure_first(nr_events, work);

	EXPECT_EQ(nr_events, json_array_size(at(&got, "counts")));
	for (size_t i = 0; i < nr_events; i++) {
		const s64 alone = count_alone(events[i], work);

		EXPECT_GT(alone, 0);
		EXPECT_STREQ("estimated", count_text(&got, i, "status"));
		EXPECT_GT(count_int(&got, i, "count"), alone / 20) TH_LOG("%s", events[i]);
	}
}

CASE(kvm, amd_six_events_take_turns)
{
	NEEDS(is_amd(), "a host whose watchdog holds a guest's counter");
	expect_estimates(_metadata, FREE_COUNTERS + 1);
}

CASE(kvm, amd_rotating_sets_lose_no_event)
{
	NEEDS(is_amd(), "a host whose watchdog holds a guest's counter");
	expect_estimates(_metadata, ARRAY_SIZE(events));
}

/* Of FREE_COUNTERS rows of instructions, the host has stopped @taken, and no other is short. */
static void expect_taken(struct __test_metadata *_metadata, const struct output *got, int taken,
			 s64 least)
{
	int flagged = 0;

	for (int i = 0; i < FREE_COUNTERS; i++)
		flagged += expect_flagged_or_at_least(_metadata, got, i, least);
	EXPECT_GE(flagged, taken) TH_LOG("%s", got->out);
	if (!taken)
		EXPECT_EQ(0, flagged);
}

CASE(kvm, amd_counters_taken_from_a_session_are_flagged)
{
	struct output read;

	NEEDS(is_amd(), "a host that shares its counters with a guest");
	ASSERT_EQ(0, pmcctl("program -C 0 rc0:u rc0:u rc0:u rc0:u rc0:u").status);
	spin_on(0, LOOP);
	read = pmcctl("read");
	expect_taken(_metadata, &read, 0, LOOP);

	ASSERT_EQ(0, run("%s", host_take_counters_command(2)).status);
	spin_on(0, SPIN_LONG);
	read = pmcctl("read");
	expect_taken(_metadata, &read, 2, LOOP + SPIN_LONG);

	/* What was lost stays lost. */
	host_give_back_counters();
	spin_on(0, LOOP);
	read = pmcctl("read");
	expect_taken(_metadata, &read, 2, 2 * LOOP + SPIN_LONG);
}

CASE(kvm, amd_counters_taken_from_a_command_are_flagged)
{
	struct output got;

	NEEDS(is_amd(), "a host that shares its counters with a guest");
	setenv("TAKE", host_take_counters_command(2), 1);
	got = measure(
		"-e rc0:u,rc0:u,rc0:u,rc0:u,rc0:u sh -c './spin && eval \"$TAKE\" && ./spin'");
	EXPECT_EQ(0, got.status);
	expect_taken(_metadata, &got, 2, 2 * SPIN_LONG);
}

CASE(kvm, amd_a_session_on_the_host_leaves_the_guest_exact)
{
	NEEDS(is_amd(), "a host that shares its counters with a guest");
	ASSERT_EQ(0, host_pmcctl("program cycles instructions").status);
	EXPECT_EQ(ALONE_INSTRUCTIONS, perf_count("instructions:u", "./exact"));
	EXPECT_EQ(ALONE_INSTRUCTIONS, count_alone("instructions", "./exact"));
	EXPECT_EQ(0, host_pmcctl("release").status);
}

/* QEMU causes no L2 event, so the register that selects it shows that the host is counting. */
CASE(kvm, power8_l2_event_is_for_the_host_alone)
{
	struct output out;

	NEEDS(model_is("power8"), "POWER8");
	ASSERT_EQ(0, host_pmcctl("program 0x426084").status);
	out = on_host("cat /sys/kernel/debug/peek/cpu0/MMCRC");
	EXPECT_EQ(0x400, strtoull(out.out, NULL, 16));

	out = pmcctl("program 0x426084");
	EXPECT_EQ(1, out.status);
	EXPECT_STREQ("hypervisor-only", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), "a guest of KVM");

	out = host_pmcctl("read");
	EXPECT_STREQ("unconfirmed", status_at(&out, 0));
	EXPECT_GT(int_at(&out, "counts.0.running_ns"), 0);
}

/* KVM on POWER9 may bring back registers from when perf last ran, which must not pass for perf. */
CASE(kvm, perf_and_pmcctl_take_turns)
{
	for (int i = 0; i < 3; i++) {
		const s64 by_perf = perf_count("instructions:u", "./spin");
		const struct output got = measure("-e instructions:u ./spin");

		EXPECT_GE(by_perf, SPIN_LONG);
		EXPECT_STREQ("ok", status_at(&got, 0));
		EXPECT_GE(count_int(&got, 0, "count"), SPIN_LONG);
		EXPECT_NEAR(SPIN_LONG, count_int(&got, 0, "count"), 0.05);
	}
}

TEST_HARNESS_MAIN
