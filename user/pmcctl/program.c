// SPDX-License-Identifier: GPL-2.0
/* pmcctl program: starts a session that outlives the command. */
#include <stdlib.h>

#include "commands.h"
#include "connect.h"
#include "options.h"
#include "session_view.h"

struct program {
	struct event_options events;
	struct cpulist cpus;
	struct session_request request;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct program *program = state->input;
	struct pmcctl_error err;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &program->events;
		state->child_inputs[1] = &program->request.keep_watchdog;
		return 0;
	case 'C':
		program->request.cpus = &program->cpus;
		return cpulist_parse(&program->cpus, arg, &err) ? cli_usage("%s", err.message) : 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp program_argp = {
	.options =
		(const struct argp_option[]){
			{ "cpu", 'C', "LIST", 0, "Count on these CPUs only, as in 0-3,8", 0 },
			{},
		},
	.parser = parse,
	.args_doc = "EVENT...",
	.doc = "Start counting EVENTs on every CPU, and return. Counting goes on until 'pmcctl release'."
	       "\vEvents that do not fit the counters together take turns, and their counts are estimates.",
	.children =
		(const struct argp_child[]){
			{ .argp = &event_args_argp },
			{ .argp = &watchdog_argp },
			{},
		},
};

static void report(struct cli *cli, const struct session *session, const struct layout *layout,
		   const struct event_list *list)
{
	if (layout_rotates(layout))
		notes_add(
			&cli->notes,
			"the events do not fit together, so they take turns in %zu sets and their counts are estimates",
			layout->nr_sets);
	cli_warn(cli);
	if (cli->json) {
		json_t *result = json_session(session);

		json_add_layout(result, layout, list->target, list);
		cli_emit(cli, result);
		return;
	}
	fprintf(cli->out, "Session %llu counts ", session->id);
	print_scope(cli->out, session);
	fputs(":\n", cli->out);
	print_layout(cli->out, layout, list->target, list);
}

static int create(struct cli *cli, struct client *client, const struct session_request *request)
{
	struct session_handle handle;

	if (handle_open(&handle, client, request, true, &cli->notes, &cli->err))
		return -1;
	report(cli, &handle.session, &handle.layout, request->list);
	handle_close(&handle);
	return 0;
}

int cmd_program(struct cli *cli, int argc, char **argv)
{
	struct event_list list;
	struct program program = { .request = { .list = &list, .mode = PACK_ROTATING } };
	struct client *client;
	int ret = cli_parse(cli, &program_argp, argc, argv, &program);

	if (ret)
		return ret;
	client = cli_connect_to_count(cli);
	if (!client) {
		free(program.events.sources);
		return cli_fail(cli);
	}
	ret = event_options_apply(cli, &program.events, &client->target, &list)
		      ?: create(cli, client, &program.request);
	event_list_free(&list);
	client_close(client);
	return ret ? cli_fail(cli) : EXIT_SUCCESS;
}
