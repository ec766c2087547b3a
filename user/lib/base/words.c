// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "words.h"

static char lower(char c)
{
	return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

void lower_case(char *text)
{
	for (; *text; text++)
		*text = lower(*text);
}

char *skip_prefix(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++) {
		if (lower(*text) != *prefix)
			return NULL;
	}
	return (char *)text;
}

bool word_in(const char *word, const char *words)
{
	while (*words) {
		const size_t len = strcspn(words, " ");
		const bool is_prefix = words[len - 1] == '*';

		if (!strncmp(word, words, len - is_prefix) && (is_prefix || !word[len]))
			return true;
		words += len + (words[len] == ' ');
	}
	return false;
}

char name_fold(char c)
{
	return c == '.' || c == ':' || c == '-' ? '_' : lower(c);
}

const char *name_skip(const char *name, const char *prefix)
{
	for (; *prefix; name++, prefix++) {
		if (name_fold(*name) != name_fold(*prefix))
			return NULL;
	}
	return name;
}

char *find_unquoted(const char *text, const char *stops)
{
	bool quoted = false;

	for (; *text && (quoted || !strchr(stops, *text)); text++)
		quoted ^= *text == '\'';
	return (char *)text;
}
