// SPDX-License-Identifier: GPL-2.0
/* A mapfile.csv, beside the fixtures that Intel's names. */
#include "fuzz.h"

void fuzz_one(const struct target *target, char *text, size_t size)
{
	/* Its rows must not lead out of the scratch folder. */
	if (strstr(text, ".."))
		return;
	write_file("import/perfmon/mapfile.csv", text, size);
	check_import(target, "import/perfmon");
}
