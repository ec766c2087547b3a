/* SPDX-License-Identifier: GPL-2.0 */
/* Sets of CPUs, written as the kernel writes them: "0-3,8". */
#ifndef PMCCTL_CPULIST_H
#define PMCCTL_CPULIST_H

#include "error.h"

#define CPULIST_MAX 8192

/* All zeros is the empty set. */
struct cpulist {
	u64 words[CPULIST_MAX / 64];
};

static inline bool cpulist_has(const struct cpulist *list, unsigned int cpu)
{
	return cpu < CPULIST_MAX && list->words[cpu / 64] & BIT_ULL(cpu % 64);
}

static inline void cpulist_add(struct cpulist *list, unsigned int cpu)
{
	if (cpu < CPULIST_MAX)
		list->words[cpu / 64] |= BIT_ULL(cpu % 64);
}

static inline void cpulist_add_all(struct cpulist *list, const struct cpulist *more)
{
	for (size_t i = 0; i < ARRAY_SIZE(list->words); i++)
		list->words[i] |= more->words[i];
}

/* The lowest member that is at least @from, or CPULIST_MAX. */
unsigned int cpulist_next(const struct cpulist *list, unsigned int from);

#define cpulist_for_each(cpu, list)                              \
	for ((cpu) = cpulist_next(list, 0); (cpu) < CPULIST_MAX; \
	     (cpu) = cpulist_next(list, (cpu) + 1))

/* Adds the CPUs in @text to @list. On failure, @list is unchanged. */
int cpulist_parse(struct cpulist *list, const char *text, struct pmcctl_error *err);
/* Returns @list as text, which the caller frees, or NULL without memory. */
char *cpulist_format(const struct cpulist *list);

#endif /* PMCCTL_CPULIST_H */
