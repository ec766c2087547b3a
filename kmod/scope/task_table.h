/* SPDX-License-Identifier: GPL-2.0 */
/*
 * One hash table for all sessions, from a task or a cgroup to an entry of each
 * session that counts it. So a switch costs no more as unrelated sessions are
 * added. The keys are pointers, because exec can change a thread's id.
 *
 * The scheduler walks it without a lock, with interrupts off. An entry's memory
 * is freed only after it has been removed and every CPU has been interrupted.
 */
#ifndef PMCMOD_SCOPE_TASK_TABLE_H
#define PMCMOD_SCOPE_TASK_TABLE_H

#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/rculist_nulls.h>

#include "task_pool.h"

struct pmcmod_table {
	struct hlist_nulls_head *buckets;
	unsigned int bits;
};

extern struct pmcmod_table pmcmod_table;

/* Makes the table, if it does not exist yet. Under the session lock. */
int pmcmod_table_init(void);
void pmcmod_table_exit(void);

/* Adds @task to @session. Returns -EEXIST, changing nothing, or -ENOSPC. */
int pmcmod_table_add_task(struct pmcmod_session *session, struct task_struct *task, bool counted,
			  struct pmcmod_record *record);
/* Removes @task from @session, if its entry has @record. Returns whether it did. */
bool pmcmod_table_remove_task(struct pmcmod_session *session, const struct task_struct *task,
			      const struct pmcmod_record *record);
/* Removes all of @session's tasks, and keeps forks from adding more. Sleeps. */
void pmcmod_table_remove_session(struct pmcmod_session *session);

/* Adds @child to those sessions of @parent that inherit. Interrupts must be off. */
void pmcmod_table_inherit(const struct task_struct *parent, struct task_struct *child);

/* Removes @task from all sessions. Interrupts must be off. */
void pmcmod_table_forget(const struct task_struct *task);
/* The same, for only those sessions that are not counting @task. */
void pmcmod_table_forget_uncounted(const struct task_struct *task);

/* Adding and removing an entry that the caller owns, and that comes from no pool. */
void pmcmod_table_add(struct pmcmod_entry *entry, const void *key);
void pmcmod_table_remove(struct pmcmod_entry *entry);

/*
 * Calls @fn for each entry of @key, with interrupts off. Entries are reused at
 * once, so a walk can be carried into another bucket; the marker at each chain's
 * end shows when it was. It then starts again, and may see an entry twice.
 */
static __always_inline void
pmcmod_table_walk(const void *key, void (*fn)(struct pmcmod_entry *entry, void *arg), void *arg)
{
	const u32 bucket = hash_ptr(key, pmcmod_table.bits);
	const struct hlist_nulls_node *node;
	struct pmcmod_entry *entry;

	do {
		hlist_nulls_for_each_entry_rcu(entry, node, &pmcmod_table.buckets[bucket], node) {
			/* Pairs with the release in link_entry(). */
			if (smp_load_acquire(&entry->key) == key)
				fn(entry, arg);
		}
	} while (get_nulls_value(node) != bucket);
}

#endif /* PMCMOD_SCOPE_TASK_TABLE_H */
