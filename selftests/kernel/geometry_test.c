// SPDX-License-Identifier: GPL-2.0
/* Intel's PMUs of unusual shape: narrow counters, narrow writes, and ten counters at version 5. */
#include "verdicts.h"
#include "x86_lab.h"

#define SILVERMONT 0x30673

FIXTURE(narrow)
{
	char unused;
};

/* A steady clock keeps a busy host from delaying the module's timer past a narrow counter's turn. */
FIXTURE_SETUP(narrow)
{
	NEEDS(machine_is_ready() && is_intel() && fault_is("steady-clock"),
	      "an Intel machine with FAULT=steady-clock");
	watchdog_turn_off();
}

FIXTURE_TEARDOWN_PARENT(narrow)
{
	if (!fault_is("steady-clock"))
		return;
	run("pmcctl release");
	lab_trick(LAB_SIGNATURE, 0);
	lab_trick(LAB_NO_FULL_WRITES, 0);
	change_machine(LAB_COUNTER_WIDTH, 0);
	machine_clean_up();
}

static void become_silvermont(void)
{
	lab_trick(LAB_SIGNATURE, SILVERMONT);
	change_machine(LAB_COUNTER_WIDTH, 40);
}

static void expect_long_count_ok(struct __test_metadata *_metadata)
{
	struct output read;

	ASSERT_EQ(0, pmcctl("program -C 0 rc0:u,instructions:u").status);
	spin(SPIN_LONG);
	sleep(3);
	read = pmcctl("read");
	for (int row = 0; row < 2; row++) {
		EXPECT_STREQ("ok", count_text(&read, row, "status"));
		EXPECT_NEAR(SPIN_LONG * 3 / 2, count_int(&read, row, "count"), 0.333);
	}
}

/* However long after the last check the counter is zeroed. */
static void expect_zeroing_noticed(struct __test_metadata *_metadata)
{
	const struct raw raw = raw_open();

	for (int ms = 0; ms < 1000; ms += 150) {
		const struct answer made = order_place(&raw, &(struct order){});

		ASSERT_EQ(0, made.error);
		usleep(1000 * ms);
		reg_set(0, "PMC0", 0);
		EXPECT_EQ(PMCMOD_COUNT_CLOBBERED, session_counts(&raw, made.id).first_flags)
		TH_LOG("after %d ms", ms);
		ASSERT_EQ(0, raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id).error);
	}
}

CASE(narrow, forty_bits_last_through_a_long_count)
{
	become_silvermont();
	expect_long_count_ok(_metadata);
}

/* A hypervisor can offer any width, whatever the model. */
CASE(narrow, forty_bits_on_another_model)
{
	change_machine(LAB_COUNTER_WIDTH, 40);
	expect_long_count_ok(_metadata);
}

CASE(narrow, a_zeroed_forty_bit_counter_is_noticed)
{
	become_silvermont();
	expect_zeroing_noticed(_metadata);
}

CASE(narrow, without_full_width_writes)
{
	struct output out;

	change_machine(LAB_NO_FULL_WRITES, 1);
	out = measure("-e instructions:u,rc0:u ./exact");
	EXPECT_ALL_EXACT(&out, 2, ALONE_INSTRUCTIONS);
	expect_zeroing_noticed(_metadata);
}

X86_LAB_FIXTURE(wide)

CASE(wide, ten_counters_at_version_five)
{
	const char *events = repeated("cpu_core/event=0xc4/u", 10);
	struct output out;

	NEEDS(model_is("arl"), "Arrow Lake-H");
	watchdog_turn_off();
	/* A Linux that knows the CPU drives all ten, so the lab has them where the silicon does. */
	if (running_linux() >= LINUX(6, 13)) {
		out = run("perf stat -x, -e '{%s}' ./exact 2>&1 | grep -c '^%d,'", events,
			  ALONE_BRANCHES);
		EXPECT_STREQ("10\n", out.out);
	}

	out = measure("-e '{%s}' ./exact", events);
	EXPECT_ALL_EXACT(&out, 10, ALONE_BRANCHES);
	out = pmcctl("probe");
	EXPECT_STREQ("ok", check_text(&out, "pmus.0.counters", "pmc9", "status"));
	EXPECT_STREQ("", losses_in(at(&out, "pmus.0"), "counters"));
}

TEST_HARNESS_MAIN
