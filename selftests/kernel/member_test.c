// SPDX-License-Identifier: GPL-2.0
/* The tool and the library in the hands of a member of the module's group. */
#include <sys/wait.h>

#include "caller.h"
#include "exact.h"
#include "marker_checks.h"
#include "measure.h"

#define USER   1500
#define FOLDER "/tmp/pmcctl-member-test"

GROUP_FIXTURE(member)

/* The tests may lie where only root can reach them, as they do in the lab. */
static void become_user(struct __test_metadata *_metadata)
{
	ASSERT_EQ(0, run("rm -rf " FOLDER "; mkdir " FOLDER "; cp exact marked example-O2 " FOLDER
			 "; cp spin " FOLDER "/set-id; chmod 4755 " FOLDER "/set-id")
			     .status);
	ASSERT_EQ(0, chdir(FOLDER));
	ASSERT_EQ(0, chown(FOLDER, USER, USER));
	ASSERT_TRUE(become_member(USER));
}

static void leave_folder(void)
{
	run("rm -f " FOLDER "/*; rmdir " FOLDER);
}

CASE(member, processes_and_threads_get_the_known_counts_of_markers)
{
	struct output result;

	become_user(_metadata);
	result = stat_markers("-e instructions,cycles ./marked family");
	EXPECT_EQ(0, result.status);
	expect_rounds(_metadata, &result, NR_PROCESSES * NR_THREADS);
	EXPECT_EQ(ON_POWER, warns(&result, "each read is a system call"));

	run("PMCCTL_MARKER_DIR=. PMCCTL_MARKER_EVENTS=instructions ./marked rounds");
	result = pmcctl("markers .");
	expect_rounds(_metadata, &result, 1);
	EXPECT_TRUE(warns(&result, "user mode only"));
	leave_folder();
}

CASE(member, an_event_without_a_mode_counts_user_mode)
{
	struct output result;

	become_user(_metadata);
	result = measure("-e instructions -M ipc ./exact");
	EXPECT_STREQ("instructions:u", count_text(&result, 0, "event"));
	EXPECT_TRUE(warns(&result, "user mode only"));
	EXPECT_HAS(text_at(&result, "metrics.0.metric"), "ipc");
	if (!ON_POWER)
		EXPECT_NEAR(ALONE_INSTRUCTIONS, count_int(&result, 0, "count"),
			    is_emulated() ? 0 : 0.001);
	result = measure("true");
	EXPECT_EQ(0, result.status);
	EXPECT_STREQ("cycles:u", count_text(&result, 0, "event"));
	EXPECT_HAS(text_at(&result, "metrics.0.metric"), "ipc");
	result = measure("-e instructions:u true");
	EXPECT_FALSE(warns(&result, "user mode only"));
	result = run("./example-O2");
	EXPECT_HAS(result.out, "instructions: 2");
	leave_folder();
}

CASE(member, all_else_is_refused_with_its_reason)
{
	static const char *const requests[][2] = {
		{ "stat --json -e instructions:uk true", "count in the kernel" },
		{ "stat --json --all-kernel -e instructions true", "count in the kernel" },
		{ "stat --json -a -e instructions true", "whole CPUs" },
		{ "stat --json -p 1 -e instructions true", "another user's" },
		{ "stat --json --exclusive -e instructions true", "keep the counters" },
		{ "program --json instructions", "whole CPUs" },
	};

	ASSERT_TRUE(become_member(USER));
	for (size_t i = 0; i < ARRAY_SIZE(requests); i++) {
		const struct output result = run("exec pmcctl %s 2>&1", requests[i][0]);

		EXPECT_STREQ("permission", text_at(&result, "reason"));
		EXPECT_HAS(result.out, requests[i][1]);
	}
}

CASE(member, a_set_id_program_is_noted)
{
	struct output result;

	become_user(_metadata);
	result = measure("-e instructions:u sh -c './set-id; true'");
	EXPECT_STREQ("incomplete", status_at(&result, 0));
	EXPECT_TRUE(warns(&result, "set-id"));
	leave_folder();
}

TEST_HARNESS_MAIN
