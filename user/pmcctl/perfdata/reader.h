/* SPDX-License-Identifier: GPL-2.0 */
/* Reads perf.data, pmcctl's or perf's, through a buffer of fixed size. Nothing in it is trusted. */
#ifndef PMCCTL_PERFDATA_READER_H
#define PMCCTL_PERFDATA_READER_H

#include <time.h>

#include "../dict.h"
#include "base/error.h"
#include "format.h"

struct perfdata {
	const char *path;
	int fd;
	u64 size;
	struct timespec written;
	struct perfdata_header header;
	struct own_block own; /* all zeros in a file of perf's */
	bool unfinished;      /* its writer was killed, or is still at work */
	bool is_power;
	struct perfdata_event *events;
	size_t nr_events;
	struct dict ids;       /* an event's index, a size_t, by each of its ids */
	struct dict build_ids; /* a struct build_id, by path */
	u64 offset;	       /* of the record being read */
};

struct sample {
	size_t event;
	u64 ip;
	u64 time;
	u64 period;
	u32 pid, tid;
	u32 cpu;
	u32 mode; /* PERF_RECORD_MISC_USER or the like */
	const u64 *chain;
	size_t chain_len;
};

/* The caller closes @file even on failure. */
int perfdata_open(struct perfdata *file, const char *path, struct pmcctl_error *err);
void perfdata_close(struct perfdata *file);

/* Returns 0, or -1 if @record is malformed. @record is valid only during the call. */
typedef int perfdata_record_fn(const struct perf_event_header *record, void *arg);
/* Calls @fn for each record, in the order of the file. */
int perfdata_walk(struct perfdata *file, perfdata_record_fn *fn, void *arg,
		  struct pmcctl_error *err);

/* These return -1 or NULL for a malformed record. */
int perfdata_sample(const struct perfdata *file, const struct perf_event_header *record,
		    struct sample *sample);
/* Parses the event and the time of a kernel record that is not a sample. */
int perfdata_sample_id(const struct perfdata *file, const struct perf_event_header *record,
		       struct sample *sample);
/* Returns the string that follows the first @offset bytes of @record. */
const char *perfdata_text(const struct perf_event_header *record, size_t offset);
/* Takes an event's name from a RECORD_EVENT_UPDATE. */
int perfdata_update_event(struct perfdata *file, const struct perf_event_header *record);

#endif /* PMCCTL_PERFDATA_READER_H */
