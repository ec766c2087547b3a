/* SPDX-License-Identifier: GPL-2.0 */
/* What stat --drill has found, in words and in JSON. */
#ifndef PMCCTL_STAT_BOTTLENECK_H
#define PMCCTL_STAT_BOTTLENECK_H

#include "stat.h"

/* The end of the path of the core type @pmu, or NULL */
static inline const struct tree_node *drill_last_node(const struct drill *drill, unsigned int pmu)
{
	return drill->paths[pmu].node ? &drill->tree.nodes[drill->paths[pmu].node - 1] : NULL;
}

/* Adds a line for each core type with a bottleneck, or one that says that there is none. */
void bottleneck_describe(const struct measurement *m, struct notes *lines);
/* Adds "bottlenecks" to @result, and the rows of all levels. */
void bottleneck_add_json(const struct measurement *m, json_t *result);

#endif /* PMCCTL_STAT_BOTTLENECK_H */
