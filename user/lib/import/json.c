// SPDX-License-Identifier: GPL-2.0
/* Intel's perfmon JSON, and perf's dialect of it, which also covers AMD and POWER. */
#include <dirent.h>
#include <errno.h>
#include <jansson.h>
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "base/words.h"
#include "metrics.h"

#define MSR_LOAD_LATENCY 0x3f6
#define MSR_FRONTEND	 0x3f7
#define MEM_TRANS_EVENT	 0xcd
#define FIXED_PREFIX	 "Fixed counter"
#define MAX_FIELD	 128

struct json_event {
	const struct reader *reader;
	const json_t *object;
	struct table_row row;
	char name[TABLE_MAX_NAME + 2];
};

static const char *get_string(const json_t *object, const char *key)
{
	return json_string_value(json_object_get(object, key));
}

/* Copies a field, which is empty if it is missing. Vendors write numbers as strings. */
static int get_field(const struct json_event *event, const char *key, char buf[MAX_FIELD])
{
	const json_t *value = json_object_get(event->object, key);

	*buf = '\0';
	if (json_is_integer(value))
		snprintf(buf, MAX_FIELD, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
	else if (json_is_string(value) && json_string_length(value) < MAX_FIELD)
		snprintf(buf, MAX_FIELD, "%s", json_string_value(value));
	else if (value && !json_is_null(value))
		return error_set(event->reader->err, PMCMOD_REASON_INVALID,
				 "%s is neither a whole number nor a short string", key);
	return 0;
}

/* A list gives one value for each companion register; the catalog keeps the first. */
static int get_number(const struct json_event *event, const char *key, u64 *value)
{
	char buf[MAX_FIELD], *rest = buf;
	u64 later;

	*value = 0;
	if (get_field(event, key, buf))
		return -1;
	if (!*lines_trim(buf) || !strcasecmp(buf, "null"))
		return 0;
	for (; rest; value = &later) {
		const char *word = lines_trim(strsep(&rest, ","));

		if (!text_to_u64(word, 0, value))
			return error_set(event->reader->err, PMCMOD_REASON_INVALID,
					 "%s has '%s' for a number", key, word);
	}
	return 0;
}

static int get_counters(const struct json_event *event, const char *key, u64 *counters)
{
	char buf[MAX_FIELD], *rest;
	unsigned int base = 0;
	u64 number;

	*counters = 0;
	if (get_field(event, key, buf))
		return -1;
	rest = lines_trim(buf);
	if (!strncasecmp(rest, FIXED_PREFIX, strlen(FIXED_PREFIX))) {
		rest += strlen(FIXED_PREFIX);
		base = PMCMOD_FIXED_BASE;
	} else if (!*rest) {
		return 0;
	}
	while (rest) {
		const char *word = lines_trim(strsep(&rest, ","));

		if (!text_to_u64(word, 10, &number) || number >= 64 - base)
			return error_set(event->reader->err, PMCMOD_REASON_INVALID,
					 "%s has '%s' for a counter", key, word);
		*counters |= BIT_ULL(base + number);
	}
	return 0;
}

static int get_fields(const struct json_event *event, struct x86_fields *fields)
{
	u64 extension, umask2;

	if (get_number(event, "EventCode", &fields->event) ||
	    get_number(event, "UMask", &fields->umask) ||
	    get_number(event, "UMaskExt", &extension) || get_number(event, "UMask2", &umask2) ||
	    get_number(event, "CounterMask", &fields->cmask) ||
	    get_number(event, "EdgeDetect", &fields->edge) ||
	    get_number(event, "AnyThread", &fields->any) ||
	    get_number(event, "Invert", &fields->invert) ||
	    get_number(event, "Equal", &fields->equal))
		return -1;
	if ((extension | umask2) > 0xff)
		return error_set(event->reader->err, PMCMOD_REASON_INVALID,
				 "the second unit mask is wider than 8 bits");
	fields->umask |= (extension | umask2) << 8;
	return 0;
}

/*
 * Makes a fixed counter's event agree with its pseudo code. The code wins where there is
 * one, since the oldest files number their fixed counters from 1. Some of those leave the
 * code out.
 */
static void normalize_fixed_counter(struct table_row *row, struct x86_fields *fields)
{
	u64 *counters = &row->entry.counters;

	if (fields->event || fields->umask > PMCMOD_FIXED_BASE)
		return;
	if (!fields->umask && *counters & PMC_FIXED_COUNTERS)
		fields->umask = __ffs64(*counters >> PMCMOD_FIXED_BASE);
	if (fields->umask) {
		*counters = BIT_ULL(PMCMOD_FIXED_BASE + fields->umask - 1);
		row->counters_smt_off = 0;
	}
}

static int read_intel(struct json_event *event, struct x86_fields *fields)
{
	struct table_row *row = &event->row;
	u64 msr, alone;

	if (get_number(event, "MSRIndex", &msr) || get_number(event, "TakenAlone", &alone) ||
	    get_number(event, "MSRValue", &row->entry.extra) ||
	    get_counters(event, "Counter", &row->entry.counters) ||
	    get_counters(event, "CounterHTOff", &row->counters_smt_off))
		return -1;
	normalize_fixed_counter(row, fields);
	if (!fields->event && !fields->umask)
		return error_set(event->reader->err, PMCMOD_REASON_INVALID, "EventCode is missing");
	/* perf's copies leave TakenAlone out; Intel sets it on the users of these registers. */
	if (!json_object_get(event->object, "TakenAlone"))
		alone = msr == MSR_LOAD_LATENCY || msr == MSR_FRONTEND;
	if (alone)
		row->entry.flags |= CATALOG_TAKEN_ALONE;
	if (msr == MSR_LOAD_LATENCY ||
	    (fields->event == MEM_TRANS_EVENT && strcasestr(event->name, "MEM_TRANS_RETIRED")))
		row->entry.flags |= CATALOG_PRECISE;
	return 0;
}

static int read_code(struct json_event *event)
{
	const struct reader *reader = event->reader;
	struct x86_fields fields;

	if (get_fields(event, &fields))
		return -1;
	if (reader_is_for(reader, PMCMOD_VENDOR_INTEL)) {
		if (read_intel(event, &fields))
			return -1;
	} else if (!json_object_get(event->object, "EventCode")) {
		return error_set(reader->err, PMCMOD_REASON_INVALID, "EventCode is missing");
	} else if (json_object_get(event->object, "MSRIndex") ||
		   (reader_is_for(reader, PMCMOD_VENDOR_POWER) && fields.umask)) {
		error_format(reader->err, PMCMOD_REASON_INVALID, "it has fields that %s lacks",
			     reader->target->pmus[0].title);
		return error_hint(reader->err, "If the file is for another CPU, use --model.");
	}
	event->row.entry.code = fields.event;
	if (reader_is_for(reader, PMCMOD_VENDOR_POWER))
		return 0;
	return reader_encode_x86(reader, &fields, &event->row.entry.code);
}

/* Intel's OFFCORE_RESPONSE:request=A:response=B is perf's OFFCORE_RESPONSE.A.B. */
static void read_name(struct json_event *event, const char *name)
{
	size_t len = 0;

	while (*name && len < sizeof(event->name) - 1) {
		if (!strncmp(name, ":request=", 9) || !strncmp(name, ":response=", 10)) {
			event->name[len++] = '.';
			name = strchr(name, '=') + 1;
		} else {
			event->name[len++] = *name++;
		}
	}
	event->row.entry.name = lines_trim(event->name);
}

static int read_event(const struct reader *reader, struct table *file, const json_t *object)
{
	struct json_event event = { .reader = reader, .object = object };
	const char *unit = get_string(object, "Unit");
	u64 deprecated;

	if (unit && (!strcasecmp(unit, "cpu") || !strcasecmp(unit, "core")))
		unit = NULL;
	if (!json_is_object(object))
		return error_set(reader->err, PMCMOD_REASON_INVALID, "it is no JSON object");
	if (is_json_metric(object) && !json_object_get(object, "EventName"))
		return 0;
	if ((unit && strncasecmp(unit, "cpu_", 4) != 0) ||
	    (!json_object_get(object, "EventName") && !json_object_get(object, "EventCode"))) {
		reader->import->nr_skipped++;
		return 0;
	}
	if (!get_string(object, "EventName"))
		return error_set(reader->err, PMCMOD_REASON_INVALID, "EventName is missing");
	read_name(&event, get_string(object, "EventName"));
	if (read_code(&event) || get_number(&event, "Deprecated", &deprecated))
		return -1;
	if (deprecated)
		event.row.entry.flags |= CATALOG_DEPRECATED;
	event.row.description = get_string(object, "BriefDescription") ?:
				get_string(object, "PublicDescription") ?: "";
	return reader_add(reader, file, unit, &event.row);
}

/* Jansson keeps no positions, so step over the list's elements until the @index'th. */
static unsigned int line_of_element(const char *text, size_t index)
{
	const char *list =
		*(text + strspn(text, BLANKS)) == '{' ? strstr(text, "\"Events\"") : text;
	const char *at = strchrnul(list ?: text, '[');
	const char *end = at + strlen(at);
	unsigned int line = 1;
	json_error_t error;

	for (at += !!*at; index--; at += strspn(at, BLANKS ",")) {
		json_decref(
			json_loadb(at, end - at, JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY, &error));
		at += error.position;
	}
	for (at += strspn(at, BLANKS); text < at; text++)
		line += *text == '\n';
	return line;
}

static int read_events(const struct reader *reader, struct lines *lines, const json_t *list)
{
	struct table file[PMCMOD_MAX_PMUS] = {};
	int ret = 0;

	for (size_t i = 0; i < json_array_size(list) && !ret; i++) {
		const json_t *object = json_array_get(list, i);

		ret = read_event(reader, file, object);
		if (!ret)
			continue;
		error_format_context(reader->err, "%.200s",
				     get_string(object, "EventName") ?: "an event");
		lines->number = line_of_element(lines->text, i);
		ret = lines_error_context(lines, reader->err);
	}
	return reader_finish(reader, file, ret);
}

/* Intel names a hybrid CPU's files after the cores: alderlake_goldencove_core.json. */
static const char *guess_core_type(const struct reader *reader, const char *path)
{
	const char *name = basename(path);

	if (reader->core_type || reader->target->nr_pmus == 1)
		return reader->core_type;
	if (strstr(name, "cove_core"))
		return "cpu_core";
	if (strstr(name, "arrowlake_crestmont_core"))
		return "cpu_lowpower";
	return strstr(name, "mont_core") || strstr(name, "wolf_core") ? "cpu_atom" : NULL;
}

int read_json(const struct reader *reader, struct lines *lines, bool in_folder)
{
	struct reader narrowed = *reader;
	json_error_t error;
	json_t *root = json_loads(lines->text, JSON_REJECT_DUPLICATES, &error);
	const json_t *list = json_is_object(root) ? json_object_get(root, "Events") : root;
	const json_t *metrics = json_is_object(root) ? json_object_get(root, "Metrics") : root;
	int ret = 0;

	narrowed.core_type = guess_core_type(reader, lines->path);
	if (!root)
		ret = error_set(reader->err, PMCMOD_REASON_INVALID, "%s:%d: bad JSON: %s",
				lines->path, error.line, error.text);
	else if (json_is_array(list))
		ret = read_events(&narrowed, lines, list);
	else if (!in_folder && !json_is_array(metrics))
		ret = error_set(
			reader->err, PMCMOD_REASON_INVALID,
			"%s:1: neither a list of events nor an object with \"Events\" or \"Metrics\"",
			lines->path);
	if (!ret)
		ret = read_metrics(&narrowed, lines->path, metrics);
	json_decref(root);
	lines_close(lines);
	return ret;
}

static int read_json_file(const struct reader *reader, const char *path, bool in_folder)
{
	struct lines lines;

	return lines_load(&lines, path, reader->err) ?: read_json(reader, &lines, in_folder);
}

static int is_json(const struct dirent *entry)
{
	const char *suffix = strrchr(entry->d_name, '.');

	return entry->d_name[0] != '.' && suffix && !strcasecmp(suffix, ".json");
}

/* alphasort() is avoided because its order depends on the locale. */
static int by_name(const struct dirent **a, const struct dirent **b)
{
	return strcmp((*a)->d_name, (*b)->d_name);
}

/* Reads one file, or all the JSON files in a folder. */
int read_json_path(const struct reader *reader, const char *path)
{
	struct dirent **entries;
	const int nr = scandir(path, &entries, is_json, by_name);
	char file[PATH_MAX];
	int ret = 0;

	if (nr < 0 && errno == ENOTDIR)
		return read_json_file(reader, path, false);
	if (nr < 0)
		return error_errno(reader->err, "cannot read %s", path);
	for (int i = 0; i < nr; i++) {
		if (!ret)
			ret = reader_join(reader, file, path, entries[i]->d_name)
				      ?: read_json_file(reader, file, true);
		free(entries[i]);
	}
	free(entries);
	return ret;
}
