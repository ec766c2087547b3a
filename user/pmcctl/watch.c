// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/libc.h"
#include "watch.h"

/* How often to look for a process that has no pidfd */
#define POLL_NS (50 * NSEC_PER_MSEC)
/* The descriptors that pidfds leave for the rest of the work */
#define SPARE_FDS 64

int watch_open(struct watch *watch, struct pmcctl_error *err)
{
	static const int taken[] = { SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2 };
	struct sigaction hangup;
	sigset_t mask;

	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		sigaddset(&mask, taken[i]);
	/* A blocked signal arrives even if it is ignored, which would undo nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	watch->signals = signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK);
	if (watch->signals < 0)
		return error_errno(err, "cannot wait for signals");
	watch->open = true;
	watch->wake_fd = -1;

	/* A closed pipe must fail our write, and leave us time to restore the watchdog. */
	sigaddset(&mask, SIGPIPE);
	sigprocmask(SIG_BLOCK, &mask, &watch->saved_mask);
	/* If SIGCHLD is ignored, so is the command's status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL },
		  &watch->saved_child_action);
	return 0;
}

void watch_raise_file_limit(struct watch *watch)
{
	struct rlimit *saved = &watch->saved_file_limit;

	if (!saved->rlim_max && !getrlimit(RLIMIT_NOFILE, saved))
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ saved->rlim_max, saved->rlim_max });
}

static void close_pidfd(struct watched_process *process)
{
	if (process->fd >= 0)
		close(process->fd);
	process->fd = -1;
}

void watch_close(struct watch *watch)
{
	if (watch->open)
		close(watch->signals);
	for (size_t i = 0; i < watch->nr_processes; i++)
		close_pidfd(&watch->processes[i]);
	free(watch->processes);
}

static int open_pidfd(pid_t pid)
{
	return (int)syscall(SYS_pidfd_open, pid, 0);
}

/*
 * Each process gets a pidfd now, so that a reused pid cannot mislead the wait. If descriptors
 * run short, the rest get theirs when their turn comes to be waited for.
 */
int watch_processes(struct watch *watch, const pid_t *pids, size_t nr, struct pmcctl_error *err)
{
	const long limit = sysconf(_SC_OPEN_MAX);
	int last_fd = watch->signals;

	watch->processes = calloc(nr, sizeof(*watch->processes));
	if (!watch->processes)
		return error_nomem(err);
	for (size_t i = 0; i < nr; i++) {
		const int fd = last_fd + SPARE_FDS < limit ? open_pidfd(pids[i]) : -1;

		watch->processes[i] = (struct watched_process){ pids[i], fd };
		if (fd >= 0)
			last_fd = fd;
	}
	watch->nr_processes = nr;
	return 0;
}

static void take_signals(struct watch *watch, bool just_forked)
{
	struct signalfd_siginfo info;

	while (read(watch->signals, &info, sizeof(info)) == sizeof(info)) {
		const int signo = (int)info.ssi_signo;
		/*
		 * A signal from the keyboard went to the whole process group, so the command
		 * has it already, unless it was forked after the signal came.
		 */
		const bool command_has_it =
			!just_forked && info.ssi_code == SI_KERNEL && signo != SIGHUP;

		if (signo == SIGCHLD)
			continue;
		if (watch->command && !command_has_it)
			kill(watch->command, signo);
		if (!watch->command || (signo != SIGUSR1 && signo != SIGUSR2))
			watch->interrupted = true;
	}
}

/* If pmcctl dies first, the channel closes and the command never runs. */
static void __attribute__((noreturn)) run_child(const struct watch *watch, int channel,
						char *const *argv)
{
	int code;

	sigaction(SIGCHLD, &watch->saved_child_action, NULL);
	if (watch->saved_file_limit.rlim_max)
		setrlimit(RLIMIT_NOFILE, &watch->saved_file_limit);
	if (read(channel, &code, sizeof(code)) == sizeof(code)) {
		sigprocmask(SIG_SETMASK, &watch->saved_mask, NULL);
		execvp(argv[0], argv);
		code = errno;
		send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	}
	_exit(EXIT_FAILURE);
}

int watch_fork(struct watch *watch, char *const *argv, struct pmcctl_error *err)
{
	int ends[2];
	pid_t pid;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return error_errno(err, "cannot start the command");
	pid = fork();
	if (!pid) {
		close(ends[0]);
		run_child(watch, ends[1], argv);
	}
	if (pid < 0) {
		error_format_errno(err, "cannot start the command");
		close(ends[0]);
	} else {
		watch->command = pid;
		watch->channel = ends[0];
		take_signals(watch, true);
	}
	close(ends[1]);
	return pid < 0 ? -1 : 0;
}

static bool reap(struct watch *watch, int flags)
{
	if (wait4(watch->command, &watch->status, flags, &watch->usage) <= 0)
		return false;
	watch->command = 0;
	return true;
}

void watch_abandon(struct watch *watch)
{
	close(watch->channel);
	reap(watch, 0);
}

int watch_release(struct watch *watch)
{
	int code = 0;

	/* A successful exec closes the other end, and so does the child's death. */
	if (send(watch->channel, &code, sizeof(code), MSG_NOSIGNAL) < 0 ||
	    read(watch->channel, &code, sizeof(code)) != sizeof(code)) {
		close(watch->channel);
		return 0;
	}
	watch_abandon(watch);
	return code;
}

int watch_exec(struct watch *watch, const char *name, struct pmcctl_error *err)
{
	const int code = watch_release(watch);

	errno = code;
	if (code == ENOENT && !strchr(name, '/'))
		error_format(err, PMCMOD_REASON_NOT_FOUND, "%s: command not found", name);
	else if (code)
		error_format_errno(err, "cannot run '%s'", name);
	return code;
}

static bool process_has_ended(struct watched_process *process)
{
	if (process->fd < 0)
		process->fd = open_pidfd(process->pid);
	if (process->fd < 0)
		return kill(process->pid, 0) && errno == ESRCH;
	if (poll(&(struct pollfd){ process->fd, POLLIN, 0 }, 1, 0) <= 0)
		return false;
	close_pidfd(process);
	return true;
}

static bool is_over(struct watch *watch)
{
	take_signals(watch, false);
	if (watch->command)
		return reap(watch, WNOHANG);
	while (watch->nr_ended < watch->nr_processes &&
	       process_has_ended(&watch->processes[watch->nr_ended]))
		watch->nr_ended++;
	return watch->interrupted ||
	       (watch->nr_processes && watch->nr_ended == watch->nr_processes);
}

/* Returns whether there is input on @watch->wake_fd. */
static bool sleep_at_most(const struct watch *watch, u64 wait_ns)
{
	struct pollfd fds[] = { { watch->signals, POLLIN, 0 },
				{ -1, POLLIN, 0 },
				{ watch->wake_fd, POLLIN, 0 } };
	struct timespec timeout;

	if (watch->nr_processes) {
		fds[1].fd = watch->processes[watch->nr_ended].fd;
		if (fds[1].fd < 0 && wait_ns > POLL_NS)
			wait_ns = POLL_NS;
	}
	timeout = to_timespec(wait_ns);
	return ppoll(fds, ARRAY_SIZE(fds), &timeout, NULL) > 0 && fds[2].revents;
}

bool watch_wait(struct watch *watch, u64 deadline_ns)
{
	while (!is_over(watch)) {
		const u64 now = monotonic_ns();

		if (now >= deadline_ns || sleep_at_most(watch, deadline_ns - now))
			return false;
	}
	return true;
}

bool watch_is_interrupted(struct watch *watch)
{
	if (watch->open)
		take_signals(watch, false);
	return watch->interrupted;
}

void watch_note_signal(int status, struct notes *notes)
{
	if (WIFSIGNALED(status))
		notes_add(notes, "the command was ended by signal %d (%s)", WTERMSIG(status),
			  strsignal(WTERMSIG(status)));
}

static void die_by_signal(int signo)
{
	sigset_t mask;

	/* Our core would overwrite the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(signo, SIG_DFL);
	sigemptyset(&mask);
	sigaddset(&mask, signo);
	sigprocmask(SIG_UNBLOCK, &mask, NULL);
	raise(signo);
}

int watch_exit_status(int exec_error, bool failed, int status)
{
	if (exec_error)
		return exec_error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	if (failed)
		return EXIT_TOOL_FAILED;
	if (!WIFSIGNALED(status))
		return WEXITSTATUS(status);
	die_by_signal(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}
