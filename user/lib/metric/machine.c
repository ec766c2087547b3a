// SPDX-License-Identifier: GPL-2.0
#include <glob.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "base/text.h"
#include "base/words.h"
#include "machine.h"

#define CPU_FOLDER "/sys/devices/system/cpu/cpu"

#ifdef __x86_64__
#define CALIBRATION_NS 10000000
#define CLOCK_TRIES    8

/* Reads both clocks at one instant: of several tries, the one that was least disturbed. */
static void read_clocks(double *ticks, double *seconds)
{
	u64 shortest = UINT64_MAX;

	for (int i = 0; i < CLOCK_TRIES; i++) {
		const u64 before = __builtin_ia32_rdtsc();
		struct timespec now;
		u64 width;

		clock_gettime(CLOCK_MONOTONIC_RAW, &now);
		width = __builtin_ia32_rdtsc() - before;
		if (i && width >= shortest)
			continue;
		shortest = width;
		*ticks = (double)before + (double)width / 2;
		*seconds = (double)now.tv_sec + (double)now.tv_nsec / 1e9;
	}
}

/* Linux does not publish the time stamp counter's rate, and a guest's CPUID often lacks it. */
static double nominal_hz(void)
{
	double ticks[2], seconds[2];

	read_clocks(&ticks[0], &seconds[0]);
	nanosleep(&(struct timespec){ .tv_nsec = CALIBRATION_NS }, NULL);
	read_clocks(&ticks[1], &seconds[1]);
	return (ticks[1] - ticks[0]) / (seconds[1] - seconds[0]);
}
#else
/* From POWER's "clock : 3800.000000MHz" */
static double nominal_hz(void)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	double hz = NAN;
	char line[256];

	while (file && isnan(hz) && fgets(line, sizeof(line), file)) {
		if (skip_prefix(line, "clock") && strchr(line, ':'))
			hz = 1e6 * text_to_double(strchr(line, ':') + 1, NULL);
	}
	if (file)
		fclose(file);
	return hz;
}
#endif

/* Whether the list of CPUs in @path, a file of one CPU's topology, starts with that CPU. */
static bool leads_its_list(const char *path)
{
	const long cpu = strtol(path + strlen(CPU_FOLDER), NULL, 10);
	char text[16];

	if (sysfs_read(text, sizeof(text), "%s", path) || !*text)
		return false;
	return strtol(text, NULL, 10) == cpu;
}

static double count_paths(const char *pattern, bool (*counts)(const char *path))
{
	size_t nr = 0;
	glob_t found;

	if (glob(pattern, GLOB_NOSORT, NULL, &found) == GLOB_NOSPACE)
		memory_note_failure();
	for (size_t i = 0; i < found.gl_pathc; i++)
		nr += !counts || counts(found.gl_pathv[i]);
	globfree(&found);
	return nr ? (double)nr : NAN;
}

static double find_variable(enum formula_variable variable)
{
	switch (variable) {
	case VARIABLE_NOMINAL_HZ:
		return nominal_hz();
	case VARIABLE_CPUS:
		return count_paths(CPU_FOLDER "[0-9]*", NULL);
	case VARIABLE_CPUS_ONLINE:
		return (double)sysconf(_SC_NPROCESSORS_ONLN);
	case VARIABLE_CORES:
		return count_paths(CPU_FOLDER "[0-9]*/topology/core_cpus_list", leads_its_list);
	case VARIABLE_DIES:
		return count_paths(CPU_FOLDER "[0-9]*/topology/die_cpus_list", leads_its_list);
	case VARIABLE_PACKAGES:
		return count_paths(CPU_FOLDER "[0-9]*/topology/package_cpus_list", leads_its_list);
	case VARIABLE_NODES:
		return count_paths("/sys/devices/system/node/node[0-9]*", NULL);
	default:
		return NAN;
	}
}

double machine_variable(enum formula_variable variable)
{
	static __thread double found[NR_VARIABLES];

	if (found[variable] == 0)
		found[variable] = find_variable(variable);
	return found[variable];
}

/* The firmware describes persistent memory in this table. */
bool machine_has_pmem(void)
{
	return !access("/sys/firmware/acpi/tables/NFIT", F_OK);
}
