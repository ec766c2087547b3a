/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Which counters a session can rely on, found by looking and by trying, and
 * whether its sets fit those. All under the session and hotplug locks.
 */
#ifndef PMCMOD_SURVEY_H
#define PMCMOD_SURVEY_H

#include "session.h"

/* Brings the busy masks of @cpus up to date, and if @selftest their failed masks too. */
int pmcmod_availability_update(const struct cpumask *cpus, bool selftest);
/* The same for @session's CPUs; then it refuses the session if any set cannot be counted. */
int pmcmod_availability_check(struct pmcmod_session *session, bool selftest, bool wait,
			      struct pmcmod_refusal *refusal);

#endif /* PMCMOD_SURVEY_H */
