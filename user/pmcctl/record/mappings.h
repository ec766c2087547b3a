/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the records of mappings, each with the build id of its binary, and of tasks' names. */
#ifndef PMCCTL_RECORD_MAPPINGS_H
#define PMCCTL_RECORD_MAPPINGS_H

#include "../dict.h"
#include "../perfdata/writer.h"

/* Set @writer, zero the rest, and call elfutils_load(). */
struct mappings {
	struct writer *writer;
	struct dict files;  /* a build id for each version of each file */
	struct dict listed; /* the names that are in the writer's list of build ids */
};

void mappings_free(struct mappings *mappings);

/*
 * Adds a task's mapping. @record has the file's inode and no build id yet. A time of 0 in @id
 * means that it was mapped before the recording.
 */
void mappings_add(struct mappings *mappings, const struct record_mmap2 *record, const char *path,
		  const struct record_id *id);

/*
 * The rest write records for what exists before the recording starts. This one returns false if
 * the kernel's addresses are hidden from this user.
 */
bool mappings_add_kernel(struct mappings *mappings);
void mappings_add_name(struct mappings *mappings, pid_t pid, pid_t tid);
/* The process that thread @tid belongs to, with the names of all its threads */
void mappings_add_process(struct mappings *mappings, pid_t tid);
void mappings_add_all_processes(struct mappings *mappings);

#endif /* PMCCTL_RECORD_MAPPINGS_H */
