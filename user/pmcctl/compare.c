// SPDX-License-Identifier: GPL-2.0
/* pmcctl compare: access reports side by side. */
#include <stdlib.h>

#include "commands.h"
#include "compare_metrics.h"
#include "compare_print.h"
#include "report/report.h"

/* The exit statuses are those of diff(1). */
enum {
	EXIT_DIFFERENT = 1,
	EXIT_TROUBLE = 2,
};

enum {
	OPT_MARKDOWN = OPT_LONG
};

struct compare_options {
	struct compare_style style;
	char **paths;
	size_t nr_paths;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct compare_options *options = state->input;

	switch (key) {
	case 'v':
		options->style.verbose = true;
		return 0;
	case OPT_MARKDOWN:
		options->style.markdown = true;
		return 0;
	case ARGP_KEY_ARG:
		options->paths[options->nr_paths++] = arg;
		return 0;
	case ARGP_KEY_END:
		return options->nr_paths < 2 ? cli_usage("give two or more reports") : 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp compare_argp = {
	.options =
		(const struct argp_option[]){
			{ "verbose", 'v', NULL, 0,
			  "Name every lost event and metric, and every file", 0 },
			{ "markdown", OPT_MARKDOWN, NULL, 0, "Print Markdown", 0 },
			{},
		},
	.parser = parse_option,
	.args_doc = "REPORT REPORT...",
	.doc = "Put reports of 'pmcctl probe' side by side, differences first.\vReports with the same access share a column. The exit status is 0 if all have the same access, 1 if they differ, and 2 for trouble.",
};

static int add_reports(struct cli *cli, const struct compare_options *options, json_t *comparison)
{
	json_t *versions = json_object();
	int ret = 0;

	for (size_t i = 0; !ret && i < options->nr_paths; i++) {
		json_t *report = report_load(options->paths[i], &cli->err);

		if (report)
			ret = comparison_add(comparison, json_text(options->paths[i]), report,
					     &cli->err);
		else
			ret = -1;
		json_object_set_new(versions, report_text(report, "version"), json_true());
		json_decref(report);
	}
	if (!ret && json_object_size(versions) > 1)
		notes_add(&cli->notes,
			  "the reports come from %zu versions of pmcctl, whose catalogs may differ",
			  json_object_size(versions));
	json_decref(versions);
	return ret;
}

static int compare(struct cli *cli, const struct compare_options *options)
{
	json_t *comparison = comparison_new();
	int status;

	if (add_reports(cli, options, comparison)) {
		json_decref(comparison);
		cli_fail(cli);
		return EXIT_TROUBLE;
	}
	comparison = comparison_finish(comparison);
	compare_add_metrics(comparison);
	status = report_flag(comparison, "same") ? EXIT_SUCCESS : EXIT_DIFFERENT;
	if (cli->json) {
		cli_emit(cli, comparison);
	} else {
		if (!status)
			fputs("All reports show the same access.\n\n", cli->out);
		compare_print(cli->out, comparison, &options->style);
		json_decref(comparison);
	}
	return cli_flush(cli) ? EXIT_TROUBLE : status;
}

int cmd_compare(struct cli *cli, int argc, char **argv)
{
	struct compare_options options = { .paths = calloc(argc, sizeof(char *)) };
	int status;

	if (!options.paths) {
		error_format_errno(&cli->err, "cannot list the reports");
		cli_fail(cli);
		return EXIT_TROUBLE;
	}
	status = cli_parse(cli, &compare_argp, argc, argv, &options) ?: compare(cli, &options);
	free(options.paths);
	return status;
}
