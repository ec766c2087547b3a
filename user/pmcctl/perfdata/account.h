/* SPDX-License-Identifier: GPL-2.0 */
/* What became of each sample that was due, as record and report both tell it. */
#ifndef PMCCTL_PERFDATA_ACCOUNT_H
#define PMCCTL_PERFDATA_ACCOUNT_H

#include "../cli.h"
#include "format.h"

struct account {
	const char *event;
	u64 period; /* one of these two is 0 */
	u64 frequency;
	struct sample_totals totals; /* without the count, only samples, lost and throttles */
};

struct accounts {
	struct account *events;
	size_t nr;
	bool has_counts;  /* perf's files and unfinished ones lack them */
	bool unfinished;  /* the recorder was killed */
	u64 missing;	  /* samples that were taken, and are not in the file */
	u64 lost_records; /* of mappings, names and forks */
	u64 gaps;	  /* in those records, from CPUs that came online */
	bool emulated;
};

struct account account_of(const struct perfdata_event *event);
/* Returns the accounts of a file, with no events yet. @own is all zeros for a file of perf's. */
struct accounts accounts_of(const struct own_block *own);

/* Returns the gravest status of any event's profile, or "ok". */
const char *accounts_status(const struct accounts *accounts);
/* Adds a note with the cause and the remedy of each problem that the profiles have. */
void accounts_explain(const struct accounts *accounts, struct notes *notes);
void accounts_print(const struct accounts *accounts, FILE *out);
/* An object with "samples", "lost", "throttled", "status" and "events" */
json_t *accounts_json(const struct accounts *accounts);

#endif /* PMCCTL_PERFDATA_ACCOUNT_H */
