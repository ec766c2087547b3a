// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <search.h>
#include <stdarg.h>
#include <stdlib.h>

#include "error.h"

static __thread bool allocation_failed;

static void append(char text[PMCCTL_TEXT_LEN], const char *tail)
{
	strncat(text, ": ", PMCCTL_TEXT_LEN - 1 - strlen(text));
	strncat(text, tail, PMCCTL_TEXT_LEN - 1 - strlen(text));
}

void error_format(struct pmcctl_error *err, enum pmcmod_reason reason, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(err->message, sizeof(err->message), fmt, args);
	va_end(args);
	err->reason = reason;
	err->hint[0] = '\0';
}

void error_format_errno(struct pmcctl_error *err, const char *fmt, ...)
{
	const int code = errno;
	char buf[128];
	va_list args;

	va_start(args, fmt);
	vsnprintf(err->message, sizeof(err->message), fmt, args);
	va_end(args);
	append(err->message, strerror_r(code, buf, sizeof(buf)));
	err->reason = PMCMOD_REASON_SYSTEM;
	if (code == EPERM || code == EACCES)
		err->reason = PMCMOD_REASON_PERMISSION;
	else if (code == ENOENT)
		err->reason = PMCMOD_REASON_NOT_FOUND;
	else if (code == ENOMEM)
		memory_note_failure();
	err->hint[0] = '\0';
}

void memory_note_failure(void)
{
	allocation_failed = true;
}

void memory_forget_failure(void)
{
	allocation_failed = false;
}

void error_format_nomem(struct pmcctl_error *err)
{
	memory_note_failure();
	error_format(err, PMCMOD_REASON_SYSTEM, "out of memory");
	error_format_hint(err, "Free some, or raise the limit of the process or of its cgroup.");
}

int memory_check(struct pmcctl_error *err)
{
	if (!allocation_failed)
		return 0;
	return err->reason == PMCMOD_REASON_SYSTEM ? -1 : error_nomem(err);
}

void error_format_hint(struct pmcctl_error *err, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(err->hint, sizeof(err->hint), fmt, args);
	va_end(args);
}

void error_format_context(struct pmcctl_error *err, const char *fmt, ...)
{
	char text[PMCCTL_TEXT_LEN];
	va_list args;

	/* However long the context, leave room for the cause. */
	va_start(args, fmt);
	vsnprintf(text, sizeof(text) / 2, fmt, args);
	va_end(args);
	append(text, err->message);
	memcpy(err->message, text, sizeof(text));
}

void error_format_refusal(struct pmcctl_error *err, const struct pmc_pmu *pmu,
			  const struct pmc_event *events, const struct pmc_refusal *refusal)
{
	struct pmc_text text;

	pmc_refusal_text(pmu, events, refusal, &text);
	error_format(err, refusal->reason, "%s", text.message);
	error_format_hint(err, "%s", text.hint);
}

static int compare_lines(const void *a, const void *b)
{
	return strcmp(a, b);
}

static int notes_append(struct notes *notes, const char *text)
{
	char *line, **lines = reallocarray(notes->lines, notes->nr + 1, sizeof(*lines));

	if (!lines)
		return -1;
	notes->lines = lines;
	line = strdup(text);
	if (!line || !tsearch(line, &notes->tree, compare_lines)) {
		free(line);
		return -1;
	}
	lines[notes->nr++] = line;
	return 0;
}

void notes_add(struct notes *notes, const char *fmt, ...)
{
	char text[PMCCTL_TEXT_LEN];
	va_list args;

	if (!notes)
		return;
	va_start(args, fmt);
	vsnprintf(text, sizeof(text), fmt, args);
	va_end(args);
	if (!tfind(text, &notes->tree, compare_lines) && notes_append(notes, text))
		memory_note_failure();
}

void notes_truncate(struct notes *notes, size_t nr)
{
	while (notes->nr > nr) {
		char *line = notes->lines[--notes->nr];

		tdelete(line, &notes->tree, compare_lines);
		free(line);
	}
}

void notes_free(struct notes *notes)
{
	notes_truncate(notes, 0);
	free(notes->lines);
	*notes = (struct notes){};
}
