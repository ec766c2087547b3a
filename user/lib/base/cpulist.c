// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cpulist.h"

unsigned int cpulist_next(const struct cpulist *list, unsigned int from)
{
	for (; from < CPULIST_MAX; from = (from | 63) + 1) {
		const unsigned int bit = pmc_next_bit(list->words[from / 64], from % 64);

		if (bit < 64)
			return from / 64 * 64 + bit;
	}
	return CPULIST_MAX;
}

static bool take_number(const char **text, unsigned long *number)
{
	char *end;

	*text += strspn(*text, " ");
	if (**text < '0' || **text > '9')
		return false;
	*number = strtoul(*text, &end, 10);
	*text = end + strspn(end, " ");
	return *number < CPULIST_MAX;
}

static bool take_range(const char **text, struct cpulist *list)
{
	unsigned long first, last;

	if (!take_number(text, &first))
		return false;
	last = first;
	if (**text == '-') {
		++*text;
		if (!take_number(text, &last) || last < first)
			return false;
	}
	while (first <= last)
		cpulist_add(list, first++);
	return true;
}

int cpulist_parse(struct cpulist *list, const char *text, struct pmcctl_error *err)
{
	struct cpulist parsed = *list;

	for (const char *next = text; take_range(&next, &parsed); next++) {
		if (!*next) {
			*list = parsed;
			return 0;
		}
		if (*next != ',')
			break;
	}
	return error_set(err, PMCMOD_REASON_USAGE,
			 "'%s' is not a list of CPUs from 0 to %d, such as 0-3,8", text,
			 CPULIST_MAX - 1);
}

char *cpulist_format(const struct cpulist *list)
{
	const char *comma = "";
	char *text = NULL;
	unsigned int cpu;
	size_t size;
	bool failed;
	FILE *out = open_memstream(&text, &size);

	if (!out) {
		memory_note_failure();
		return NULL;
	}
	cpulist_for_each(cpu, list) {
		const unsigned int first = cpu;

		while (cpulist_has(list, cpu + 1))
			cpu++;
		fprintf(out, "%s%u", comma, first);
		if (cpu > first)
			fprintf(out, "-%u", cpu);
		comma = ",";
	}
	failed = ferror(out);
	if (fclose(out) || failed || !text)
		memory_note_failure();
	return text;
}
