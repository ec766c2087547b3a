// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <stdlib.h>

#include "error.h"
#include "text.h"

/* Returns the value of the hex digit @c, or 16 if it is none. */
static unsigned int digit_value(char c)
{
	const char lower = (char)(c | ('a' ^ 'A'));

	if (c >= '0' && c <= '9')
		return c - '0';
	return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : 16;
}

/*
 * strtoull() accepts signs and spaces. Ruling those out first would cost more than this
 * loop, and a table has thousands of numbers.
 */
bool text_to_u64(const char *text, int base, u64 *value)
{
	const bool has_prefix = base != 10 && text[0] == '0' && (text[1] == 'x' || text[1] == 'X');
	const unsigned int radix = has_prefix || base == 16 ? 16 : 10;
	u64 sum = 0;

	text += has_prefix ? 2 : 0;
	do {
		const unsigned int digit = digit_value(*text);

		if (digit >= radix || __builtin_mul_overflow(sum, radix, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return false;
	} while (*++text);
	*value = sum;
	return true;
}

double text_to_double(const char *text, char **end)
{
	/* For "C" this returns a static object, and so cannot fail. */
	const locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	const double value = strtod_l(text, end, c_locale);

	freelocale(c_locale);
	return value;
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

	if (!copy) {
		memory_note_failure();
		return NULL;
	}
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
