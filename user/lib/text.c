// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>
#include <strings.h>

#include "text.h"

bool text_to_u64(const char *text, int base, u64 *value)
{
	if (base != 10 && !strncasecmp(text, "0x", 2)) {
		text += 2;
		base = 16;
	}
	if (!*text || text[strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789")])
		return false;
	errno = 0;
	*value = strtoull(text, NULL, base == 16 ? 16 : 10);
	return !errno;
}

/*
 * The length of the printable UTF-8 character at @s, or 0. mbrtowc() would make
 * the answer depend on the locale, and our output must not.
 */
static size_t printable_length(const unsigned char *s)
{
	static const u32 shortest[] = { [2] = 0xa0, [3] = 0x800, [4] = 0x10000 };
	size_t len;
	u32 c;

	if (*s < 0xc0)
		return *s >= ' ' && *s < 0x7f;
	if (*s > 0xf4)
		return 0;
	len = 2 + (*s >= 0xe0) + (*s >= 0xf0);
	c = *s & (0x7f >> len);
	for (size_t i = 1; i < len; i++) {
		if ((s[i] & 0xc0) != 0x80)
			return 0;
		c = c << 6 | (s[i] & 0x3f);
	}
	if (c < shortest[len] || c > 0x10ffff || (c >= 0xd800 && c < 0xe000))
		return 0;
	return len;
}

char *text_sanitize(const char *text)
{
	const unsigned char *in = (const unsigned char *)text;
	char *copy = malloc(4 * strlen(text) + 1), *out = copy;

	if (!copy)
		return NULL;
	while (*in) {
		size_t len = printable_length(in);

		if (len) {
			out = mempcpy(out, in, len);
			in += len;
		} else {
			out += sprintf(out, "\\x%02x", *in++);
		}
	}
	*out = '\0';
	return copy;
}
