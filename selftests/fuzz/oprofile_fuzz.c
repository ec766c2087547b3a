// SPDX-License-Identifier: GPL-2.0
/* OProfile's unit masks, a form feed, and its events. Both can include the fixtures. */
#include "fuzz.h"

#define FOLDER "import/oprofile/ppc64/power8"

void fuzz_one(const struct target *target, char *text, size_t size)
{
	const char *events = memchr(text, '\f', size);

	if (!events)
		return;
	write_file(FOLDER "/unit_masks", text, events - text);
	events++;
	write_file(FOLDER "/events", events, text + size - events);
	check_import(target, FOLDER);
}
