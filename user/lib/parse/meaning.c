// SPDX-License-Identifier: GPL-2.0
/* What one whole name stands for: in the catalog, or else in the other tools' lists. */
#include "catalog/libpfm.h"
#include "spec.h"

/*
 * Cuts @suffix and any digits after it off @name. Returns the value of the digits, 0 if
 * there are none, or -1 if @name has no such suffix.
 */
static int cut_suffix(char *name, const char *suffix)
{
	char *start = strrchr(name, '_');
	const char *digits = start ? skip_prefix(start, suffix) : NULL;
	u64 number = 0;

	if (!digits || (*digits && (strlen(digits) > 4 || !text_to_u64(digits, 10, &number))))
		return -1;
	*start = '\0';
	return (int)number;
}

bool find_listed(const struct spec *spec, const char *name, struct meaning *meaning)
{
	const struct catalog_entry *entry = name ? lookup_name(spec->catalog, name) : NULL;

	if (entry)
		*meaning = meaning_of(entry);
	return entry;
}

/* _GRP<n> told old tools which group to load; _ALT asks for another code of the event. */
static bool find_power_name(const struct spec *spec, const char *text, struct meaning *meaning)
{
	char name[EVENT_MAX_INPUT + 1];
	int index;

	snprintf(name, sizeof(name), "%.*s", EVENT_MAX_INPUT, text);
	cut_suffix(name, "_grp");
	if (find_listed(spec, name, meaning))
		return true;
	index = cut_suffix(name, "_alt");
	if (!find_listed(spec, name, meaning))
		return false;
	meaning->hw.code = spec_alternative(spec, &meaning->hw, index ?: 1) ?: meaning->hw.code;
	notes_add(spec->notes, "%s: read as %s, with the code 0x%llx", spec->input,
		  meaning->entry->name, meaning->hw.code);
	return true;
}

static bool find_libpfm_name(const struct spec *spec, const char *name, struct meaning *meaning)
{
	struct listed_name listed, old;

	/*
	 * The same words may mean another event in a version of LIKWID that pmcctl does not
	 * know.
	 */
	if (spec->list->flags & EVENT_LIST_LIKWID || !libpfm_find_name(spec->pmu, name, &listed))
		return false;
	if (spec_is(spec, PMCMOD_VENDOR_INTEL) && !(listed.code & X86_EVENT) &&
	    find_fraction(spec, listed.code, meaning))
		return true;
	*meaning = (struct meaning){ .hw = { .code = listed.code, .extra = listed.extra } };
	if (libpfm_find_old_name(spec->pmu, name, &old) && old.code != listed.code)
		notes_add(spec->notes,
			  "%s: the newest libpfm4's code, 0x%llx, is taken; older ones have 0x%llx",
			  spec->input, listed.code, old.code);
	if (spec->is_likwid)
		notes_add(spec->notes,
			  "%s: the name is not one of LIKWID's, and is read as libpfm4's",
			  spec->input);
	return true;
}

bool is_cache_abbreviation(const char *name, const struct catalog_entry *entry)
{
	return entry && entry->flags & CATALOG_GENERIC && !strpbrk(name, "-_") &&
	       strchr(entry->name, '-');
}

static bool find_alias(const struct spec *spec, const char *name, struct meaning *meaning)
{
	const char *alias = lookup_alias(name);

	if (!alias || find_listed(spec, alias, meaning))
		return alias;
	/* Some of Intel's lists leave this architectural event out. */
	return spec_is(spec, PMCMOD_VENDOR_INTEL) &&
	       !strcmp(alias, "longest_lat_cache.reference") &&
	       find_listed(spec, "cache-references", meaning);
}

/* perf's name for the fixed counter that leads the topdown-* events, which guests lack */
static bool find_general_slots(const struct spec *spec, const char *name, struct meaning *meaning)
{
	if (strcmp(name, "slots") != 0 || spec->pmu->hw.counters & PMC_FIXED(3) ||
	    !catalog_find(spec->catalog, name) || !find_listed(spec, "topdown.slots_p", meaning))
		return false;
	notes_add(spec->notes,
		  "%s: TOPDOWN.SLOTS_P is taken, as there is no fixed counter for it here",
		  spec->input);
	return true;
}

bool find_name(const struct spec *spec, const char *name, struct meaning *meaning)
{
	if (find_general_slots(spec, name, meaning))
		return true;
	if (find_listed(spec, name, meaning)) {
		if (!is_cache_abbreviation(name, meaning->entry))
			return true;
		if (spec->is_libpfm && find_libpfm_name(spec, name, meaning))
			return true;
		return !(spec->list->flags & EVENT_LIST_LIKWID);
	}
	if (find_alias(spec, name, meaning) || find_driver_name(spec, name, meaning))
		return true;
	return find_libpfm_name(spec, name, meaning) ||
	       (spec_is(spec, PMCMOD_VENDOR_POWER) && find_power_name(spec, name, meaning));
}
