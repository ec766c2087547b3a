/* SPDX-License-Identifier: GPL-2.0 */
/* An event, written the way that other tools take it. */
#ifndef PMCCTL_SPELLING_H
#define PMCCTL_SPELLING_H

#include "events.h"

#define EVENT_SPELLING_LEN 256

/* "cpu/event=0x24,umask=0x3f/u". Returns @buf. */
const char *event_perf_spelling(const struct target_pmu *pmu, const struct pmc_event *hw,
				char buf[EVENT_SPELLING_LEN]);
/*
 * "bdw_ep::L2_RQSTS:MISS:u"; the raw "r3f24" where libpfm4 has no name; "" if
 * it has no way at all. @name is the vendor's, or NULL. Returns @buf.
 */
const char *event_libpfm_spelling(const struct target_pmu *pmu, const struct pmc_event *hw,
				  const char *name, char buf[EVENT_SPELLING_LEN]);

#endif /* PMCCTL_SPELLING_H */
