// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "cgroups.h"
#include "machine.h"
#include "rings.h"
#include "spin.h"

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
	u64 ips[2 + PMCMOD_MAX_STACK];
};

/* The linker marks the ends of each section whose name is an identifier. */
extern const char loop_start[] asm("__start_loop_text"), loop_end[] asm("__stop_loop_text");
extern const char caller_start[] asm("__start_caller_text"), caller_end[] asm("__stop_caller_text");

/* Has the compiler give the function a frame, and keep it to the end. */
#define KEEP_FRAME() asm volatile("" : : "r"(__builtin_frame_address(0)))

static __attribute__((noinline, section("loop_text"))) void inner_loop(u64 instructions)
{
	spin_slowly(instructions);
	KEEP_FRAME();
}

__attribute__((noinline, section("caller_text"))) void sampled_loop(u64 instructions)
{
	inner_loop(instructions);
	KEEP_FRAME();
}

bool rings_are_charged(void)
{
	return running_linux() >= LINUX(5, 11) && has_cgroups() &&
	       write_text("/sys/fs/cgroup/cgroup.subtree_control", "+memory");
}

bool uses_own_handler(u32 flags)
{
	return !ON_POWER && !(flags & PMCMOD_SESSION_SHARED) && !model_is("lnl") &&
	       !model_is("arl");
}

static size_t mapping_size(const struct rings *rings)
{
	return rings->size + getpagesize();
}

struct answer rings_open(struct rings *rings, struct order order)
{
	struct answer made;

	*rings = (struct rings){
		.raw = raw_open(),
		.lease = open("/dev/" PMCMOD_DEVICE_NAME, O_RDWR | O_CLOEXEC),
		.pid = order.pid ?: getpid(),
		.size = order.sampling.ring_size ?: PMCMOD_DEFAULT_RING_SIZE,
		.stacks = order.flags & PMCMOD_SESSION_STACKS,
	};
	if (rings->raw.family < 0 || rings->lease < 0)
		return (struct answer){ .error = ENOENT };
	order.lease = rings->lease;
	made = order_place(&rings->raw, &order);
	rings->id = made.id;
	for (int cpu = 0; cpu < sysconf(_SC_NPROCESSORS_CONF) && !made.error; cpu++) {
		if (order.cpu && cpu != *order.cpu)
			continue;
		rings->headers[cpu] = mmap(NULL, mapping_size(rings), PROT_READ | PROT_WRITE,
					   MAP_SHARED, rings->lease, PMCMOD_RING_OFFSET(cpu));
		if (rings->headers[cpu] == MAP_FAILED)
			err(EXIT_FAILURE, "mapping the ring of CPU %d", cpu);
	}
	return made;
}

static bool is_within(u64 address, const char *start, const char *end)
{
	return address >= (uintptr_t)start && address < (uintptr_t)end;
}

static bool is_kernel_address(u64 address)
{
	return (s64)address < 0 && address < (u64)PERF_CONTEXT_MAX;
}

static void add_to_tally(struct rings *rings, const struct sample *sample)
{
	struct sample_tally *tally = &rings->tally;
	bool from_caller = false;

	tally->samples++;
	tally->of_event[sample->identifier]++;
	tally->periods += sample->period;
	tally->of_pid += sample->pid == (u32)rings->pid;
	tally->in_loop += is_within(sample->ip, loop_start, loop_end);
	tally->in_kernel += sample->header.misc == PERF_RECORD_MISC_KERNEL;
	tally->kernel_addresses += is_kernel_address(sample->ip);
	for (u64 i = 0; i < sample->nr_ips; i++) {
		tally->kernel_addresses += is_kernel_address(sample->ips[i]);
		from_caller |= is_within(sample->ips[i], caller_start, caller_end);
	}
	tally->from_caller += from_caller;
}

static void copy_out(const struct rings *rings, u32 cpu, u64 from, void *to, size_t size)
{
	const char *data = (const char *)rings->headers[cpu] + getpagesize();

	for (size_t i = 0; i < size; i += sizeof(u64))
		memcpy((char *)to + i, data + (from + i) % rings->size, sizeof(u64));
}

static void drain_cpu(struct rings *rings, u32 cpu)
{
	struct pmcmod_ring *header = rings->headers[cpu];
	const u64 head = __atomic_load_n(&header->head, __ATOMIC_ACQUIRE);
	struct sample sample;
	u64 time = 0;

	for (u64 tail = header->tail; tail < head; tail += sample.header.size) {
		sample.nr_ips = 0;
		copy_out(rings, cpu, tail, &sample, sizeof(sample.header));
		copy_out(rings, cpu, tail, &sample, MIN(sample.header.size, sizeof(sample)));
		if (sample.header.type != PERF_RECORD_SAMPLE || sample.cpu != cpu ||
		    sample.identifier >= RINGS_MAX_EVENTS || sample.time < time ||
		    sample.header.size !=
			    PLAIN_SAMPLE_SIZE + (rings->stacks + sample.nr_ips) * sizeof(u64)) {
			rings->tally.malformed++;
			break;
		}
		time = sample.time;
		add_to_tally(rings, &sample);
	}
	__atomic_store_n(&header->tail, head, __ATOMIC_RELEASE);
}

void rings_drain(struct rings *rings)
{
	for (u32 cpu = 0; cpu < RINGS_MAX_CPUS; cpu++) {
		if (rings->headers[cpu])
			drain_cpu(rings, cpu);
	}
}

struct answer rings_stop(struct rings *rings)
{
	session_act(&rings->raw, rings->id, PMCMOD_ACTION_STOP);
	rings_drain(rings);
	return session_counts(&rings->raw, rings->id);
}

void rings_close(struct rings *rings)
{
	for (u32 cpu = 0; cpu < RINGS_MAX_CPUS; cpu++) {
		if (rings->headers[cpu])
			munmap(rings->headers[cpu], mapping_size(rings));
	}
	close(rings->lease);
	nl_socket_free(rings->raw.sock);
}
