/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The file in which one process keeps the totals of its markers. The process counts
 * straight into a shared mapping of it, so the totals survive _exit(), exec and signals.
 *
 * It holds a header, a description in JSON, and then a record for each name in each
 * thread. Numbers are in the byte order of the machine that wrote them.
 */
#ifndef PMCCTL_MARKER_FORMAT_H
#define PMCCTL_MARKER_FORMAT_H

#include <assert.h>

#include <pmcmod/types.h>

#define MARKER_MAGIC   "pmcctl-markers\n"
#define MARKER_VERSION 1
#define MARKER_SUFFIX  ".markers"

#define MARKER_MAX_EVENTS 20
#define MARKER_TEXT_LEN	  1024
/* Records begin at multiples of this, so that no two threads write to one cache line. */
#define MARKER_ALIGN 128
/* A record has room for a multiple of this many counts, so that they add up as vectors. */
#define MARKER_LANES 4

#define MARKER_ENV_DIR	   "PMCCTL_MARKER_DIR"
#define MARKER_ENV_EVENTS  "PMCCTL_MARKER_EVENTS"
#define MARKER_ENV_METRICS "PMCCTL_MARKER_METRICS"
/* Set by 'pmcctl stat' in place of the two above. It holds the "events" of a description. */
#define MARKER_ENV_CODES "PMCCTL_MARKER_CODES"

#define MARKER_DEFAULT_EVENTS "cycles,instructions"

enum marker_state {
	MARKER_REFUSED = 1, /* the process counts nothing, for the reason in the header */
	MARKER_COUNTING,
	MARKER_VERIFIED, /* at its exit, the module checked the registers a last time */
};

struct marker_header {
	char magic[16];
	u32 version;
	u32 state;
	u64 size;	      /* of the file, up to the end of the last whole record */
	u32 description_size; /* it follows the header, and has no NUL */
	u32 nr_events;
	u32 flags;			   /* enum pmcctl_status, for all the counts */
	u32 reason;			   /* enum pmcmod_reason of the first problem, or 0 */
	u64 ticks;			   /* so many of the records' ticks ... */
	u64 ns;				   /* ... make so many nanoseconds */
	u64 call_cost[MARKER_MAX_EVENTS];  /* what a marker's call adds to the open markers */
	u64 retry_cost[MARKER_MAX_EVENTS]; /* and what it adds for each read that it repeats */
	char message[MARKER_TEXT_LEN];
	char hint[MARKER_TEXT_LEN];
};

/* The counts are followed by the name, with its NUL. */
struct marker_record {
	u32 size;   /* up to the next record */
	u32 thread; /* numbered from 0 in the process, as ids are reused */
	u32 tid;
	u32 flags; /* enum pmcctl_status */
	char comm[16];
	u64 calls;	/* ends that had a begin */
	u64 ticks;	/* from each outermost begin to its end, like the next two and the counts */
	u64 own_calls;	/* of any marker, the end included */
	u64 own_reads;	/* one for each of those calls, and the retries */
	u64 depth;	/* begins that have had no end */
	u64 stray_ends; /* ends that had no begin */
	u64 reserved[2];
	u64 counts[];
};

static_assert(sizeof(struct marker_header) == 2432, "the format is released");
static_assert(sizeof(struct marker_record) == 96, "the format is released");

static inline size_t marker_round_up(size_t size, size_t unit)
{
	return (size + unit - 1) / unit * unit;
}

static inline size_t marker_first_record(const struct marker_header *header)
{
	return marker_round_up(sizeof(*header) + header->description_size, MARKER_ALIGN);
}

static inline size_t marker_name_offset(u32 nr_events)
{
	return sizeof(struct marker_record) +
	       marker_round_up(nr_events, MARKER_LANES) * sizeof(u64);
}

#endif /* PMCCTL_MARKER_FORMAT_H */
