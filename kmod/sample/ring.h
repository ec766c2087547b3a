/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rings through which samples reach user space, one for each CPU. A lease owns
 * them, so they outlive their session, and a mapping holds the lease.
 */
#ifndef PMCMOD_SAMPLE_RING_H
#define PMCMOD_SAMPLE_RING_H

#include <linux/irq_work.h>
#include <linux/mm_types.h>
#include <linux/wait.h>

#include "config.h"

/**
 * struct pmcmod_ring_buffer - one CPU's ring. Only that CPU's overflow handler writes it.
 * @header: shared with the reader, who may write anything there
 * @head: our own copy of the header's head
 * @lost: our own copy of the header's count of lost samples
 * @size: of the data, in bytes
 * @wakeup: wakes @readers, which an NMI cannot do
 * @readers: the lease's
 * @pages: the data, through the linear mapping, because an NMI must not fault
 */
struct pmcmod_ring_buffer {
	struct pmcmod_ring *header;
	u64 head;
	u64 lost;
	u32 size;
	struct irq_work wakeup;
	wait_queue_head_t *readers;
	void *pages[];
};

/* A ring for each of @config's CPUs, in an array by CPU number; or an error pointer. */
struct pmcmod_ring_buffer **pmcmod_rings_alloc(const struct pmcmod_config *config,
					       wait_queue_head_t *readers,
					       struct pmcmod_refusal *refusal);
/* Frees rings that nothing writes any more. Here and in the next two, @rings may be NULL. */
void pmcmod_rings_free(struct pmcmod_ring_buffer **rings);
bool pmcmod_rings_are_filling(struct pmcmod_ring_buffer *const *rings);
int pmcmod_rings_mmap(struct pmcmod_ring_buffer *const *rings, struct vm_area_struct *vma);

/* Appends all of @words, or counts a lost sample and returns false. */
bool pmcmod_ring_write(struct pmcmod_ring_buffer *ring, const u64 *words, unsigned int nr);

#endif /* PMCMOD_SAMPLE_RING_H */
