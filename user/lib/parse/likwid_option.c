// SPDX-License-Identifier: GPL-2.0
/* What follows the name in LIKWID's NAME:COUNTER:OPTION. */
#include "spec.h"

/* The bits of MATCH0 that LIKWID passes on to OFFCORE_RSP */
static u64 request_bits(const struct spec *spec)
{
	if (word_in(spec->pmu->table, "slm knl"))
		return 0xffff;
	return word_in(spec->pmu->table, "icl icx tgl rkl") ? 0xafb7 : 0x8fff;
}

const char *likwid_counter_digits(const char *word)
{
	const char *digits = skip_prefix(word, "fixc") ?: skip_prefix(word, "pmc");

	return digits && *digits >= '0' && *digits <= '9' ? digits : NULL;
}

/*
 * LIKWID numbers POWER's counters from 0, and IBM from 1. IBM's reading is taken
 * only outside a group file, and where it alone suits the event.
 */
static u64 power_counter(struct spec *spec, u64 number)
{
	struct pmc_event_info info;
	bool is_ibm;

	if (spec->list->flags & EVENT_LIST_LIKWID)
		return number + 1;
	pmc_event_info(&spec->pmu->hw, &spec->hw, 0, &info);
	is_ibm = !(info.counters & BIT_ULL(number + 1)) && info.counters & BIT_ULL(number);
	notes_add(spec->notes, "%s: the counter is read as %s numbers them, so it is pmc%llu",
		  spec->input, is_ibm ? "IBM" : "LIKWID", number + !is_ibm);
	return number + !is_ibm;
}

int read_likwid_counter(struct spec *spec, const char *word)
{
	const char *digits = likwid_counter_digits(word);
	const bool fixed = *word == 'f';
	u64 number;

	if (!digits || !text_to_u64(digits, 10, &number))
		return refuse_foreign_counter(spec, word) ?: 1;
	if (!fixed && number < PMCMOD_FIXED_BASE && spec_is(spec, PMCMOD_VENDOR_POWER))
		number = power_counter(spec, number);
	spec->is_likwid = true;
	spec->usual_levels = LEVEL_USER;
	return spec_pin(spec, number, fixed);
}

/* LIKWID gives OFFCORE_RSP in two parts: the requests, and the responses above them. */
static int read_match(struct spec *spec, const char *key, u64 value)
{
	const u64 requests = request_bits(spec);

	spec->has_typed_extra = true;
	if (!strcmp(key, "match1")) {
		if (!field_set(GENMASK_ULL(63, 16), value, &spec->hw.extra))
			return spec_invalid(spec, "%s has at most 48 bits", key);
		return 0;
	}

	spec->hw.extra = (spec->hw.extra & ~0xffffULL) | (value & requests);
	if (value & ~requests)
		notes_add(
			spec->notes,
			"%s: MATCH0's bits 0x%llx are dropped, as LIKWID drops them; offcore_rsp= takes the whole value",
			spec->input, value & ~requests);
	return 0;
}

int read_likwid_option(struct spec *spec, const char *key, const char *text)
{
	char hex[sizeof("0x") + 16];
	u64 value;

	/* LIKWID detects edges with a threshold of 1, unless it is given another. */
	if (spec->is_likwid && !strcmp(key, "edgedetect") && !text && !(spec->hw.code & X86_CMASK))
		return spec_set_field(spec, "edge", NULL) ?: spec_set_field(spec, "cmask", NULL);
	if (!word_in(key, "match0 match1") &&
	    !(spec->is_likwid && word_in(key, "threshold config umask")))
		return 1;
	/* Its values are hex, with or without "0x". */
	if (!text || !text_to_u64(text, 16, &value))
		return spec_invalid(spec, "%s takes a hex number of up to 64 bits, not '%s'", key,
				    text ?: "");
	if (value > 9 && !skip_prefix(text, "0x"))
		notes_add(spec->notes, "%s: %s is read as hex, as LIKWID reads it", spec->input,
			  text);
	if (word_in(key, "match0 match1"))
		return read_match(spec, key, value);
	snprintf(hex, sizeof(hex), "0x%llx", value);
	if (!strcmp(key, "threshold"))
		return spec_set_field(spec, "cmask", hex);
	if (!strcmp(key, "config"))
		return spec_set_field(spec, "event", hex);
	return spec_set_field(spec, "umask", hex);
}
