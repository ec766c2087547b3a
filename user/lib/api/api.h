/* SPDX-License-Identifier: GPL-2.0 */
/* What the parts of the public interface share. */
#ifndef PMCCTL_API_H
#define PMCCTL_API_H

#include <pmcctl.h>

#include "client/session.h"

struct pmcctl_report {
	struct pmcctl_error err;
	struct notes notes;
	int cancel_state; /* the caller's cancellation state, to restore after the call */
};

/*
 * A public call works on a report of its own, because the caller's may be NULL.
 * A pending pthread_cancel() acts here, so this comes before anything is
 * allocated or locked. From here to api_end() the thread cannot be cancelled.
 */
void api_begin(struct pmcctl_report *own);
/* Moves @own to @report. Returns @ret, or -1 if any allocation of the call has failed. */
int api_end(struct pmcctl_report *own, struct pmcctl_report *report, int ret);

/*
 * Bits for the options that are not flags, so that one mask with those of enum pmcctl_flag
 * says all that a call accepts.
 */
#define OPTION_CATALOG BIT_ULL(60)
#define OPTION_TARGET  BIT_ULL(61)
#define OPTION_SCOPE   BIT_ULL(62)
#define OPTIONS_EVENTS (PMCCTL_EVENTS_FILE | PMCCTL_FORCE | OPTION_CATALOG)

/* Refuses with "@problem NAME | NAME", in the names that pmcctl.h gives to @flags. */
int options_refuse_flags(const char *problem, u64 flags, struct pmcctl_error *err);
/*
 * Copies @given, and refuses any option that is not in @allowed. @given may be NULL, or
 * have the size that another release gives the structure.
 */
int options_take(struct pmcctl_options *options, const struct pmcctl_options *given, u64 allowed,
		 struct pmcctl_error *err);
/* Appends @events, or those in the file of that name. */
int options_add_events(const struct pmcctl_options *options, const char *events,
		       struct event_list *list, struct pmcctl_report *report);

/* Makes exit() restore the NMI watchdog. Call it before opening a region or a session. */
void api_watch_exit(void);
/*
 * Returns -1 after a failure to start counting. If the watchdog was the cause, it replaces
 * the hint, which names an option of the tool, with one that names the library's flag.
 */
int api_refuse_start(const struct client *client, u64 flags, struct pmcctl_error *err);

#endif /* PMCCTL_API_H */
