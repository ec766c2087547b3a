/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The running sessions, and the schedules that they need on each CPU. All under
 * the session lock, and the building of schedules under the hotplug lock too.
 */
#ifndef PMCMOD_DEMAND_H
#define PMCMOD_DEMAND_H

#include "session.h"

/* The running sessions, by rising id. The session lock is enough to read the list. */
extern struct list_head pmcmod_running_sessions;

/* Refuses a session that cannot run beside those that do, whatever the counters. */
int pmcmod_demand_check(const struct pmcmod_session *session, struct pmcmod_refusal *refusal);
void pmcmod_demand_add(struct pmcmod_session *session);
void pmcmod_demand_remove(struct pmcmod_session *session);

/*
 * Gives each of @cpus a next_schedule, or else none of them. If @newcomer is not
 * NULL, it is refused unless every set of every session has found a frame.
 * @resetting, if not NULL, is scheduled even where it is clobbered.
 */
int pmcmod_demand_build(const struct cpumask *cpus, const struct pmcmod_session *newcomer,
			const struct pmcmod_session *resetting, struct pmcmod_refusal *refusal);
/* Drops the next_schedule of each of @cpus: one that was not installed, or was replaced. */
void pmcmod_demand_release(const struct cpumask *cpus);

#endif /* PMCMOD_DEMAND_H */
