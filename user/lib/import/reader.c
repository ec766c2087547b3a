// SPDX-License-Identifier: GPL-2.0
#include <libgen.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "base/words.h"
#include "catalog/names.h"
#include "reader.h"

#define MAX_DESCRIPTION 2000

bool reader_is_for(const struct reader *reader, enum pmcmod_vendor vendor)
{
	return reader->target->pmus[0].hw.vendor == vendor;
}

int reader_encode_x86(const struct reader *reader, const struct x86_fields *fields, u64 *code)
{
	const bool intel = reader_is_for(reader, PMCMOD_VENDOR_INTEL);
	const struct {
		const char *name;
		u64 value, max;
		unsigned int shift, high_shift; /* of bits 7:0, and of those above */
	} layout[] = {
		{ "event code", fields->event, intel ? 0xff : 0xfff, 0, 32 },
		{ "unit mask", fields->umask, intel ? 0xffff : 0xff, 8, 40 },
		{ "edge flag", fields->edge, 1, 18, 0 },
		{ "AnyThread flag", fields->any, intel, 21, 0 },
		{ "invert flag", fields->invert, 1, 23, 0 },
		{ "counter mask", fields->cmask, 0xff, 24, 0 },
		{ "equal flag", fields->equal, intel, 36, 0 },
	};

	*code = 0;
	for (size_t i = 0; i < ARRAY_SIZE(layout); i++) {
		const u64 value = layout[i].value;

		if (value > layout[i].max) {
			error_format(reader->err, PMCMOD_REASON_INVALID,
				     "the %s 0x%llx is too large for %s", layout[i].name, value,
				     reader->target->pmus[0].title);
			return error_hint(reader->err,
					  "If the file is for another CPU, use --model.");
		}
		*code |= (value & 0xff) << layout[i].shift | value >> 8 << layout[i].high_shift;
	}
	return 0;
}

const char *reader_core_type(const struct target_pmu *pmu)
{
	static const char *const types[] = { "cpu_core", "cpu_atom", "cpu_lowpower" };
	const char *suffix = strrchr(pmu->table, '-');

	for (size_t i = 0; suffix && i < ARRAY_SIZE(types); i++) {
		if (!strcmp(suffix + 1, types[i] + strlen("cpu_")))
			return types[i];
	}
	return pmu->name;
}

/* The index of the core type in the target, or -1. */
static int find_core_type(const struct target *target, const char *core_type)
{
	if (!core_type)
		return 0;
	for (unsigned int i = 0; i < target->nr_pmus; i++) {
		if (!strcasecmp(core_type, reader_core_type(&target->pmus[i])))
			return i;
	}
	return -1;
}

/* One line of printable text, with single spaces. */
static char *clean_description(const char *text)
{
	char buf[MAX_DESCRIPTION + 1];
	size_t len = 0;

	for (; *text && len < MAX_DESCRIPTION; text++) {
		if (!strchr(BLANKS, *text))
			buf[len++] = *text;
		else if (len && buf[len - 1] != ' ')
			buf[len++] = ' ';
	}
	buf[len] = '\0';
	return text_sanitize(lines_trim(buf));
}

static int put_copy(struct table *table, const struct table_row *row, const char *description,
		    struct pmcctl_error *err)
{
	struct table_row copy = *row;
	char *text;

	if (!description || asprintf(&text, "%s%c%s", row->entry.name, '\0', description) < 0)
		return error_nomem(err);
	if (table_adopt(table, text, err))
		return -1;
	copy.entry.name = text;
	copy.description = text + strlen(text) + 1;
	return table_put(table, &copy, err);
}

static bool differs(const struct table_row *old, const struct table_row *row)
{
	return old && (old->entry.code != row->entry.code || old->entry.extra != row->entry.extra);
}

/* Some published files have codes that are known to be wrong; events/corrections.txt says why. */
static void correct(const struct reader *reader, const struct target_pmu *pmu,
		    struct catalog_entry *entry)
{
	struct listed_name right;

	if (!names_find("corrections", pmu->table, entry->name, &right) ||
	    entry->code != right.value)
		return;
	notes_add(reader->import->notes,
		  "%s: the file's code for %s, 0x%llx, is known to be wrong; 0x%llx is taken",
		  pmu->table, entry->name, entry->code, right.code);
	entry->code = right.code;
}

int reader_add(const struct reader *reader, struct table file[PMCMOD_MAX_PMUS],
	       const char *core_type, const struct table_row *row)
{
	const struct target *target = reader->target;
	const int index = find_core_type(target, core_type ?: reader->core_type);
	struct table_row corrected = *row;
	char *description;
	int ret;

	if (index < 0) {
		reader->import->nr_skipped++;
		return 0;
	}
	if (target->nr_pmus > 1 && !core_type && !reader->core_type)
		return reader_refuse_hybrid(reader);
	if (table_check_name(row->entry.name, reader->err))
		return -1;
	correct(reader, &target->pmus[index], &corrected.entry);
	row = &corrected;
	if (differs(table_find(&file[index], row->entry.name), row))
		return error_set(reader->err, PMCMOD_REASON_INVALID,
				 "%s is listed twice, with different codes", row->entry.name);
	description = clean_description(row->description);
	ret = put_copy(&file[index], row, description, reader->err);
	free(description);
	return ret;
}

int reader_refuse_hybrid(const struct reader *reader)
{
	error_format(reader->err, PMCMOD_REASON_INVALID,
		     "the CPU is hybrid, and the file does not say which cores it is for");
	return error_hint(reader->err, "Add --core-type cpu_core or --core-type cpu_atom.");
}

struct import_table *reader_table(const struct reader *reader, const struct target_pmu *pmu)
{
	struct import_table **link = &reader->import->tables;
	char buf[TABLE_KEY_LEN];
	const char *key = catalog_key(pmu, buf);

	while (*link && strcmp((*link)->key, key) != 0)
		link = &(*link)->next;
	if (*link)
		return *link;
	*link = calloc(1, sizeof(**link));
	if (*link) {
		(*link)->pmu = *pmu;
		snprintf((*link)->key, sizeof((*link)->key), "%s", key);
	} else {
		error_format_nomem(reader->err);
	}
	return *link;
}

static int merge(const struct reader *reader, const struct target_pmu *pmu,
		 const struct table *file)
{
	struct import_table *table = reader_table(reader, pmu);

	if (!table)
		return -1;
	for (size_t i = 0; i < file->nr; i++) {
		const struct table_row *row = &file->rows[i];

		if (differs(table_find(&table->events, row->entry.name), row))
			notes_add(
				reader->import->notes,
				"%s: the files disagree on %s; the last one read wins, with 0x%llx",
				table->key, row->entry.name, row->entry.code);
		if (put_copy(&table->events, row, row->description, reader->err))
			return -1;
	}
	reader->import->nr_read += file->nr;
	return 0;
}

int reader_finish(const struct reader *reader, struct table file[PMCMOD_MAX_PMUS], int ret)
{
	for (unsigned int i = 0; i < PMCMOD_MAX_PMUS; i++) {
		if (!ret && file[i].nr)
			ret = merge(reader, &reader->target->pmus[i], &file[i]);
		table_free(&file[i]);
	}
	return ret;
}

int reader_join(const struct reader *reader, char path[PATH_MAX], const char *dir, const char *name)
{
	if (snprintf(path, PATH_MAX, "%s%s%s", dir, *name && *name != '/' ? "/" : "", name) >=
	    PATH_MAX)
		return error_set(reader->err, PMCMOD_REASON_INVALID,
				 "a path is too long: %.200s...", path);
	return 0;
}

int reader_parent(const struct reader *reader, char dir[PATH_MAX], const char *path)
{
	char copy[PATH_MAX];

	if (reader_join(reader, copy, path, ""))
		return -1;
	return reader_join(reader, dir, dirname(copy), "");
}
