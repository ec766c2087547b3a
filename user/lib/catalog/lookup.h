/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the catalog's entry for a code, or for a name in another tool's spelling. */
#ifndef PMCCTL_LOOKUP_H
#define PMCCTL_LOOKUP_H

#include "catalog.h"

/* Like catalog_find(), and punctuation does not matter either. */
const struct catalog_entry *lookup_name(const struct catalog *catalog, const char *name);
/* Our name for what another tool calls @name, which is in lower case; or NULL. */
const char *lookup_alias(const char *name);
/* Whether @entry is FAMILY.UMASK, and has an event select. */
bool lookup_in_family(const struct pmc_pmu *pmu, const struct catalog_entry *entry,
		      const char *family);

/*
 * The nearest entry whose code equals that of @hw within @mask. If @mask is all ones, the
 * companion values must be equal too.
 */
const struct catalog_entry *lookup_code(const struct catalog *catalog, u64 mask,
					const struct pmc_event *hw);
/* The mask that tells events apart, whatever their modifiers. */
u64 lookup_selector_mask(const struct pmc_pmu *pmu);
/*
 * Returns @hw with the code under which the catalog lists it. An event may have several
 * codes, as an offcore event has one for each register.
 */
struct pmc_event lookup_as_listed(const struct pmc_pmu *pmu, const struct catalog *catalog,
				  const struct pmc_event *hw);
/* The next entry after @prev, or the first, that completes @hw with a companion value. */
const struct catalog_entry *lookup_next_candidate(const struct target_pmu *pmu,
						  const struct catalog *catalog,
						  const struct pmc_event *hw,
						  const struct catalog_entry *prev);

#endif /* PMCCTL_LOOKUP_H */
