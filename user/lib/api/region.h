/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Threads that measure themselves.
 *
 * A region is two adjacent pages, so that the inline reader needs one pointer.
 * The second is the module's record, which a child does not inherit. The first
 * ends with our own state, and the kernel zeroes it in a child however that was
 * forked. A reader that finds itself the owner there may touch the record.
 *
 * The mapping holds the lease, so its descriptor is kept only where the record
 * has to be read through the kernel.
 */
#ifndef PMCCTL_API_REGION_H
#define PMCCTL_API_REGION_H

#include <assert.h>
#include <sys/queue.h>
#include <unistd.h>

#include "api.h"

#define RECORD_AT PMCCTL_AT_(seq)
#define SAME_PLACE(ours, theirs) \
	static_assert(PMCCTL_AT_(ours) - RECORD_AT == offsetof(struct pmcmod_record, theirs), #ours)

SAME_PLACE(nr_direct, nr_direct);
SAME_PLACE(status, flags);
SAME_PLACE(nr_unwrapped, nr_unwrapped);
SAME_PLACE(events[1].total, events[1].total);
SAME_PLACE(events[1].base, events[1].base);
SAME_PLACE(events[1].mask, events[1].mask);
SAME_PLACE(events[1].index, events[1].index);
static_assert(PMCCTL_REGION_MAX_EVENTS == PMCMOD_MAX_SET_EVENTS, "a region holds one set");

/* A lease that stays open. It is on the heap, where a forked child can find and close it. */
struct kept_lease {
	LIST_ENTRY(kept_lease) link;
	int fd;
};

/* The library's own state of a region, which lies at the start of its first page */
struct region_state {
	struct kept_lease *kept; /* NULL if reads are direct */
	u64 session;
	struct pmcctl_region **thread_slot; /* its thread's pointer to it */
	u32 flags[2];			    /* of each mark, if it was not made inline */
};

static inline size_t page_size(void)
{
	return getpagesize();
}

static inline const volatile struct pmcctl_view_ *view_of(const struct pmcctl_region *region)
{
	return (const void *)region;
}

static inline struct region_state *state_of(const struct pmcctl_region *region)
{
	return (void *)((char *)region + RECORD_AT - page_size());
}

static inline bool is_own(const struct pmcctl_region *region)
{
	return view_of(region)->owner == pmcctl_thread_();
}

/*
 * Opens a region for markers. Its session is shared, and yet it is read directly where the
 * module allows. Its status therefore lags, and is final only after a reading of the
 * session.
 */
struct pmcctl_region *region_open_shared(const struct event_list *list,
					 struct pmcctl_report *report);

#endif /* PMCCTL_API_REGION_H */
