/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The built-in lists of names that are no part of a catalog: other tools' names,
 * and what is known about them. A line is "NAME [CODE [EXTRA]] [KEY=VALUE]".
 * A heading such as "[skl skx]" says which tables the lines below it are for.
 */
#ifndef PMCCTL_CATALOG_NAMES_H
#define PMCCTL_CATALOG_NAMES_H

#include <pmcmod/types.h>

struct listed_name {
	u64 code;
	u64 extra;
	u64 value; /* after a KEY=, whose meaning is the list's own; or 0 */
};

/* Looks in events/@file.txt, where case and punctuation do not matter. @found may be NULL. */
bool names_find(const char *file, const char *table, const char *name, struct listed_name *found);

#endif /* PMCCTL_CATALOG_NAMES_H */
