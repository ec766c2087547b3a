// SPDX-License-Identifier: GPL-2.0
/* Reading a region, where the inline functions of pmcctl.h cannot or do not. */
#include <string.h>
#include <sys/syscall.h>

#include "region.h"

static u32 status_of(const struct pmcctl_region *region)
{
	return view_of(region)->status | view_of(region)->doubts;
}

/* A child's copy has lost its size, and has no events. */
size_t pmcctl_region_size(const struct pmcctl_region *region)
{
	return view_of(region)->owner ? view_of(region)->nr_events : 0;
}

int pmcctl_region_is_direct(const struct pmcctl_region *region)
{
	return view_of(region)->owner && !state_of(region)->kept;
}

static u32 read_nothing(const struct pmcctl_region *region, uint64_t *values)
{
	memset(values, 0, pmcctl_region_size(region) * sizeof(*values));
	return PMCCTL_NOT_COUNTED;
}

/* The module has stopped counting, and the record holds the last totals. */
static u32 read_stopped(const struct pmcctl_region *region, uint64_t *totals)
{
	const volatile struct pmcctl_view_ *view = view_of(region);

	if (!is_own(region))
		return read_nothing(region, totals);
	for (u32 i = 0; i < view->nr_events; i++)
		totals[i] = view->events[i].total;
	return status_of(region) | PMCCTL_INTERRUPTED;
}

static u32 read_through_kernel(const struct pmcctl_region *region, uint64_t *totals)
{
	const struct kept_lease *kept = is_own(region) ? state_of(region)->kept : NULL;
	const long size = offsetof(struct pmcmod_record, nr_unwrapped); /* 0.1.0's whole record */
	struct pmcmod_record copy;

	/*
	 * This avoids read(), which is a cancellation point and so costs more once the
	 * process has a second thread.
	 */
	if (!kept || syscall(SYS_read, kept->fd, &copy, size) != size)
		return read_stopped(region, totals);
	for (u32 i = 0; i < copy.nr_events; i++)
		totals[i] = copy.events[i].total;
	return copy.flags | view_of(region)->doubts;
}

uint32_t pmcctl_region_fetch(struct pmcctl_region *region, uint64_t *totals)
{
	PMCCTL_READ_(region, totals, 0, 0);
	return status_of(region);
slow:
	return read_through_kernel(region, totals);
}

void pmcctl_region_mark_(struct pmcctl_region *region, int end)
{
	if (is_own(region))
		state_of(region)->flags[!!end] =
			pmcctl_region_fetch(region, PMCCTL_VIEW_(region)->marks[!!end]);
}

/*
 * Returns the flags that the order of the begins and ends calls for. A begin may be
 * abandoned for a new one, and one begin may serve several ends. But a second end after two
 * open begins is meant for the outer one, whose mark has been overwritten.
 */
static u32 check_nesting(const struct pmcctl_region *region)
{
	struct pmcctl_view_ *view = PMCCTL_VIEW_(region);
	const int open = (int16_t)(view->nesting / PMCCTL_ONE_BEGIN_);
	const int ends = (int)(view->nesting % PMCCTL_ONE_BEGIN_);
	const int open_at_begin = open + ends;
	const bool nested = ends > 1 && open_at_begin > 1;

	/*
	 * Surplus ends must not cancel out later begins, so forget them. The new value
	 * gives the same result if the counts are asked for again.
	 */
	if (open < 0)
		view->nesting = nested ? 2 : 1;
	if (open > 0 && !ends)
		return PMCCTL_NOT_COUNTED;
	return nested ? PMCCTL_INCOMPLETE : 0;
}

/*
 * Whether an end that reads less than its begin is a POWER counter's step back. Only a
 * program that notes its ends can tell that from a begin which has not ended.
 */
static bool stepped_back(const volatile struct pmcctl_view_ *view, u32 event)
{
#ifdef __powerpc64__
	return view->nesting % PMCCTL_ONE_BEGIN_ &&
	       view->marks[0][event] - view->marks[1][event] <= PMCCTL_STEP_BACK_;
#else
	(void)view;
	(void)event;
	return false;
#endif
}

uint32_t pmcctl_region_counts(const struct pmcctl_region *region, uint64_t *counts)
{
	const volatile struct pmcctl_view_ *view = view_of(region);
	const u32 *flags = state_of(region)->flags;
	u32 status;

	if (!is_own(region))
		return read_nothing(region, counts);
	status = status_of(region) | check_nesting(region);
	for (u32 i = 0; i < view->nr_events; i++) {
		const bool backwards = view->marks[1][i] < view->marks[0][i];

		/* No end has followed the last begin, or there was no begin. */
		if (backwards && !stepped_back(view, i))
			status |= PMCCTL_NOT_COUNTED;
		counts[i] = backwards ? 0 : view->marks[1][i] - view->marks[0][i];
	}
	if (status & PMCCTL_NOT_COUNTED)
		return read_nothing(region, counts) | status;
	return status | flags[0] | flags[1];
}
