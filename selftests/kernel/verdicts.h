/* SPDX-License-Identifier: GPL-2.0 */
/* Looking things up in what "pmcctl probe --json" printed. */
#ifndef SELFTESTS_VERDICTS_H
#define SELFTESTS_VERDICTS_H

#include "command.h"

/* Member @key of the check @name in the array at @path, or "". */
static inline const char *check_text(const struct output *report, const char *path,
				     const char *name, const char *key)
{
	json_t *check;
	size_t i;

	json_array_foreach(at(report, path), i, check) {
		if (!strcmp(json_string_value(json_object_get(check, "name")), name))
			return json_string_value(json_object_get(check, key)) ?: "";
	}
	return "";
}

/* "NAME=STATUS " for each check in @pmu's @part that is not ok, unless the CPU never had it. */
static inline char *losses_in(const json_t *pmu, const char *part)
{
	const char *name, *status, *remedy;
	json_t *check;
	size_t i, size;
	char *text;
	FILE *out = open_memstream(&text, &size);

	json_array_foreach(json_object_get(pmu, part), i, check) {
		remedy = NULL;
		json_unpack(check, "{s:s, s:s, s?s}", "name", &name, "status", &status, "remedy",
			    &remedy);
		if (strcmp(status, "ok") != 0 && (remedy || strcmp(status, "absent") != 0))
			fprintf(out, "%s=%s ", name, status);
	}
	fclose(out);
	return text;
}

#endif /* SELFTESTS_VERDICTS_H */
