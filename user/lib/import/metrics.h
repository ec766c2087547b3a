/* SPDX-License-Identifier: GPL-2.0 */
/* perf's and Intel's metrics, on their way from JSON into a catalog. */
#ifndef PMCCTL_IMPORT_METRICS_H
#define PMCCTL_IMPORT_METRICS_H

#include <jansson.h>

#include "catalog/metrics.h"
#include "reader.h"

static inline bool is_json_metric(const json_t *object)
{
	return json_object_get(object, "MetricName");
}

/* Adds the metrics in @list, which is from the file @path, to the import. There may be none. */
int read_metrics(const struct reader *reader, const char *path, const json_t *list);
/* Writes @table's metrics, and those in the catalog @dir that they do not replace. */
int write_metrics(const struct import_table *table, const char *dir, FILE *out,
		  struct pmcctl_error *err);

#endif /* PMCCTL_IMPORT_METRICS_H */
