// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "../memory.h"
#include "base/clock.h"
#include "base/sysfs.h"
#include "ring.h"
#include "sampler.h"

struct sampler_cpu {
	unsigned int number;
	struct ring ring;
	u64 lost; /* as far as the file has been told */
};

/* Without -C, every possible CPU gets a ring, since the session samples those that come online. */
static int map_rings(struct sampler *sampler, const struct session_request *request,
		     struct pmcctl_error *err)
{
	struct cpulist possible;
	unsigned int number;

	if (sysfs_cpus("possible", &possible, err))
		return -1;
	cpulist_for_each(number, request->cpus ?: &possible) {
		struct sampler_cpu *cpu = array_push(sampler->cpus, sampler->nr_cpus);
		struct pmcmod_ring *header;

		*cpu = (struct sampler_cpu){ .number = number };
		if (ring_map(&cpu->ring, sampler->handle.lease, PMCMOD_RING_OFFSET(number),
			     request->ring_size))
			return error_errno(err, "cannot map the ring of CPU %u", number);
		header = cpu->ring.header;
		cpu->ring.head = (const u64 *)&header->head;
		cpu->ring.tail = (u64 *)&header->tail;
	}
	return 0;
}

/* Whether perf or the NMI watchdog is what the module refused for, rather than a session */
static bool perf_is_in_the_way(const struct client *client, const struct pmcctl_error *err)
{
	return err->reason == PMCMOD_REASON_BUSY && !client->refusal.session;
}

/*
 * Tries an exclusive session first, in which the module's own interrupt handler takes the
 * samples more cheaply. If perf is in the way, it falls back to a shared one, unless the user
 * chose either kind.
 */
static int open_session(struct session_handle *handle, struct cli *cli, struct client *client,
			struct session_request *request, const struct record_options *options)
{
	if (!handle_open(handle, client, request, false, &cli->notes, &cli->err))
		return 0;
	if (options->exclusive || options->shared || !perf_is_in_the_way(client, &cli->err))
		return -1;
	request->flags |= PMCMOD_SESSION_SHARED;
	if (handle_open(handle, client, request, false, &cli->notes, &cli->err))
		return -1;
	notes_add(
		&cli->notes,
		"perf or the NMI watchdog is using the counters, so the samples come through the kernel's perf driver, at a higher cost");
	return 0;
}

int sampler_open(struct sampler *sampler, struct cli *cli, struct client *client,
		 const struct record_options *options, const struct event_list *events,
		 pid_t command)
{
	struct session_request request = {
		.list = events,
		.mode = PACK_ONE_SET,
		.flags = (options->stacks ? PMCMOD_SESSION_STACKS : 0) |
			 (options->shared ? PMCMOD_SESSION_SHARED : 0) |
			 (options->delay_ms ? PMCMOD_SESSION_STOPPED : 0),
		.cgroup = options->cgroup,
		.ring_size = options->ring_size,
		.keep_watchdog = options->keep_watchdog,
	};

	scope_apply(&options->scope, &command, &request);
	if (open_session(&sampler->handle, cli, client, &request, options))
		return -1;
	return map_rings(sampler, &request, &cli->err);
}

void sampler_close(struct sampler *sampler)
{
	for (size_t i = 0; i < sampler->nr_cpus; i++)
		ring_unmap(&sampler->cpus[i].ring);
	free(sampler->cpus);
	handle_close(&sampler->handle);
	*sampler = (struct sampler){};
}

/*
 * Writes a record for the samples that @cpu's ring has newly lost. The ring does not say which
 * event they were of, so they go to the first. The totals have the exact figures, but a
 * recording that is killed has no totals.
 */
static void write_losses(struct sampler_cpu *cpu, struct writer *writer)
{
	const struct pmcmod_ring *header = cpu->ring.header;
	const struct record_lost record = {
		.header.type = PERF_RECORD_LOST,
		.id = WRITER_FIRST_ID,
		.lost = __atomic_load_n(&header->lost, __ATOMIC_RELAXED) - cpu->lost,
	};

	if (!record.lost)
		return;
	cpu->lost += record.lost;
	writer_add(
		writer, &record, sizeof(record), NULL,
		&(struct record_id){ .time = monotonic_ns(), .cpu = cpu->number, .id = record.id });
}

void sampler_drain(struct sampler *sampler, struct writer *writer)
{
	for (struct sampler_cpu *cpu = sampler->cpus; cpu < sampler->cpus + sampler->nr_cpus;
	     cpu++) {
		struct iovec parts[2];
		const size_t size = ring_peek(&cpu->ring, parts);

		writer_append(writer, parts, ARRAY_SIZE(parts));
		ring_consume(&cpu->ring, size);
		write_losses(cpu, writer);
	}
}

static void add_to_totals(struct sample_totals *totals, const struct raw_count *raw)
{
	totals->count += raw->count.raw;
	totals->samples += raw->sampling.samples;
	totals->lost += raw->sampling.lost;
	totals->throttled += raw->sampling.throttled;
	totals->throttles += raw->sampling.throttles;
	totals->covered += raw->sampling.covered;
	totals->pending += raw->sampling.pending;
	totals->flags |= raw->count.flags;
	totals->nr_cpus += raw->count.raw || raw->sampling.samples;
}

int sampler_read_totals(struct sampler *sampler, struct writer *writer, struct cli *cli)
{
	struct reading reading;

	if (handle_read(&sampler->handle, &reading, &cli->notes, &cli->err))
		return -1;
	for (size_t i = 0; i < reading.nr; i++)
		add_to_totals(&writer->events[reading.counts[i].row].totals, &reading.counts[i]);
	reading_free(&reading);
	return 0;
}
