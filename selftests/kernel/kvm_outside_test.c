// SPDX-License-Identifier: GPL-2.0
/* A virtual machine of Linux's own KVM, as pmcctl on its AMD host sees it. */
#include "fixture.h"
#include "kvm_host.h"
#include "measure.h"
#include "spin.h"

FIXTURE(outside)
{
	char unused;
};

FIXTURE_SETUP(outside)
{
	NEEDS(has_kvm_host() && is_amd(), "a KVM guest of the lab's AMD host");
}

FIXTURE_TEARDOWN_PARENT(outside)
{
	if (has_kvm_host())
		host_clean_up();
}

/* The loop is long enough to dwarf what the host's QEMU and shell do in user mode meanwhile. */
CASE(outside, guest_and_host_are_told_apart)
{
	const s64 loop = 20 * SPIN_LONG;
	struct output got = host_pmcctl("program instructions:uG instructions:uH instructions:u");

	ASSERT_EQ(0, got.status);
	EXPECT_FALSE(warns(&got, "include the KVM guests"));
	spin(loop);
	ASSERT_EQ(0, host_pmcctl("stop").status);
	got = host_pmcctl("read");
	TH_LOG("guest %lld, host %lld, both %lld", count_int(&got, 0, "count"),
	       count_int(&got, 1, "count"), count_int(&got, 2, "count"));
	for (int row = 0; row < 3; row++)
		EXPECT_STREQ("ok", status_at(&got, row));
	EXPECT_NEAR(loop, count_int(&got, 0, "count"), 0.01);
	EXPECT_GT(count_int(&got, 1, "count"), 0);
	EXPECT_LT(count_int(&got, 1, "count"), loop / 2);
	EXPECT_NEAR(count_int(&got, 2, "count"),
		    count_int(&got, 0, "count") + count_int(&got, 1, "count"), 0.0001);
}

CASE(outside, notes_say_what_is_counted_and_who_is_harmed)
{
	struct output got = host_pmcctl("program instructions");

	EXPECT_TRUE(warns(&got, "include the KVM guests"));
	EXPECT_FALSE(warns(&got, "may read 0"));
	ASSERT_EQ(0, host_pmcctl("release").status);

	got = host_pmcctl("program --exclusive instructions");
	EXPECT_TRUE(warns(&got, "may read 0") || !strcmp(text_at(&got, "reason"), "busy"));
	EXPECT_HAS(got.out, "qemu (pid ");
}

TEST_HARNESS_MAIN
