// SPDX-License-Identifier: GPL-2.0
/* The POWER planner against brute force over every code and PMC, with the rules stated again. */
#include "plan_test.h"

#define BITS(code, low, nr) ((code) >> (low) & (BIT_ULL(nr) - 1))
#define ON_BUS(code)	    (BITS(code, 12, 4) >= 6 && BITS(code, 12, 4) <= 9)

/* clang-format off */
static const struct family {
	const char *model;
	u32 flags;
	u64 pool[20][3]; /* each row counts the same */
} families[] = {
	{ "power8", 0, { { 0x1e }, { 0x2 }, { 0x200f4, 0x600f4 }, { 0x500fa, 0x400fa },
		{ 0x1e054, 0x4000a }, { 0x20036, 0x40036 }, { 0x18082, 0x3e05e }, { 0x10134, 0x301e2 },
		{ 0x61c042 }, { 0x42c042 }, { 0x3c042 }, { 0x534042 }, { 0x426084 }, { 0x17080 },
		{ 0x228080 }, { 0x939080 }, { 0x67200301ea }, { 0x5a00030056 }, { 0x5b0004f052 },
		{ 0x40401e0 } } },
	{ "power9", 0, { { 0x1e }, { 0x2 }, { 0x200f2, 0x300f2 }, { 0x3e054, 0x400f0 },
		{ 0x200f4, 0x600f4 }, { 0x400fa, 0x500fa }, { 0x46080 }, { 0x26080 }, { 0x36880 },
		{ 0x160a0 }, { 0x460a0 }, { 0x6080 }, { 0x1100fc }, { 0x35340401e0 }, { 0x35540101ec },
		{ 0x35340101ec }, { 0x300f0 } } },
	{ "power9", PMC_PLAN_PER_TASK, { { 0x1e, 0x600f4, 0x200f4 }, { 0x2, 0x500fa, 0x400fa },
		{ 0x46080 }, { 0x26080 }, { 0x100fc }, { 0x300f0 }, { 0x2100fc } } },
	{ "power10", 0, { { 0x1e, 0x600f4 }, { 0x2, 0x500fa }, { 0x100fc }, { 0x200fc }, { 0x14242 },
		{ 0x23e054 }, { 0x10000046080 }, { 0x26880 }, { 0x37080 }, { 0x35340401e0 },
		{ 0x353c0101ec }, { 0x34340101ec }, { 0x1340000001c040 }, { 0x2c } } },
	{ "power-generic", 0, { { 0x100f0, 0x600f4 }, { 0x100fe, 0x500fa }, { 0x200f2, 0x300f2 },
		{ 0x100fc }, { 0x200fa }, { 0x300f0 }, { 0x400f6 } } },
};

/* clang-format on */

static bool differ(u64 a, u64 b, unsigned int low, unsigned int nr)
{
	return BITS(a ^ b, low, nr);
}

static bool is_fabric(u64 code)
{
	return (code & 0xff0fe) == 0x30056 || (code & 0xff0fe) == 0x4f052;
}

static int mmcrc_field(u64 code)
{
	return BITS(code, 12, 4) <= 7 ? 0 : 1 + BITS(code, 23, 1);
}

/* Whether @a's qualifier changes what @b counts. */
static bool power8_qualifies(u64 a, u64 b)
{
	if (ON_BUS(a) || ON_BUS(b) || !BITS(a, 22, 1))
		return false;
	if (BITS(b, 22, 1))
		return differ(a, b, 20, 2);
	return (b & 0xffff) == 0xc042 && BITS(a, 21, 1);
}

static bool power8_clash(u64 a, u64 b)
{
	if (ON_BUS(a) && ON_BUS(b) && mmcrc_field(a) == mmcrc_field(b) && differ(a, b, 20, 3))
		return true;
	return power8_qualifies(a, b) || power8_qualifies(b, a) ||
	       (is_fabric(a) == is_fabric(b) && differ(a, b, 29, 21));
}

static bool clash(unsigned int version, u64 a, u64 b)
{
	if (BITS(a & b, 8, 1) && differ(a, b, 24, 5))
		return true;
	if (version == 8)
		return power8_clash(a, b);
	if (!ON_BUS(a) && !ON_BUS(b) && differ(a, b, 20, 2))
		return true;
	if (BITS(a, 29, 3) && BITS(b, 29, 3) && differ(a, b, 29, version == 9 ? 21 : 11))
		return true;
	if (version == 9)
		return ON_BUS(a) && ON_BUS(b) && differ(a, b, 0, 8);
	return differ(a, b, 9, 1) ||
	       (BITS(a, 12, 4) == 6 && BITS(b, 12, 4) == 6 && differ(a, b, 40, 5));
}

/* @on has each PMC's code, or 0. */
static bool is_legal(unsigned int version, const u64 on[7])
{
	for (int i = 1; i <= 4; i++) {
		if (version == 9 && ON_BUS(on[i]) && !ON_BUS(on[4]))
			return false;
		for (int j = 1; j < i; j++) {
			if (on[i] && on[j] && clash(version, on[i], on[j]))
				return false;
		}
	}
	return true;
}

static bool is_wired(u64 code, unsigned int pmc)
{
	return BITS(code, 16, 4) ? BITS(code, 16, 4) == pmc : pmc >= 1 && pmc <= 4;
}

static bool brute_force(unsigned int version, const u64 **rows, unsigned int nr, u64 on[7])
{
	bool found = !nr && is_legal(version, on);

	for (int i = 0; nr && i < 3 && rows[0][i]; i++) {
		for (int pmc = 1; pmc <= 6 && !found; pmc++) {
			if (on[pmc] || !is_wired(rows[0][i], pmc))
				continue;
			on[pmc] = rows[0][i];
			found = brute_force(version, rows + 1, nr - 1, on);
			on[pmc] = 0;
		}
	}
	return found;
}

static bool counts_what_was_asked(unsigned int version, const u64 **rows,
				  const struct pmc_plan *plan)
{
	const u64 mmcr1 = reg_value(plan, PMC_REG_MMCR1);
	u64 on[7] = {};

	for (unsigned int i = 0; i < plan->nr_events; i++) {
		const unsigned int pmc = plan->slots[i].counter;
		const u64 code = plan->slots[i].code;

		if (!is_wired(code, pmc) || on[pmc] ||
		    (code != rows[i][0] && code != rows[i][1] && code != rows[i][2]))
			return false;
		if (pmc <= 4 && (BITS(mmcr1, 32 - 8 * pmc, 8) != BITS(code, 0, 8) ||
				 BITS(mmcr1, 64 - 4 * pmc, 4) != BITS(code, 12, 4)))
			return false;
		on[pmc] = code;
	}
	return is_legal(version, on);
}

static unsigned int draw(const struct family *family, const u64 **rows, struct pmc_event *events)
{
	const unsigned int nr = 1 + below(4) + below(4);

	for (unsigned int i = 0; i < nr; i++) {
		do {
			rows[i] = family->pool[below(ARRAY_SIZE(family->pool))];
			events[i] = (struct pmc_event){ .code = rows[i][below(3)] };
		} while (!events[i].code);
	}
	return nr;
}

TEST(agrees_with_brute_force)
{
	srand48(2);
	for (const struct family *f = families; f < families + ARRAY_SIZE(families); f++) {
		const struct pmc_pmu pmu = pmu_named(f->model, PMCMOD_ENV_METAL, true);
		unsigned int accepted = 0;

		for (int round = 0; round < 10000; round++) {
			const u64 *rows[7], *blamed[7];
			unsigned int nr_blamed = 0, nr, i;
			struct pmc_refusal refusal;
			struct pmc_event events[7];
			struct pmc_plan plan;
			u64 on[7] = {};
			bool ok;

			nr = draw(f, rows, events);
			ok = pmc_plan(&pmu, events, nr, f->flags, &plan, &refusal);
			ASSERT_EQ(brute_force(pmu.version, rows, nr, on), ok)
			TH_LOG("%s, round %d", f->model, round);
			accepted += ok;
			if (ok) {
				ASSERT_TRUE(counts_what_was_asked(pmu.version, rows, &plan));
				continue;
			}
			ASSERT_EQ(PMCMOD_REASON_CONFLICT, refusal.reason);
			pmc_for_each_bit(i, refusal.involved)
				blamed[nr_blamed++] = rows[i];
			ASSERT_GT(nr_blamed, 0);
			/* POWER9's PMC4 rule is broken by what is missing, not by a subset. */
			if (pmu.version != 9)
				ASSERT_FALSE(brute_force(pmu.version, blamed, nr_blamed, on));
		}
		EXPECT_GT(accepted, 1000);
		EXPECT_LT(accepted, 9000);
	}
}

TEST(user_reads_are_off_unless_asked_for)
{
	const struct pmc_pmu pmu = pmu_named("power10", PMCMOD_ENV_POWERVM, true);
	const struct pmc_event cycles = { 0x600f4 };
	struct pmc_plan plan;

	ASSERT_TRUE(pmc_plan(&pmu, &cycles, 1, 0, &plan, NULL));
	EXPECT_EQ(0x40300, reg_value(&plan, PMC_REG_MMCR0));
	ASSERT_TRUE(pmc_plan(&pmu, &cycles, 1, PMC_PLAN_USER_READ, &plan, NULL));
	EXPECT_EQ(0x300, reg_value(&plan, PMC_REG_MMCR0));
}

TEST(a_selector_of_zero_claims_its_field_in_mmcrc)
{
	const struct pmc_pmu pmu = pmu_named("power8", PMCMOD_ENV_METAL, true);
	struct pmc_plan plan;

	ASSERT_TRUE(pmc_plan(&pmu, &(struct pmc_event){ 0x26084 }, 1, 0, &plan, NULL));
	EXPECT_EQ(0x700, plan.core.mask);
	EXPECT_EQ(0, plan.core.value);
	EXPECT_EQ(0, plan.slots[0].warnings);
}

TEST(compat_mode_has_architected_events_only)
{
	struct pmc_plan plan;
	struct pmc_pmu pmu;

	pmc_describe_power(0x004e1202, 8, PMCMOD_ENV_POWERVM, &pmu);
	EXPECT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, &(struct pmc_event){ 0x100fc }, 1, 0, &plan));
	EXPECT_EQ(PMCMOD_REASON_UNSUPPORTED,
		  verdict(&pmu, &(struct pmc_event){ 0x1c042 }, 1, 0, &plan));
}

#define MMCR0_C56RUN 0x100
#define MMCR0_FCP    0x20000000

/* With C56RUN, PMC5 and PMC6 count the idle loop. Without it neither does. */
TEST(power10_keeps_the_idle_loop_apart)
{
	const struct pmc_pmu pmu = pmu_named("power10", PMCMOD_ENV_METAL, true);
	/* PM_RUN_INST_CMPL, PM_CMPL_STALL which needs PMC4, all cycles, and three more */
	const struct pmc_event events[] = { { 0x400fa }, { 0x4c018 }, { 0x600f4 },
					    { 0x100f8 }, { 0x20004 }, { 0x30008 } };
	struct pmc_refusal refusal;
	struct pmc_plan plan;
	struct pmc_text text;

	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, events, 1, 0, &plan));
	EXPECT_EQ(4, plan.slots[0].counter);

	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, events, 3, 0, &plan));
	EXPECT_EQ(5, plan.slots[0].counter);
	EXPECT_EQ(0x1e, plan.slots[2].code);
	EXPECT_EQ(0, reg_value(&plan, PMC_REG_MMCR0) & MMCR0_C56RUN);

	ASSERT_FALSE(pmc_plan(&pmu, events, 6, 0, &plan, &refusal));
	pmc_refusal_text(&pmu, events, &refusal, &text);
	EXPECT_NE(NULL, strstr(text.message, "idle loop"));
	/* A task never runs the idle loop. */
	EXPECT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, events, 6, PMC_PLAN_PER_TASK, &plan));

	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, &(struct pmc_event){ 0x500fa }, 1, 0, &plan));
	EXPECT_EQ(MMCR0_C56RUN, reg_value(&plan, PMC_REG_MMCR0) & MMCR0_C56RUN);
}

TEST(a_kernel_only_set_also_freezes_user_mode_in_mmcr0)
{
	const struct pmc_pmu pmu = pmu_named("power9", PMCMOD_ENV_METAL, true);
	const struct pmc_event events[] = { { 0x2, .flags = PMCMOD_EVENT_NO_USER }, { 0x1e } };
	struct pmc_plan plan;

	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, events, 1, 0, &plan));
	EXPECT_EQ(MMCR0_FCP, reg_value(&plan, PMC_REG_MMCR0) & MMCR0_FCP);
	ASSERT_EQ(PMCMOD_REASON_NONE, verdict(&pmu, events, 2, 0, &plan));
	EXPECT_EQ(0, reg_value(&plan, PMC_REG_MMCR0) & MMCR0_FCP);
}

TEST(remedies_suit_power)
{
	const struct pmc_pmu kvm = pmu_named("power9", PMCMOD_ENV_KVM, true);
	const struct pmc_pmu powervm = pmu_named("power9", PMCMOD_ENV_POWERVM, true);
	struct pmc_pmu as_power7;

	EXPECT_NE(NULL, strstr(pmc_no_pmu_hint(&kvm), "KVM PR"));
	EXPECT_EQ(NULL, strstr(pmc_no_pmu_hint(&powervm), "information collection"));
	pmc_describe_power(0x004d0200, 7, PMCMOD_ENV_POWERVM, &as_power7);
	EXPECT_NE(NULL, strstr(pmc_no_pmu_hint(&as_power7), "compatibility mode"));
}

TEST_HARNESS_MAIN
