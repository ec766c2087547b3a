// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>

#include "textbuf.h"

struct textbuf textbuf_init(char *buf, size_t size)
{
	buf[0] = '\0';
	return (struct textbuf){ .text = buf, .size = size };
}

void textbuf_add(struct textbuf *out, const char *fmt, ...)
{
	va_list args;

	va_start(args, fmt);
	vsnprintf(out->text + out->len, out->size - out->len, fmt, args);
	va_end(args);
	out->len += strlen(out->text + out->len);
}
