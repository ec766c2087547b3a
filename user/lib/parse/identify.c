// SPDX-License-Identifier: GPL-2.0
/* Gives an event the name, the counters and the flags that the catalog has for its code. */

#include "spec.h"

static void identify_named(struct spec *spec, const struct catalog_entry *exact)
{
	const bool is_generic = spec->named->flags & CATALOG_GENERIC;

	spec->entry = spec->named;
	spec->hw.counters = spec->named->counters;
	spec->catalog_flags |= spec->named->flags;
	if (!is_generic)
		spec->name = spec->named->name;
	else if (exact && !(exact->flags & CATALOG_GENERIC))
		spec->name = exact->name;
}

int spec_identify(struct spec *spec)
{
	const struct pmc_pmu *pmu = &spec->pmu->hw;
	const struct pmc_event key = lookup_as_listed(pmu, spec->catalog, &spec->hw);
	const struct catalog_entry *exact = lookup_code(spec->catalog, ~0ULL, &key), *similar;

	if (!(spec->list->flags & EVENT_LIST_EXPLAIN) &&
	    lookup_next_candidate(spec->pmu, spec->catalog, &key, NULL))
		return refuse_incomplete(spec);
	if (spec->named && spec->named->code == key.code && spec->named->extra == key.extra) {
		identify_named(spec, exact);
		return 0;
	}
	spec->entry = exact ?: lookup_code(spec->catalog, lookup_selector_mask(pmu), &key);
	if (exact && !(exact->flags & CATALOG_GENERIC))
		spec->name = exact->name;
	if (spec->entry)
		spec->catalog_flags |= spec->entry->flags & ~CATALOG_GENERIC;
	else if (!spec->is_union && check_unlisted(spec))
		return -1;
	/* Counter limits mostly go with the event select, so an unlisted unit mask shares them. */
	similar = spec->entry ?: lookup_code(spec->catalog, field_event_mask(pmu), &key);
	if (similar && !spec_is(spec, PMCMOD_VENDOR_POWER))
		spec->hw.counters = similar->counters & PMC_GENERAL_COUNTERS;
	/* AnyThread is the one modifier that a fixed counter has too. */
	if (spec->named && spec_is(spec, PMCMOD_VENDOR_INTEL) &&
	    (spec->named->code ^ key.code) == INTEL_ANY_THREAD)
		spec->hw.counters = spec->named->counters;
	/* An offcore value without a request, in bits 15:0, counts nothing. */
	if (spec->has_typed_extra || (key.extra && !(key.extra & GENMASK_ULL(15, 0))))
		note_unlisted_extra(spec, &key);
	/* With another companion value it is another event, not a variation. */
	if (similar && similar->extra != key.extra && !spec_is(spec, PMCMOD_VENDOR_POWER))
		spec->entry = NULL;
	return 0;
}
