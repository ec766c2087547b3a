/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions of metrics, from events/metrics. */
#ifndef PMCCTL_CATALOG_METRICS_H
#define PMCCTL_CATALOG_METRICS_H

#include "target/target.h"

struct metric_line {
	const char *cores;
	const char *text;
};

struct metric {
	const char *name;
	const char *unit;  /* "count", "percent" or "ratio" */
	const char *group; /* or NULL */
	const char *description;
	size_t first; /* its formulas, in the definitions' lines */
	size_t nr;
	bool is_share; /* the metrics of its group add up to 100 */
};

/* All zeros is the empty set of definitions. */
struct metric_definitions {
	struct metric *metrics;
	size_t nr;
	struct metric_line *lines;
	size_t nr_lines;
	struct metric_line *families; /* the text is the family's name */
	size_t nr_families;
	char **texts;
	size_t nr_texts;
};

/* The caller frees @defs even if these fail. */
int metric_definitions_load(struct metric_definitions *defs, struct pmcctl_error *err);
int metric_definitions_parse(struct metric_definitions *defs, const char *path, const char *text,
			     struct pmcctl_error *err);
void metric_definitions_free(struct metric_definitions *defs);

/* Letter case never matters. */
const struct metric *metric_find(const struct metric_definitions *defs, const char *name);
/* The same for a name that a user has typed, which may be perf's. */
const struct metric *metric_find_typed(const struct metric_definitions *defs, const char *name);
bool metric_in_group(const struct metric *metric, const char *group);
bool metric_group_exists(const struct metric_definitions *defs, const char *group);
/* Whether @name is in @cores, or in a family that @cores names. */
bool metric_cores_have(const struct metric_definitions *defs, const char *cores, const char *name);
/* The first of its formulas that is for @pmu, or NULL. */
const struct metric_line *metric_line_for(const struct metric_definitions *defs,
					  const struct metric *metric,
					  const struct target_pmu *pmu);

#endif /* PMCCTL_CATALOG_METRICS_H */
