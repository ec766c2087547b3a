/* SPDX-License-Identifier: GPL-2.0 */
/* The definitions of one core type's metrics. docs/metrics.md describes their format. */
#ifndef PMCCTL_CATALOG_METRICS_H
#define PMCCTL_CATALOG_METRICS_H

#include "base/lines.h"
#include "target/target.h"

#define METRICS_HEADER	 "pmcctl-metrics 1"
#define METRICS_MAX	 65536
#define METRIC_MAX_NAME	 200
#define METRICS_KEY_TAIL ".metrics" /* follows the table's key in a catalog's file names */

/* Where several sources define one name, the first of these wins. */
enum metric_source {
	METRIC_USER,	 /* the command line, and the files that it names */
	METRIC_OWN,	 /* events/metrics */
	METRIC_IMPORTED, /* the user's catalog */
	METRIC_LINUX,	 /* events/linux-metrics */
	METRIC_PAPI,	 /* events/presets.txt */
	NR_METRIC_SOURCES
};

struct metric {
	const char *name;
	const char *unit;   /* "count", "percent", "ratio", or a vendor's, such as "GHz" */
	const char *groups; /* with commas between them */
	const char *description;
	const char *formula;   /* NULL if it is for other CPUs */
	const char *threshold; /* a formula that is true if the value deserves a look; or NULL */
	const char *parent;    /* in the top-down tree: "" on level 1, and NULL outside the tree */
	const char *sample;    /* the event that finds the code behind it, or NULL */
	const char *shares;    /* the group in which it adds up to 100, or NULL */
	double scale;	       /* from the formula's result to the value shown */
	bool is_whole;	       /* the nodes of the tree are parts of this, and no percentages */
	bool needs_idle_sibling;
	bool is_likwid; /* from a LIKWID group, so events that it adds count user mode */
	enum metric_source source;
	const char *path; /* of the formula, or NULL */
	unsigned int line;
};

struct metric_family {
	const char *name;
	bool has_pmu;
};

/* The metrics of one core type. To initialise it, set @pmu and zero the rest. */
struct metric_definitions {
	const struct target_pmu *pmu;
	struct metric **metrics;
	size_t nr;
	size_t room;
	u32 *buckets; /* a hash of the sources and names: the metric's index plus one */
	struct metric_family *families;
	size_t nr_families;
	char **texts; /* what all of the above point into */
	size_t nr_texts;
	bool has_rates;
	bool has_own;
	bool has_vendor;
};

void metric_definitions_free(struct metric_definitions *defs);

/* Loads the rates of perf's generic events, which is all that a plain run of stat needs. */
int metric_definitions_load_rates(struct metric_definitions *defs, struct pmcctl_error *err);
/* Loads all of events/metrics. */
int metric_definitions_load_own(struct metric_definitions *defs, struct pmcctl_error *err);
/* Loads our own metrics, Linux's, PAPI's, and those of the catalog in @dir; see catalog_open(). */
int metric_definitions_load(struct metric_definitions *defs, const char *dir,
			    struct pmcctl_error *err);
/* Gives Linux's metrics the vendors' descriptions, where those are installed. */
void metric_definitions_describe(struct metric_definitions *defs);
/* Adds the definitions in a copy of @text. A user's may also be lines of NAME=FORMULA. */
int metric_definitions_parse(struct metric_definitions *defs, enum metric_source source,
			     const char *path, const char *text, struct pmcctl_error *err);
/* Adds @metric, without copying its strings. It replaces one of the same name and source. */
struct metric *metric_definitions_add(struct metric_definitions *defs, const struct metric *metric,
				      struct pmcctl_error *err);
/* A copy of @len bytes of @text, and a NUL, that lasts as long as @defs; or NULL. */
char *metric_definitions_keep(struct metric_definitions *defs, const char *text, size_t len,
			      struct pmcctl_error *err);
int metric_check_name(const char *name, struct pmcctl_error *err);
/* Writes @metric as metric_definitions_parse() reads it. */
void metric_write(const struct metric *metric, FILE *out);

/* Finds @name, in any letter case, among the metrics of one @source. */
const struct metric *metric_find_in(const struct metric_definitions *defs,
				    enum metric_source source, const char *name);
/* What a user means by @name. It lacks a formula if only other CPUs have the metric. */
const struct metric *metric_find(const struct metric_definitions *defs, const char *name);
/* What @name means in a formula of @referrer, or NULL if it must be an event. */
const struct metric *metric_find_for(const struct metric_definitions *defs,
				     const struct metric *referrer, const char *name);

bool metric_in_group(const struct metric *metric, const char *group);
/* The first source with a formula for a member of @group, else any with a member, else -1. */
int metric_group_source(const struct metric_definitions *defs, const char *group);
/* Whether @metric has a formula, and no later definition in its source has replaced it. */
bool metric_is_current(const struct metric_definitions *defs, const struct metric *metric);

static inline bool metric_is_percent(const struct metric *metric)
{
	return !strcmp(metric->unit, "percent");
}

static inline bool metric_is_vendors(const struct metric *metric)
{
	return metric->source == METRIC_IMPORTED || metric->source == METRIC_LINUX;
}

#endif /* PMCCTL_CATALOG_METRICS_H */
