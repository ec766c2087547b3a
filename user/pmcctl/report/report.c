// SPDX-License-Identifier: GPL-2.0
/* pmcctl report: where the samples of a recording fell. */
#include <stdlib.h>
#include <sys/stat.h>

#include "../commands.h"
#include "../memory.h"
#include "base/words.h"
#include "profile.h"

enum {
	OPT_FOLDED = OPT_LONG,
	OPT_PERIODS,
	OPT_SVG,
	OPT_PERCENT_LIMIT,
	OPT_SYMFS,
	OPT_KALLSYMS,
	OPT_STDIO,
};

struct report_options {
	struct profile_options profile;
	bool folded;
	bool periods;
	const char *svg;
	double least_percent;
};

static error_t parse_sort(char *list, u32 *sort)
{
	static const struct {
		const char *words;
		enum sort_key key;
	} keys[] = {
		{ "symbol sym function", SORT_SYMBOL }, { "object dso", SORT_OBJECT },
		{ "comm command", SORT_COMM },		{ "pid process", SORT_PID },
		{ "thread tid", SORT_THREAD },		{ "cpu", SORT_CPU },
	};

	while (list) {
		char *word = strsep(&list, ",");
		size_t i = 0;

		lower_case(word);
		while (i < ARRAY_SIZE(keys) && !word_in(word, keys[i].words))
			i++;
		if (i == ARRAY_SIZE(keys))
			return cli_usage(
				"--sort takes symbol, object, thread, comm, pid and cpu, not '%s'",
				word);
		*sort |= keys[i].key;
	}
	return 0;
}

static error_t parse_percent(const char *arg, double *percent)
{
	char *end;

	*percent = strtod(arg, &end);
	if (end > arg && !*end && *percent >= 0 && *percent <= 100)
		return 0;
	return cli_usage("--percent-limit takes a number from 0 to 100, not '%s'", arg);
}

static error_t check_options(struct report_options *options)
{
	options->profile.stacks = options->folded || options->svg;
	if (options->profile.stacks && (options->profile.sort || options->least_percent))
		return cli_usage("--sort and --percent-limit are for the table, not for stacks");
	if (options->periods && !options->folded)
		return cli_usage("--periods needs --folded");
	options->profile.sort = options->profile.sort ?: SORT_SYMBOL;
	return 0;
}

static error_t parse_option(int key, char *arg, struct argp_state *state)
{
	struct report_options *options = state->input;

	switch (key) {
	case 'i':
		options->profile.path = arg;
		return 0;
	case 'e':
		options->profile.event = arg;
		return 0;
	case 's':
		return parse_sort(arg, &options->profile.sort);
	case OPT_PERCENT_LIMIT:
		return parse_percent(arg, &options->least_percent);
	case OPT_FOLDED:
		options->folded = true;
		return 0;
	case OPT_PERIODS:
		options->periods = true;
		return 0;
	case OPT_SVG:
		options->svg = arg;
		return 0;
	case OPT_SYMFS:
		options->profile.symfs = arg;
		return 0;
	case OPT_KALLSYMS:
		options->profile.kallsyms = arg;
		return 0;
	case OPT_STDIO:
		return 0;
	case ARGP_KEY_ARG:
		return cli_usage("name the recording with -i: '%s' is no option", arg);
	case ARGP_KEY_END:
		return check_options(options);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp report_argp = {
	.options =
		(const struct argp_option[]){
			{ "input", 'i', "FILE", 0, "Read FILE instead of perf.data", 0 },
			{ "event", 'e', "EVENT", 0, "Show only this one of its events", 0 },
			{ "sort", 's', "KEYS", 0,
			  "A row for each symbol (the default), object, thread, comm, pid or cpu, or for several of these",
			  0 },
			{ "percent-limit", OPT_PERCENT_LIMIT, "N", 0,
			  "Leave out rows with a share under N percent", 0 },
			{ "folded", OPT_FOLDED, NULL, 0,
			  "Print each stack on a line, with its number of samples", 0 },
			{ "periods", OPT_PERIODS, NULL, 0,
			  "End those lines with the sum of the samples' periods instead", 0 },
			{ "svg", OPT_SVG, "FILE", 0, "Draw a flame graph", 0 },
			{ "symfs", OPT_SYMFS, "DIR", 0, "Look for the binaries under DIR", 0 },
			{ "kallsyms", OPT_KALLSYMS, "FILE", 0,
			  "Take the kernel's symbols from this copy of /proc/kallsyms", 0 },
			{ "stdio", OPT_STDIO, NULL, 0, "Ignored; perf report needs it to print",
			  0 },
			{},
		},
	.parser = parse_option,
	.doc = "Show where the samples of 'pmcctl record' or 'perf record' fell.\vEach share has its 95% margin. Further events are also shown as a ratio to the first.",
};

static bool is_the_recording(const struct profile *profile, const char *path)
{
	struct stat recording, st;

	return !stat(path, &st) && !fstat(profile->file.fd, &recording) &&
	       st.st_dev == recording.st_dev && st.st_ino == recording.st_ino;
}

static int write_svg(const struct profile *profile, const char *path, struct pmcctl_error *err)
{
	FILE *out;
	bool failed;

	if (is_the_recording(profile, path)) {
		error_format(err, PMCMOD_REASON_USAGE, "--svg would overwrite the recording");
		return error_hint(err, "Name the recording with -i, and the picture with --svg.");
	}
	out = fopen(path, "we");
	if (!out)
		return error_errno(err, "cannot write %s", path);
	flame_graph_print(profile, out);
	failed = ferror(out);
	return fclose(out) || failed ? error_errno(err, "cannot write %s", path) : 0;
}

static int show(struct cli *cli, const struct report_options *options,
		const struct profile *profile)
{
	json_t *result;

	memory_exit_if_failed(cli);
	if (options->svg && write_svg(profile, options->svg, &cli->err))
		return -1;
	if (cli->json) {
		result = accounts_json(&profile->accounts);
		if (!options->svg)
			json_object_set_new(result, "rows",
					    rows_json(profile, options->least_percent));
		cli_emit(cli, result);
	} else if (options->folded) {
		stacks_print_folded(profile, options->periods, cli->out);
	} else if (!options->svg) {
		accounts_print(&profile->accounts, cli->out);
		rows_print(profile, options->least_percent, cli->out);
	}
	return 0;
}

int cmd_report(struct cli *cli, int argc, char **argv)
{
	struct report_options options = { .profile.path = "perf.data" };
	struct profile profile;
	int status = cli_parse(cli, &report_argp, argc, argv, &options);

	if (status)
		return status;
	if (options.folded && cli->json) {
		error_format(&cli->err, PMCMOD_REASON_USAGE, "--folded and --json are two formats");
		error_format_hint(&cli->err, "Choose one.");
		return cli_fail(cli);
	}
	if (profile_load(&profile, &options.profile, &cli->notes, &cli->err) ||
	    show(cli, &options, &profile))
		status = cli_fail(cli);
	profile_free(&profile);
	return status;
}
