// SPDX-License-Identifier: GPL-2.0
/* The ways to measure the workload with pmcctl. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../cgroups.h"
#include "../measure.h"
#include "base/textbuf.h"
#include "base/words.h"
#include "scenario.h"

#define LINE_LEN    512
#define INTERVAL_MS 50

struct job {
	pid_t pid;
	int pidfd;
};

/* What the processes of one scenario are connected to */
struct stage {
	struct scenario *s;
	int script;
	int outlet; /* pmcctl's stdout and stderr: a socket on which each write is one message */
	int inlet;
	FILE *output;
	size_t output_size;
};

static void open_stage(struct stage *stage, struct scenario *s)
{
	int ends[2];

	*stage = (struct stage){ .s = s, .script = workload_finish(&s->workload, &s->timer) };
	stage->output = open_memstream(&s->output, &stage->output_size);
	if (!stage->output || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends))
		err(EXIT_FAILURE, "making a socket");
	stage->inlet = ends[0];
	stage->outlet = ends[1];
}

/* Keeps one write of pmcctl's. Returns false if there is none. */
static bool take_output(struct stage *stage, int flags)
{
	char message[1 << 16];
	const ssize_t size =
		TEMP_FAILURE_RETRY(recv(stage->inlet, message, sizeof(message), flags));

	if (size > 0)
		fwrite(message, 1, size, stage->output);
	return size > 0;
}

/* Words are divided at spaces, since a shell would take longer than the workload. */
static struct job __printf(2, 3) start(const struct stage *stage, const char *fmt, ...)
{
	char line[LINE_LEN], *argv[LINE_LEN / 2] = {}, *rest = line;
	struct job job;
	va_list args;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	fprintf(stage->s->workload.story, "$ %s\n", line);
	for (size_t argc = 0; (argv[argc] = strtok_r(rest, " ", &rest));)
		argc++;

	job.pid = fork();
	if (!job.pid) {
		/* A pause ends with a broken pipe. */
		signal(SIGPIPE, SIG_IGN);
		dup2(stage->script, STDIN_FILENO);
		dup2(stage->outlet, STDOUT_FILENO);
		dup2(stage->outlet, STDERR_FILENO);
		execvp(argv[0], argv);
		_exit(127);
	}
	job.pidfd = (int)syscall(SYS_pidfd_open, job.pid, 0);
	if (job.pidfd < 0)
		err(EXIT_FAILURE, "starting %s", argv[0]);
	return job;
}

/* It may be waiting for room for its output. */
static void finish(struct stage *stage, const struct job *job)
{
	struct pollfd fds[] = { { job->pidfd, POLLIN, 0 }, { stage->inlet, POLLIN, 0 } };

	while (!fds[0].revents) {
		poll(fds, ARRAY_SIZE(fds), -1);
		while (take_output(stage, MSG_DONTWAIT))
			continue;
	}
	job_wait(job->pid);
	close(job->pidfd);
}

static void close_stage(struct stage *stage)
{
	fclose(stage->output);
	close(stage->inlet);
	close(stage->outlet);
	close(stage->script);
}

/* The options that choose what is counted; @id is the workload's. */
static const char *scope_options(const struct scenario *s, pid_t id, char buf[LINE_LEN])
{
	struct textbuf out = textbuf_init(buf, LINE_LEN);
	const char *before = " -C ";

	textbuf_add(&out, "%s%s", s->exclusive ? "--exclusive " : "", s->scope->option);
	if (word_in(s->scope->option, "-p -t"))
		textbuf_add(&out, " %d", id);
	for (unsigned int cpu = 0; s->scope->lists_cpus && cpu < MAX_CPUS; cpu++) {
		if (!(s->cpus & BIT(cpu)))
			continue;
		textbuf_add(&out, "%s%u", before, cpu);
		before = ",";
	}
	return buf;
}

static const char *output_options(const struct scenario *s, char buf[LINE_LEN])
{
	struct textbuf out = textbuf_init(buf, LINE_LEN);

	textbuf_add(&out, "%s %s", s->format->option, s->breakdown->option);
	if (s->intervals)
		textbuf_add(&out, " -I %d", INTERVAL_MS);
	return buf;
}

static struct job start_stat(const struct stage *stage, pid_t id, const char *command)
{
	char scope[LINE_LEN], output[LINE_LEN];

	return start(stage, "pmcctl stat %s %s -e %s %s", scope_options(stage->s, id, scope),
		     output_options(stage->s, output), stage->s->events, command);
}

/* Leads the workload through its pauses, unless @parent, which is it or has started it, ends. */
static void conduct(struct scenario *s, const struct job *parent)
{
	for (unsigned int i = 0; i < s->nr_pauses; i++) {
		const struct incident *incident = &s->incidents[i];

		if (!pause_await(&s->pauses[i], parent->pidfd))
			break;
		s->phase = i + 1;
		if (incident->races)
			pause_release(&s->pauses[i]);
		if (incident->disturbance)
			incident->disturbance->act(s, incident->argument);
		pause_release(&s->pauses[i]);
	}
}

static struct job start_workload(const struct stage *stage)
{
	const struct job workload = start(stage, "./steps");

	if (!pause_await(&stage->s->pauses[0], workload.pidfd))
		errx(EXIT_FAILURE, "the workload ended before its first pause");
	stage->s->pid = workload.pid;
	if (stage->s->scope->is_cgroup && !cgroup_enter(CGROUP, workload.pid))
		err(EXIT_FAILURE, "moving the workload to its cgroup");
	return workload;
}

static void stat_command(struct scenario *s)
{
	struct stage stage;
	struct job stat;

	open_stage(&stage, s);
	stat = start_stat(&stage, 0, "./steps");
	conduct(s, &stat);
	finish(&stage, &stat);
	close_stage(&stage);
}

/* Without a command, nothing but the module shows that stat has begun. */
static void await_session_of(const struct job *stat)
{
	struct pollfd ended = { stat->pidfd, POLLIN, 0 };

	while (!own_session() && !poll(&ended, 1, 5))
		continue;
}

static void stat_attached(struct scenario *s)
{
	struct job workload, stat;
	struct stage stage;
	pid_t id;

	open_stage(&stage, s);
	workload = start_workload(&stage);
	id = s->scope->names_thread ? pause_thread_id(&s->pauses[0]) : 0;
	stat = start_stat(&stage, id ?: workload.pid,
			  s->scope->ends_with_tasks ? "" : "./steps timer");
	if (s->scope->ends_with_tasks)
		await_session_of(&stat);
	else
		pause_await(&s->timer, stat.pidfd);
	conduct(s, &workload);
	finish(&stage, &workload);
	pause_release(&s->timer);
	finish(&stage, &stat);
	close_stage(&stage);
}

/* Of the next three writes, one at least is of a reading that was taken after this call. */
static void await_interval(struct stage *stage, const struct job *reader)
{
	struct pollfd fds[] = { { reader->pidfd, POLLIN, 0 }, { stage->inlet, POLLIN, 0 } };

	while (take_output(stage, MSG_DONTWAIT))
		continue;
	for (unsigned int left = 3; left && !fds[0].revents;) {
		poll(fds, ARRAY_SIZE(fds), -1);
		left -= take_output(stage, MSG_DONTWAIT);
	}
}

static void program_and_read(struct scenario *s)
{
	char options[LINE_LEN];
	struct job workload, job;
	struct stage stage;
	u64 id;

	open_stage(&stage, s);
	workload = start_workload(&stage);
	job = start(&stage, "pmcctl program %s %s", scope_options(s, 0, options), s->events);
	finish(&stage, &job);
	id = own_session();
	if (s->intervals) {
		job = start(&stage, "pmcctl read %llu %s", id, output_options(s, options));
		await_interval(&stage, &job);
	}
	conduct(s, &workload);
	finish(&stage, &workload);
	if (s->intervals) {
		await_interval(&stage, &job);
		kill(job.pid, SIGINT);
	} else {
		job = start(&stage, "pmcctl read %llu %s", id, output_options(s, options));
	}
	finish(&stage, &job);
	job = start(&stage, "pmcctl release %llu", id);
	finish(&stage, &job);
	close_stage(&stage);
}

static const struct scope scopes[] = {
	{ "a command", stat_command, "", .is_command = true },
	{ "a command", stat_command, "", .is_command = true },
	{ "a command alone", stat_command, "-i", .is_command = true, .first_task_only = true },
	{ "repeats", stat_command, "-r 2", .is_command = true, .reruns = true },
	{ "passes", stat_command, "--passes", .is_command = true, .reruns = true },
	{ "a process", stat_attached, "-p", .ends_with_tasks = true },
	{ "a process on some CPUs", stat_attached, "-p", .lists_cpus = true },
	{ "a thread", stat_attached, "-t", .names_thread = true, .ends_with_tasks = true },
	{ "all CPUs", stat_attached, "-a", .whole_cpus = true },
	{ "some CPUs", stat_attached, "", .whole_cpus = true, .lists_cpus = true },
	{ "a cgroup", stat_attached, "-G " CGROUP, .is_cgroup = true },
	{ "a cgroup's session", program_and_read, "-G " CGROUP, .is_cgroup = true,
	  .is_total = true },
	{ "a session", program_and_read, "", .whole_cpus = true, .is_total = true },
	{ "a session on some CPUs", program_and_read, "", .whole_cpus = true, .is_total = true,
	  .lists_cpus = true },
	{ "a session's intervals", program_and_read, "", .whole_cpus = true,
	  .needs_intervals = true },
};

const struct scope *scope_draw(void)
{
	return PICK(scopes);
}
