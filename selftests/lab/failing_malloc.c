// SPDX-License-Identifier: GPL-2.0
/*
 * Makes one allocation of a process fail, whichever library asks for it. Preloaded, it fails
 * the one whose number is in FAIL_ALLOCATION, and then creates the file that FAIL_MARK names.
 * A test that is linked with it sets allocations_to_failure itself.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "failing_malloc.h"

/* glibc's own names for its allocator. NOLINTBEGIN(bugprone-reserved-identifier) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t nr, size_t size);
void *__libc_realloc(void *block, size_t size);
/* NOLINTEND(bugprone-reserved-identifier) */

unsigned long allocations_to_failure;
static const char *mark;

__attribute__((constructor)) static void read_settings(void)
{
	const char *number = getenv("FAIL_ALLOCATION");

	if (number)
		allocations_to_failure = strtoul(number, NULL, 10);
	mark = getenv("FAIL_MARK");
	/* A command that the process starts is not under test. */
	unsetenv("FAIL_ALLOCATION");
}

static bool must_fail(void)
{
	if (!allocations_to_failure || --allocations_to_failure)
		return false;
	if (mark)
		close(creat(mark, 0600));
	errno = ENOMEM;
	return true;
}

void *malloc(size_t size)
{
	return must_fail() ? NULL : __libc_malloc(size);
}

void *calloc(size_t nr, size_t size)
{
	return must_fail() ? NULL : __libc_calloc(nr, size);
}

void *realloc(void *block, size_t size)
{
	return must_fail() ? NULL : __libc_realloc(block, size);
}
