// SPDX-License-Identifier: GPL-2.0
#include <jansson.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "run_dir.h"

int run_dir_replace(const char *path, const json_t *root)
{
	char temp_path[PATH_MAX];
	int fd, ret = 0;

	if (run_dir_make())
		return -1;
	snprintf(temp_path, sizeof(temp_path), "%s.XXXXXX", path);
	fd = mkstemp(temp_path);
	if (fd < 0)
		return -1;
	if (fchmod(fd, 0644) || json_dumpfd(root, fd, 0) || rename(temp_path, path)) {
		unlink(temp_path);
		ret = -1;
	}
	close(fd);
	return ret;
}
