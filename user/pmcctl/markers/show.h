/* SPDX-License-Identifier: GPL-2.0 */
/* Markers in each output format. Their counts and metrics are rows like any others. */
#ifndef PMCCTL_MARKERS_SHOW_H
#define PMCCTL_MARKERS_SHOW_H

#include "../output/output.h"
#include "totals.h"

/* A zeroed marker_view is closed. An open one points into itself, so it must not be moved. */
struct marker_view {
	const struct marker_totals *totals;
	struct target target; /* as one core type: a thread's counts are not split by type */
	struct session session;
	struct results results; /* of one marker, or of one thread in it, at a time */
	struct marker_info current;
};

/* The first @totals->nr_tags tags of @events are shown. The caller closes @view even on failure. */
int marker_view_open(struct marker_view *view, const struct marker_totals *totals,
		     const struct event_list *events, const struct metric_list *metrics,
		     struct notes *notes, struct pmcctl_error *err);
void marker_view_close(struct marker_view *view);

/* Returns the JSON array of all markers, or NULL on failure. */
json_t *marker_view_json(struct marker_view *view, const struct output *output,
			 struct pmcctl_error *err);
/*
 * Prints the markers in any format but JSON. With CSV and -x, the first record takes the
 * warnings that @cli has.
 */
int marker_view_print(struct marker_view *view, struct cli *cli, struct output *output);

#endif /* PMCCTL_MARKERS_SHOW_H */
