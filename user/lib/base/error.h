/* SPDX-License-Identifier: GPL-2.0 */
/* The library never prints: it hands back refusals and warnings as text. */
#ifndef PMCCTL_ERROR_H
#define PMCCTL_ERROR_H

#include <pmcmod/plan.h>

#define PMCCTL_TEXT_LEN 1024

/* A function that takes one of these returns 0, or fills it and returns -1. */
struct pmcctl_error {
	enum pmcmod_reason reason;
	char message[PMCCTL_TEXT_LEN];
	char hint[PMCCTL_TEXT_LEN];
};

/* Warnings, each once, in the order given. All zeros is the empty list. */
struct notes {
	char **lines;
	size_t nr;
	void *tree; /* of the lines, for tfind(): each event of a long list may have one */
};

void error_format(struct pmcctl_error *err, enum pmcmod_reason reason, const char *fmt, ...)
	__printf(3, 4);
/* Ends the message with the text of errno. */
void error_format_errno(struct pmcctl_error *err, const char *fmt, ...) __printf(2, 3);
void error_format_hint(struct pmcctl_error *err, const char *fmt, ...) __printf(2, 3);
/* Puts "CONTEXT: " before the message. */
void error_format_context(struct pmcctl_error *err, const char *fmt, ...) __printf(2, 3);

/* Fills @err with the text for the planner's @refusal of @events. */
void error_format_refusal(struct pmcctl_error *err, const struct pmc_pmu *pmu,
			  const struct pmc_event *events, const struct pmc_refusal *refusal);

/*
 * Some failures are ignored on purpose, such as that of a search for a hint, or of a test
 * whether events fit together. A failed allocation must never be mistaken for one of those,
 * so the thread remembers it; error_nomem() and an ENOMEM in error_errno() record it by
 * themselves. Before results leave the tool or the library, memory_check() turns a recorded
 * failure into a refusal.
 */
void memory_note_failure(void);
void memory_forget_failure(void);
/* Fails if an allocation has. If @err holds a system error already, that message is kept. */
int memory_check(struct pmcctl_error *err);
void error_format_nomem(struct pmcctl_error *err);

/* The forms that return -1 are macros, so that compilers and analysers can see the value. */
static inline int error_result(void)
{
	return -1;
}

#define error_set(...)	   (error_format(__VA_ARGS__), error_result())
#define error_errno(...)   (error_format_errno(__VA_ARGS__), error_result())
#define error_hint(...)	   (error_format_hint(__VA_ARGS__), error_result())
#define error_context(...) (error_format_context(__VA_ARGS__), error_result())
#define error_nomem(err)   (error_format_nomem(err), error_result())

/* @notes may be NULL. A note that cannot be allocated is left to memory_check(). */
void notes_add(struct notes *notes, const char *fmt, ...) __printf(2, 3);
/* Drops all but the first @nr. */
void notes_truncate(struct notes *notes, size_t nr);
void notes_free(struct notes *notes);

#endif /* PMCCTL_ERROR_H */
