// SPDX-License-Identifier: GPL-2.0
/* pmcctl probe: what this machine's PMU gives, what it withholds, and who can change that. */
#include <signal.h>
#include <stdlib.h>

#include "client/watchdog.h"
#include "commands.h"
#include "compare_print.h"
#include "connect.h"
#include "options.h"
#include "probe/probe.h"
#include "report/report.h"

struct probe_options {
	struct target_choice target;
	struct compare_style style;
	const char *output;
	bool keep_watchdog;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct probe_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->target;
		state->child_inputs[1] = &options->keep_watchdog;
		return 0;
	case 'o':
		options->output = arg;
		return 0;
	case 'v':
		options->style.verbose = true;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp probe_argp = {
	.options =
		(const struct argp_option[]){
			{ "output", 'o', "FILE", 0,
			  "Also save the report in FILE, for 'pmcctl compare'", 0 },
			{ "verbose", 'v', NULL, 0, "Name every lost event", 0 },
			{},
		},
	.parser = parse_option,
	.doc = "Try every counter and feature, and give the cause and remedy of each loss.\vWithout the module, or with --model, --env or --smt, nothing is tried, and the report holds what the rules say.",
	.children = (const struct argp_child[]){ { .argp = &target_argp },
						 { .argp = &watchdog_argp },
						 {} },
};

/*
 * Signals are blocked during the probe, so that none can leave the NMI watchdog paused. The
 * probe is brief, so they do not wait long.
 */
static json_t *try_machine(struct cli *cli, struct client *client, bool keep_watchdog)
{
	sigset_t all, saved;
	json_t *report;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &saved);
	report = probe_run(client, &client->target, keep_watchdog, &cli->notes, &cli->err);
	watchdog_restore(&cli->notes);
	sigprocmask(SIG_SETMASK, &saved, NULL);
	return report;
}

static json_t *make_report(struct cli *cli, const struct probe_options *options)
{
	const struct target_choice *wanted = &options->target;
	const bool is_this_machine = !wanted->model && !wanted->has_env && !wanted->has_smt;
	struct pmcctl_error untried;
	struct client *client;
	struct target target;
	json_t *report;

	if (is_this_machine) {
		client = cli_connect(cli);
		if (client) {
			report = try_machine(cli, client, options->keep_watchdog);
			client_close(client);
			return report;
		}
		if (cli->err.reason == PMCMOD_REASON_UNSUPPORTED)
			return NULL;
		untried = cli->err;
	}
	if (client_find_target(wanted, &target, &cli->err))
		return NULL;
	/* Without a PMU there is nothing to try, and the report says so. */
	if (is_this_machine && target.pmus[0].hw.counters)
		notes_add(&cli->notes, "nothing was tried: %s. %s", untried.message, untried.hint);
	return probe_run(NULL, &target, false, &cli->notes, &cli->err);
}

/* A single report is printed as a comparison with one column. */
static int print_report(struct cli *cli, const struct probe_options *options, const json_t *report)
{
	json_t *comparison = comparison_new();
	const int ret =
		comparison_add(comparison, json_text(options->output ?: report_text(report, "id")),
			       report, &cli->err);

	comparison = comparison_finish(comparison);
	if (!ret)
		compare_print(cli->out, comparison, &options->style);
	json_decref(comparison);
	return ret;
}

int cmd_probe(struct cli *cli, int argc, char **argv)
{
	struct probe_options options = {};
	int ret = cli_parse(cli, &probe_argp, argc, argv, &options);
	json_t *report;

	if (ret)
		return ret;
	report = make_report(cli, &options);
	if (!report)
		return cli_fail(cli);

	if (options.output && json_dump_file(report, options.output, JSON_INDENT(1)))
		ret = error_errno(&cli->err, "cannot write %s", options.output);
	else if (cli->json)
		cli_emit(cli, json_incref(report));
	else
		ret = print_report(cli, &options, report);
	json_decref(report);
	return ret ? cli_fail(cli) : EXIT_SUCCESS;
}
