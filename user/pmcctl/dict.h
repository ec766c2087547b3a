/* SPDX-License-Identifier: GPL-2.0 */
/* A hash table from strings of bytes to values that never move. */
#ifndef PMCCTL_DICT_H
#define PMCCTL_DICT_H

#include <pmcmod/types.h>

/* All zeros is the empty table. */
struct dict {
	void **values; /* in the order in which they were added; the caller may sort them */
	size_t nr;
	struct dict_slot *slots;
	size_t nr_slots;
};

void *dict_find(const struct dict *dict, const void *key, size_t key_size);
/* Finds @key's value, or adds one of @value_size zeros. */
void *dict_get(struct dict *dict, const void *key, size_t key_size, size_t value_size);
/* The table's own copy of @text. Equal texts have the same address. */
const char *dict_intern(struct dict *dict, const char *text);
void dict_free(struct dict *dict);

#endif /* PMCCTL_DICT_H */
