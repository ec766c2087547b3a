// SPDX-License-Identifier: GPL-2.0
/* pmcctl import: adds event and metric files to a catalog. */
#include <stdlib.h>

#include "base/words.h"
#include "commands.h"
#include "import/import.h"
#include "metric/formula.h"
#include "options.h"

enum {
	OPT_CATALOG = OPT_LONG,
	OPT_CORE_TYPE,
};

struct import_options {
	struct target_choice target;
	const char *dir;
	const char *core_type;
	const char **paths;
	size_t nr_paths;
};

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct import_options *options = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &options->target;
		return 0;
	case OPT_CATALOG:
		options->dir = arg;
		return *arg ? 0 : cli_usage("--catalog needs a folder");
	case OPT_CORE_TYPE:
		options->core_type = arg;
		lower_case(arg);
		if (!word_in(arg, "cpu cpu_core cpu_atom cpu_lowpower"))
			return cli_usage(
				"--core-type takes cpu_core, cpu_atom or cpu_lowpower, not '%s'",
				arg);
		return 0;
	case ARGP_KEY_ARG:
		options->paths[options->nr_paths++] = arg;
		return 0;
	case ARGP_KEY_END:
		return options->nr_paths ? 0 : cli_usage("no file or folder given");
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp import_argp = {
	.options =
		(const struct argp_option[]){
			{ "catalog", OPT_CATALOG, "DIR", 0,
			  "The catalog to add to, instead of your own", 0 },
			{ "core-type", OPT_CORE_TYPE, "TYPE", 0,
			  "cpu_core, cpu_atom or cpu_lowpower, for a hybrid CPU's file that does not say",
			  0 },
			{},
		},
	.parser = parse_option,
	.args_doc = "PATH...",
	.doc = "Add the events and metrics of Intel's perfmon JSON or perf's pmu-events, or OProfile's events, to a catalog.\v"
	       "A folder with a mapfile.csv gives the events of all its models, or of --model alone. "
	       "Any other file is taken to be for --model, or for this machine.",
	.children = (const struct argp_child[]){ { .argp = &target_argp }, {} },
};

static json_t *change_json(const struct import_table *table, const struct import_change *change)
{
	return json_pack("{s:s, s:s, s:o, s:o, s:o*, s:o*}", "table", table->key, "name",
			 change->name, "old_code", json_hex(change->old_code), "code",
			 json_hex(change->code), "old_extra",
			 change->old_extra ? json_hex(change->old_extra) : NULL, "extra",
			 change->extra ? json_hex(change->extra) : NULL);
}

static void emit_json(struct cli *cli, const struct import *import, const char *dir)
{
	json_t *tables = json_array(), *changes = json_array();

	for (const struct import_table *table = import->tables; table; table = table->next) {
		json_array_append_new(tables, json_pack("{s:s, s:I, s:I, s:I}", "table", table->key,
							"events", (json_int_t)table->events.nr,
							"new", (json_int_t)table->nr_new, "metrics",
							(json_int_t)table->metrics.nr));
		for (size_t i = 0; i < table->nr_changes; i++)
			json_array_append_new(changes, change_json(table, &table->changes[i]));
	}
	cli_emit(cli, json_pack("{s:o, s:o, s:o, s:I}", "catalog", json_text(dir), "tables", tables,
				"changed", changes, "skipped", (json_int_t)import->nr_skipped));
}

static void print_text(FILE *out, const struct import *import, const char *dir)
{
	for (const struct import_table *table = import->tables; table; table = table->next) {
		fprintf(out, "%s (%s): %zu read, %zu new, %zu changed", table->key,
			table->pmu.title, table->events.nr, table->nr_new, table->nr_changes);
		if (table->metrics.nr)
			fprintf(out, "; %zu metric%s", table->metrics.nr,
				table->metrics.nr > 1 ? "s" : "");
		fputc('\n', out);
		for (size_t i = 0; i < table->nr_changes; i++) {
			const struct import_change *change = &table->changes[i];

			fprintf(out, "  %s", change->name);
			cli_print_code(out, " was ", change->old_code, change->old_extra);
			cli_print_code(out, ", is now ", change->code, change->extra);
			fputc('\n', out);
		}
	}
	if (import->nr_skipped)
		fprintf(out, "Skipped as no core events: %zu\n", import->nr_skipped);
	fputs("Stored in ", out);
	cli_print_text(out, 0, dir);
	fputc('\n', out);
}

static int run(struct cli *cli, const struct import_options *options, struct import *import)
{
	char buf[PATH_MAX];
	const char *dir = options->dir ?: catalog_default_dir(buf);

	if (!dir) {
		error_format(&cli->err, PMCMOD_REASON_USAGE,
			     "neither XDG_DATA_HOME nor HOME is set");
		return error_hint(&cli->err, "Name a catalog with --catalog.");
	}
	for (size_t i = 0; i < options->nr_paths; i++) {
		if (import_read(import, options->paths[i], &cli->err))
			return -1;
	}
	if (import_store(import, dir, &cli->err))
		return -1;
	if (cli->json)
		emit_json(cli, import, dir);
	else
		print_text(cli->out, import, dir);
	return 0;
}

static int import_paths(struct cli *cli, const struct import_options *options)
{
	struct import import = {
		.only_target = options->target.model,
		.core_type = options->core_type,
		.notes = &cli->notes,
		.check_metric = formula_check,
	};
	struct target target;
	int ret;

	/* A mapfile names its own CPUs, so this machine's need not be known. */
	if (!client_find_target(&options->target, &target, &cli->err))
		import.target = &target;
	else if (options->target.model)
		return cli_fail(cli);
	ret = run(cli, options, &import);
	import_free(&import);
	return ret ? cli_fail(cli) : EXIT_SUCCESS;
}

int cmd_import(struct cli *cli, int argc, char **argv)
{
	struct import_options options = { .paths = calloc(argc, sizeof(*options.paths)) };
	int status;

	if (!options.paths) {
		(void)error_nomem(&cli->err);
		return cli_fail(cli);
	}
	status = cli_parse(cli, &import_argp, argc, argv, &options) ?: import_paths(cli, &options);
	free(options.paths);
	return status;
}
