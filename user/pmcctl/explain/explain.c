// SPDX-License-Identifier: GPL-2.0
/* pmcctl explain: one event in every form. */
#include <stdlib.h>

#include "../commands.h"
#include "explanation.h"
#include "../options.h"

struct explain_options {
	struct target_choice target;
	struct event_options events;
};

static void explain_all(struct cli *cli, const struct event_list *list)
{
	json_t *events = cli->json ? json_array() : NULL;

	for (size_t i = 0; i < list->nr; i++) {
		struct explanation x;

		explain_event(&x, list, &list->events[i], &cli->notes);
		if (cli->json) {
			json_array_append_new(events, explain_json(&x));
			continue;
		}
		if (i)
			fputc('\n', cli->out);
		explain_print(cli->out, &x);
	}
	if (cli->json)
		cli_emit(cli, json_pack("{s:o}", "events", events));
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct explain_options *options = state->input;

	(void)arg;
	if (key != ARGP_KEY_INIT)
		return ARGP_ERR_UNKNOWN;
	state->child_inputs[0] = &options->target;
	state->child_inputs[1] = &options->events;
	return 0;
}

int cmd_explain(struct cli *cli, int argc, char **argv)
{
	static const struct argp_child children[] = {
		{ .argp = &target_argp },
		{ .argp = &event_args_argp },
		{},
	};
	static const struct argp argp = {
		.parser = parse_option,
		.args_doc = "EVENT...",
		.doc = "Show each event's name, fields, registers, counters and spellings, and whether it can be counted here.",
		.children = children,
	};
	struct explain_options options = { .events.flags = EVENT_LIST_EXPLAIN };
	struct event_list list;
	struct target target;
	int ret = cli_parse(cli, &argp, argc, argv, &options);

	if (ret)
		return ret;
	if (client_find_target(&options.target, &target, &cli->err)) {
		free(options.events.sources);
		return cli_fail(cli);
	}
	if (event_options_apply(cli, &options.events, &target, &list))
		ret = cli_fail(cli);
	else
		explain_all(cli, &list);
	event_list_free(&list);
	return ret;
}
