/* SPDX-License-Identifier: GPL-2.0 */
/* Runs pmcctl stat, in the foreground and in the background. */
#ifndef SELFTESTS_MEASURE_H
#define SELFTESTS_MEASURE_H

#include <sys/types.h>

#include "command.h"

/* "pmcctl stat --json ...", for a command that prints nothing itself. */
struct output measure(const char *fmt, ...) __printf(1, 2);
/* A field of counts[@row] */
s64 count_int(const struct output *output, int row, const char *field);
const char *count_text(const struct output *output, int row, const char *field);
/* perf's count of one event in @command, or -1. */
s64 perf_count(const char *event, const char *command);

/* Starts a shell command, which replaces the shell, in a process group of its own. */
pid_t job_start(const char *fmt, ...) __printf(1, 2);
/* The status as wait() gives it. */
int job_wait(pid_t pid);
void job_kill(pid_t pid);
/* Waits until there is a session, or until there is none. */
void await_session(bool exists);

#endif /* SELFTESTS_MEASURE_H */
