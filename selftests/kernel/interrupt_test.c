// SPDX-License-Identifier: GPL-2.0
/* A session that counts raises no interrupt, and is not upset by someone else's. */
#include "fixture.h"
#include "spin.h"
#include "stress.h"

#define NR_NMIS 4

SESSION_FIXTURE(interrupt)

static bool interrupts_are_armed(void)
{
	/* MMCR0's PMXE, EBE, PMC1CE and PMCjCE */
	if (ON_POWER)
		return reg_get(0, "MMCR0") &
		       (BIT_ULL(26) | BIT_ULL(20) | BIT_ULL(15) | BIT_ULL(14));
	if (is_intel() && (reg_get(0, "FIXED_CTR_CTRL") & 0x8888))
		return true;
	for (char name[] = "PERFEVTSEL0"; name[10] < '4'; name[10]++) {
		const u64 select = reg_get(0, name);

		if ((select & BIT_ULL(22)) && (select & BIT_ULL(20)))
			return true;
	}
	return false;
}

CASE(interrupt, no_accepted_code_arms_an_interrupt)
{
	const struct raw raw = raw_open();
	unsigned int accepted = 0;

	NEEDS(can_see_registers(), "a view of the registers");
	make_watchdog_yield();
	dice_seed(0);
	for (unsigned int tries = 0; tries < 1000 && accepted < 8; tries++) {
		struct nl_msg *msg = raw_request(&raw, PMCMOD_CMD_SESSION_NEW, 0);
		struct answer made;

		raw_put_set(msg, raw_instructions_code() | BIT_ULL(dice(64)) | BIT_ULL(dice(32)), 0,
			    1);
		nla_put_u32(msg, PMCMOD_A_FLAGS, PMCMOD_SESSION_NO_TRIAL);
		made = raw_call(&raw, msg);
		if (made.error)
			continue;
		accepted++;
		EXPECT_FALSE(interrupts_are_armed());
		raw_id(&raw, PMCMOD_CMD_SESSION_DEL, 0, made.id);
	}
	EXPECT_EQ(8, accepted);
}

CASE(interrupt, stray_nmis_change_no_count)
{
	const struct raw raw = raw_open();
	struct answer made, counts;
	char *registers;
	long nmis;

	NEEDS(!ON_POWER && getenv("LAB_PROFILE"), "the x86 lab, to raise NMIs");
	make_watchdog_yield();
	run_on(0);
	nmis = unclaimed_nmis();
	made = order_place(&raw, &(struct order){ .scope = PMCMOD_SCOPE_THREAD, .pid = getpid() });
	ASSERT_EQ(0, made.error);
	registers = all_registers();

	raise_foreign_nmis(NR_NMIS, SPIN_LONG / NR_NMIS);
	counts = session_counts(&raw, made.id);

	EXPECT_EQ(nmis + NR_NMIS, unclaimed_nmis());
	EXPECT_STREQ(registers, all_registers());
	EXPECT_EQ(0, counts.first_flags);
	EXPECT_NEAR(SPIN_LONG, counts.first_value, 0.005);
}

TEST_HARNESS_MAIN
