// SPDX-License-Identifier: GPL-2.0
#include <sys/syscall.h>
#include <unistd.h>

#include "capacity.h"
#include "request.h"
#include "target/fields.h"

/*
 * Starts a brief session to learn which counters are unusable. The module tests all of them
 * whenever a session starts, and reports those that it avoids.
 */
static u64 find_unusable(struct client *client, int lease)
{
	const pid_t self = (pid_t)syscall(SYS_gettid);
	struct event event = {
		.hw = { .code = X86_INSTRUCTIONS_CODE, .flags = PMCMOD_EVENT_NO_KERNEL },
		.input = "instructions",
		.label = "instructions",
	};
	const struct session_request request = {
		.list = &(struct event_list){ .events = &event, .nr = 1 },
		.scope = PMCMOD_SCOPE_THREAD,
		.flags = PMCMOD_SESSION_SHARED,
		.pids = &self,
		.nr_pids = 1,
		.lease = &lease,
	};
	const struct packing packing = { .sets = &(struct event_set){ .nr = 1 }, .nr = 1 };
	struct pmcctl_error ignored;
	struct session session;

	if (request_send(client, &request, &packing, true, &session, &ignored))
		return 0;
	session_delete(client, session.id, &ignored);
	return session.avoided & ~session.perf_counters;
}

/*
 * Errors are ignored here. Their cause will refuse the caller's own session too, and is
 * reported then.
 */
void capacity_trim_target(struct client *client)
{
	struct pmc_pmu *pmu = &client->target.pmus[0].hw;
	struct pmcctl_error ignored;
	int lease;

	if (client->target.nr_pmus != 1 || pmu->vendor == PMCMOD_VENDOR_POWER ||
	    pmu->env == PMCMOD_ENV_METAL)
		return;
	lease = client_open_lease(&ignored);
	if (lease < 0)
		return;
	pmu->counters &= ~find_unusable(client, lease);
	close(lease);
}
