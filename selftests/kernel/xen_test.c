// SPDX-License-Identifier: GPL-2.0
/* Xen's guests count where perf does, and what Xen forbids is refused without harm. */
#include "x86_lab.h"

#define SELECT_ENABLE BIT_ULL(22)

FIXTURE(xen)
{
	char unused;
};

FIXTURE_SETUP(xen)
{
	NEEDS(machine_is_ready() && !ON_POWER && is_emulated() && is_guest(),
	      "a guest in the x86 lab");
	run_on(0);
}

static u32 select_msr(int counter)
{
	return is_amd() ? 0xc0010200 + 2 * counter : 0x186U + counter;
}

/* Xen lets no select register go back to zero, so that is left until KVM is back. */
FIXTURE_TEARDOWN_PARENT(xen)
{
	x86_lab_clean_up();
	change_machine(LAB_HYPERVISOR, LAB_KVM);
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		for (int i = 0; i < general_counters(); i++)
			msr_set(cpu, select_msr(i), 0);
	}
}

static void expect_nothing_left_on(struct __test_metadata *_metadata)
{
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		for (int i = 0; i < general_counters(); i++)
			EXPECT_EQ(0, msr_get(cpu, select_msr(i)) & SELECT_ENABLE);
	}
}

static void expect_instructions_count(struct __test_metadata *_metadata)
{
	const struct output out = measure("-e instructions:u,rc0:u,rc0:u ./exact");

	EXPECT_ALL_EXACT(&out, 3, ALONE_INSTRUCTIONS);
	expect_nothing_left_on(_metadata);
}

/* On AMD, every select register reads back with GuestOnly, and keeps it for the next load. */
CASE(xen, an_hvm_guest_counts)
{
	for (int load = 0; load < 2; load++) {
		change_machine(LAB_HYPERVISOR, LAB_XEN);
		EXPECT_HAS(run("pmcctl info").out, "Xen");
		expect_instructions_count(_metadata);
	}
}

CASE(xen, vpmu_ipc_counts_instructions_alone)
{
	struct output out;

	NEEDS(is_intel(), "Intel");
	change_machine(LAB_HYPERVISOR, LAB_XEN_IPC);
	expect_instructions_count(_metadata);
	out = pmcctl("program rc0,branches");
	EXPECT_STREQ("not-exposed", text_at(&out, "reason"));
	expect_nothing_left_on(_metadata);
	expect_instructions_count(_metadata);
}

CASE(xen, vpmu_arch_counts_the_architectural_events)
{
	struct output out;

	NEEDS(is_intel(), "Intel");
	change_machine(LAB_HYPERVISOR, LAB_XEN_ARCH);
	out = measure("-e branches:u,rc4:u ./exact");
	EXPECT_ALL_EXACT(&out, 2, ALONE_BRANCHES);
	out = pmcctl("program r3f24");
	EXPECT_STREQ("not-exposed", text_at(&out, "reason"));
	expect_nothing_left_on(_metadata);
}

/* As in a PV guest. An unhandled fault would take the machine down, and the run with it. */
CASE(xen, rdpmc_faults_from_the_start)
{
	struct output out;

	trick_everywhere(LAB_FAULT_RDPMC, 1);
	out = measure("-e instructions:u ./exact");
	if (!strcmp(count_text(&out, 0, "status"), "ok"))
		EXPECT_EQ(ALONE_INSTRUCTIONS, count_int(&out, 0, "count"));
	expect_nothing_left_on(_metadata);
	trick_everywhere(LAB_FAULT_RDPMC, 0);
	expect_instructions_count(_metadata);
}

/* As after a migration to a host with fewer counters. */
CASE(xen, rdpmc_faults_during_a_session)
{
	struct output read;

	ASSERT_EQ(0, pmcctl("program -C 0 instructions:u").status);
	trick_everywhere(LAB_FAULT_RDPMC, 1);
	spin(SPIN_LONG);
	read = pmcctl("read");
	ASSERT_STRNE("", count_text(&read, 0, "status"));
	if (!strcmp(count_text(&read, 0, "status"), "ok"))
		EXPECT_NEAR(SPIN_LONG, count_int(&read, 0, "count"), 0.5);
	ASSERT_EQ(0, pmcctl("release").status);
	expect_nothing_left_on(_metadata);
}

TEST_HARNESS_MAIN
