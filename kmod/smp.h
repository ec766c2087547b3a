/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Sessions on all their CPUs at once. Schedules are built here, in process
 * context, and installed by interrupt. Unless it says otherwise, a function needs
 * the session lock, and takes the hotplug lock itself.
 */
#ifndef PMCMOD_SMP_H
#define PMCMOD_SMP_H

#include "cpu.h"

/* Registers and unregisters the hotplug callbacks and the worker that replans. No lock. */
int pmcmod_smp_init(void);
void pmcmod_smp_exit(void);

/* Halts all CPUs before a sleep, or resumes them. It takes the session lock itself. */
void pmcmod_smp_suspend(bool asleep);

/* Gives a draft a context on each of its CPUs. No lock. */
int pmcmod_smp_attach(struct pmcmod_session *session);
/* Frees a session's contexts and samplers, once it is stopped and its scope detached. No lock. */
void pmcmod_smp_detach(struct pmcmod_session *session);

/*
 * Starts @session on all its CPUs, or on none. With @wait, a shared session starts although
 * perf has counters that it needs.
 */
int pmcmod_smp_start(struct pmcmod_session *session, bool wait, struct pmcmod_refusal *refusal);
/* Refuses a stopped shared session that would not fit now, while its client can still repack it. */
int pmcmod_smp_check_fit(struct pmcmod_session *session, bool wait, struct pmcmod_refusal *refusal);
void pmcmod_smp_stop(struct pmcmod_session *session);
void pmcmod_smp_reset(struct pmcmod_session *session);
/* Builds the schedules of @cpus anew. A CPU keeps its old one if that fails. */
void pmcmod_smp_replan(const struct cpumask *cpus);

/* Copies into each set's plan where the first CPU of its type has placed it. */
void pmcmod_smp_find_placements(struct pmcmod_session *session);

/* Runs @fn with interrupts off for each of @cpus, offline ones too, in one round of interrupts. */
typedef void pmcmod_cpu_fn(struct pmcmod_cpu *cpu, unsigned int number, void *arg);
void pmcmod_smp_call(const struct cpumask *cpus, pmcmod_cpu_fn *fn, void *arg);

/* pmcmod_smp_call() for a caller that holds the hotplug lock. */
void pmcmod_smp_call_locked(const struct cpumask *cpus, pmcmod_cpu_fn *fn, void *arg);

/* The same for an @fn that installs the next schedules. It frees those that were replaced. */
void pmcmod_smp_install_locked(const struct cpumask *cpus, pmcmod_cpu_fn *fn, void *arg);
/* A pmcmod_cpu_fn that installs the next schedule, and starts the session @arg unless NULL. */
void pmcmod_smp_install_one(struct pmcmod_cpu *cpu, unsigned int number, void *arg);

/* A pmcmod_cpu_fn that stops the sampler of the session @arg. */
void pmcmod_smp_remove_sampler_one(struct pmcmod_cpu *cpu, unsigned int number, void *arg);

/* Words the refusal for @err from pmcmod_regs_load() on @cpu, whose failed_reg member is set. */
int pmcmod_smp_refuse_load(unsigned int cpu, int err, struct pmcmod_refusal *refusal);

#endif /* PMCMOD_SMP_H */
