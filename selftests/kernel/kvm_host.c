// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>

#include "kvm_host.h"
#include "machine.h"

/* On the host: perf counts while the first file exists, and the second stays until perf has gone. */
#define PERF_COUNTS "/tmp/perf-counts"
#define PERF_LIVES  "/tmp/perf-lives"

bool has_kvm_host(void)
{
	return strstr(getenv("LAB_PROFILE") ?: "", "-kvm");
}

struct output on_host(const char *fmt, ...)
{
	struct output output;
	char line[4096];
	va_list args;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);

	/* In the environment, the line needs no quoting for the guest's shell. */
	setenv("HOST_COMMAND", line, 1);
	output = run("exec on-host \"$HOST_COMMAND\"");
	if (output.status)
		fprintf(stderr, "# on the host, %.200s: %.600s%s", line, output.out, output.err);
	return output;
}

struct output host_pmcctl(const char *args)
{
	return on_host("[ -d /sys/module/pmcmod ] || insmod pmcmod.ko; pmcctl %s --json", args);
}

char *host_take_counters_command(int nr)
{
	char *command;
	size_t size;
	FILE *out = open_memstream(&command, &size);

	if (!out)
		err(EXIT_FAILURE, "open_memstream");
	fputs("on-host 'touch " PERF_LIVES "; { perf stat -a", out);
	for (int i = 0; i < nr; i++)
		fprintf(out, " -e %s:D", raw_cycles());
	fputs(" sh -c \"mkfifo " PERF_COUNTS "; cat " PERF_COUNTS "\"; rm " PERF_LIVES "; } & ",
	      out);
	fputs("until [ -e " PERF_COUNTS " ]; do [ -e " PERF_LIVES " ] || exit; sleep 0.1; done'",
	      out);
	fclose(out);
	return command;
}

void host_give_back_counters(void)
{
	on_host("[ -e " PERF_COUNTS " ] || exit 0; : >" PERF_COUNTS "; rm " PERF_COUNTS
		"; while [ -e " PERF_LIVES " ]; do sleep 0.1; done");
}

void host_clean_up(void)
{
	host_give_back_counters();
	on_host("[ ! -d /sys/module/pmcmod ] || pmcctl release || true");
}
