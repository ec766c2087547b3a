// SPDX-License-Identifier: GPL-2.0
/* Reads a report, and checks all that a comparison relies on. */
#include "base/lines.h"
#include "report.h"

#define MAKE_ONE "Make one with 'pmcctl probe -o FILE'."

static int refuse_damaged(struct pmcctl_error *err, const char *part, const char *what)
{
	error_format(err, PMCMOD_REASON_INVALID, "the report is damaged: %s: %s", part, what);
	return error_hint(err, MAKE_ONE);
}

static int check_checks(const json_t *checks, const char *part, struct pmcctl_error *err)
{
	const char *text;
	json_error_t error;
	json_t *check, *name;
	size_t i, j;

	json_array_foreach(checks, i, check) {
		if (json_unpack_ex(check, &error, 0, "{s:s, s:s, s?s, s?s}", "name", &text,
				   "status", &text, "cause", &text, "remedy", &text))
			return refuse_damaged(err, part, error.text);
		json_array_foreach(json_object_get(check, "events"), j, name) {
			if (!json_is_string(name))
				return refuse_damaged(err, part, "an event's name is not a string");
		}
	}
	return 0;
}

static int check_lost(const json_t *lost, json_int_t total, json_int_t usable,
		      struct pmcctl_error *err)
{
	json_t *loss;
	s64 named = 0;
	size_t i;

	json_array_foreach(lost, i, loss)
		named += (s64)json_array_size(json_object_get(loss, "events"));
	if (usable < 0 || total < usable || total - usable != named)
		return refuse_damaged(err, "events",
				      "those usable and those lost do not make the total");
	return check_checks(lost, "lost", err);
}

static int check_pmu(json_t *pmu, struct pmcctl_error *err)
{
	json_int_t total, usable;
	json_error_t error;
	const char *name;

	if (json_unpack_ex(pmu, &error, 0, "{s:s, s:[], s:[], s:{s:I, s:I, s:[]}}", "pmu", &name,
			   "counters", "features", "events", "total", &total, "usable", &usable,
			   "lost"))
		return refuse_damaged(err, "pmus", error.text);
	if (check_checks(json_object_get(pmu, "counters"), "counters", err) ||
	    check_checks(json_object_get(pmu, "features"), "features", err))
		return -1;
	return check_lost(json_object_get(json_object_get(pmu, "events"), "lost"), total, usable,
			  err);
}

static int check_format(const json_t *report, struct pmcctl_error *err)
{
	const json_int_t version = json_integer_value(json_object_get(report, "format_version"));

	if (json_is_false(json_object_get(report, "ok"))) {
		error_format(err, PMCMOD_REASON_INVALID, "not an access report, but a refusal: %s",
			     report_text(report, "message"));
		return error_hint(err, "%s", report_text(report, "hint"));
	}
	if (strcmp(report_text(report, "format"), REPORT_FORMAT) != 0) {
		error_format(err, PMCMOD_REASON_INVALID,
			     "not an access report: its \"format\" is not \"" REPORT_FORMAT "\"");
		return error_hint(err, MAKE_ONE);
	}
	if (version > REPORT_VERSION) {
		error_format(err, PMCMOD_REASON_UNSUPPORTED,
			     "the report has format version %lld, and this pmcctl reads up to %d",
			     (s64)version, REPORT_VERSION);
		return error_hint(err, "Compare with a newer pmcctl.");
	}
	return version < 1 ? refuse_damaged(err, "format_version", "not a whole number from 1") : 0;
}

static int check_report(json_t *report, struct pmcctl_error *err)
{
	json_t *pmu, *pmus = json_object_get(report, "pmus");
	json_error_t error;
	const char *text;
	size_t i;
	int flag;

	if (check_format(report, err))
		return -1;
	if (json_unpack_ex(report, &error, 0, "{s:s, s:s, s:s, s:b, s:b, s:b}", "version", &text,
			   "title", &text, "env", &text, "tested", &flag, "emulated", &flag,
			   "hidden_hypervisor", &flag))
		return refuse_damaged(err, "top level", error.text);
	if (!json_array_size(pmus))
		return refuse_damaged(err, "pmus", "there is no core type");
	json_array_foreach(pmus, i, pmu) {
		if (check_pmu(pmu, err))
			return -1;
		for (size_t j = 0; j < i && j < PMCMOD_MAX_PMUS; j++) {
			if (!strcmp(report_text(pmu, "pmu"),
				    report_text(json_array_get(pmus, j), "pmu")))
				return refuse_damaged(err, "pmus", "a core type appears twice");
		}
	}
	return 0;
}

json_t *report_load(const char *path, struct pmcctl_error *err)
{
	json_error_t error;
	struct lines lines;
	json_t *report;

	if (lines_load(&lines, path, err))
		return NULL;
	report = json_loads(lines.text, JSON_REJECT_DUPLICATES, &error);
	lines_close(&lines);
	if (!report) {
		error_format(err, PMCMOD_REASON_INVALID, "%s:%d: not an access report in JSON: %s",
			     path, error.line, error.text);
		error_format_hint(err, MAKE_ONE);
	} else if (check_report(report, err)) {
		error_format_context(err, "%s", path);
		json_decref(report);
		return NULL;
	}
	return report;
}
