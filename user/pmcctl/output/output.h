/* SPDX-License-Identifier: GPL-2.0 */
/* The formats of results. None depends on the locale, since pmcctl never calls setlocale(). */
#ifndef PMCCTL_OUTPUT_OUTPUT_H
#define PMCCTL_OUTPUT_OUTPUT_H

#include "../cli.h"
#include "../clock.h"
#include "results.h"

enum output_format {
	OUTPUT_TABLE,
	OUTPUT_JSON,
	OUTPUT_CSV,
	OUTPUT_SEPARATED,
	OUTPUT_PROMETHEUS,
};

/* All zeros is one table of totals. */
struct output {
	enum output_format format;
	const char *separator;
	enum aggr_mode aggr_mode;
	int cache_level; /* 0 for the last */
	u64 interval_ms;
	u64 max_intervals;
	bool plain_numbers;
	bool terminal; /* the results go to one */

	u64 nr_shown;
	struct notes footnotes; /* those that the table has printed */
};

/* The options that choose all but OUTPUT_PROMETHEUS. Its input is a struct output. */
extern const struct argp output_argp;
error_t output_choose(struct output *output, enum output_format format);
error_t output_choose_aggr(struct output *output, enum aggr_mode mode);

/* Settles the format once the arguments are parsed. Returns 0, or the usage error's status. */
int output_settle(struct cli *cli, struct output *output);
void output_free(struct output *output);
/* Prints the warnings now, unless they would land in the middle of machine-readable results. */
void output_warn(struct cli *cli, const struct output *output);
/* @title says in words what was counted. @extra, which it takes, has more members for JSON. */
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
void print_prometheus(FILE *out, const struct results *results);
/* Says that there are no counts to publish, and why. */
void print_prometheus_failure(FILE *out, const struct pmcctl_error *err);

#endif /* PMCCTL_OUTPUT_OUTPUT_H */
