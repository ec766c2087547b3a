/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of results. None depends on the locale, since pmcctl never calls setlocale(). */
#ifndef PMCCTL_OUTPUT_OUTPUT_H
#define PMCCTL_OUTPUT_OUTPUT_H

#include "../cli.h"
#include "base/clock.h"
#include "results.h"

enum output_format {
	OUTPUT_TABLE,
	OUTPUT_JSON,
	OUTPUT_CSV,
	OUTPUT_SEPARATED,
	OUTPUT_PROMETHEUS,
};

/* How results are printed. A zeroed struct prints one table of totals. */
struct output {
	enum output_format format;
	const char *separator;
	enum aggr_mode aggr_mode;
	int cache_level; /* 0 for the last */
	u64 interval_ms;
	u64 max_intervals;
	bool clears_screen;
	bool summary_is_unmarked;
	bool plain_numbers;
	bool metrics_only;
	bool has_markers; /* so CSV and -x have columns for them */
	bool terminal;	  /* the results go to a terminal */

	u64 nr_shown;
	bool is_summary;	 /* the totals, after intervals */
	const struct tree *tree; /* for the table to show in place of the rows, or NULL */
	struct notes footnotes;	 /* those that the table has printed */
	struct scrape *scrape;	 /* what prometheus_add() has gathered */
};

static inline bool output_has_fields(const struct output *output)
{
	return output->format == OUTPUT_CSV || output->format == OUTPUT_SEPARATED;
}

/* The options that choose all but OUTPUT_PROMETHEUS. Its input is a struct output. */
extern const struct argp output_argp;
error_t output_choose(struct output *output, enum output_format format);
error_t output_choose_separator(struct output *output, const char *separator);
error_t output_choose_aggr(struct output *output, enum aggr_mode mode);

/*
 * Reconciles --json with the other formats once the arguments are parsed. Returns 0, or the
 * exit status of a usage error that it has reported.
 */
int output_resolve_format(struct cli *cli, struct output *output);
/* Makes the next results the totals that follow the intervals. */
void output_begin_summary(struct output *output);
void output_free(struct output *output);
/* Prints the warnings now, unless they would land in the middle of machine-readable results. */
void output_warn(struct cli *cli, const struct output *output);
/* Refuses --metric-only if there are no metrics. */
int output_check_metrics(const struct output *output, size_t nr_metrics, struct pmcctl_error *err);
/*
 * Prints @results in the chosen format. @title says in words what was counted. @extra has more
 * members for JSON, or is NULL; this function takes its reference.
 */
int output_results(struct cli *cli, struct output *output, const struct results *results,
		   const char *title, json_t *extra);

/* The formats */
void print_table(FILE *out, struct output *output, const struct results *results,
		 const char *title);
json_t *json_results(const struct output *output, const struct results *results);
void print_csv(FILE *out, const struct output *output, const struct results *results,
	       const char *warnings);
void print_separated(FILE *out, const struct output *output, const struct results *results,
		     const char *warnings);
/* Prints --metric-only, for --csv or for -x. */
void print_metric_fields(FILE *out, const struct output *output, const struct results *results,
			 const char *warnings);

struct prometheus_family {
	const char *name;
	const char *type;
	const char *help;
};

/* Prints the HELP and TYPE lines that come before a family's series. */
void prometheus_heading(FILE *out, const struct prometheus_family *family);
/* Prints a comma and a label, so it cannot print the first label of a series. */
void prometheus_label(FILE *out, const char *name, const char *text);
/*
 * Keeps @results for prometheus_print(). The series of a family must stand together, so those
 * of all sessions are gathered before any is printed.
 */
void prometheus_add(struct output *output, const struct results *results);
/*
 * Prints and frees the gathered series. After a refusal, it prints only pmcmod_read_success,
 * with the reason.
 */
void prometheus_print(struct cli *cli, struct output *output);

#endif /* PMCCTL_OUTPUT_OUTPUT_H */
