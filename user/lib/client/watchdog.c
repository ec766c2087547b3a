// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "run_dir.h"
#include "session.h"
#include "watchdog.h"

#define SYSCTL "/proc/sys/kernel/nmi_watchdog"
#define NOTE   RUN_DIR "/watchdog-paused"
#define LOCK   RUN_DIR "/watchdog.lock"

bool watchdog_holds_pmu(const struct target *target)
{
	char state = '0';
	int fd;

	/* POWER's runs on the decrementer. */
	if (target->pmus[0].hw.vendor == PMCMOD_VENDOR_POWER)
		return false;
	fd = open(SYSCTL, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return false;
	if (read(fd, &state, 1) != 1)
		state = '0';
	close(fd);
	return state == '1';
}

bool watchdog_is_paused(void)
{
	return !access(NOTE, F_OK);
}

static int write_file(const char *path, int flags, const char *text)
{
	const int fd = open(path, O_WRONLY | O_CLOEXEC | flags, 0644);
	bool written;

	if (fd < 0)
		return -1;
	written = write(fd, text, strlen(text)) >= 0;
	return close(fd) || !written ? -1 : 0;
}

/* Root's alone, or any user could hold it for ever. */
static int take_lock(void)
{
	int fd;

	if (run_dir_make())
		return -1;
	fd = open(LOCK, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	while (fd >= 0 && flock(fd, LOCK_EX)) {
		if (errno != EINTR) {
			close(fd);
			return -1;
		}
	}
	return fd;
}

/* A child forked meanwhile shares the lock, so closing alone would not free it. */
static void drop_lock(int lock)
{
	flock(lock, LOCK_UN);
	close(lock);
}

static int resume(void)
{
	return write_file(SYSCTL, 0, "1\n") || unlink(NOTE) ? -1 : 0;
}

/* @path is what could not be written, for the reason in errno. */
static int refuse_pause(const char *path, struct pmcctl_error *err)
{
	const bool unprivileged = geteuid() && (errno == EACCES || errno == EPERM);

	error_format_errno(
		err, "the NMI watchdog holds the counters, and cannot be paused: cannot write %s",
		path);
	err->reason = PMCMOD_REASON_BUSY;
	if (unprivileged)
		return error_hint(err,
				  "Run as root, or have root run 'sysctl kernel.nmi_watchdog=0'.");
	return error_hint(err, "Make that writable, or run 'sysctl kernel.nmi_watchdog=0' first.");
}

int watchdog_pause(struct pmcctl_error *err)
{
	const int lock = take_lock();

	if (lock < 0)
		return refuse_pause(RUN_DIR, err);
	if (write_file(NOTE, O_CREAT, ""))
		refuse_pause(NOTE, err);
	else if (write_file(SYSCTL, 0, "0\n"))
		refuse_pause(SYSCTL, err);
	else
		return lock;
	unlink(NOTE);
	drop_lock(lock);
	return -1;
}

void watchdog_end_pause(int lock, struct notes *notes, bool needed)
{
	if (needed || resume())
		notes_add(
			notes,
			"paused the NMI watchdog, which held the counters; it will be restored when the last session ends");
	drop_lock(lock);
}

/* False also if we may not ask. */
static bool no_session_is_left(void)
{
	struct pmcctl_error err;
	struct client *client = client_open(&err);
	struct session *sessions = NULL;
	size_t nr;
	int ret;

	if (!client)
		return err.reason == PMCMOD_REASON_NO_MODULE;

	ret = session_list(client, &sessions, &nr, &err);
	free(sessions);
	client_close(client);
	return !ret && !nr;
}

void watchdog_restore(struct notes *notes)
{
	int lock;

	if (!watchdog_is_paused())
		return;
	lock = take_lock();
	if (watchdog_is_paused() && no_session_is_left()) {
		if (lock >= 0 && !resume())
			notes_add(notes, "restored the NMI watchdog");
		else
			notes_add(
				notes,
				"the NMI watchdog is still paused; any pmcctl command run as root restores it");
	}
	if (lock >= 0)
		drop_lock(lock);
}
