/* SPDX-License-Identifier: GPL-2.0 */
/* What stat and read show: a row for each event or metric in each place. */
#ifndef PMCCTL_OUTPUT_REPORT_H
#define PMCCTL_OUTPUT_REPORT_H

#include "client/reading.h"
#include "metric/list.h"
#include "places.h"
#include "spread.h"

/* An event or a metric */
struct subject {
	const char *label;
	const struct metric_use *use;	 /* NULL for an event */
	const struct pmcctl_error *lack; /* why it is not counted at all, or NULL */
	int beside;			 /* a metric's first input, or an event's metric, or -1 */
};

struct figure {
	struct count count;
	double value; /* a metric's, in place of the count's */
};

struct row {
	const struct subject *subject;
	const struct place *place;
	struct figure total;
	struct figure shares[PMCMOD_MAX_PMUS];
	u32 pmus;	      /* the core types that have a share, a bit each */
	bool absent;	      /* the event is for no CPU of this place */
	struct spread spread; /* of the total, over the runs */
};

/* Set the first three fields and zero the rest, add the subjects, then call report_open(). */
struct report {
	const struct target *target;
	const struct places *places;
	const struct session *session;
	struct subject *subjects;
	size_t nr_subjects;
	struct row *rows; /* by place, then subject */
	size_t nr;
	u64 time_ns; /* the end of the interval, if it is one */
	bool repeated;
};

int report_add_subject(struct report *report, const struct subject *subject,
		       struct pmcctl_error *err);
int report_open(struct report *report, struct pmcctl_error *err);
void report_free(struct report *report);

/* Forgets all runs. */
void report_clear(struct report *report);
/* Adds one run of the event @subject, which is @row of @reading, with more @flags. */
void report_add_run(struct report *report, size_t subject, const struct reading *reading,
		    unsigned int row, u32 flags);
/* Takes the means and works out the metrics, whose tags are subjects. Returns all the flags. */
u32 report_finish(struct report *report);

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared here. */
#define report_for_each(row, report)                                                             \
	for (const struct row *row = (report)->rows; row < (report)->rows + (report)->nr; row++) \
		if (!row->absent)

/* The core types whose shares are to be shown: none unless the CPU is hybrid. */
#define row_for_each_share(pmu, report, row)                               \
	for (unsigned int pmu = 0; pmu < (report)->target->nr_pmus; pmu++) \
		if ((report)->target->nr_pmus > 1 && (row)->pmus & BIT_ULL(pmu))
/* NOLINTEND(bugprone-macro-parentheses) */

/* What the reader should know about the row, or NULL. */
const char *row_note(const struct report *report, const struct row *row);
/* Whether its figures are whole numbers. */
bool row_is_whole(const struct row *row);
/* The share of the time for which it was on the counters. */
double figure_percent(const struct figure *figure);
bool report_is_emulated(const struct report *report);

#endif /* PMCCTL_OUTPUT_REPORT_H */
