// SPDX-License-Identifier: GPL-2.0
/* pmcctl stop, start, reset and release: one verb on one session. */
#include <stdlib.h>

#include "client/watchdog.h"
#include "commands.h"
#include "connect.h"

struct control {
	session_fn *verb;
	u64 id;
	bool keep_watchdog;
};

static int report(struct cli *cli, const struct session *session, const char *state,
		  const char *done)
{
	cli_warn(cli);
	if (cli->json)
		cli_emit(cli, json_pack("{s:I, s:s}", "session", (json_int_t)session->id, "state",
					state));
	else
		fprintf(cli->out, "Session %llu %s.\n", session->id, done);
	return EXIT_SUCCESS;
}

static int stop(struct cli *cli, struct client *client, const struct session *session, void *arg)
{
	(void)arg;
	if (session_stop(client, session->id, &cli->err))
		return -1;
	return report(cli, session, "stopped", "is stopped, and keeps its counts");
}

static int start(struct cli *cli, struct client *client, const struct session *session, void *arg)
{
	const struct control *control = arg;

	if (session_start(client, session->id, control->keep_watchdog, &cli->notes, &cli->err))
		return -1;
	return report(cli, session, "running", "is counting");
}

static int reset(struct cli *cli, struct client *client, const struct session *session, void *arg)
{
	(void)arg;
	if (session_reset(client, session->id, &cli->err))
		return -1;
	return report(cli, session, session->running ? "running" : "stopped", "is back at zero");
}

static int release(struct cli *cli, struct client *client, const struct session *session, void *arg)
{
	(void)arg;
	if (session_delete(client, session->id, &cli->err))
		return -1;
	watchdog_restore(&cli->notes);
	return report(cli, session, "released", "is released");
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct control *control = state->input;

	(void)arg;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = &control->id;
	if (control->verb == start)
		state->child_inputs[1] = &control->keep_watchdog;
	return 0;
}

static int run(struct cli *cli, int argc, char **argv, session_fn *verb, const char *doc)
{
	const struct argp_child children[] = {
		{ .argp = &session_id_argp },
		{ .argp = verb == start ? &watchdog_argp : NULL },
		{},
	};
	const struct argp argp = { .parser = parse, .doc = doc, .children = children };
	struct control control = { .verb = verb };

	return cli_parse(cli, &argp, argc, argv, &control)
		       ?: cli_with_session(cli, control.id, verb, &control);
}

#define ID_DOC "\vThe ID may be left out when there is one session."

int cmd_stop(struct cli *cli, int argc, char **argv)
{
	return run(
		cli, argc, argv, stop,
		"Stop counting and give the PMU back. The session keeps its counts and its CPUs." ID_DOC);
}

int cmd_start(struct cli *cli, int argc, char **argv)
{
	return run(cli, argc, argv, start, "Let a stopped session add to its counts again." ID_DOC);
}

int cmd_reset(struct cli *cli, int argc, char **argv)
{
	return run(cli, argc, argv, reset,
		   "Set a session's counts and times to zero, and clear their flags." ID_DOC);
}

int cmd_release(struct cli *cli, int argc, char **argv)
{
	return run(
		cli, argc, argv, release,
		"End a session: drop its counts, and restore the registers and the NMI watchdog." ID_DOC);
}
