// SPDX-License-Identifier: GPL-2.0
/* What only libpfm4 has: PMU prefixes, and offcore events put together from parts. */
#include "catalog/libpfm.h"
#include "spec.h"

/* The fields of OFFCORE_RSP, up to Cascade Lake. Later models have only whole names. */
#define REQUESTS     GENMASK_ULL(15, 0)
#define ANY_RESPONSE BIT_ULL(16)
#define SUPPLIERS    GENMASK_ULL(30, 17)
#define SNOOPS	     GENMASK_ULL(37, 31)
#define OUTSTANDING  BIT_ULL(38)

/* What libpfm4 makes of each part when it stands alone, and so has defaults in the other fields */
struct parts {
	unsigned int slot;
	unsigned int nr;
	u64 in_any;
	u64 in_all;
};

int read_libpfm_prefix(struct spec *spec, const char *prefix)
{
	spec->is_libpfm = true;
	if (word_in(prefix, "perf perf_raw ix86arch"))
		return 0;
	if (refuse_foreign_pmu(spec, prefix))
		return -1;
	spec->has_core_type = true;
	if (libpfm_is_pmu(spec->pmu, prefix))
		return 0;
	spec->miss = MISS_CORE_TYPE;
	error_format(spec->err, PMCMOD_REASON_UNKNOWN_EVENT, "'%s::' is not the PMU of %s", prefix,
		     spec->pmu->title);
	return error_hint(spec->err, "Leave the prefix out, or name that CPU with --model.");
}

static bool find_part(const struct spec *spec, const char *event, const char *word,
		      struct listed_name *part)
{
	char name[EVENT_MAX_INPUT + sizeof("offcore_response_0:")];

	snprintf(name, sizeof(name), "%s:%s", event, word);
	return libpfm_find_name(spec->pmu, name, part);
}

/* The value of the event OCR.@word, or 0. As with its whole name, the vendor's wins. */
static u64 ocr_bits(const struct spec *spec, const char *word)
{
	char name[EVENT_MAX_INPUT + sizeof("ocr.")];
	const struct catalog_entry *entry;
	struct listed_name listed = {};

	snprintf(name, sizeof(name), "ocr.%s", word);
	entry = lookup_name(spec->catalog, name);
	if (libpfm_find_name(spec->pmu, name, &listed) && entry && entry->extra != listed.extra)
		notes_add(spec->notes,
			  "%s: %s, with the value 0x%llx, is taken; libpfm4's value is 0x%llx",
			  spec->input, entry->name, entry->extra, listed.extra);
	return entry ? entry->extra : listed.extra;
}

/* The bits that @word stands for: a part, a number, or the rest of an OCR event's name. */
static u64 part_bits(const struct spec *spec, const char *word, struct parts *parts)
{
	struct listed_name part;
	u64 bits;

	if (text_to_u64(word, 0, &bits))
		return bits;
	if ((parts->slot && find_part(spec, "offcore_response_1", word, &part)) ||
	    find_part(spec, "offcore_response_0", word, &part)) {
		parts->in_any |= part.extra;
		parts->in_all &= part.extra;
		return part.value;
	}
	return ocr_bits(spec, word);
}

/* Without a request, a response, or a supplier's snoop results, the event would count nothing. */
static void complete_parts(struct spec *spec, const struct parts *parts)
{
	u64 *extra = &spec->hw.extra;

	if (parts->nr == 1)
		*extra |= parts->in_any;
	if (!(*extra & REQUESTS))
		*extra |= parts->in_all & (REQUESTS | ANY_RESPONSE);
	if (!(*extra & (ANY_RESPONSE | SUPPLIERS | OUTSTANDING)))
		*extra |= parts->in_any & (*extra & SNOOPS ? ANY_RESPONSE | SUPPLIERS : ~REQUESTS);
	else if (!(*extra & SNOOPS))
		*extra |= parts->in_any & SNOOPS;
	if (*extra & ANY_RESPONSE && *extra & SUPPLIERS)
		notes_add(
			spec->notes,
			"%s: as in libpfm4, ANY_RESPONSE is set, which overrides the supplier; naming a request may avoid that",
			spec->input);
}

static void take_default_parts(struct spec *spec)
{
	struct listed_name bare;

	if (spec->is_likwid || !libpfm_find_name(spec->pmu, "offcore_response_0", &bare))
		return;
	spec->hw.extra = bare.extra;
	notes_add(spec->notes, "%s: read with libpfm4's default request and response, 0x%llx",
		  spec->input, bare.extra);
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
	struct parts parts = { .in_all = ~0ULL };

	if (!rest || (*rest != '0' && *rest != '1') || !spec_is(spec, PMCMOD_VENDOR_INTEL))
		return 1;
	parts.slot = *rest++ - '0';
	rest = skip_prefix(rest, "_options") ?: rest;
	if (*rest && *rest != ':' && *rest != '.')
		return 1;
	if (take_offcore_code(spec, parts.slot))
		return -1;
	spec->is_libpfm = true;
	spec->has_name = true;
	for (rest = *rest ? rest + 1 : NULL; rest;) {
		char *word = strsep(&rest, ":.");
		const u64 bits = part_bits(spec, word, &parts);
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
		parts.nr += !!bits;
		spec->has_typed_extra |= bits && *word <= '9';
	}
	if (parts.in_any)
		complete_parts(spec, &parts);
	else if (!spec->hw.extra)
		take_default_parts(spec);
	return 0;
}
