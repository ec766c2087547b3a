// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "task_table.h"

/* A bucket for about each thread that the machine's memory allows */
#define BYTES_A_BUCKET (8 * THREAD_SIZE)
#define LEAST_BITS     14
#define MOST_BITS      20

struct pmcmod_table pmcmod_table __read_mostly;

/* Serialises all changes to the table, and the taking and giving back of pool entries. */
static DEFINE_RAW_SPINLOCK(table_lock);

int pmcmod_table_init(void)
{
	const unsigned long threads = totalram_pages() * PAGE_SIZE / BYTES_A_BUCKET;
	const unsigned int bits =
		clamp_t(unsigned int, order_base_2(threads), LEAST_BITS, MOST_BITS);
	struct hlist_nulls_head *buckets;

	lockdep_assert_held(&pmcmod_session_lock);
	if (pmcmod_table.buckets)
		return 0;
	buckets = kvmalloc_array(BIT(bits), sizeof(*buckets), GFP_KERNEL);
	if (!buckets)
		return -ENOMEM;
	for (unsigned long i = 0; i < BIT(bits); i++)
		INIT_HLIST_NULLS_HEAD(&buckets[i], i);
	pmcmod_table = (struct pmcmod_table){ buckets, bits };
	return 0;
}

void pmcmod_table_exit(void)
{
	kvfree(pmcmod_table.buckets);
}

static struct hlist_nulls_head *bucket_of(const void *key)
{
	return &pmcmod_table.buckets[hash_ptr(key, pmcmod_table.bits)];
}

static void link_entry(struct pmcmod_entry *entry, const void *key)
{
	lockdep_assert_held(&table_lock);
	/* A walk that still stands on this entry must not see the key before the rest. */
	smp_store_release(&entry->key, key);
	hlist_nulls_add_head_rcu(&entry->node, bucket_of(key));
}

static void unlink_entry(struct pmcmod_entry *entry)
{
	lockdep_assert_held(&table_lock);
	hlist_nulls_del_rcu(&entry->node);
	WRITE_ONCE(entry->key, NULL);
	if (entry->session->tasks)
		pmcmod_pool_give_back(entry->session->tasks, entry);
}

void pmcmod_table_add(struct pmcmod_entry *entry, const void *key)
{
	raw_spin_lock_irq(&table_lock);
	link_entry(entry, key);
	raw_spin_unlock_irq(&table_lock);
}

void pmcmod_table_remove(struct pmcmod_entry *entry)
{
	raw_spin_lock_irq(&table_lock);
	if (entry->key)
		unlink_entry(entry);
	raw_spin_unlock_irq(&table_lock);
}

static struct pmcmod_entry *find_entry(const struct pmcmod_session *session, const void *key)
{
	const struct hlist_nulls_node *node;
	struct pmcmod_entry *entry;

	lockdep_assert_held(&table_lock);
	hlist_nulls_for_each_entry(entry, node, bucket_of(key), node) {
		if (entry->key == key && entry->session == session)
			return entry;
	}
	return NULL;
}

static int add_entry(struct pmcmod_session *session, struct task_struct *task, bool counted,
		     bool named, struct pmcmod_record *record)
{
	struct pmcmod_entry *entry;

	if (find_entry(session, task))
		return -EEXIST;
	entry = pmcmod_pool_take(session->tasks, task);
	if (!entry)
		return -ENOSPC;
	entry->counted = counted;
	entry->named = named;
	entry->record = record;
	link_entry(entry, task);
	return 0;
}

int pmcmod_table_add_task(struct pmcmod_session *session, struct task_struct *task, bool counted,
			  struct pmcmod_record *record)
{
	int err;

	raw_spin_lock_irq(&table_lock);
	err = add_entry(session, task, counted, true, record);
	raw_spin_unlock_irq(&table_lock);
	return err;
}

bool pmcmod_table_remove_task(struct pmcmod_session *session, const struct task_struct *task,
			      const struct pmcmod_record *record)
{
	struct pmcmod_entry *entry;
	bool found;

	raw_spin_lock_irq(&table_lock);
	entry = find_entry(session, task);
	found = entry && entry->record == record;
	if (found)
		unlink_entry(entry);
	raw_spin_unlock_irq(&table_lock);
	return found;
}

void pmcmod_table_remove_session(struct pmcmod_session *session)
{
	struct pmcmod_task_pool *pool = session->tasks;

	raw_spin_lock_irq(&table_lock);
	pool->closed = true;
	raw_spin_unlock_irq(&table_lock);
	for (u32 i = 0; i < pmcmod_pool_size(pool); i++) {
		pmcmod_table_remove(pmcmod_pool_entry(pool, i));
		cond_resched();
	}
}

static void inherit_entry(struct pmcmod_entry *parent, void *child)
{
	struct pmcmod_session *session = parent->session;
	int err = 0;

	if (!(session->config.flags & PMCMOD_SESSION_INHERIT))
		return;
	raw_spin_lock(&table_lock);
	if (!session->tasks->closed)
		err = add_entry(session, child, parent->counted, false, NULL);
	WRITE_ONCE(session->tasks->nr_inherited, session->tasks->nr_inherited + 1);
	raw_spin_unlock(&table_lock);
	if (err == -ENOSPC)
		pmcmod_session_flag(session, PMCMOD_COUNT_INCOMPLETE);
	pmcmod_pool_top_up(session->tasks);
}

void pmcmod_table_inherit(const struct task_struct *parent, struct task_struct *child)
{
	lockdep_assert_irqs_disabled();
	pmcmod_table_walk(parent, inherit_entry, child);
}

static void forget_entry(struct pmcmod_entry *entry, void *task)
{
	raw_spin_lock(&table_lock);
	if (entry->key == task)
		unlink_entry(entry);
	raw_spin_unlock(&table_lock);
}

void pmcmod_table_forget(const struct task_struct *task)
{
	lockdep_assert_irqs_disabled();
	pmcmod_table_walk(task, forget_entry, (void *)task);
}

static void forget_if_uncounted(struct pmcmod_entry *entry, void *task)
{
	if (!entry->counted)
		forget_entry(entry, task);
}

void pmcmod_table_forget_uncounted(const struct task_struct *task)
{
	lockdep_assert_irqs_disabled();
	pmcmod_table_walk(task, forget_if_uncounted, (void *)task);
}
