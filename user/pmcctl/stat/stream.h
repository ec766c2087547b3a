/* SPDX-License-Identifier: GPL-2.0 */
/*
 * stat's output. stat must pass signals on and end its session on time even if
 * nobody reads what it writes, so a write that would block is kept for later.
 */
#ifndef PMCCTL_STAT_STREAM_H
#define PMCCTL_STAT_STREAM_H

#include "../watch.h"

/* All zeros is a closed stream. One that is open must not be moved. */
struct stream {
	FILE *file;
	int fd;
	bool regular; /* a regular file, so no write waits for a reader */
	int error;    /* of the first write that failed */
	char *backlog;
	size_t len;

	const char *path; /* NULL for a descriptor that pmcctl was given */
	bool created;	  /* by us, and not yet written */
	bool stale;	  /* it holds an earlier result, to be replaced */
};

/* Until stream_begin() or a write, the file stays as it was. */
int stream_open(struct stream *stream, const char *path, bool append, struct pmcctl_error *err);
int stream_open_fd(struct stream *stream, int fd, struct pmcctl_error *err);
/* Commits to a new result: empties a file that holds an old one, and keeps a file that we made. */
void stream_begin(struct stream *stream);
/* Writes what it can without waiting, and says whether something is left. */
bool stream_is_behind(struct stream *stream);
/* Waits for the reader to take the rest; after a signal, not for long. */
int stream_close(struct stream *stream, struct watch *watch, struct pmcctl_error *err);

#endif /* PMCCTL_STAT_STREAM_H */
