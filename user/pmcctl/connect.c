// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>
#include <unistd.h>

#include <pmcmod/version.h>

#include "base/text.h"
#include "base/textbuf.h"
#include "connect.h"

static error_t parse_id(int key, char *arg, struct argp_state *state)
{
	u64 *id = state->input;

	if (key != ARGP_KEY_ARG && key != OPT_LONG)
		return ARGP_ERR_UNKNOWN;
	if (*id)
		return cli_usage("give one session, not also '%s'", arg ?: "--all");
	if (key == OPT_LONG)
		*id = ALL_SESSIONS;
	else if (!text_to_u64(arg, 10, id) || !*id || *id == ALL_SESSIONS)
		return cli_usage("'%s' is not a session's number", arg);
	return 0;
}

const struct argp session_id_argp = {
	.options =
		(const struct argp_option[]){
			{ "all", OPT_LONG, NULL, 0, "Each of your sessions of 'pmcctl program'",
			  0 },
			{},
		},
	.parser = parse_id,
	.args_doc = "[ID]",
};

static error_t parse_switch(int key, char *arg, struct argp_state *state)
{
	bool *on = state->input;

	(void)arg;
	if (key != OPT_LONG)
		return ARGP_ERR_UNKNOWN;
	*on = true;
	return 0;
}

const struct argp watchdog_argp = {
	.options =
		(const struct argp_option[]){
			{ "keep-watchdog", OPT_LONG, NULL, 0,
			  "Never pause the NMI watchdog: take turns beside it, or else refuse", 0 },
			{},
		},
	.parser = parse_switch,
};

const struct argp exclusive_argp = {
	.options =
		(const struct argp_option[]){
			{ "exclusive", OPT_LONG, NULL, 0,
			  "Keep perf out where the CPU allows it, and take no turns with other sessions",
			  0 },
			{},
		},
	.parser = parse_switch,
};

static struct client *check_version(struct cli *cli, struct client *client)
{
	if (client && strcmp(client->version, PMCMOD_VERSION) != 0)
		notes_add(&cli->notes,
			  "pmcctl is version %s but the loaded module is %s; reload it",
			  PMCMOD_VERSION, client->version);
	return client;
}

struct client *cli_connect(struct cli *cli)
{
	return check_version(cli, client_open(&cli->err));
}

struct client *cli_connect_to_count(struct cli *cli)
{
	return check_version(cli, client_open_to_count(&cli->err));
}

static int refuse_choice(struct cli *cli, const struct session *sessions, size_t nr)
{
	char ids[PMCCTL_TEXT_LEN / 2];
	struct textbuf out = textbuf_init(ids, sizeof(ids));

	if (!nr) {
		error_format(&cli->err, PMCMOD_REASON_NOT_FOUND, "there is no session");
		return error_hint(&cli->err, "Start one with 'pmcctl program EVENT'.");
	}
	for (size_t i = 0; i < nr; i++)
		textbuf_add(&out, "%s%llu", i ? ", " : "", sessions[i].id);
	error_format(&cli->err, PMCMOD_REASON_USAGE, "there are %zu sessions: %s", nr, ids);
	return error_hint(&cli->err, "Name one, as in 'pmcctl %s %llu', or give --all.",
			  cli->command, sessions->id);
}

/* Moves the caller's own detached sessions to the front, and returns their number. */
static size_t select_own(struct session *sessions, size_t nr)
{
	size_t nr_own = 0;

	for (size_t i = 0; i < nr; i++) {
		if (sessions[i].uid == geteuid() && !sessions[i].leased)
			sessions[nr_own++] = sessions[i];
	}
	return nr_own;
}

/*
 * Finds the session that a command without an id means. The user's own detached sessions are
 * preferred, so that the choice does not change as those of stat and of other users come and
 * go.
 */
static int choose_session(struct cli *cli, struct client *client, u64 *id)
{
	struct session *sessions;
	size_t nr;
	int ret = 0;

	if (session_list(client, &sessions, &nr, &cli->err))
		return -1;
	nr = select_own(sessions, nr) ?: nr;
	if (nr == 1)
		*id = sessions->id;
	else
		ret = refuse_choice(cli, sessions, nr);
	free(sessions);
	return ret;
}

static int with_session(struct cli *cli, struct client *client, u64 id, session_fn *fn, void *arg)
{
	struct session_handle handle = {};
	int status = -1;

	if (!handle_attach(&handle, client, id, &cli->err))
		status = fn(cli, &handle, arg);
	handle_close(&handle);
	return status;
}

static int with_own_sessions(struct cli *cli, struct client *client, session_fn *fn, void *arg)
{
	struct session *sessions;
	int status = EXIT_SUCCESS;
	size_t nr;

	if (session_list(client, &sessions, &nr, &cli->err))
		return -1;
	nr = select_own(sessions, nr);
	if (!nr)
		status = refuse_choice(cli, sessions, nr);
	for (size_t i = 0; i < nr && status >= 0; i++) {
		const int ret = with_session(cli, client, sessions[i].id, fn, arg);

		if (ret)
			status = ret;
	}
	free(sessions);
	return status;
}

int cli_with_session(struct cli *cli, u64 id, session_fn *fn, void *arg)
{
	struct client *client = cli_connect(cli);
	int status = -1;

	if (client && id == ALL_SESSIONS)
		status = with_own_sessions(cli, client, fn, arg);
	else if (client && (id || !choose_session(cli, client, &id)))
		status = with_session(cli, client, id, fn, arg);
	client_close(client);
	return status < 0 ? cli_fail(cli) : status;
}
