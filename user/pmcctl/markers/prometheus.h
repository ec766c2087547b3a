/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCCTL_MARKERS_PROMETHEUS_H
#define PMCCTL_MARKERS_PROMETHEUS_H

#include "../output/output.h"
#include "totals.h"

/* The first @totals->nr_tags of @subjects are the events. */
void print_markers_prometheus(FILE *out, const struct marker_totals *totals,
			      const struct subject *subjects);

#endif /* PMCCTL_MARKERS_PROMETHEUS_H */
