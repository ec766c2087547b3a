// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <stdlib.h>

#include "../memory.h"
#include "base/text.h"
#include "base/words.h"
#include "proc.h"

static pid_t *list_numbers(const char *path, size_t *nr)
{
	DIR *dir = opendir(path);
	pid_t *pids = NULL;
	u64 pid;

	*nr = 0;
	if (!dir)
		return NULL;
	for (const struct dirent *entry; (entry = readdir(dir));) {
		if (text_to_u64(entry->d_name, 10, &pid))
			*array_push(pids, *nr) = (pid_t)pid;
	}
	closedir(dir);
	return pids;
}

pid_t *proc_processes(size_t *nr)
{
	return list_numbers("/proc", nr);
}

pid_t *proc_threads(pid_t tid, size_t *nr)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/task", tid);
	return list_numbers(path, nr);
}

pid_t proc_process_of(pid_t tid)
{
	const char *value = NULL;
	char line[256];
	FILE *status;

	snprintf(line, sizeof(line), "/proc/%d/status", tid);
	status = fopen(line, "re");
	if (!status)
		return 0;
	while (!value && fgets(line, sizeof(line), status))
		value = skip_prefix(line, "tgid:");
	fclose(status);
	return value ? (pid_t)strtol(value, NULL, 10) : 0;
}
