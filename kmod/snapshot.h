/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A copy of a session's counts or registers, from one round of interrupts. Each
 * dump has its own, so that a reset or another reader cannot change it halfway.
 */
#ifndef PMCMOD_SNAPSHOT_H
#define PMCMOD_SNAPSHOT_H

#include "session.h"

struct pmcmod_snapshot {
	u32 resets;
	u32 stops;
	struct pmcmod_cpu_snapshot *cpus[]; /* NULL for a CPU outside the session */
};

/* Under the session lock. Returns NULL without memory. */
struct pmcmod_snapshot *pmcmod_snapshot_take(struct pmcmod_session *session, bool regs);
void pmcmod_snapshot_free(struct pmcmod_snapshot *snapshot);

#endif /* PMCMOD_SNAPSHOT_H */
