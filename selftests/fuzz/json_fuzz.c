// SPDX-License-Identifier: GPL-2.0
/* Intel's and perf's JSON. */
#include "fuzz.h"

void fuzz_one(const struct target *target, char *text, size_t size)
{
	write_file("input.json", text, size);
	check_import(target, "input.json");
}
