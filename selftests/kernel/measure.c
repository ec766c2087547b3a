// SPDX-License-Identifier: GPL-2.0
#include <err.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "client/session.h"
#include "measure.h"

struct output measure(const char *fmt, ...)
{
	struct output output;
	char line[4096];
	va_list args;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	output = run("exec pmcctl stat --json %s 2>&1", line);
	if (!json_is_true(at(&output, "ok")))
		fprintf(stderr, "# pmcctl stat %.200s: %.600s", line, output.out);
	return output;
}

static const json_t *count_field(const struct output *output, int row, const char *field)
{
	char path[128];

	snprintf(path, sizeof(path), "counts.%d.%s", row, field);
	return at(output, path);
}

s64 count_int(const struct output *output, int row, const char *field)
{
	const json_t *value = count_field(output, row, field);

	return json_is_integer(value) ? json_integer_value(value) : -1;
}

const char *count_text(const struct output *output, int row, const char *field)
{
	return json_string_value(count_field(output, row, field)) ?: "";
}

s64 perf_count(const char *event, const char *command)
{
	const struct output perf = run("exec perf stat -x, -e %s %s", event, command);

	return perf.status ? -1 : strtoll(perf.err, NULL, 10) ?: -1;
}

pid_t job_start(const char *fmt, ...)
{
	char line[4096] = "exec ";
	va_list args;
	pid_t pid;

	va_start(args, fmt);
	vsnprintf(line + strlen(line), sizeof(line) - strlen(line), fmt, args);
	va_end(args);
	pid = fork();
	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	setpgid(pid, 0);
	if (pid)
		return pid;
	execl("/bin/sh", "sh", "-c", line, NULL);
	_exit(127);
}

int job_wait(pid_t pid)
{
	int status;

	if (waitpid(pid, &status, 0) != pid)
		err(EXIT_FAILURE, "waitpid");
	return status;
}

void job_kill(pid_t pid)
{
	kill(-pid, SIGKILL);
	job_wait(pid);
}

void await_session(bool exists)
{
	struct pmcctl_error error;
	struct client *client = client_open(&error);
	struct session *sessions;
	size_t nr;

	for (;; usleep(10000)) {
		if (!client || session_list(client, &sessions, &nr, &error))
			errx(EXIT_FAILURE, "%s", error.message);
		free(sessions);
		if (!!nr == exists)
			break;
	}
	client_close(client);
}
