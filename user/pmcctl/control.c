// SPDX-License-Identifier: GPL-2.0
/* pmcctl stop, start, reset and release: one verb on one session. */
#include <stdlib.h>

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

static int stop(struct cli *cli, struct session_handle *handle, void *arg)
{
	(void)arg;
	if (handle_stop(handle, &cli->err))
		return -1;
	return report(cli, &handle->session, "stopped", "is stopped, and keeps its counts");
}

static int start(struct cli *cli, struct session_handle *handle, void *arg)
{
	const struct control *control = arg;

	if (handle_start(handle, control->keep_watchdog, &cli->notes, &cli->err))
		return -1;
	return report(cli, &handle->session, "running", "is counting");
}

static int reset(struct cli *cli, struct session_handle *handle, void *arg)
{
	(void)arg;
	if (handle_reset(handle, &cli->err))
		return -1;
	return report(cli, &handle->session, handle->session.running ? "running" : "stopped",
		      "is back at zero");
}

static int end_session(struct cli *cli, struct session_handle *handle, void *arg)
{
	const struct session *session = &handle->session;
	const struct control *control = arg;

	if (session->leased && !control->id) {
		error_format(
			&cli->err, PMCMOD_REASON_BUSY,
			"the only session, %llu, is in use by process %d, which would lose its counts",
			session->id, session->pid);
		return error_hint(
			&cli->err,
			"It ends with that process. To end it now all the same, run 'pmcctl release %llu'.",
			session->id);
	}
	if (handle_release(handle, &cli->notes, &cli->err))
		return -1;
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

int cmd_stop(struct cli *cli, int argc, char **argv)
{
	return run(
		cli, argc, argv, stop,
		"Stop counting and give the PMU back. The session keeps its counts." SESSION_ID_DOC);
}

int cmd_start(struct cli *cli, int argc, char **argv)
{
	return run(cli, argc, argv, start,
		   "Let a stopped session add to its counts again." SESSION_ID_DOC);
}

int cmd_reset(struct cli *cli, int argc, char **argv)
{
	return run(
		cli, argc, argv, reset,
		"Set a session's counts and times to zero, and clear their flags." SESSION_ID_DOC);
}

int cmd_release(struct cli *cli, int argc, char **argv)
{
	return run(
		cli, argc, argv, end_session,
		"End a session: drop its counts, and restore the registers and the NMI watchdog." SESSION_ID_DOC);
}
