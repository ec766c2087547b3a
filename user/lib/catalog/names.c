// SPDX-License-Identifier: GPL-2.0
/* The lists are searched in place: few runs need them, and then for a few names only. */
#include <stdlib.h>

#include "base/words.h"
#include "names.h"
#include "table.h"

static bool heading_names(const char *heading, const char *table)
{
	while (*heading != ']') {
		const size_t len = strcspn(++heading, " ]");

		if (!strncmp(heading, table, len) && !table[len])
			return true;
		heading += len;
	}
	return false;
}

static void read_values(const char *text, struct listed_name *found)
{
	*found = (struct listed_name){};
	for (u64 *next = &found->code; *text++ == ' '; next = &found->extra) {
		const char *equals = memchr(text, '=', strcspn(text, BLANKS));
		char *end;

		if (equals)
			found->value = strtoull(equals + 1, &end, 0);
		else
			*next = strtoull(text, &end, 0);
		text = end;
	}
}

bool names_find(const char *file, const char *table, const char *name, struct listed_name *found)
{
	const char *line = catalog_builtin(file);

	if (!*name || strpbrk(name, BLANKS "#["))
		return false;
	while (line && *line) {
		const char *rest = name_skip(line, name);

		if (rest && (*rest == ' ' || *rest == '\n')) {
			if (found)
				read_values(rest, found);
			return true;
		}
		if (*line == '[' && !heading_names(line, table))
			line = strstr(line, "\n["); /* the next section */
		else
			line = strchr(line, '\n');
		if (line)
			line++;
	}
	return false;
}
