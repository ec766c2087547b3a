/* SPDX-License-Identifier: GPL-2.0 */
/* Writes perf.data so that it is a whole file after each writer_commit(). */
#ifndef PMCCTL_PERFDATA_WRITER_H
#define PMCCTL_PERFDATA_WRITER_H

#include <sys/uio.h>

#include "base/error.h"
#include "format.h"

/* The sample type of the module's samples, which may also have PERF_SAMPLE_CALLCHAIN */
#define WRITER_SAMPLE_TYPE                                                              \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD)

/* The events' ids count from here, because perf gives 0 a meaning of its own. */
#define WRITER_FIRST_ID 1

/* With WRITER_SAMPLE_TYPE, every kernel record other than a sample ends with this. */
struct record_id {
	u32 pid, tid;
	u64 time;
	u32 cpu, reserved;
	u64 id;
};

/* All zeros is the empty buffer. */
struct buffer {
	char *bytes;
	size_t size;
	size_t room;
};

/* Set @events, and zero the rest. */
struct writer {
	struct perfdata_event *events; /* the caller's */
	size_t nr_events;
	const char *path;
	bool is_open;
	int fd;
	int error; /* the errno of the first write that failed */
	u64 end;   /* of the file */
	struct perfdata_header header;
	struct own_block own;
	struct buffer records; /* not yet written */
	struct buffer build_ids;
};

/* Makes a file for its owner alone. One that had the name becomes PATH.old. */
int writer_open(struct writer *writer, const char *path, struct pmcctl_error *err);
void writer_close(struct writer *writer);

/*
 * Adds a record, also before the file is open: @size bytes, which begin with its
 * header, then @text and @id unless they are NULL. The header's size is set here.
 */
void writer_add(struct writer *writer, const void *record, size_t size, const char *text,
		const struct record_id *id);
/* Writes whole records that are in their final form already. */
void writer_append(struct writer *writer, const struct iovec *parts, size_t nr);
/* @mode is PERF_RECORD_MISC_USER or PERF_RECORD_MISC_KERNEL. */
void writer_add_build_id(struct writer *writer, u32 mode, const char *name,
			 const struct build_id *id);

/*
 * Writes the pending records and updates the header. Call it after each drain of all rings. It
 * reports any write that has failed so far.
 */
int writer_commit(struct writer *writer, struct pmcctl_error *err);
/* Adds the events' totals and the description of the machine. @argv is the command line. */
int writer_finish(struct writer *writer, char *const *argv, struct pmcctl_error *err);

#endif /* PMCCTL_PERFDATA_WRITER_H */
