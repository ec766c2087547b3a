// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "../memory.h"
#include "base/text.h"
#include "base/textbuf.h"
#include "output.h"

enum {
	OPT_CSV = OPT_LONG,
	OPT_NO_MERGE,
	OPT_PER_CORE,
	OPT_PER_SOCKET,
	OPT_PER_DIE,
	OPT_PER_CLUSTER,
	OPT_PER_CACHE,
	OPT_PER_NODE,
	OPT_INTERVAL_COUNT,
	OPT_INTERVAL_CLEAR,
	OPT_NO_BIG_NUM,
	OPT_METRIC_ONLY,
	OPT_NO_METRIC_ONLY,
};

#define ONE_FORMAT "give one of --json, --csv, -x and --prometheus"

error_t output_choose(struct output *output, enum output_format format)
{
	if (output->format && output->format != format)
		return cli_usage(ONE_FORMAT);
	output->format = format;
	return 0;
}

error_t output_choose_separator(struct output *output, const char *separator)
{
	if (!*separator || strpbrk(separator, "\"\r\n"))
		return cli_usage("-x takes a separator without quotes or line ends");
	output->separator = strcmp(separator, "\\t") ? separator : "\t";
	return output_choose(output, OUTPUT_SEPARATED);
}

error_t output_choose_aggr(struct output *output, enum aggr_mode mode)
{
	if (output->aggr_mode && output->aggr_mode != mode)
		return cli_usage("give one of -A, --per-core, --per-socket and the like");
	output->aggr_mode = mode;
	return 0;
}

static error_t choose_cache(struct output *output, const char *level)
{
	u64 number = 0;

	if (level && ((*level != 'L' && *level != 'l') || !text_to_u64(level + 1, 10, &number) ||
		      !number || number > 99))
		return cli_usage("--per-cache takes a level such as L2, not '%s'", level);
	output->cache_level = (int)number;
	return output_choose_aggr(output, AGGR_CACHE);
}

static error_t parse(int key, char *arg, struct argp_state *state)
{
	struct output *output = state->input;

	switch (key) {
	case 'j':
		return output_choose(output, OUTPUT_JSON);
	case OPT_CSV:
		return output_choose(output, OUTPUT_CSV);
	case 'x':
		return output_choose_separator(output, arg);
	case 'A':
	case OPT_NO_MERGE:
		return output_choose_aggr(output, AGGR_CPU);
	case OPT_PER_CORE:
		return output_choose_aggr(output, AGGR_CORE);
	case OPT_PER_SOCKET:
		return output_choose_aggr(output, AGGR_SOCKET);
	case OPT_PER_DIE:
		return output_choose_aggr(output, AGGR_DIE);
	case OPT_PER_CLUSTER:
		return output_choose_aggr(output, AGGR_CLUSTER);
	case OPT_PER_CACHE:
		return choose_cache(output, arg);
	case OPT_PER_NODE:
		return output_choose_aggr(output, AGGR_NODE);
	case 'I':
		return cli_number("-I", arg, 1, UINT32_MAX, &output->interval_ms);
	case OPT_INTERVAL_COUNT:
		return cli_number("--interval-count", arg, 1, UINT32_MAX, &output->max_intervals);
	case OPT_INTERVAL_CLEAR:
		output->clears_screen = true;
		return 0;
	case 'B':
	case OPT_NO_BIG_NUM:
		output->plain_numbers = key != 'B';
		return 0;
	case OPT_METRIC_ONLY:
	case OPT_NO_METRIC_ONLY:
		output->metrics_only = key == OPT_METRIC_ONLY;
		return 0;
	case ARGP_KEY_END:
		if (output->max_intervals && !output->interval_ms)
			return cli_usage("--interval-count needs -I");
		if (output->clears_screen && !output->interval_ms)
			return cli_usage("--interval-clear needs -I");
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

const struct argp output_argp = {
	.options =
		(const struct argp_option[]){
			{ "no-aggr", 'A', NULL, 0, "A row for each CPU", 0 },
			{ "no-merge", OPT_NO_MERGE, NULL, 0, "The same as -A", 0 },
			{ "per-core", OPT_PER_CORE, NULL, 0, "A row for each core", 0 },
			{ "per-socket", OPT_PER_SOCKET, NULL, 0, "A row for each socket", 0 },
			{ "per-die", OPT_PER_DIE, NULL, 0, "A row for each die", 0 },
			{ "per-cluster", OPT_PER_CLUSTER, NULL, 0,
			  "A row for each cluster of cores", 0 },
			{ "per-cache", OPT_PER_CACHE, "LEVEL", OPTION_ARG_OPTIONAL,
			  "A row for each cache of the last level, or of one such as L2", 0 },
			{ "per-node", OPT_PER_NODE, NULL, 0, "A row for each NUMA node", 0 },
			{ "interval-print", 'I', "MS", 0, "Print the gains every MS milliseconds",
			  0 },
			{ "interval-count", OPT_INTERVAL_COUNT, "N", 0, "End after N intervals",
			  0 },
			{ "interval-clear", OPT_INTERVAL_CLEAR, NULL, 0,
			  "Clear the screen before each interval's table", 0 },
			{ "metric-only", OPT_METRIC_ONLY, NULL, 0,
			  "A column for each metric, and no events", 0 },
			{ "no-metric-only", OPT_NO_METRIC_ONLY, NULL, 0,
			  "The events too, which is the default", 0 },
			{ "csv", OPT_CSV, NULL, 0, "Print CSV with a header", 0 },
			{ "field-separator", 'x', "SEP", 0,
			  "Print perf's columns, with SEP between them", 0 },
			{ "json-output", 'j', NULL, 0, "The same as --json", 0 },
			{ "big-num", 'B', NULL, 0, "Commas in the table's numbers (default)", 0 },
			{ "no-big-num", OPT_NO_BIG_NUM, NULL, 0, "No commas in the table's numbers",
			  0 },
			{},
		},
	.parser = parse,
};

int output_resolve_format(struct cli *cli, struct output *output)
{
	if (cli->json && output->format && output->format != OUTPUT_JSON) {
		error_format(&cli->err, PMCMOD_REASON_USAGE, ONE_FORMAT);
		return cli_fail(cli);
	}
	if (cli->json)
		output->format = OUTPUT_JSON;
	cli->json = output->format == OUTPUT_JSON;
	return 0;
}

void output_begin_summary(struct output *output)
{
	output->interval_ms = 0;
	output->is_summary = true;
}

void output_free(struct output *output)
{
	notes_free(&output->footnotes);
}

void output_warn(struct cli *cli, const struct output *output)
{
	if (output->format == OUTPUT_TABLE || cli->out != stderr)
		cli_warn(cli);
	fflush(stderr);
}

int output_check_metrics(const struct output *output, size_t nr_metrics, struct pmcctl_error *err)
{
	if (!output->metrics_only || nr_metrics)
		return 0;
	error_format(err, PMCMOD_REASON_USAGE,
		     "--metric-only would show nothing, as there are no metrics");
	return error_hint(err, "Name some with -M.");
}

static void print_fields(struct cli *cli, const struct output *output,
			 const struct results *results)
{
	char warnings[4 * PMCCTL_TEXT_LEN];
	struct textbuf text = textbuf_init(warnings, sizeof(warnings));

	for (size_t i = 0; i < cli->notes.nr; i++)
		textbuf_add(&text, "%s%s", i ? " | " : "", cli->notes.lines[i]);
	notes_free(&cli->notes);
	if (output->metrics_only)
		print_metric_fields(cli->out, output, results, warnings);
	else if (output->format == OUTPUT_CSV)
		print_csv(cli->out, output, results, warnings);
	else
		print_separated(cli->out, output, results, warnings);
}

int output_results(struct cli *cli, struct output *output, const struct results *results,
		   const char *title, json_t *extra)
{
	json_t *result;

	memory_exit_if_failed(cli);
	output_warn(cli, output);
	switch (output->format) {
	case OUTPUT_TABLE:
		print_table(cli->out, output, results, title);
		break;
	case OUTPUT_JSON:
		result = json_results(output, results);
		json_object_update(result, extra);
		cli_emit(cli, result);
		break;
	case OUTPUT_CSV:
	case OUTPUT_SEPARATED:
		print_fields(cli, output, results);
		break;
	case OUTPUT_PROMETHEUS:
		prometheus_add(output, results);
		break;
	}
	json_decref(extra);
	output->nr_shown++;
	if (!cli_flush(cli))
		return 0;
	cli->write_error_in_err = true;
	return error_errno(&cli->err, "cannot write the result");
}
