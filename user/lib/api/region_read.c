// SPDX-License-Identifier: GPL-2.0
/* Reading a region, where the inline functions of pmcctl.h cannot or do not. */
#include <string.h>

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
	struct pmcmod_record copy;

	if (!kept || read(kept->fd, &copy, sizeof(copy)) != sizeof(copy))
		return read_stopped(region, totals);
	for (u32 i = 0; i < copy.nr_events; i++)
		totals[i] = copy.events[i].total;
	return copy.flags | view_of(region)->doubts;
}

uint32_t pmcctl_region_fetch(struct pmcctl_region *region, uint64_t *totals)
{
	PMCCTL_READ_(region, totals, 0);
	return status_of(region);
slow:
	return read_through_kernel(region, totals);
}

void pmcctl_region_mark_(struct pmcctl_region *region, int end)
{
	if (is_own(region))
		state_of(region)->doubts[!!end] =
			pmcctl_region_fetch(region, PMCCTL_VIEW_(region)->marks[!!end]);
}

uint32_t pmcctl_region_counts(const struct pmcctl_region *region, uint64_t *counts)
{
	const volatile struct pmcctl_view_ *view = view_of(region);
	const u32 *doubts = state_of(region)->doubts;

	if (!is_own(region))
		return read_nothing(region, counts);
	for (u32 i = 0; i < view->nr_events; i++) {
		/* It has begun again, and not ended. */
		if (view->marks[1][i] < view->marks[0][i])
			return read_nothing(region, counts) | status_of(region);
		counts[i] = view->marks[1][i] - view->marks[0][i];
	}
	return status_of(region) | doubts[0] | doubts[1];
}
