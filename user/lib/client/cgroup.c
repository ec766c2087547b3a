// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <limits.h>
#include <regex.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "base/words.h"
#include "cgroup.h"

/* As in perf, a name with one of these is a basic regular expression. */
#define PATTERN_MARKS "{}[]()|*+?^$"

static int find_mount(char mount[PATH_MAX], struct pmcctl_error *err)
{
	if (sysfs_find_mount("cgroup2", mount))
		return 0;
	error_format(err, PMCMOD_REASON_UNSUPPORTED, "cgroup v2 is not mounted");
	return error_hint(
		err,
		"Version 1 will not do. Mount it with 'mount -t cgroup2 none /sys/fs/cgroup'.");
}

int cgroup_open_by_name(const char *name, struct pmcctl_error *err)
{
	char mount[PATH_MAX], path[2 * PATH_MAX];
	const char *below;
	int fd;

	if (find_mount(mount, err))
		return -1;
	below = skip_prefix(name, mount);
	snprintf(path, sizeof(path), "%s/%.*s", mount, PATH_MAX - 1,
		 below && (!*below || *below == '/') ? below : name);
	fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (fd >= 0)
		return fd;
	if (errno != ENOENT && errno != ENOTDIR)
		return error_errno(err, "cannot open the cgroup '%s'", name);
	error_format(err, PMCMOD_REASON_NOT_FOUND, "there is no cgroup '%s'", name);
	return error_hint(err, "Give its path below %s. /proc/PID/cgroup shows that of a process.",
			  mount);
}

void cgroup_list_free(struct cgroup_list *list)
{
	for (size_t i = 0; i < list->nr; i++)
		free(list->names[i]);
	free(list->names);
	*list = (struct cgroup_list){};
}

static int append(struct cgroup_list *list, const char *name, struct pmcctl_error *err)
{
	char **names;

	for (size_t i = 0; i < list->nr; i++) {
		if (!strcmp(list->names[i] ?: "", name ?: ""))
			return (int)i;
	}
	if (list->nr == PMCMOD_MAX_SESSIONS) {
		error_format(err, PMCMOD_REASON_CONFLICT,
			     "each cgroup takes a session, and pmcmod allows %d of those",
			     PMCMOD_MAX_SESSIONS);
		return error_hint(err, "Name fewer. A cgroup includes those below it.");
	}
	names = reallocarray(list->names, list->nr + 1, sizeof(*names));
	if (!names)
		return error_nomem(err);
	list->names = names;
	names[list->nr] = name ? strdup(name) : NULL;
	if (name && !names[list->nr])
		return error_nomem(err);
	return (int)list->nr++;
}

int cgroup_list_add(struct cgroup_list *list, const char *name, struct pmcctl_error *err)
{
	if (name) {
		const int fd = cgroup_open_by_name(name, err);

		if (fd < 0)
			return -1;
		close(fd);
	}
	return append(list, name, err);
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* Returns how many cgroups match, or -1. */
static int add_matches(struct cgroup_list *list, const regex_t *regex, struct pmcctl_error *err)
{
	char mount[PATH_MAX];
	const FTSENT *entry;
	FTS *tree;
	int nr = 0;

	if (find_mount(mount, err))
		return -1;
	tree = fts_open((char *[]){ mount, NULL }, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT,
			compare_entries);
	if (!tree)
		return error_errno(err, "cannot read %s", mount);
	while (nr >= 0 && (entry = fts_read(tree))) {
		const char *name = entry->fts_level ? entry->fts_path + strlen(mount) + 1 : "/";

		if (entry->fts_info != FTS_D || regexec(regex, name, 0, NULL, 0))
			continue;
		if (append(list, name, err) < 0)
			nr = -1;
		else
			nr++;
	}
	if (nr >= 0 && errno)
		nr = error_errno(err, "cannot read %s", mount);
	fts_close(tree);
	return nr;
}

static int add_pattern(struct cgroup_list *list, const char *pattern, struct pmcctl_error *err)
{
	char cause[128];
	regex_t regex;
	int ret;

	if (!*pattern)
		return error_set(err, PMCMOD_REASON_INVALID, "a cgroup is missing from the list");
	if (!strpbrk(pattern, PATTERN_MARKS))
		return cgroup_list_add(list, pattern, err) < 0 ? -1 : 0;
	ret = regcomp(&regex, pattern, REG_NOSUB);
	if (ret) {
		regerror(ret, &regex, cause, sizeof(cause));
		return error_set(err, PMCMOD_REASON_INVALID, "'%s': %s", pattern, cause);
	}
	ret = add_matches(list, &regex, err);
	regfree(&regex);
	if (ret)
		return ret < 0 ? -1 : 0;
	error_format(err, PMCMOD_REASON_NOT_FOUND, "no cgroup matches '%s'", pattern);
	return error_hint(err, "It is a basic regular expression, as in '^system.slice/[^/]*$'.");
}

int cgroup_list_expand(struct cgroup_list *list, const char *patterns, struct pmcctl_error *err)
{
	char *copy = strdup(patterns), *rest = copy;
	int ret = copy ? 0 : error_nomem(err);

	while (!ret && rest)
		ret = add_pattern(list, strsep(&rest, ","), err);
	free(copy);
	return ret;
}
