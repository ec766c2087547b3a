// SPDX-License-Identifier: GPL-2.0
/*
 * The troubles of docs/dev/testing.md, each with the events that were reported, on the lab's
 * nearest machine. host/field_offline_test.sh has the models that were reported.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <pmcmod/version.h>

#include "fixture.h"
#include "measure.h"
#include "spin.h"
#include "totals.h"
#include "tricks.h"
#include "verdicts.h"

#define LOOP 10000000

SESSION_FIXTURE(field)

/* Reads the only session after a loop on @cpu. */
static struct output read_after(int cpu, u64 instructions)
{
	spin_on(cpu, instructions);
	return pmcctl("read");
}

static void expect_counts(struct __test_metadata *_metadata, const struct output *read, int nr,
			  s64 least)
{
	EXPECT_EQ(nr, json_array_size(at(read, "counts")));
	for (int row = 0; row < nr; row++) {
		EXPECT_STREQ("ok", count_text(read, row, "status"));
		EXPECT_GE(count_int(read, row, "count"), least);
	}
}

/* To the PMU's registers, as the emulator has seen them, whether or not they faulted */
static u64 msr_writes(void)
{
	u64 writes = 0;

#ifdef __x86_64__
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		run_on(cpu);
		writes += lab_total(LAB_PMU_MSR_WRITES);
	}
#endif
	return writes;
}

TEST(no_vpmu)
{
	struct output out;
	u64 before;

	NEEDS(profile_is("nopmu-guest") || fault_is("no-vpmu"), "the lab without a PMU");
	before = msr_writes();
	out = run("pmcctl info");
	EXPECT_HAS(out.out, "KVM exposes no PMU");
	EXPECT_HAS(out.out, "Only the host can change that");
	out = pmcctl("program cycles");
	EXPECT_EQ(1, out.status);
	EXPECT_HAS(text_at(&out, "message"), "KVM exposes no PMU");
	EXPECT_EQ(before, msr_writes());
	EXPECT_HAS(run("pmcctl list cycles").out, "cycles");
	out = pmcctl("explain cycles");
	EXPECT_STREQ(is_amd() ? "0x76" : "0x3c", text_at(&out, "events.0.code"));
}

/* The lab has no TSX for r2005101c4, so twins of the other event take its place. */
CASE(field, vm_dead_counter)
{
	struct output out;

	NEEDS(fault_is("dead-counter"), "the lab with FAULT=dead-counter");
	for (int probed = 0; probed <= 1; probed++) {
		out = pmcctl("program -C 0 r5101c4,r5101c4,r5101c4");
		EXPECT_EQ(NULL, strstr(out.out, "\"counter\": \"pmc1\""));
		out = read_after(0, LOOP);
		expect_counts(_metadata, &out, 3, 1);
		ASSERT_EQ(0, pmcctl("release").status);
		out = pmcctl("probe");
		EXPECT_STREQ("pmc1=dead ", losses_in(at(&out, "pmus.0"), "counters"));
	}
}

CASE(field, vm_starved)
{
	struct output out;

	NEEDS(fault_is("starved"), "the lab with FAULT=starved");
	run_on(0);
	lab_trick(LAB_HOST_HOLDS, LAB_ALL_COUNTERS);
	out = pmcctl("probe");
	EXPECT_GT(int_at(&out, "pmus.0.counters.0.count"), 0);
	EXPECT_STREQ("undercounting", text_at(&out, "pmus.0.counters.0.status"));
	EXPECT_HAS(text_at(&out, "pmus.0.counters.0.cause"), "host");
	ASSERT_EQ(0, pmcctl("program -C 0 instructions").status);
	out = read_after(0, 1100000000);
	lab_trick(LAB_HOST_HOLDS, lab_counters_held_at_boot());
	EXPECT_STREQ("undercounting", count_text(&out, 0, "status"));
	EXPECT_TRUE(json_is_null(at(&out, "counts.0.count")));
}

CASE(field, vm_offcore)
{
	struct output out;

	NEEDS(profile_is("bdx-guest") || profile_is("spr-guest"), "an Intel guest in the lab");
	out = pmcctl("program cpu/config=%s,config1=0x1f84000001/",
		     model_is("bdx") ? "0x5301b7" : "0x53012a");
	EXPECT_EQ(1, out.status);
	EXPECT_STREQ("not-exposed", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), "OFFCORE_RSP_0");
	EXPECT_HAS(text_at(&out, "message"), fault_is("hidden-hypervisor") ? "hypervisor" : "KVM");
	EXPECT_STREQ("", run("dmesg | grep -e 'unchecked MSR' -e 'Call Trace'").out);
	ASSERT_EQ(0, pmcctl("program -C 0 instructions,r3f24").status);
	out = read_after(0, LOOP);
	expect_counts(_metadata, &out, 2, 1);
}

/* Sapphire Rapids confines these to counters 0 to 3, as Ice Lake does. */
CASE(field, watchdog)
{
	struct output out;

	NEEDS(profile_is("spr-metal"), "the lab's spr-metal");
	ASSERT_TRUE(watchdog_is_on());
	ASSERT_EQ(0, pmcctl("program r08d1,r10d1,re124,r2124").status);
	out = read_after(0, LOOP);
	expect_counts(_metadata, &out, 4, 1);
	EXPECT_TRUE(watchdog_is_on());
	ASSERT_EQ(0, pmcctl("release").status);

	out = pmcctl("program --exclusive --keep-watchdog r08d1,r10d1,re124,r2124");
	EXPECT_STREQ("busy", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), "NMI watchdog");

	out = pmcctl("program --exclusive r08d1,r10d1,re124,r2124");
	EXPECT_TRUE(warns(&out, "paused the NMI watchdog"));
	EXPECT_STREQ("0xf", text_at(&out, "registers.GLOBAL_CTRL"));
	out = read_after(0, LOOP);
	expect_counts(_metadata, &out, 4, 1);
	ASSERT_EQ(0, pmcctl("release").status);
	EXPECT_TRUE(watchdog_is_on());
}

CASE(field, amd_encoding)
{
	NEEDS(profile_is("zen4-metal"), "the lab's zen4-metal");
	ASSERT_EQ(0, pmcctl("program --exclusive cpu/event=0x1c7/").status);
	EXPECT_EQ(0x1004300c7, reg_get(0, "PERFEVTSEL0"));
}

CASE(field, hybrid)
{
	static const char *const types[] = { "core_types.cpu_core.count",
					     "core_types.cpu_atom.count" };

	NEEDS(profile_is("adl-metal"), "the lab's adl-metal");
	for (int cpu = 0; cpu <= 1; cpu++) {
		struct output out;

		run_on(cpu);
		out = measure("-e instructions,BR_INST_RETIRED.COND ./spin");
		expect_counts(_metadata, &out, 2, SPIN_LONG / SPIN_BLOCK / 2);
		EXPECT_GE(count_int(&out, 0, types[cpu]), SPIN_LONG);
		EXPECT_GT(count_int(&out, 1, types[cpu]), 0);
		EXPECT_LE(count_int(&out, 0, types[!cpu]), 0);
	}
}

CASE(field, clobbered)
{
	const u64 theirs = 0x4300c4;
	struct output out;
	pid_t job;

	NEEDS(profile_is("spr-metal"), "the lab's spr-metal");
	watchdog_turn_off();
	job = job_start("pmcctl stat --exclusive --json -o /tmp/field.json -C 0 -e r3f24 -M ipc");
	await_session(true);
	reg_set(0, "PERFEVTSEL0", theirs);
	kill(job, SIGINT);
	EXPECT_EQ(125 << 8, job_wait(job));
	out = run("cat /tmp/field.json");
	EXPECT_STREQ("clobbered", count_text(&out, 0, "status"));
	EXPECT_TRUE(json_is_null(at(&out, "counts.0.count")));
	EXPECT_STREQ("ipc", text_at(&out, "metrics.0.metric"));
	EXPECT_TRUE(json_is_null(at(&out, "metrics.0.value")));
	EXPECT_EQ(theirs, reg_get(0, "PERFEVTSEL0"));
	reg_set(0, "PERFEVTSEL0", 0);
}

/* The same module, but for the first digit of its version */
static int load_another_release(void)
{
	const int fd = open(getenv("PMCMOD_KO"), O_RDONLY | O_CLOEXEC);
	const off_t size = lseek(fd, 0, SEEK_END);
	char *image = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0), *found;

	if (image == MAP_FAILED)
		return -1;
	while ((found = memmem(image, size, PMCMOD_VERSION, sizeof(PMCMOD_VERSION))))
		*found = 'X';
	return syscall(SYS_init_module, image, size, "");
}

CASE(field, kernel_upgrade)
{
	NEEDS(profile_is("zen4-metal"), "the lab's zen4-metal");
	ASSERT_EQ(0, run("rmmod pmcmod").status);
	EXPECT_HAS(run("pmcctl status").err,
		   "pmcctl: no-module: the pmcmod kernel module is not loaded\n");
	ASSERT_EQ(0, load_another_release());
	EXPECT_HAS(run("pmcctl status").err,
		   "pmcctl is version " PMCMOD_VERSION " but the loaded module is X");
	EXPECT_HAS(run("pmcctl --version").out, "which differs: reload it");
	EXPECT_EQ(0, run("rmmod pmcmod").status);
}

CASE(field, new_cpu)
{
	struct output out;

	NEEDS(profile_is("unlisted-metal"), "the lab's unlisted-metal");
	out = run("pmcctl info");
	EXPECT_HAS(out.out, "unknown model");
	EXPECT_HAS(out.out, "pmc0-5, fixed0-2; 48 bits");
	out = pmcctl("info");
	EXPECT_EQ(5, int_at(&out, "pmus.0.version"));
	out = measure("-e instructions:u,branches:u ./spin");
	expect_counts(_metadata, &out, 2, SPIN_LONG / SPIN_BLOCK);
	EXPECT_NEAR(SPIN_LONG, count_int(&out, 0, "count"), 0.01);
}

TEST_HARNESS_MAIN
