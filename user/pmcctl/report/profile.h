/* SPDX-License-Identifier: GPL-2.0 */
/* A recording's samples, added up into the rows of a table or into a tree of calls. */
#ifndef PMCCTL_REPORT_PROFILE_H
#define PMCCTL_REPORT_PROFILE_H

#include "../perfdata/account.h"
#include "history.h"

/* What tells rows apart */
enum sort_key {
	SORT_SYMBOL = 1 << 0,
	SORT_OBJECT = 1 << 1,
	SORT_COMM = 1 << 2,
	SORT_PID = 1 << 3,
	SORT_THREAD = 1 << 4,
	SORT_CPU = 1 << 5,
};

/* The sum of some samples of one event. Each stands for as many events as its period. */
struct sample_sum {
	u64 samples;
	double events;
	double squares; /* of the periods */
};

/* What identifies a row. The members that --sort does not name are 0. */
struct row_key {
	struct object *object;
	struct symbol *symbol;
	const char *comm;
	u32 pid, tid;
	u64 cpu;
};

struct row {
	struct row_key key;
	size_t order;		  /* of its first sample */
	struct sample_sum sums[]; /* for each of the profile's events */
};

/* A function, reached by one path. The root's children are the names of the tasks. */
struct frame {
	const char *name;
	struct frame *parent;
	struct frame *child, *sibling; /* in the order of their names */
	bool in_kernel;
	struct sample_sum own, total;
};

struct profile_options {
	const char *path;
	const char *event; /* only this one, or NULL */
	const char *symfs;
	const char *kallsyms;
	u32 sort;
	bool stacks; /* make frames, of the first event, instead of rows */
};

struct profile {
	const struct profile_options *options;
	struct perfdata file;
	struct objects objects;
	struct history history;
	struct event_sums *sums; /* for each event of the file */

	struct accounts accounts; /* the events shown */
	struct sample_sum *totals;
	struct dict rows; /* the largest first */
	struct dict frames;
	struct dict frame_names;
	struct frame root;
	struct location *stack; /* of the current sample */
};

/* The caller frees @profile even on failure. */
int profile_load(struct profile *profile, const struct profile_options *options,
		 struct notes *notes, struct pmcctl_error *err);
void profile_free(struct profile *profile);

static inline void sample_sum_add(struct sample_sum *sum, const struct sample *sample)
{
	const double period = (double)sample->period;

	sum->samples++;
	sum->events += period;
	sum->squares += period * period;
}

/* locate.c */
struct location {
	struct object *object;
	struct symbol *symbol; /* or NULL */
};

/* @mode is PERF_RECORD_MISC_USER or the like. */
struct location profile_locate(struct profile *profile, const struct sample *sample, u32 mode,
			       u64 address);
/* The name of the sample's thread at @time */
const char *profile_comm(struct profile *profile, const struct sample *sample, u64 time);

/* stacks.c */
void stacks_add(struct profile *profile, const struct sample *sample);
void stacks_finish(struct profile *profile);
/* A line for each stack, with its samples, or with the sum of their @periods. */
void stacks_print_folded(const struct profile *profile, bool periods, FILE *out);

/* flame_graph.c */
void flame_graph_print(const struct profile *profile, FILE *out);

/* rows.c; @least is the smallest share to show, in percent. */
void rows_print(const struct profile *profile, double least, FILE *out);
json_t *rows_json(const struct profile *profile, double least);

#endif /* PMCCTL_REPORT_PROFILE_H */
