/* SPDX-License-Identifier: GPL-2.0 */
/* Resolved events and their CPU as JSON, for a process or a machine that need not resolve them. */
#ifndef PMCCTL_MARKER_DESCRIPTION_H
#define PMCCTL_MARKER_DESCRIPTION_H

#include <jansson.h>

#include "event/events.h"

/* Both return NULL without memory. */
json_t *marker_describe_target(const struct target *target);
json_t *marker_describe_events(const struct event_list *list);

int marker_take_target(json_t *json, struct target *target, struct pmcctl_error *err);
/* Fills @list, which is empty and has its target. The tags rise, but may have gaps. */
int marker_take_events(json_t *json, struct event_list *list, struct pmcctl_error *err);

#endif /* PMCCTL_MARKER_DESCRIPTION_H */
