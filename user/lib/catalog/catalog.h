/* SPDX-License-Identifier: GPL-2.0 */
/* Event names: the built-in tables, with the user's catalog on top. */
#ifndef PMCCTL_CATALOG_H
#define PMCCTL_CATALOG_H

#include "target/target.h"

enum catalog_flag {
	CATALOG_GENERIC = 1 << 0, /* one of perf's generic or cache names */
	CATALOG_TAKEN_ALONE = 1 << 1,
	CATALOG_PRECISE = 1 << 2, /* works only with precise sampling */
	CATALOG_DEPRECATED = 1 << 3,
	CATALOG_IMPORTED = 1 << 4, /* from the user's catalog */
};

/*
 * The fields mean what they mean in struct pmc_event. The code is that of the
 * first companion register, and the counters suit the target's SMT setting.
 */
struct catalog_entry {
	const char *name;
	u64 code;
	u64 extra;
	u64 counters;
	u32 flags;
	u32 min_period; /* the shortest that OProfile allows, or 0 */
};

/* The events of one core type. */
struct catalog {
	const struct catalog_entry *entries;
	size_t nr_entries;
};

/*
 * @dir is the user's catalog; NULL is the default one, which need not exist, and
 * "" is none. The vendor's events come first, then the generic ones.
 */
struct catalog *catalog_open(const struct target_pmu *pmu, const char *dir,
			     struct pmcctl_error *err);
void catalog_close(struct catalog *catalog);

/* Finds @name in any letter case, or by one of perf's aliases: cpu-cycles finds cycles. */
const struct catalog_entry *catalog_find(const struct catalog *catalog, const char *name);
/* The description of @entry, or "". The file of descriptions is read on first use. */
const char *catalog_describe(struct catalog *catalog, const struct catalog_entry *entry);
/* Whether the vendor's descriptions for this core type have been installed or imported. */
bool catalog_has_descriptions(struct catalog *catalog);
#define CATALOG_NO_DESCRIPTIONS \
	"the vendors' descriptions are not installed; 'make descriptions install' in pmcmod's source brings them"

/* Whether perf has such a generic or cache event on any model. */
bool catalog_is_generic_name(const char *name);

#endif /* PMCCTL_CATALOG_H */
