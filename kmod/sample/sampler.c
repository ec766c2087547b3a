// SPDX-License-Identifier: GPL-2.0
#include <linux/perf_event.h>
#include <linux/pid_namespace.h>
#include <linux/sched/task_stack.h>
#include <linux/slab.h>

#include "context.h"
#include "hw/sample.h"
#include "pmu.h"
#include "ring.h"
#include "sampler.h"

/* PERF_RECORD_SAMPLE, as include/uapi/linux/pmcmod.h describes it */
struct sample {
	struct perf_event_header header;
	u64 identifier;
	u64 ip;
	u32 pid;
	u32 tid;
	u64 time;
	u32 cpu;
	u32 reserved;
	u64 period;
	u64 nr_ips;
	u64 ips[];
};

static const struct pmcmod_sampling_ops *choose_ops(const struct pmcmod_config *config)
{
#ifdef CONFIG_X86_64
	if (pmcmod_config_exclusive(config) && pmcmod_x86_can_keep_perf_out(pmcmod_pmu_get(0)))
		return &pmcmod_nmi_sampling;
#endif
	return &pmcmod_perf_sampling;
}

int pmcmod_samplers_attach(struct pmcmod_session *session, struct pmcmod_lease *lease,
			   struct pmcmod_refusal *refusal)
{
	struct pmcmod_ring_buffer **rings;
	unsigned int cpu;

	rings = pmcmod_rings_alloc(&session->config, &lease->readers, refusal);
	if (IS_ERR(rings))
		return PTR_ERR(rings);
	session->rings = rings;
	session->sampling = choose_ops(&session->config);
	for_each_cpu(cpu, session->config.cpus) {
		struct pmcmod_sampler *sampler = kzalloc_node(session->sampling->sampler_size,
							      PMCMOD_GFP_BULK, cpu_to_node(cpu));

		if (!sampler)
			return -ENOMEM;
		sampler->ctx = session->contexts[cpu];
		sampler->ring = rings[cpu];
		sampler->ns = ns_of_pid(session->creator);
		sampler->ctx->sampler = sampler;
	}
	return 0;
}

const struct pmcmod_set *pmcmod_sampler_set(struct pmcmod_sampler *sampler, unsigned int cpu)
{
	struct pmcmod_session *session = sampler->ctx->session;
	const int pmu = pmcmod_pmu_of(cpu);

	if (pmu >= (int)session->config.nr_known_pmus)
		pmcmod_session_flag(session, PMCMOD_COUNT_INCOMPLETE);
	return pmcmod_config_set_for(&session->config, pmu);
}

/* The interrupted task's user-mode registers, or NULL if it has none. */
static struct pt_regs *user_regs(struct pt_regs *regs)
{
	if (user_mode(regs))
		return regs;
	return current->mm && !(current->flags & PF_KTHREAD) ? task_pt_regs(current) : NULL;
}

static void add_stack(struct sample *sample, struct pt_regs *regs)
{
	struct pt_regs *user = user_regs(regs);
	unsigned int nr = 0, room = PMCMOD_MAX_STACK;

	if (sample->header.misc == PERF_RECORD_MISC_KERNEL) {
		sample->ips[nr++] = PERF_CONTEXT_KERNEL;
		sample->ips[nr++] = sample->ip;
		if (!user_mode(regs))
			nr += pmcmod_hw_kernel_callers(regs, sample->ips + nr, room - 1);
		room -= nr - 1;
	}
	if (user && room) {
		sample->ips[nr++] = PERF_CONTEXT_USER;
		sample->ips[nr++] = sample->header.misc == PERF_RECORD_MISC_USER
					    ? sample->ip
					    : instruction_pointer(user);
		nr += pmcmod_hw_user_callers(user, sample->ips + nr, room - 1);
	}
	sample->nr_ips = nr;
	sample->header.size = struct_size(sample, ips, nr);
}

/*
 * An interrupt comes some instructions late, so an event in user mode can be sampled
 * in the kernel. Its owner may have no right to that address, and is given the place
 * from which the task entered the kernel.
 */
static void set_address(struct sample *sample, struct pt_regs *regs, u32 event_flags)
{
	sample->ip = pmcmod_hw_sample_ip(regs);
	sample->header.misc = PERF_RECORD_MISC_USER;
	if (likely(!pmcmod_hw_is_kernel_address(sample->ip)))
		return;
	if (!(event_flags & PMCMOD_EVENT_NO_KERNEL)) {
		sample->header.misc = PERF_RECORD_MISC_KERNEL;
		return;
	}
	regs = user_regs(regs);
	sample->ip = regs ? instruction_pointer(regs) : 0;
	if (pmcmod_hw_is_kernel_address(sample->ip))
		sample->ip = 0;
}

void pmcmod_sampler_write(struct pmcmod_sampler *sampler, const struct pmcmod_set *set,
			  unsigned int event, struct pt_regs *regs, u64 period, u64 now_ns)
{
	struct pmcmod_sample_counts *counts = &sampler->counts[event];
	struct sample *sample = (struct sample *)sampler->words;

	BUILD_BUG_ON(sizeof(*sample) + (2 + PMCMOD_MAX_STACK) * sizeof(u64) >
		     sizeof(sampler->words));
	sample->header.type = PERF_RECORD_SAMPLE;
	sample->header.size = offsetof(struct sample, nr_ips);
	sample->identifier = set->tags[event];
	set_address(sample, regs, set->events[event].flags);
	if (likely(sampler->ns == &init_pid_ns)) {
		sample->pid = task_tgid_nr(current);
		sample->tid = task_pid_nr(current);
	} else {
		sample->pid = task_tgid_nr_ns(current, sampler->ns);
		sample->tid = task_pid_nr_ns(current, sampler->ns);
	}
	sample->time = now_ns;
	sample->cpu = smp_processor_id();
	sample->period = period;
	if (sampler->ctx->session->config.flags & PMCMOD_SESSION_STACKS)
		add_stack(sample, regs);

	if (pmcmod_ring_write(sampler->ring, sampler->words, sample->header.size / sizeof(u64))) {
		counts->samples++;
		counts->covered += period;
	} else {
		counts->lost++;
	}
}
