/* SPDX-License-Identifier: GPL-2.0 */
/* Tables of events, their text format, and where they are kept. */
#ifndef PMCCTL_CATALOG_TABLE_H
#define PMCCTL_CATALOG_TABLE_H

#include <limits.h>

#include "base/lines.h"
#include "catalog.h"

#define TABLE_MAX_EVENTS 65536
#define TABLE_MAX_NAME	 200
#define TABLE_KEY_LEN	 64

/* One line of a table */
struct table_row {
	struct catalog_entry entry;
	u64 counters_smt_off; /* 0 means the same as with SMT */
	const char *description;
};

/* All zeros is the empty table. */
struct table {
	struct table_row *rows;
	size_t nr;
	size_t room;
	bool is_small; /* starts with room for a few rows, not for all of a CPU's events */
	u32 *buckets;  /* a hash of the names: the row's index plus one */
	char **texts;  /* what the rows point into */
	size_t nr_texts;
};

void table_free(struct table *table);
/*
 * Gives @text to the table to free; on failure it is freed at once. NULL counts as a failed
 * allocation.
 */
int table_adopt(struct table *table, char *text, struct pmcctl_error *err);
struct table_row *table_find(const struct table *table, const char *name);
/* Adds a row, or replaces the one with its name. The strings are not copied. */
int table_put(struct table *table, const struct table_row *row, struct pmcctl_error *err);

int table_check_name(const char *name, struct pmcctl_error *err);
/* Reads and checks the first line, which has the version. */
int table_parse_header(struct lines *lines, struct pmcctl_error *err);
int table_parse_row(char *line, struct table_row *row, struct pmcctl_error *err);
/* Adds the rows in @lines, each with @flags too, and takes its text. */
int table_parse(struct table *table, struct lines *lines, u32 flags, struct pmcctl_error *err);
/* Adds the rows in @dir's table for @key. A table that does not exist has none. */
int table_load(struct table *table, const char *dir, const char *key, struct pmcctl_error *err);
/* Writes the rows in the text format, sorted by name. */
int table_write(const struct table *table, FILE *out, struct pmcctl_error *err);

/* The text of events/NAME.txt, or NULL. */
const char *catalog_builtin(const char *name);
/* The NAME of the @index'th of those, or NULL past the last. */
const char *catalog_builtin_at(size_t index);
/* Adds the vendor's events that are built in for @pmu. */
int catalog_add_builtin(struct table *table, const struct target_pmu *pmu,
			struct pmcctl_error *err);
/* Adds perf's generic events. Each may use the same counters as a row with its code. */
int catalog_add_generic(struct table *table, const struct target_pmu *pmu,
			struct pmcctl_error *err);
/* The name that perf prints for one of its aliases, or NULL. */
const char *catalog_generic_name(const char *alias, char buf[TABLE_KEY_LEN]);
/* The description of a generic event, which the caller frees; NULL for any other @name. */
char *catalog_generic_description(const char *name);

/* The name of @pmu's table in a catalog folder. */
const char *catalog_key(const struct target_pmu *pmu, char buf[TABLE_KEY_LEN]);
int catalog_path(char path[PATH_MAX], const char *dir, const char *key, struct pmcctl_error *err);
/* The user's default catalog folder, or NULL if the user has no home. */
const char *catalog_default_dir(char buf[PATH_MAX]);
/* Where the vendors' descriptions are, if they were built. */
const char *catalog_description_dir(char buf[PATH_MAX]);

#endif /* PMCCTL_CATALOG_TABLE_H */
