// SPDX-License-Identifier: GPL-2.0
/* A detached session from program to release, as a user sees it. */
#include <pmcmod/version.h>

#include "fixture.h"
#include "spin.h"

SESSION_FIXTURE(program)

static s64 count_now(void)
{
	const struct output read = pmcctl("read");

	return int_at(&read, "counts.0.count");
}

/* x86's select register of the general counter that an event of "program" was placed on */
static const char *select_of(const struct output *out, int event)
{
	static char name[32];

	snprintf(name, sizeof(name), "events.%d.counter", event);
	snprintf(name, sizeof(name), "PERFEVTSEL%s", text_at(out, name) + strlen("pmc"));
	return name;
}

CASE(program, writes_every_cpu_and_counts_on)
{
	const char *code = ON_POWER ? "0x10002" : model_is("bdx") ? "0x3f24" : "0xc0";
	const u64 value = ON_POWER ? 0x02000000 : model_is("bdx") ? 0x433f24 : 0x4300c0;
	/* An exclusive session has the same counter on both types of core. */
	struct output out = pmcctl("program --exclusive %s", code);
	const char *name = ON_POWER ? "MMCR1" : select_of(&out, 0);
	s64 before;

	ASSERT_EQ(0, out.status);
	EXPECT_STREQ("cpu", text_at(&out, "scope"));
	out = pmcctl("status -v");
	ASSERT_EQ(nr_cpus(), json_array_size(at(&out, "sessions.0.live")));
	for (int cpu = 0; cpu < nr_cpus(); cpu++) {
		char path[80];

		snprintf(path, sizeof(path), "sessions.0.live.%d.registers.%s", cpu, name);
		EXPECT_EQ(value, strtoull(text_at(&out, path), NULL, 16));
		if (can_see_registers())
			EXPECT_EQ(value, reg_get(cpu, name));
	}
	before = count_now();
	EXPECT_GT(before, 0);
	EXPECT_GT(count_now(), before);
}

CASE(program, release_and_stop_restore_the_registers)
{
	char *before, *during;

	NEEDS(can_see_registers(), "msr.ko or the lab");
	/* Its own use of the counters would differ from one look to the next. */
	watchdog_turn_off();
	before = all_registers();
	EXPECT_EQ(0, pmcctl("program cycles instructions:u %s:k", raw_instructions()).status);
	during = all_registers();
	EXPECT_STRNE(before, during);
	EXPECT_EQ(0, pmcctl("stop").status);
	EXPECT_STREQ(before, all_registers());
	EXPECT_EQ(0, pmcctl("start").status);
	EXPECT_STREQ(during, all_registers());
	EXPECT_EQ(0, pmcctl("release").status);
	EXPECT_STREQ(before, all_registers());

	if (getenv("PMCMOD_KO")) {
		EXPECT_EQ(0, pmcctl("program cycles %s", raw_instructions()).status);
		EXPECT_EQ(0, run("rmmod pmcmod").status);
		EXPECT_STREQ(before, all_registers());
	}
}

CASE(program, privilege_filters_reach_the_registers)
{
	NEEDS(can_see_registers(), "msr.ko or the lab");
	if (ON_POWER) {
		/* MMCR2 has nine bits for each PMC; a bare-metal kernel runs as hypervisor. */
		const u64 kernel1 = BIT_ULL(is_guest() ? 63 : 57), user2 = BIT_ULL(62 - 9);

		ASSERT_EQ(0, pmcctl("program r10002:u r20002:k").status);
		EXPECT_EQ(kernel1 | user2, reg_get(0, "MMCR2") & (kernel1 | user2));
		EXPECT_EQ(0, reg_get(0, "MMCR2") & BIT_ULL(62));
		/* Or a hypervisor would drop the counters at each exit. */
		EXPECT_EQ(1, reg_get(0, "pmcregs_in_use"));
	} else {
		const struct output out =
			pmcctl("program -C 0 %s", model_is("adl") || model_is("lnl")
							  ? "cpu_core/rc0/u cpu_core/rc0/k"
							  : "rc0:u rc0:k");

		ASSERT_EQ(0, out.status);
		EXPECT_EQ(0x4100c0, reg_get(0, select_of(&out, 0)));
		EXPECT_EQ(0x4200c0, reg_get(0, select_of(&out, 1)));
	}
}

CASE(program, stop_holds_and_reset_clears)
{
	struct output read;
	s64 stopped;

	ASSERT_EQ(0, pmcctl("program instructions").status);
	ASSERT_EQ(0, pmcctl("stop").status);
	stopped = count_now();
	EXPECT_GT(stopped, 0);
	EXPECT_EQ(stopped, count_now());
	ASSERT_EQ(0, pmcctl("start").status);
	ASSERT_EQ(0, pmcctl("stop").status);
	EXPECT_GT(count_now(), stopped);

	ASSERT_EQ(0, pmcctl("reset").status);
	read = pmcctl("read");
	EXPECT_STREQ("not-counted", text_at(&read, "counts.0.status"));
	EXPECT_TRUE(json_is_null(at(&read, "counts.0.count")));
}

CASE(program, sessions_are_told_apart_by_id)
{
	struct output first, second, out;

	NEEDS(nr_cpus() > 1, "two CPUs");
	first = pmcctl("program -C 0 cycles");
	ASSERT_EQ(0, first.status);
	second = pmcctl("program -C 1 instructions");
	ASSERT_EQ(0, second.status);
	EXPECT_GT(int_at(&second, "session"), int_at(&first, "session"));
	EXPECT_EQ(2, pmcctl("read").status);
	EXPECT_EQ(0, pmcctl("release %lld", int_at(&first, "session")).status);
	out = pmcctl("read %lld", int_at(&first, "session"));
	EXPECT_STREQ("not-found", text_at(&out, "reason"));
	out = pmcctl("read -A");
	EXPECT_EQ(1, int_at(&out, "counts.0.cpu"));
	EXPECT_STREQ("instructions", text_at(&out, "counts.0.event"));
}

CASE(program, bad_input_changes_nothing)
{
	const bool watchdog = watchdog_is_on();
	struct output out = pmcctl("program cycles no_such_event");

	EXPECT_STREQ("unknown-event", text_at(&out, "reason"));
	out = pmcctl("program -C 8191 cycles");
	EXPECT_HAS(text_at(&out, "message"), "CPU 8191 is not online");
	EXPECT_EQ(2, pmcctl("program -C 1- cycles").status);
	EXPECT_EQ(2, pmcctl("release first").status);
	out = pmcctl("read");
	EXPECT_STREQ("not-found", text_at(&out, "reason"));
	EXPECT_EQ(watchdog, watchdog_is_on());
}

CASE(program, watchdog_is_paused_and_restored)
{
	struct output out;

	NEEDS(watchdog_is_on(), "the NMI watchdog");
	out = pmcctl("program --exclusive --keep-watchdog cycles");
	EXPECT_STREQ("busy", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), "NMI watchdog");
	EXPECT_TRUE(watchdog_is_on());

	out = run("pmcctl program --exclusive cycles");
	EXPECT_HAS(out.err, "paused the NMI watchdog");
	pmcctl("read");
	EXPECT_FALSE(watchdog_is_on());
	out = pmcctl("release");
	EXPECT_TRUE(warns(&out, "restored the NMI watchdog"));
	EXPECT_TRUE(watchdog_is_on());

	if (!getenv("PMCMOD_KO"))
		return;
	ASSERT_EQ(0, pmcctl("program --exclusive cycles").status);
	ASSERT_EQ(0, run("rmmod pmcmod").status);
	EXPECT_FALSE(watchdog_is_on());
	out = pmcctl("explain cycles");
	EXPECT_TRUE(warns(&out, "restored the NMI watchdog"));
	EXPECT_TRUE(watchdog_is_on());
}

CASE(program, says_how_to_load_the_module)
{
	struct output out;

	NEEDS(getenv("PMCMOD_KO"), "PMCMOD_KO, to load the module again");
	EXPECT_HAS(run("pmcctl --version").out, "; pmcmod " PMCMOD_VERSION "\n");
	ASSERT_EQ(0, run("rmmod pmcmod").status);
	EXPECT_HAS(run("pmcctl --version").out, "pmcmod is not loaded");
	out = pmcctl("program cycles");
	EXPECT_EQ(1, out.status);
	EXPECT_STREQ("no-module", text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "hint"), "insmod");
	out = pmcctl("info");
	EXPECT_EQ(0, out.status);
	EXPECT_STREQ("no-module", text_at(&out, "obstacles.0.reason"));
	EXPECT_EQ(is_guest(), !!strcmp("metal", text_at(&out, "env")));
}

TEST_HARNESS_MAIN
