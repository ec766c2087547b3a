// SPDX-License-Identifier: GPL-2.0
/*
 * Under lockdown, which only ever rises: the cases run in order, and the lab's unsigned module
 * cannot be loaded again in this boot.
 */
#include <sys/mount.h>

#include "caller.h"
#include "measure.h"
#include "stress.h"

#define SECURITYFS "/sys/kernel/security"

SESSION_FIXTURE(lockdown)

static bool lock_down(const char *level)
{
	if (access(SECURITYFS "/lockdown", F_OK))
		mount("securityfs", SECURITYFS, "securityfs", 0, NULL);
	return write_text(SECURITYFS "/lockdown", level);
}

static void expect_locked_down(struct __test_metadata *_metadata, struct output out)
{
	EXPECT_NE(0, out.status);
	EXPECT_STREQ("permission", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), "locked down");
	EXPECT_HAS(text_at(&out, "hint"), "lockdown=integrity");
}

CASE(lockdown, integrity_changes_nothing)
{
	struct output out;
	u64 id;

	NEEDS(getenv("LAB_PROFILE"), "the lab, since it cannot be undone");
	ASSERT_TRUE(lock_down("integrity"));
	out = measure("-e instructions:u ./spin");
	EXPECT_GT(count_int(&out, 0, "count"), 0);
	expect_as(_metadata, roots_session(), ADMITTED);
	id = roots_session();
	ASSERT_TRUE(become(NOBODY, -1));
	expect_as(_metadata, id, REFUSED);
}

CASE(lockdown, confidentiality_lets_nothing_start)
{
	const bool watchdog = watchdog_is_on();
	const struct raw raw = raw_open();
	struct answer answer;
	u64 id, before;

	NEEDS(getenv("LAB_PROFILE"), "the lab, since it cannot be undone");
	id = roots_session();
	ASSERT_TRUE(lock_down("confidentiality"));

	/* What counts already goes on, as perf's open events do. */
	before = raw_id(&raw, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, id).first_value;
	EXPECT_GT(raw_id(&raw, PMCMOD_CMD_COUNTS_GET, NLM_F_DUMP, id).first_value, before);
	ASSERT_EQ(0, pmcctl("stop").status);
	expect_locked_down(_metadata, pmcctl("start"));
	expect_verdicts(_metadata, &raw, id, (struct verdicts){ .creation = EPERM });

	answer = raw_event(&raw, PMCMOD_CMD_SESSION_NEW, raw_instructions_code(), 0);
	EXPECT_EQ(EPERM, answer.error);
	EXPECT_EQ(PMCMOD_REASON_PERMISSION, answer.reason);
	expect_locked_down(_metadata, pmcctl("program cycles"));
	expect_locked_down(_metadata, measure("-e cycles true"));
	expect_locked_down(_metadata, pmcctl("probe"));
	EXPECT_EQ(0, sessions_alive(&raw));
	EXPECT_EQ(watchdog, watchdog_is_on());
	EXPECT_GT(perf_count("instructions:u", "./spin"), 0);
}

TEST_HARNESS_MAIN
