// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/words.h"
#include "client/exit.h"
#include "memory.h"
#include "watch.h"

/* Jansson passes no context to its allocator. */
static struct cli *guarded;

/*
 * Reports the lack of memory as cli_fail() would, but without allocating. The message and the
 * hint are constants that need no JSON escapes.
 */
static _Noreturn void refuse_and_exit(struct cli *cli)
{
	const bool runs_command = cli->command && word_in(cli->command, "stat record");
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
	exit(runs_command ? EXIT_TOOL_FAILED : EXIT_REFUSED);
}

static void *require(void *block)
{
	if (!block)
		refuse_and_exit(guarded);
	return block;
}

/*
 * Jansson's allocator exits instead of returning NULL, because after a failed allocation its
 * parser would go on with a truncated token.
 */
static void *json_allocate(size_t size)
{
	return require(malloc(size));
}

void *memory_zeroed(size_t nr, size_t size)
{
	return require(calloc(nr, size));
}

void *memory_resize(void *block, size_t size)
{
	return require(realloc(block, size));
}

char *memory_copy_text(const char *text)
{
	return require(strdup(text));
}

/* The array doubles whenever it grows, so it is full exactly when @nr is 0 or a power of two. */
void *memory_grow(void *array, size_t nr, size_t size)
{
	return nr & (nr - 1) ? array : require(reallocarray(array, nr ? 2 * nr : 1, size));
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
