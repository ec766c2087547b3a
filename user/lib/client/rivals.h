/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the processes that have perf events open. */
#ifndef PMCCTL_RIVALS_H
#define PMCCTL_RIVALS_H

#include "base/error.h"

/* Writes "perf (pid 12), top (pid 34)" for those we can see; false if there are none. */
bool rivals_find(char *text, size_t size);
/* Adds them to the message of a refusal. */
void rivals_name(struct pmcctl_error *err);

#endif /* PMCCTL_RIVALS_H */
