/* SPDX-License-Identifier: GPL-2.0 */
/* The folder for state that all users must see, and that must end with the boot. */
#ifndef PMCCTL_RUN_DIR_H
#define PMCCTL_RUN_DIR_H

#include <errno.h>
#include <sys/stat.h>

#define RUN_DIR "/run/pmcctl"

/* Returns 0, or -1 with errno. Whatever the umask, the folder is then open to all readers. */
static inline int run_dir_make(void)
{
	if (mkdir(RUN_DIR, 0755) && errno != EEXIST)
		return -1;
	/* Only its owner may change the mode; another user will fail at the file, if at all. */
	return chmod(RUN_DIR, 0755) && errno != EPERM ? -1 : 0;
}

struct json_t;

/* Writes @root so that a reader sees the old file at @path or the new one. Fails with errno. */
int run_dir_replace(const char *path, const struct json_t *root);

#endif /* PMCCTL_RUN_DIR_H */
