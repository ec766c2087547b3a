// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "../memory.h"
#include "base/clock.h"
#include "base/sysfs.h"
#include "proc.h"
#include "ring.h"
#include "tracker.h"

#define LARGEST_RECORD (sizeof(struct record_mmap2) + PATH_MAX + sizeof(struct record_id))
/* How often to look for CPUs that have come online */
#define CHECK_NS NSEC_PER_SEC
/* A thread may be born while the others are being opened, so they are listed so many times. */
#define LISTINGS 2

struct tracker_cpu {
	unsigned int number;
	int fd; /* the owner of @ring, or -1 */
	struct ring ring;
	/*
	 * The ring may have overflowed. The kernel reports that only with its next record,
	 * which has not come yet.
	 */
	bool was_full;
};

static int open_event(const struct tracker *tracker, pid_t tid, unsigned int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = WRITER_SAMPLE_TYPE,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.inherit = tracker->follows_tasks,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.mmap = 1,
		.mmap2 = 1,
		.comm = 1,
		.comm_exec = 1,
		.task = 1,
		.sample_id_all = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	return (int)syscall(SYS_perf_event_open, &attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

/* Sends the records of event @fd to @cpu's ring, which the first one makes. -1 with errno. */
static int connect_event(struct tracker *tracker, struct tracker_cpu *cpu, int fd)
{
	/* The wait is edge-triggered, or an event whose task has ended would be ready for ever. */
	struct epoll_event wanted = { .events = EPOLLIN | EPOLLET };
	struct perf_event_mmap_page *page;

	if (epoll_ctl(tracker->epoll, EPOLL_CTL_ADD, fd, &wanted))
		return -1;
	if (cpu->fd >= 0)
		return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->fd);
	if (ring_map(&cpu->ring, fd, 0, tracker->ring_size))
		return -1;
	page = cpu->ring.header;
	cpu->ring.head = (const u64 *)&page->data_head;
	cpu->ring.tail = (u64 *)&page->data_tail;
	cpu->fd = fd;
	return 0;
}

static int refuse(const char *step, struct pmcctl_error *err)
{
	const int code = errno;

	error_format_errno(err, "cannot %s the perf event that tracks mappings", step);
	if (code == EMFILE)
		return error_hint(
			err,
			"It takes a file for each thread on each CPU. Raise 'ulimit -Hn', or sample with -a or -G.");
	if (!strcmp(step, "map"))
		return error_hint(err, "Raise 'ulimit -l', or ask for smaller rings with -m.");
	if (code == EACCES || code == EPERM)
		return error_hint(
			err,
			"Run as root, or set the sysctl kernel.perf_event_paranoid to 2 or less. A container must allow perf_event_open(2).");
	return -1;
}

static int track_thread(struct tracker *tracker, pid_t tid, struct pmcctl_error *err)
{
	for (size_t i = 0; i < tracker->nr_cpus; i++) {
		const int fd = open_event(tracker, tid, tracker->cpus[i].number);

		if (fd < 0)
			return errno == ESRCH ? 0 : refuse("open", err);
		*array_push(tracker->fds, tracker->nr_fds) = fd;
		if (connect_event(tracker, &tracker->cpus[i], fd))
			return refuse("map", err);
	}
	return 0;
}

/* Any thread can map the code that another runs, so all of a process's are tracked. */
static int track_threads(struct tracker *tracker, pid_t pid, struct dict *tracked,
			 struct pmcctl_error *err)
{
	size_t nr;
	pid_t *tids = proc_threads(pid, &nr);
	int ret = 0;

	for (size_t i = 0; i < nr && !ret; i++) {
		bool *is_tracked = dict_get(tracked, &tids[i], sizeof(tids[i]), sizeof(bool));

		if (!*is_tracked)
			ret = track_thread(tracker, tids[i], err);
		*is_tracked = true;
	}
	free(tids);
	return ret;
}

static int track_processes(struct tracker *tracker, const pid_t *tids, size_t nr,
			   struct pmcctl_error *err)
{
	struct dict tracked = {};
	int ret = 0;

	for (size_t i = 0; i < nr && !ret; i++) {
		if (dict_find(&tracked, &tids[i], sizeof(tids[i])))
			continue;
		for (int listing = 0; listing < LISTINGS && !ret; listing++)
			ret = track_threads(tracker, tids[i], &tracked, err);
		mappings_add_process(tracker->mappings, tids[i]);
	}
	dict_free(&tracked);
	return ret;
}

/* A CPU that is offline is left without an event. */
static int track_cpu(struct tracker *tracker, struct tracker_cpu *cpu, struct pmcctl_error *err)
{
	const int fd = open_event(tracker, -1, cpu->number);

	if (fd < 0)
		return errno == ENODEV ? 0 : refuse("open", err);
	if (!connect_event(tracker, cpu, fd))
		return 0;
	refuse("map", err);
	close(fd);
	return -1;
}

static int prepare(struct tracker *tracker, bool follows_tasks, struct pmcctl_error *err)
{
	struct cpulist present = {};
	unsigned int cpu;

	tracker->follows_tasks = follows_tasks;
	tracker->copy = memory_zeroed(1, tracker->ring_size);
	if (sysfs_cpus("present", &present, err))
		return -1;
	cpulist_for_each(cpu, &present)
		*array_push(tracker->cpus, tracker->nr_cpus) =
			(struct tracker_cpu){ .number = cpu, .fd = -1 };
	return 0;
}

/* The events come before the look at /proc, so that nothing falls between the two. */
int tracker_open(struct tracker *tracker, const pid_t *tids, size_t nr, struct pmcctl_error *err)
{
	if (prepare(tracker, nr, err))
		return -1;
	if (nr)
		return track_processes(tracker, tids, nr, err);
	for (size_t i = 0; i < tracker->nr_cpus; i++) {
		if (track_cpu(tracker, &tracker->cpus[i], err))
			return -1;
	}
	tracker->checked_ns = monotonic_ns();
	mappings_add_all_processes(tracker->mappings);
	return 0;
}

int tracker_open_command(struct tracker *tracker, pid_t pid, struct pmcctl_error *err)
{
	mappings_add_name(tracker->mappings, pid, pid);
	return prepare(tracker, true, err) ?: track_thread(tracker, pid, err);
}

static void close_cpu(const struct tracker *tracker, struct tracker_cpu *cpu)
{
	ring_unmap(&cpu->ring);
	if (cpu->fd >= 0 && !tracker->follows_tasks)
		close(cpu->fd);
	cpu->fd = -1;
}

void tracker_close(struct tracker *tracker)
{
	for (size_t i = 0; i < tracker->nr_cpus; i++)
		close_cpu(tracker, &tracker->cpus[i]);
	for (size_t i = 0; i < tracker->nr_fds; i++)
		close(tracker->fds[i]);
	free(tracker->cpus);
	free(tracker->fds);
	free(tracker->copy);
}

/*
 * Passes @record on to the file. The file does not list the tracker's dummy event, so the
 * record is given the id of the first sampled event.
 */
static void forward_record(struct tracker *tracker, struct tracker_cpu *cpu,
			   struct perf_event_header *record)
{
	struct record_id *id = (struct record_id *)((char *)record + record->size) - 1;

	id->id = WRITER_FIRST_ID;
	if (record->type == PERF_RECORD_LOST) {
		tracker->lost += ((const struct record_lost *)record)->lost;
		cpu->was_full = false;
	} else if (record->type == PERF_RECORD_MMAP2) {
		const struct record_mmap2 *mmap = (const void *)record;

		mappings_add(tracker->mappings, mmap, (const char *)(mmap + 1), id);
	} else if (record->type != PERF_RECORD_EXIT) {
		/*
		 * Exits are dropped, because samples can follow one, and perf would by then
		 * have forgotten the task's name.
		 */
		writer_add(tracker->mappings->writer, record, record->size, NULL, NULL);
	}
}

static void drain_cpu(struct tracker *tracker, struct tracker_cpu *cpu)
{
	char *const copy = tracker->copy;
	struct iovec parts[2];
	size_t size;

	if (cpu->fd < 0)
		return;
	size = ring_peek(&cpu->ring, parts);
	memcpy(copy, parts[0].iov_base, parts[0].iov_len);
	memcpy(copy + parts[0].iov_len, parts[1].iov_base, parts[1].iov_len);
	ring_consume(&cpu->ring, size);
	for (size_t at = 0; at < size;) {
		struct perf_event_header *record = (void *)(copy + at);

		forward_record(tracker, cpu, record);
		at += record->size;
	}
	if (size)
		cpu->was_full = size + LARGEST_RECORD > cpu->ring.size;
}

/*
 * Whether @cpu's event still works. perf drops a CPU's events when it goes offline, and the
 * only sign of that is that their enabled time stops growing.
 */
static bool is_alive(const struct tracker_cpu *cpu)
{
	u64 before[2], after[2];

	if (cpu->fd < 0 || read(cpu->fd, before, sizeof(before)) < 0)
		return false;
	/* The clock may be coarse, so the time gets a few chances to advance. */
	for (int i = 0; i < 3 && read(cpu->fd, after, sizeof(after)) > 0; i++) {
		if (after[1] != before[1])
			return true;
		usleep(5000);
	}
	return false;
}

static void track_new_cpus(struct tracker *tracker)
{
	struct pmcctl_error ignored;
	struct cpulist online = {};

	tracker->checked_ns = monotonic_ns();
	if (sysfs_online_cpus(&online, &ignored))
		return;
	for (size_t i = 0; i < tracker->nr_cpus; i++) {
		struct tracker_cpu *cpu = &tracker->cpus[i];

		if (!cpulist_has(&online, cpu->number) || is_alive(cpu))
			continue;
		drain_cpu(tracker, cpu);
		close_cpu(tracker, cpu);
		track_cpu(tracker, cpu, &ignored);
		tracker->gaps++;
	}
}

void tracker_drain(struct tracker *tracker)
{
	for (size_t i = 0; i < tracker->nr_cpus; i++)
		drain_cpu(tracker, &tracker->cpus[i]);
	if (!tracker->follows_tasks && monotonic_ns() - tracker->checked_ns >= CHECK_NS)
		track_new_cpus(tracker);
}

void tracker_finish(struct tracker *tracker)
{
	tracker->checked_ns = 0;
	tracker_drain(tracker);
	for (size_t i = 0; i < tracker->nr_cpus; i++)
		tracker->lost += tracker->cpus[i].was_full;
}
