// SPDX-License-Identifier: GPL-2.0
/* LIKWID's own names for events, which a counter after them marks: NAME:COUNTER:OPTION. */
#include "catalog/names.h"
#include "spec.h"

static bool is_pseudo(const struct spec *spec, u64 code)
{
	return spec_is(spec, PMCMOD_VENDOR_INTEL) && !(code & X86_EVENT);
}

static void compare_with_vendor(struct spec *spec, const char *name, bool on_fixed)
{
	const struct catalog_entry *entry = lookup_name(spec->catalog, name);
	char ours[CODE_TEXT_LEN], theirs[CODE_TEXT_LEN];

	if (!entry || entry->flags & CATALOG_GENERIC)
		return;
	if (entry->code == spec->hw.code && entry->extra == spec->hw.extra)
		spec->named = entry;
	else if (!on_fixed)
		notes_add(spec->notes, "%s: LIKWID's code, %s, is taken; the vendor's %s is %s",
			  spec->input, code_text(spec->hw.code, spec->hw.extra, ours), entry->name,
			  code_text(entry->code, entry->extra, theirs));
}

/*
 * On POWER, LIKWID uses IBM's names, and where its codes differ it is mistaken. A counter
 * after the name may be IBM's spelling too, so IBM's code is taken.
 */
static bool is_ibm_name(struct spec *spec, const char *name, u64 likwid_code)
{
	const struct catalog_entry *entry = lookup_name(spec->catalog, name);
	struct meaning ibm;
	u64 code;

	if (!entry)
		return false;
	ibm = meaning_of(entry);
	for (unsigned int i = 1; (code = spec_alternative(spec, &ibm.hw, i)); i++) {
		if (code == likwid_code)
			return true;
	}
	notes_add(spec->notes, "%s: IBM's code, 0x%llx, is taken; LIKWID's is 0x%llx", spec->input,
		  entry->code, likwid_code);
	return true;
}

int read_likwid(struct spec *spec, char *text)
{
	char *colon = strchr(text, ':');
	struct listed_name listed = {};
	bool on_fixed, found;

	if (!colon || !likwid_counter_digits(colon + 1))
		return 1;
	on_fixed = colon[1] == 'f';
	spec->is_likwid = true;
	*colon = '\0';
	/* A dot makes it the vendor's name, with a counter. */
	found = !strcmp(text, "generic_event") ||
		(!strchr(text, '.') && names_find("likwid", spec->pmu->table, text, &listed) &&
		 (on_fixed || !is_pseudo(spec, listed.code)));
	if (!found ||
	    (spec_is(spec, PMCMOD_VENDOR_POWER) && is_ibm_name(spec, text, listed.code))) {
		*colon = ':';
		return 1;
	}
	spec->has_name = true;
	spec->is_implied =
		spec_is(spec, PMCMOD_VENDOR_AMD) && (listed.code & AMD_MERGE) == AMD_MERGE;
	spec->hw.code = listed.code;
	spec->hw.extra = listed.extra;
	compare_with_vendor(spec, text, on_fixed);
	if (listed.value)
		notes_add(
			spec->notes,
			"%s: LIKWID's code for Zen 4, 0x%llx, is taken; its list for Zen 4c has 0x%llx",
			spec->input, listed.code, listed.value);
	return read_modifiers(spec, colon + 1);
}
