/* SPDX-License-Identifier: GPL-2.0 */
/* Reading the file in which one process kept its markers. Nothing in it is trusted. */
#ifndef PMCCTL_MARKERS_FILE_H
#define PMCCTL_MARKERS_FILE_H

#include <jansson.h>

#include "event/events.h"
#include "marker/format.h"

/* The process that wrote a marker file */
struct marker_origin {
	char host[65];
	int pid;
	int rank; /* in MPI, or -1 */
};

/* A zeroed marker_file is closed. An open one points into itself, so it must not be moved. */
struct marker_file {
	struct marker_header header;
	struct marker_origin origin;
	char *data;
	json_t *description;

	/* The rest is set only if the header's state is not MARKER_REFUSED. */
	struct target target;
	struct event_list events;
	const char *metrics;
	json_t *warnings;
};

/* Reads and validates the whole file. The caller closes @file even on failure. */
int marker_file_open(struct marker_file *file, const char *path, struct pmcctl_error *err);
void marker_file_close(struct marker_file *file);
/* The record after @last, or the first if that is NULL. NULL at the end. */
const struct marker_record *marker_file_next(const struct marker_file *file,
					     const struct marker_record *last);

static inline const char *marker_file_name(const struct marker_file *file,
					   const struct marker_record *record)
{
	return (const char *)record + marker_name_offset(file->header.nr_events);
}

/* Calls @fn for each marker file in the folder @dir, in the order of their names. */
typedef int marker_path_fn(const char *path, void *arg);
int marker_files_visit(const char *dir, marker_path_fn *fn, void *arg, struct pmcctl_error *err);

#endif /* PMCCTL_MARKERS_FILE_H */
