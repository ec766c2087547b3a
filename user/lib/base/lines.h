/* SPDX-License-Identifier: GPL-2.0 */
/* Reads text files, with any line ends, a byte order mark or no-break spaces. */
#ifndef PMCCTL_LINES_H
#define PMCCTL_LINES_H

#include "error.h"

#define LINES_MAX_SIZE	 (16 << 20)
#define LINES_MAX_LENGTH (1 << 20)

/* Lines point into @text, which the caller may write to, and which lasts until lines_close(). */
struct lines {
	const char *path;
	char *text; /* the whole file, without a byte order mark or no-break spaces */
	char *next;
	unsigned int number; /* of the line last returned, from 1 */
};

/* Reads all of @path, which may be a pipe. Refuses NUL bytes and more than LINES_MAX_SIZE. */
int lines_load(struct lines *lines, const char *path, struct pmcctl_error *err);
/* Like lines_load(), but also refuses a line longer than LINES_MAX_LENGTH. */
int lines_open(struct lines *lines, const char *path, struct pmcctl_error *err);
void lines_close(struct lines *lines);

/* The next line that is not blank, trimmed, or NULL. LF, CRLF and CR all end a line. */
char *lines_next(struct lines *lines);
/* Like lines_next(), but also passes over the lines that start with '#'. */
char *lines_next_statement(struct lines *lines);
/* Cuts off the spaces at both ends. */
char *lines_trim(char *text);
/* Cuts the first word off @text, and moves @text past it. "" if there is none. */
char *lines_word(char **text);

/* Puts "PATH:LINE: " before the message in @err, and gives -1. */
#define lines_error_context(lines, err) error_context(err, "%s:%u", (lines)->path, (lines)->number)

#endif /* PMCCTL_LINES_H */
