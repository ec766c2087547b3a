// SPDX-License-Identifier: GPL-2.0
/* The module's model= parameter, on a CPU that pmcmod does not know. */
#include "fixture.h"

SESSION_FIXTURE(model)

static bool is_unlisted(void)
{
	const char *profile = getenv("LAB_PROFILE");

	return profile && !strcmp(profile, "unlisted-metal");
}

CASE(model, a_named_model_lifts_the_doubt)
{
	struct output out;

	NEEDS(is_unlisted(), "the lab's unlisted CPU");
	EXPECT_HAS(run("pmcctl stat -x, -e r3f24 true").err, "unconfirmed");
	ASSERT_EQ(0, run("rmmod pmcmod && insmod \"$PMCMOD_KO\" model=adl").status);
	out = run("pmcctl stat -x, -e r3f24 true");
	EXPECT_EQ(0, out.status);
	EXPECT_EQ(NULL, strstr(out.err, "unconfirmed"));
	out = pmcctl("info");
	EXPECT_STREQ("adl", text_at(&out, "model"));
	EXPECT_EQ(0, run("rmmod pmcmod").status);
}

CASE(model, a_wrong_model_keeps_the_module_out)
{
	NEEDS(is_unlisted(), "the lab's unlisted CPU");
	ASSERT_EQ(0, run("rmmod pmcmod").status);
	EXPECT_NE(0, run("insmod \"$PMCMOD_KO\" model=z80").status);
	EXPECT_HAS(run("dmesg | tail -n 3").out, "there is no model 'z80'");
	EXPECT_NE(0, run("insmod \"$PMCMOD_KO\" model=zen4").status);
	EXPECT_HAS(run("dmesg | tail -n 3").out, "this CPU is no zen4");
}

TEST_HARNESS_MAIN
