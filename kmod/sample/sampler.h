/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A sampling session on one CPU, and the two ways of taking its samples: through
 * our own NMI handler on x86, or through kernel perf counters.
 *
 * An overflow interrupt is not held off by "interrupts off". So its handler touches
 * only its sampler, that sampler's counters and its ring, and takes no lock.
 */
#ifndef PMCMOD_SAMPLE_SAMPLER_H
#define PMCMOD_SAMPLE_SAMPLER_H

#include <linux/ptrace.h>

#include "session.h"

struct pmcmod_snapshot;

/* One event's account. The fields are the attributes of the same names in include/pmcmod.yaml. */
struct pmcmod_sample_counts {
	u64 value;
	u64 samples;
	u64 lost;
	u64 throttled;
	u64 throttles;
	u64 covered;
	u64 pending;
};

/* A sample's words: seven fields, a stack's length, and its addresses after two markers */
#define PMCMOD_SAMPLE_WORDS (7 + 1 + 2 + PMCMOD_MAX_STACK)

/**
 * struct pmcmod_sampler - a sampling session's state on one CPU
 * @ctx: the context that owns it. That is never enabled, but tells what is in scope.
 * @link: in the CPU's list of the samplers of running sessions
 * @ring: where its samples go
 * @ns: the pid namespace of the session's creator
 * @counts: for each event of the set of the CPU's type
 * @words: the sample that is being made
 */
struct pmcmod_sampler {
	struct pmcmod_context *ctx;
	struct list_head link;
	struct pmcmod_ring_buffer *ring;
	struct pid_namespace *ns;
	struct pmcmod_sample_counts counts[PMCMOD_MAX_SET_EVENTS];
	u64 words[PMCMOD_SAMPLE_WORDS];
};

/**
 * struct pmcmod_sampling_ops - one way of taking samples
 * @sampler_size: that of its own structure, which begins with a struct pmcmod_sampler
 *
 * Under the session lock, and not the hotplug lock:
 *
 * @start: all or nothing. It adds the session to the running ones.
 * @stop: afterwards no handler uses the session
 * @refresh: optional; takes in the CPUs that have come online
 * @complete: optional; adds to a snapshot what the CPUs could not
 *
 * For the sampler's CPU, with interrupts off:
 *
 * @scope_changed: optional; the context has come into scope, or has left it
 * @halt: the CPU goes offline, or the machine to sleep
 * @resume: it is back. Returns whether @refresh has work to do.
 * @read: copies the counts, and returns the time for which they were taken
 */
struct pmcmod_sampling_ops {
	size_t sampler_size;
	int (*start)(struct pmcmod_session *session, struct pmcmod_refusal *refusal);
	void (*stop)(struct pmcmod_session *session);
	void (*refresh)(struct pmcmod_session *session);
	void (*complete)(struct pmcmod_session *session, struct pmcmod_snapshot *snapshot);
	void (*scope_changed)(struct pmcmod_sampler *sampler);
	void (*halt)(struct pmcmod_sampler *sampler);
	bool (*resume)(struct pmcmod_sampler *sampler);
	u64 (*read)(struct pmcmod_sampler *sampler, struct pmcmod_sample_counts *counts);
};

extern const struct pmcmod_sampling_ops pmcmod_nmi_sampling, pmcmod_perf_sampling;

/* Gives a draft its rings, and each of its contexts a sampler. Discarding it frees them. */
int pmcmod_samplers_attach(struct pmcmod_session *session, struct pmcmod_lease *lease,
			   struct pmcmod_refusal *refusal);
/* Unregisters the NMI handler. No session is left. */
void pmcmod_nmi_sampling_exit(void);

/* The set that @cpu samples, or NULL. It flags a core type that the session could not know of. */
const struct pmcmod_set *pmcmod_sampler_set(struct pmcmod_sampler *sampler, unsigned int cpu);
/* From an overflow handler: records what @regs were doing, for @period of the set's @event. */
void pmcmod_sampler_write(struct pmcmod_sampler *sampler, const struct pmcmod_set *set,
			  unsigned int event, struct pt_regs *regs, u64 period, u64 now_ns);

#endif /* PMCMOD_SAMPLE_SAMPLER_H */
