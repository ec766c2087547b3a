/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Gives orders to all CPUs of a session at once. The caller holds the session
 * lock but not the hotplug lock.
 */
#ifndef PMCMOD_CREW_H
#define PMCMOD_CREW_H

#include "cpu.h"

/* Takes the CPUs for @work, which they keep until they are dismissed. */
int pmcmod_crew_enlist(struct pmcmod_work *work, struct pmcmod_refusal *refusal);
/* The work must be stopped, and no scheduler hook may be using it. */
void pmcmod_crew_dismiss(struct pmcmod_work *work);

/* All or nothing. */
int pmcmod_crew_start(struct pmcmod_work *work, bool trial, struct pmcmod_refusal *refusal);
void pmcmod_crew_stop(struct pmcmod_work *work);
void pmcmod_crew_reset(struct pmcmod_work *work);
void pmcmod_crew_suspend(struct pmcmod_work *work, bool suspended);

/* Runs @fn once for each CPU, offline ones too, in one round of interrupts. */
typedef void pmcmod_cpu_fn(struct pmcmod_cpu *c, void *arg);
void pmcmod_crew_call(struct pmcmod_work *work, pmcmod_cpu_fn *fn, void *arg);

#endif /* PMCMOD_CREW_H */
