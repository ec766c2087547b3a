// SPDX-License-Identifier: GPL-2.0
/*
 * Counts a workload in an ordinary leased session, so that the module's checks
 * guard each access and the lease restores the registers even if we are killed.
 */
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/lines.h"
#include "client/reading.h"
#include "internal.h"

/* Interrupts and other tasks only ever add to a count, and seldom disturb all three runs. */
#define RUNS 3

/* Finds the CPUs of the probe's core. A session that sets MMCRC must cover all of them. */
static int find_core(struct probe *probe)
{
	struct lines lines;
	char path[80];
	int ret;

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%u/topology/thread_siblings_list",
		 probe->cpu);
	if (lines_open(&lines, path, probe->err))
		return -1;
	ret = cpulist_parse(&probe->core, lines_next(&lines) ?: "", probe->err);
	lines_close(&lines);
	return ret;
}

static bool pin_to(struct probe *probe, unsigned int cpu)
{
	cpu_set_t set[CPULIST_MAX / CPU_SETSIZE] = {};

	CPU_SET_S(cpu, sizeof(set), set);
	probe->cpu = cpu;
	return !sched_setaffinity(0, sizeof(set), set);
}

int trial_pin_thread(struct probe *probe)
{
	const struct cpulist *cpus = &probe->client->cpus[probe->index];
	const unsigned int here = sched_getcpu();
	unsigned int cpu;

	if (cpulist_has(cpus, here) && pin_to(probe, here))
		return find_core(probe);
	cpulist_for_each(cpu, cpus) {
		if (pin_to(probe, cpu))
			return find_core(probe);
	}
	error_format(probe->err, PMCMOD_REASON_PERMISSION, "this process may run on no CPU of %s",
		     probe->pmu->name);
	return error_hint(probe->err, "Bring one online, or probe from outside this cpuset.");
}

bool trial_was_refused(const struct probe *probe)
{
	switch (probe->err->reason) {
	case PMCMOD_REASON_INVALID:
	case PMCMOD_REASON_HYPERVISOR_ONLY:
	case PMCMOD_REASON_NOT_EXPOSED:
	case PMCMOD_REASON_UNSUPPORTED:
		return true;
	default:
		/* Firmware can hold a counter for good. */
		return probe->err->reason == PMCMOD_REASON_BUSY && probe->client->refusal.avoided;
	}
}

static struct event make_event(const struct pmc_event *hw, unsigned int pmu, unsigned int tag)
{
	char *label = "the trial";

	return (struct event){ .hw = *hw, .input = label, .label = label, .pmu = pmu, .tag = tag };
}

/* Starts a leased session for @events. Returns the lease, or -1. */
static int begin(struct probe *probe, struct session_request request, struct event *events,
		 unsigned int nr, struct session *session)
{
	const struct event_list list = {
		.target = &probe->client->target,
		.events = events,
		.nr = nr,
		.nr_tags = nr ? events[nr - 1].tag + 1 : 0,
	};
	const int lease = client_open_lease(probe->err);

	if (lease < 0)
		return -1;
	request.list = &list;
	request.lease = &lease;
	request.flags |= PMCMOD_SESSION_NO_TRIAL;
	request.keep_watchdog = probe->keep_watchdog;
	probe->client->refusal = (struct client_refusal){};
	if (!session_create(probe->client, &request, session, NULL, probe->err))
		return lease;
	close(lease);
	return -1;
}

static int take_counts(struct probe *probe, const struct session *session,
		       const struct layout *layout, u64 *counts)
{
	struct reading reading;
	u32 flags = 0;

	if (reading_take(probe->client, session, layout, &reading, probe->err))
		return -1;
	for (size_t i = 0; i < reading.nr; i++) {
		const struct raw_count *raw = &reading.counts[i];

		flags |= raw->count.flags;
		if (raw->cpu == probe->cpu)
			counts[layout->events[raw->event].row] = raw->count.raw;
	}
	reading_free(&reading);
	if (!(flags & (PMCMOD_COUNT_CLOBBERED | PMCMOD_COUNT_INTERRUPTED)))
		return 0;
	error_format(probe->err, PMCMOD_REASON_BUSY,
		     "something else disturbed the counters of CPU %u", probe->cpu);
	return error_hint(probe->err,
			  "Stop perf and other tools that use the PMU, and probe again.");
}

static int measure(struct probe *probe, const struct session *session, const struct layout *layout,
		   workload_fn *workload, struct range *ranges)
{
	u64 counts[RUNS + 1][PMCMOD_MAX_SET_EVENTS] = {};

	for (unsigned int run = 0; run <= RUNS; run++) {
		if (run)
			workload();
		if (take_counts(probe, session, layout, counts[run]))
			return -1;
	}
	for (unsigned int row = 0; row < layout->nr_rows; row++) {
		struct range range = { .least = UINT64_MAX };

		for (unsigned int run = 0; run < RUNS; run++) {
			const u64 count = counts[run + 1][row] - counts[run][row];

			range.least = count < range.least ? count : range.least;
			range.most = count > range.most ? count : range.most;
		}
		ranges[row] = range;
	}
	return 0;
}

int trial_run(struct probe *probe, const struct pmc_event *events, unsigned int nr,
	      workload_fn *workload, struct range *ranges)
{
	struct event members[PMCMOD_MAX_SET_EVENTS];
	struct session session;
	struct layout layout;
	int lease, ret;

	for (unsigned int i = 0; i < nr; i++)
		members[i] = make_event(&events[i], probe->index, i);
	lease = begin(probe, (struct session_request){ .cpus = &probe->core }, members, nr,
		      &session);
	if (lease < 0)
		return -1;
	ret = layout_get(probe->client, session.id, &layout, probe->err);
	if (!ret)
		ret = measure(probe, &session, &layout, workload, ranges);
	layout_free(&layout);
	close(lease);
	return ret;
}

int trial_sample(struct probe *probe, const struct pmc_event *event, u64 *interrupts)
{
	const struct session_request request = { .cpus = &probe->core,
						 .ring_size = sysconf(_SC_PAGESIZE) };
	struct event member = make_event(event, probe->index, 0);
	struct reading reading = {};
	struct session session;
	struct layout layout;
	int lease, ret;

	member.period = LOOP_INSTRUCTIONS;
	lease = begin(probe, request, &member, 1, &session);
	if (lease < 0)
		return -1;
	for (unsigned int run = 0; run < RUNS; run++)
		workload_user();
	ret = layout_get(probe->client, session.id, &layout, probe->err)
		      ?: reading_take(probe->client, &session, &layout, &reading, probe->err);
	*interrupts = 0;
	for (size_t i = 0; i < reading.nr; i++)
		*interrupts += reading.counts[i].sampling.samples + reading.counts[i].sampling.lost;
	reading_free(&reading);
	layout_free(&layout);
	close(lease);
	return ret;
}

/* The module has looked at the CPU's own permission bit before it offers direct reads. */
int trial_user_read(struct probe *probe, bool *allowed)
{
	const struct session_request request = {
		.scope = PMCMOD_SCOPE_SELF,
		.flags = PMCMOD_SESSION_USER_READ,
	};
	const struct target *target = &probe->client->target;
	struct event members[PMCMOD_MAX_PMUS];
	struct pmcmod_record *record;
	struct session session;
	struct pmc_event event;
	int lease;

	pmc_instructions_on(&probe->pmu->hw, __ffs64(probe->pmu->hw.counters), &event);
	event.counters = 0;
	for (unsigned int i = 0; i < target->nr_pmus; i++)
		members[i] = make_event(&event, i, 0);
	lease = begin(probe, request, members, target->nr_pmus, &session);
	if (lease < 0)
		return -1;

	record = mmap(NULL, sizeof(*record), PROT_READ, MAP_SHARED, lease, 0);
	if (record == MAP_FAILED) {
		error_format_errno(probe->err, "cannot map the lease");
	} else {
		*allowed = record->nr_direct;
		munmap(record, sizeof(*record));
	}
	close(lease);
	return record == MAP_FAILED ? -1 : 0;
}
