// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/libc.h"
#include "table.h"

struct full_catalog {
	struct catalog catalog; /* first, so that a pointer to it is one to this */
	struct table table;	/* its rows are in the order of the entries */
	struct table descriptions;
	bool descriptions_read;
	char key[TABLE_KEY_LEN];
	struct catalog_entry entries[];
};

static const char *generic_table(const struct target_pmu *pmu)
{
	switch (pmu->hw.vendor) {
	case PMCMOD_VENDOR_INTEL:
		return "intel-generic";
	case PMCMOD_VENDOR_AMD:
		return "amd-generic";
	case PMCMOD_VENDOR_POWER:
		return "power-generic";
	default:
		return "";
	}
}

static const char *builtin_table(const char *table)
{
	char name[TABLE_KEY_LEN];

	snprintf(name, sizeof(name), "tables/%s", table);
	return catalog_builtin(name);
}

/*
 * Allocates memory that is about to be filled. One system call to map it all costs less
 * than a fault for each page.
 */
static void *malloc_prefaulted(size_t size)
{
	char *block = malloc(size);

	if (block) {
		const size_t offset = (uintptr_t)block % getpagesize();

		madvise(block - offset, size + offset, MADV_POPULATE_WRITE);
	}
	return block;
}

int catalog_add_builtin(struct table *table, const struct target_pmu *pmu, struct pmcctl_error *err)
{
	const char *text = builtin_table(pmu->table) ?: builtin_table(generic_table(pmu));
	struct lines lines = { .path = pmu->table };

	if (!text)
		return 0;
	lines.text = malloc_prefaulted(strlen(text) + 1);
	if (lines.text)
		memcpy(lines.text, text, strlen(text) + 1);
	lines.next = lines.text;
	return table_parse(table, &lines, 0, err);
}

static int add_imported(struct table *table, const char *dir, const char *key,
			struct pmcctl_error *err)
{
	char buf[PATH_MAX];

	if (!dir) {
		/* A process that changed its user may still have the old HOME. */
		dir = catalog_default_dir(buf);
		if (!dir || access(dir, X_OK))
			return 0;
	} else if (!*dir) {
		return 0;
	} else if (access(dir, F_OK)) {
		error_format_errno(err, "cannot open the catalog %s", dir);
		return error_hint(err, "'pmcctl import --catalog DIR FILE' makes one.");
	}
	return table_load(table, dir, key, err);
}

static struct catalog *build_catalog(struct table *table, const struct target_pmu *pmu,
				     const char *key, struct pmcctl_error *err)
{
	struct full_catalog *full =
		malloc_prefaulted(sizeof(*full) + table->nr * sizeof(full->entries[0]));

	if (!full) {
		(void)error_nomem(err);
		table_free(table);
		return NULL;
	}
	*full = (struct full_catalog){ .catalog = { full->entries, table->nr }, .table = *table };
	snprintf(full->key, sizeof(full->key), "%s", key);
	for (size_t i = 0; i < table->nr; i++) {
		const struct table_row *row = &table->rows[i];

		full->entries[i] = row->entry;
		if (row->counters_smt_off && !(pmu->hw.features & PMCMOD_FEATURE_SMT))
			full->entries[i].counters = row->counters_smt_off;
	}
	return &full->catalog;
}

struct catalog *catalog_open(const struct target_pmu *pmu, const char *dir,
			     struct pmcctl_error *err)
{
	char buf[TABLE_KEY_LEN];
	const char *key = catalog_key(pmu, buf);
	struct table table = {};

	if (catalog_add_builtin(&table, pmu, err) || add_imported(&table, dir, key, err) ||
	    catalog_add_generic(&table, pmu, err)) {
		table_free(&table);
		return NULL;
	}
	return build_catalog(&table, pmu, key, err);
}

void catalog_close(struct catalog *catalog)
{
	struct full_catalog *full = (struct full_catalog *)catalog;

	if (!full)
		return;
	table_free(&full->descriptions);
	table_free(&full->table);
	free(full);
}

const struct catalog_entry *catalog_find(const struct catalog *catalog, const char *name)
{
	const struct table *table = &((const struct full_catalog *)catalog)->table;
	const struct table_row *row = table_find(table, name);
	char buf[TABLE_KEY_LEN];

	if (!row) {
		name = catalog_generic_name(name, buf);
		row = name ? table_find(table, name) : NULL;
	}
	return row ? &catalog->entries[row - table->rows] : NULL;
}

/* Descriptions are a convenience: a file of them that cannot be read stops nothing. */
static const char *vendor_description(struct full_catalog *full, const struct catalog_entry *entry)
{
	const struct table_row *row;
	struct pmcctl_error ignored;
	char buf[PATH_MAX];

	if (!full->descriptions_read)
		table_load(&full->descriptions, catalog_description_dir(buf), full->key, &ignored);
	full->descriptions_read = true;
	row = table_find(&full->descriptions, entry->name);
	return row ? row->description : "";
}

const char *catalog_describe(struct catalog *catalog, const struct catalog_entry *entry)
{
	struct full_catalog *full = (struct full_catalog *)catalog;
	struct table_row *row = table_find(&full->table, entry->name);
	struct pmcctl_error ignored;
	char *text;

	if (!row)
		return "";
	if (*row->description)
		return row->description;
	if (!(entry->flags & CATALOG_GENERIC))
		return vendor_description(full, entry);
	text = catalog_generic_description(entry->name);
	if (!table_adopt(&full->table, text, &ignored))
		row->description = text;
	return row->description;
}

bool catalog_has_descriptions(struct catalog *catalog)
{
	struct full_catalog *full = (struct full_catalog *)catalog;

	for (size_t i = 0; i < full->table.nr; i++) {
		const struct table_row *row = &full->table.rows[i];

		if (row->entry.flags & CATALOG_GENERIC)
			continue;
		if (*row->description)
			return true;
		/* Without a file of descriptions, looking each name up would only cost time. */
		if ((!full->descriptions_read || full->descriptions.nr) &&
		    *vendor_description(full, &row->entry))
			return true;
	}
	return false;
}
