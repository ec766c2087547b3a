/* SPDX-License-Identifier: GPL-2.0 */
/* Runs the command of stat or record, and waits for it, for other processes, or for a signal. */
#ifndef PMCCTL_WATCH_H
#define PMCCTL_WATCH_H

#include <poll.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/error.h"

#define WATCH_NEVER UINT64_MAX

/* A subcommand that returns its command's status keeps these for itself, as env(1) does. */
enum {
	EXIT_TOOL_FAILED = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

struct watched_process {
	pid_t pid;
	int fd; /* a pidfd, or -1 */
};

struct watch {
	/*
	 * The signal mask, SIGCHLD's action and the file limit that pmcctl started with. The
	 * command gets them back.
	 */
	sigset_t saved_mask;
	struct sigaction saved_child_action;
	struct rlimit saved_file_limit; /* all zeros unless it was raised */

	bool open;
	int signals; /* a signalfd */
	int wake_fd; /* -1, or a descriptor whose input cuts a wait short */
	struct watched_process *processes;
	size_t nr_processes;
	size_t nr_ended;  /* they are waited for in turn */
	bool interrupted; /* a signal has asked for the end */

	pid_t command;	     /* 0 once it has ended */
	int channel;	     /* a socket to the command, until it is released */
	int status;	     /* from wait4() */
	struct rusage usage; /* likewise */
};

/* From here on, signals are taken by watch_wait(). The caller closes @watch even on failure. */
int watch_open(struct watch *watch, struct pmcctl_error *err);
void watch_close(struct watch *watch);
/* Lets pmcctl, but not the command, open as many files as the hard limit allows. */
void watch_raise_file_limit(struct watch *watch);
/* Makes watch_wait() return true once all of @pids have ended. */
int watch_processes(struct watch *watch, const pid_t *pids, size_t nr, struct pmcctl_error *err);

/* Forks the command, which waits for watch_release() or watch_abandon(). */
int watch_fork(struct watch *watch, char *const *argv, struct pmcctl_error *err);
/* Lets the command exec. Returns 0, or exec's errno after the child has ended. */
int watch_release(struct watch *watch);
/* Like watch_release(), but also describes a failure in @err. */
int watch_exec(struct watch *watch, const char *name, struct pmcctl_error *err);
/* Makes the forked child exit without running the command, and reaps it. */
void watch_abandon(struct watch *watch);

/*
 * Waits, and passes signals on to the command. Returns true when the command has ended or,
 * without one, when the processes have ended or a signal came. Returns false at @deadline_ns,
 * or when @watch->wake_fd has input.
 */
bool watch_wait(struct watch *watch, u64 deadline_ns);
/* Whether a signal has asked for the end, by now. */
bool watch_is_interrupted(struct watch *watch);
/* Adds a note if the wait status @status says that a signal ended the command. */
void watch_note_signal(int status, struct notes *notes);
/*
 * Returns pmcctl's exit status, given the command's wait @status. If a signal ended the
 * command, pmcctl ends itself with the same signal instead.
 */
int watch_exit_status(int exec_error, bool failed, int status);

#endif /* PMCCTL_WATCH_H */
