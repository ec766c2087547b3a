// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "lines.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE	"\xc2\xa0"

/* Returns the length of the line at @text, and sets @next to the line after it. */
static size_t measure_line(char *text, char **next)
{
	const size_t len = strcspn(text, "\r\n");
	char *end = text + len;

	end += *end == '\r';
	*next = end + (*end == '\n');
	return len;
}

/* Reads until the end of the file without asking for its size, since a pipe has none. */
static int read_all(struct lines *lines, FILE *file, size_t *size, struct pmcctl_error *err)
{
	for (size_t room = 64 << 10;; room *= 2) {
		char *text = realloc(lines->text, room + 2);

		if (!text)
			return error_nomem(err);
		lines->text = text;
		*size += fread(text + *size, 1, room + 1 - *size, file);
		text[*size] = '\0';
		if (ferror(file))
			return error_errno(err, "cannot read %s", lines->path);
		if (*size <= room)
			return 0;
		if (room >= LINES_MAX_SIZE)
			return error_set(err, PMCMOD_REASON_INVALID,
					 "%s is larger than the limit of %d MiB", lines->path,
					 LINES_MAX_SIZE >> 20);
	}
}

static int refuse_nul(struct lines *lines, struct pmcctl_error *err)
{
	lines->number = 1;
	for (const char *c = lines->text; *c; c++)
		lines->number += *c == '\n';
	error_format(err, PMCMOD_REASON_INVALID, "a NUL byte: the file is binary, or in UTF-16");
	error_format_hint(err, "Save it as UTF-8 text.");
	return lines_error_context(lines, err);
}

/*
 * Drops a byte order mark, which editors add, and replaces no-break spaces, which come with
 * text copied from a web page.
 */
static void tidy(char *text)
{
	const char *in = text;

	if (!strncmp(in, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		in += strlen(BYTE_ORDER_MARK);
	for (const char *space; (space = strstr(in, NO_BREAK_SPACE));) {
		memmove(text, in, space - in);
		text += space - in;
		*text++ = ' ';
		in = space + strlen(NO_BREAK_SPACE);
	}
	memmove(text, in, strlen(in) + 1);
}

int lines_load(struct lines *lines, const char *path, struct pmcctl_error *err)
{
	FILE *file = fopen(path, "re");
	size_t size = 0;
	int ret;

	*lines = (struct lines){ .path = path };
	if (!file)
		return error_errno(err, "cannot open %s", path);
	ret = read_all(lines, file, &size, err);
	fclose(file);
	if (!ret && strlen(lines->text) != size)
		ret = refuse_nul(lines, err);
	if (ret) {
		lines_close(lines);
		return -1;
	}
	tidy(lines->text);
	lines->next = lines->text;
	return 0;
}

int lines_open(struct lines *lines, const char *path, struct pmcctl_error *err)
{
	if (lines_load(lines, path, err))
		return -1;
	for (char *line = lines->text; *line;) {
		lines->number++;
		if (measure_line(line, &line) > LINES_MAX_LENGTH) {
			lines_close(lines);
			error_format(err, PMCMOD_REASON_INVALID,
				     "the line is longer than the limit of %d bytes",
				     LINES_MAX_LENGTH);
			return lines_error_context(lines, err);
		}
	}
	lines->number = 0;
	return 0;
}

void lines_close(struct lines *lines)
{
	free(lines->text);
	lines->text = NULL;
	lines->next = NULL;
}

/* isspace() is avoided because it depends on the locale. */
static bool is_space(char c)
{
	return c == ' ' || (c >= '\t' && c <= '\r');
}

char *lines_trim(char *text)
{
	char *end;

	while (is_space(*text))
		text++;
	end = text + strlen(text);
	while (end > text && is_space(end[-1]))
		end--;
	*end = '\0';
	return text;
}

char *lines_next(struct lines *lines)
{
	while (*lines->next) {
		char *line = lines->next;

		line[measure_line(line, &lines->next)] = '\0';
		lines->number++;
		line = lines_trim(line);
		if (*line)
			return line;
	}
	return NULL;
}

char *lines_next_statement(struct lines *lines)
{
	char *line;

	do {
		line = lines_next(lines);
	} while (line && *line == '#');
	return line;
}

char *lines_word(char **text)
{
	char *word = *text, *end;

	while (is_space(*word))
		word++;
	end = word;
	while (*end > ' ' || (*end && *end != ' ' && *end != '\t'))
		end++;
	*text = end + !!*end;
	*end = '\0';
	return word;
}
