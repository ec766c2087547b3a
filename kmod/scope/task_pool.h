/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A session's entries for the task table. The fork hook cannot allocate, so they
 * are made beforehand: all at once if the client has asked for a number, and
 * otherwise by a worker that keeps half of them spare.
 */
#ifndef PMCMOD_SCOPE_TASK_POOL_H
#define PMCMOD_SCOPE_TASK_POOL_H

#include <linux/list.h>
#include <linux/list_nulls.h>
#include <linux/workqueue.h>

#include "thread.h"

/**
 * struct pmcmod_entry - a task or a cgroup that a session counts
 * @node: in its bucket
 * @key: the task or cgroup, or NULL while unused. No reference to a task is held.
 * @session: never changes
 * @record: the task's record, if it measures itself
 * @thread: the task's row in a per-thread session; never changes
 * @next_free: the link while unused, when a walk may still read the other fields
 * @counted: false while the task waits for its exec
 * @named: the request named the task or its process; it was not inherited
 */
struct pmcmod_entry {
	struct hlist_nulls_node node;
	const void *key;
	struct pmcmod_session *session;
	struct pmcmod_record *record;
	struct pmcmod_thread *thread;
	struct pmcmod_entry *next_free;
	bool counted;
	bool named;
};

/**
 * struct pmcmod_task_pool - the entries of one session
 * @session: their owner
 * @capacity: the most that there may be
 * @stride: the size of an entry, with its thread's row if it has one
 * @nr_made: how many exist. It only grows, and is published with a release.
 * @nr_touched: how many have ever been taken; published likewise
 * @nr_taken: how many are not available. This and the next three are under the table's lock.
 * @nr_inherited: how many have been taken for a fork
 * @free: those that have been given back
 * @closed: the session is ending, and takes no more tasks
 * @grow_lock: serialises the making of entries
 * @grow_work: makes more
 * @chunks: the entries' memory
 */
struct pmcmod_task_pool {
	struct pmcmod_session *session;
	u32 capacity;
	size_t stride;
	u32 nr_made;
	u32 nr_touched;
	u32 nr_taken;
	u32 nr_inherited;
	struct pmcmod_entry *free;
	bool closed;
	struct mutex grow_lock; /* see above */
	struct work_struct grow_work;
	void *chunks[];
};

/* Makes a pool that has no entries yet. Returns NULL without memory. */
struct pmcmod_task_pool *pmcmod_pool_create(struct pmcmod_session *session, u32 capacity);
/* Frees @pool, which may be NULL. No entry may be in the table or in use by any CPU. */
void pmcmod_pool_destroy(struct pmcmod_task_pool *pool);
/* Sees to it that @nr entries exist, or as many as the capacity allows. Sleeps. */
int pmcmod_pool_reserve(struct pmcmod_task_pool *pool, u32 nr, gfp_t gfp);
/* Has the worker make more if few are spare. Any context but under a run queue's lock. */
void pmcmod_pool_top_up(struct pmcmod_task_pool *pool);

/* Taking and giving back need the table's lock. An entry with a thread's row is never reused. */
struct pmcmod_entry *pmcmod_pool_take(struct pmcmod_task_pool *pool, struct task_struct *task);
void pmcmod_pool_give_back(struct pmcmod_task_pool *pool, struct pmcmod_entry *entry);

/* Entries 0 to pmcmod_pool_size() - 1 may be looked at without a lock. */
u32 pmcmod_pool_size(const struct pmcmod_task_pool *pool);
struct pmcmod_entry *pmcmod_pool_entry(const struct pmcmod_task_pool *pool, u32 index);

#endif /* PMCMOD_SCOPE_TASK_POOL_H */
