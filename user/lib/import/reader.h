/* SPDX-License-Identifier: GPL-2.0 */
/* What the readers of the several formats share. */
#ifndef PMCCTL_IMPORT_READER_H
#define PMCCTL_IMPORT_READER_H

#include "import.h"

/* Reads one file's events for one CPU. */
struct reader {
	struct import *import;
	const struct target *target;
	const char *core_type; /* of events that name none; may be NULL */
	struct pmcctl_error *err;
};

/* The fields of an x86 event, as vendors list them */
struct x86_fields {
	u64 event, umask, cmask;
	u64 edge, any, invert, equal;
};

int reader_encode_x86(const struct reader *reader, const struct x86_fields *fields, u64 *code);
bool reader_is_for(const struct reader *reader, enum pmcmod_vendor vendor);
/* perf's name for a core type of a hybrid CPU, even if the others are switched off. */
const char *reader_core_type(const struct target_pmu *pmu);
/*
 * Copies @row into @file, which holds one file's events with a table for each
 * core type. An event for a @core_type that the CPU lacks is skipped.
 */
int reader_add(const struct reader *reader, struct table file[PMCMOD_MAX_PMUS],
	       const char *core_type, const struct table_row *row);
/* Moves @file's events into the import unless @ret is an error; frees @file either way. */
int reader_finish(const struct reader *reader, struct table file[PMCMOD_MAX_PMUS], int ret);
/* What has been read for @pmu, which is added if need be; or NULL. */
struct import_table *reader_table(const struct reader *reader, const struct target_pmu *pmu);
int reader_refuse_hybrid(const struct reader *reader);
int reader_join(const struct reader *reader, char path[PATH_MAX], const char *dir,
		const char *name);
/* The folder that holds @path */
int reader_parent(const struct reader *reader, char dir[PATH_MAX], const char *path);

/* These two close @lines. With @in_folder, JSON that is no list of events is passed over. */
int read_json(const struct reader *reader, struct lines *lines, bool in_folder);
int read_mapfile(const struct reader *reader, struct lines *lines);

int read_json_path(const struct reader *reader, const char *path);
int read_oprofile(const struct reader *reader, const char *path);

#endif /* PMCCTL_IMPORT_READER_H */
