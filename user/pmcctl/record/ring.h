/* SPDX-License-Identifier: GPL-2.0 */
/* The reader's side of a ring of records, the module's or perf's. */
#ifndef PMCCTL_RECORD_RING_H
#define PMCCTL_RECORD_RING_H

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <pmcmod/types.h>

/* All zeros is a ring that is not mapped. Whoever maps it points @head and @tail into @header. */
struct ring {
	void *header; /* a page, which the data follow */
	char *data;
	size_t size;
	const u64 *head;
	u64 *tail;
};

/* Returns 0, or -1 with errno. */
static inline int ring_map(struct ring *ring, int fd, u64 offset, size_t size)
{
	const size_t page = sysconf(_SC_PAGESIZE);
	char *header =
		mmap(NULL, page + size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, (off_t)offset);

	if (header == MAP_FAILED)
		return -1;
	*ring = (struct ring){ .header = header, .data = header + page, .size = size };
	return 0;
}

static inline void ring_unmap(struct ring *ring)
{
	if (ring->header)
		munmap(ring->header, sysconf(_SC_PAGESIZE) + ring->size);
	*ring = (struct ring){};
}

/* Finds the unread records, in two parts as they may wrap around, and returns their size. */
static inline size_t ring_peek(const struct ring *ring, struct iovec parts[2])
{
	const size_t size = __atomic_load_n(ring->head, __ATOMIC_ACQUIRE) - *ring->tail;
	const size_t start = *ring->tail & (ring->size - 1);
	const size_t first = size < ring->size - start ? size : ring->size - start;

	parts[0] = (struct iovec){ ring->data + start, first };
	parts[1] = (struct iovec){ ring->data, size - first };
	return size;
}

static inline void ring_consume(struct ring *ring, size_t size)
{
	__atomic_store_n(ring->tail, *ring->tail + size, __ATOMIC_RELEASE);
}

#endif /* PMCCTL_RECORD_RING_H */
