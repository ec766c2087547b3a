/* SPDX-License-Identifier: GPL-2.0 */
/* What the formats for people share. */
#ifndef PMCCTL_OUTPUT_TABLE_H
#define PMCCTL_OUTPUT_TABLE_H

#include "output.h"

#define TABLE_NUMBER_LEN (2 * FIGURE_LEN)

bool table_wants_colour(const struct output *output);
/* Formats @figure with commas or a percent sign, or as "-" if it has no number. */
const char *table_number(const struct output *output, const struct row *row,
			 const struct figure *figure, char buf[TABLE_NUMBER_LEN]);
/* Prints the flags of @count, and its margin as a share of @value. */
void table_print_status(FILE *out, const struct output *output, const struct count *count,
			double value);
/* Returns the number of the footnote @note, which is added if it is new. */
size_t table_footnote(struct output *output, const char *note);

/* Prints a line for each event and metric, except those that only serve the top-down tree. */
void table_print_rows(FILE *out, struct output *output, const struct results *results);
/* Prints a line for each place, with a column for each metric. */
void table_print_columns(FILE *out, struct output *output, const struct results *results,
			 bool with_heading);

#endif /* PMCCTL_OUTPUT_TABLE_H */
