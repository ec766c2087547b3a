/* SPDX-License-Identifier: GPL-2.0 */
/* Access reports, as docs/guests.md describes them, and their comparison. */
#ifndef PMCCTL_REPORT_H
#define PMCCTL_REPORT_H

#include <jansson.h>

#include "base/error.h"

#define REPORT_FORMAT "pmcmod-access-report"
/* Members may be added within a version. It rises only if an old reader would be misled. */
#define REPORT_VERSION 1
/* A feature that the reports of release 0.1.0 lack */
#define REPORT_INTERRUPTS "overflow-interrupts"

/* NULL unless @path holds a whole report of a version that we know. */
json_t *report_load(const char *path, struct pmcctl_error *err);

/*
 * A comparison is built one report at a time, and keeps only one report for
 * each kind of access, so a fleet takes little memory. comparison_finish()
 * consumes it and gives what 'compare --json' prints.
 */
json_t *comparison_new(void);
/* @file is a JSON string, whose reference this takes. */
int comparison_add(json_t *comparison, json_t *file, const json_t *report,
		   struct pmcctl_error *err);
json_t *comparison_finish(json_t *comparison);

/* "" if @object has no such string. */
static inline const char *report_text(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key)) ?: "";
}

static inline bool report_flag(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

#endif /* PMCCTL_REPORT_H */
