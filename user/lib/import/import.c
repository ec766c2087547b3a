// SPDX-License-Identifier: GPL-2.0
/* Detects the format of a file or a folder, and passes it to that format's reader. */
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/words.h"
#include "reader.h"

static int need_target(const struct reader *reader, const char *path)
{
	if (reader->target && !reader_is_for(reader, PMCMOD_VENDOR_UNKNOWN))
		return 0;
	error_format(reader->err, PMCMOD_REASON_USAGE, "%s does not say which CPU it is for", path);
	return error_hint(reader->err, "Name the CPU with --model.");
}

static bool folder_has(const struct reader *reader, const char *dir, const char *name,
		       char path[PATH_MAX])
{
	return !reader_join(reader, path, dir, name) && !access(path, F_OK);
}

static bool is_mapfile(const struct lines *lines)
{
	const char *suffix = strrchr(lines->path, '.');

	return suffix && !strcasecmp(suffix, ".csv");
}

static bool has_type(const char *path, mode_t type)
{
	struct stat status;

	return !stat(path, &status) && (status.st_mode & S_IFMT) == type;
}

static int read_file(const struct reader *reader, const char *path)
{
	struct lines lines;
	const char *start;
	char dir[PATH_MAX], events[PATH_MAX];

	if (lines_load(&lines, path, reader->err))
		return -1;
	if (is_mapfile(&lines))
		return read_mapfile(reader, &lines);
	if (need_target(reader, path)) {
		lines_close(&lines);
		return -1;
	}
	start = lines.text + strspn(lines.text, BLANKS);
	if (*start == '[' || *start == '{')
		return read_json(reader, &lines, false);
	lines_close(&lines);
	if (!has_type(path, S_IFREG)) {
		error_format(reader->err, PMCMOD_REASON_INVALID,
			     "%s is no JSON, and nothing else can be read from a pipe", path);
		return error_hint(
			reader->err,
			"OProfile's events refer to the files beside them: name their folder.");
	}
	/* The unit masks mean nothing without the events beside them. */
	if (!strcmp(basename(path), "unit_masks") && !reader_parent(reader, dir, path) &&
	    folder_has(reader, dir, "events", events))
		path = events;
	return read_oprofile(reader, path);
}

static int read_folder(const struct reader *reader, const char *dir)
{
	static const char *const mapfiles[] = {
		"mapfile.csv",		"x86/mapfile.csv",	    "powerpc/mapfile.csv",
		"arch/x86/mapfile.csv", "arch/powerpc/mapfile.csv",
	};
	char path[PATH_MAX];
	bool mapped = false;

	for (size_t i = 0; i < ARRAY_SIZE(mapfiles); i++) {
		if (!folder_has(reader, dir, mapfiles[i], path))
			continue;
		if (read_file(reader, path))
			return -1;
		mapped = true;
	}
	if (mapped)
		return 0;
	if (need_target(reader, dir))
		return -1;
	if (!folder_has(reader, dir, "events", path))
		return read_json_path(reader, dir);
	/* OProfile's is a file; in Intel's repository it is a folder of JSON. */
	return has_type(path, S_IFDIR) ? read_json_path(reader, path) : read_oprofile(reader, path);
}

int import_read(struct import *import, const char *path, struct pmcctl_error *err)
{
	const struct reader reader = { import, import->target, import->core_type, err };
	const size_t before = import->nr_read;
	int ret;

	import->bad_metric.reason = 0;
	if (has_type(path, S_IFDIR))
		ret = read_folder(&reader, path);
	else
		ret = read_file(&reader, path);
	if (ret)
		return -1;
	if (import->nr_read > before)
		return 0;
	if (import->bad_metric.reason) {
		*err = import->bad_metric;
		return -1;
	}
	error_format(err, PMCMOD_REASON_INVALID, "%s holds no core events or metrics%s", path,
		     import->only_target || import->core_type ? " for this CPU" : "");
	return error_hint(
		err,
		"pmcctl reads Intel's and perf's JSON, a folder with mapfile.csv, and OProfile's events.");
}

void import_free(struct import *import)
{
	while (import->tables) {
		struct import_table *table = import->tables;

		import->tables = table->next;
		table_free(&table->events);
		metric_definitions_free(&table->metrics);
		free(table->changes);
		free(table);
	}
}
