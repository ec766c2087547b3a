// SPDX-License-Identifier: GPL-2.0
/* The built-in tables: every entry of every model, and values known from elsewhere. */
#include "kselftest_harness.h"

#include "catalog/table.h"
#include "event/spelling.h"
#include "parse/parse.h"

struct cpu {
	struct target target;
	struct catalog *catalog;
	const struct target_pmu *pmu;
};

static bool open_cpu(struct cpu *cpu, const char *model, unsigned int core, enum pmcmod_env env,
		     bool smt)
{
	struct pmcctl_error err;

	if (target_from_model(&cpu->target, model, env, smt, &err) || core >= cpu->target.nr_pmus)
		return false;
	cpu->pmu = &cpu->target.pmus[core];
	cpu->catalog = catalog_open(cpu->pmu, "", &err);
	return cpu->catalog;
}

static enum pmcmod_reason plan_alone(const struct cpu *cpu, const struct catalog_entry *entry,
				     struct pmc_text *text)
{
	const struct pmc_event event = { entry->code, entry->extra, entry->counters, 0 };
	struct pmc_refusal refusal;
	struct pmc_plan plan;

	if (pmc_plan(&cpu->pmu->hw, &event, 1, 0, &plan, &refusal))
		return PMCMOD_REASON_NONE;
	pmc_refusal_text(&cpu->pmu->hw, &event, &refusal, text);
	return refusal.reason;
}

static bool is_used(const char *table)
{
	struct pmcctl_error err;
	struct target target;
	const char *model;

	for (size_t i = 0; (model = target_model_at(i)); i++) {
		target_from_model(&target, model, PMCMOD_ENV_METAL, true, &err);
		for (unsigned int core = 0; core < target.nr_pmus; core++) {
			if (!strcmp(target.pmus[core].table, table))
				return true;
		}
	}
	return !strcmp(table, "amd-generic");
}

/* A table keeps one row for each name, so a duplicate leaves fewer rows than lines. */
TEST(no_table_has_a_name_twice)
{
	unsigned int nr_tables = 0;
	const char *name;

	for (size_t i = 0; (name = catalog_builtin_at(i)); i++) {
		struct lines lines = { .path = name };
		struct pmcctl_error err;
		struct table table = {};
		size_t nr_rows = 0;

		if (strncmp(name, "tables/", 7) != 0)
			continue;
		lines.text = strdup(catalog_builtin(name));
		lines.next = lines.text;
		for (const char *at = lines.text; (at = strchr(at, '\n')) && *++at;)
			nr_rows += *at != '#' && strncmp(at, "pmcctl-events ", 14) != 0;
		ASSERT_EQ(0, table_parse(&table, &lines, 0, &err)) TH_LOG("%s", err.message);
		EXPECT_EQ(nr_rows, table.nr) TH_LOG("%s", name);
		EXPECT_TRUE(is_used(name + 7)) TH_LOG("no model uses %s", name);
		table_free(&table);
		nr_tables++;
	}
	EXPECT_GE(nr_tables, 54);
}

TEST(every_model_has_its_table_and_cache_events)
{
	char name[TABLE_KEY_LEN];
	const char *model;
	struct cpu cpu;

	for (size_t i = 0; (model = target_model_at(i)); i++) {
		unsigned int core = 0;

		for (; open_cpu(&cpu, model, core, PMCMOD_ENV_METAL, true); core++) {
			snprintf(name, sizeof(name), "tables/%s", cpu.pmu->table);
			EXPECT_TRUE(catalog_builtin(name)) TH_LOG("%s", name);
			EXPECT_TRUE(catalog_find(cpu.catalog, "cycles")) TH_LOG("%s", name);
			EXPECT_TRUE(catalog_find(cpu.catalog, "L1-icache-load-misses"))
			TH_LOG("%s", name);
			catalog_close(cpu.catalog);
		}
		EXPECT_EQ(core, cpu.target.nr_pmus) TH_LOG("%s", model);
	}
}

/* Whether @text, read on this core type, is @entry's code. */
static bool reads_as(struct event_list *list, unsigned int core, const char *text,
		     const struct catalog_entry *entry, struct pmcctl_error *err)
{
	const size_t first = list->nr;

	if (event_list_parse(list, text, NULL, err))
		return false;
	for (size_t i = first; i < list->nr; i++) {
		const struct event *event = &list->events[i];

		if (event->pmu != core)
			continue;
		snprintf(err->message, sizeof(err->message), "0x%llx with 0x%llx, named %s",
			 event->hw.code, event->hw.extra, event->name ?: "nothing");
		return event->hw.code == entry->code && event->hw.extra == entry->extra &&
		       (event->name || entry->flags & CATALOG_GENERIC);
	}
	return false;
}

/* perf knows the first two fixed counters by the codes of their architectural events. */
static struct catalog_entry as_perf_has_it(const struct cpu *cpu, struct catalog_entry entry)
{
	const u64 low = entry.code & 0xffff;

	if (cpu->pmu->hw.vendor == PMCMOD_VENDOR_INTEL && (low == 0x100 || low == 0x200))
		entry.code ^= low ^ (low == 0x100 ? 0xc0 : 0x3c);
	return entry;
}

TEST(every_entry_encodes_and_decodes_back)
{
	char spelling[EVENT_SPELLING_LEN];
	struct pmcctl_error err;
	struct event_list list;
	const char *model;
	struct cpu cpu;

	for (size_t i = 0; (model = target_model_at(i)); i++) {
		for (unsigned int core = 0; open_cpu(&cpu, model, core, PMCMOD_ENV_METAL, true);
		     core++) {
			event_list_init(&list, &cpu.target, "", EVENT_LIST_EXPLAIN);
			for (size_t j = 0; j < cpu.catalog->nr_entries; j++) {
				const struct catalog_entry *entry = &cpu.catalog->entries[j];
				const struct pmc_event hw = { entry->code, entry->extra, 0, 0 };
				const struct catalog_entry twin = as_perf_has_it(&cpu, *entry);

				EXPECT_TRUE(reads_as(&list, core, entry->name, entry, &err))
				TH_LOG("%s %s: %s", model, entry->name, err.message);
				event_perf_spelling(cpu.pmu, &hw, spelling);
				EXPECT_TRUE(reads_as(&list, core, spelling, &twin, &err))
				TH_LOG("%s %s as %s: %s", model, entry->name, spelling,
				       err.message);
			}
			event_list_free(&list);
			catalog_close(cpu.catalog);
		}
	}
}

/* The only grounds on which bare metal may refuse a listed event by itself */
static bool may_be_refused(const struct cpu *cpu, const struct catalog_entry *entry)
{
	const u64 unit = entry->code >> 12 & 0xf, pmc = entry->code >> 16 & 0xf;
	const char *table = cpu->pmu->table;

	/* POWER9 counts its bus events only beside one on PMC4. */
	if (!strcmp(table, "power9"))
		return unit >= 6 && unit <= 9 && pmc != 4;
	if (cpu->pmu->hw.vendor != PMCMOD_VENDOR_INTEL)
		return false;
	/* Values with bits that Linux holds to be reserved there, so that perf refuses them too */
	if (!strcmp(table, "knl") && entry->extra & ~0x799ffbb6e7ULL)
		return !(entry->flags & CATALOG_GENERIC);
	/* A sampling trick, listed for every counter but the one that counts its code */
	if (!strcmp(entry->name, "INST_RETIRED.TOTAL_CYCLES_PS"))
		return true;
	/* Needs sampling, or is the bare offcore event, without its companion value */
	return entry->flags & CATALOG_PRECISE ||
	       (!entry->extra && (entry->code == 0x1b7 || entry->code == 0x12a));
}

TEST(every_entry_plans_or_is_refused_for_a_reason)
{
	struct pmc_text text;
	const char *model;
	struct cpu cpu;

	for (size_t i = 0; (model = target_model_at(i)); i++) {
		/* Their blacklists are the planner's tests' business. */
		if (strstr(model, "-dd"))
			continue;
		for (unsigned int n = 0; open_cpu(&cpu, model, n / 2, PMCMOD_ENV_METAL, n % 2);
		     n++) {
			for (size_t j = 0; j < cpu.catalog->nr_entries; j++) {
				const struct catalog_entry *entry = &cpu.catalog->entries[j];

				if (!plan_alone(&cpu, entry, &text))
					continue;
				EXPECT_TRUE(may_be_refused(&cpu, entry) && *text.message &&
					    *text.hint)
				TH_LOG("%s %s: %s", cpu.pmu->table, entry->name, text.message);
			}
			catalog_close(cpu.catalog);
		}
	}
}

TEST(power8_has_103_events_for_the_hypervisor_alone)
{
	unsigned int nr = 0, nr_without_bit_22 = 0;
	struct cpu guest, metal;
	struct pmc_text text;

	ASSERT_TRUE(open_cpu(&guest, "power8", 0, PMCMOD_ENV_POWERVM, true));
	ASSERT_TRUE(open_cpu(&metal, "power8", 0, PMCMOD_ENV_METAL, true));
	for (size_t i = 0; i < guest.catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &guest.catalog->entries[i];

		if (plan_alone(&guest, entry, &text) != PMCMOD_REASON_HYPERVISOR_ONLY)
			continue;
		nr++;
		nr_without_bit_22 += !(entry->code & BIT_ULL(22));
		EXPECT_EQ(PMCMOD_REASON_NONE, plan_alone(&metal, entry, &text))
		TH_LOG("%s: %s", entry->name, text.message);
	}
	EXPECT_EQ(103, nr);
	EXPECT_EQ(46, nr_without_bit_22);
	catalog_close(guest.catalog);
	catalog_close(metal.catalog);
}

/* From Intel's perfmon files, IBM's and AMD's lists, and the registers that perf writes */
static const struct known {
	const char *model;
	unsigned int core;
	struct {
		const char *name;
		u64 code;
		u64 extra;
		u64 counters;
		u32 flags;
	} entry;
	u64 counters_smt_off;
} known[] = {
	{ "bdx", 0, { "l2_rqsts.miss", 0x3f24, 0, 0xf, 0 }, 0xff },
	{ "bdx", 0, { "L2_RQSTS.RFO_HIT", 0xc224, 0, 0xf, 0 }, 0xff },
	{ "bdx", 0, { "L1D_PEND_MISS.PENDING", 0x148, 0, 0x4, 0 }, 0x4 },
	{ "bdx", 0, { "MEM_LOAD_UOPS_RETIRED.L3_MISS", 0x20d1, 0, 0xf, 0 }, 0xf },
	{ "bdx", 0, { "CPU_CLK_UNHALTED.THREAD_P_ANY", 0x20003c, 0, 0xf, 0 }, 0xff },
	{ "bdx", 0, { "L1-dcache-loads", 0x81d0, 0, 0xf, CATALOG_GENERIC }, 0xf },
	{ "bdx",
	  0,
	  { "cpu-cycles", 0x3c, 0, PMC_GENERAL_COUNTERS | PMC_FIXED(1), CATALOG_GENERIC },
	  0 },
	{ "slm", 0, { "INST_RETIRED.ANY", 0x100, 0, PMC_FIXED(0), 0 }, 0 },
	{ "jkt", 0, { "CPU_CLK_UNHALTED.THREAD_ANY", 0x200200, 0, PMC_FIXED(1), 0 }, 0 },
	{ "snb", 0, { "LLC-load-misses", 0x1b7, 0x3f80400081, 0xf, CATALOG_GENERIC }, 0 },
	{ "jkt", 0, { "LLC-load-misses", 0x1b7, 0x3fffc00081, 0xf, CATALOG_GENERIC }, 0 },
	{ "spr", 0, { "LLC-load-misses", 0x12a, 0x3fbfc00001, 0xf, CATALOG_GENERIC }, 0 },
	{ "spr", 0, { "LLC-stores", 0x12a, 0x3f3ffc0002, 0xf, CATALOG_GENERIC }, 0 },
	{ "spr", 0, { "slots", 0x400, 0, PMC_FIXED(3), CATALOG_GENERIC }, 0 },
	{ "spr",
	  0,
	  { "FRONTEND_RETIRED.LATENCY_GE_16", 0x1c6, 0x601006, 0xff, CATALOG_TAKEN_ALONE },
	  0 },
	{ "spr",
	  0,
	  { "MEM_TRANS_RETIRED.LOAD_LATENCY_GT_32", 0x1cd, 0x20, 0xfe,
	    CATALOG_TAKEN_ALONE | CATALOG_PRECISE },
	  0 },
	{ "adl", 0, { "OCR.DEMAND_RFO.ANY_RESPONSE", 0x12a, 0x10002, 0xf, 0 }, 0 },
	{ "adl", 1, { "OCR.DEMAND_DATA_RD.L3_MISS", 0x1b7, 0x3f84400001, 0x3f, 0 }, 0 },
	{ "lnl", 0, { "BR_INST_RETIRED.COND_TAKEN_FWD", 0x100000000c4, 0, 0x3ff, 0 }, 0 },
	{ "lnl", 1, { "TOPDOWN_RETIRING.ALL", 0x700, 0, PMC_FIXED(6), 0 }, 0 },
	{ "nvl", 0, { "MEM_LOAD_L2_MISS_RETIRED.L3_MISS", 0x1d6, 0xff03f000000001, 0xf, 0 }, 0 },
	{ "zen3", 0, { "op_cache_hit_miss.op_cache_miss", 0x20000048f, 0, 0, 0 }, 0 },
	{ "zen4", 0, { "ref-cycles", 0x100000120, 0, 0, CATALOG_GENERIC }, 0 },
	{ "power8", 0, { "PM_L2_LD_MISS", 0x426084, 0, 0, 0 }, 0 },
	{ "power8", 0, { "PM_PPC_CMPL", 0x40002, 0, 0, 0 }, 0 },
	{ "power8", 0, { "PM_L1MISS_LAT_EXC_1024", 0x67200301ea, 0, 0, 0 }, 0 },
	{ "power9", 0, { "PM_LD_MISS_L1", 0x3e054, 0, 0, 0 }, 0 },
	{ "power11", 0, { "instructions", 0x500fa, 0, 0, CATALOG_GENERIC }, 0 },
	{ "GenuineIntel-6-FE", 0, { "LONGEST_LAT_CACHE.MISS", 0x412e, 0, 0, 0 }, 0 },
	{ "AuthenticAMD-31-1", 0, { "branches", 0xc2, 0, 0, CATALOG_GENERIC }, 0 },
};

TEST(known_values)
{
	for (size_t i = 0; i < 2 * ARRAY_SIZE(known); i++) {
		const struct known *row = &known[i / 2];
		const bool smt = i % 2;
		const u64 counters = (smt ? 0 : row->counters_smt_off) ?: row->entry.counters;
		const struct catalog_entry *entry;
		struct cpu cpu;

		ASSERT_TRUE(open_cpu(&cpu, row->model, row->core, PMCMOD_ENV_METAL, smt));
		entry = catalog_find(cpu.catalog, row->entry.name);
		ASSERT_TRUE(entry) TH_LOG("%s", row->entry.name);
		EXPECT_EQ(row->entry.code, entry->code) TH_LOG("%s", entry->name);
		EXPECT_EQ(row->entry.extra, entry->extra) TH_LOG("%s", entry->name);
		EXPECT_EQ(row->entry.flags, entry->flags) TH_LOG("%s", entry->name);
		EXPECT_EQ(counters, entry->counters) TH_LOG("%s", entry->name);
		catalog_close(cpu.catalog);
	}
}

TEST(perfs_aliases)
{
	static const char *const aliases[][2] = {
		{ "CPU-Cycles", "cycles" },
		{ "branch-instructions", "branches" },
		{ "branch-misses", "branch-misses" },
		{ "idle-cycles-frontend", "stalled-cycles-frontend" },
		{ "l1d", "L1-dcache-loads" },
		{ "l1-d-read-miss", "L1-dcache-load-misses" },
		{ "L1-data-misses-write", "L1-dcache-store-misses" },
		{ "L2-speculative-read-refs", "LLC-prefetches" },
		{ "Data-TLB-misses", "dTLB-load-misses" },
		{ "bpu-load-miss", "branch-load-misses" },
	};
	static const char *const others[] = {
		"",	    "-", "cycles-", "cyclesx", "LLC-", "LLC-load-store", "LLC-miss-refs",
		"L2_RQSTS",
	};
	char buf[TABLE_KEY_LEN];
	struct cpu cpu;

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		const char *name = catalog_generic_name(aliases[i][0], buf);

		EXPECT_STREQ(aliases[i][1], name ?: "");
	}
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		const bool known_to_perf = catalog_is_generic_name(others[i]);

		EXPECT_FALSE(known_to_perf) TH_LOG("%s", others[i]);
	}

	/* perf has the name, though not for this model. */
	ASSERT_TRUE(open_cpu(&cpu, "zen4", 0, PMCMOD_ENV_METAL, true));
	EXPECT_FALSE(catalog_find(cpu.catalog, "LLC-loads"));
	EXPECT_TRUE(catalog_is_generic_name("LLC-loads"));
	EXPECT_STREQ("Reads that missed the data TLB",
		     catalog_describe(cpu.catalog, catalog_find(cpu.catalog, "d-tlb-miss")));
	catalog_close(cpu.catalog);
}

TEST_HARNESS_MAIN
