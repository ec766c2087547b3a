/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The tasks that a session counts, keyed by pointer because exec can change a
 * thread's id. The scheduler looks tasks up without a lock, and the entries are
 * allocated beforehand because its hooks cannot allocate.
 */
#ifndef PMCMOD_TABLE_H
#define PMCMOD_TABLE_H

#include <linux/hash.h>
#include <linux/rculist.h>
#include <linux/rculist_nulls.h>
#include <linux/sched.h>
#include <linux/spinlock.h>

#include <linux/pmcmod.h>

/**
 * struct pmcmod_entry - a task
 * @node: in its bucket
 * @task: only ever compared, so no reference is held
 * @record: its own totals, or NULL
 * @next_free: the link while unused, when a walk may still read the other fields
 * @counted: false while it waits for its exec
 * @named: the request named it, or its process; it was not inherited
 */
struct pmcmod_entry {
	struct hlist_nulls_node node;
	const struct task_struct *task;
	struct pmcmod_record *record;
	struct pmcmod_entry *next_free;
	bool counted;
	bool named;
};

struct pmcmod_table {
	struct hlist_nulls_head *buckets;
	unsigned int bits;
	raw_spinlock_t lock; /* for all changes */
	struct pmcmod_entry *entries;
	struct pmcmod_entry *free;
	u32 used;
	u32 capacity;
};

int pmcmod_table_init(struct pmcmod_table *table, u32 capacity);
void pmcmod_table_free(struct pmcmod_table *table);

/* Returns -EEXIST, changing nothing, or -ENOSPC. */
int pmcmod_table_add(struct pmcmod_table *table, const struct task_struct *task, bool counted,
		     bool named, struct pmcmod_record *record);
/* If @record is given, only an entry with that record. */
void pmcmod_table_remove(struct pmcmod_table *table, const struct task_struct *task,
			 const struct pmcmod_record *record);

/*
 * With interrupts off. Entries are reused at once, so a walk can be carried
 * into another bucket; the marker at each chain's end shows when it was.
 */
static __always_inline struct pmcmod_entry *pmcmod_table_find(const struct pmcmod_table *table,
							      const struct task_struct *task)
{
	const u32 bucket = hash_ptr(task, table->bits);
	const struct hlist_nulls_node *node;
	struct pmcmod_entry *entry;

	do {
		hlist_nulls_for_each_entry_rcu(entry, node, &table->buckets[bucket], node) {
			/* Pairs with the release in pmcmod_table_add(). */
			if (smp_load_acquire(&entry->task) == task)
				return entry;
		}
	} while (get_nulls_value(node) != bucket);
	return NULL;
}

#endif /* PMCMOD_TABLE_H */
