// SPDX-License-Identifier: GPL-2.0
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <unistd.h>

#include "perf_users.h"

#define PERF_LINK  "anon_inode:[perf_event]"
#define MOST_NAMED 5

static bool has_perf_event(const char *pid)
{
	char path[NAME_MAX + 16], link[sizeof(PERF_LINK)];
	const struct dirent *entry;
	bool found = false;
	DIR *fds;
	int dir;

	snprintf(path, sizeof(path), "/proc/%s/fd", pid);
	fds = opendir(path);
	if (!fds)
		return false;
	dir = dirfd(fds);
	while (dir >= 0 && !found && (entry = readdir(fds))) {
		found = readlinkat(dir, entry->d_name, link, sizeof(link)) == sizeof(link) - 1 &&
			!memcmp(link, PERF_LINK, sizeof(link) - 1);
	}
	closedir(fds);
	return found;
}

static void append_process(char *text, size_t size, const char *pid)
{
	char path[NAME_MAX + 16], name[32] = "";
	const size_t len = strlen(text);
	FILE *comm;

	snprintf(path, sizeof(path), "/proc/%s/comm", pid);
	comm = fopen(path, "re");
	if (comm) {
		if (!fgets(name, sizeof(name), comm))
			name[0] = '\0';
		fclose(comm);
	}
	snprintf(text + len, size - len, "%s%.*s (pid %s)", len ? ", " : "",
		 (int)strcspn(name, "\n"), name, pid);
}

bool perf_users_find(char *text, size_t size)
{
	const struct dirent *entry;
	DIR *proc = opendir("/proc");
	unsigned int nr = 0;

	text[0] = '\0';
	if (!proc)
		return false;
	while (nr < MOST_NAMED && (entry = readdir(proc))) {
		if (entry->d_name[0] < '1' || entry->d_name[0] > '9' ||
		    !has_perf_event(entry->d_name))
			continue;
		append_process(text, size, entry->d_name);
		nr++;
	}
	closedir(proc);
	return nr;
}

void perf_users_name(struct pmcctl_error *err)
{
	const size_t len = strlen(err->message);
	char names[256];

	if (perf_users_find(names, sizeof(names)))
		snprintf(err->message + len, sizeof(err->message) - len,
			 "; perf events are open in %s", names);
}
