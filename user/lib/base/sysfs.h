/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's one-value files, in sysfs and elsewhere. */
#ifndef PMCCTL_SYSFS_H
#define PMCCTL_SYSFS_H

#include "error.h"

/* Reads the first line of the file that @fmt names into @text. Returns 0, or -1 with errno. */
int sysfs_read(char *text, size_t size, const char *fmt, ...) __printf(3, 4);

#endif /* PMCCTL_SYSFS_H */
