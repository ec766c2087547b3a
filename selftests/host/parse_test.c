// SPDX-License-Identifier: GPL-2.0
/* Every spelling gives the value that the tool it comes from would program. */
#include <ctype.h>

#include "kselftest_harness.h"
#include "parse_check.h"

#define POWER_USER (PMCMOD_EVENT_NO_KERNEL | PMCMOD_EVENT_NO_HYPERVISOR)

static const struct accepted {
	const char *model;
	const char *text;
	u64 code;
	u64 extra;
	u32 flags;
	u64 counters;	  /* 0: not checked */
	const char *note; /* part of one; NULL: there may be none */
	bool as_typed;	  /* one of perf's capitals gives it another meaning in another case */
} accepted[] = {
/* clang-format off */
#define ROW(m, t, ...) { .model = m, .text = t, .code = __VA_ARGS__ }
	ROW("bdx", "0x3f24", 0x3f24, .counters = 0xf),
	ROW("bdx", " r3f24:u ", 0x3f24, .flags = USER_ONLY),
	ROW("bdx", "cpu/r0x3f24/", 0x3f24),
	ROW("bdx", "cpu/event=0x0e,umask=1,cmask=1,inv/", 0x180010e),
	ROW("bdx", "cpu/event=0x3c,edge,any,cmask=10/k", 0xa24003c, .flags = KERNEL_ONLY),
	ROW("bdx", "cpu/cmask=2,uops_issued.any/", 0x200010e),
	ROW("bdx", "uops_issued.any/cmask=2/", 0x200010e),
	ROW("bdx", "cpu/event=0x3c,in_tx=1,in_tx_cp=1/", 0x30000003c),
	ROW("bdx", "cpu/event=0x3c,period=2000003/", 0x3c, .note = "period= is ignored"),
	ROW("bdx", "cpu/config=0x1b7,config1=0x10001/", 0x1b7, .extra = 0x10001),
	ROW("bdx", "l2_rqsts.miss", 0x3f24),
	ROW("bdx", "cpu-cycles:uk", 0x3c),
	ROW("bdx", "bdw_ep::L2_RQSTS:MISS:u", 0x3f24, .flags = USER_ONLY),
	ROW("bdx", "bdw_ep::L2_RQSTS.MISS.k=0", 0x3f24, .flags = USER_ONLY),
	ROW("bdx", "L2_RQSTS:u:MISS", 0x3f24, .flags = USER_ONLY),
	ROW("bdx", "L2_RQSTS:DEMAND_DATA_RD_MISS:RFO_MISS", 0x2324),
	ROW("bdx", "UOPS_ISSUED:ANY:c=1:i=1", 0x180010e),
	ROW("bdx", "UOPS_RETIRED", 0x1c2, .note = "default unit mask"),
	ROW("bdx", "UOPS_RETIRED:k:RETIRE_SLOTS", 0x2c2, .flags = KERNEL_ONLY),
	ROW("zen3", "amd64_fam19h_zen3::RETIRED_OPS", 0xc1),
	ROW("bdx", "UNHALTED_CORE_CYCLES", 0x3c),
	ROW("bdx", "OFFCORE_RESPONSE_1:DMND_DATA_RD:ANY_RESPONSE", 0x1bb, .extra = 0x10001),
	ROW("bdx", "0x533f24", 0x3f24),
	ROW("bdx", "UOPS_ISSUED.ANY:c1:i1", 0x180010e),
	ROW("bdx", "UOPS_ISSUED.ANY:c1:e1:SUP", 0x104010e, .flags = KERNEL_ONLY),
	ROW("bdx", "UOPS_DISPATCHED_PORT.PORT_0:u0x80", 0x80a1),
	ROW("bdx", "l2_rqsts:0x3f:0:1", 0x3f24, .flags = USER_ONLY),
	ROW("bdx", "l2_rqsts:miss:1:0", 0x3f24, .flags = KERNEL_ONLY),
	ROW("bdx", "l2_rqsts:0x3f", 0x3f24),
	ROW("bdx", "l2_rqsts:100000:0x3f:0:1", 0x3f24, .flags = USER_ONLY, .note = "period"),
	ROW("bdx", "l2_rqsts:100000:miss:0:1", 0x3f24, .flags = USER_ONLY, .note = "period"),
	ROW("bdx", "L2_RQSTS_MISS:PMC0", 0x3f24, .flags = USER_ONLY, .counters = 1, .note = "LIKWID"),
	ROW("bdx", "UOPS_ISSUED_ANY:PMC1:KERNEL:EDGEDETECT:THRESHOLD=0x2:INVERT", 0x284010e,
	    .counters = 2),
	ROW("bdx", "CPU_CLK_UNHALTED_CORE:FIXC1:KERNEL", 0x3c, .counters = PMC_FIXED(1)),
	ROW("bdx", "OFFCORE_RESPONSE_0_OPTIONS:PMC0:MATCH0=0x7001:MATCH1=0x1", 0x1b7,
	    .extra = 0x10001, .flags = USER_ONLY, .counters = 1, .note = "LIKWID"),
	ROW("bdx", "0E.01.CMSK=1.INV label", 0x180010e, .flags = USER_ONLY, .note = "nanoBench"),
	ROW("bdx", "C2.01.CMSK=10.EDG.AnyT.CTR=2:uk", 0xa2401c2, .counters = 4),
	ROW("bdx", "B7.01.MSR_RSP0=0x10001.TakenAlone", 0x1b7, .extra = 0x10001,
	    .flags = USER_ONLY, .note = "nanoBench"),
	ROW("bdx", "core/config=0x4300c5,name=X", 0xc5),
	ROW("bdx", "cpu/l2_rqsts.miss,counter=pmc2/", 0x3f24, .counters = 4),
	ROW("bdx", "cpu/cycles,counter=fixed1/", 0x3c, .counters = PMC_FIXED(1)),

	/* Two readings */
	ROW("bdx", "0x5101c4", 0x1c4, .flags = USER_ONLY, .note = "register value"),
	ROW("bdx", "core/config=0x4200c5", 0xc5, .flags = KERNEL_ONLY, .note = "register value"),
	ROW("bdx", "r5101c4", 0x1c4, .note = "as perf reads it"),
	ROW("bdx", "UOPS_ISSUED:ANY:e:c=1", 0x104010e, .note = "read as libpfm4's edge"),
	ROW("bdx", "uops_issued.any:e", 0x10e, .note = "read as perf's exclusive"),
	ROW("zen3", "ex_ret_instr:H", 0x200000000c0, .as_typed = true),
	ROW("zen3", "ex_ret_instr:ukH", 0x200000000c0, .as_typed = true),
	ROW("zen3", "ex_ret_instr:h", 0x200000000c0, .note = "host only", .as_typed = true),
	ROW("bdx", "r3c:uH", 0x3c, .flags = USER_ONLY, .note = ":H, host only, is ignored", .as_typed = true),
	ROW("bdx", "UOPS_ISSUED:ANY:C=1:I", 0x180010e),
	ROW("bdx", "UOPS_ISSUED.ANY:C1:I", 0x180010e, .note = "invert"),
	ROW("power9", "r300f0:H", 0x300f0, .note = "hypervisor mode is :h", .as_typed = true),
	ROW("power9", "cpu/event=0x300f0/uH", 0x300f0, .flags = POWER_USER, .note = "host only", .as_typed = true),
	ROW("power9", "R300F0:KH", 0x300f0, .flags = KERNEL_ONLY),
	ROW("zen3", "ex_ret_instr:Gu", 0x100000000c0, .flags = USER_ONLY),

	/* A raw code takes its counters from the catalog, but never a fixed one. */
	ROW("bdx", "r148", 0x148, .counters = 4),
	ROW("bdx", "r3c", 0x3c, .counters = 0xf),
	ROW("bdx", "rc0", 0xc0, .counters = 0xf),

	/* Bits that are for the planner to refuse */
	ROW("bdx", "0x203f24", 0x203f24),
	ROW("bdx", "0x83f24", 0x83f24),
	ROW("power8", "0x426084", 0x426084),

	/* Not listed */
	ROW("bdx", "r77ee", 0x77ee, .note = "does not list"),
	ROW("bdx", "r2a4", 0x2a4, .note = "TOPDOWN.BACKEND_BOUND_SLOTS"),
	ROW("zen4", "r1c7", 0x1c7, .note = "r1000000c7"),

	ROW("skl", "FRONTEND_RETIRED.L1I_MISS", 0x1c6, .extra = 0x12),
	ROW("skl", "cpu/event=0xc6,umask=1,frontend=0x12/", 0x1c6, .extra = 0x12),
	ROW("skl", "cpu/config=0x5301b7,config1=0x1f84000001/", 0x1b7, .extra = 0x1f84000001,
	    .note = "has the companion value"),
	ROW("skl", "C6.01.TakenAlone FRONTEND_RETIRED.L1I_MISS", 0x1c6, .extra = 0x12,
	    .flags = USER_ONLY, .note = "taken from that name"),
	ROW("spr", "LLC-load-misses", 0x12a, .extra = 0x3fbfc00001),
	ROW("spr", "cpu/r12a,config1=0x10001/", 0x12a, .extra = 0x10001),
	ROW("spr", "OCR:DEMAND_DATA_RD_L3_MISS", 0x12a, .extra = 0x3fbfc00001),
	ROW("adl", "cpu_atom/event=0xc4,umask=0x7e/", 0x7ec4),
	ROW("adl", "cpu_core/BR_INST_RETIRED.COND/", 0x11c4),
	ROW("adl", "adl_grt::BR_INST_RETIRED:COND", 0x7ec4),
	ROW("lnl", "cpu_core/event=0xc4,umask=0x100/", 0x100000000c4),
	ROW("zen3", "r20000038f", 0x20000038f),
	ROW("zen4", "cpu/event=0x1c7/", 0x1000000c7),
	ROW("zen3", "28F.03:uk", 0x20000038f),

	ROW("power9", "PM_ST_MISS_L1", 0x300f0),
	ROW("power9", "r300f0:u", 0x300f0, .flags = POWER_USER),
	ROW("power9", "r300f0:kh", 0x300f0, .flags = KERNEL_ONLY),
	ROW("power9", "cpu/pmc=3,pmcxsel=0xf0/", 0x300f0),
	ROW("power9", "cpu/event=0x300f0,counter=3/", 0x300f0, .counters = 1 << 3),
	ROW("power9", "PM_ST_MISS_L1:PMC2:KERNEL", 0x300f0, .flags = PMCMOD_EVENT_NO_HYPERVISOR,
	    .counters = 1 << 3, .note = "as LIKWID numbers"),
	ROW("power8", "PM_BR_CMPL_GRP12", 0x40060),
	ROW("power8", "PM_BR_CMPL:0:0:1", 0x40060, .flags = POWER_USER),
	ROW("power8", "PM_BR_CMPL:10000", 0x40060, .note = "period"),
	ROW("power10", "cpu/event=0x300f0,thresh_cmp=1000/", 0x300f0, .extra = 1000),
	/* clang-format on */
};

static void check_accepted(struct __test_metadata *_metadata, const struct accepted *row,
			   const char *text)
{
	const struct pmc_event *hw;
	struct parsed p;

	parsed_init(&p, row->model, 0);
	if (parsed_add(&p, text)) {
		EXPECT_STREQ("", p.err.message);
		parsed_free(&p);
		return;
	}
	ASSERT_EQ(1, p.list.nr) TH_LOG("%s", text);
	hw = &p.list.events[0].hw;
	EXPECT_EQ(row->code, hw->code) TH_LOG("%s", text);
	EXPECT_EQ(row->extra, hw->extra) TH_LOG("%s", text);
	EXPECT_EQ(row->flags, hw->flags) TH_LOG("%s", text);
	EXPECT_EQ(row->counters ?: hw->counters, hw->counters) TH_LOG("%s", text);
	EXPECT_TRUE(row->note ? parsed_has_note(&p, row->note) : !p.notes.nr)
	TH_LOG("%s: %s", text, p.notes.nr ? p.notes.lines[0] : "no note");
	parsed_free(&p);
}

TEST(spellings_in_any_case)
{
	for (const struct accepted *row = accepted; row < accepted + ARRAY_SIZE(accepted); row++) {
		char upper[128] = "", lower[128] = "";

		for (size_t i = 0; row->text[i]; i++) {
			upper[i] = (char)toupper(row->text[i]);
			lower[i] = (char)tolower(row->text[i]);
		}
		check_accepted(_metadata, row, row->text);
		if (row->as_typed)
			continue;
		check_accepted(_metadata, row, upper);
		check_accepted(_metadata, row, lower);
	}
}

static const struct refused {
	const char *model;
	const char *text;
	enum pmcmod_reason reason;
	const char *part;
} refused[] = {
#define INVALID	    PMCMOD_REASON_INVALID
#define UNKNOWN	    PMCMOD_REASON_UNKNOWN_EVENT
#define UNSUPPORTED PMCMOD_REASON_UNSUPPORTED
	{ "bdx", "r243f", INVALID, "0x3f24 is L2_RQSTS.MISS" },
	{ "bdx", "r24ff", INVALID, "rff24" },
	{ "bdx", "3F.24", INVALID, "r3f24" },
	{ "spr", "r12a", INVALID, "OCR.DEMAND_" },
	{ "spr", "r12b", INVALID, "companion" },
	{ "skl", "r01c6", INVALID, "frontend=" },
	{ "skl", "C6.01.TakenAlone my label", INVALID, "companion" },
	{ "bdx", "L2_RQSTS.MSIS:u", UNKNOWN, "Did you mean L2_RQSTS.MISS?" },
	{ "bdx", "cycels:k", UNKNOWN, "Did you mean cycles?" },
	{ "gnr", "L2_RQSTS", UNKNOWN, "L2_RQSTS.ALL_" },
	{ "bdx", "CPU_CLK_UNHALTED.C1", UNKNOWN, "no event" },
	{ "bdx", "3f24", UNKNOWN, "r3f24" },
	{ "bdx", "PM_ST_MISS_L1", UNKNOWN, "power8" },
	{ "bdx", "skx::L2_RQSTS:MISS", UNKNOWN, "--model" },
	{ "bdx", "OFFCORE_RESPONSE_0:NONSENSE", UNKNOWN, "nonsense" },
	{ "adl", "cpu_atom/TOPDOWN.SLOTS/", UNKNOWN, "no event" },
	{ "bdx", "stalled-cycles-backend", UNSUPPORTED, "generic" },
	{ "bdx", "cpu_atom/cycles/", UNSUPPORTED, "core type" },
	{ "bdx", "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32", UNSUPPORTED, "precise" },
	{ "bdx", "page-faults:u", UNSUPPORTED, "software" },
	{ "bdx", "sched:sched_switch", UNSUPPORTED, "tracepoint" },
	{ "bdx", "rcu:rcu_utilization", UNSUPPORTED, "tracepoint" },
	{ "bdx", "UNC_M_CAS_COUNT.RD", UNSUPPORTED, "uncore" },
	{ "bdx", "uncore_imc_0/event=4,umask=3/", UNSUPPORTED, "uncore" },
	{ "bdx", "bdx_unc_imc0::UNC_M_CAS_COUNT:RD", UNSUPPORTED, "uncore" },
	{ "bdx", "DRAM_CLOCKTICKS:MBOX0C0", UNSUPPORTED, "uncore" },
	{ "bdx", "msr/tsc/", UNSUPPORTED, "pmcctl stat" },
	{ "bdx", "PAPI_L1_DCM", UNSUPPORTED, "stat -M" },
	{ "bdx", "cycles:h", UNSUPPORTED, "hypervisor" },
	{ "bdx", "cycles:H", UNSUPPORTED, "perf's :H" },
	{ "bdx", "cycles:I", UNSUPPORTED, "perf's :I" },
	{ "zen3", "cpu/event=0xc0,cmask=1/I", UNSUPPORTED, "perf's :I" },
	{ "power9", "cycles:uI", UNSUPPORTED, "perf's :I" },
	{ "bdx", "ipc:u", PMCMOD_REASON_UNKNOWN_EVENT, "stat -M ipc:u" },
	{ "bdx", "tma_retiring", PMCMOD_REASON_UNKNOWN_EVENT, "stat -M tma_retiring" },
	{ "power9", "stalls", PMCMOD_REASON_UNKNOWN_EVENT, "stat -M stalls" },
	{ "zen3", "ex_ret_instr:t=1", UNSUPPORTED, "'any'" },
	{ "bdx", "L1D_PEND_MISS.PENDING:PMC0", INVALID, "pmc2" },
	{ "bdx", "cycles:PMC99", INVALID, "no counter 99" },
	{ "bdx", "cycles:zz", INVALID, "modifier 'zz'" },
	{ "bdx", "cycles:", INVALID, "modifier" },
	{ "bdx", "cycles:u=0:k=0", INVALID, "neither" },
	{ "bdx", "l2_rqsts:0x3f:0:0", INVALID, "neither" },
	{ "bdx", "UOPS_ISSUED:ANY:STALL_CYCLES", INVALID, "more than its unit mask" },
	{ "bdx", "cpu/event=0x100/", INVALID, "at most 0xff" },
	{ "bdx", "cpu/event=1,event=2/", INVALID, "twice" },
	{ "bdx", "cpu/event=-1/", INVALID, "number" },
	{ "bdx", "cpu/umask=1/", INVALID, "event=" },
	{ "bdx", "cpu/event=0x3c,colour=1/", INVALID, "colour" },
	{ "bdx", "cpu/event=0x3c", INVALID, "closing" },
	{ "bdx", "0x10000000000000000", INVALID, "64 bits" },
	{ "bdx", "cycles instructions", INVALID, "commas" },
	{ "bdx", "", INVALID, "missing" },
	{ "bdx", "cycles,,r3c", INVALID, "missing" },
	{ "bdx", "{cycles,r3c", INVALID, "not closed" },
	{ "bdx", "{cycles,{r3c}}", INVALID, "group" },
	{ "bdx", "cycles}", INVALID, "brace" },
	{ "bdx", "r77ee,{cycles,r3c},nonsense", UNKNOWN, "nonsense" },
};

TEST(refusals_name_the_cause_and_change_nothing)
{
	for (const struct refused *row = refused; row < refused + ARRAY_SIZE(refused); row++) {
		struct parsed p;

		parsed_init(&p, row->model, 0);
		EXPECT_EQ(-1, parsed_add(&p, row->text)) TH_LOG("%s", row->text);
		EXPECT_EQ(row->reason, p.err.reason) TH_LOG("%s", p.err.message);
		EXPECT_TRUE(parsed_error_has(&p, row->part))
		TH_LOG("%s / %s", p.err.message, p.err.hint);
		EXPECT_EQ(0, p.list.nr + p.list.nr_tags + p.list.nr_groups + p.notes.nr);
		parsed_free(&p);
	}
}

TEST(force_takes_a_swapped_code_as_typed)
{
	struct parsed p;

	parsed_init(&p, "bdx", EVENT_LIST_FORCE);
	ASSERT_EQ(0, parsed_add(&p, "r243f"));
	EXPECT_EQ(0x243f, p.list.events[0].hw.code);
	EXPECT_TRUE(parsed_has_note(&p, "does not list"));
	parsed_free(&p);
}

TEST(groups_and_labels)
{
	const struct event *events;
	struct parsed p;

	parsed_init(&p, "bdx", 0);
	ASSERT_EQ(0,
		  parsed_add(&p, "rc0, {cycles,cpu/event=0x24,umask=0x3f,name='A,b/C'/}:k,{rc4}"));
	ASSERT_EQ(4, p.list.nr);
	events = p.list.events;
	for (unsigned int i = 0; i < 4; i++) {
		EXPECT_EQ(i, events[i].tag);
		EXPECT_EQ((i + 1) / 2, events[i].group);
		EXPECT_EQ(events[i].group == 1 ? KERNEL_ONLY : 0, events[i].hw.flags);
	}
	EXPECT_STREQ("cycles:k", events[1].label);
	EXPECT_STREQ("A,b/C", events[2].label);
	EXPECT_STREQ("L2_RQSTS.MISS", events[2].name);
	parsed_free(&p);
}

TEST(hybrid_gives_an_event_for_each_core_type)
{
	struct parsed p;

	parsed_init(&p, "adl", 0);
	ASSERT_EQ(0, parsed_add(&p, "BR_INST_RETIRED.COND"));
	ASSERT_EQ(2, p.list.nr);
	EXPECT_EQ(0x11c4, p.list.events[0].hw.code);
	EXPECT_EQ(0x7ec4, p.list.events[1].hw.code);
	EXPECT_EQ(1, p.list.events[1].pmu);
	EXPECT_EQ(0, p.list.events[1].tag);
	EXPECT_EQ(0, p.notes.nr);

	ASSERT_EQ(0, parsed_add(&p, "TOPDOWN.SLOTS"));
	EXPECT_EQ(3, p.list.nr);
	EXPECT_TRUE(parsed_has_note(&p, "cpu_atom has no such event"));

	ASSERT_EQ(0, parsed_add(&p, "rc4"));
	EXPECT_EQ(5, p.list.nr);
	EXPECT_TRUE(parsed_has_note(&p, "different events"));
	parsed_free(&p);
}

TEST(alt_names_the_other_code)
{
	struct parsed p;

	parsed_init(&p, "power9", 0);
	ASSERT_EQ(0, parsed_add(&p, "PM_LD_MISS_L1,PM_LD_MISS_L1_ALT"));
	EXPECT_EQ(0x3e054 ^ 0x400f0, p.list.events[0].hw.code ^ p.list.events[1].hw.code);
	parsed_free(&p);
}

TEST(limits)
{
	char text[2 * EVENT_MAX_INPUT];
	struct parsed p;

	parsed_init(&p, "bdx", 0);
	snprintf(text, sizeof(text), "cycles/name=%0*d/", PMCMOD_MAX_LABEL, 0);
	EXPECT_EQ(0, parsed_add(&p, text));
	snprintf(text, sizeof(text), "cycles/name=%0*d/", PMCMOD_MAX_LABEL + 1, 0);
	EXPECT_EQ(-1, parsed_add(&p, text));
	EXPECT_TRUE(parsed_error_has(&p, "255"));
	snprintf(text, sizeof(text), "r%0*x", EVENT_MAX_INPUT, 0x3c);
	EXPECT_EQ(-1, parsed_add(&p, text));
	EXPECT_TRUE(parsed_error_has(&p, "1023"));

	for (int i = 1; i < PMCMOD_MAX_SESSION_EVENTS; i++)
		ASSERT_EQ(0, parsed_add(&p, "cycles"));
	EXPECT_EQ(-1, parsed_add(&p, "cycles"));
	p.list.flags |= EVENT_LIST_LONG;
	EXPECT_EQ(0, parsed_add(&p, "cycles"));
	parsed_free(&p);
}

TEST_HARNESS_MAIN
