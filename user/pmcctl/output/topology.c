// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sysfs.h"
#include "base/text.h"
#include "base/words.h"
#include "topology.h"

#define CPU_DIR "/sys/devices/system/cpu/cpu%u"

/*
 * Reads the number that a CPU's sysfs file starts with. *@number is -1 if there is no such
 * file, so a -1 in the file is read as 0.
 */
static int read_number(unsigned int cpu, const char *dir, const char *name, int *number,
		       struct pmcctl_error *err)
{
	char text[16];

	*number = -1;
	if (!sysfs_read(text, sizeof(text), CPU_DIR "/%s/%s", cpu, dir, name))
		*number = *text == '-' ? 0 : (int)strtol(text, NULL, 10);
	else if (errno != ENOENT)
		return error_errno(err, "cannot read " CPU_DIR "/%s/%s", cpu, dir, name);
	return 0;
}

int topology_id(unsigned int cpu, const char *name, int *id, struct pmcctl_error *err)
{
	return read_number(cpu, "topology", name, id, err);
}

/* A kernel without NUMA has no link to a node, and all is in node 0. */
int topology_node(unsigned int cpu, int *node, struct pmcctl_error *err)
{
	const struct dirent *entry;
	char path[48];
	u64 number;
	DIR *dir;

	*node = 0;
	snprintf(path, sizeof(path), CPU_DIR, cpu);
	dir = opendir(path);
	if (!dir)
		return error_errno(err, "cannot read %s", path);
	while ((entry = readdir(dir))) {
		const char *digits = skip_prefix(entry->d_name, "node");

		if (digits && text_to_u64(digits, 10, &number))
			*node = (int)number;
	}
	closedir(dir);
	return 0;
}

/* Where caches have no ids, as on POWER, each goes by the first CPU that shares it. */
static int read_cache_id(unsigned int cpu, const char *dir, int *id, struct pmcctl_error *err)
{
	if (read_number(cpu, dir, "id", id, err))
		return -1;
	return *id < 0 ? read_number(cpu, dir, "shared_cpu_list", id, err) : 0;
}

int topology_cache(unsigned int cpu, int *level, int *id, struct pmcctl_error *err)
{
	const int wanted = *level;
	char dir[32];
	int found;

	*id = -1;
	*level = 0;
	for (unsigned int index = 0;; index++) {
		snprintf(dir, sizeof(dir), "cache/index%u", index);
		if (read_number(cpu, dir, "level", &found, err))
			return -1;
		if (found < 0)
			break;
		if (found <= *level || (wanted && found != wanted))
			continue;
		*level = found;
		if (read_cache_id(cpu, dir, id, err))
			return -1;
	}
	if (*id >= 0)
		return 0;
	if (wanted)
		error_format(err, PMCMOD_REASON_UNSUPPORTED, "CPU %u has no level %d cache", cpu,
			     wanted);
	else
		error_format(err, PMCMOD_REASON_UNSUPPORTED, "the kernel knows no cache of CPU %u",
			     cpu);
	return error_hint(err, "'lscpu -C' lists the caches. Choose another level or breakdown.");
}
