// SPDX-License-Identifier: GPL-2.0
/* Counters that overflow. POWER's have 32 bits, which cycles fill in a second or a few. */
#include <time.h>

#include "fixture.h"
#include "spin.h"
#include "stress.h"

SESSION_FIXTURE(wrap)

/* Cycles in a nanosecond of the clock, with no read in between that would fold them. */
static double cycle_rate(double seconds, struct output *read)
{
	struct timespec start, now;
	double elapsed;

	pmcctl("program -C 0 r1e");
	clock_gettime(CLOCK_MONOTONIC, &start);
	do {
		/* An emulated CPU's cycles pass while it sleeps, unless KVM stops the counters. */
		if (is_emulated() && !is_kvm_guest())
			usleep(100000);
		clock_gettime(CLOCK_MONOTONIC, &now);
		elapsed = now.tv_sec - start.tv_sec + (now.tv_nsec - start.tv_nsec) / 1e9;
	} while (elapsed < seconds);
	*read = pmcctl("read");
	pmcctl("release");
	return (double)int_at(read, "counts.0.count") / int_at(read, "counts.0.running_ns");
}

CASE(wrap, fifteen_seconds_of_cycles)
{
	struct output read;
	double brief, lasting;

	NEEDS(ON_POWER, "32-bit counters");
	run_on(0);
	brief = cycle_rate(0.3, &read);
	ASSERT_LT(int_at(&read, "counts.0.count"), 1LL << 32);
	/* A guest of KVM loses cycles to its host, the more so when VM exits are emulated. */
	lasting = cycle_rate(is_kvm_guest() ? 30 : 15, &read);
	EXPECT_GT(int_at(&read, "counts.0.running_ns"), 15000000000LL);
	EXPECT_GT(int_at(&read, "counts.0.count"), 3LL << 32);
	if (is_emulated() && is_kvm_guest()) {
		/* QEMU counts a cycle a nanosecond. */
		EXPECT_LE(int_at(&read, "counts.0.count"), int_at(&read, "counts.0.enabled_ns"));
		return;
	}
	EXPECT_NEAR(brief * 1e6, lasting * 1e6, is_emulated() ? 0.01 : 0.2);
}

CASE(wrap, a_late_timer_is_flagged)
{
	struct output read;

	NEEDS(ON_POWER && can_see_registers(), "the POWER lab, to hold interrupts off");
	ASSERT_EQ(0, pmcctl("program -C 0 r1e").status);
	/* Longer than 32 bits last at 4 GHz */
	reg_set(0, "stall_ms", 1100);
	read = pmcctl("read");
	EXPECT_STREQ("may-have-wrapped", text_at(&read, "counts.0.status"));
}

static void move_near_limit(struct __test_metadata *_metadata)
{
	const u64 near_limit = BIT_ULL(48) - SPIN_LONG / 2;

	/* Intel's old address takes 32 bits, and extends their sign. */
	reg_set(0, "PMC0", is_amd() || model_is("lnl") ? near_limit : (u32)near_limit);
	ASSERT_GE(reg_get(0, "PMC0"), near_limit);
}

/* The counter is moved while the task is stopped, so none of the task's events are lost. */
CASE(wrap, a_counter_is_preset_again_before_it_wraps)
{
	const struct raw raw = raw_open();
	struct answer made, counts;
	pid_t child;

	NEEDS(!ON_POWER && can_see_registers() && is_emulated(), "the x86 lab, to write registers");
	make_watchdog_yield();
	run_on(0);
	child = fork();
	if (!child) {
		raise(SIGSTOP);
		spin(SPIN_LONG);
		_exit(0);
	}
	ASSERT_EQ(child, waitpid(child, NULL, WUNTRACED));
	made = order_place(&raw, &(struct order){ .scope = PMCMOD_SCOPE_THREAD, .pid = child });
	ASSERT_EQ(0, made.error);
	move_near_limit(_metadata);
	kill(child, SIGCONT);
	ASSERT_EQ(child, waitpid(child, NULL, 0));

	counts = session_counts(&raw, made.id);
	EXPECT_GT(reg_get(0, "PMC0"), SPIN_LONG);
	EXPECT_LT(reg_get(0, "PMC0"), BIT_ULL(47));
	EXPECT_EQ(0, counts.first_flags);
	EXPECT_NEAR(SPIN_LONG, counts.first_value, 0.0001);
}

/* AMD's perf warns of an overflow that is not its own. */
CASE(wrap, an_overflow_that_another_tool_causes_is_cleared)
{
	const struct raw raw = raw_open();
	const int cpu = 0;
	struct answer made;

	NEEDS(!ON_POWER && can_see_registers() && is_emulated() && !model_is("zen3"),
	      "the x86 lab, and a CPU with overflow bits");
	make_watchdog_yield();
	run_on(cpu);
	made = order_place(&raw, &(struct order){ .scope = PMCMOD_SCOPE_CPU, .cpu = &cpu });
	ASSERT_EQ(0, made.error);
	move_near_limit(_metadata);
	spin(SPIN_LONG);
	EXPECT_NE(0, session_counts(&raw, made.id).first_flags);
	ASSERT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id).error);
	EXPECT_EQ(0, reg_get(0, "GLOBAL_STATUS") & 1);
	EXPECT_TRUE(perf_counts_right());
}

TEST_HARNESS_MAIN
