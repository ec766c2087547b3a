/* SPDX-License-Identifier: GPL-2.0 */
/* A process's own marker file. The caller serialises these calls, and the mappings never end. */
#ifndef PMCCTL_MARKER_WRITER_H
#define PMCCTL_MARKER_WRITER_H

#include "base/error.h"
#include "format.h"

/* The writer keeps no descriptor open, since the program might close it or notice it. */
struct marker_writer {
	char *path;
	struct marker_header *header;
	size_t allocated; /* the file's size */
	char *window;	  /* where the newest records are mapped */
	size_t window_offset;
};

/* Makes a new file in @dir, and @dir itself if need be. Its state is MARKER_REFUSED. */
int marker_writer_open(struct marker_writer *writer, const char *dir, const char *description,
		       u32 nr_events, struct pmcctl_error *err);
/* A zeroed record for the calling thread. */
struct marker_record *marker_writer_add(struct marker_writer *writer, u32 thread, const char *name,
					struct pmcctl_error *err);
/* Stores @problem in the header, unless that holds an earlier one. */
void marker_writer_set_error(struct marker_writer *writer, const struct pmcctl_error *problem);

#endif /* PMCCTL_MARKER_WRITER_H */
