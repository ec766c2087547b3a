// SPDX-License-Identifier: GPL-2.0
/* mapfile.csv, in which Intel and perf say which files are for which CPU. */
#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include "base/words.h"
#include "reader.h"

#define MAX_ROWS    4096
#define MAX_PATTERN 128
/* What perf takes for the PVR of a CPU that has only the architected events */
#define ARCHITECTED_PVR 0x00ffffff

enum {
	PATTERN,
	VERSION,
	FILENAME,
	TYPE,
	CORE_TYPE,
	NATIVE_MODEL,
	ROLE,
	NR_COLUMNS
};

struct map_row {
	regex_t pattern;
	const char *filename;
	const char *core_type;
	unsigned int line;
};

struct map {
	struct lines *lines;
	char dir[PATH_MAX];
	size_t nr;
	struct map_row rows[MAX_ROWS];
};

/* Spreadsheets quote cells, and some separate them with semicolons or tabs. */
static size_t split_row(char *line, const char *cells[NR_COLUMNS])
{
	const char separator[] = { line[strcspn(line, ",;\t")], '\0' };
	size_t nr = 0;

	while (line && nr < NR_COLUMNS) {
		char *cell = lines_trim(strsep(&line, separator));
		const size_t len = strlen(cell);

		if (len >= 2 && *cell == '"' && cell[len - 1] == '"') {
			cell[len - 1] = '\0';
			cell = lines_trim(cell + 1);
		}
		cells[nr++] = cell;
	}
	return nr;
}

static const char *role_core_type(const char *role)
{
	if (!strcasecmp(role, "Core"))
		return "cpu_core";
	if (!strcasecmp(role, "Atom"))
		return "cpu_atom";
	return strcasecmp(role, "LowPower_Atom") ? NULL : "cpu_lowpower";
}

/* regcomp() copies what is repeated, so nested or large repeats would take all memory. */
static bool is_safe_pattern(const char *pattern)
{
	const char *brace = strchr(pattern, '{');

	if (strlen(pattern) > MAX_PATTERN || strchr(pattern, '\\'))
		return false;
	/* Only a character or a class may repeat, though a group may be optional. */
	for (const char *c = pattern; c[0] && c[1]; c++) {
		if (strchr("*+?})", c[0]) && strchr(c[0] == ')' ? "*+{" : "*+?{", c[1]))
			return false;
	}
	return !brace || (!strchr(brace + 1, '{') && strcspn(brace, "}") <= 2);
}

/* The heading, and the kinds of file that hold no core events */
static bool is_other_type(const char *type)
{
	static const char *const types[] = {
		"EventType",	 "uncore",  "uncore experimental", "offcore",
		"fp_arith_inst", "metrics", "retire latency",
	};

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strcasecmp(type, types[i]))
			return true;
	}
	return false;
}

/* Returns what follows an x86 vendor's name in @pattern, or NULL if it starts with none. */
static const char *skip_x86_vendor(const char *pattern)
{
	static const char *const vendors[] = { "genuineintel-", "authenticamd-", "hygongenuine-" };
	const char *rest = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(vendors) && !rest; i++)
		rest = skip_prefix(pattern, vendors[i]);
	return rest;
}

/* A pattern for x86 starts with the vendor, and one for POWER with the PVR's digits. */
static bool could_be_id(const char *pattern)
{
	const char *family = skip_x86_vendor(pattern);

	if (strpbrk(pattern, BLANKS "\"';"))
		return false;
	if (family)
		return strchr(family, '-') || strpbrk(family, ".*");
	return skip_prefix(pattern, "0x") || skip_prefix(pattern, "00") || strpbrk(pattern, "(.*");
}

static int add_row(struct map *map, char *line, struct notes *notes, struct pmcctl_error *err)
{
	const char *cells[NR_COLUMNS] = { [ROLE] = "" };
	struct map_row *row = &map->rows[map->nr];
	int failure = REG_BADPAT;
	bool hybrid;

	if (split_row(line, cells) <= TYPE)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "a row needs a CPU, a version, a file and a type");
	hybrid = !strcasecmp(cells[TYPE], "hybridcore");
	if (!hybrid && strcasecmp(cells[TYPE], "core") != 0) {
		if (!is_other_type(cells[TYPE]))
			notes_add(notes, "%s: rows of the unknown type '%.40s' are skipped",
				  map->lines->path, cells[TYPE]);
		return 0;
	}
	if (map->nr == MAX_ROWS)
		return error_set(err, PMCMOD_REASON_INVALID, "more rows than the limit of %d",
				 MAX_ROWS);
	*row = (struct map_row){ .filename = cells[FILENAME], .line = map->lines->number };
	row->core_type = hybrid ? role_core_type(cells[ROLE]) : NULL;
	if (hybrid && !row->core_type)
		return error_set(err, PMCMOD_REASON_INVALID, "'%s' is no known core role",
				 cells[ROLE]);
	if (is_safe_pattern(cells[PATTERN]))
		failure = regcomp(&row->pattern, cells[PATTERN], REG_EXTENDED | REG_ICASE);
	if (failure == REG_ESPACE)
		return error_nomem(err);
	if (failure)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "'%.200s' is no pattern for a CPU's id", cells[PATTERN]);
	if (!could_be_id(cells[PATTERN]))
		notes_add(notes, "%s:%u: '%.40s' cannot match any CPU's id, so the row is skipped",
			  map->lines->path, map->lines->number, cells[PATTERN]);
	map->nr++;
	return 0;
}

static bool matches_whole(const regex_t *pattern, const char *id)
{
	regmatch_t match;

	errno = 0;
	if (!regexec(pattern, id, 1, &match, 0))
		return !match.rm_so && !id[match.rm_eo];
	/* glibc returns REG_NOMATCH for this too. */
	if (errno == ENOMEM)
		memory_note_failure();
	return false;
}

static bool matches(const regex_t *pattern, const struct target_pmu *pmu)
{
	char id[sizeof(pmu->id)], *last;

	if (pmu->hw.vendor == PMCMOD_VENDOR_POWER) {
		snprintf(id, sizeof(id), "0x%08x",
			 pmu->hw.version == 1 ? ARCHITECTED_PVR : pmu->hw.cpu_id);
		return matches_whole(pattern, id) || matches_whole(pattern, id + strlen("0x"));
	}
	if (matches_whole(pattern, pmu->id))
		return true;
	/* Most rows leave the stepping out. */
	memcpy(id, pmu->id, sizeof(id));
	last = strrchr(id, '-');
	if (last)
		*last = '\0';
	return matches_whole(pattern, id);
}

static int read_row(const struct reader *reader, const struct map *map, const struct map_row *row)
{
	char path[PATH_MAX];

	if (reader_join(reader, path, map->dir, row->filename))
		return -1;
	if (!access(path, F_OK))
		return read_json_path(reader, path);
	/* People fetch the mapfile and only the models that they own. */
	if (!reader->import->only_target) {
		notes_add(reader->import->notes, "%s is listed but missing", path);
		return 0;
	}
	error_format_errno(reader->err, "cannot open %s", path);
	return error_context(reader->err, "%s:%u", map->lines->path, row->line);
}

/* The first row that matches wins; in Intel's file, the first for each core type. */
static int read_target(const struct reader *outer, const struct map *map,
		       const struct target *target)
{
	struct reader reader = { outer->import, target, NULL, outer->err };
	const char *done[PMCMOD_MAX_PMUS] = {};

	for (size_t i = 0; i < map->nr; i++) {
		const struct map_row *row = &map->rows[i];

		if (!matches(&row->pattern, &target->pmus[0]))
			continue;
		reader.core_type = row->core_type;
		if (!row->core_type)
			return read_row(&reader, map, row);
		for (unsigned int j = 0; j < target->nr_pmus; j++) {
			const char *type = reader_core_type(&target->pmus[j]);

			/* Alder Lake-N has one core type, but Intel lists it as a hybrid. */
			if (!strcmp(type, "cpu"))
				reader.core_type = NULL;
			else if (strcmp(type, row->core_type) != 0)
				continue;
			if (!done[j] && read_row(&reader, map, row))
				return -1;
			done[j] = row->filename;
		}
	}
	return 0;
}

/* Several models may share a table. Only the first of them needs its files read. */
static bool is_first_with_table(size_t index, const struct target *target, struct pmcctl_error *err)
{
	char key[TABLE_KEY_LEN], other_key[TABLE_KEY_LEN];
	struct target other;

	for (size_t i = 0; i < index; i++) {
		if (!target_from_model(&other, target_model_at(i), PMCMOD_ENV_METAL, true, err) &&
		    !strcmp(catalog_key(&other.pmus[0], other_key),
			    catalog_key(&target->pmus[0], key)))
			return false;
	}
	return true;
}

static int read_all_models(const struct reader *reader, const struct map *map)
{
	const struct target *host = reader->target;
	struct target target;

	for (size_t i = 0; target_model_at(i); i++) {
		if (target_from_model(&target, target_model_at(i), PMCMOD_ENV_METAL, true,
				      reader->err))
			return -1;
		if (is_first_with_table(i, &target, reader->err) &&
		    read_target(reader, map, &target))
			return -1;
	}
	/* A host that pmcctl does not know is in no list of models, and needs the import most. */
	return host && !*host->pmus[0].model ? read_target(reader, map, host) : 0;
}

static int read_map(const struct reader *reader, struct map *map)
{
	char *line;

	if (reader_parent(reader, map->dir, map->lines->path))
		return -1;
	while ((line = lines_next_statement(map->lines))) {
		if (add_row(map, line, reader->import->notes, reader->err))
			return lines_error_context(map->lines, reader->err);
	}
	if (reader->import->only_target)
		return read_target(reader, map, reader->target);
	return read_all_models(reader, map);
}

int read_mapfile(const struct reader *reader, struct lines *lines)
{
	struct map *map = calloc(1, sizeof(*map));
	int ret;

	if (map) {
		map->lines = lines;
		ret = read_map(reader, map);
		for (size_t i = 0; i < map->nr; i++)
			regfree(&map->rows[i].pattern);
	} else {
		ret = error_nomem(reader->err);
	}
	free(map);
	lines_close(lines);
	return ret;
}
