// SPDX-License-Identifier: GPL-2.0
/* A guest that was given no PMU must say so, and never count zeros. */
#include "fixture.h"
#include "raw.h"

static bool lab_hides_the_pmu(void)
{
	return profile_is("nopmu-guest") || fault_is("no-vpmu");
}

TEST(refuses_to_count)
{
	const struct raw raw = raw_open();
	struct output out = pmcctl("info");
	const bool known = lab_hides_the_pmu();

	NEEDS(known || (raw.family >= 0 && !at(&out, "pmus.0.counters.0")), "pmcmod and no PMU");
	EXPECT_EQ(0, out.status);
	EXPECT_STREQ("not-exposed", text_at(&out, "obstacles.0.reason"));

	out = pmcctl("program cycles");
	EXPECT_EQ(1, out.status);
	EXPECT_STREQ("not-exposed", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), "no PMU");
	EXPECT_STRNE("", text_at(&out, "hint"));
	EXPECT_EQ(PMCMOD_REASON_NOT_EXPOSED,
		  raw_event(&raw, PMCMOD_CMD_SESSION_NEW, 0xc0, 0).reason);

	EXPECT_EQ(1, pmcctl("read").status);
	EXPECT_EQ(0, pmcctl("explain cycles").status);
	EXPECT_EQ(0, pmcctl("list").status);
}

/* AMD's CPUID claims four counters whatever the hypervisor gives. */
TEST(is_told_so_without_the_module)
{
	static const char *const counting[] = { "program cycles", "stat -e cycles true" };
	struct output out;

	NEEDS(lab_hides_the_pmu(), "a lab machine without a PMU, to unload the module");
	ASSERT_EQ(0, run("rmmod pmcmod").status);
	out = pmcctl("info");
	EXPECT_EQ(0, json_array_size(at(&out, "pmus.0.counters")));
	EXPECT_EQ(1, json_array_size(at(&out, "obstacles")));
	EXPECT_HAS(text_at(&out, "obstacles.0.message"), "no PMU");

	out = pmcctl("probe");
	EXPECT_EQ(0, int_at(&out, "pmus.0.events.usable"));
	EXPECT_FALSE(warns(&out, "Load it"));

	for (size_t i = 0; i < ARRAY_SIZE(counting); i++) {
		out = run("pmcctl %s", counting[i]);
		EXPECT_NE(0, out.status);
		EXPECT_HAS(out.err, "not-exposed: KVM exposes no PMU");
		EXPECT_EQ(NULL, strstr(out.err, "Load it"));
	}
	EXPECT_EQ(0, run("insmod \"$PMCMOD_KO\"").status);
}

TEST_HARNESS_MAIN
