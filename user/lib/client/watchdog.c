// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "run_dir.h"
#include "target/host.h"
#include "watchdog.h"

#define SYSCTL	   "/proc/sys/kernel/nmi_watchdog"
#define PAUSE_FILE RUN_DIR "/watchdog-paused"
#define LOCK_FILE  RUN_DIR "/watchdog.lock"

bool watchdog_holds_pmu(const struct target *target)
{
	char state[4];

	/* POWER's watchdog runs on the decrementer, and needs no counter. */
	if (target->pmus[0].hw.vendor == PMCMOD_VENDOR_POWER)
		return false;
	/*
	 * If the sysctl is unreadable, assume that it is on. The attempt to pause it will
	 * then fail with the true cause.
	 */
	if (sysfs_read(state, sizeof(state), SYSCTL))
		return errno != ENOENT;
	return *state == '1';
}

bool watchdog_is_paused(void)
{
	return !access(PAUSE_FILE, F_OK);
}

/* The watchdog counts cycles, for which perf takes a fixed counter, or else the lowest one. */
u64 watchdog_counter(const struct target *target)
{
	const u64 counters = target->pmus[0].hw.counters;

	return counters & PMC_FIXED(1) ?: BIT_ULL(0);
}

static bool set_fits(const struct target *target, const struct layout *layout,
		     const struct layout_set *set)
{
	struct pmc_event events[PMCMOD_MAX_SET_EVENTS];
	struct pmc_pmu pmu = target->pmus[set->pmu].hw;
	struct pmc_refusal refusal;
	struct pmc_plan plan;

	if (set->nr > ARRAY_SIZE(events))
		return false;
	for (size_t i = 0; i < set->nr; i++)
		events[i] = layout->events[set->first + i].hw;
	pmu.counters &= ~watchdog_counter(target);
	return pmc_plan(&pmu, events, set->nr, 0, &plan, &refusal);
}

bool watchdog_leaves_room(const struct target *target, const struct layout *layout)
{
	for (size_t i = 0; i < layout->nr_sets; i++) {
		if (!set_fits(target, layout, &layout->sets[i]))
			return false;
	}
	return true;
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

static bool can_write_sysctl(void)
{
	return !faccessat(AT_FDCWD, SYSCTL, W_OK, AT_EACCESS);
}

/* Only root may open the lock file, since otherwise any user could hold the lock for ever. */
int watchdog_lock(void)
{
	int fd, code;

	if (!can_write_sysctl() || run_dir_make())
		return -errno;
	fd = open(LOCK_FILE, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
	if (fd < 0)
		return -errno;
	while (flock(fd, LOCK_EX)) {
		code = errno;
		if (code != EINTR) {
			close(fd);
			return -code;
		}
	}
	return fd;
}

/* A child forked meanwhile shares the lock, so closing alone would not free it. */
void watchdog_unlock(int lock)
{
	if (lock < 0)
		return;
	flock(lock, LOCK_UN);
	close(lock);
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

int watchdog_pause(int lock, struct pmcctl_error *err)
{
	const bool was_paused = watchdog_is_paused();

	if (lock < 0) {
		const char *path = can_write_sysctl() ? RUN_DIR : SYSCTL;

		errno = -lock;
		return refuse_pause(path, err);
	}
	if (write_file(PAUSE_FILE, O_CREAT, ""))
		return refuse_pause(PAUSE_FILE, err);
	if (!write_file(SYSCTL, 0, "0\n"))
		return 0;
	refuse_pause(SYSCTL, err);
	if (!was_paused)
		unlink(PAUSE_FILE);
	return -1;
}

/*
 * A stopped session may need the pause too, since whoever restarts it may have no right to
 * pause the watchdog.
 */
static bool session_needs_pause(struct client *client, const struct session *session)
{
	struct pmcctl_error err;
	struct layout layout;
	bool fits;

	if (!(session->flags & PMCMOD_SESSION_SHARED))
		return true;
	if (layout_get(client, session->id, &layout, &err))
		return err.reason != PMCMOD_REASON_NOT_FOUND;
	fits = watchdog_leaves_room(&client->target, &layout);
	layout_free(&layout);
	return !fits;
}

/* Whether any session needs the pause. If the sessions cannot all be seen, it assumes so. */
static bool pause_is_needed(void)
{
	struct pmcctl_error err;
	struct client *client = client_open(&err);
	struct session *sessions = NULL;
	bool needed = false;
	size_t nr = 0;

	if (!client)
		return err.reason != PMCMOD_REASON_NO_MODULE;
	if (client->target.user_only || session_list(client, &sessions, &nr, &err))
		needed = true;
	for (size_t i = 0; i < nr && !needed; i++)
		needed = session_needs_pause(client, &sessions[i]);
	free(sessions);
	client_close(client);
	return needed;
}

/*
 * If an exclusive session holds the PMU, the kernel fails to start the watchdog
 * and says nothing. One can start at any time, since other users take no lock.
 * A disabled perf event settles it: either that fails with EBUSY, or no exclusive
 * session can start until it is closed.
 */
static int reserve_pmu_for_perf(void)
{
	const struct perf_event_attr attr = {
		.type = PERF_TYPE_HARDWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_HW_CPU_CYCLES,
		.disabled = 1,
		.exclude_kernel = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static void resume(struct notes *notes)
{
	const int reservation = reserve_pmu_for_perf();
	char cause[128];

	/* An exclusive session has the PMU. Its end will try to restore the watchdog again. */
	if (reservation < 0 && errno == EBUSY)
		return;
	/* The kernel acts only on a change, and someone may have written 1 during the pause. */
	if (write_file(SYSCTL, 0, "0\n") || write_file(SYSCTL, 0, "1\n") || unlink(PAUSE_FILE))
		notes_add(notes, "cannot restore the NMI watchdog: %s",
			  strerror_r(errno, cause, sizeof(cause)));
	else
		notes_add(notes, "restored the NMI watchdog");
	if (reservation >= 0)
		close(reservation);
}

void watchdog_restore(struct notes *notes)
{
	int lock;

	if (!watchdog_is_paused())
		return;
	lock = watchdog_lock();
	if (watchdog_is_paused() && !pause_is_needed()) {
		if (lock >= 0)
			resume(notes);
		else
			notes_add(
				notes,
				"the NMI watchdog is still paused; any pmcctl command run as root restores it");
	}
	watchdog_unlock(lock);
}

/*
 * If the sysctl is on while an exclusive session runs, it was switched on after the session
 * began, and the kernel failed to start the watchdog.
 */
void watchdog_record_if_blocked(const struct target *target, const struct session *session)
{
	const struct pmc_pmu *pmu = &target->pmus[0].hw;
	int lock;

	if (!session->running || (session->flags & PMCMOD_SESSION_SHARED))
		return;
	/* From version 6, no session can keep perf out. */
	if (pmu->vendor == PMCMOD_VENDOR_INTEL && pmu->version >= 6)
		return;
	if (!watchdog_holds_pmu(target) || watchdog_is_paused() || host_watchdog_is_buddy())
		return;
	lock = watchdog_lock();
	if (lock >= 0)
		write_file(PAUSE_FILE, O_CREAT, "");
	watchdog_unlock(lock);
}
