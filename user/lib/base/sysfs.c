// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "sysfs.h"

int sysfs_read(char *text, size_t size, const char *fmt, ...)
{
	char path[PATH_MAX];
	va_list args;
	ssize_t len;
	int fd, code;

	*text = '\0';
	va_start(args, fmt);
	vsnprintf(path, sizeof(path), fmt, args);
	va_end(args);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return -1;
	len = read(fd, text, size - 1);
	code = errno;
	close(fd);
	errno = code;
	if (len < 0)
		return -1;
	text[len] = '\0';
	text[strcspn(text, "\n")] = '\0';
	return 0;
}

int sysfs_cpus(const char *state, struct cpulist *cpus, struct pmcctl_error *err)
{
	char text[4096];

	*cpus = (struct cpulist){};
	if (sysfs_read(text, sizeof(text), "/sys/devices/system/cpu/%s", state))
		return error_errno(err, "cannot tell which CPUs are %s", state);
	return cpulist_parse(cpus, text, err);
}

int sysfs_online_cpus(struct cpulist *cpus, struct pmcctl_error *err)
{
	return sysfs_cpus("online", cpus, err);
}

bool sysfs_find_mount(const char *type, char dir[PATH_MAX])
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	char line[2 * PATH_MAX];
	struct mntent entry;
	bool found = false;

	if (!mounts)
		return false;
	while (!found && getmntent_r(mounts, &entry, line, sizeof(line)))
		found = !strcmp(entry.mnt_type, type);
	if (found)
		snprintf(dir, PATH_MAX, "%s", entry.mnt_dir);
	endmntent(mounts);
	return found;
}
