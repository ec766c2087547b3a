// SPDX-License-Identifier: GPL-2.0
#include <linux/slab.h>

#include "crew.h"
#include "snapshot.h"

static void copy_counts(struct pmcmod_cpu *c, void *arg)
{
	struct pmcmod_snapshot *snapshot = arg;

	pmcmod_cpu_snapshot(c, snapshot->cpus[c->cpu]);
}

static void copy_regs(struct pmcmod_cpu *c, void *arg)
{
	struct pmcmod_snapshot *snapshot = arg;

	pmcmod_cpu_snapshot_regs(c, snapshot->cpus[c->cpu]);
}

struct pmcmod_snapshot *pmcmod_snapshot_take(struct pmcmod_session *session, bool regs)
{
	struct pmcmod_work *work = &session->work;
	struct pmcmod_snapshot *snapshot;
	int cpu;

	lockdep_assert_held(&pmcmod_session_lock);
	snapshot = kvzalloc(struct_size(snapshot, cpus, nr_cpu_ids), PMCMOD_GFP_BULK);
	if (!snapshot)
		return NULL;
	for_each_cpu(cpu, work->cpus) {
		snapshot->cpus[cpu] = kvzalloc(
			struct_size(snapshot->cpus[cpu], sets, work->nr_sets), PMCMOD_GFP_BULK);
		if (!snapshot->cpus[cpu]) {
			pmcmod_snapshot_free(snapshot);
			return NULL;
		}
	}
	snapshot->resets = session->resets;
	snapshot->stops = session->stops;
	pmcmod_crew_call(work, regs ? copy_regs : copy_counts, snapshot);
	return snapshot;
}

void pmcmod_snapshot_free(struct pmcmod_snapshot *snapshot)
{
	for (unsigned int cpu = 0; snapshot && cpu < nr_cpu_ids; cpu++)
		kvfree(snapshot->cpus[cpu]);
	kvfree(snapshot);
}
