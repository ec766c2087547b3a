// SPDX-License-Identifier: GPL-2.0
#include <linux/log2.h>
#include <linux/slab.h>

#include "table.h"
#include "work.h"

int pmcmod_table_init(struct pmcmod_table *table, u32 capacity)
{
	*table = (struct pmcmod_table){
		.bits = max(order_base_2(capacity), 3) - 1,
		.capacity = capacity,
	};
	raw_spin_lock_init(&table->lock);
	table->buckets = kvmalloc_array(BIT(table->bits), sizeof(*table->buckets), PMCMOD_GFP_BULK);
	table->entries = kvcalloc(capacity, sizeof(*table->entries), PMCMOD_GFP_BULK);
	if (!table->buckets || !table->entries) {
		pmcmod_table_free(table);
		return -ENOMEM;
	}
	for (unsigned long i = 0; i < BIT(table->bits); i++)
		INIT_HLIST_NULLS_HEAD(&table->buckets[i], i);
	return 0;
}

void pmcmod_table_free(struct pmcmod_table *table)
{
	kvfree(table->entries);
	kvfree(table->buckets);
}

static struct pmcmod_entry *take_entry(struct pmcmod_table *table)
{
	struct pmcmod_entry *entry = table->free;

	if (entry)
		table->free = entry->next_free;
	else if (table->used < table->capacity)
		entry = &table->entries[table->used++];
	return entry;
}

int pmcmod_table_add(struct pmcmod_table *table, const struct task_struct *task, bool counted,
		     bool named, struct pmcmod_record *record)
{
	struct pmcmod_entry *entry;
	unsigned long flags;
	int err = -EEXIST;

	raw_spin_lock_irqsave(&table->lock, flags);
	if (!pmcmod_table_find(table, task)) {
		entry = take_entry(table);
		err = entry ? 0 : -ENOSPC;
	}
	if (!err) {
		entry->counted = counted;
		entry->named = named;
		entry->record = record;
		/* A walk that still stands on this entry must not see the key first. */
		smp_store_release(&entry->task, task);
		hlist_nulls_add_head_rcu(&entry->node,
					 &table->buckets[hash_ptr(task, table->bits)]);
	}
	raw_spin_unlock_irqrestore(&table->lock, flags);
	return err;
}

void pmcmod_table_remove(struct pmcmod_table *table, const struct task_struct *task,
			 const struct pmcmod_record *record)
{
	struct pmcmod_entry *entry;
	unsigned long flags;

	raw_spin_lock_irqsave(&table->lock, flags);
	entry = pmcmod_table_find(table, task);
	if (entry && (!record || entry->record == record)) {
		hlist_nulls_del_rcu(&entry->node);
		WRITE_ONCE(entry->task, NULL);
		entry->next_free = table->free;
		table->free = entry;
	}
	raw_spin_unlock_irqrestore(&table->lock, flags);
}
