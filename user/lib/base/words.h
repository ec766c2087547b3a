/* SPDX-License-Identifier: GPL-2.0 */
/* String helpers that, unlike <ctype.h>, mean the same in every locale. */
#ifndef PMCCTL_WORDS_H
#define PMCCTL_WORDS_H

#include <stdbool.h>

#define BLANKS " \t\r\n"

void lower_case(char *text);
/* What follows @prefix, which is in lower case, in @text of any case; or NULL. */
char *skip_prefix(const char *text, const char *prefix);
/* Whether @word is one of the space-separated @words. One that ends in '*' matches as a prefix. */
bool word_in(const char *word, const char *words);
/* Maps @c so that names which differ only in case and punctuation compare equal. */
char name_fold(char c);
/* Like skip_prefix(), but compares with name_fold(). */
const char *name_skip(const char *name, const char *prefix);
/* The first of @stops in @text that is not in single quotes, or the end of @text. */
char *find_unquoted(const char *text, const char *stops);

#endif /* PMCCTL_WORDS_H */
