// SPDX-License-Identifier: GPL-2.0
/* Starting and stopping a session that samples through our NMI handler, on all its CPUs. */
#include <linux/cpu.h>
#include <linux/slab.h>

#include "compat.h"
#include "demand.h"
#include "nmi.h"
#include "pmu.h"
#include "selftest.h"
#include "smp.h"
#include "availability.h"

/* A session, and for each core type a plan with which to try the interrupt */
struct trial {
	struct pmcmod_session *session;
	struct pmc_plan plans[PMCMOD_MAX_PMUS];
};

static struct pmcmod_nmi_sampler *sampler_on(const struct pmcmod_session *session, unsigned int cpu)
{
	return pmcmod_nmi_sampler(session->contexts[cpu]->sampler);
}

static bool has_type(unsigned int cpu, const struct pmcmod_set *set)
{
	return pmcmod_pmu_assumed(cpu) == set->pmu;
}

/* Plans the trial of the interrupt, on a general counter of the set's or else any free one. */
static void plan_trial(const struct pmc_pmu *pmu, const struct pmcmod_set *set, u64 unusable,
		       struct pmc_plan *plan)
{
	const u64 free = pmu->counters & PMC_GENERAL_COUNTERS & ~unusable;
	unsigned int n;

	pmc_for_each_bit(n, (set->plan.counters & free) ?: free) {
		if (pmcmod_selftest_plan(pmu, BIT_ULL(n), plan))
			return;
	}
}

/* Plans @set around what is in use on any of its CPUs, and keeps the next schedules off it. */
static int place_set(struct trial *trial, struct pmcmod_set *set, struct pmcmod_refusal *refusal)
{
	const struct pmcmod_config *config = &trial->session->config;
	const u32 flags = pmcmod_config_plan_flags(config) | PMC_PLAN_BESIDE_PERF;
	struct pmc_pmu pmu;
	u64 unusable = 0;
	unsigned int cpu;

	pmcmod_pmu_describe(set->pmu, &pmu);
	for_each_cpu(cpu, config->cpus) {
		if (has_type(cpu, set))
			unusable |=
				per_cpu(pmcmod_cpus, cpu).busy | per_cpu(pmcmod_cpus, cpu).failed;
	}
	if (!pmcmod_plan_around(&pmu, unusable, set->events, set->nr_events, flags, &set->plan))
		return pmcmod_refuse(refusal, PMCMOD_REASON_NOT_EXPOSED,
				     "'pmcctl probe' tests each counter.",
				     "none of the counters that the events need counts");
	plan_trial(&pmu, set, unusable, &trial->plans[set->pmu]);
	for_each_cpu(cpu, config->cpus) {
		if (has_type(cpu, set))
			per_cpu(pmcmod_cpus, cpu).busy |= pmcmod_plan_resources(&set->plan);
	}
	return 0;
}

static void try_one(struct pmcmod_cpu *cpu, unsigned int number, void *arg)
{
	const struct trial *trial = arg;
	struct pmcmod_nmi_sampler *s = sampler_on(trial->session, number);
	const struct pmcmod_set *set = pmcmod_sampler_set(&s->sampler, number);

	s->error = 0;
	if (cpu->halted || !set)
		return;
	pmcmod_cpu_pause(cpu);
	if (trial->plans[set->pmu].nr_events)
		s->error = pmcmod_nmi_try(s, &trial->plans[set->pmu]);
	if (!s->error)
		s->error = pmcmod_regs_load(&cpu->regs, &set->plan, &set->plan.core);
	else
		cpu->regs.failed_reg = s->regs.failed_reg;
	cpu->failed_reg = cpu->regs.failed_reg;
	pmcmod_regs_unload(&cpu->regs);
	pmcmod_cpu_unpause(cpu);
}

/* A CPU that is offline cannot measure what an interrupt costs, and takes the highest figure. */
static int try_cpus(struct trial *trial, struct pmcmod_refusal *refusal)
{
	const struct pmcmod_session *session = trial->session;
	u64 entry_ns = 0;
	unsigned int cpu;

	pmcmod_smp_call_locked(session->config.cpus, try_one, trial);
	for_each_cpu(cpu, session->config.cpus) {
		const struct pmcmod_nmi_sampler *s = sampler_on(session, cpu);

		if (s->error == -ETIMEDOUT)
			return pmcmod_refuse(
				refusal, PMCMOD_REASON_NOT_EXPOSED,
				"The hypervisor counts but does not deliver the interrupt, which sampling needs. Count instead, or sample on the host.",
				"a counter of CPU %u overflowed, and no interrupt came", cpu);
		if (s->error)
			return pmcmod_smp_refuse_load(cpu, s->error, refusal);
		entry_ns = max(entry_ns, s->entry_ns);
	}
	for_each_cpu(cpu, session->config.cpus) {
		if (!sampler_on(session, cpu)->entry_ns)
			sampler_on(session, cpu)->entry_ns = entry_ns;
	}
	return 0;
}

/* Loads the sampler while the CPU is paused. Later frames keep off what it reserves here. */
static bool nmi_resume(struct pmcmod_sampler *sampler)
{
	struct pmcmod_cpu *cpu = this_cpu_ptr(&pmcmod_cpus);
	const struct pmcmod_set *set = pmcmod_sampler_set(sampler, smp_processor_id());
	struct pmcmod_usage usage;
	u64 resources;

	if (!set)
		return false;
	resources = pmcmod_plan_resources(&set->plan);
	pmcmod_hw.usage(pmcmod_pmu_get(set->pmu), resources, &usage);
	if (usage.enabled || (cpu->regs.reserved & resources) ||
	    pmcmod_nmi_load(pmcmod_nmi_sampler(sampler), set))
		pmcmod_context_flag(sampler->ctx, PMCMOD_COUNT_CLOBBERED);
	else
		cpu->regs.reserved |= resources;
	return false;
}

static void nmi_halt(struct pmcmod_sampler *sampler)
{
	struct pmcmod_nmi_sampler *s = pmcmod_nmi_sampler(sampler);

	if (!s->set)
		return;
	this_cpu_and(pmcmod_cpus.regs.reserved, ~pmcmod_plan_resources(&s->set->plan));
	pmcmod_nmi_unload(s);
}

static int start_locked(struct trial *trial, struct pmcmod_refusal *refusal)
{
	struct pmcmod_session *session = trial->session;
	const struct pmcmod_config *config = &session->config;
	int err;

	pmcmod_demand_add(session);
	err = pmcmod_availability_check(session, pmcmod_config_wants_selftest(config), false,
					refusal);
	for (unsigned int i = 0; i < config->nr_sets && !err; i++)
		err = place_set(trial, &config->sets[i], refusal);
	if (!err)
		err = try_cpus(trial, refusal);
	if (!err)
		err = pmcmod_demand_build(config->cpus, session, NULL, refusal);
	if (err)
		pmcmod_demand_remove(session);
	else
		pmcmod_smp_install_locked(config->cpus, pmcmod_smp_install_one, session);
	return err;
}

static int nmi_start(struct pmcmod_session *session, struct pmcmod_refusal *refusal)
{
	const struct pmc_pmu *pmu = pmcmod_pmu_get(0);
	struct trial *trial;
	int err = pmcmod_nmi_register();

	if (err)
		return err;
	trial = kzalloc_obj(*trial, GFP_KERNEL);
	if (!trial)
		return -ENOMEM;
	trial->session = session;
	err = pmcmod_hw.claim(pmu, session->config.cpus, true, refusal);
	if (!err) {
		cpus_read_lock();
		err = start_locked(trial, refusal);
		cpus_read_unlock();
		if (err)
			pmcmod_hw.release(pmu, session->config.cpus, true);
	}
	kfree(trial);
	return err;
}

/* Flags the session if one of its counters fails the self-test now: the host has taken it. */
static void flag_starved_cpus(struct pmcmod_session *session)
{
	unsigned int cpu;

	if (!pmcmod_hw_host_shares(pmcmod_pmu_get(0)) ||
	    pmcmod_availability_update(session->config.cpus, true))
		return;
	for_each_cpu(cpu, session->config.cpus) {
		const struct pmcmod_set *set =
			pmcmod_config_set_for(&session->config, pmcmod_pmu_of(cpu));

		if (set && (set->plan.counters & per_cpu(pmcmod_cpus, cpu).failed))
			pmcmod_session_flag(session, PMCMOD_COUNT_UNDERCOUNTING);
	}
}

static void nmi_stop(struct pmcmod_session *session)
{
	const struct cpumask *cpus = session->config.cpus;
	unsigned int cpu;

	cpus_read_lock();
	pmcmod_demand_remove(session);
	pmcmod_smp_call_locked(cpus, pmcmod_smp_remove_sampler_one, session);
	flag_starved_cpus(session);
	cpus_read_unlock();
	for_each_cpu(cpu, cpus)
		irq_work_sync(&sampler_on(session, cpu)->start_timer);
	pmcmod_smp_replan(cpus);
	pmcmod_hw.release(pmcmod_pmu_get(0), cpus, true);
}

const struct pmcmod_sampling_ops pmcmod_nmi_sampling = {
	.sampler_size = sizeof(struct pmcmod_nmi_sampler),
	.start = nmi_start,
	.stop = nmi_stop,
	.scope_changed = pmcmod_nmi_scope_changed,
	.halt = nmi_halt,
	.resume = nmi_resume,
	.read = pmcmod_nmi_read,
};
