/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which counters are available: not in use by others, and shown to count by the self-test. All
 * under the session and hotplug locks.
 */
#ifndef PMCMOD_AVAILABILITY_H
#define PMCMOD_AVAILABILITY_H

#include "session.h"

/* Brings the busy masks of @cpus up to date, and if @selftest their failed masks too. */
int pmcmod_availability_update(const struct cpumask *cpus, bool selftest);
/* Updates both masks of @session's CPUs likewise, and refuses it if any set does not fit. */
int pmcmod_availability_check(struct pmcmod_session *session, bool selftest, bool wait,
			      struct pmcmod_refusal *refusal);

#endif /* PMCMOD_AVAILABILITY_H */
