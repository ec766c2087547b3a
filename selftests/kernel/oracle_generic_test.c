// SPDX-License-Identifier: GPL-2.0
/* Every generic and cache event that perf's interface can name, against the kernel's driver. */
#include "fixture.h"
#include "oracle.h"

/*
 * What older kernels have instead, with a code of 0 for no event. It must be so
 * up to the last release in which it was seen, and may be so until ours.
 */
static const struct old_value {
	const char *table;
	const char *name;
	unsigned int last_seen;
	u64 code;
	u64 extra;
} old_values[] = {
	{ "spr", "node-loads", LINUX(6, 12), 0x12a, 0x10c000001 },
	{ "spr", "node-load-misses", LINUX(6, 12), 0x12a, 0x3fb3000001 },
	{ "adl-core", "LLC-stores", LINUX(6, 12), 0x12a, 0x3f3ffc0002 },
	{ "adl-core", "LLC-store-misses", LINUX(6, 12), 0x12a, 0x3f3fc00002 },
	{ "adl-core", "node-loads", LINUX(6, 12), 0x12a, 0x10c000001 },
	{ "adl-core", "node-load-misses", LINUX(6, 12), 0x12a, 0x3fb3000001 },
	{ "adl-atom", "LLC-load-misses", LINUX(6, 12), 0x1b7, 0x3f04000001 },
	{ "adl-atom", "LLC-store-misses", LINUX(6, 12), 0x1b7, 0x3f04000002 },
	{ "lnl-core", "LLC-load-misses", LINUX(6, 12), 0x12a, 0x3fbfc00001 },
	{ "lnl-core", "LLC-stores", LINUX(6, 12), 0x12a, 0x3f3ffc0002 },
	{ "lnl-core", "LLC-store-misses", LINUX(6, 12), 0x12a, 0x3f3fc00002 },
	{ "lnl-core", "node-loads", LINUX(6, 12), 0x12a, 0x10c000001 },
	{ "lnl-core", "node-load-misses", LINUX(6, 12), 0x12a, 0x3fb3000001 },
	{ "lnl-atom", "LLC-load-misses", LINUX(6, 12), 0x1b7, 0x3f04000001 },
	{ "lnl-atom", "LLC-store-misses", LINUX(6, 12), 0x1b7, 0x3f04000002 },
	{ "zen3", "stalled-cycles-frontend", LINUX(6, 1), 0x287, 0 },
	{ "zen3", "stalled-cycles-backend", LINUX(6, 1), 0x187, 0 },
	{ "zen4", "stalled-cycles-frontend", LINUX(6, 1), 0x287, 0 },
	{ "zen4", "stalled-cycles-backend", LINUX(6, 1), 0x187, 0 },
	{ "zen4", "ref-cycles", LINUX(6, 1), 0, 0 },
};

SESSION_FIXTURE(generic)

static const struct old_value *find_old_value(const char *table, const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(old_values) && running_linux() < OUR_LINUX; i++) {
		if (!strcmp(old_values[i].table, table) && !strcmp(old_values[i].name, name))
			return &old_values[i];
	}
	return NULL;
}

static bool has_old_value(const struct old_value *old, const struct outcome *perf,
			  unsigned int index)
{
	if (!perf->accepted)
		return !old->code;
	return perf->events[index].code == old->code && perf->events[index].extra == old->extra;
}

/* Adds to @nr_counted if both sides count it. */
static bool check(struct oracle *oracle, const char *name, u32 type, u64 config,
		  unsigned int *nr_counted)
{
	const struct old_value *old = find_old_value(oracle->pmu->table, name);
	struct outcome perf, ours = { .refusal.message = "the name" };
	struct trial trial;
	char text[64];
	bool known, good;

	if (oracle->client->target.nr_pmus > 1)
		config |= (u64)oracle->type << PERF_PMU_TYPE_SHIFT;
	snprintf(text, sizeof(text), "%s:u", name);
	trial_init(oracle, &trial);
	known = oracle_parse(oracle, text, &trial.events[trial.nr]);
	trial.events[trial.nr].input = text;
	trial.events[trial.nr].tag = trial.nr;
	trial.attrs[trial.nr++] = (struct perf_event_attr){
		.type = type, .config = config, .exclude_kernel = 1, .exclude_hv = 1
	};
	trial_by_perf(oracle, &trial, &perf);
	if (known)
		trial_by_pmcmod(oracle, &trial, &ours);
	*nr_counted += perf.accepted && ours.accepted;

	if (outcomes_agree(&trial, &perf, &ours))
		good = !old || running_linux() > old->last_seen;
	else
		good = old && has_old_value(old, &perf, trial.nr - 1);
	if (!good)
		outcomes_log(&trial, &perf, &ours);
	return good;
}

CASE(generic, hardware_events)
{
	static const char *const names[PERF_COUNT_HW_MAX] = {
		[PERF_COUNT_HW_CPU_CYCLES] = "cycles",
		[PERF_COUNT_HW_INSTRUCTIONS] = "instructions",
		[PERF_COUNT_HW_CACHE_REFERENCES] = "cache-references",
		[PERF_COUNT_HW_CACHE_MISSES] = "cache-misses",
		[PERF_COUNT_HW_BRANCH_INSTRUCTIONS] = "branches",
		[PERF_COUNT_HW_BRANCH_MISSES] = "branch-misses",
		[PERF_COUNT_HW_BUS_CYCLES] = "bus-cycles",
		[PERF_COUNT_HW_STALLED_CYCLES_FRONTEND] = "stalled-cycles-frontend",
		[PERF_COUNT_HW_STALLED_CYCLES_BACKEND] = "stalled-cycles-backend",
		[PERF_COUNT_HW_REF_CPU_CYCLES] = "ref-cycles",
	};
	struct oracle oracle;

	NEEDS(oracle_is_available(), "the registers, and perf's driver for this model");
	for (unsigned int core = 0; oracle_open(&oracle, core); core++) {
		unsigned int nr = 0;

		for (unsigned int i = 0; i < ARRAY_SIZE(names); i++)
			EXPECT_TRUE(check(&oracle, names[i], PERF_TYPE_HARDWARE, i, &nr));
		EXPECT_GE(nr, 6);
		oracle_close(&oracle);
	}
}

CASE(generic, cache_events)
{
	static const char *const caches[PERF_COUNT_HW_CACHE_MAX] = {
		"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node",
	};
	static const char *const kinds[] = {
		"loads", "load-misses", "stores", "store-misses", "prefetches", "prefetch-misses",
	};
	struct oracle oracle;
	char name[48];

	NEEDS(oracle_is_available(), "the registers, and perf's driver for this model");
	for (unsigned int core = 0; oracle_open(&oracle, core); core++) {
		unsigned int nr = 0;

		for (unsigned int i = 0; i < ARRAY_SIZE(caches) * ARRAY_SIZE(kinds); i++) {
			const u64 cache = i / ARRAY_SIZE(kinds), kind = i % ARRAY_SIZE(kinds);
			const u64 config = cache | kind / 2 << 8 | kind % 2 << 16;

			snprintf(name, sizeof(name), "%s-%s", caches[cache], kinds[kind]);
			EXPECT_TRUE(check(&oracle, name, PERF_TYPE_HW_CACHE, config, &nr));
		}
		EXPECT_GE(nr, 10);
		oracle_close(&oracle);
	}
}

TEST_HARNESS_MAIN
