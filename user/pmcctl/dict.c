// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "dict.h"
#include "memory.h"

#define FIRST_SLOTS 16

/* A value and its key are one allocation, the value first. */
struct dict_slot {
	char *value;
	const char *key;
	u32 key_size;
	u32 hash;
};

static u64 mix(u64 hash, u64 word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 32;
}

static u32 hash_bytes(const u8 *bytes, size_t size)
{
	u64 hash = size, word;

	for (; size >= sizeof(word); size -= sizeof(word), bytes += sizeof(word)) {
		memcpy(&word, bytes, sizeof(word));
		hash = mix(hash, word);
	}
	for (word = 0; size; size--)
		word = word << 8 | bytes[size - 1];
	return (u32)mix(hash, word);
}

/* The slot that holds @key, or else the free one where it belongs. */
static struct dict_slot *find_slot(const struct dict *dict, const void *key, size_t size, u32 hash)
{
	for (size_t i = hash;; i++) {
		struct dict_slot *slot = &dict->slots[i & (dict->nr_slots - 1)];

		if (!slot->value ||
		    (slot->hash == hash && slot->key_size == size && !memcmp(slot->key, key, size)))
			return slot;
	}
}

static void grow(struct dict *dict)
{
	struct dict_slot *old = dict->slots;
	const size_t nr_old = dict->nr_slots;

	dict->nr_slots = nr_old ? 2 * nr_old : FIRST_SLOTS;
	dict->slots = memory_zeroed(dict->nr_slots, sizeof(*old));
	for (size_t i = 0; i < nr_old; i++) {
		if (old[i].value)
			*find_slot(dict, old[i].key, old[i].key_size, old[i].hash) = old[i];
	}
	free(old);
}

void *dict_find(const struct dict *dict, const void *key, size_t key_size)
{
	return dict->nr ? find_slot(dict, key, key_size, hash_bytes(key, key_size))->value : NULL;
}

void *dict_get(struct dict *dict, const void *key, size_t key_size, size_t value_size)
{
	const u32 hash = hash_bytes(key, key_size);
	struct dict_slot *slot;

	if (2 * dict->nr >= dict->nr_slots)
		grow(dict);
	slot = find_slot(dict, key, key_size, hash);
	if (!slot->value) {
		slot->value = memory_zeroed(1, value_size + key_size);
		slot->key = memcpy(slot->value + value_size, key, key_size);
		slot->key_size = key_size;
		slot->hash = hash;
		*array_push(dict->values, dict->nr) = slot->value;
	}
	return slot->value;
}

const char *dict_intern(struct dict *dict, const char *text)
{
	return dict_get(dict, text, strlen(text) + 1, 0);
}

void dict_free(struct dict *dict)
{
	for (size_t i = 0; i < dict->nr; i++)
		free(dict->values[i]);
	free(dict->values);
	free(dict->slots);
	*dict = (struct dict){};
}
