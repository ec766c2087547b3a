/* SPDX-License-Identifier: GPL-2.0 */
/* What is known of OProfile's events without its files. */
#ifndef PMCCTL_CATALOG_OPROFILE_H
#define PMCCTL_CATALOG_OPROFILE_H

#include "target/target.h"

/* One of Intel's architectural events, which OProfile writes in capitals */
struct oprofile_event {
	const char *name;
	u64 code;
	const char *generic; /* perf's name for it if that may take a fixed counter, or NULL */
};

/* Finds an architectural event by its @name in any letter case, or returns NULL. */
const struct oprofile_event *oprofile_architectural(const struct target_pmu *pmu, const char *name);
/* The folder below OProfile's "events" for this CPU, or NULL. */
const char *oprofile_folder(const struct target_pmu *pmu);

#endif /* PMCCTL_CATALOG_OPROFILE_H */
