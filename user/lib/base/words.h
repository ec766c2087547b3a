/* SPDX-License-Identifier: GPL-2.0 */
/* String helpers that, unlike <ctype.h>, mean the same in every locale. */
#ifndef PMCCTL_WORDS_H
#define PMCCTL_WORDS_H

#include <stdbool.h>

#define BLANKS " \t\r\n"

void lower_case(char *text);
/* What follows @prefix in @text, or NULL. */
char *skip_prefix(const char *text, const char *prefix);
/* @words is separated by spaces; one that ends in '*' stands for all that start so. */
bool word_in(const char *word, const char *words);
/* Names that differ only in case and punctuation compare equal. */
char name_fold(char c);
const char *name_skip(const char *name, const char *prefix);
/* The first of @stops in @text that is not in single quotes, or the end of @text. */
char *find_unquoted(const char *text, const char *stops);

#endif /* PMCCTL_WORDS_H */
