// SPDX-License-Identifier: GPL-2.0
/* Where the tables that are not built in are kept. */
#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "table.h"

#ifndef DATA_DIR
#define DATA_DIR "/usr/local/share/pmcctl"
#endif

const char *catalog_key(const struct target_pmu *pmu, char buf[TABLE_KEY_LEN])
{
	const char *end = pmu->id;

	if (*pmu->model && strcmp(pmu->table, "intel-generic") != 0 &&
	    strcmp(pmu->table, "amd-generic") != 0)
		return pmu->table;
	/*
	 * Models that share a generic table share no other events: use the id, less its
	 * stepping.
	 */
	for (int i = 0; i < 3 && *end; i++)
		end = strchrnul(end + 1, '-');
	snprintf(buf, TABLE_KEY_LEN, "%.*s-%s", (int)(end - pmu->id), pmu->id, pmu->name);
	return buf;
}

int catalog_path(char path[PATH_MAX], const char *dir, const char *key, struct pmcctl_error *err)
{
	if (snprintf(path, PATH_MAX, "%s/%s.txt", dir, key) >= PATH_MAX)
		return error_set(err, PMCMOD_REASON_INVALID, "the catalog's path is too long");
	return 0;
}

const char *catalog_default_dir(char buf[PATH_MAX])
{
	const char *base = secure_getenv("XDG_DATA_HOME"), *below = "";

	/* The XDG specification says to ignore a relative path. */
	if (!base || *base != '/') {
		base = secure_getenv("HOME");
		below = "/.local/share";
	}
	if (!base || *base != '/')
		return NULL;
	return snprintf(buf, PATH_MAX, "%s%s/pmcctl/catalog", base, below) < PATH_MAX ? buf : NULL;
}

const char *catalog_description_dir(char buf[PATH_MAX])
{
	static const char *const places[] = { "descriptions", "../share/pmcctl/descriptions" };
	char program[PATH_MAX] = "";
	const char *dir;

	if (readlink("/proc/self/exe", program, sizeof(program) - 1) > 0) {
		dir = dirname(program);
		for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
			if (snprintf(buf, PATH_MAX, "%s/%s", dir, places[i]) < PATH_MAX &&
			    !access(buf, X_OK))
				return buf;
		}
	}
	return DATA_DIR "/descriptions";
}
