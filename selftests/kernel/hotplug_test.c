// SPDX-License-Identifier: GPL-2.0
/* CPUs that go away and come back. */
#include "cgroups.h"
#include "fixture.h"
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

TEST_HARNESS_MAIN
