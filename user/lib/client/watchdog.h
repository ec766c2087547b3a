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
/* The counter that perf gives to the watchdog, as a mask. */
u64 watchdog_counter(const struct target *target);
/* Whether each set of a shared session fits the counters that the watchdog leaves free. */
bool watchdog_leaves_room(const struct target *target, const struct layout *layout);

/*
 * A process that can pause the watchdog starts its sessions under this lock, so that no
 * other ends the pause before it can see the new session. Returns a negative errno if the
 * caller cannot pause the watchdog; watchdog_unlock() and watchdog_pause() accept that
 * value too.
 */
int watchdog_lock(void);
void watchdog_unlock(int lock);
int watchdog_pause(int lock, struct pmcctl_error *err);

/* Ends the pause unless a session needs it. Without a pause, this costs one system call. */
void watchdog_restore(struct notes *notes);
/*
 * Call this before @session stops or ends. If the session has kept the watchdog from
 * starting, it records a pause, so that watchdog_restore() starts it.
 */
void watchdog_record_if_blocked(const struct target *target, const struct session *session);

#endif /* PMCCTL_WATCHDOG_H */
