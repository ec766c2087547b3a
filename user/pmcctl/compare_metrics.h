/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics that go with the events that a machine has lost. */
#ifndef PMCCTL_COMPARE_METRICS_H
#define PMCCTL_COMPARE_METRICS_H

#include <jansson.h>

/* Adds "metrics" to each problem of a finished @comparison. A CPU that we do not know has none. */
void compare_add_metrics(json_t *comparison);

#endif /* PMCCTL_COMPARE_METRICS_H */
