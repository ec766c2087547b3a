// SPDX-License-Identifier: GPL-2.0
#include "base/words.h"
#include "lookup.h"
#include "target/fields.h"

/* What perf, libpfm4, OProfile and LIKWID call the events that every CPU has */
static const struct {
	const char *name;
	const char *aliases;
} aliases[] = {
	{ "cycles", "perf_count_hw_cpu_cycles unhalted_core_cycles cpu_clk_unhalted" },
	{ "cycles", "cpu_clk_unhalted_core cpu_clocks_unhalted cycles_not_in_halt" },
	{ "instructions", "perf_count_hw_instructions instruction_retired instructions_retired" },
	{ "instructions", "inst_retired instr_retired_any retired_instructions" },
	{ "ref-cycles", "perf_count_hw_ref_cpu_cycles unhalted_reference_cycles" },
	{ "ref-cycles", "cpu_clk_unhalted_ref" },
	{ "branches", "perf_count_hw_branch_instructions branch_instructions_retired" },
	{ "branches", "retired_branch_instructions retired_branch_instr" },
	{ "branch-misses", "perf_count_hw_branch_misses mispredicted_branch_retired" },
	{ "branch-misses", "br_miss_pred_retired" },
	{ "branch-misses", "retired_branch_instructions_mispredicted retired_misp_branch_instr" },
	{ "cache-references", "perf_count_hw_cache_references" },
	{ "cache-misses", "perf_count_hw_cache_misses" },
	{ "longest_lat_cache.reference", "llc_references llc_refs last_level_cache_references" },
	{ "longest_lat_cache.miss", "llc_misses last_level_cache_misses" },
	{ "topdown.slots", "slots" },
};

const char *lookup_alias(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++) {
		if (word_in(name, aliases[i].aliases))
			return aliases[i].name;
	}
	return NULL;
}

const struct catalog_entry *lookup_name(const struct catalog *catalog, const char *name)
{
	const struct catalog_entry *entry = catalog_find(catalog, name);

	for (size_t i = 0; !entry && i < catalog->nr_entries; i++) {
		const char *rest = name_skip(catalog->entries[i].name, name);

		if (rest && !*rest)
			entry = &catalog->entries[i];
	}
	return entry;
}

bool lookup_in_family(const struct pmc_pmu *pmu, const struct catalog_entry *entry,
		      const char *family)
{
	const char *rest = name_skip(entry->name, family);

	return rest && *rest == '.' && entry->code & field_event_mask(pmu);
}

/* Ranks the names of one code. The one with the lowest rank is shown. */
static unsigned int name_rank(const struct catalog_entry *entry)
{
	return !!(entry->flags & CATALOG_PRECISE) << 2 | !!(entry->flags & CATALOG_GENERIC) << 1 |
	       !!(entry->flags & CATALOG_DEPRECATED);
}

const struct catalog_entry *lookup_code(const struct catalog *catalog, u64 mask,
					const struct pmc_event *hw)
{
	const struct catalog_entry *best = NULL;
	unsigned int best_score = ~0U;

	for (size_t i = 0; i < catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &catalog->entries[i];
		unsigned int score;

		if ((entry->code ^ hw->code) & mask || (!~mask && entry->extra != hw->extra))
			continue;
		score = hweight64(entry->code ^ hw->code) << 4 | (entry->extra != hw->extra) << 3 |
			name_rank(entry);
		if (score < best_score) {
			best = entry;
			best_score = score;
		}
	}
	return best;
}

u64 lookup_selector_mask(const struct pmc_pmu *pmu)
{
	/* No code sets bit 63. Leaving it out keeps POWER's threshold out of the comparison. */
	return (field_event_mask(pmu) | field_umask_mask(pmu)) & ~BIT_ULL(63);
}

struct pmc_event lookup_as_listed(const struct pmc_pmu *pmu, const struct catalog *catalog,
				  const struct pmc_event *hw)
{
	struct pmc_event_info info;
	struct pmc_event key = *hw;

	pmc_event_info(pmu, hw, 0, &info);
	for (unsigned int i = 0; i < info.nr_codes; i++) {
		key.code = info.codes[i];
		if (lookup_code(catalog, lookup_selector_mask(pmu), &key))
			return key;
	}
	return *hw;
}

const struct catalog_entry *lookup_next_candidate(const struct target_pmu *pmu,
						  const struct catalog *catalog,
						  const struct pmc_event *hw,
						  const struct catalog_entry *prev)
{
	const u64 mask = lookup_selector_mask(&pmu->hw);
	u64 code;

	if (hw->extra || pmu->hw.vendor != PMCMOD_VENDOR_INTEL)
		return NULL;
	code = prev ? prev->code : lookup_as_listed(&pmu->hw, catalog, hw).code;
	for (size_t i = prev ? prev - catalog->entries + 1 : 0; i < catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &catalog->entries[i];

		if (entry->extra && !((entry->code ^ code) & mask))
			return entry;
	}
	return NULL;
}
