/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sessions and their lifetimes.
 *
 * Lock order: pmcmod_session_lock, the hotplug lock, interrupts off, then one of the raw
 * locks: the task table's, a thread's, or that of POWER's cores. Hotplug callbacks take no
 * mutex.
 *
 * Leases, netlink dumps and schedules keep a session's id, which is never reused. Without
 * pmcmod_session_lock, only a hotplug callback or a CPU with interrupts off holds a pointer to
 * a session. An interrupt to each CPU, under the hotplug lock, ends those uses before the
 * session is freed.
 */
#ifndef PMCMOD_SESSION_H
#define PMCMOD_SESSION_H

#include <linux/atomic.h>
#include <linux/mutex.h>
#include <linux/uidgid.h>
#include <linux/wait.h>

#include "config.h"

/**
 * struct pmcmod_session - counters programmed for someone
 * @id: 0 while it is a draft
 * @contexts: for each CPU, its state there; NULL for a CPU outside the session
 * @config: what it counts
 * @flags: enum pmcmod_count_flag, for what happened to the session as a whole
 * @seen_flags: what any CPU has found wrong, for the records of threads that move about
 * @direct: records may tell their threads to read the counters themselves
 * @running: whether it is in the list of running sessions
 * @running_link: in that list, by rising id
 * @avoided: the counters that were dead or someone else's at the last start
 * @perf_counters: those of them that were perf's
 * @tasks: for the scopes that follow tasks, their entries
 * @cgroup: for the cgroup scope, its entry
 * @sampling: how it takes its samples, or NULL if it only counts
 * @rings: by CPU, for a draft that samples; they go to its lease when it becomes a session
 * @kernel_counters: those that perf keeps for it, if it samples in that way
 * @nr_leases: 0 for a detached session
 * @resets: how often a client has reset it
 * @stops: how often a client has stopped it
 * @met_setid: it is restricted, and has let go of a task that began a set-id program
 * @owner: the user who made it
 * @quota_user: the user whose limits it counts against, if it is restricted
 * @creator: the process that made it
 * @mm: for PMCMOD_SCOPE_SELF, the address space whose threads may join
 */
struct pmcmod_session {
	u64 id;
	struct pmcmod_context **contexts;
	struct pmcmod_config config;
	atomic_t flags;
	atomic_t seen_flags;
	bool direct;
	bool running;
	struct list_head running_link;
	u64 avoided;
	u64 perf_counters;
	struct pmcmod_task_pool *tasks;
	struct pmcmod_entry *cgroup;
	const struct pmcmod_sampling_ops *sampling;
	struct pmcmod_ring_buffer **rings;
	struct list_head kernel_counters;
	unsigned int nr_leases;
	u32 resets;
	u32 stops;
	bool met_setid;
	kuid_t owner;
	kuid_t quota_user;
	struct pid *creator;
	struct mm_struct *mm;
};

/**
 * struct pmcmod_lease - an open /dev/pmcmod, which a session does not outlive
 * @session: the id of the session that it was given to, or 0
 * @record: the page that it maps
 * @thread: the thread that joined with it, or NULL; only ever compared
 * @grant: its process's right to read the counters, or NULL
 * @rings: for a sampling session, by CPU; else NULL. Published with a release.
 * @readers: those who poll for samples
 * @quota_link: in the list of leases whose rings count against a user's limit
 * @quota_user: that user
 * @quota_bytes: their size, or 0 if the lease is not in that list
 */
struct pmcmod_lease {
	u64 session;
	struct pmcmod_record *record;
	const struct task_struct *thread;
	struct pmcmod_grant *grant;
	struct pmcmod_ring_buffer **rings;
	wait_queue_head_t readers;
	struct list_head quota_link;
	kuid_t quota_user;
	u64 quota_bytes;
};

/**
 * struct pmcmod_target - the parts of session-new that are used once
 * @pids: for the process and thread scopes
 * @nr_pids: their number
 * @cgroup_fd: for the cgroup scope
 * @lease: or NULL for a detached session
 * @wait: start even if perf has counters that the session needs
 */
struct pmcmod_target {
	const pid_t *pids;
	unsigned int nr_pids;
	int cgroup_fd;
	struct pmcmod_lease *lease;
	bool wait;
};

extern struct mutex pmcmod_session_lock;

/* Allocates a draft: a session without an id. It belongs to its caller, and needs no lock. */
struct pmcmod_session *pmcmod_session_draft(unsigned int nr_sets);
/*
 * Plans @draft, and allocates what is charged to the caller. The caller must not hold the
 * session lock, which this may take for a moment.
 */
int pmcmod_session_prepare(struct pmcmod_session *draft, struct pmcmod_lease *lease,
			   struct pmcmod_refusal *refusal);
void pmcmod_session_discard(struct pmcmod_session *draft);

/*
 * Takes the prepared @draft over, whatever the outcome. Returns the session made of it, the
 * one joined instead, or an error pointer. This and the following functions need the session
 * lock.
 */
struct pmcmod_session *pmcmod_session_create(struct pmcmod_session *draft,
					     const struct pmcmod_target *target,
					     struct pmcmod_refusal *refusal);
void pmcmod_session_destroy(struct pmcmod_session *session);
int pmcmod_session_act(struct pmcmod_session *session, enum pmcmod_action action, bool wait,
		       struct pmcmod_refusal *refusal);
void pmcmod_session_end_lease(struct pmcmod_lease *lease);

/* The session with the lowest id that is at least @id, or NULL. */
struct pmcmod_session *pmcmod_session_next(u64 id);
struct pmcmod_session *pmcmod_session_find(u64 id);

/* Destroys all sessions. It takes the session lock itself. */
void pmcmod_sessions_exit(void);

/* The address space whose threads read the counters themselves, or NULL. */
static inline struct mm_struct *pmcmod_session_reader(const struct pmcmod_session *session)
{
	return session->config.flags & PMCMOD_SESSION_USER_READ ? session->mm : NULL;
}

/* Flags all the session's counts, and its threads' records. Any context. */
static inline void pmcmod_session_flag(struct pmcmod_session *session, u32 flags)
{
	atomic_or(flags, &session->flags);
	atomic_or(flags, &session->seen_flags);
}

#endif /* PMCMOD_SESSION_H */
