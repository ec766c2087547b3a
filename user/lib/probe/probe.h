/* SPDX-License-Identifier: GPL-2.0 */
/* Finds out what a machine's PMU really gives, by trying it. */
#ifndef PMCCTL_PROBE_H
#define PMCCTL_PROBE_H

#include <jansson.h>

#include "client/client.h"

/*
 * Returns an access report, or NULL. Without @client nothing is tried, and the
 * report holds what the rules say about @target. With one, the results are
 * saved for later sessions, and the caller must call watchdog_restore().
 */
json_t *probe_run(struct client *client, const struct target *target, bool keep_watchdog,
		  struct notes *notes, struct pmcctl_error *err);

#endif /* PMCCTL_PROBE_H */
