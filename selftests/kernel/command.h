/* SPDX-License-Identifier: GPL-2.0 */
/* Runs commands as a user would type them. What these return lives until the test ends. */
#ifndef SELFTESTS_COMMAND_H
#define SELFTESTS_COMMAND_H

#include <jansson.h>

#include <pmcmod/types.h>

struct output {
	int status; /* the exit status, or 128 plus the signal */
	char *out;
	char *err;
	json_t *json; /* the first line of @out, or NULL */
};

/* Through the shell. */
struct output run(const char *fmt, ...) __printf(1, 2);
/* "pmcctl ... --json". A refusal is logged, so that an unexpected one explains itself. */
struct output pmcctl(const char *fmt, ...) __printf(1, 2);

/* @path is like "counts.0.status". What is missing reads as NULL, "" or -1. */
json_t *at(const struct output *output, const char *path);
const char *text_at(const struct output *output, const char *path);
s64 int_at(const struct output *output, const char *path);
/*
 * The status of a row of "counts". A busy host can stall an emulated POWER CPU
 * for longer than its counters last, and the flag for that is right; so there,
 * and only there, this gives the next flag instead.
 */
const char *status_at(const struct output *output, int row);
/* Whether one of the warnings holds @text. */
bool warns(const struct output *output, const char *text);

#endif /* SELFTESTS_COMMAND_H */
