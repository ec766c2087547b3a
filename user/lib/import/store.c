// SPDX-License-Identifier: GPL-2.0
/*
 * Writes a catalog. Importers take turns by a lock on the folder. Every table is
 * written in full beside the old one before the first is renamed over it, so a
 * failure changes nothing and readers need no lock.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "metrics.h"

#define KEY_LEN	      (TABLE_KEY_LEN + sizeof(METRICS_KEY_TAIL))
#define TEMP_NAME_LEN (KEY_LEN + sizeof("..draft"))

/* A core type has a file for its events, and another for its metrics. */
struct file {
	struct import_table *table;
	bool is_metrics;
	char key[KEY_LEN];
	char temp_name[TEMP_NAME_LEN];
};

/* Moves to the next file that the import changes. Start from all zeros. */
static bool next_file(const struct import *import, struct file *file)
{
	do {
		file->is_metrics = file->table && !file->is_metrics;
		if (!file->is_metrics)
			file->table = file->table ? file->table->next : import->tables;
		if (!file->table)
			return false;
	} while (!(file->is_metrics ? file->table->metrics.nr : file->table->events.nr));
	snprintf(file->key, KEY_LEN, "%s%s", file->table->key,
		 file->is_metrics ? METRICS_KEY_TAIL : "");
	snprintf(file->temp_name, TEMP_NAME_LEN, ".%s.draft", file->key);
	return true;
}

/* Makes @dir and its parents, like mkdir -p. */
static int make_folders(const char *dir, struct pmcctl_error *err)
{
	char path[PATH_MAX];

	if (catalog_path(path, dir, "", err))
		return -1;
	for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
		*slash = '\0';
		if (mkdir(path, 0777) && errno != EEXIST)
			return error_errno(err, "cannot make the folder %s", path);
		*slash = '/';
	}
	return 0;
}

static int compare(struct import_table *table, const struct table *before, struct pmcctl_error *err)
{
	free(table->changes);
	table->nr_changes = 0;
	table->nr_new = 0;
	table->changes = calloc(table->events.nr, sizeof(*table->changes));
	if (!table->changes)
		return error_nomem(err);
	for (size_t i = 0; i < table->events.nr; i++) {
		struct table_row *row = &table->events.rows[i];
		const struct catalog_entry *entry = &row->entry;
		const struct table_row *old = table_find(before, entry->name);

		if (!old)
			table->nr_new++;
		else if (old->entry.code != entry->code || old->entry.extra != entry->extra)
			table->changes[table->nr_changes++] =
				(struct import_change){ entry->name, old->entry.code,
							old->entry.extra, entry->code,
							entry->extra };
		else if (!row->counters_smt_off && old->entry.counters == entry->counters)
			/* perf's files lack the counters without SMT, so keep the old ones. */
			row->counters_smt_off = old->counters_smt_off;
	}
	return 0;
}

/*
 * Builds the catalog as its readers will see it, which holds the built-in and
 * generic events too, so that it is refused here if it passes their limit.
 */
static int try_merge(struct import_table *table, const char *dir, struct pmcctl_error *err)
{
	struct table all = {};
	int ret = -1;

	if (!catalog_add_builtin(&all, &table->pmu, err) &&
	    !table_load(&all, dir, table->key, err) && !catalog_add_generic(&all, &table->pmu, err))
		ret = compare(table, &all, err);
	for (size_t i = 0; i < table->events.nr && !ret; i++) {
		if (table_put(&all, &table->events.rows[i], err))
			ret = error_context(err, "%s, with its built-in and stored events",
					    table->key);
	}
	table_free(&all);
	return ret;
}

static int write_events(struct import_table *table, const char *dir, FILE *out,
			struct pmcctl_error *err)
{
	struct table merged = {};
	int ret = try_merge(table, dir, err) ?: table_load(&merged, dir, table->key, err);

	for (size_t i = 0; i < table->events.nr && !ret; i++)
		ret = table_put(&merged, &table->events.rows[i], err);
	if (!ret)
		ret = table_write(&merged, out, err);
	table_free(&merged);
	return ret;
}

static int write_temp_file(const struct file *file, const char *dir, int dir_fd,
			   struct pmcctl_error *err)
{
	FILE *out;
	int fd, ret;

	/* An importer that was killed may have left one. */
	unlinkat(dir_fd, file->temp_name, 0);
	fd = openat(dir_fd, file->temp_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	out = fd < 0 ? NULL : fdopen(fd, "w");
	if (!out) {
		error_format_errno(err, "cannot write in %s", dir);
		if (fd >= 0)
			close(fd);
		return -1;
	}
	if (file->is_metrics)
		ret = write_metrics(file->table, dir, out, err);
	else
		ret = write_events(file->table, dir, out, err);
	if (!ret && ftell(out) > LINES_MAX_SIZE)
		ret = error_set(err, PMCMOD_REASON_INVALID,
				"the table would be larger than the limit of %d MiB",
				LINES_MAX_SIZE >> 20);
	if (!ret && (fflush(out) || ferror(out) || fsync(fd)))
		ret = error_errno(err, "cannot write in %s", dir);
	fclose(out);
	return ret;
}

static int store_locked(struct import *import, const char *dir, int dir_fd,
			struct pmcctl_error *err)
{
	struct file file = {};
	char path[PATH_MAX];
	int ret = 0;

	while (!ret && next_file(import, &file))
		ret = write_temp_file(&file, dir, dir_fd, err);
	ret = ret ?: memory_check(err);
	for (file = (struct file){}; next_file(import, &file);) {
		ret = ret ?: catalog_path(path, dir, file.key, err);
		if (!ret && renameat(dir_fd, file.temp_name, AT_FDCWD, path))
			ret = error_errno(err, "cannot replace %s", path);
		if (ret)
			unlinkat(dir_fd, file.temp_name, 0);
	}
	return ret;
}

int import_store(struct import *import, const char *dir, struct pmcctl_error *err)
{
	int dir_fd, ret;

	/* A refused import must not even leave a new folder. */
	for (struct import_table *table = import->tables; table; table = table->next) {
		if (table->events.nr && access(dir, F_OK) && errno == ENOENT &&
		    try_merge(table, dir, err))
			return -1;
	}
	if (make_folders(dir, err))
		return -1;
	dir_fd = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (dir_fd < 0)
		return error_errno(err, "cannot open the catalog %s", dir);
	if (flock(dir_fd, LOCK_EX))
		ret = error_errno(err, "cannot lock the catalog %s", dir);
	else
		ret = store_locked(import, dir, dir_fd, err);
	close(dir_fd);
	return ret;
}
