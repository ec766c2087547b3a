// SPDX-License-Identifier: GPL-2.0
/* The argument of -e. */
#include "fuzz.h"

void fuzz_one(const struct target *target, char *text, size_t size)
{
	if (strlen(text) == size)
		check_events(target, event_list_parse, text);
}
