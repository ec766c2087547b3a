// SPDX-License-Identifier: GPL-2.0
/*
 * What pmcctl says of kernel features that the lab's kernels do not have on.
 * Each test shows it a copy of the file by which it knows them.
 */
#include <sched.h>
#include <sys/mount.h>

#include "fixture.h"

SESSION_FIXTURE(neighbours)

/* What is mounted from here on, only this test and its children see. */
static bool unshare_mounts(void)
{
	return !unshare(CLONE_NEWNS) && !mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL);
}

/* Leaves /sys/module with pmcmod's folder, and @file holding @text. */
static bool show_module_file(const char *file, const char *text)
{
	return unshare_mounts() &&
	       !run("mount -t tmpfs none /sys/module && cd /sys/module && mkdir -p pmcmod $(dirname %s) && echo %s >%s",
		    file, text, file)
			.status;
}

CASE(neighbours, a_buddy_watchdog_is_no_obstacle)
{
	NEEDS(!ON_POWER && watchdog_is_on() && is_emulated(), "the x86 lab's NMI watchdog");
	EXPECT_HAS(run("pmcctl info").out, "the NMI watchdog holds a counter");
	ASSERT_TRUE(unshare_mounts());
	ASSERT_EQ(0, run("echo '0 T watchdog_buddy_check_hardlockup' >/tmp/kallsyms").status);
	ASSERT_EQ(0, mount("/tmp/kallsyms", "/proc/kallsyms", NULL, MS_BIND, NULL));
	EXPECT_HAS(run("pmcctl info").out, "In the way    nothing");
}

CASE(neighbours, the_mediated_vpmu_is_named)
{
	static const char parameter[] = "kvm_intel/parameters/enable_mediated_pmu";

	NEEDS(!ON_POWER, "x86");
	ASSERT_TRUE(show_module_file(parameter, "N"));
	EXPECT_EQ(NULL, strstr(run("pmcctl info; pmcctl stat -e cycles true 2>&1").out, "vPMU"));
	ASSERT_TRUE(show_module_file(parameter, "Y"));
	EXPECT_HAS(run("pmcctl info").out, "mediated vPMU");
	EXPECT_HAS(run("pmcctl stat -e cycles true").err, "mediated vPMU");
}

CASE(neighbours, power_guests_are_left_out)
{
	struct output out;

	NEEDS(ON_POWER && model_is("power8") && !is_guest(), "POWER8 on bare metal");
	ASSERT_TRUE(show_module_file("kvm_hv/refcnt", "0"));
	EXPECT_EQ(NULL, strstr(run("pmcctl stat -a -e r426084 true").err, "KVM guests"));

	ASSERT_TRUE(show_module_file("kvm_hv/refcnt", "2"));
	out = run("pmcctl stat -a -e cycles true");
	EXPECT_HAS(out.err, "their work is left out");
	EXPECT_EQ(NULL, strstr(out.err, "MMCRC"));
	EXPECT_HAS(run("pmcctl stat -a -e r426084 true").err,
		   "MMCRC is shared with the KVM guests");
}

TEST_HARNESS_MAIN
