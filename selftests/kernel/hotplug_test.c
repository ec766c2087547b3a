// SPDX-License-Identifier: GPL-2.0
/* CPUs that go away and come back. */
#include <sys/utsname.h>

#include "cgroups.h"
#include "exact.h"
#include "fixture.h"
#include "measure.h"
#include "spin.h"
#include "stress.h"

SESSION_FIXTURE(hotplug)

CASE(hotplug, offline_keeps_the_total_and_online_counts_on)
{
	struct output before, away, after;

	NEEDS(nr_cpus() > 1, "two CPUs");
	ASSERT_EQ(0, pmcctl("program instructions").status);
	spin_on(1, SPIN_LONG / 10);
	before = pmcctl("read -A");
	NEEDS(set_cpu_online(1, false), "a CPU that can go offline");
	away = pmcctl("read -A");
	EXPECT_TRUE(set_cpu_online(1, true));
	spin_on(1, SPIN_LONG / 10);
	after = pmcctl("read -A");

	EXPECT_GT(int_at(&away, "counts.0.count"), int_at(&before, "counts.0.count"));
	EXPECT_GE(int_at(&away, "counts.1.count"), int_at(&before, "counts.1.count"));
	EXPECT_GE(int_at(&after, "counts.1.count"),
		  int_at(&away, "counts.1.count") + SPIN_LONG / 10);
	EXPECT_HAS(json_dumps(at(&after, "counts.1.flags"), 0), "interrupted");
	EXPECT_EQ(NULL, strstr(json_dumps(at(&after, "counts.0.flags"), 0), "interrupted"));

	if (getenv("PMCMOD_KO")) {
		EXPECT_TRUE(set_cpu_online(1, false));
		EXPECT_EQ(0, run("rmmod pmcmod").status);
		EXPECT_TRUE(set_cpu_online(1, true));
	}
}

CASE(hotplug, a_cpu_that_was_never_seen_joins_in)
{
	struct output read;

	NEEDS(nr_cpus() > 1 && set_cpu_online(1, false), "a CPU that can go offline");
	EXPECT_EQ(0, pmcctl("program instructions").status);
	EXPECT_TRUE(set_cpu_online(1, true));
	spin_on(1, SPIN_LONG / 10);
	read = pmcctl("read -A");
	EXPECT_EQ(1, int_at(&read, "counts.1.cpu"));
	EXPECT_GE(int_at(&read, "counts.1.count"), SPIN_LONG / 10);
}

/* A CPU's last task before it goes offline is in the root cgroup. */
CASE(hotplug, a_session_can_end_while_its_cpu_is_offline)
{
	const struct raw raw = raw_open();
	struct order order = { .scope = PMCMOD_SCOPE_CGROUP, .flags = PMCMOD_SESSION_SHARED };
	struct answer staying, ending;

	NEEDS(nr_cpus() > 1 && has_cgroups(), "two CPUs and cgroup v2");
	order.cgroup = cgroup_open("");
	staying = order_place(&raw, &order);
	ending = order_place(&raw, &order);
	ASSERT_TRUE(set_cpu_online(1, false));
	EXPECT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, ending.id).error);
	ASSERT_TRUE(set_cpu_online(1, true));
	spin_on(1, SPIN_LONG / 10);
	EXPECT_GE(session_counts(&raw, staying.id).first_value, SPIN_LONG / 10);
}

/* Before Linux 5.11, tasks go on running on a CPU after its counters have been given up. */
static bool tasks_linger(void)
{
	struct utsname machine;

	return !uname(&machine) && strverscmp(machine.release, "5.11") < 0;
}

CASE(hotplug, tasks_are_counted_exactly_or_flagged)
{
	static const char toggle[] =
		"sh -c 'while :; do for on in 0 1; do echo $on >/sys/devices/system/cpu/cpu1/online; done; done'";
	pid_t toggler;

	NEEDS(!ON_POWER && nr_cpus() > 1 && set_cpu_online(1, false), "x86, and CPU hotplug");
	toggler = job_start(toggle);
	for (int i = 0; i < 4; i++) {
		const struct output got = measure("-e instructions:u ./exact family");

		TH_LOG("%s, %lld of %d", status_at(&got, 0), count_int(&got, 0, "count"),
		       FAMILY_INSTRUCTIONS);
		if (tasks_linger() && !strcmp(status_at(&got, 0), "interrupted"))
			continue;
		EXPECT_STREQ("ok", status_at(&got, 0));
		EXPECT_NEAR(FAMILY_INSTRUCTIONS, count_int(&got, 0, "count"),
			    is_emulated() ? 0 : 0.01);
	}
	job_kill(toggler);
	EXPECT_TRUE(set_cpu_online(1, true));
}

TEST_HARNESS_MAIN
