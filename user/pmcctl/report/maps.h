/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Address spaces as they were at each moment. Adding a mapping makes a new space
 * that shares most of the old one, which stays valid; so a fork copies nothing.
 */
#ifndef PMCCTL_REPORT_MAPS_H
#define PMCCTL_REPORT_MAPS_H

#include <pmcmod/types.h>

struct mapping {
	struct object *object; /* NULL between mappings */
	u64 bias;	       /* an address less this is an offset in the object */
};

/* Holds all spaces, each known by a number. All zeros is the start, and space 0 is empty. */
struct maps {
	struct map_node *nodes;
	size_t nr_nodes;
	struct mapping *mappings;
	size_t nr_mappings;
};

/* The space that results when @mapping replaces what @space has from @start up to @end. */
u32 maps_add(struct maps *maps, u32 space, u64 start, u64 end, const struct mapping *mapping);
/* NULL if nothing is mapped there. The result lasts until the next maps_add(). */
const struct mapping *maps_find(const struct maps *maps, u32 space, u64 address);
void maps_free(struct maps *maps);

#endif /* PMCCTL_REPORT_MAPS_H */
