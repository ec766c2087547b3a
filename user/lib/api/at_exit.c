// SPDX-License-Identifier: GPL-2.0
/* Cleans up for a program that exits with a region or a session open. */
#include <pthread.h>
#include <unistd.h>

#include "api.h"
#include "client/exit.h"

/*
 * The process that last opened a region or a session. A forked child finds its parent's id
 * here, and so leaves the parent's sessions alone.
 */
static _Atomic pid_t counting_pid;

void api_watch_exit(void)
{
	counting_pid = getpid();
}

/*
 * The kernel ends the sessions of a process that exits, but cannot restore the
 * watchdog. The priority puts this after the destructors of a statically linked
 * program, which may still read their regions.
 */
__attribute__((destructor(101))) static void restore_watchdog_at_exit(void)
{
	int cancel_state;

	if (counting_pid != getpid())
		return;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	client_prepare_exit();
	pthread_setcancelstate(cancel_state, NULL);
}
