// SPDX-License-Identifier: GPL-2.0
/*
 * Groups reports by the access that they show. JSON objects serve as hash
 * tables throughout, and keep the order in which their keys were added.
 */
#include <stdlib.h>

#include "base/words.h"
#include "report.h"

#define SORTED (JSON_COMPACT | JSON_SORT_KEYS)

/*
 * Returns the member of @table for @key, and adds @fresh as that if there was none. It
 * takes the references to @key and @fresh.
 */
static json_t *find_or_add(json_t *table, json_t *key, json_t *fresh)
{
	char *text = json_dumps(key, SORTED | JSON_ENCODE_ANY);
	json_t *value = text ? json_object_get(table, text) : NULL;

	if (!value && text && !json_object_set(table, text, fresh))
		value = fresh;
	free(text);
	json_decref(key);
	json_decref(fresh);
	return value;
}

/* Returns the values of @table as an array, and takes the reference to @table. */
static json_t *values_of(json_t *table)
{
	json_t *values = json_array(), *value;
	const char *key;

	json_object_foreach(table, key, value)
		json_array_append(values, value);
	json_decref(table);
	return values;
}

/* A fixed counter is a feature too. Only the feature tells whether an absent one is withheld. */
static bool feature_replaces_counter(const json_t *pmu, const json_t *counter)
{
	const json_t *feature;
	size_t i;

	if (strcmp(report_text(counter, "status"), "absent") != 0)
		return false;
	json_array_foreach(json_object_get(pmu, "features"), i, feature) {
		if (!strcmp(report_text(feature, "name"), report_text(counter, "name")))
			return true;
	}
	return false;
}

/* The counters and features of @pmu by name, each once. */
static json_t *checks_of(const json_t *pmu)
{
	json_t *checks = json_object(), *check;
	size_t i;

	json_array_foreach(json_object_get(pmu, "counters"), i, check) {
		if (!feature_replaces_counter(pmu, check))
			json_object_set(checks, report_text(check, "name"), check);
	}
	json_array_foreach(json_object_get(pmu, "features"), i, check) {
		if (!json_object_get(checks, report_text(check, "name")))
			json_object_set(checks, report_text(check, "name"), check);
	}
	return checks;
}

/* Checks that fail for one cause make one problem, to which their lost events are added. */
static void add_problem(json_t *problems, const json_t *pmu, const json_t *check)
{
	json_t *key, *problem;

	if (!json_object_get(check, "cause"))
		return;
	key = json_pack("{s:s, s:s, s:s, s:s}", "pmu", report_text(pmu, "pmu"), "status",
			report_text(check, "status"), "cause", report_text(check, "cause"),
			"remedy", report_text(check, "remedy"));
	problem = json_copy(key);
	json_object_update_new(problem, json_pack("{s:{}, s:[]}", "names", "events"));
	problem = find_or_add(problems, key, problem);
	json_object_set(json_object_get(problem, "names"), report_text(check, "name"),
			json_object_get(check, "name"));
	json_array_extend(json_object_get(problem, "events"), json_object_get(check, "events"));
}

/*
 * Returns what two reports must share to be the same: each check's status in "cells", and
 * the names of the events in "lost".
 */
static json_t *digest_pmu(const json_t *pmu, json_t *problems)
{
	json_t *checks = checks_of(pmu), *cells = json_object(), *lost = json_object(), *check,
	       *event;
	const json_t *events = json_object_get(pmu, "events");
	const s64 total = json_integer_value(json_object_get(events, "total"));
	const s64 usable = json_integer_value(json_object_get(events, "usable"));
	const char *name;
	size_t i, j;

	json_object_foreach(checks, name, check) {
		json_object_set(cells, name, json_object_get(check, "status"));
		add_problem(problems, pmu, check);
	}
	json_array_foreach(json_object_get(events, "lost"), i, check) {
		add_problem(problems, pmu, check);
		json_array_foreach(json_object_get(check, "events"), j, event)
			json_object_set_new(lost, json_string_value(event), json_true());
	}
	json_object_set_new(cells, "events usable", json_integer(usable));
	json_object_set_new(cells, "events lost", json_integer(total - usable));
	json_decref(checks);
	return json_pack("{s:o, s:o}", "cells", cells, "lost", lost);
}

static json_t *describe_machine(const json_t *report)
{
	static const char *const keys[] = {
		"title", "model", "env", "emulated", "hidden_hypervisor", "tested", "version"
	};
	json_t *machine = json_object();

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
		json_object_set(machine, keys[i], json_object_get(report, keys[i]));
	return machine;
}

/*
 * Reports from before the interrupt test lack its result. The key leaves it out unless the
 * test failed, so that they differ only from the reports where it did.
 */
static json_t *group_key(const json_t *access)
{
	json_t *key = json_deep_copy(access), *digest;
	const char *pmu;

	json_object_foreach(key, pmu, digest) {
		json_t *cells = json_object_get(digest, "cells");

		if (word_in(report_text(cells, REPORT_INTERRUPTS), "ok untested"))
			json_object_del(cells, REPORT_INTERRUPTS);
	}
	return key;
}

json_t *comparison_new(void)
{
	return json_object();
}

int comparison_add(json_t *comparison, json_t *file, const json_t *report, struct pmcctl_error *err)
{
	json_t *access = json_object(), *problems = json_object(), *group, *machine, *fresh, *pmu;
	size_t i;

	json_array_foreach(json_object_get(report, "pmus"), i, pmu)
		json_object_set_new(access, report_text(pmu, "pmu"), digest_pmu(pmu, problems));
	fresh = json_pack("{s:{}, s:o, s:O}", "machines", "problems", problems, "access", access);
	group = find_or_add(comparison, group_key(access), fresh);
	json_decref(access);

	machine = describe_machine(report);
	fresh = json_copy(machine);
	json_object_set_new(fresh, "files", json_array());
	machine = find_or_add(json_object_get(group, "machines"), machine, fresh);
	return json_array_append_new(json_object_get(machine, "files"), file) ? error_nomem(err)
									      : 0;
}

/* Returns the values of the row for @name on @pmu, which starts with a null in each column. */
static json_t *row_values(json_t *rows, const char *pmu, const char *name, size_t nr_columns)
{
	json_t *key = json_pack("[s, s]", pmu, name);
	json_t *fresh = json_pack("{s:s, s:s, s:[]}", "pmu", pmu, "name", name, "values");
	json_t *values = json_object_get(find_or_add(rows, key, fresh), "values");

	while (values && json_array_size(values) < nr_columns) {
		if (json_array_append_new(values, json_null()))
			break;
	}
	return values;
}

static void add_cells(json_t *rows, const json_t *group, size_t column, size_t nr_columns)
{
	const char *pmu, *name;
	json_t *digest, *cell;

	json_object_foreach(json_object_get(group, "access"), pmu, digest) {
		json_object_foreach(json_object_get(digest, "cells"), name, cell)
			json_array_set(row_values(rows, pmu, name, nr_columns), column, cell);
	}
}

static bool all_equal(const json_t *values)
{
	for (size_t i = 1; i < json_array_size(values); i++) {
		if (!json_equal(json_array_get(values, 0), json_array_get(values, i)))
			return false;
	}
	return true;
}

/* Returns @rows as an array that has those which differ first, and takes the reference to @rows. */
static json_t *differences_first(json_t *rows)
{
	json_t *different = json_array(), *same = json_array(), *row;
	const char *key;

	json_object_foreach(rows, key, row) {
		const bool differs = !all_equal(json_object_get(row, "values"));

		json_object_set_new(row, "differs", json_boolean(differs));
		json_array_append(differs ? different : same, row);
	}
	json_array_extend(different, same);
	json_decref(same);
	json_decref(rows);
	return different;
}

static void table_to_array(json_t *object, const char *key)
{
	json_object_set_new(object, key, values_of(json_incref(json_object_get(object, key))));
}

json_t *comparison_finish(json_t *comparison)
{
	json_t *groups = values_of(comparison), *rows = json_object(), *group, *problem;
	size_t i, j;

	json_array_foreach(groups, i, group) {
		add_cells(rows, group, i, json_array_size(groups));
		json_object_del(group, "access");
		table_to_array(group, "machines");
		table_to_array(group, "problems");
		json_array_foreach(json_object_get(group, "problems"), j, problem)
			table_to_array(problem, "names");
	}
	return json_pack("{s:b, s:o, s:o}", "same", json_array_size(groups) == 1, "groups", groups,
			 "rows", differences_first(rows));
}
