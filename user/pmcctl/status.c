// SPDX-License-Identifier: GPL-2.0
/* pmcctl status: the sessions, their owners and their registers. */
#include <stdlib.h>

#include "client/watchdog.h"
#include "commands.h"
#include "connect.h"
#include "session_view.h"

static error_t parse(int key, char *arg, struct argp_state *state)
{
	bool *verbose = state->input;

	(void)arg;
	if (key != 'v')
		return ARGP_ERR_UNKNOWN;
	*verbose = true;
	return 0;
}

static const struct argp status_argp = {
	.options =
		(const struct argp_option[]){
			{ "verbose", 'v', NULL, 0, "Also read the registers of each CPU", 0 },
			{},
		},
	.parser = parse,
	.doc = "List the sessions, with their owners and events.",
};

static void append_regs(unsigned int cpu, const struct reg_list *regs, void *array)
{
	json_array_append_new(array,
			      json_pack("{s:i, s:o}", "cpu", cpu, "registers", json_regs(regs)));
}

static void print_cpu_regs(unsigned int cpu, const struct reg_list *regs, void *out)
{
	fprintf(out, "  CPU %u:", cpu);
	print_regs(out, regs);
}

static json_t *json_owned_session(const struct session *session)
{
	json_t *object = json_session(session);

	json_object_set_new(object, "uid", json_integer(session->uid));
	json_object_set_new(object, "pid", json_integer(session->pid));
	json_object_set_new(object, "leased", json_boolean(session->leased));
	json_object_set_new(object, "exclusive",
			    json_boolean(!(session->flags & PMCMOD_SESSION_SHARED)));
	return object;
}

static void print_owned_session(FILE *out, const struct session *session)
{
	fprintf(out, "Session %llu, %s%s: ", session->id, session->running ? "running" : "stopped",
		session->flags & PMCMOD_SESSION_SHARED ? "" : ", exclusive");
	print_scope(out, session);
	fprintf(out, "; user %u, ", session->uid);
	if (session->leased)
		fprintf(out, "ends with process %d\n", session->pid);
	else
		fputs("until released\n", out);
}

/* @object is the session's JSON, or NULL for text. */
static int show_details(struct cli *cli, struct client *client, u64 id, bool verbose,
			json_t *object)
{
	struct layout layout;
	json_t *live;

	if (layout_get(client, id, &layout, &cli->err))
		return -1;
	if (object)
		json_add_layout(object, &layout, &client->target, NULL);
	else
		print_layout(cli->out, &layout, &client->target, NULL);
	layout_free(&layout);

	if (!verbose)
		return 0;
	if (!object)
		return layout_read_regs(client, id, print_cpu_regs, cli->out, &cli->err);
	live = json_array();
	json_object_set_new(object, "live", live);
	return layout_read_regs(client, id, append_regs, live, &cli->err);
}

static int show_session(struct cli *cli, struct client *client, const struct session *session,
			bool verbose, json_t *array)
{
	json_t *object = cli->json ? json_owned_session(session) : NULL;

	if (object)
		json_array_append_new(array, object);
	else
		print_owned_session(cli->out, session);
	if (!show_details(cli, client, session->id, verbose, object))
		return 0;
	/* If the session is another user's or has just ended, the rest are still listed. */
	if (cli->err.reason != PMCMOD_REASON_PERMISSION &&
	    cli->err.reason != PMCMOD_REASON_NOT_FOUND)
		return -1;
	notes_add(&cli->notes, "no details of session %llu: %s", session->id, cli->err.message);
	return 0;
}

static int show_sessions(struct cli *cli, struct client *client, bool verbose)
{
	struct session *sessions;
	json_t *array;
	size_t nr;
	int ret = 0;

	if (session_list(client, &sessions, &nr, &cli->err))
		return -1;
	array = json_array();
	for (size_t i = 0; i < nr && !ret; i++)
		ret = show_session(cli, client, &sessions[i], verbose, array);
	free(sessions);

	if (!ret && cli->json)
		cli_emit(cli, json_pack("{s:O, s:b}", "sessions", array, "watchdog_paused",
					watchdog_is_paused()));
	else if (!nr)
		fputs("No session.\n", cli->out);
	else if (!ret && watchdog_is_paused())
		fputs("The NMI watchdog is paused until no session needs that.\n", cli->out);
	json_decref(array);
	return ret;
}

int cmd_status(struct cli *cli, int argc, char **argv)
{
	struct client *client;
	bool verbose = false;
	int ret = cli_parse(cli, &status_argp, argc, argv, &verbose);

	if (ret)
		return ret;
	client = cli_connect(cli);
	ret = client ? show_sessions(cli, client, verbose) : -1;
	client_close(client);
	return ret ? cli_fail(cli) : EXIT_SUCCESS;
}
