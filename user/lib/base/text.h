/* SPDX-License-Identifier: GPL-2.0 */
/* Small conversions between text and values. */
#ifndef PMCCTL_TEXT_H
#define PMCCTL_TEXT_H

#include <pmcmod/types.h>

/*
 * Parses all of @text, which may have no sign or spaces. Base 0 means decimal, or hex after
 * "0x", and never octal.
 */
bool text_to_u64(const char *text, int base, u64 *value);
/* Like strtod(), but the decimal point is '.' whatever locale the program has set. */
double text_to_double(const char *text, char **end);

/* A copy that is valid UTF-8 with no control characters: those become \xNN. NULL without memory. */
char *text_sanitize(const char *text);

#endif /* PMCCTL_TEXT_H */
