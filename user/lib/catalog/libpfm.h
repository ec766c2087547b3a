/* SPDX-License-Identifier: GPL-2.0 */
/* libpfm4's names for PMUs and events, many of which are not the vendors'. */
#ifndef PMCCTL_LIBPFM_H
#define PMCCTL_LIBPFM_H

#include "names.h"
#include "target/target.h"

#define LIBPFM_NAME_LEN 128

/* What libpfm4 writes before "::" for this core type, or NULL. */
const char *libpfm_pmu_name(const struct target_pmu *pmu);
/* Whether "@name::" is a prefix for this core type */
bool libpfm_is_pmu(const struct target_pmu *pmu, const char *name);

/*
 * Looks up one of libpfm4's names. For OFFCORE_RESPONSE_0:PART, @found->value has the bits
 * of that part alone.
 */
bool libpfm_find_name(const struct target_pmu *pmu, const char *name, struct listed_name *found);
/* Like libpfm_find_name(), without what libpfm4 has added or corrected since Debian's version. */
bool libpfm_find_old_name(const struct target_pmu *pmu, const char *name,
			  struct listed_name *found);
/*
 * Finds libpfm4's name for a code. Of several, it takes the one that matches @preferred,
 * which may be NULL, or else the first.
 */
bool libpfm_find_code(const struct target_pmu *pmu, u64 code, u64 extra, const char *preferred,
		      char name[LIBPFM_NAME_LEN]);

#endif /* PMCCTL_LIBPFM_H */
