/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session from its start to its end, as pmcctl and the public API both use it.
 * Other processes can reset, stop or release any session; the handle notices that.
 */
#ifndef PMCCTL_HANDLE_H
#define PMCCTL_HANDLE_H

#include "reading.h"

/* All zeros is a closed handle. One that is open must not be moved. */
struct session_handle {
	struct client *client; /* the caller's */
	struct session session;
	struct layout layout;
	bool owned; /* the session is leased, and ends with the handle */
	int lease;
	bool by_thread;			 /* its readings are by thread, not by CPU */
	struct session_history expected; /* the history if nobody else interferes */
	struct reading last;		 /* what handle_read_gain() subtracts */
};

/* Makes a session, which outlives the handle only if it is @detached. */
int handle_open(struct session_handle *handle, struct client *client,
		const struct session_request *request, bool detached, struct notes *notes,
		struct pmcctl_error *err);
int handle_attach(struct session_handle *handle, struct client *client, u64 id,
		  struct pmcctl_error *err);
/* After closing its last handle, the caller must call watchdog_restore(). */
void handle_close(struct session_handle *handle);

/* Brings @handle->session up to date. A read does so too, but not for its numbers of tasks. */
int handle_refresh(struct session_handle *handle, struct pmcctl_error *err);
int handle_start(struct session_handle *handle, bool keep_watchdog, struct notes *notes,
		 struct pmcctl_error *err);
int handle_stop(struct session_handle *handle, struct pmcctl_error *err);
int handle_reset(struct session_handle *handle, struct pmcctl_error *err);
/* Ends the session, however it was made. The handle must still be closed. */
int handle_release(struct session_handle *handle, struct notes *notes, struct pmcctl_error *err);

/* Reads the totals. An owned session's are flagged if another process has reset or stopped it. */
int handle_read(struct session_handle *handle, struct reading *reading, struct notes *notes,
		struct pmcctl_error *err);
/* Reads the increase since the last call, flagged if the session was reset or stopped meanwhile. */
int handle_read_gain(struct session_handle *handle, struct reading *gain, struct notes *notes,
		     struct pmcctl_error *err);
/* Discards the increase so far, so that the next handle_read_gain() counts from now. */
int handle_skip_gain(struct session_handle *handle, struct pmcctl_error *err);

#endif /* PMCCTL_HANDLE_H */
