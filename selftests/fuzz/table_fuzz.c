// SPDX-License-Identifier: GPL-2.0
/* A table in the user's catalog. */
#include "fuzz.h"

void fuzz_one(const struct target *target, char *text, size_t size)
{
	const struct target_pmu *pmu = &target->pmus[0];
	char path[PATH_MAX], buf[TABLE_KEY_LEN];
	const char *key = catalog_key(pmu, buf);
	struct pmcctl_error err = {};
	struct table table = {};

	if (catalog_path(path, ".", key, &err))
		abort();
	write_file(path, text, size);
	if (table_load(&table, ".", key, &err)) {
		check_refusal(&err);
	} else {
		check_table(&table);
		if (catalog_add_generic(&table, pmu, &err))
			check_refusal(&err);
	}
	table_free(&table);
}
