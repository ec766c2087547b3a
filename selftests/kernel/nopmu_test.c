// SPDX-License-Identifier: GPL-2.0
/* A guest that was given no PMU must say so, and never count zeros. */
#include "fixture.h"
#include "raw.h"

TEST(refuses_to_count)
{
	const struct raw raw = raw_open();
	struct output out = pmcctl("info");
	const bool known =
		!strcmp(getenv("LAB_PROFILE") ?: "", "nopmu-guest") || fault_is("no-vpmu");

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

TEST_HARNESS_MAIN
