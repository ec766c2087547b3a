// SPDX-License-Identifier: GPL-2.0
/* Restoring the watchdog for a process that exits without closing its sessions. */
#include <stdlib.h>
#include <unistd.h>

#include "exit.h"
#include "session.h"
#include "watchdog.h"

/* If this fails, the pause stays on record, and the next pmcctl command ends it. */
static void end_own_sessions(struct client *client)
{
	struct pmcctl_error ignored;
	struct session *sessions;
	size_t nr;

	if (session_list(client, &sessions, &nr, &ignored))
		return;
	for (size_t i = 0; i < nr; i++) {
		if (sessions[i].leased && sessions[i].pid == getpid())
			session_delete(client, sessions[i].id, &ignored);
	}
	free(sessions);
}

void client_prepare_exit(void)
{
	struct pmcctl_error ignored;
	struct client *client;

	if (!watchdog_is_paused())
		return;
	client = client_open(&ignored);
	if (client)
		end_own_sessions(client);
	client_close(client);
	watchdog_restore(NULL);
}
