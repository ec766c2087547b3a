/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sessions and their lifetimes.
 *
 * Lock order: pmcmod_session_lock, the hotplug lock, interrupts off, then the
 * task table's or the core claims' raw lock. Hotplug callbacks take no mutex.
 * Nothing holds a pointer to a session without pmcmod_session_lock: leases and
 * netlink dumps keep its id, which is never reused.
 */
#ifndef PMCMOD_SESSION_H
#define PMCMOD_SESSION_H

#include <linux/mutex.h>
#include <linux/uidgid.h>

#include "work.h"

/**
 * struct pmcmod_session - counters programmed for someone
 * @work: what its CPUs do
 * @link: in the list of sessions, by rising id
 * @scope: enum pmcmod_scope
 * @flags: enum pmcmod_session_flag
 * @max_tasks: the size of its task table
 * @nr_leases: 0 for a detached session
 * @resets: how often a client has reset it
 * @stops: how often a client has stopped it
 * @owner: the user who made it
 * @creator: and the process
 * @mm: for PMCMOD_SCOPE_SELF, the address space whose threads may join
 */
struct pmcmod_session {
	struct pmcmod_work work;
	struct list_head link;
	u32 scope;
	u32 flags;
	u32 max_tasks;
	unsigned int nr_leases;
	u32 resets;
	u32 stops;
	kuid_t owner;
	struct pid *creator;
	struct mm_struct *mm;
};

/**
 * struct pmcmod_lease - an open /dev/pmcmod, which a session does not outlive
 * @session: the id of the session that it was given to, or 0
 * @record: the page that it maps
 * @thread: the thread that joined with it, or NULL; only ever compared
 */
struct pmcmod_lease {
	u64 session;
	struct pmcmod_record *record;
	const struct task_struct *thread;
};

extern struct mutex pmcmod_session_lock;

/* A draft belongs to its caller, and needs no lock. */
struct pmcmod_session *pmcmod_session_draft(unsigned int nr_sets);
void pmcmod_session_discard(struct pmcmod_session *draft);

/*
 * The rest need the lock. This one takes @draft over, whatever the outcome, and
 * returns the session made of it, the one joined instead, or an error pointer.
 */
struct pmcmod_session *pmcmod_session_create(struct pmcmod_session *draft, const pid_t *pids,
					     unsigned int nr_pids, struct pmcmod_lease *lease,
					     struct pmcmod_refusal *refusal);
void pmcmod_session_destroy(struct pmcmod_session *session);
int pmcmod_session_act(struct pmcmod_session *session, enum pmcmod_action action,
		       struct pmcmod_refusal *refusal);
void pmcmod_session_end_lease(struct pmcmod_lease *lease);

/* The one with the lowest id that is at least @id, or NULL. */
struct pmcmod_session *pmcmod_session_next(u64 id);
struct pmcmod_session *pmcmod_session_find(u64 id);

/* These two take the lock themselves. */
void pmcmod_sessions_suspend(bool suspended);
void pmcmod_sessions_exit(void);

#endif /* PMCMOD_SESSION_H */
