// SPDX-License-Identifier: GPL-2.0
/* Reads and writes files of metrics. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "base/words.h"
#include "metrics.h"
#include "table.h"

#define OWN_FOLDER   "metrics/"
#define RATES_FILE   OWN_FOLDER "rates"
#define LINUX_FOLDER "linux-metrics/"
#define PRESETS_FILE "presets"
#define NONE	     "-"
#define MAX_FAMILIES 256

#define invalid(r, ...) error_set((r)->err, PMCMOD_REASON_INVALID, __VA_ARGS__)

struct reader {
	struct metric_definitions *defs;
	enum metric_source source;
	struct lines lines;
	struct pmcctl_error *err;
	size_t first;	       /* the index of the file's first metric */
	struct metric *metric; /* the one that the lines are about, or NULL */
};

int metric_check_name(const char *name, struct pmcctl_error *err)
{
	static const char allowed[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-%";

	if (!*name || name[strspn(name, allowed)] || strlen(name) > METRIC_MAX_NAME)
		return error_set(
			err, PMCMOD_REASON_INVALID,
			"a metric's name has 1 to %d letters, digits, '_', '.', '-' and '%%', unlike '%.*s'",
			METRIC_MAX_NAME, METRIC_MAX_NAME, name);
	return 0;
}

/*
 * Whether @word covers this core type. It is "*", a table's name, or the name of a family,
 * of which the latest definition counts.
 */
static bool is_this_core(const struct metric_definitions *defs, const char *word)
{
	for (size_t i = defs->nr_families; i--;) {
		if (!strcmp(defs->families[i].name, word))
			return defs->families[i].has_pmu;
	}
	return !strcmp(word, "*") || !strcmp(word, defs->pmu->table);
}

static bool has_this_core(const struct metric_definitions *defs, char *cores,
			  bool *needs_idle_sibling)
{
	bool found = false;

	for (const char *word; *(word = lines_word(&cores));) {
		found |= is_this_core(defs, word);
		*needs_idle_sibling |= !strcmp(word, "idle-sibling");
	}
	return found;
}

static int read_family(struct reader *r, char *line)
{
	struct metric_definitions *defs = r->defs;
	struct metric_family *families, family = { .name = lines_word(&line) };
	bool ignored = false;

	if (defs->nr_families == MAX_FAMILIES)
		return invalid(r, "there are more than %d families of cores", MAX_FAMILIES);
	family.has_pmu = has_this_core(defs, line, &ignored);
	families = reallocarray(defs->families, defs->nr_families + 1, sizeof(*families));
	if (!families)
		return error_nomem(r->err);
	families[defs->nr_families++] = family;
	defs->families = families;
	return 0;
}

static int add(struct reader *r, struct metric metric)
{
	if (metric_check_name(metric.name, r->err))
		return -1;
	if (r->source == METRIC_USER && metric_find_in(r->defs, r->source, metric.name))
		return invalid(r, "%s is defined twice", metric.name);
	metric.scale = 1;
	metric.source = r->source;
	metric.path = r->lines.path;
	metric.line = r->lines.number;
	r->metric = metric_definitions_add(r->defs, &metric, r->err);
	return r->metric ? 0 : -1;
}

static int read_metric(struct reader *r, char *line)
{
	struct metric metric = { .name = lines_word(&line) };

	metric.unit = lines_word(&line);
	metric.groups = lines_word(&line);
	metric.description = line;
	if (!*metric.groups)
		return invalid(r, "expected 'metric NAME UNIT GROUPS [DESCRIPTION]'");
	if (!strcmp(metric.groups, NONE))
		metric.groups = "";
	return add(r, metric);
}

static int read_assignment(struct reader *r, char *line)
{
	struct metric metric = { .unit = "ratio", .groups = "", .description = "" };

	metric.name = lines_trim(strsep(&line, "="));
	if (!line)
		return invalid(r, "expected NAME=FORMULA, or a first line of '" METRICS_HEADER "'");
	metric.formula = lines_trim(line);
	return add(r, metric);
}

static int read_formula(struct reader *r, char *line)
{
	char *cores = strsep(&line, "]");
	bool needs_idle_sibling = false;

	if (!line || !r->metric)
		return invalid(r, "expected '[CORES] FORMULA', after a metric");
	if (r->metric->formula || !has_this_core(r->defs, cores, &needs_idle_sibling))
		return 0;
	r->metric->formula = lines_trim(line);
	r->metric->line = r->lines.number;
	r->metric->needs_idle_sibling = needs_idle_sibling;
	return 0;
}

static int read_shares(struct reader *r, const char *group)
{
	bool found = false;

	for (size_t i = r->first; i < r->defs->nr; i++) {
		if (!metric_in_group(r->defs->metrics[i], group))
			continue;
		r->defs->metrics[i]->shares = group;
		found = true;
	}
	/* Each metric is a share of one group at most, and need not be looked at again. */
	r->first = r->defs->nr;
	return found ? 0 : invalid(r, "expected 'shares GROUP', after the group's metrics");
}

static int read_scale(struct reader *r, const char *text)
{
	char *end;

	r->metric->scale = text_to_double(text, &end);
	if (*end || !isnormal(r->metric->scale))
		return invalid(r, "a scale is a number other than 0, not '%s'", text);
	return 0;
}

static int read_property(struct reader *r, const char *keyword, const char *value)
{
	struct metric *metric = r->metric;

	if (!word_in(keyword, "scale threshold parent sample whole"))
		return invalid(r, "unknown keyword '%s'", keyword);
	if (!metric)
		return invalid(r, "'%s' must follow a metric", keyword);
	if (!strcmp(keyword, "whole"))
		metric->is_whole = true;
	else if (!*value)
		return invalid(r, "'%s' needs a value", keyword);
	else if (!strcmp(keyword, "threshold"))
		metric->threshold = value;
	else if (!strcmp(keyword, "parent"))
		metric->parent = strcmp(value, NONE) ? value : "";
	else if (!strcmp(keyword, "sample"))
		metric->sample = value;
	else
		return read_scale(r, value);
	return 0;
}

static int read_line(struct reader *r, char *line)
{
	const char *keyword;

	if (*line == '[')
		return read_formula(r, line + 1);
	keyword = lines_word(&line);
	if (!strcmp(keyword, "metric"))
		return read_metric(r, line);
	if (!strcmp(keyword, "shares"))
		return read_shares(r, line);
	if (!strcmp(keyword, "cores"))
		return read_family(r, line);
	return read_property(r, keyword, line);
}

static int read_lines(struct reader *r)
{
	int (*read)(struct reader *r, char *line) = read_line;
	char *line = lines_next_statement(&r->lines);

	if (line && !strcmp(line, METRICS_HEADER))
		line = lines_next_statement(&r->lines);
	else if (line && skip_prefix(line, "pmcctl-metrics "))
		return invalid(r, "this pmcctl reads '" METRICS_HEADER "', and not '%s'", line);
	else if (r->source == METRIC_USER)
		read = read_assignment;
	else
		return invalid(r, "expected '" METRICS_HEADER "'");
	for (; line; line = lines_next_statement(&r->lines)) {
		if (read(r, line))
			return -1;
	}
	return 0;
}

int metric_definitions_parse(struct metric_definitions *defs, enum metric_source source,
			     const char *path, const char *text, struct pmcctl_error *err)
{
	struct reader r = { .defs = defs, .source = source, .err = err, .first = defs->nr };

	r.lines.next = metric_definitions_keep(defs, text, strlen(text), err);
	r.lines.path = path ? metric_definitions_keep(defs, path, strlen(path), err) : NULL;
	if (!r.lines.next || (path && !r.lines.path))
		return -1;
	if (!read_lines(&r))
		return 0;
	return path ? lines_error_context(&r.lines, err) : -1;
}

void metric_write(const struct metric *metric, FILE *out)
{
	fprintf(out, "metric %s %s %s%s%s\n\t[*] %s\n", metric->name, metric->unit,
		*metric->groups ? metric->groups : NONE, *metric->description ? " " : "",
		metric->description, metric->formula);
	if (metric->scale != 1)
		fprintf(out, "\tscale %.15g\n", metric->scale);
	if (metric->threshold)
		fprintf(out, "\tthreshold %s\n", metric->threshold);
	if (metric->parent)
		fprintf(out, "\tparent %s\n", *metric->parent ? metric->parent : NONE);
	if (metric->sample)
		fprintf(out, "\tsample %s\n", metric->sample);
	if (metric->is_whole)
		fputs("\twhole\n", out);
}

static int load_own_file(struct metric_definitions *defs, const char *name,
			 struct pmcctl_error *err)
{
	const bool is_rates = !strcmp(name, RATES_FILE);

	if (is_rates && defs->has_rates)
		return 0;
	if (metric_definitions_parse(defs, METRIC_OWN, name, catalog_builtin(name), err))
		return -1;
	defs->has_rates |= is_rates;
	return 0;
}

int metric_definitions_load_rates(struct metric_definitions *defs, struct pmcctl_error *err)
{
	return load_own_file(defs, RATES_FILE, err);
}

int metric_definitions_load_own(struct metric_definitions *defs, struct pmcctl_error *err)
{
	const char *name;

	for (size_t i = 0; !defs->has_own && (name = catalog_builtin_at(i)); i++) {
		if (skip_prefix(name, OWN_FOLDER) && load_own_file(defs, name, err))
			return -1;
	}
	defs->has_own = true;
	return 0;
}

static int load_linux(struct metric_definitions *defs, const char *table, struct pmcctl_error *err)
{
	char name[TABLE_KEY_LEN];
	const char *text;

	snprintf(name, sizeof(name), LINUX_FOLDER "%s", table);
	text = catalog_builtin(name);
	return text ? metric_definitions_parse(defs, METRIC_LINUX, name, text, err) : 0;
}

/* A missing catalog is no error here, because catalog_open() reports that. */
static int load_imported(struct metric_definitions *defs, const char *dir, struct pmcctl_error *err)
{
	char dir_buf[PATH_MAX], path[PATH_MAX], key_buf[TABLE_KEY_LEN], key[2 * TABLE_KEY_LEN];
	struct lines lines;
	int ret;

	dir = dir ?: catalog_default_dir(dir_buf);
	if (!dir || !*dir)
		return 0;
	snprintf(key, sizeof(key), "%s" METRICS_KEY_TAIL, catalog_key(defs->pmu, key_buf));
	if (catalog_path(path, dir, key, err))
		return -1;
	if (access(path, F_OK))
		return 0;
	if (lines_open(&lines, path, err))
		return -1;
	ret = metric_definitions_parse(defs, METRIC_IMPORTED, path, lines.text, err);
	lines_close(&lines);
	return ret;
}

int metric_definitions_load(struct metric_definitions *defs, const char *dir,
			    struct pmcctl_error *err)
{
	if (defs->has_vendor)
		return 0;
	if (metric_definitions_load_own(defs, err) || load_linux(defs, "common", err) ||
	    load_linux(defs, defs->pmu->table, err) || load_imported(defs, dir, err))
		return -1;
	if (metric_definitions_parse(defs, METRIC_PAPI, PRESETS_FILE, catalog_builtin(PRESETS_FILE),
				     err))
		return -1;
	defs->has_vendor = true;
	return 0;
}

/* As with the events' descriptions, a file of them that cannot be read stops nothing. */
void metric_definitions_describe(struct metric_definitions *defs)
{
	struct metric_definitions vendor = { .pmu = defs->pmu };
	struct pmcctl_error ignored;
	char buf[PATH_MAX];

	load_imported(&vendor, catalog_description_dir(buf), &ignored);
	for (size_t i = 0; i < defs->nr; i++) {
		struct metric *metric = defs->metrics[i];
		const struct metric *described =
			metric_find_in(&vendor, METRIC_IMPORTED, metric->name);
		const char *text;

		if (!described || metric->source != METRIC_LINUX || *metric->description)
			continue;
		text = described->description;
		metric->description =
			metric_definitions_keep(defs, text, strlen(text), &ignored) ?: "";
	}
	metric_definitions_free(&vendor);
}
