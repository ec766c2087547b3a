/* SPDX-License-Identifier: GPL-2.0 */
/* The words of a formula. */
#ifndef PMCCTL_METRIC_TOKEN_H
#define PMCCTL_METRIC_TOKEN_H

#include "event/events.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NUMBER,
	TOKEN_NAME,
	TOKEN_SYMBOL,	/* an operator, or any other character */
	TOKEN_UNCLOSED, /* an event whose terms do not end */
};

struct token {
	enum token_kind kind;
	const char *start;
	size_t len;
	double number;
};

/* The first token of @text */
struct token token_at(const char *text);

static inline struct token token_after(const struct token *token)
{
	return token_at(token->start + token->len);
}

static inline bool token_is(const struct token *token, const char *text)
{
	return token->len == strlen(text) && !strncmp(token->start, text, token->len);
}

/* A name as -e takes it: perf's cpu@A\,cmask\=1@ is cpu/A,cmask=1/. False if it is too long. */
bool token_name(const struct token *token, char name[EVENT_MAX_INPUT + 1]);
/* The length of the formula that @text starts with, up to a comma that is no part of it */
size_t formula_length(const char *text);

#endif /* PMCCTL_METRIC_TOKEN_H */
