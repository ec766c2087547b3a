/* SPDX-License-Identifier: GPL-2.0 */
/*
 * x86's NMI watchdog holds a counter from boot, and only its sysctl stops it.
 * Most sessions count beside it. A pause is noted under /run before it begins,
 * so that whoever comes next can end it if we are killed.
 */
#ifndef PMCCTL_WATCHDOG_H
#define PMCCTL_WATCHDOG_H

#include "layout.h"
#include "session.h"

bool watchdog_holds_pmu(const struct target *target);
bool watchdog_is_paused(void);
/* The counter that perf gives it, as a set of counters. */
u64 watchdog_counter(const struct target *target);
/* Whether each set of a shared session fits the counters that it leaves. */
bool watchdog_leaves_room(const struct target *target, const struct layout *layout);

/*
 * Whoever can pause the watchdog starts sessions under this lock, so that no
 * pause ends between a session's start and the look at who needs it. Returns a
 * negative errno if the caller cannot pause it; the next two calls take that too.
 */
int watchdog_lock(void);
void watchdog_unlock(int lock);
int watchdog_pause(int lock, struct pmcctl_error *err);

/* Ends a pause of ours unless a session needs it. One system call when there is none. */
void watchdog_restore(struct notes *notes);
/* Before @session stops or ends: has watchdog_restore() revive a watchdog that it kept out. */
void watchdog_record_if_blocked(const struct target *target, const struct session *session);

#endif /* PMCCTL_WATCHDOG_H */
