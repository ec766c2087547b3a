/* SPDX-License-Identifier: GPL-2.0 */
/* A string that is built in a fixed buffer. What does not fit is cut off. */
#ifndef PMCCTL_TEXTBUF_H
#define PMCCTL_TEXTBUF_H

#include <pmcmod/types.h>

struct textbuf {
	char *text;
	size_t size;
	size_t len;
};

struct textbuf textbuf_init(char *buf, size_t size);
void textbuf_add(struct textbuf *out, const char *fmt, ...) __printf(2, 3);

#endif /* PMCCTL_TEXTBUF_H */
