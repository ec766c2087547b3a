// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/lines.h"
#include "base/sysfs.h"
#include "base/words.h"
#include "counter.h"

static int refuse_open(bool in_cgroup, struct pmcctl_error *err)
{
	const int code = errno;

	error_format_errno(err, "the kernel's driver does not take it");
	if (code == EMFILE)
		return error_hint(err, "Raise the limit on open files, with 'ulimit -n'.");
	if (code == ENFILE || code == ENOMEM)
		return -1;
	if (code == EACCES || code == EPERM) {
		err->reason = PMCMOD_REASON_PERMISSION;
		return error_hint(err, "Run as root, or lower kernel.perf_event_paranoid.");
	}
	err->reason = code == EBUSY ? PMCMOD_REASON_BUSY : PMCMOD_REASON_UNSUPPORTED;
	if (code == ENOENT && in_cgroup)
		return error_hint(
			err,
			"The cgroup may lack the perf_event controller, as it does while that is mounted as version 1.");
	return error_hint(err, "Many PMUs take no :u or :k, and some count only with -a.");
}

static int open_file(struct driver_counter *counter, const struct driver_part *part, pid_t tid,
		     int cpu, struct pmcctl_error *err)
{
	const struct driver_scope *scope = &counter->scope;
	struct driver_file *files =
		reallocarray(counter->files, counter->nr_files + 1, sizeof(*files));
	const bool in_cgroup = scope->cgroup_fd >= 0;
	struct perf_event_attr attr = part->attr;
	int fd;

	if (!files)
		return error_nomem(err);
	counter->files = files;
	attr.size = sizeof(attr);
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	attr.disabled = 1;
	attr.inherit = tid > 0 && scope->inherit;
	attr.enable_on_exec = scope->on_exec;
	fd = (int)syscall(SYS_perf_event_open, &attr, in_cgroup ? scope->cgroup_fd : tid, cpu, -1,
			  PERF_FLAG_FD_CLOEXEC | (in_cgroup ? PERF_FLAG_PID_CGROUP : 0));
	/* A thread that has ended meanwhile has nothing left to count. */
	if (fd < 0)
		return errno == ESRCH ? 0 : refuse_open(in_cgroup, err);
	files[counter->nr_files++] = (struct driver_file){ fd, counter->blank.nr - 1 };

	if (!scope->filter || !ioctl(fd, PERF_EVENT_IOC_SET_FILTER, scope->filter))
		return 0;
	error_format(err, PMCMOD_REASON_INVALID, "the kernel does not take the filter '%s'",
		     scope->filter);
	return error_hint(err, "The tracepoint's file 'format' in tracefs lists its fields.");
}

static int add_slot(struct reading *blank, unsigned int cpu, size_t part, struct pmcctl_error *err)
{
	struct raw_count *counts = reallocarray(blank->counts, blank->nr + 1, sizeof(*counts));

	if (!counts)
		return error_nomem(err);
	blank->counts = counts;
	counts[blank->nr++] = (struct raw_count){ .cpu = cpu, .event = part };
	return 0;
}

static int open_on_cpu(struct driver_counter *counter, size_t index, unsigned int cpu,
		       struct pmcctl_error *err)
{
	const struct driver_part *part = &counter->event->parts[index];
	const struct driver_scope *scope = &counter->scope;

	if (part->is_uncore && !cpulist_has(&part->cpus, cpu))
		return 0;
	if (add_slot(&counter->blank, cpu, index, err))
		return -1;
	if (counter->event->kind != DRIVER_PERF)
		return 0;
	if (!scope->nr_tids)
		return open_file(counter, part, -1, (int)cpu, err);
	for (size_t i = 0; i < scope->nr_tids; i++) {
		if (open_file(counter, part, scope->tids[i], scope->by_cpu ? (int)cpu : -1, err))
			return -1;
	}
	return 0;
}

static bool is_cpu_time(const struct driver_event *event)
{
	return event->kind == DRIVER_USER_TIME || event->kind == DRIVER_SYSTEM_TIME;
}

/* Adjusts the scope to what the event can distinguish, or refuses it. */
static int adjust_scope(struct driver_counter *counter, struct pmcctl_error *err)
{
	struct driver_scope *scope = &counter->scope;
	const bool is_uncore = counter->event->parts->is_uncore;

	if (is_uncore && scope->cgroup_fd >= 0)
		return error_set(err, PMCMOD_REASON_UNSUPPORTED,
				 "an uncore PMU cannot tell one cgroup's work from another's");
	if (is_uncore) {
		scope->nr_tids = 0;
		scope->on_exec = false;
		scope->all_cpus = false;
	}
	if (is_cpu_time(counter->event) &&
	    (scope->cgroup_fd >= 0 || (scope->nr_tids && (!scope->rusage || scope->by_cpu)))) {
		error_format(err, PMCMOD_REASON_UNSUPPORTED,
			     "the kernel gives this time for CPUs, and for all of a command's run");
		return error_hint(err, "task-clock counts both modes together, in any scope.");
	}
	counter->has_own_clock = !scope->nr_tids && scope->cgroup_fd < 0;
	return 0;
}

int driver_counter_open(struct driver_counter *counter, const struct driver_event *event,
			const struct driver_scope *scope, struct pmcctl_error *err)
{
	unsigned int cpu;

	*counter = (struct driver_counter){ .event = event, .scope = *scope };
	if (adjust_scope(counter, err))
		return -1;
	counter->layout.events = calloc(event->nr_parts, sizeof(*counter->layout.events));
	if (!counter->layout.events)
		return error_nomem(err);
	counter->blank.layout = &counter->layout;
	counter->blank.per_task = !counter->has_own_clock;

	cpulist_for_each(cpu, scope->cpus) {
		for (size_t i = 0; i < event->nr_parts; i++) {
			if (open_on_cpu(counter, i, cpu, err))
				return -1;
		}
		/* A count that belongs to no CPU goes under the first. */
		if (event->kind == DRIVER_DURATION || (counter->scope.nr_tids && !scope->by_cpu))
			break;
	}
	if (counter->blank.nr)
		return 0;
	error_format(err, PMCMOD_REASON_UNSUPPORTED, "its PMU is read on none of these CPUs");
	return error_hint(err, "The PMU's file 'cpumask' in sysfs lists those that it is read on.");
}

void driver_counter_close(struct driver_counter *counter)
{
	for (size_t i = 0; i < counter->nr_files; i++)
		close(counter->files[i].fd);
	free(counter->files);
	layout_free(&counter->layout);
	reading_free(&counter->blank);
	reading_free(&counter->last);
	*counter = (struct driver_counter){};
}

/* @line is like "cpu3 USER NICE SYSTEM ...", in clock ticks. */
static u64 parse_cpu_time(char *line, enum driver_kind kind)
{
	u64 ticks[3];

	for (size_t i = 0; i < ARRAY_SIZE(ticks); i++)
		ticks[i] = strtoull(lines_word(&line), NULL, 10);
	return (kind == DRIVER_USER_TIME ? ticks[0] + ticks[1] : ticks[2]) *
	       (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

/* Adds each CPU's time since boot, times @sign, to @reading. An offline CPU has no line. */
static int add_cpu_times(const struct driver_counter *counter, struct reading *reading, int sign,
			 struct pmcctl_error *err)
{
	struct lines lines;
	char *line;

	if (lines_load(&lines, "/proc/stat", err))
		return -1;
	lines_next(&lines);
	line = lines_next(&lines);
	for (size_t i = 0; i < reading->nr; i++) {
		struct raw_count *raw = &reading->counts[i];
		unsigned long cpu = 0;
		char *times = NULL;

		for (; line && skip_prefix(line, "cpu"); line = lines_next(&lines)) {
			cpu = strtoul(line + strlen("cpu"), &times, 10);
			if (cpu >= raw->cpu)
				break;
		}
		if (times && cpu == raw->cpu)
			raw->count.raw += sign * parse_cpu_time(times, counter->event->kind);
		else
			raw->count.flags |= COUNT_WITHHELD | PMCMOD_COUNT_INTERRUPTED;
	}
	lines_close(&lines);
	return 0;
}

int driver_counter_enable(struct driver_counter *counter, bool on, struct pmcctl_error *err)
{
	const unsigned long request = on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE;

	if (on == counter->enabled)
		return 0;
	if (!on)
		counter->enabled_ns += monotonic_ns() - counter->since_ns;
	for (size_t i = 0; i < counter->nr_files && !counter->scope.on_exec; i++) {
		if (ioctl(counter->files[i].fd, request, 0))
			return error_errno(err, "cannot switch %s", counter->event->label);
	}
	counter->scope.on_exec = false;
	counter->since_ns = monotonic_ns();
	counter->enabled = on;
	if (is_cpu_time(counter->event) && counter->has_own_clock)
		return add_cpu_times(counter, &counter->blank, on ? -1 : 1, err);
	return 0;
}

static int read_file(const struct driver_counter *counter, const struct driver_file *file,
		     u64 enabled_ns, struct count *count, struct pmcctl_error *err)
{
	struct {
		u64 value;
		u64 enabled_ns;
		u64 running_ns;
	} got;

	if (read(file->fd, &got, sizeof(got)) != sizeof(got))
		return error_errno(err, "cannot read %s", counter->event->label);
	/* The kernel switches the event off for good when its CPU goes offline. */
	if (counter->has_own_clock && got.enabled_ns < enabled_ns - enabled_ns / 100)
		count->flags |= PMCMOD_COUNT_INCOMPLETE;
	/* A task's time on other CPUs is no time lost to other events. */
	if (counter->scope.nr_tids && counter->scope.by_cpu)
		got.enabled_ns = got.running_ns;
	count->raw += got.value;
	count->enabled_ns += got.enabled_ns;
	count->running_ns += got.running_ns;
	return 0;
}

static bool has_new_cpu(const struct driver_scope *scope)
{
	struct pmcctl_error ignored;
	struct cpulist online;
	unsigned int cpu;

	if (!scope->all_cpus || (scope->nr_tids && !scope->by_cpu) ||
	    sysfs_online_cpus(&online, &ignored))
		return false;
	cpulist_for_each(cpu, &online) {
		if (!cpulist_has(scope->cpus, cpu))
			return true;
	}
	return false;
}

static int read_time(const struct driver_counter *counter, struct reading *reading, u64 enabled_ns,
		     struct pmcctl_error *err)
{
	const struct rusage *rusage = counter->scope.rusage;
	const enum driver_kind kind = counter->event->kind;

	for (size_t i = 0; i < reading->nr; i++) {
		reading->counts[i].count.enabled_ns = enabled_ns;
		reading->counts[i].count.running_ns = enabled_ns;
	}
	if (kind == DRIVER_DURATION)
		reading->counts->count.raw = enabled_ns;
	else if (!counter->has_own_clock)
		reading->counts->count.raw = timeval_ns(
			kind == DRIVER_USER_TIME ? &rusage->ru_utime : &rusage->ru_stime);
	else if (counter->enabled)
		return add_cpu_times(counter, reading, 1, err);
	return 0;
}

int driver_counter_read(struct driver_counter *counter, struct reading *reading,
			struct pmcctl_error *err)
{
	const u64 enabled_ns =
		counter->enabled_ns + (counter->enabled ? monotonic_ns() - counter->since_ns : 0);
	int ret = reading_since(&counter->blank, &(struct reading){}, reading, err);

	if (ret)
		return -1;
	if (counter->event->kind != DRIVER_PERF)
		ret = read_time(counter, reading, enabled_ns, err);
	for (size_t i = 0; i < counter->nr_files && !ret; i++) {
		const struct driver_file *file = &counter->files[i];

		ret = read_file(counter, file, enabled_ns, &reading->counts[file->slot].count, err);
	}
	if (ret)
		reading_free(reading);
	else if (counter->event->kind != DRIVER_DURATION && has_new_cpu(&counter->scope))
		reading_flag(reading, PMCMOD_COUNT_INCOMPLETE);
	return ret;
}

int driver_counter_read_gain(struct driver_counter *counter, struct reading *gain,
			     struct pmcctl_error *err)
{
	struct reading now;
	int ret;

	if (driver_counter_read(counter, &now, err))
		return -1;
	ret = reading_since(&now, &counter->last, gain, err);
	reading_free(&counter->last);
	counter->last = now;
	return ret;
}
