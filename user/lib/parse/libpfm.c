// SPDX-License-Identifier: GPL-2.0
/* What only libpfm4 has: PMU prefixes, and offcore events put together from parts. */
#include "catalog/libpfm.h"
#include "spec.h"

#define BRIDGES	  "snb* ivb* "
#define HASWELL	  "hsw* "
#define BROADWELL "bdw* "
#define SKYLAKE	  "skl skx clx "
#define EARLY	  "snb* ivb* hsw* bdw* "

#define REQUESTS     GENMASK_ULL(15, 0)
#define ANY_RESPONSE BIT_ULL(16)
#define SUPPLIERS    GENMASK_ULL(30, 17)
#define SNOOPS	     GENMASK_ULL(37, 31)

/* The bits of OFFCORE_RSP, up to Cascade Lake. Later models have only whole names. */
static const struct {
	const char *words;
	u64 bits;
	const char *pmus;
} parts[] = {
	{ "dmnd_data_rd", 0x1, EARLY SKYLAKE },
	{ "dmnd_rfo", 0x2, EARLY SKYLAKE },
	{ "dmnd_ifetch dmnd_code_rd", 0x4, EARLY SKYLAKE },
	{ "wb", 0x8, EARLY },
	{ "pf_data_rd pf_l2_data_rd", 0x10, EARLY "skx clx" },
	{ "pf_rfo pf_l2_rfo", 0x20, EARLY "skx clx" },
	{ "pf_ifetch pf_code_rd", 0x40, EARLY },
	{ "pf_llc_data_rd pf_l3_data_rd", 0x80, EARLY "skx clx" },
	{ "pf_llc_rfo pf_l3_rfo", 0x100, EARLY "skx clx" },
	{ "pf_llc_ifetch pf_l3_ifetch pf_l3_code_rd", 0x200, EARLY },
	{ "bus_locks split_lock_uc_lock", 0x400, EARLY },
	{ "pf_l1d_and_sw", 0x400, "skx clx" },
	{ "strm_st", 0x800, EARLY },
	{ "other", 0x8000, EARLY SKYLAKE },
	{ "any_data", 0x91, EARLY },
	{ "any_request", 0x8fff, EARLY },
	{ "any_request", 0x18007, "skl" },
	{ "any_request", 0x85b7, "skx clx" },
	{ "any_response", ANY_RESPONSE, EARLY SKYLAKE },
	{ "no_supp supplier_none", 0x20000, EARLY SKYLAKE },
	{ "l3_hitm llc_hitm", 0x40000, EARLY SKYLAKE },
	{ "l3_hite llc_hite", 0x80000, EARLY SKYLAKE },
	{ "l3_hits llc_hits", 0x100000, EARLY SKYLAKE },
	{ "l3_hit llc_hit llc_hitmesf", 0x3c0000, BRIDGES BROADWELL "hsw_ep skx clx" },
	{ "l3_miss_local llc_miss_local", 0x400000, BRIDGES HASWELL },
	{ "l3_miss_local llc_miss_local", 0x4000000, BROADWELL SKYLAKE },
	{ "l3_miss_remote", 0x38000000, "hsw_ep bdw_ep" },
	{ "l3_miss", 0x400000, "snb ivb hsw" },
	{ "l3_miss", 0x38400000, "hsw_ep" },
	{ "l3_miss", 0x4000000, "bdw skl" },
	{ "l3_miss", 0x3c000000, "bdw_ep" },
	{ "snp_none", 0x80000000, EARLY SKYLAKE },
	{ "snp_not_needed", 0x100000000, EARLY SKYLAKE },
	{ "snp_miss", 0x200000000, EARLY SKYLAKE },
	{ "snp_no_fwd snp_hit_no_fwd", 0x400000000, EARLY SKYLAKE },
	{ "snp_fwd snp_hit_with_fwd", 0x800000000, EARLY SKYLAKE },
	{ "hitm snp_hitm", 0x1000000000, EARLY SKYLAKE },
	{ "non_dram snp_non_dram", 0x2000000000, EARLY SKYLAKE },
	{ "snp_any", SNOOPS, EARLY SKYLAKE },
};

int read_libpfm_prefix(struct spec *spec, const char *prefix)
{
	const char *own = libpfm_pmu_name(spec->pmu);

	spec->is_libpfm = true;
	if (word_in(prefix, "perf perf_raw ix86arch"))
		return 0;
	if (refuse_foreign_pmu(spec, prefix))
		return -1;
	spec->has_core_type = true;
	if ((own && !strcmp(prefix, own)) || !strcmp(prefix, spec->pmu->table))
		return 0;
	spec->miss = MISS_CORE_TYPE;
	error_format(spec->err, PMCMOD_REASON_UNKNOWN_EVENT, "'%s::' is not the PMU of %s", prefix,
		     spec->pmu->title);
	return error_hint(spec->err, "Leave the prefix out, or name that CPU with --model.");
}

/* The bits that @word stands for: a part, a number, or the rest of an OCR event's name. */
static u64 part_bits(const struct spec *spec, const char *word)
{
	const char *pmu = libpfm_pmu_name(spec->pmu);
	const struct catalog_entry *entry;
	char name[EVENT_MAX_INPUT + 8];
	u64 bits;

	for (size_t i = 0; pmu && i < ARRAY_SIZE(parts); i++) {
		if (word_in(word, parts[i].words) && word_in(pmu, parts[i].pmus))
			return parts[i].bits;
	}
	if (text_to_u64(word, 0, &bits))
		return bits;
	snprintf(name, sizeof(name), "ocr.%s", word);
	entry = lookup_name(spec->catalog, name);
	return entry ? entry->extra : 0;
}

/* Without a response, or a supplier's snoop results, the event would count nothing. */
static void complete_parts(struct spec *spec)
{
	u64 *extra = &spec->hw.extra;

	if (!(*extra & REQUESTS))
		*extra |= part_bits(spec, "any_request");
	if (!(*extra & SUPPLIERS))
		*extra |= ANY_RESPONSE;
	else if (!(*extra & SNOOPS))
		*extra |= SNOOPS;
}

static int take_offcore_code(struct spec *spec, unsigned int slot)
{
	const struct catalog *catalog = spec->catalog;

	for (size_t i = 0; i < catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &catalog->entries[i];

		if (entry->extra && (entry->code == 0x1b7 || entry->code == 0x12a)) {
			spec->hw.code = entry->code;
			break;
		}
	}
	if (spec->hw.code)
		spec->hw.code = spec_alternative(spec, &spec->hw, slot);
	if (!spec->hw.code)
		return spec_unsupported(spec, "%s has no such offcore register", spec->pmu->title);
	return 0;
}

/* libpfm4's OFFCORE_RESPONSE_0:PART:PART, and LIKWID's OFFCORE_RESPONSE_0_OPTIONS */
int read_offcore(struct spec *spec, char *text)
{
	char *rest = skip_prefix(text, "offcore_response_");
	bool has_parts = false;
	unsigned int slot;

	if (!rest || (*rest != '0' && *rest != '1') || !spec_is(spec, PMCMOD_VENDOR_INTEL))
		return 1;
	slot = *rest++ - '0';
	rest = skip_prefix(rest, "_options") ?: rest;
	if (*rest && *rest != ':' && *rest != '.')
		return 1;
	if (take_offcore_code(spec, slot))
		return -1;
	spec->is_libpfm = true;
	spec->has_name = true;
	for (rest = *rest ? rest + 1 : NULL; rest;) {
		char *word = strsep(&rest, ":.");
		const u64 bits = part_bits(spec, word);
		const int ret = bits ? 0 : read_modifier(spec, word);

		if (ret < 0)
			return -1;
		if (ret) {
			error_format(spec->err, PMCMOD_REASON_UNKNOWN_EVENT,
				     "'%s' is no request or response that pmcctl knows on %s", word,
				     spec->pmu->title);
			return error_hint(
				spec->err,
				"Give OFFCORE_RSP as a number, or see 'pmcctl explain 0x%llx'.",
				spec->hw.code);
		}
		spec->hw.extra |= bits;
		has_parts |= bits && *word > '9';
	}
	if (has_parts && part_bits(spec, "any_response"))
		complete_parts(spec);
	return 0;
}
