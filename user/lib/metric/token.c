// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "base/text.h"
#include "base/words.h"
#include "token.h"

#define DIGITS	"0123456789"
#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

/* After these, and after no other name, a slash opens terms and does not divide. */
#define SLASH_PMUS "cpu cpu_core cpu_atom cpu_lowpower msr power cstate_core cstate_pkg"

static bool is_one_of(char c, const char *set)
{
	return c && strchr(set, c);
}

static bool is_slash_pmu(const char *text, size_t len)
{
	char name[16];

	if (!len || len >= sizeof(name))
		return false;
	snprintf(name, sizeof(name), "%.*s", (int)len, text);
	return word_in(name, SLASH_PMUS);
}

/*
 * A hyphen before a letter belongs to the name, as in L1-dcache-loads. So do a
 * modifier's "=value", and the "_%" in the names of some of Intel's metrics.
 */
static const char *skip_word(const char *text)
{
	bool in_modifiers = false;

	for (;; text++) {
		in_modifiers |= *text == ':';
		if (*text == '\\' && is_one_of(text[1], "-,="))
			text++;
		else if (*text == '%' && text[-1] == '_')
			continue;
		else if (!is_one_of(*text, LETTERS DIGITS "_.:") &&
			 !(*text == '-' && is_one_of(text[1], LETTERS)) &&
			 !(*text == '=' && in_modifiers))
			return text;
	}
}

static void read_name(struct token *token)
{
	const char *end = skip_word(token->start + is_one_of(*token->start, "#$"));

	token->kind = TOKEN_NAME;
	if (*end == '@' || (*end == '/' && is_slash_pmu(token->start, end - token->start))) {
		end = strchrnul(end + 1, *end);
		if (*end)
			end += 1 + strspn(end + 1, LETTERS);
		else
			token->kind = TOKEN_UNCLOSED;
	}
	token->len = end - token->start;
}

/* Returns false if the token is no number, as for a name that starts with a digit. */
static bool read_number(struct token *token)
{
	char *end;

	if (!is_one_of(token->start[*token->start == '.'], DIGITS))
		return false;
	token->number = text_to_double(token->start, &end);
	token->kind = TOKEN_NUMBER;
	token->len = end - token->start;
	return !is_one_of(*end, LETTERS "_.");
}

struct token token_at(const char *text)
{
	struct token token = { .start = text + strspn(text, BLANKS) };
	const char first = *token.start;

	if (!first || read_number(&token))
		return token;
	if (is_one_of(first, LETTERS DIGITS "_#$")) {
		read_name(&token);
		return token;
	}
	token.kind = TOKEN_SYMBOL;
	token.len = 1;
	if ((is_one_of(first, "<>") && token.start[1] == '=') ||
	    (is_one_of(first, "&|") && token.start[1] == first))
		token.len++;
	return token;
}

/* cpu/NAME/k is NAME:k, and NAME/TERMS/ is cpu/NAME,TERMS/, so that equal events look alike. */
static bool simplify(char name[EVENT_MAX_INPUT + 1])
{
	char copy[EVENT_MAX_INPUT + 1], *modifiers = copy;
	const char *head, *terms;

	snprintf(copy, sizeof(copy), "%s", name);
	head = strsep(&modifiers, "/");
	terms = strsep(&modifiers, "/");
	if (!modifiers)
		return true;
	if (strchr(head, '.'))
		return snprintf(name, sizeof(copy), "cpu/%s,%s/%s", head, terms, modifiers) <
		       (int)sizeof(copy);
	if (!strcmp(head, "cpu") && *terms && !strpbrk(terms, ",="))
		snprintf(name, sizeof(copy), "%s%s%s", terms, *modifiers ? ":" : "", modifiers);
	return true;
}

bool token_name(const struct token *token, char name[EVENT_MAX_INPUT + 1])
{
	size_t len = 0;

	if (token->len > EVENT_MAX_INPUT)
		return false;
	for (size_t i = 0; i < token->len; i++) {
		if (token->start[i] != '\\')
			name[len++] = token->start[i] == '@' ? '/' : token->start[i];
	}
	name[len] = '\0';
	return simplify(name);
}

size_t formula_length(const char *text)
{
	struct token token = token_at(text);

	for (long depth = 0; token.kind != TOKEN_END; token = token_after(&token)) {
		depth += token_is(&token, "(") - token_is(&token, ")");
		if (depth <= 0 && token_is(&token, ","))
			break;
	}
	return token.start - text;
}
