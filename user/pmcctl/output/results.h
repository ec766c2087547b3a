/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What stat and read show. A subject is an event or a metric. A place is one aggregation group
 * in one cgroup. There is a row for each subject in each place.
 */
#ifndef PMCCTL_OUTPUT_RESULTS_H
#define PMCCTL_OUTPUT_RESULTS_H

#include "aggr.h"
#include "client/reading.h"
#include "driver/event.h"
#include "metric/list.h"
#include "spread.h"

/* An event or a metric */
struct subject {
	const char *label;
	const struct metric_use *use;	    /* NULL for an event */
	const struct driver_event *driver;  /* NULL unless the kernel's drivers count it */
	const struct pmcctl_error *refusal; /* why it is not counted at all, or NULL */
	/*
	 * -x prints a metric on the line of its first input. Each of the two has the other's
	 * index here, and any other subject has -1.
	 */
	int beside;
	unsigned int before; /* with @driver or @refusal: the core event that it is shown before */
	unsigned int nr_runs;
	bool serves_tree; /* the table shows the top-down tree in its place */
};

struct figure {
	struct count count;
	double value; /* a metric's, in place of the count's */
};

struct row {
	const struct subject *subject;
	const struct aggr_group *group;
	const char *cgroup;	/* or NULL */
	const struct row *next; /* to be shown */
	struct figure total;
	struct figure shares[PMCMOD_MAX_PMUS];
	u32 pmus;		     /* the core types that have a share, a bit each */
	unsigned int nr_runs;	     /* those in which the group had a CPU for the event */
	struct spread spread;	     /* of the total, over the runs */
	enum metric_verdict verdict; /* of a metric's total */
};

/* The marker whose counts the rows hold */
struct marker_info {
	const char *name;
	u64 calls;
	u64 time_ns;
	u64 *costs;	  /* by subject: the markers' own part of each event's count */
	const char *host; /* NULL unless the rows are of one thread */
	int rank;	  /* in MPI, or -1 */
};

/* Set the fields up to the mode of @aggr, zero the rest, and add the subjects. */
struct results {
	const struct target *target;
	const struct session *session;
	const struct cpulist *only_cpus;  /* NULL for all */
	char *const *cgroups;		  /* a NULL among them stands for all tasks */
	size_t nr_cgroups;		  /* 0 if no row has one */
	const struct marker_info *marker; /* or NULL */
	struct aggr aggr;
	struct subject *subjects;
	size_t nr_subjects;
	struct row *rows; /* by the index of their group, then cgroup, then subject */
	size_t nr;
	struct count_sum *sums;	 /* by group; all empty between calls */
	unsigned int *nr_runs;	 /* by cgroup, then subject */
	const struct row *first; /* to be shown */
	u64 time_ns;		 /* the end of the interval, if it is one */
	u64 elapsed_ns; /* the wall time of one run or interval, for the metrics that need it */
	/*
	 * Finds the unscaled value of a metric that a threshold names and that is not among the
	 * rows, because --drill measured it at an earlier level. May be NULL.
	 */
	double (*find_earlier)(const void *data, int pmu, const char *name);
	const void *earlier_data;
	bool repeated;
	bool unscaled;
	bool hides_zeros;
	bool has_estimates; /* now, or in an earlier interval */
};

int results_add_subject(struct results *results, const struct subject *subject,
			struct pmcctl_error *err);
/* Finds the groups of @cpus now, since sysfs forgets the topology of a CPU that goes offline. */
int results_add_cpus(struct results *results, const struct cpulist *cpus, struct pmcctl_error *err);
void results_free(struct results *results);

/* Forgets all runs. */
void results_clear(struct results *results);

static inline void results_end_interval(struct results *results, u64 time_ns)
{
	results->elapsed_ns = time_ns - results->time_ns;
	results->time_ns = time_ns;
}

/* Adds one run of the event @subject in @cgroup, which is @row of @reading. */
int results_add_run(struct results *results, size_t subject, size_t cgroup,
		    const struct reading *reading, unsigned int row, struct pmcctl_error *err);
/* Adds @flags to every row of the event @subject. */
void results_flag(struct results *results, size_t subject, u32 flags);
/*
 * Takes the means over the runs, and evaluates the metrics, whose input tags must be indexes of
 * subjects. Returns the flags of all rows together.
 */
u32 results_finish(struct results *results);

static inline size_t row_subject_index(const struct results *results, const struct row *row)
{
	return row->subject - results->subjects;
}

/* Returns the rows of the place that @row is in, as an array by subject. */
static inline const struct row *row_place(const struct results *results, const struct row *row)
{
	return row - row_subject_index(results, row);
}

/* Returns the shown place after @place, or the first if @place is NULL, or NULL at the end. */
const struct row *results_next_place(const struct results *results, const struct row *place);

static inline bool subject_is_column(const struct subject *subject)
{
	return subject->use && (!subject->serves_tree || subject->use->depth);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is declared here. */
#define results_for_each(row, results) \
	for (const struct row *row = (results)->first; row; row = row->next)

/* Visits each place that has rows to show. @place is its rows, as an array by subject. */
#define results_for_each_place(place, results)                                   \
	for (const struct row *place = results_next_place(results, NULL); place; \
	     place = results_next_place(results, place))

/* The subjects that --metric-only shows */
#define results_for_each_column(i, results)                 \
	for (size_t i = 0; i < (results)->nr_subjects; i++) \
		if (subject_is_column(&(results)->subjects[i]))

/* The core types whose shares are to be shown: none unless the CPU is hybrid. */
#define row_for_each_share(pmu, results, row)                               \
	for (unsigned int pmu = 0; pmu < (results)->target->nr_pmus; pmu++) \
		if ((results)->target->nr_pmus > 1 && (row)->pmus & BIT_ULL(pmu))
/* NOLINTEND(bugprone-macro-parentheses) */

/* What the reader should know about the row, or NULL. */
const char *row_note(const struct results *results, const struct row *row);
/* The markers' own part of its count, or NULL if that does not apply. */
const u64 *row_marker_cost(const struct results *results, const struct row *row);
/* Whether its figures are whole numbers. */
bool row_is_whole(const struct row *row);
/* What an event's count is to be multiplied by, and the unit of that, or "". */
double row_scale(const struct row *row);
const char *row_unit(const struct row *row);
/* An event's count in its unit, or NAN. */
double figure_scaled(const struct row *row, const struct figure *figure);
/* The share of the time for which it was on the counters. */
double figure_percent(const struct figure *figure);
/* The 95% margin as a percentage, or NAN if it is unknown. See margin_applies(). */
double figure_margin(const struct row *row, const struct figure *figure);
bool results_are_emulated(const struct results *results);

#define FIGURE_LEN 48
/* Formats @figure in @buf, and returns that. The text is empty if no number can be trusted. */
const char *figure_text(const struct row *row, const struct figure *figure, char buf[FIGURE_LEN]);

#endif /* PMCCTL_OUTPUT_RESULTS_H */
