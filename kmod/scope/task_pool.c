// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "compat.h"
#include "task_pool.h"

#define CHUNK_ENTRIES 256U

static bool keeps_threads(const struct pmcmod_task_pool *pool)
{
	return pool->session->config.flags & PMCMOD_SESSION_PER_THREAD;
}

static u32 nr_made(const struct pmcmod_task_pool *pool)
{
	/* Pairs with the release in pmcmod_pool_reserve(), after the chunk was stored. */
	return smp_load_acquire(&pool->nr_made);
}

u32 pmcmod_pool_size(const struct pmcmod_task_pool *pool)
{
	/* Pairs with the release in pmcmod_pool_take(), after the entry was set up. */
	return smp_load_acquire(&pool->nr_touched);
}

struct pmcmod_entry *pmcmod_pool_entry(const struct pmcmod_task_pool *pool, u32 index)
{
	return pool->chunks[index / CHUNK_ENTRIES] + index % CHUNK_ENTRIES * pool->stride;
}

int pmcmod_pool_reserve(struct pmcmod_task_pool *pool, u32 nr, gfp_t gfp)
{
	int err = 0;

	mutex_lock(&pool->grow_lock);
	while (pool->nr_made < min(nr, pool->capacity)) {
		const u32 more = min(CHUNK_ENTRIES, pool->capacity - pool->nr_made);
		void *chunk = kvmalloc_array(more, pool->stride, gfp);

		if (!chunk) {
			err = -ENOMEM;
			break;
		}
		pool->chunks[pool->nr_made / CHUNK_ENTRIES] = chunk;
		/* Pairs with the acquire in nr_made(). */
		smp_store_release(&pool->nr_made, pool->nr_made + more);
		cond_resched();
	}
	mutex_unlock(&pool->grow_lock);
	return err;
}

/* If this fails and the entries run out, the counts are flagged as incomplete. */
static void grow(struct work_struct *work)
{
	struct pmcmod_task_pool *pool = container_of(work, struct pmcmod_task_pool, grow_work);

	pmcmod_pool_reserve(pool, 2 * nr_made(pool), PMCMOD_GFP_UNCHARGED);
}

void pmcmod_pool_top_up(struct pmcmod_task_pool *pool)
{
	const u32 made = nr_made(pool);

	if (made < pool->capacity && READ_ONCE(pool->nr_taken) > made / 2)
		queue_work(system_highpri_wq, &pool->grow_work);
}

struct pmcmod_task_pool *pmcmod_pool_create(struct pmcmod_session *session, u32 capacity)
{
	struct pmcmod_task_pool *pool;

	pool = kvzalloc(struct_size(pool, chunks, DIV_ROUND_UP(capacity, CHUNK_ENTRIES)),
			PMCMOD_GFP_BULK);
	if (!pool)
		return NULL;
	pool->session = session;
	pool->capacity = capacity;
	pool->stride = sizeof(struct pmcmod_entry);
	if (keeps_threads(pool))
		pool->stride += pmcmod_thread_size(&session->config);
	mutex_init(&pool->grow_lock);
	INIT_WORK(&pool->grow_work, grow);
	return pool;
}

void pmcmod_pool_destroy(struct pmcmod_task_pool *pool)
{
	if (!pool)
		return;
	cancel_work_sync(&pool->grow_work);
	for (u32 i = 0; i < DIV_ROUND_UP(pool->nr_made, CHUNK_ENTRIES); i++)
		kvfree(pool->chunks[i]);
	mutex_destroy(&pool->grow_lock);
	kvfree(pool);
}

static struct pmcmod_entry *take_fresh(struct pmcmod_task_pool *pool, struct task_struct *task)
{
	struct pmcmod_entry *entry;

	if (pool->nr_touched == nr_made(pool))
		return NULL;
	entry = pmcmod_pool_entry(pool, pool->nr_touched);
	memset(entry, 0, pool->stride);
	entry->session = pool->session;
	if (keeps_threads(pool)) {
		entry->thread = (void *)(entry + 1);
		pmcmod_thread_init(entry->thread, pool->session, task);
	}
	/* Pairs with the acquire in pmcmod_pool_size(). */
	smp_store_release(&pool->nr_touched, pool->nr_touched + 1);
	return entry;
}

struct pmcmod_entry *pmcmod_pool_take(struct pmcmod_task_pool *pool, struct task_struct *task)
{
	struct pmcmod_entry *entry = pool->free;

	if (entry)
		pool->free = entry->next_free;
	else
		entry = take_fresh(pool, task);
	if (entry)
		WRITE_ONCE(pool->nr_taken, pool->nr_taken + 1);
	return entry;
}

void pmcmod_pool_give_back(struct pmcmod_task_pool *pool, struct pmcmod_entry *entry)
{
	if (entry->thread)
		return;
	entry->next_free = pool->free;
	pool->free = entry;
	WRITE_ONCE(pool->nr_taken, pool->nr_taken - 1);
}
