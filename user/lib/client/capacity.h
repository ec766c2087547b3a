/* SPDX-License-Identifier: GPL-2.0 */
/* How many of its counters a guest can really use. */
#ifndef PMCCTL_CAPACITY_H
#define PMCCTL_CAPACITY_H

#include "client.h"

/*
 * An x86 guest is shown all of its host's counters, and gets those that are free.
 * This takes the others out of the client's target, for a caller that divides or
 * chooses events before it has a session. It costs one brief session, in a guest only.
 */
void capacity_trim_target(struct client *client);

#endif /* PMCCTL_CAPACITY_H */
