/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of a session's counts or registers, from one round of interrupts. Each
 * dump has its own, so that a reset or another reader cannot change it halfway.
 */
#ifndef PMCMOD_SNAPSHOT_H
#define PMCMOD_SNAPSHOT_H

#include "sample/sampler.h"
#include "thread.h"

/**
 * struct pmcmod_cpu_snapshot - one CPU's part of a snapshot
 * @seen: the CPU has been online during the session
 * @flags: enum pmcmod_count_flag, for all its counts
 * @breaks: as in its context
 * @enabled_ns: likewise
 * @sampled_ns: in a sampling session, the time for which its counters ran
 * @samples: likewise, the account of each event
 * @nr_regs: the length of @regs, in a snapshot of the registers
 * @regs: what those of the session's current set hold, whoever wrote them
 * @totals: those of each set, at the set's totals_offset, in a snapshot of the counts
 */
struct pmcmod_cpu_snapshot {
	bool seen;
	u32 flags;
	u32 breaks;
	u64 enabled_ns;
	u64 sampled_ns;
	struct pmcmod_sample_counts samples[PMCMOD_MAX_SET_EVENTS];
	unsigned int nr_regs;
	struct pmc_reg regs[PMC_MAX_REGS + 1];
	u8 totals[] __aligned(sizeof(u64));
};

/**
 * struct pmcmod_snapshot - what a dump shows
 * @running: whether the session was running
 * @resets: how often a client had reset it
 * @stops: how often a client had stopped it
 * @nr_threads: the length of @threads, in a snapshot of the threads
 * @threads: copies of their rows, each of pmcmod_thread_size()
 * @cpus: by number; NULL for a CPU outside the session
 */
struct pmcmod_snapshot {
	bool running;
	u32 resets;
	u32 stops;
	u32 nr_threads;
	void *threads;
	struct pmcmod_cpu_snapshot *cpus[];
};

/*
 * Takes a snapshot for the counts-get, threads-get or regs-get @command, under the session
 * lock. @snapshot is @room zeroed bytes. Returns 0, or if @room is too little, does nothing
 * and returns the size needed.
 */
size_t pmcmod_snapshot_take(struct pmcmod_snapshot *snapshot, size_t room,
			    struct pmcmod_session *session, enum pmcmod_cmd command);

static inline struct pmcmod_thread *pmcmod_snapshot_thread(const struct pmcmod_snapshot *snapshot,
							   const struct pmcmod_config *config,
							   u32 index)
{
	return snapshot->threads + index * pmcmod_thread_size(config);
}

#endif /* PMCMOD_SNAPSHOT_H */
