// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "examples.h"

static const struct example {
	const char *command;
	const char *arguments;
	const char *purpose;
} examples[] = {
	{ "info", "", "See whether this machine can count" },
	{ "info", "--model spr --env kvm", "See what a guest on Sapphire Rapids has" },
	{ "list", "'l2 miss'", "Find events by the words of their names and descriptions" },
	{ "list", "--model zen4 metrics", "List another CPU's metrics" },
	{ "explain", "--model spr LLC-load-misses", "See which vendor event a generic name is" },
	{ "explain", "--model bdx 0x3f24", "Find the name of a raw code" },
	{ "plan", "--model power9 PM_LD_MISS_L1,PM_ST_MISS_L1",
	  "See whether two events fit together" },
	{ "import", "perfmon/", "Add the events of a checkout of Intel's perfmon" },
	{ "stat", "-- ./bench", "Count the usual events in a command" },
	{ "stat", "--drill -- ./bench", "Find out why it is slow" },
	{ "stat", "-a -I 1000 -M ipc", "Watch the whole machine's IPC, second by second" },
	{ "record", "-g -- ./bench", "Sample a command's cycles, with stacks" },
	{ "record", "-e cache-misses -c 10000 -p 1234",
	  "Sample a process's cache misses until Ctrl-C" },
	{ "report", "", "List the functions of perf.data by their share" },
	{ "report", "--svg flames.svg", "Draw a flame graph" },
	{ "markers", "--per-thread job.1234/", "Merge the files of PMCCTL_MARKER_DIR=job.1234" },
	{ "program", "cycles instructions", "Count on all CPUs, and leave that running" },
	{ "program", "-G system.slice cycles", "Count one cgroup" },
	{ "read", "--per-socket", "Print your session's counts for each socket" },
	{ "read", "--all --prometheus", "Print all your sessions for node_exporter" },
	{ "stop", "", "Pause your session" },
	{ "start", "3", "Let session 3 count on" },
	{ "reset", "", "Begin your session's counts again" },
	{ "release", "--all", "End all your sessions of 'pmcctl program'" },
	{ "status", "-v", "See who is counting, and what is in the registers" },
	{ "probe", "-o guest.json", "Try this machine's counters, and keep the report" },
	{ "compare", "host.json guest.json", "See what the guest loses" },
	{},
};

void examples_print(FILE *out, const char *command)
{
	fputs("\nExamples:\n", out);
	for (const struct example *example = examples; example->command; example++) {
		if (!strcmp(example->command, command))
			fprintf(out, "  pmcctl %s%s%s\n      %s.\n", command,
				*example->arguments ? " " : "", example->arguments,
				example->purpose);
	}
}
