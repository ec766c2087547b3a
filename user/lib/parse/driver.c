// SPDX-License-Identifier: GPL-2.0
/* The names that Linux's PMU drivers have beyond the generic ones, such as tx-start. */
#include "catalog/names.h"
#include "spec.h"

#define FIRST_FRACTION 0x8000

/*
 * perf reads these from PERF_METRICS, in the order of their pseudo codes. Each
 * has the general events that count the same slots, under their several names.
 */
static const struct {
	const char *name;
	const char *events[2];
} fractions[] = {
	{ "topdown-retiring", { "UOPS_RETIRED.SLOTS" } },
	{ "topdown-bad-spec", { "TOPDOWN.BAD_SPEC_SLOTS" } },
	{ "topdown-fe-bound", { "IDQ_BUBBLES.CORE", "IDQ_UOPS_NOT_DELIVERED.CORE" } },
	{ "topdown-be-bound", { "TOPDOWN.BACKEND_BOUND_SLOTS" } },
	{ "topdown-heavy-ops", { "UOPS_RETIRED.HEAVY" } },
	{ "topdown-br-mispredict", { "TOPDOWN.BR_MISPREDICT_SLOTS" } },
	{ "topdown-fetch-lat", { "IDQ_BUBBLES.FETCH_LATENCY" } },
	{ "topdown-mem-bound", { "TOPDOWN.MEMORY_BOUND_SLOTS" } },
};

const char *fraction_name(u64 index)
{
	return index < ARRAY_SIZE(fractions) ? fractions[index].name : NULL;
}

bool find_fraction(const struct spec *spec, u64 code, struct meaning *meaning)
{
	const u64 index = (code - FIRST_FRACTION) >> 8;

	if (index >= ARRAY_SIZE(fractions) || !catalog_find(spec->catalog, "slots"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(fractions->events) && fractions[index].events[i]; i++) {
		const struct catalog_entry *entry =
			catalog_find(spec->catalog, fractions[index].events[i]);

		if (!entry)
			continue;
		*meaning = meaning_of(entry);
		notes_add(spec->notes,
			  "%s: %s is taken, on a general counter, where perf reads PERF_METRICS",
			  spec->input, entry->name);
		return true;
	}
	return false;
}

int replace_fraction(struct spec *spec)
{
	const u64 code = spec->hw.code;
	const char *name = code & X86_EVENT ? NULL : fraction_name((code - FIRST_FRACTION) >> 8);
	struct meaning meaning;

	if (!name || !catalog_find(spec->catalog, "slots"))
		return 0;
	if (!find_fraction(spec, code, &meaning))
		return refuse_foreign_name(spec, name);
	spec_take_meaning(spec, &meaning);
	return 0;
}

static bool find_in_list(const struct spec *spec, const char *name, struct listed_name *listed)
{
	char with_smt[64];

	snprintf(with_smt, sizeof(with_smt), "%s+smt", spec->pmu->table);
	return (spec->pmu->hw.features & PMCMOD_FEATURE_SMT &&
		names_find("drivers", with_smt, name, listed)) ||
	       names_find("drivers", spec->pmu->table, name, listed);
}

bool find_driver_name(const struct spec *spec, const char *name, struct meaning *meaning)
{
	struct listed_name listed;

	/* Here punctuation matters: libpfm4's cycles:t is not cycles-t. */
	if (strpbrk(name, ":."))
		return false;
	if (find_in_list(spec, name, &listed)) {
		*meaning = (struct meaning){ .hw = { .code = listed.code, .extra = listed.extra } };
		if (listed.value)
			notes_add(spec->notes,
				  "%s: this is the plain count, which perf multiplies by %llu",
				  spec->input, listed.value);
		return true;
	}
	for (u64 i = 0; i < ARRAY_SIZE(fractions); i++) {
		if (!strcmp(name, fractions[i].name))
			return find_fraction(spec, FIRST_FRACTION + (i << 8), meaning);
	}
	return false;
}
