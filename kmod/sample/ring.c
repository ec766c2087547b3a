// SPDX-License-Identifier: GPL-2.0
#include <linux/mm.h>
#include <linux/slab.h>

#include "compat.h"
#include "ring.h"

/* One session's rings may take this part of the machine's memory. */
#define MEMORY_DIVISOR 4

/* The offset of a mapping, in pages, holds the CPU's number plus 1 above so many bits. */
#define CPU_PGSHIFT (ilog2(PMCMOD_RING_OFFSET(0)) - PAGE_SHIFT)

static void wake_readers(struct irq_work *work)
{
	wake_up_interruptible(container_of(work, struct pmcmod_ring_buffer, wakeup)->readers);
}

static void *alloc_ring_page(unsigned int cpu)
{
	struct page *page = alloc_pages_node(cpu_to_node(cpu),
					     PMCMOD_GFP_MAPPED(PMCMOD_GFP_BULK | __GFP_ZERO), 0);

	return page ? page_address(page) : NULL;
}

static void free_ring(struct pmcmod_ring_buffer *ring)
{
	if (!ring)
		return;
	irq_work_sync(&ring->wakeup);
	for (u32 i = 0; i < ring->size / PAGE_SIZE; i++)
		free_page((unsigned long)ring->pages[i]);
	free_page((unsigned long)ring->header);
	kvfree(ring);
}

static struct pmcmod_ring_buffer *alloc_ring(unsigned int cpu, u32 size, wait_queue_head_t *readers)
{
	struct pmcmod_ring_buffer *ring;
	bool whole;

	ring = kvzalloc_node(struct_size(ring, pages, size / PAGE_SIZE), PMCMOD_GFP_BULK,
			     cpu_to_node(cpu));
	if (!ring)
		return NULL;
	ring->size = size;
	ring->readers = readers;
	init_irq_work(&ring->wakeup, wake_readers);
	ring->header = alloc_ring_page(cpu);
	whole = ring->header;
	for (u32 i = 0; whole && i < size / PAGE_SIZE; i++) {
		ring->pages[i] = alloc_ring_page(cpu);
		whole = ring->pages[i];
		cond_resched();
	}
	if (whole)
		return ring;
	free_ring(ring);
	return NULL;
}

void pmcmod_rings_free(struct pmcmod_ring_buffer **rings)
{
	for (unsigned int cpu = 0; rings && cpu < nr_cpu_ids; cpu++)
		free_ring(rings[cpu]);
	kvfree(rings);
}

static void *refuse_no_memory(const struct pmcmod_config *config, struct pmcmod_refusal *refusal)
{
	return ERR_PTR(pmcmod_refuse(
		refusal, PMCMOD_REASON_SYSTEM,
		"Ask for smaller rings, or raise the memory limit of the caller's cgroup.",
		"there is not enough memory for %u rings of %u KiB", cpumask_weight(config->cpus),
		config->ring_size / 1024));
}

struct pmcmod_ring_buffer **pmcmod_rings_alloc(const struct pmcmod_config *config,
					       wait_queue_head_t *readers,
					       struct pmcmod_refusal *refusal)
{
	struct pmcmod_ring_buffer **rings = NULL;
	unsigned int cpu;

	if (pmcmod_config_ring_bytes(config) / PAGE_SIZE <= totalram_pages() / MEMORY_DIVISOR)
		rings = kvcalloc(nr_cpu_ids, sizeof(*rings), PMCMOD_GFP_BULK);
	if (!rings)
		return refuse_no_memory(config, refusal);
	for_each_cpu(cpu, config->cpus) {
		rings[cpu] = alloc_ring(cpu, config->ring_size, readers);
		if (!rings[cpu]) {
			pmcmod_rings_free(rings);
			return refuse_no_memory(config, refusal);
		}
	}
	return rings;
}

/* A tail that makes no sense only makes the ring look full. */
static u64 bytes_used(const struct pmcmod_ring_buffer *ring)
{
	return READ_ONCE(ring->head) - READ_ONCE(ring->header->tail);
}

bool pmcmod_rings_are_filling(struct pmcmod_ring_buffer *const *rings)
{
	for (unsigned int cpu = 0; rings && cpu < nr_cpu_ids; cpu++) {
		if (rings[cpu] && bytes_used(rings[cpu]) >= rings[cpu]->size / 2)
			return true;
	}
	return false;
}

int pmcmod_rings_mmap(struct pmcmod_ring_buffer *const *rings, struct vm_area_struct *vma)
{
	const unsigned long cpu = (vma->vm_pgoff >> CPU_PGSHIFT) - 1;
	const struct pmcmod_ring_buffer *ring = rings && cpu < nr_cpu_ids ? rings[cpu] : NULL;
	int err;

	if (!ring || vma->vm_pgoff % BIT(CPU_PGSHIFT) ||
	    vma_pages(vma) != 1 + ring->size / PAGE_SIZE || !(vma->vm_flags & VM_SHARED))
		return -EINVAL;
	if (vma->vm_flags & VM_EXEC)
		return -EACCES;

	vm_flags_mod(vma, VM_DONTCOPY | VM_DONTEXPAND | VM_DONTDUMP, VM_MAYEXEC);
	err = vm_insert_page(vma, vma->vm_start, virt_to_page(ring->header));
	for (u32 i = 0; !err && i < ring->size / PAGE_SIZE; i++)
		err = vm_insert_page(vma, vma->vm_start + (i + 1) * PAGE_SIZE,
				     virt_to_page(ring->pages[i]));
	return err;
}

bool pmcmod_ring_write(struct pmcmod_ring_buffer *ring, const u64 *words, unsigned int nr)
{
	const u64 used = bytes_used(ring), bytes = nr * sizeof(*words);
	const u32 size = ring->size;
	u64 head = ring->head;

	/* This branch orders the load of the tail before the stores that overwrite old data. */
	if (unlikely(used > size - bytes)) {
		WRITE_ONCE(ring->header->lost, ++ring->lost);
		return false;
	}
	for (const u64 *end = words + nr; words != end; words++, head += sizeof(*words)) {
		void *page = ring->pages[(head & (size - 1)) / PAGE_SIZE];

		*(u64 *)(page + offset_in_page(head)) = *words;
	}
	WRITE_ONCE(ring->head, head);
	/* Pairs with the reader's acquire, so that it sees the sample whole. */
	smp_store_release(&ring->header->head, head);
	if (unlikely(used + bytes >= size / 2) && used < size / 2)
		irq_work_queue(&ring->wakeup);
	return true;
}
