/* SPDX-License-Identifier: GPL-2.0 */
/* Making, finding and ending the module's sessions. */
#ifndef PMCCTL_SESSION_H
#define PMCCTL_SESSION_H

#include <limits.h>
#include <sys/types.h>

#include "layout.h"
#include "pack/pack.h"

struct session {
	u64 id;
	enum pmcmod_scope scope;
	u32 flags; /* enum pmcmod_session_flag */
	bool running;
	bool leased;
	bool restricted;  /* its owner lacks CAP_PERFMON */
	bool left_set_id; /* a task was no longer counted once it ran a set-id program */
	uid_t uid;
	pid_t pid;
	u64 avoided;	   /* counters that were dead or someone else's */
	u64 perf_counters; /* those of them that perf had */
	struct cpulist cpus;
	u32 nr_tasks;	       /* those followed that are still alive; from session_get() alone */
	u32 nr_named_tasks;    /* those of them that were not inherited */
	char cgroup[PATH_MAX]; /* from the root of cgroups, which is "/"; or "" */
};

/*
 * Only @list must be set. With the rest zero, this asks for one detached, exclusive set on
 * every CPU.
 */
struct session_request {
	const struct event_list *list; /* for the client's target */
	enum pack_mode mode;	       /* not PACK_PASSES */
	const struct cpulist *cpus;
	enum pmcmod_scope scope;
	u32 flags;
	const pid_t *pids;
	size_t nr_pids;
	const char *cgroup; /* for PMCMOD_SCOPE_CGROUP */
	const int *lease;   /* from client_open_lease() */
	u32 max_tasks;
	u32 ring_size; /* for events that are sampled; 0 is the default */
	bool keep_watchdog;
};

/*
 * Packs the events into sets and makes a session. It avoids the counters that perf holds,
 * and those that the module or a probe found unusable. If the NMI watchdog is in the way,
 * it is paused, with a note, and the caller must call watchdog_restore() after the
 * session's end.
 */
int session_create(struct client *client, const struct session_request *request,
		   struct session *session, struct notes *notes, struct pmcctl_error *err);
int session_start(struct client *client, const struct session *session, const struct layout *layout,
		  bool keep_watchdog, struct notes *notes, struct pmcctl_error *err);

int session_stop(struct client *client, u64 id, struct pmcctl_error *err);
int session_reset(struct client *client, u64 id, struct pmcctl_error *err);
/* The bare request behind session_start(). With @wait, it starts even if perf is in the way. */
int session_send_start(struct client *client, u64 id, bool wait, struct pmcctl_error *err);
int session_delete(struct client *client, u64 id, struct pmcctl_error *err);

int session_get(struct client *client, u64 id, struct session *session, struct pmcctl_error *err);
/* Lists the sessions of all users, oldest first, in an array that the caller frees. */
int session_list(struct client *client, struct session **sessions, size_t *nr,
		 struct pmcctl_error *err);

/* "cpu", "cgroup" or "task", as JSON has it */
const char *session_scope_name(const struct session *session);

/* Fills the struct session at its last argument. */
client_reply_fn session_from_reply;

#endif /* PMCCTL_SESSION_H */
