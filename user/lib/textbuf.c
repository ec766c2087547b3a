// SPDX-License-Identifier: GPL-2.0
#include <pmcmod/plan.h>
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

void textbuf_add_counters(struct textbuf *out, u64 counters)
{
	const char *separator = "";
	char name[PMC_NAME_LEN];
	unsigned int counter;

	pmc_for_each_bit(counter, counters) {
		const unsigned int last = pmc_next_bit(~counters, counter) - 1;

		textbuf_add(out, "%s%s", separator, pmc_counter_name(counter, name));
		if (last > counter)
			textbuf_add(out, "-%s", pmc_counter_name(last, name));
		separator = ", ";
		counter = last;
	}
}
