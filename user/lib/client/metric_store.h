/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The metrics of a detached session. The module knows only events, so 'pmcctl program'
 * leaves the compiled formulas in a file for 'pmcctl read'. They then mean the same to
 * every user, whatever becomes of the catalog or the file that defined them.
 */
#ifndef PMCCTL_METRIC_STORE_H
#define PMCCTL_METRIC_STORE_H

#include "handle.h"
#include "metric/list.h"

#define METRIC_STORE_VERSION 1

/* All zeros has no metrics. The tags of the uses are rows of the session's layout. */
struct stored_metrics {
	struct metric_use *uses;
	struct metric *metrics;
	size_t nr;
	struct json_t *json; /* what the metrics' strings point into */
};

int metric_store_save(const struct session_handle *handle, const struct metric_list *list,
		      struct pmcctl_error *err);
/* A file that cannot be used gives a note, and no metrics. */
void metric_store_load(const struct session_handle *handle, struct stored_metrics *stored,
		       struct notes *notes);
void metric_store_remove(u64 id);
void stored_metrics_free(struct stored_metrics *stored);

#endif /* PMCCTL_METRIC_STORE_H */
