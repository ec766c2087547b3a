// SPDX-License-Identifier: GPL-2.0
/* Keeps the definitions of metrics, and decides which of them a name means. */
#include <stdlib.h>
#include <strings.h>

#include "metrics.h"

/*
 * Metrics are allocated in blocks, so that pointers to them stay valid. The first block has
 * this size, and each later one doubles the room.
 */
#define FIRST_BLOCK 128

static bool starts_block(size_t index)
{
	return !index || (index >= FIRST_BLOCK && !(index & (index - 1)));
}

void metric_definitions_free(struct metric_definitions *defs)
{
	for (size_t i = 0; i < defs->nr; i++) {
		if (starts_block(i))
			free(defs->metrics[i]);
	}
	free(defs->buckets);
	for (size_t i = 0; i < defs->nr_texts; i++)
		free(defs->texts[i]);
	free(defs->texts);
	free(defs->families);
	free(defs->metrics);
	*defs = (struct metric_definitions){ .pmu = defs->pmu };
}

char *metric_definitions_keep(struct metric_definitions *defs, const char *text, size_t len,
			      struct pmcctl_error *err)
{
	char **texts = reallocarray(defs->texts, defs->nr_texts + 1, sizeof(*texts));
	char *copy = texts ? malloc(len + 1) : NULL;

	if (texts)
		defs->texts = texts;
	if (!copy) {
		error_format_nomem(err);
		return NULL;
	}
	texts[defs->nr_texts++] = copy;
	copy[len] = '\0';
	return memcpy(copy, text, len);
}

/*
 * The bucket that holds the metric, or the empty one where it belongs. The search always
 * ends, since at most half of the buckets are full.
 */
static u32 *find_bucket(const struct metric_definitions *defs, enum metric_source source,
			const char *name)
{
	size_t hash = source;

	for (const char *c = name; *c; c++)
		hash = (hash ^ (*c | 0x20)) * 16777619;
	for (;; hash++) {
		u32 *bucket = &defs->buckets[hash & (2 * defs->room - 1)];
		const struct metric *metric = *bucket ? defs->metrics[*bucket - 1] : NULL;

		if (!metric || (metric->source == source && !strcasecmp(metric->name, name)))
			return bucket;
	}
}

/* NOLINTBEGIN(bugprone-sizeof-expression): the elements of @metrics are pointers. */
static int add_block(struct metric_definitions *defs, struct pmcctl_error *err)
{
	const size_t room = defs->room ? 2 * defs->room : FIRST_BLOCK;
	struct metric **metrics = reallocarray(defs->metrics, room, sizeof(*metrics));
	struct metric *block = reallocarray(NULL, room - defs->room, sizeof(*block));
	u32 *buckets = calloc(2 * room, sizeof(*buckets));

	defs->metrics = metrics ?: defs->metrics;
	if (!metrics || !block || !buckets) {
		free(buckets);
		free(block);
		return error_nomem(err);
	}
	while (defs->room < room)
		metrics[defs->room++] = block++;
	free(defs->buckets);
	defs->buckets = buckets;
	for (size_t i = 0; i < defs->nr; i++)
		*find_bucket(defs, metrics[i]->source, metrics[i]->name) = i + 1;
	return 0;
}

/* NOLINTEND(bugprone-sizeof-expression) */

struct metric *metric_definitions_add(struct metric_definitions *defs, const struct metric *metric,
				      struct pmcctl_error *err)
{
	if (defs->nr == METRICS_MAX) {
		error_format(err, PMCMOD_REASON_INVALID, "there are more than %d metrics",
			     METRICS_MAX);
		return NULL;
	}
	if (defs->nr == defs->room && add_block(defs, err))
		return NULL;
	*defs->metrics[defs->nr] = *metric;
	*find_bucket(defs, metric->source, metric->name) = defs->nr + 1;
	return defs->metrics[defs->nr++];
}

const struct metric *metric_find_in(const struct metric_definitions *defs,
				    enum metric_source source, const char *name)
{
	const u32 bucket = defs->nr ? *find_bucket(defs, source, name) : 0;

	return bucket ? defs->metrics[bucket - 1] : NULL;
}

bool metric_is_current(const struct metric_definitions *defs, const struct metric *metric)
{
	return metric->formula && metric_find_in(defs, metric->source, metric->name) == metric;
}

/* Our own metrics also answer to perf's names for them, which start with "tma_". */
static const struct metric *find_by_any_name(const struct metric_definitions *defs,
					     enum metric_source source, const char *name)
{
	static const char perf_prefix[] = "tma_";

	if (source == METRIC_OWN && !strncasecmp(name, perf_prefix, strlen(perf_prefix)))
		name += strlen(perf_prefix);
	return metric_find_in(defs, source, name);
}

static const struct metric *find_from(const struct metric_definitions *defs,
				      enum metric_source first, const char *name)
{
	const struct metric *elsewhere = NULL;

	for (enum metric_source source = first; source < NR_METRIC_SOURCES; source++) {
		const struct metric *metric = find_by_any_name(defs, source, name);

		if (metric && metric->formula)
			return metric;
		elsewhere = elsewhere ?: metric;
	}
	return elsewhere;
}

const struct metric *metric_find(const struct metric_definitions *defs, const char *name)
{
	return find_from(defs, METRIC_USER, name);
}

/*
 * A name in a formula is looked up in that formula's own source first. A built-in formula
 * looks nowhere else, so nothing that a user defines or imports changes its meaning. Where
 * a metric names itself, that means what the name would mean without the metric.
 */
const struct metric *metric_find_for(const struct metric_definitions *defs,
				     const struct metric *referrer, const char *name)
{
	const struct metric *metric = metric_find_in(defs, referrer->source, name);

	if (metric && metric != referrer)
		return metric;
	if (referrer->source == METRIC_USER)
		return find_from(defs, METRIC_OWN, name);
	if (referrer->source == METRIC_IMPORTED)
		return metric_find_in(defs, METRIC_LINUX, name)
			       ?: metric_find_in(defs, METRIC_OWN, name);
	return NULL;
}

bool metric_in_group(const struct metric *metric, const char *group)
{
	const size_t wanted = strlen(group);

	for (const char *word = metric->groups; *word; word += *word == ',') {
		const size_t len = strcspn(word, ",");

		if (len && len == wanted && !strncasecmp(word, group, len))
			return true;
		word += len;
	}
	return false;
}

int metric_group_source(const struct metric_definitions *defs, const char *group)
{
	int first = NR_METRIC_SOURCES, elsewhere = -1;

	for (size_t i = 0; i < defs->nr; i++) {
		const struct metric *metric = defs->metrics[i];

		if (!metric_in_group(metric, group))
			continue;
		elsewhere = metric->source;
		if ((int)metric->source < first && metric_is_current(defs, metric))
			first = metric->source;
	}
	return first < NR_METRIC_SOURCES ? first : elsewhere;
}
