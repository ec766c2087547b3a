/* SPDX-License-Identifier: GPL-2.0 */
/* perf's and Intel's formulas, in our language. */
#ifndef PMCCTL_IMPORT_METRIC_FORMULA_H
#define PMCCTL_IMPORT_METRIC_FORMULA_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>

void write_perf_formula(const char *text, FILE *out);
/*
 * These return false if the formula needs what we cannot know, such as the number of uncore
 * units.
 */
bool write_intel_formula(const json_t *metric, FILE *out);
/* @names has the MetricName for each LegacyName of the file. */
bool write_intel_threshold(const json_t *threshold, const json_t *names, FILE *out);

static inline const char *member_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

#endif /* PMCCTL_IMPORT_METRIC_FORMULA_H */
