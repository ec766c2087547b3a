// SPDX-License-Identifier: GPL-2.0
/* Reads the files of metrics, and finds a metric and its formula for a core type. */
#include <stdlib.h>
#include <strings.h>

#include "metrics.h"
#include "table.h"

#define FOLDER "metrics/"
#define HEADER "pmcctl-metrics 1"

static int add_line(struct metric_line **lines, size_t *nr, const char *cores, const char *text,
		    struct pmcctl_error *err)
{
	struct metric_line *more = reallocarray(*lines, *nr + 1, sizeof(*more));

	if (!more)
		return error_nomem(err);
	more[(*nr)++] = (struct metric_line){ cores, text };
	*lines = more;
	return 0;
}

static int add_formula(struct metric_definitions *defs, char *line, struct pmcctl_error *err)
{
	char *end = strchr(line, ']');

	if (!end || !defs->nr)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "expected '[CORES] FORMULA', after a metric");
	*end = '\0';
	if (add_line(&defs->lines, &defs->nr_lines, line + 1, lines_trim(end + 1), err))
		return -1;
	defs->metrics[defs->nr - 1].nr++;
	return 0;
}

static int add_metric(struct metric_definitions *defs, char *line, struct pmcctl_error *err)
{
	struct metric *more, metric = { .first = defs->nr_lines };

	metric.name = lines_word(&line);
	metric.unit = lines_word(&line);
	metric.group = lines_word(&line);
	metric.description = line;
	if (!*line)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "expected 'metric NAME UNIT GROUP DESCRIPTION'");
	if (!strcmp(metric.group, "-"))
		metric.group = NULL;
	more = reallocarray(defs->metrics, defs->nr + 1, sizeof(*more));
	if (!more)
		return error_nomem(err);
	more[defs->nr++] = metric;
	defs->metrics = more;
	return 0;
}

static int mark_shares(struct metric_definitions *defs, const char *group, struct pmcctl_error *err)
{
	if (!metric_group_exists(defs, group))
		return error_set(err, PMCMOD_REASON_INVALID,
				 "expected 'shares GROUP', after the group's metrics");
	for (size_t i = 0; i < defs->nr; i++)
		defs->metrics[i].is_share |= metric_in_group(&defs->metrics[i], group);
	return 0;
}

static int parse_line(struct metric_definitions *defs, char *line, struct pmcctl_error *err)
{
	const char *word;

	if (*line == '[')
		return add_formula(defs, line, err);
	word = lines_word(&line);
	if (!strcmp(word, "metric"))
		return add_metric(defs, line, err);
	if (!strcmp(word, "shares"))
		return mark_shares(defs, line, err);
	if (strcmp(word, "cores") != 0)
		return error_set(err, PMCMOD_REASON_INVALID, "unknown keyword '%s'", word);
	word = lines_word(&line);
	return add_line(&defs->families, &defs->nr_families, line, word, err);
}

int metric_definitions_parse(struct metric_definitions *defs, const char *path, const char *text,
			     struct pmcctl_error *err)
{
	char *line, **texts = reallocarray(defs->texts, defs->nr_texts + 1, sizeof(*texts));
	struct lines lines = { .path = path };
	bool has_header = false;

	if (!texts)
		return error_nomem(err);
	defs->texts = texts;
	lines.next = strdup(text);
	if (!lines.next)
		return error_nomem(err);
	texts[defs->nr_texts++] = lines.next;

	while ((line = lines_next(&lines))) {
		if (*line == '#')
			continue;
		if (!has_header && strcmp(line, HEADER) != 0) {
			error_format(err, PMCMOD_REASON_INVALID, "expected '" HEADER "'");
			return lines_blame(&lines, err);
		}
		if (has_header && parse_line(defs, line, err))
			return lines_blame(&lines, err);
		has_header = true;
	}
	return 0;
}

int metric_definitions_load(struct metric_definitions *defs, struct pmcctl_error *err)
{
	const char *name;

	for (size_t i = 0; (name = catalog_builtin_at(i)); i++) {
		if (!strncmp(name, FOLDER, strlen(FOLDER)) &&
		    metric_definitions_parse(defs, name, catalog_builtin(name), err))
			return -1;
	}
	return 0;
}

void metric_definitions_free(struct metric_definitions *defs)
{
	for (size_t i = 0; i < defs->nr_texts; i++)
		free(defs->texts[i]);
	free(defs->texts);
	free(defs->families);
	free(defs->lines);
	free(defs->metrics);
	*defs = (struct metric_definitions){};
}

const struct metric *metric_find(const struct metric_definitions *defs, const char *name)
{
	for (size_t i = 0; i < defs->nr; i++) {
		if (!strcasecmp(defs->metrics[i].name, name))
			return &defs->metrics[i];
	}
	return NULL;
}

const struct metric *metric_find_typed(const struct metric_definitions *defs, const char *name)
{
	static const char perf_prefix[] = "tma_"; /* of Intel's top-down metrics */

	if (!strncasecmp(name, perf_prefix, strlen(perf_prefix)))
		name += strlen(perf_prefix);
	return metric_find(defs, name);
}

bool metric_in_group(const struct metric *metric, const char *group)
{
	return metric->group && !strcasecmp(metric->group, group);
}

bool metric_group_exists(const struct metric_definitions *defs, const char *group)
{
	for (size_t i = 0; i < defs->nr; i++) {
		if (metric_in_group(&defs->metrics[i], group))
			return true;
	}
	return false;
}

static bool is_word(const char *word, size_t len, const char *name)
{
	return !strncmp(word, name, len) && !name[len];
}

/* A family can name only the families before it, so this ends. */
static bool cores_have(const struct metric_line *families, size_t nr, const char *cores,
		       const char *name)
{
	for (size_t len; *cores; cores += len + strspn(cores + len, " ")) {
		len = strcspn(cores, " ");
		if (is_word(cores, len, name))
			return true;
		for (size_t i = 0; i < nr; i++) {
			if (is_word(cores, len, families[i].text) &&
			    cores_have(families, i, families[i].cores, name))
				return true;
		}
	}
	return false;
}

bool metric_cores_have(const struct metric_definitions *defs, const char *cores, const char *name)
{
	return cores_have(defs->families, defs->nr_families, cores, name);
}

const struct metric_line *metric_line_for(const struct metric_definitions *defs,
					  const struct metric *metric, const struct target_pmu *pmu)
{
	for (size_t i = metric->first; i < metric->first + metric->nr; i++) {
		const struct metric_line *line = &defs->lines[i];

		if (!strcmp(line->cores, "*") || metric_cores_have(defs, line->cores, pmu->table))
			return line;
	}
	return NULL;
}
