// SPDX-License-Identifier: GPL-2.0
/* A table of events in memory, with names that are unique whatever their case. */
#include <stdlib.h>
#include <strings.h>
#include <sys/param.h>

#include "table.h"

/* Spare buckets keep a search short, and ensure that it ends. */
#define BUCKETS_PER_ROW 2

void table_free(struct table *table)
{
	for (size_t i = 0; i < table->nr_texts; i++)
		free(table->texts[i]);
	free(table->texts);
	free(table->buckets);
	free(table->rows);
	*table = (struct table){};
}

int table_adopt(struct table *table, char *text, struct pmcctl_error *err)
{
	char **texts =
		text ? reallocarray(table->texts, table->nr_texts + 1, sizeof(*texts)) : NULL;

	if (!texts) {
		free(text);
		return error_nomem(err);
	}
	texts[table->nr_texts++] = text;
	table->texts = texts;
	return 0;
}

/* Hashes eight bytes at a time. Bit 5 is set in each, so that letter case does not matter. */
static u32 hash_name(const char *name)
{
	const size_t len = strlen(name);
	u64 hash = 0;

	for (size_t i = 0; i < len; i += sizeof(u64)) {
		u64 word = 0;

		if (len < sizeof(word))
			memcpy(&word, name, len);
		else
			memcpy(&word, name + MIN(i, len - sizeof(word)), sizeof(word));
		hash = (hash ^ (word | 0x2020202020202020ULL)) * 0x9e3779b97f4a7c15ULL;
		hash ^= hash >> 32;
	}
	return hash;
}

/* The bucket that holds @name, or the empty one where it belongs. */
static u32 *find_bucket(const struct table *table, const char *name)
{
	const size_t mask = BUCKETS_PER_ROW * table->room - 1;

	for (size_t at = hash_name(name);; at++) {
		u32 *bucket = &table->buckets[at & mask];

		if (!*bucket || !strcasecmp(table->rows[*bucket - 1].entry.name, name))
			return bucket;
	}
}

struct table_row *table_find(const struct table *table, const char *name)
{
	const u32 bucket = table->nr ? *find_bucket(table, name) : 0;

	return bucket ? &table->rows[bucket - 1] : NULL;
}

static int grow(struct table *table, struct pmcctl_error *err)
{
	const size_t first_room = table->is_small ? 64 : 4096;
	const size_t room = table->room ? 4 * table->room : first_room;
	struct table_row *rows;
	u32 *buckets;

	if (room > TABLE_MAX_EVENTS)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "more events than the limit of %d for one model",
				 TABLE_MAX_EVENTS);
	buckets = calloc(BUCKETS_PER_ROW * room, sizeof(*buckets));
	rows = buckets ? reallocarray(table->rows, room, sizeof(*rows)) : NULL;
	if (!rows) {
		free(buckets);
		return error_nomem(err);
	}
	free(table->buckets);
	table->buckets = buckets;
	table->rows = rows;
	table->room = room;
	for (size_t i = 0; i < table->nr; i++)
		*find_bucket(table, rows[i].entry.name) = i + 1;
	return 0;
}

int table_put(struct table *table, const struct table_row *row, struct pmcctl_error *err)
{
	u32 *bucket;

	if (table->nr == table->room && !table_find(table, row->entry.name) && grow(table, err))
		return -1;
	bucket = find_bucket(table, row->entry.name);
	if (!*bucket)
		*bucket = ++table->nr;
	table->rows[*bucket - 1] = *row;
	return 0;
}
