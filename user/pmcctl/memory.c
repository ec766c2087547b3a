// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "client/exit.h"
#include "memory.h"
#include "stat/stat.h"

/* Jansson passes no context to its allocator. */
static struct cli *guarded;

/* As cli_fail() would report it, but without allocating. The texts need no escaping. */
static _Noreturn void refuse_and_exit(struct cli *cli)
{
	const bool is_stat = cli->command && !strcmp(cli->command, "stat");
	const struct pmcctl_error *err = &cli->err;

	error_format_nomem(&cli->err);
	if (cli->json)
		fprintf(cli->out,
			"{\"ok\": false, \"warnings\": [], \"reason\": \"%s\", \"message\": \"%s\", \"hint\": \"%s\"}\n",
			pmc_reason_name(err->reason), err->message, err->hint);
	else
		fprintf(stderr, "pmcctl: %s: %s\n  %s\n", pmc_reason_name(err->reason),
			err->message, err->hint);
	client_prepare_exit();
	exit(is_stat ? EXIT_STAT_FAILED : EXIT_REFUSED);
}

/* Returning NULL would not do: Jansson's parser goes on with a part of its token. */
static void *json_allocate(size_t size)
{
	void *block = malloc(size);

	if (!block)
		refuse_and_exit(guarded);
	return block;
}

void memory_guard_json(struct cli *cli)
{
	guarded = cli;
	json_set_alloc_funcs(json_allocate, free);
}

void memory_exit_if_failed(struct cli *cli)
{
	if (memory_check(&cli->err))
		refuse_and_exit(cli);
}
