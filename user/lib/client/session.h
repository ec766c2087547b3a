/* SPDX-License-Identifier: GPL-2.0 */
/* Making, finding and ending the module's sessions. */
#ifndef PMCCTL_SESSION_H
#define PMCCTL_SESSION_H

#include <sys/types.h>

#include "client.h"
#include "pack/pack.h"

struct session {
	u64 id;
	enum pmcmod_scope scope;
	u32 flags; /* enum pmcmod_session_flag */
	bool running;
	bool leased;
	uid_t uid;
	pid_t pid;
	u64 avoided; /* counters that were dead or someone else's */
	struct cpulist cpus;
	u32 nr_tasks;	    /* those followed that are still alive; from session_get() alone */
	u32 nr_named_tasks; /* those of them that were not inherited */
};

/* Beyond @list, all zeros asks for one detached set on every CPU. */
struct session_request {
	const struct event_list *list; /* for the client's target */
	enum pack_mode mode;	       /* not PACK_PASSES */
	const struct cpulist *cpus;
	enum pmcmod_scope scope;
	u32 flags;
	const pid_t *pids;
	size_t nr_pids;
	const int *lease; /* from client_open_lease() */
	u32 max_tasks;
	bool keep_watchdog;
};

/*
 * Packs the events, around counters that the module or a probe finds unusable.
 * Where the NMI watchdog is in the way it is paused, with a note; the caller
 * must call watchdog_restore() after the session's end.
 */
int session_create(struct client *client, const struct session_request *request,
		   struct session *session, struct notes *notes, struct pmcctl_error *err);
int session_start(struct client *client, u64 id, bool keep_watchdog, struct notes *notes,
		  struct pmcctl_error *err);
/* Whether their refusal was for perf, which the module cannot tell from the watchdog. */
bool session_blames_perf(const struct client *client, const struct pmcctl_error *err);

int session_stop(struct client *client, u64 id, struct pmcctl_error *err);
int session_reset(struct client *client, u64 id, struct pmcctl_error *err);
/* The bare request behind start, stop and reset */
int session_send_action(struct client *client, u64 id, enum pmcmod_action action,
			struct pmcctl_error *err);
int session_delete(struct client *client, u64 id, struct pmcctl_error *err);

int session_get(struct client *client, u64 id, struct session *session, struct pmcctl_error *err);
/* Everyone's, oldest first, in an array for free(). */
int session_list(struct client *client, struct session **sessions, size_t *nr,
		 struct pmcctl_error *err);

/* "cpu" or "task", as JSON has it */
const char *session_scope_name(const struct session *session);

/* Fills the struct session at its last argument. */
client_reply_fn session_from_reply;

#endif /* PMCCTL_SESSION_H */
