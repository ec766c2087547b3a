/* SPDX-License-Identifier: GPL-2.0 */
/* Finds or adds the events that a metric is worked out from. */
#ifndef PMCCTL_METRIC_INPUTS_H
#define PMCCTL_METRIC_INPUTS_H

#include "list.h"

/* Whether @catalog has the event that @input names, whatever its modifiers */
bool input_is_listed(const struct catalog *catalog, const char *input);
/* Whether @input can be counted here by itself. @list is left as it was. */
bool input_can_be_counted(struct metric_list *list, const char *input);

/* Sets the tags of @use, if all its inputs are among the events already. */
bool inputs_find(const struct metric_list *list, struct metric_use *use);
/* Sets the tags of @use, and adds any missing events. On failure the list is unchanged. */
int inputs_place(struct metric_list *list, struct metric_use *use, struct notes *notes,
		 struct pmcctl_error *err);

#endif /* PMCCTL_METRIC_INPUTS_H */
