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

#include "../clock.h"
#include "watch.h"

#ifndef PIDFD_THREAD
#define PIDFD_THREAD O_EXCL /* Linux 6.9 */
#endif

/* How often to look for a task that has no pidfd */
#define PROBE_NS (50 * NSEC_PER_MSEC)

int watch_open(struct watch *watch, struct pmcctl_error *err)
{
	static const int taken[] = { SIGCHLD, SIGINT, SIGTERM, SIGQUIT, SIGUSR1, SIGUSR2 };
	struct sigaction hangup;
	sigset_t mask;

	watch->fds = malloc(sizeof(*watch->fds));
	if (!watch->fds)
		return error_nomem(err);
	sigemptyset(&mask);
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		sigaddset(&mask, taken[i]);
	/* A blocked signal arrives even if it is ignored, which would undo nohup. */
	if (!sigaction(SIGHUP, NULL, &hangup) && hangup.sa_handler != SIG_IGN)
		sigaddset(&mask, SIGHUP);
	watch->fds[0] =
		(struct pollfd){ signalfd(-1, &mask, SFD_CLOEXEC | SFD_NONBLOCK), POLLIN, 0 };
	if (watch->fds[0].fd < 0)
		return error_errno(err, "cannot wait for signals");

	/* A closed pipe must fail our write, and leave us time to restore the watchdog. */
	sigaddset(&mask, SIGPIPE);
	sigprocmask(SIG_BLOCK, &mask, &watch->found_mask);
	/* If SIGCHLD is ignored, so is the command's status. */
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL },
		  &watch->found_child_action);
	return 0;
}

void watch_close(struct watch *watch)
{
	for (size_t i = 0; watch->fds && i <= watch->nr_tasks; i++) {
		if (watch->fds[i].fd >= 0)
			close(watch->fds[i].fd);
	}
	free(watch->fds);
	free(watch->tasks);
}

static int open_pidfd(pid_t pid, bool thread)
{
	const long fd = thread ? syscall(SYS_pidfd_open, pid, PIDFD_THREAD) : -1;

	/* An older kernel has them only for a process' first thread, which lingers till its end. */
	return (int)(fd >= 0 ? fd : syscall(SYS_pidfd_open, pid, 0));
}

int watch_tasks(struct watch *watch, const pid_t *pids, size_t nr, bool threads,
		struct pmcctl_error *err)
{
	struct pollfd *fds = reallocarray(watch->fds, nr + 1, sizeof(*fds));

	watch->fds = fds ?: watch->fds;
	watch->tasks = calloc(nr, sizeof(*pids));
	if (!fds || !watch->tasks)
		return error_nomem(err);
	for (size_t i = 0; i < nr; i++) {
		watch->tasks[i] = pids[i];
		fds[i + 1] = (struct pollfd){ open_pidfd(pids[i], threads), POLLIN, 0 };
	}
	watch->nr_tasks = nr;
	return 0;
}

static void take_signals(struct watch *watch, bool just_forked)
{
	struct signalfd_siginfo info;

	while (read(watch->fds[0].fd, &info, sizeof(info)) == sizeof(info)) {
		const int signo = (int)info.ssi_signo;
		/* Those of the keyboard went to the whole process group, as it was then. */
		const bool has_it = !just_forked && info.ssi_code == SI_KERNEL && signo != SIGHUP;

		if (signo == SIGCHLD)
			continue;
		if (watch->command && !has_it)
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

	sigaction(SIGCHLD, &watch->found_child_action, NULL);
	if (read(channel, &code, sizeof(code)) == sizeof(code)) {
		sigprocmask(SIG_SETMASK, &watch->found_mask, NULL);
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

static u64 timeval_ns(const struct timeval *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_usec * 1000ULL;
}

static bool reap(struct watch *watch, int flags)
{
	struct rusage usage;

	if (wait4(watch->command, &watch->status, flags, &usage) <= 0)
		return false;
	watch->command = 0;
	watch->user_ns = timeval_ns(&usage.ru_utime);
	watch->system_ns = timeval_ns(&usage.ru_stime);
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

/* Whether the last task has ended. If one has no pidfd, it brings the wake-up forward. */
static bool tasks_have_ended(struct watch *watch, u64 *wait_ns)
{
	size_t left = 0;

	for (size_t i = 0; i < watch->nr_tasks; i++) {
		struct pollfd *fd = &watch->fds[i + 1];

		if (fd->fd >= 0 && fd->revents) {
			close(fd->fd);
			fd->fd = -1;
			watch->tasks[i] = 0;
		} else if (fd->fd < 0 && watch->tasks[i]) {
			if (kill(watch->tasks[i], 0) && errno == ESRCH)
				watch->tasks[i] = 0;
			*wait_ns = *wait_ns < PROBE_NS ? *wait_ns : PROBE_NS;
		}
		left += !!watch->tasks[i];
	}
	return watch->nr_tasks && !left;
}

bool watch_wait(struct watch *watch, u64 deadline_ns)
{
	for (bool polled = false;; polled = true) {
		const u64 now = monotonic_ns();
		u64 wait = deadline_ns > now ? deadline_ns - now : 0;
		struct timespec timeout;

		take_signals(watch, false);
		if (watch->command ? reap(watch, WNOHANG)
				   : watch->interrupted || tasks_have_ended(watch, &wait))
			return true;
		if (!wait && polled)
			return false;
		timeout = to_timespec(wait);
		ppoll(watch->fds, watch->nr_tasks + 1, &timeout, NULL);
	}
}

void watch_die(int signo)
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
