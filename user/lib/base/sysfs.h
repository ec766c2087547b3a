/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's one-value files, in sysfs and elsewhere. */
#ifndef PMCCTL_SYSFS_H
#define PMCCTL_SYSFS_H

#include <limits.h>

#include "cpulist.h"

/* Reads the first line of the file that @fmt names into @text. Returns 0, or -1 with errno. */
int sysfs_read(char *text, size_t size, const char *fmt, ...) __printf(3, 4);
/* @state is "online", "present" or "possible". */
int sysfs_cpus(const char *state, struct cpulist *cpus, struct pmcctl_error *err);
int sysfs_online_cpus(struct cpulist *cpus, struct pmcctl_error *err);
/* Sets @dir to the first place where a file system of @type is mounted, if there is one. */
bool sysfs_find_mount(const char *type, char dir[PATH_MAX]);

#endif /* PMCCTL_SYSFS_H */
