/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the processes that have perf events open. */
#ifndef PMCCTL_PERF_USERS_H
#define PMCCTL_PERF_USERS_H

#include "base/error.h"

/* Writes "perf (pid 12), top (pid 34)" for those we can see; false if there are none. */
bool perf_users_find(char *text, size_t size);
/* Adds them to the message of a refusal. */
void perf_users_name(struct pmcctl_error *err);

#endif /* PMCCTL_PERF_USERS_H */
