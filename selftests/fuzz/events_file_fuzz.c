// SPDX-License-Identifier: GPL-2.0
/* The file of --events-file. */
#include "fuzz.h"

void fuzz_one(const struct target *target, char *text, size_t size)
{
	write_file("input", text, size);
	check_events(target, event_list_read_file, "input");
}
