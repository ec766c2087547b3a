/* SPDX-License-Identifier: GPL-2.0 */
/* What the tool does when an allocation has failed; base/error.h says how that is known. */
#ifndef PMCCTL_MEMORY_H
#define PMCCTL_MEMORY_H

#include "cli.h"

/*
 * Makes a failed allocation inside Jansson refuse and exit, so that Jansson's calls need no
 * check.
 */
void memory_guard_json(struct cli *cli);
/* Refuses and exits if any allocation has failed, since a result might then lack a part. */
void memory_exit_if_failed(struct cli *cli);

/*
 * These allocators refuse and exit on failure. They are for code that allocates in many places
 * and has nothing to undo.
 */
void *memory_zeroed(size_t nr, size_t size);
void *memory_resize(void *block, size_t size);
char *memory_copy_text(const char *text);
/* Makes room for one more in an @array that has @nr elements, and has grown only by this. */
void *memory_grow(void *array, size_t nr, size_t size);

/* The address of a new last element, which is not initialized. Adds one to @nr. */
#define array_push(array, nr) ((array) = memory_grow(array, nr, sizeof(*(array))), &(array)[(nr)++])

#endif /* PMCCTL_MEMORY_H */
