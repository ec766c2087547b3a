/* SPDX-License-Identifier: GPL-2.0 */
/* What the markers of a process share: their events, their session and their file. */
#ifndef PMCCTL_API_MARKER_PROCESS_H
#define PMCCTL_API_MARKER_PROCESS_H

#include "marker/format.h"
#include "region.h"

/* What one thread needs in order to count markers */
struct marker_context {
	struct pmcctl_region *region;
	struct marker_header *header;
	u32 number; /* threads are numbered in the order of attaching */
};

/* The CPU's constant-rate clock, which costs a small part of what clock_gettime() does */
static inline u64 marker_ticks(void)
{
#if defined(__x86_64__)
	return __builtin_ia32_rdtsc();
#elif defined(__powerpc64__)
	return __builtin_ppc_get_timebase();
#else
	return 0; /* the module does not run here, so no thread ever attaches */
#endif
}

/*
 * The functions below are slow, and must be called with cancellation disabled. They report
 * problems in the marker file.
 */

/* Fills @context for the calling thread. False if markers are off, or if it cannot count. */
bool marker_attach(struct marker_context *context);
void marker_detach(const struct marker_context *context);
/* Adds a record for @name to the file. Returns NULL if the name is too long or there is no room. */
struct marker_record *marker_add_record(const struct marker_context *context, const char *name);
/* Makes the process's totals incomplete, since something has gone uncounted for lack of memory. */
void marker_note_no_memory(void);

#endif /* PMCCTL_API_MARKER_PROCESS_H */
