/* SPDX-License-Identifier: GPL-2.0 */
/* /dev/pmcmod: ties a session's life to an open file, and maps a thread's record. */
#ifndef PMCMOD_LEASE_H
#define PMCMOD_LEASE_H

#include <linux/fs.h>

#include "session.h"

/* NULL if @file is something else. Valid while the caller holds @file. */
struct pmcmod_lease *pmcmod_lease_of(const struct file *file);

int pmcmod_lease_init(void);
void pmcmod_lease_exit(void);

#endif /* PMCMOD_LEASE_H */
