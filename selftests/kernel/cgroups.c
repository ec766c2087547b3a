// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cgroups.h"
#include "machine.h"

#define CGROUP_ROOT "/sys/fs/cgroup"

static const char *path_of(const char *name, const char *file, char path[PATH_MAX])
{
	snprintf(path, PATH_MAX, CGROUP_ROOT "/%s/%s", name, file);
	return path;
}

bool has_cgroups(void)
{
	return !access(CGROUP_ROOT "/cgroup.controllers", F_OK);
}

int cgroup_open(const char *name)
{
	char path[PATH_MAX];

	mkdir(path_of(name, "", path), 0755);
	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

bool cgroup_enter(const char *name, pid_t pid)
{
	char path[PATH_MAX], text[16];

	snprintf(text, sizeof(text), "%d", pid);
	return write_text(path_of(name, "cgroup.procs", path), text);
}

bool cgroup_remove(const char *name)
{
	char path[PATH_MAX];

	return !rmdir(path_of(name, "", path));
}
