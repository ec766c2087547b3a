// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

#include "base/text.h"
#include "cli.h"
#include "examples.h"
#include "memory.h"

struct parse_input {
	struct cli *cli;
	void *input;
};

/* argp gives a child parser no access to the root's input, so cli_usage() finds the cli here. */
static struct cli *parsing;

static error_t parse_common(int key, char *arg, struct argp_state *state)
{
	const struct parse_input *in = state->input;

	(void)arg;
	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = in->input;
		return 0;
	case OPT_LONG:
		in->cli->json = true;
		return 0;
	case 'h':
		argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
		examples_print(stdout, in->cli->command);
		exit(fflush(stdout) ? EXIT_REFUSED : EXIT_SUCCESS);
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

bool cli_wants_json(int argc, char **argv)
{
	for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
		if (!strcmp(argv[i], "--json"))
			return true;
	}
	return false;
}

/*
 * getopt and argp print their own error messages, which cli_parse() has captured in @message.
 * The first line becomes our usage error, so that it is sanitized and can be printed as JSON.
 */
static void use_argp_message(struct cli *cli, const char *message)
{
	const char *text = message ? strstr(message, ": ") : NULL;

	text = text ? text + 2 : "wrong usage";
	error_format(&cli->err, PMCMOD_REASON_USAGE, "%.*s", (int)strcspn(text, "\n"), text);
}

int cli_parse(struct cli *cli, const struct argp *argp, int argc, char **argv, void *input)
{
	static const struct argp_option options[] = {
		{ "json", OPT_LONG, NULL, 0, "Print the result, or the refusal, as JSON", -1 },
		{ "help", 'h', NULL, 0, "Print this help", -1 },
		{},
	};
	const struct argp_child children[] = { { .argp = argp }, {} };
	const struct argp root = { .options = options,
				   .parser = parse_common,
				   .children = children };
	struct parse_input in = { cli, input };
	FILE *const real_stderr = stderr;
	char name[32], *message = NULL;
	size_t size;
	FILE *capture = open_memstream(&message, &size);
	error_t ret;

	snprintf(name, sizeof(name), "pmcctl %s", cli->command);
	argv[0] = name;
	parsing = cli;
	if (capture)
		stderr = capture;
	ret = argp_parse(&root, argc, argv, ARGP_IN_ORDER | ARGP_NO_EXIT | ARGP_NO_HELP, NULL, &in);
	stderr = real_stderr;
	argv[0] = NULL;
	if (capture)
		fclose(capture);
	if (ret == ENOMEM)
		error_format_nomem(&cli->err);
	if (ret && !cli->err.reason)
		use_argp_message(cli, message);
	free(message);
	if (!ret)
		return 0;

	cli->json |= cli_wants_json(argc, argv);
	error_format_hint(&cli->err, "See 'pmcctl %s --help'.", cli->command);
	return cli_fail(cli);
}

error_t cli_usage(const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(parsing->err.message, sizeof(parsing->err.message), fmt, args);
	va_end(args);
	parsing->err.reason = PMCMOD_REASON_USAGE;
	return EINVAL;
}

error_t cli_number(const char *option, const char *arg, u64 least, u64 most, u64 *value)
{
	if (text_to_u64(arg, 10, value) && *value >= least && *value <= most)
		return 0;
	return cli_usage("%s takes a whole number from %llu to %llu, not '%s'", option, least, most,
			 arg);
}

void cli_print_text(FILE *out, int width, const char *text)
{
	char *safe = text_sanitize(text);

	fprintf(out, "%*s", width, safe ? safe : "?");
	free(safe);
}

void cli_print_code(FILE *out, const char *prefix, u64 code, u64 extra)
{
	fprintf(out, "%s0x%llx", prefix, code);
	if (extra)
		fprintf(out, " with 0x%llx", extra);
}

json_t *json_text(const char *text)
{
	json_t *string;
	char *safe;

	if (!text)
		return json_null();
	/* JSON escapes control characters itself; only broken UTF-8 needs our help. */
	string = json_string(text);
	if (string)
		return string;
	safe = text_sanitize(text);
	string = json_string(safe);
	free(safe);
	return string;
}

json_t *json_hex(u64 value)
{
	return json_sprintf("0x%llx", value);
}

json_t *json_real_or_null(double value)
{
	return isfinite(value) ? json_real(value) : json_null();
}

json_t *json_refusal(const struct pmcctl_error *err)
{
	return json_pack("{s:s, s:o, s:o}", "reason", pmc_reason_name(err->reason), "message",
			 json_text(err->message), "hint", json_text(err->hint));
}

void json_add_verdict(json_t *object, const struct pmcctl_error *refusal, u64 partner)
{
	json_object_set_new(object, "available", json_boolean(!refusal->reason));
	if (refusal->reason)
		json_object_update_new(object, json_refusal(refusal));
	if (partner)
		json_object_set_new(object, "partner", json_hex(partner));
}

static void print_line(const char *prefix, const char *text)
{
	fputs(prefix, stderr);
	cli_print_text(stderr, 0, text);
	fputc('\n', stderr);
}

int cli_flush(struct cli *cli)
{
	/* stdio drops what it could not write, so a later flush succeeds and has no errno. */
	if (fflush(cli->out) && !cli->write_error)
		cli->write_error = errno;
	if (!ferror(cli->out))
		return 0;
	errno = cli->write_error ?: EIO;
	return -1;
}

void cli_warn(struct cli *cli)
{
	if (cli->json)
		return;
	cli_flush(cli);
	for (size_t i = 0; i < cli->notes.nr; i++)
		print_line("pmcctl: note: ", cli->notes.lines[i]);
	notes_free(&cli->notes);
}

void cli_emit(struct cli *cli, json_t *result)
{
	json_t *warnings = json_array();
	json_t *root = json_pack("{s:b, s:o}", "ok", 1, "warnings", warnings);
	char *line;

	for (size_t i = 0; i < cli->notes.nr; i++)
		json_array_append_new(warnings, json_text(cli->notes.lines[i]));
	notes_free(&cli->notes);
	json_object_update(root, result);
	/* Nothing is written before the whole line is known to be complete. */
	line = json_dumps(root, JSON_ENSURE_ASCII | JSON_REAL_PRECISION(9));
	memory_exit_if_failed(cli);
	fprintf(cli->out, "%s\n", line);
	free(line);
	cli_flush(cli);
	json_decref(result);
	json_decref(root);
}

int cli_fail(struct cli *cli)
{
	const struct pmcctl_error *err = &cli->err;

	/* Any other refusal may be a mere consequence of a failed allocation. */
	if (memory_check(&cli->err))
		memory_forget_failure();
	cli->failed = true;
	if (cli->json) {
		json_t *refusal = json_refusal(err);

		json_object_set_new(refusal, "ok", json_false());
		cli_emit(cli, refusal);
	} else {
		cli_warn(cli);
		fprintf(stderr, "pmcctl: %s: ", pmc_reason_name(err->reason));
		print_line("", err->message);
		if (err->hint[0])
			print_line("  ", err->hint);
	}
	return err->reason == PMCMOD_REASON_USAGE ? EXIT_USAGE : EXIT_REFUSED;
}
