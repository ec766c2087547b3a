/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PMCCTL_PACK_HYBRID_H
#define PMCCTL_PACK_HYBRID_H

#include "subset.h"

/* subset_passes() for several core types. @passes starts empty, and the caller frees it always. */
int hybrid_passes(const struct event_list *list, u32 plan_flags, struct subset **passes, size_t *nr,
		  struct pmcctl_error *err);

#endif /* PMCCTL_PACK_HYBRID_H */
