// SPDX-License-Identifier: GPL-2.0
/* Reading: a thread its own counts, and a process those of every CPU. */
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "overhead.h"

#define CPU_READS 50
#define MAX_CPUS  1024

static void read_region(void)
{
	struct pmcctl_region *region = open_region();
	uint64_t values[NR_EVENTS];
	uint32_t status = 0;

	if (!pmcctl_region_is_direct(region))
		errx(1, "user mode may not read the counters");
	METER_READS(values, status |= pmcctl_region_read(region, values));
	if (status)
		errx(1, "the counts are %s", pmcctl_status_name(status));
	pmcctl_region_close(region);
}

static void read_perf(void)
{
	uint64_t group[1 + NR_EVENTS];
	int fds[NR_EVENTS];

	open_perf_group(0, -1, fds);
	METER_READS(group + 1, read_perf_group(fds[0], group));
}

#ifdef __x86_64__
/* The least that perf_event_open(2) asks of a reader, without the times for multiplexing */
static inline uint64_t read_page(const volatile struct perf_event_mmap_page *page)
{
	uint32_t seq, index;
	uint64_t count;

	do {
		seq = page->lock;
		index = page->index;
		count = page->offset;
		if (page->cap_user_rdpmc && index) {
			const int shift = 64 - page->pmc_width;
			uint64_t low, high;

			asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "cc");
			count += (int64_t)((low | high << 32) << shift) >> shift;
		}
	} while (page->lock != seq);
	return count;
}

static void read_pages(void)
{
	const struct perf_event_mmap_page *pages[NR_EVENTS];
	uint64_t values[NR_EVENTS];
	int fds[NR_EVENTS];

	open_perf_group(0, -1, fds);
	for (int i = 0; i < NR_EVENTS; i++) {
		pages[i] = mmap(NULL, getpagesize(), PROT_READ, MAP_SHARED, fds[i], 0);
		if (pages[i] == MAP_FAILED || !pages[i]->index)
			errx(1, "perf's page does not allow rdpmc");
	}
	METER_READS(values, (values[0] = read_page(pages[0]), values[1] = read_page(pages[1]),
			     values[2] = read_page(pages[2]), values[3] = read_page(pages[3])));
}
#endif

/* Prints a read's cost by the meter, and in instructions by the tool's own count. */
void bench_read(char **args)
{
	meter_init();
	if (!strcmp(args[0], "region"))
		read_region();
	else if (!strcmp(args[0], "perf"))
		read_perf();
#ifdef __x86_64__
	else if (!strcmp(args[0], "perf-page"))
		read_pages();
#endif
	else
		errx(2, "no such way to read: %s", args[0]);
}

/* Counts this thread's calls of @name through a tracepoint, which leaves the PMU alone. */
static int watch_syscall(const char *name)
{
	struct perf_event_attr attr = { .size = sizeof(attr), .type = PERF_TYPE_TRACEPOINT };
	char path[128];
	unsigned int id;
	FILE *file;

	snprintf(path, sizeof(path), "/sys/kernel/tracing/events/syscalls/sys_enter_%s/id", name);
	file = fopen(path, "r");
	if (!file || fscanf(file, "%u", &id) != 1)
		err(1, "%s", path);
	fclose(file);
	attr.config = id;
	return open_perf(&attr, 0, -1, -1);
}

static uint64_t read_count(int fd)
{
	uint64_t count;

	if (read(fd, &count, sizeof(count)) != sizeof(count))
		err(1, "cannot count the requests");
	return count;
}

/* The function calls that all CPUs have been interrupted for; x86 lists them. */
static uint64_t cross_calls(void)
{
	FILE *file = fopen("/proc/interrupts", "r");
	unsigned long long sum = 0, one;
	char word[64];

	if (!file)
		err(1, "/proc/interrupts");
	while (fscanf(file, "%63s", word) == 1 && strcmp(word, "CAL:") != 0)
		continue;
	while (fscanf(file, "%llu", &one) == 1)
		sum += one;
	fclose(file);
	return sum;
}

struct all_cpus {
	struct pmcctl_session *session; /* NULL for perf */
	int groups[MAX_CPUS][NR_EVENTS];
	int nr;
};

static void read_all(const struct all_cpus *cpus)
{
	uint64_t group[1 + NR_EVENTS];
	struct pmcctl_reading *reading;

	if (!cpus->session) {
		for (int cpu = 0; cpu < cpus->nr; cpu++)
			read_perf_group(cpus->groups[cpu][0], group);
		return;
	}
	reading = pmcctl_session_read(cpus->session, PMCCTL_PER_CPU, NULL);
	if (!reading || !pmcctl_reading_at(reading, (size_t)cpus->nr * NR_EVENTS - 1))
		errx(1, "cannot read every CPU");
	pmcctl_reading_free(reading);
}

/* The least, because the kernel's calls for other reasons can only add to it. */
static uint64_t interrupts_for(const struct all_cpus *cpus)
{
	uint64_t least = UINT64_MAX;

	for (int i = 0; i < CPU_READS; i++) {
		uint64_t calls = cross_calls();

		read_all(cpus);
		calls = cross_calls() - calls;
		least = calls < least ? calls : least;
	}
	return least;
}

/* An emulated CPU waits for the others as long as the host keeps them waiting. */
static uint64_t meter_without_waits(void)
{
	return in_lab ? lab_total(LAB_USER_INSTRUCTIONS) : meter();
}

/* Prints the requests, the interrupts and the cost of reading the first N CPUs once. */
void bench_cpus(char **args)
{
	struct pmcctl_options options = PMCCTL_OPTIONS_INIT;
	uint64_t costs[CPU_READS], before, requests;
	static struct all_cpus cpus;
	char list[32];
	int watch;

	meter_init();
	cpus.nr = (int)strtol(args[1], NULL, 10);
	if (cpus.nr < 1 || cpus.nr > MAX_CPUS)
		errx(2, "give 1 to %d CPUs", MAX_CPUS);
	snprintf(list, sizeof(list), "0-%d", cpus.nr - 1);
	options.cpus = list;
	if (strcmp(args[0], "perf") != 0)
		cpus.session = open_session(&options);
	for (int cpu = 0; !cpus.session && cpu < cpus.nr; cpu++)
		open_perf_group(-1, cpu, cpus.groups[cpu]);

	watch = watch_syscall(cpus.session ? "sendmsg" : "read");
	before = read_count(watch);
	for (int i = 0; i < CPU_READS; i++) {
		const uint64_t start = meter_without_waits();

		read_all(&cpus);
		costs[i] = meter_without_waits() - start;
	}
	requests = read_count(watch);
	printf("%.0f %llu %llu\n", (double)(requests - before) / CPU_READS,
	       (unsigned long long)interrupts_for(&cpus),
	       (unsigned long long)median(costs, CPU_READS));
	pmcctl_session_close(cpus.session);
}
