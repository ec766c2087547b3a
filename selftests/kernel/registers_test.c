// SPDX-License-Identifier: GPL-2.0
/* No request chooses a register. On x86, the kernel's own trace of MSR writes is the witness. */
#include <fcntl.h>
#include <sys/stat.h>

#include "fixture.h"
#include "raw.h"

#define INSTANCE "/sys/kernel/tracing/instances/pmcmod"
#define WRITES	 INSTANCE "/events/msr/write_msr/"

#define RANGE(first, last) "(msr >= " #first " && msr <= " #last ")"
/* From the vendors' manuals */
#define SELECTS	   RANGE(0x186, 0x18d) "||" RANGE(0x1900, 0x19ff) "||" RANGE(0xc0010200, 0xc001020b)
#define COUNTERS   RANGE(0xc1, 0xc8) "||" RANGE(0x4c1, 0x4c8) "||" RANGE(0x309, 0x30f)
#define CONTROLS   "msr == 0x38d ||" RANGE(0x38f, 0x390) "||" RANGE(0xc0000301, 0xc0000302)
#define COMPANIONS RANGE(0x1a6, 0x1a7) "||" RANGE(0x3e0, 0x3e3) "|| msr == 0x3f7"
#define PMU_MSRS   SELECTS "||" COUNTERS "||" CONTROLS "||" COMPANIONS
/* What the kernel writes as it runs: speculation controls, the timer, the APIC and segment bases */
#define APIC	    RANGE(0x800, 0x8ff) "|| msr == 0x6e0"
#define KERNEL_MSRS RANGE(0x48, 0x49) "||" APIC "||" RANGE(0xc0000100, 0xc0000102)

/* IA32_DS_AREA, which only perf uses, and which QEMU ignores */
#define DS_AREA 0x600

SESSION_FIXTURE(registers)

/* Returns whether it was accepted. */
static bool try_event(const struct raw *raw, u64 code, u64 extra, u64 counters)
{
	struct nl_msg *msg = raw_request(raw, PMCMOD_CMD_SESSION_NEW, 0);
	struct nlattr *set = nla_nest_start(msg, PMCMOD_A_SET);
	struct nlattr *event = nla_nest_start(msg, PMCMOD_A_SET_EVENT);
	struct answer answer;

	nla_put_u64(msg, PMCMOD_A_EVENT_CODE, code);
	nla_put_u64(msg, PMCMOD_A_EVENT_EXTRA, extra);
	nla_put_u64(msg, PMCMOD_A_EVENT_COUNTERS, counters);
	nla_nest_end(msg, event);
	nla_nest_end(msg, set);
	nla_put_u32(msg, PMCMOD_A_CPU, 0);
	nla_put_u32(msg, PMCMOD_A_FLAGS, PMCMOD_SESSION_NO_TRIAL);
	answer = raw_call(raw, msg);
	return !answer.error && !raw_id(raw, PMCMOD_CMD_SESSION_DEL, 0, answer.id).error;
}

/* Puts @value in each field of each kind of event, and returns how many were accepted. */
static unsigned int try_value(const struct raw *raw, u64 value)
{
	/* Plain, offcore on two generations, front-end, and load latency */
	static const u64 codes[] = { 0xc0, 0x1b7, 0x12a, 0x1c6, 0x1cd };
	unsigned int accepted = try_event(raw, value, 0, 0) + try_event(raw, 0xc0 | value, 0, 0) +
				try_event(raw, 0xc0, 0, value);

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		accepted += try_event(raw, codes[i], value, 0);
	return accepted;
}

static char *traced_writes(void)
{
	return run("grep write_msr " INSTANCE "/trace | head").out;
}

CASE(registers, only_the_pmus_are_written)
{
	/* DS_AREA, MISC_ENABLE, DEBUGCTL, PEBS_ENABLE, EFER and LSTAR */
	static const u64 addresses[] = { DS_AREA, 0x1a0, 0x1d9, 0x3f1, 0xc0000080, 0xc0000082 };
	const struct raw raw = raw_open();
	unsigned int accepted = 0;
	const u64 zero = 0;
	char *before;

	NEEDS(!ON_POWER && getenv("LAB_PROFILE"), "the x86 lab");
	NEEDS(!mkdir(INSTANCE, 0700), "tracefs");
	watchdog_turn_off();
	before = all_registers();
	EXPECT_TRUE(write_text(WRITES "filter", "!(" PMU_MSRS "||" KERNEL_MSRS ")"));
	EXPECT_TRUE(write_text(WRITES "enable", "1"));

	for (unsigned int bit = 0; bit < 64; bit++)
		accepted += try_value(&raw, BIT_ULL(bit));
	for (size_t i = 0; i < ARRAY_SIZE(addresses); i++)
		accepted += try_value(&raw, addresses[i]) + try_value(&raw, addresses[i] << 32);
	EXPECT_GT(accepted, 40);
	EXPECT_STREQ("", traced_writes());
	EXPECT_STREQ(before, all_registers());

	/* The witness does see a stray write, and the module's writes too. */
	EXPECT_GT(pwrite(open("/dev/cpu/0/msr", O_WRONLY), &zero, sizeof(zero), DS_AREA), 0);
	EXPECT_HAS(traced_writes(), "write_msr: 600,");
	EXPECT_TRUE(write_text(WRITES "filter", "val == 0x4300c4"));
	EXPECT_TRUE(try_event(&raw, 0xc4, 0, 0));
	EXPECT_HAS(traced_writes(), "value 4300c4");
	EXPECT_EQ(0, rmdir(INSTANCE));
}

/* Replies name registers, so a client might send one back. */
CASE(registers, no_request_holds_one)
{
	const struct raw raw = raw_open();
	struct answer answer;

	for (int cmd = PMCMOD_CMD_PLAN_CHECK; cmd <= PMCMOD_CMD_SESSION_NEW; cmd++) {
		for (int in_set = 0; in_set <= 1; in_set++) {
			struct nl_msg *msg = raw_request(&raw, cmd, 0);
			struct nlattr *set = nla_nest_start(msg, PMCMOD_A_SET);
			struct nlattr *nest = nla_nest_start(msg, PMCMOD_A_SET_EVENT);

			nla_put_u64(msg, PMCMOD_A_EVENT_CODE, raw_instructions_code());
			nla_nest_end(msg, nest);
			if (!in_set)
				nla_nest_end(msg, set);
			nest = nla_nest_start(msg, in_set ? PMCMOD_A_SET_REG : PMCMOD_A_REG);
			nla_put_string(msg, PMCMOD_A_REG_NAME, ON_POWER ? "MMCR0" : "PERFEVTSEL0");
			nla_put_u64(msg, PMCMOD_A_REG_VALUE, 0x5300c0);
			nla_nest_end(msg, nest);
			if (in_set)
				nla_nest_end(msg, set);
			answer = raw_call(&raw, msg);
			EXPECT_EQ(EINVAL, answer.error);
			/* The kernel's word depends on whether any higher number is known. */
			EXPECT_TRUE(strstr(answer.extack, "Unknown attribute") ||
				    strstr(answer.extack, "Unsupported attribute"));
		}
	}
}

TEST_HARNESS_MAIN
