/* SPDX-License-Identifier: GPL-2.0 */
/*
 * x86's NMI watchdog holds the counters from boot, and only its sysctl stops
 * it. A pause is noted under /run before it begins, so that whoever comes next
 * can end it if we are killed.
 */
#ifndef PMCCTL_WATCHDOG_H
#define PMCCTL_WATCHDOG_H

#include "target/target.h"

bool watchdog_holds_pmu(const struct target *target);
bool watchdog_is_paused(void);

/* Returns a lock that keeps others from restoring it before the session exists, or -1. */
int watchdog_pause(struct pmcctl_error *err);
/* Gives that lock up. Unless the pause was @needed, the watchdog runs again. */
void watchdog_end_pause(int lock, struct notes *notes, bool needed);

/* Ends a pause of ours if no session is left. One system call when there is none. */
void watchdog_restore(struct notes *notes);

#endif /* PMCCTL_WATCHDOG_H */
