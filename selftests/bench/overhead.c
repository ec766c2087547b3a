// SPDX-License-Identifier: GPL-2.0
/* One measurement of what counting costs. overhead.sh makes a table of them. */
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "overhead.h"

static const unsigned int codes[NR_EVENTS] = { RAW_EVENTS };

static const char *event_names(char *text, size_t size)
{
	snprintf(text, size, "r%x,r%x,r%x,r%x", codes[0], codes[1], codes[2], codes[3]);
	return text;
}

static void *require(void *handle, struct pmcctl_report *report)
{
	if (!handle)
		errx(1, "%s. %s", pmcctl_report_message(report), pmcctl_report_hint(report));
	pmcctl_report_free(report);
	return handle;
}

struct pmcctl_region *open_region(void)
{
	struct pmcctl_report *report = pmcctl_report_new();
	char names[64];

	return require(pmcctl_region_open(event_names(names, sizeof(names)), NULL, report), report);
}

struct pmcctl_session *open_session(struct pmcctl_options *options)
{
	struct pmcctl_report *report = pmcctl_report_new();
	char names[64];

	return require(pmcctl_session_open(event_names(names, sizeof(names)), options, report),
		       report);
}

int open_perf(const struct perf_event_attr *attr, pid_t pid, int cpu, int leader)
{
	const int fd = (int)syscall(SYS_perf_event_open, attr, pid, cpu, leader, 0);

	if (fd < 0)
		err(1, "perf_event_open");
	return fd;
}

void open_perf_group(pid_t pid, int cpu, int fds[NR_EVENTS])
{
	for (int i = 0; i < NR_EVENTS; i++) {
		const struct perf_event_attr attr = {
			.size = sizeof(attr),
			.type = PERF_TYPE_RAW,
			.config = codes[i],
			.read_format = PERF_FORMAT_GROUP,
		};

		fds[i] = open_perf(&attr, pid, cpu, i ? fds[0] : -1);
	}
}

void read_perf_group(int leader, uint64_t values[1 + NR_EVENTS])
{
	if (read(leader, values, (1 + NR_EVENTS) * sizeof(*values)) < 0)
		err(1, "cannot read perf's group");
}

static int compare(const void *a, const void *b)
{
	const uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;

	return (x > y) - (x < y);
}

uint64_t median(uint64_t *values, size_t nr)
{
	qsort(values, nr, sizeof(*values), compare);
	return values[nr / 2];
}

/* The markers' file goes to the folder in the argument. */
static void bench_markers(char **args)
{
	char names[64];

	meter_init();
	setenv("PMCCTL_MARKER_DIR", args[0], 1);
	setenv("PMCCTL_MARKER_EVENTS", event_names(names, sizeof(names)), 1);
	METER_PAIRS(pmcctl_marker_begin("solve"), pmcctl_marker_end("solve"));
}

static void print_unit(char **args)
{
	(void)args;
	meter_init();
#ifdef __powerpc64__
	puts("timebase ticks");
#else
	puts(in_lab ? "instructions" : "TSC cycles");
#endif
}

static void print_events(char **args)
{
	char names[64];

	(void)args;
	puts(event_names(names, sizeof(names)));
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		int nr_args;
		void (*run)(char **args);
	} commands[] = {
		{ "unit", 0, print_unit },	 { "read", 1, bench_read },
		{ "switch", 1, bench_switch },	 { "threads", 1, bench_threads },
		{ "command", 1, bench_command }, { "cpus", 2, bench_cpus },
		{ "exits", 1, bench_exits },	 { "wall", 2, bench_wall },
		{ "events", 0, print_events },	 { "markers", 1, bench_markers },
	};

	for (size_t i = 0; i < sizeof(commands) / sizeof(*commands); i++) {
		if (argc >= 2 + commands[i].nr_args && !strcmp(argv[1], commands[i].name)) {
			commands[i].run(argv + 2);
			return 0;
		}
	}
	errx(2,
	     "usage: overhead unit | events | read HOW | markers DIR | switch HOW [N] | exits HOW | threads N | command CMD... | wall EVENTS CMD | cpus TOOL N");
}
