// SPDX-License-Identifier: GPL-2.0
/* pmcctl program: starts a session that outlives the command. */
#include <stdlib.h>

#include "client/cgroup.h"
#include "client/metric_store.h"
#include "commands.h"
#include "connect.h"
#include "metric_options.h"
#include "metric_view.h"
#include "session_view.h"

struct program {
	struct subject_options subjects;
	struct metric_list metrics;
	struct cpulist cpus;
	const char *cgroup;
	const char *each_cgroup;
	bool exclusive;
	struct session_request request;
};

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct program *program = state->input;
	struct pmcctl_error err;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &program->subjects;
		state->child_inputs[1] = &program->request.keep_watchdog;
		state->child_inputs[2] = &program->exclusive;
		return 0;
	case 'G':
	case OPT_LONG:
		if (program->cgroup || program->each_cgroup || (key == 'G' && strchr(arg, ',')))
			return cli_usage(
				"give one cgroup with -G, or several with --for-each-cgroup");
		if (key == 'G')
			program->cgroup = arg;
		else
			program->each_cgroup = arg;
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
			{ "cgroup", 'G', "NAME", 0, "Count in this cgroup only", 0 },
			{ "for-each-cgroup", OPT_LONG, "NAMES", 0,
			  "Start a session for each of these cgroups; a name may be a regular expression",
			  0 },
			{},
		},
	.parser = parse,
	.args_doc = "[EVENT...]",
	.doc = "Start counting EVENTs, and those of any metrics, on every CPU, and return. Counting goes on until 'pmcctl release'."
	       "\vEvents that do not fit the counters together take turns, and their counts are estimates.",
	.children =
		(const struct argp_child[]){
			{ .argp = &subject_args_argp },
			{ .argp = &watchdog_argp },
			{ .argp = &exclusive_argp },
			{},
		},
};

static void report(struct cli *cli, const struct session *session, const struct layout *layout,
		   const struct metric_list *metrics)
{
	const struct event_list *list = metrics->events;

	if (layout_rotates(layout))
		notes_add(
			&cli->notes,
			"the events do not fit together, so they take turns in %zu sets and their counts are estimates",
			layout->nr_sets);
	cli_warn(cli);
	if (cli->json) {
		json_t *result = json_session(session);

		json_add_layout(result, layout, list->target, list);
		json_object_set_new(result, "metrics", metric_list_json(metrics));
		cli_emit(cli, result);
		return;
	}
	fprintf(cli->out, "Session %llu counts ", session->id);
	print_scope(cli->out, session);
	fputs(":\n", cli->out);
	print_layout(cli->out, layout, list->target, list);
	metric_list_print(cli->out, metrics);
}

/*
 * Creates one session, and stores its metrics for read. If they cannot be stored, that is a
 * refusal only if the user asked for metrics, and not if they merely came with a file of
 * events.
 */
static int create_one(struct cli *cli, struct client *client, const struct program *program,
		      struct session_handle *handle)
{
	struct pmcctl_error ignored;

	if (handle_open(handle, client, &program->request, true, &cli->notes, &cli->err))
		return -1;
	if (!metric_store_save(handle, &program->metrics, &cli->err))
		return 0;
	if (!program->subjects.metrics.nr_sources) {
		notes_add(&cli->notes, "read will show no metrics: %s", cli->err.message);
		return 0;
	}
	handle_release(handle, &cli->notes, &ignored);
	handle_close(handle);
	return -1;
}

/* Makes a session for each of @cgroups, or none at all. */
static int create_each(struct cli *cli, struct client *client, struct program *program,
		       const struct cgroup_list *cgroups)
{
	struct session_request *request = &program->request;
	struct session_handle *handles = calloc(cgroups->nr, sizeof(*handles));
	struct pmcctl_error ignored;
	size_t nr;

	if (!handles)
		return error_nomem(&cli->err);
	for (nr = 0; nr < cgroups->nr; nr++) {
		request->cgroup = cgroups->names[nr];
		request->scope = request->cgroup ? PMCMOD_SCOPE_CGROUP : PMCMOD_SCOPE_CPU;
		if (create_one(cli, client, program, &handles[nr]))
			break;
	}
	for (size_t i = 0; i < nr; i++) {
		if (nr == cgroups->nr)
			report(cli, &handles[i].session, &handles[i].layout, &program->metrics);
		else
			handle_release(&handles[i], &cli->notes, &ignored);
		handle_close(&handles[i]);
	}
	free(handles);
	return nr == cgroups->nr ? 0 : -1;
}

static int create(struct cli *cli, struct client *client, struct program *program)
{
	struct cgroup_list cgroups = {};
	int ret;

	program->request.flags = program->exclusive ? 0 : PMCMOD_SESSION_SHARED;
	if (program->each_cgroup)
		ret = cgroup_list_expand(&cgroups, program->each_cgroup, &cli->err);
	else
		ret = cgroup_list_add(&cgroups, program->cgroup, &cli->err);
	if (!ret)
		ret = create_each(cli, client, program, &cgroups);
	cgroup_list_free(&cgroups);
	return ret;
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
		subject_options_free(&program.subjects);
		return cli_fail(cli);
	}
	program.metrics.events = &list;
	program.metrics.some_cpus = program.request.cpus;
	program.metrics.plan_flags = program.cgroup || program.each_cgroup ? PMC_PLAN_PER_TASK : 0;
	ret = event_options_apply(cli, &program.subjects.events, &client->target, &list);
	if (!ret)
		ret = metric_options_apply(cli, &program.subjects.metrics, &program.metrics);
	if (!ret)
		ret = create(cli, client, &program);
	subject_options_free(&program.subjects);
	metric_list_free(&program.metrics);
	event_list_free(&list);
	client_close(client);
	return ret ? cli_fail(cli) : EXIT_SUCCESS;
}
