/* SPDX-License-Identifier: GPL-2.0 */
/* Reaching the module, and the session that the user means. */
#ifndef PMCCTL_CONNECT_H
#define PMCCTL_CONNECT_H

#include "cli.h"
#include "client/handle.h"

/* In place of an id: each of the user's sessions of 'pmcctl program' */
#define ALL_SESSIONS UINT64_MAX

/* An optional session id as the one argument, or --all. Its input is a u64, left 0 without one. */
extern const struct argp session_id_argp;
/* --keep-watchdog, and --exclusive. The input of each is a bool. */
extern const struct argp watchdog_argp, exclusive_argp;

/*
 * Connects to the module, or returns NULL with the reason in cli->err. Adds a note if the
 * module's version is not the tool's.
 */
struct client *cli_connect(struct cli *cli);
/* Like cli_connect(), but refuses a machine without a PMU, so that no event gets the blame. */
struct client *cli_connect_to_count(struct cli *cli);

#define SESSION_ID_DOC \
	"\vThe ID may be left out when you have one session of 'pmcctl program', or when there is no other."

typedef int session_fn(struct cli *cli, struct session_handle *handle, void *arg);
/*
 * Calls @fn on session @id, or on each of ALL_SESSIONS. If @id is 0, the session is the user's
 * one detached session, or else the machine's only one. @fn returns an exit status, or -1 with
 * cli->err set. Returns the exit status, with any refusal reported.
 */
int cli_with_session(struct cli *cli, u64 id, session_fn *fn, void *arg);

#endif /* PMCCTL_CONNECT_H */
