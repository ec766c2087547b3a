// SPDX-License-Identifier: GPL-2.0
/*
 * What bare metal may do and a guest may not. In a guest the refusal is the
 * pass, and it must come from the module too, not just from pmcctl.
 */
#include "fixture.h"
#include "raw.h"

SESSION_FIXTURE(access)

static void expect_refusal(struct __test_metadata *_metadata, const char *event, u64 code,
			   u64 extra, enum pmcmod_reason reason, const char *name, const char *word)
{
	const struct output out = pmcctl("program %s", event);
	const struct raw raw = raw_open();
	const struct answer answer = raw_event(&raw, PMCMOD_CMD_SESSION_NEW, code, extra);

	EXPECT_EQ(1, out.status);
	EXPECT_STREQ(name, text_at(&out, "reason"));
	EXPECT_HAS(text_at(&out, "message"), word);
	EXPECT_STRNE("", text_at(&out, "hint"));

	EXPECT_NE(0, answer.error);
	EXPECT_EQ(reason, answer.reason);
	EXPECT_HAS(answer.extack, name);
	EXPECT_NE(0, answer.bad_offset);
}

#define EXPECT_HYPERVISOR_ONLY(code, word)                                       \
	expect_refusal(_metadata, #code, code, 0, PMCMOD_REASON_HYPERVISOR_ONLY, \
		       "hypervisor-only", word)

CASE(access, knows_where_it_runs)
{
	const struct output info = pmcctl("info");

	EXPECT_EQ(is_guest(), !!strcmp("metal", text_at(&info, "env")));
	EXPECT_STRNE("", text_at(&info, "module"));
	if (getenv("LAB_PROFILE")) {
		const char *profile = getenv("LAB_PROFILE");

		EXPECT_EQ(0, strncmp(profile, text_at(&info, "model"), strcspn(profile, "-")));
		EXPECT_TRUE(json_is_true(at(&info, "emulated")));
		if (is_guest() && !ON_POWER)
			EXPECT_STREQ("kvm", text_at(&info, "env"));
	}
}

static void check_mmcrc(struct __test_metadata *_metadata, const char *event, u64 value)
{
	struct output out = pmcctl("program %s", event);

	ASSERT_EQ(0, out.status);
	out = pmcctl("status -v");
	EXPECT_EQ(value, strtoull(text_at(&out, "sessions.0.live.0.registers.MMCRC"), NULL, 16));
	for (int cpu = 0; can_see_registers() && cpu < nr_cpus(); cpu++)
		EXPECT_EQ(value, reg_get(cpu, "MMCRC"));
	out = pmcctl("read");
	EXPECT_TRUE(strstr(out.out, "\"unconfirmed\""));
	ASSERT_EQ(0, pmcctl("release").status);
	for (int cpu = 0; can_see_registers() && cpu < nr_cpus(); cpu++)
		EXPECT_EQ(0, reg_get(cpu, "MMCRC"));
}

CASE(access, power_l2_selector)
{
	NEEDS(ON_POWER && !model_is("power9"), "POWER8, or POWER10 or later");
	if (!model_is("power8")) {
		/* Here the same bit only chooses what SDAR holds. */
		EXPECT_EQ(0, pmcctl("program 0x426084").status);
		return;
	}
	if (is_guest()) {
		EXPECT_HYPERVISOR_ONLY(0x426084, "MMCRC");
		EXPECT_HYPERVISOR_ONLY(0x118080, "MMCRC");
	} else {
		check_mmcrc(_metadata, "0x426084", 0x400);
		check_mmcrc(_metadata, "0x118080", 0x4000);
	}
	/* Bit 22 alone is no sign of it. */
	EXPECT_EQ(0, pmcctl("program 0x61c042").status);
}

CASE(access, offcore_response)
{
	const char *event = model_is("bdx") ? "cpu/event=0xb7,umask=1,offcore_rsp=0x3fbfc00001/"
					    : "cpu/event=0x2a,umask=1,offcore_rsp=0x3fbfc00001/";
	const u64 code = model_is("bdx") ? 0x1b7 : 0x12a;
	struct output read;
	u64 before;

	NEEDS(model_is("bdx") || model_is("spr"), "Broadwell-EP or Sapphire Rapids");
	if (is_guest()) {
		expect_refusal(_metadata, event, code, 0x3fbfc00001, PMCMOD_REASON_NOT_EXPOSED,
			       "not-exposed", "OFFCORE_RSP");
		return;
	}
	NEEDS(can_see_registers(), "msr.ko");
	before = reg_get(0, "OFFCORE_RSP_0");
	ASSERT_EQ(0, pmcctl("program --exclusive %s LLC-stores", event).status);
	EXPECT_EQ(0x430000 | code, reg_get(0, "PERFEVTSEL0"));
	EXPECT_EQ(0x3fbfc00001, reg_get(0, "OFFCORE_RSP_0"));
	EXPECT_EQ(2, reg_get(0, "OFFCORE_RSP_1") & 0xffff);
	read = pmcctl("read");
	EXPECT_GT(int_at(&read, "counts.0.count"), 0);
	EXPECT_GT(int_at(&read, "counts.1.count"), 0);
	ASSERT_EQ(0, pmcctl("release").status);
	EXPECT_EQ(before, reg_get(0, "OFFCORE_RSP_0"));
}

/* pmcctl would make the events take turns, so this asks the module itself. */
CASE(access, a_third_offcore_value_is_refused)
{
	const struct raw raw = raw_open();

	NEEDS(model_is("bdx") && !is_guest(), "Broadwell-EP on bare metal");
	for (u64 nr_values = 2; nr_values <= 3; nr_values++) {
		struct nl_msg *msg = raw_request(&raw, PMCMOD_CMD_PLAN_CHECK, 0);
		struct nlattr *set = nla_nest_start(msg, PMCMOD_A_SET);

		for (u64 i = 0; i < 3; i++) {
			struct nlattr *event = nla_nest_start(msg, PMCMOD_A_SET_EVENT);

			nla_put_u64(msg, PMCMOD_A_EVENT_CODE, 0x1b7);
			nla_put_u64(msg, PMCMOD_A_EVENT_EXTRA, 0x3fbfc00001 + i % nr_values);
			nla_nest_end(msg, event);
		}
		nla_nest_end(msg, set);
		EXPECT_EQ(nr_values == 3 ? PMCMOD_REASON_CONFLICT : 0, raw_call(&raw, msg).reason);
	}
}

CASE(access, x86_hypervisor_bits)
{
	NEEDS(model_is("bdx") || is_amd(), "AnyThread or HostOnly");
	if (is_guest() && is_amd()) {
		EXPECT_HYPERVISOR_ONLY(0x200000000c0, "HostOnly");
	} else if (is_guest()) {
		EXPECT_HYPERVISOR_ONLY(0x203f24, "AnyThread");
	} else {
		NEEDS(can_see_registers(), "msr.ko");
		ASSERT_EQ(0,
			  pmcctl("program --exclusive %s", is_amd() ? "0x200000000c0" : "0x203f24")
				  .status);
		EXPECT_EQ(is_amd() ? 0x200004300c0 : 0x633f24, reg_get(0, "PERFEVTSEL0"));
	}
}

TEST_HARNESS_MAIN
