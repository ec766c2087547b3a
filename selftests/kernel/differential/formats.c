// SPDX-License-Identifier: GPL-2.0
/* Reads each of pmcctl's formats back into rows, as the manual describes them. */
#include <err.h>
#include <regex.h>
#include <stdlib.h>

#include "../machine.h"
#include "scenario.h"

#define MAX_GROUPS 12

#define PLACE  "(CPU[0-9]+|S[0-9][-DC0-9]*|task[-0-9]+)"
#define EVENT  "([a-z0-9]+:u)"
#define STATUS "([a-z][a-z-]*)"

static struct {
	long socket, die, core;
} topology[MAX_CPUS];

static long read_id(unsigned int cpu, const char *name)
{
	char path[96];
	long id;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/topology/%s", cpu, name);
	id = read_number(path);
	return id < 0 ? 0 : id;
}

/* While all CPUs are online, since sysfs forgets the others. */
void read_topology(void)
{
	for (unsigned int cpu = 0; cpu < usable_cpus(); cpu++) {
		topology[cpu].socket = read_id(cpu, "physical_package_id");
		topology[cpu].die = read_id(cpu, "die_id");
		topology[cpu].core = read_id(cpu, "core_id");
	}
}

/* An id of -1 is one that the row does not have. */
static void name_place(long cpu, long socket, long die, long core, char place[NAME_LEN])
{
	if (cpu >= 0)
		snprintf(place, NAME_LEN, "CPU%ld", cpu);
	else if (core >= 0)
		snprintf(place, NAME_LEN, "S%ld-D%ld-C%ld", socket, die, core);
	else if (socket >= 0)
		snprintf(place, NAME_LEN, "S%ld", socket);
	else
		place[0] = '\0';
}

static void by_nothing(const struct stretch *stretch, char place[NAME_LEN])
{
	name_place(-1, -1, -1, -1, place);
}

static void by_cpu(const struct stretch *stretch, char place[NAME_LEN])
{
	name_place(stretch->cpu, -1, -1, -1, place);
}

static void by_core(const struct stretch *stretch, char place[NAME_LEN])
{
	const unsigned int cpu = stretch->cpu;

	name_place(-1, topology[cpu].socket, topology[cpu].die, topology[cpu].core, place);
}

static void by_socket(const struct stretch *stretch, char place[NAME_LEN])
{
	name_place(-1, topology[stretch->cpu].socket, -1, -1, place);
}

static void by_thread(const struct stretch *stretch, char place[NAME_LEN])
{
	task_name(stretch->task, place);
}

static const struct breakdown breakdowns[] = {
	{ "", by_nothing, false },
	{ "", by_nothing, false },
	{ "-A", by_cpu, false },
	{ "-A", by_cpu, false },
	{ "--per-core", by_core, false },
	{ "--per-socket", by_socket, false },
	{ "--per-thread", by_thread, true },
	{ "--per-thread", by_thread, true },
};

const struct breakdown *breakdown_draw(const struct scope *scope)
{
	const bool has_threads =
		!scope->whole_cpus && !scope->lists_cpus && !scope->is_cgroup && !scope->reruns;
	const struct breakdown *breakdown = PICK(breakdowns);

	while (breakdown->by_thread && !has_threads)
		breakdown = PICK(breakdowns);
	return breakdown;
}

/* A kind of line, and which groups of its expression hold a row's fields */
struct pattern {
	const char *text;
	unsigned int place, event, status, count;
	bool is_compiled;
	regex_t regex;
};

static void copy_group(const char *line, const regmatch_t *group, char text[NAME_LEN])
{
	const int len = group->rm_eo - group->rm_so;

	snprintf(text, NAME_LEN, "%.*s", len, len ? line + group->rm_so : "");
}

static bool match(struct pattern *pattern, const char *line, struct row *row)
{
	regmatch_t groups[MAX_GROUPS];
	char digits[NAME_LEN];

	if (!pattern->is_compiled && regcomp(&pattern->regex, pattern->text, REG_EXTENDED))
		errx(EXIT_FAILURE, "cannot compile %s", pattern->text);
	pattern->is_compiled = true;
	if (regexec(&pattern->regex, line, MAX_GROUPS, groups, 0))
		return false;
	copy_group(line, &groups[pattern->place], row->place);
	/* A thread goes by its name, without the id that follows it. */
	if (!strncmp(row->place, "task", 4))
		*strchrnul(row->place, '-') = '\0';
	copy_group(line, &groups[pattern->event], row->event);
	copy_group(line, &groups[pattern->status], row->status);
	copy_group(line, &groups[pattern->count], digits);
	for (const char *digit = digits; *digit; digit++) {
		if (*digit >= '0' && *digit <= '9')
			row->count = 10 * row->count + (*digit - '0');
	}
	return true;
}

static bool parse_table(const char *line, const char *text, struct row *row)
{
	static struct pattern pattern = {
		"^ *([0-9]+\\.[0-9]+ )?" PLACE "? +([0-9,]+|-)  " EVENT "( +/?" CGROUP
		")? +" STATUS,
		.place = 2,
		.count = 3,
		.event = 4,
		.status = 6,
	};

	return match(&pattern, line, row);
}

/* The totals, whose core_type is empty */
static bool parse_csv(const char *line, const char *text, struct row *row)
{
	static struct pattern pattern = {
		"^" EVENT ",([0-9]*)," STATUS ",[0-9]+,[0-9]+,event,count,[a-z]+," PLACE "?,,",
		.event = 1,
		.count = 2,
		.status = 3,
		.place = 4,
	};

	return match(&pattern, line, row);
}

static bool parse_separated(const char *line, const char *text, struct row *row)
{
	static struct pattern pattern = {
		"^( *[0-9]+\\.[0-9]+;)?(" PLACE ";([0-9]+;)?)?([0-9]+|<[a-z ]+>);;" EVENT
		";(/?" CGROUP ";)?([0-9.]+%;)?[0-9]+;[0-9.]+;[^;]*;[^;]*;" STATUS ";",
		.place = 3,
		.count = 5,
		.event = 6,
		.status = 9,
	};

	return match(&pattern, line, row);
}

/* @line is one member of "counts"; see split_lines(). */
static bool parse_json(const char *line, const char *text, struct row *row)
{
	int cpu = -1, socket = -1, die = -1, core = -1;
	json_t *count, *object = json_loads(line, 0, NULL);
	const char *event, *status, *comm = NULL;
	const bool is_row =
		!json_unpack(object, "{s:s, s:s, s:o, s?i, s?i, s?i, s?i, s?s}", "event", &event,
			     "status", &status, "count", &count, "cpu", &cpu, "socket", &socket,
			     "die", &die, "core", &core, "comm", &comm);

	if (is_row) {
		snprintf(row->event, NAME_LEN, "%s", event);
		snprintf(row->status, NAME_LEN, "%s", status);
		row->count = json_integer_value(count);
		name_place(cpu, socket, die, core, row->place);
		if (comm)
			snprintf(row->place, NAME_LEN, "%s", comm);
	}
	json_decref(object);
	return is_row;
}

/* What follows the opening quote of the label @name, or "" */
static const char *find_label(const char *line, const char *name)
{
	char key[NAME_LEN];
	const char *found;

	snprintf(key, sizeof(key), ",%s=\"", name);
	found = strstr(line, key);
	return found ? found + strlen(key) : "";
}

static long label_id(const char *line, const char *name)
{
	const char *value = find_label(line, name);

	return *value ? strtol(value, NULL, 10) : -1;
}

/* A row is a status series, with the count of the series that has the same other labels. */
static bool parse_prometheus(const char *line, const char *text, struct row *row)
{
	char labels[256], series[320];
	const char *sample;

	if (sscanf(line, "pmcmod_event_status{%255[^}]", labels) != 1 ||
	    sscanf(find_label(line, "event"), "%31[^\"]", row->event) != 1 ||
	    sscanf(find_label(line, "status"), "%31[^\"]", row->status) != 1)
		return false;
	snprintf(series, sizeof(series), "\npmcmod_events_total{%.*s} ",
		 (int)(strstr(labels, ",status=") - labels), labels);
	sample = strstr(text, series);
	if (sample)
		row->count = strtoull(sample + strlen(series), NULL, 10);
	name_place(label_id(line, "cpu"), label_id(line, "socket"), label_id(line, "die"),
		   label_id(line, "core"), row->place);
	return true;
}

static const struct format formats[] = {
	{ "", parse_table, false },
	{ "--json", parse_json, false },
	{ "--csv", parse_csv, false },
	{ "-x;", parse_separated, false },
	{ "--prometheus", parse_prometheus, true },
};

const struct format *format_draw(bool is_total)
{
	const struct format *format = PICK(formats);

	while (format->needs_total && !is_total)
		format = PICK(formats);
	return format;
}

/* A copy of @output in which each count of a JSON result has a line of its own */
static char *split_lines(const char *output)
{
	char *lines;
	size_t size;
	FILE *out = open_memstream(&lines, &size);

	if (!out)
		err(EXIT_FAILURE, "open_memstream");
	for (size_t len; *output; output += len + !!output[len]) {
		json_t *count, *result;
		size_t i;

		len = strcspn(output, "\n");
		result = json_loadb(output, len, 0, NULL);
		if (!result)
			fprintf(out, "%.*s\n", (int)len, output);
		json_array_foreach(json_object_get(result, "counts"), i, count) {
			json_dumpf(count, out, 0);
			fputc('\n', out);
		}
		json_decref(result);
	}
	fclose(out);
	return lines;
}

struct row *parse_rows(const struct scenario *s, size_t *nr)
{
	char *lines = split_lines(s->output), *rest = lines;
	struct row *rows = NULL;

	*nr = 0;
	while (rest) {
		struct row row = {};

		if (!s->format->parse(strsep(&rest, "\n"), s->output, &row))
			continue;
		rows = reallocarray(rows, *nr + 1, sizeof(*rows));
		if (!rows)
			err(EXIT_FAILURE, "reading rows");
		rows[(*nr)++] = row;
	}
	free(lines);
	return rows;
}
