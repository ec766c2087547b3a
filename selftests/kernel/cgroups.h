/* SPDX-License-Identifier: GPL-2.0 */
/* The tests' own cgroups, by their paths under the root of cgroup v2. */
#ifndef SELFTESTS_CGROUPS_H
#define SELFTESTS_CGROUPS_H

#include <stdbool.h>
#include <sys/types.h>

/* Whether cgroup v2 is mounted in its usual place. */
bool has_cgroups(void);
/* Makes the cgroup if need be. Returns a descriptor of its directory, or -1. */
int cgroup_open(const char *name);
/* Moves all threads of the process @pid. The name of the root is "". */
bool cgroup_enter(const char *name, pid_t pid);
bool cgroup_remove(const char *name);

#endif /* SELFTESTS_CGROUPS_H */
