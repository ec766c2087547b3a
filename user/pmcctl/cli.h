/* SPDX-License-Identifier: GPL-2.0 */
/* What the subcommands share: the common options, and the printing of results and refusals. */
#ifndef PMCCTL_CLI_H
#define PMCCTL_CLI_H

#include <argp.h>
#include <jansson.h>

#include "base/error.h"

enum {
	EXIT_REFUSED = 1,
	EXIT_USAGE = 2,
};

/* Keys of options without a letter. Each parser numbers its own from here. */
#define OPT_LONG 0x100

/* One run of pmcctl. */
struct cli {
	const char *command;
	FILE *out;	 /* where results go */
	int write_error; /* why the first write to it failed */
	/* @err describes the failed write, so main() need not report it a second time. */
	bool write_error_in_err;
	bool json;
	bool failed; /* cli_fail() has reported @err */
	struct notes notes;
	struct pmcctl_error err;
};

/*
 * Parses a subcommand's arguments, adding --json and --help. Returns 0, or the
 * exit status of a usage error that it has reported. Parsers report theirs with
 * "return cli_usage(...)".
 */
int cli_parse(struct cli *cli, const struct argp *argp, int argc, char **argv, void *input);
error_t cli_usage(const char *fmt, ...) __printf(1, 2);
/* Parses @arg, the value of @option, as a whole number in a range, or returns a usage error. */
error_t cli_number(const char *option, const char *arg, u64 least, u64 most, u64 *value);
/* Looks for --json in the raw arguments, for a refusal that comes before they are parsed. */
bool cli_wants_json(int argc, char **argv);

/* Reports cli->err, and returns the exit status for it. */
int cli_fail(struct cli *cli);
/* Flushes cli->out. If that or any earlier write failed, returns -1 with its errno. */
int cli_flush(struct cli *cli);
/* In text mode, prints the warnings so far on stderr and forgets them. */
void cli_warn(struct cli *cli);
/* Prints one line of JSON: "ok", "warnings" and the members of @result, which it takes. */
void cli_emit(struct cli *cli, json_t *result);

/* Users' text, made safe for a terminal and for JSON. A NULL text gives JSON's null. */
void cli_print_text(FILE *out, int width, const char *text);
json_t *json_text(const char *text);

/* Prints @prefix, an event's code, and the value of its companion register if it has one. */
void cli_print_code(FILE *out, const char *prefix, u64 code, u64 extra);

json_t *json_hex(u64 value);
/* JSON has no NaN or infinity, so those become null. */
json_t *json_real_or_null(double value);

/* Returns an object with the "reason", "message" and "hint" of @err. */
json_t *json_refusal(const struct pmcctl_error *err);
/* Adds "available", then @refusal if it has a reason, and "partner" if there is one. */
void json_add_verdict(json_t *object, const struct pmcctl_error *refusal, u64 partner);

#endif /* PMCCTL_CLI_H */
