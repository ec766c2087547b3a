// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine.h"

static char *slurp(int fd)
{
	const off_t size = lseek(fd, 0, SEEK_END);
	char *text = calloc(size + 1, 1);

	if (!text || pread(fd, text, size, 0) != size)
		err(EXIT_FAILURE, "reading a command's output");
	close(fd);
	return text;
}

static struct output run_line(const char *line)
{
	const int out = memfd_create("out", MFD_CLOEXEC), errors = memfd_create("err", MFD_CLOEXEC);
	const pid_t pid = fork();
	struct output output;
	int status;

	if (!pid) {
		dup2(out, STDOUT_FILENO);
		dup2(errors, STDERR_FILENO);
		execl("/bin/sh", "sh", "-c", line, NULL);
		_exit(127);
	}
	if (out < 0 || errors < 0 || pid < 0 || waitpid(pid, &status, 0) != pid)
		err(EXIT_FAILURE, "%s", line);
	output.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
	output.out = slurp(out);
	output.err = slurp(errors);
	output.json = json_loads(output.out, JSON_DISABLE_EOF_CHECK, NULL);
	return output;
}

struct output run(const char *fmt, ...)
{
	char line[8192];
	va_list args;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	return run_line(line);
}

struct output pmcctl(const char *fmt, ...)
{
	struct output output;
	char line[8000];
	va_list args;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	output = run("exec %s %s --json", __func__, line);
	if (output.status)
		fprintf(stderr, "# %s %.200s: %.600s%s", __func__, line, output.out, output.err);
	return output;
}

json_t *at(const struct output *output, const char *path)
{
	json_t *value = output->json;

	while (value && *path) {
		const size_t len = strcspn(path, ".");

		value = json_is_array(value) ? json_array_get(value, atoi(path))
					     : json_object_getn(value, path, len);
		path += len + !!path[len];
	}
	return value;
}

const char *text_at(const struct output *output, const char *path)
{
	return json_string_value(at(output, path)) ?: "";
}

s64 int_at(const struct output *output, const char *path)
{
	const json_t *value = at(output, path);

	return json_is_integer(value) ? json_integer_value(value) : -1;
}

const char *status_at(const struct output *output, int row)
{
	const json_t *count = json_array_get(at(output, "counts"), row);
	const char *status = json_string_value(json_object_get(count, "status")) ?: "";

	if (!ON_POWER || !is_emulated() || strcmp(status, "may-have-wrapped") != 0)
		return status;
	return json_string_value(json_array_get(json_object_get(count, "flags"), 1)) ?: "ok";
}

bool warns(const struct output *output, const char *text)
{
	json_t *warning;
	size_t i;

	json_array_foreach(at(output, "warnings"), i, warning) {
		if (strstr(json_string_value(warning), text))
			return true;
	}
	return false;
}
