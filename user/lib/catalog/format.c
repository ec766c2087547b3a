// SPDX-License-Identifier: GPL-2.0
/* The text format of a table, which docs/catalog.md specifies. */
#include <stdlib.h>
#include <strings.h>

#include "base/text.h"
#include "table.h"

#define MAGIC	"pmcctl-events "
#define VERSION 1

static const struct {
	const char *word;
	enum catalog_flag flag;
} flag_words[] = {
	{ "taken-alone", CATALOG_TAKEN_ALONE },
	{ "precise", CATALOG_PRECISE },
	{ "deprecated", CATALOG_DEPRECATED },
};

static const bool is_name_char[256] = {
	['A' ... 'Z'] = true, ['a' ... 'z'] = true, ['0' ... '9'] = true,
	['_'] = true,	      ['.'] = true,	    ['-'] = true,
};

static size_t name_length(const char *text)
{
	size_t len = 0;

	while (is_name_char[(u8)text[len]])
		len++;
	return len;
}

int table_check_name(const char *name, struct pmcctl_error *err)
{
	const size_t len = name_length(name);

	if (len > TABLE_MAX_NAME)
		return error_set(err, PMCMOD_REASON_INVALID,
				 "the name '%.40s...' is longer than the limit of %d characters",
				 name, TABLE_MAX_NAME);
	if (!len || name[len] || *name == '-')
		return error_set(
			err, PMCMOD_REASON_INVALID,
			"'%.200s' is no event name: use letters, digits, '_', '.' and inner '-'",
			name);
	return 0;
}

int table_parse_header(struct lines *lines, struct pmcctl_error *err)
{
	const char *line = lines_next_statement(lines);
	u64 version;

	if (!line || strncmp(line, MAGIC, strlen(MAGIC)) != 0 ||
	    !text_to_u64(line + strlen(MAGIC), 10, &version) || !version) {
		error_format(err, PMCMOD_REASON_INVALID,
			     "not a table of events: it does not start with '" MAGIC "%d'",
			     VERSION);
		error_format_hint(err, "Remove the file and import its events again.");
		return lines_error_context(lines, err);
	}
	if (version > VERSION) {
		error_format(err, PMCMOD_REASON_UNSUPPORTED,
			     "the table has format version %llu, and this pmcctl reads up to %d",
			     version, VERSION);
		error_format_hint(err, "Use a newer pmcctl, or another catalog with --catalog.");
		return lines_error_context(lines, err);
	}
	return 0;
}

/*
 * Each take_*() function consumes a whole word at @*line and returns true, or leaves @line
 * alone. They look at each character only once, because every run of pmcctl parses a table
 * of up to thousands of rows.
 */
static inline bool take_up_to(char **line, char *end)
{
	if (*end && *end != ' ' && *end != '\t')
		return false;
	while (*end == ' ' || *end == '\t')
		*end++ = '\0';
	*line = end;
	return true;
}

static inline bool take_word(char **line, const char *word)
{
	return **line == *word && !strncmp(*line, word, strlen(word)) &&
	       take_up_to(line, *line + strlen(word));
}

static inline bool take_value(char **line, const char *key, u64 *value)
{
	/* Each entry is the digit's value plus one, so that 0 marks other characters. */
	static const u8 digits[256] = {
		['0'] = 1, 2,  3,  4,  5,  6,	       7,  8,  9,  10, ['A'] = 11,
		12,	   13, 14, 15, 16, ['a'] = 11, 12, 13, 14, 15, 16,
	};
	char *first, *end;
	u64 sum = 0;

	if (**line != *key || strncmp(*line, key, strlen(key)) != 0)
		return false;
	first = *line + strlen(key);
	for (end = first; digits[(u8)*end] && !(sum >> 60); end++)
		sum = sum * 16 + digits[(u8)*end] - 1;
	*value = sum;
	return end > first && take_up_to(line, end);
}

static bool take_field(char **line, struct table_row *row)
{
	u64 period;

	if (take_value(line, "counters=0x", &row->entry.counters) ||
	    take_value(line, "extra=0x", &row->entry.extra) ||
	    take_value(line, "smt-off=0x", &row->counters_smt_off))
		return true;
	if (take_value(line, "min-period=0x", &period)) {
		row->entry.min_period = period;
		return period <= UINT32_MAX;
	}
	for (size_t i = 0; i < ARRAY_SIZE(flag_words); i++) {
		if (take_word(line, flag_words[i].word)) {
			row->entry.flags |= flag_words[i].flag;
			return true;
		}
	}
	return false;
}

int table_parse_row(char *line, struct table_row *row, struct pmcctl_error *err)
{
	const size_t len = name_length(line);

	*row = (struct table_row){ .entry.name = line };
	if (!len || len > TABLE_MAX_NAME || *line == '-' || !take_up_to(&line, line + len)) {
		table_check_name(lines_word(&line), err);
		return -1;
	}
	if (!take_value(&line, "0x", &row->entry.code))
		return error_set(err, PMCMOD_REASON_INVALID, "%s has '%s' for a code",
				 row->entry.name, lines_word(&line));
	while (*line && !take_word(&line, ":")) {
		if (!take_field(&line, row))
			return error_set(err, PMCMOD_REASON_INVALID, "%s has a bad field, '%s'",
					 row->entry.name, lines_word(&line));
	}
	row->description = line;
	return 0;
}

int table_parse(struct table *table, struct lines *lines, u32 flags, struct pmcctl_error *err)
{
	struct table_row row;
	char *line;

	if (table_adopt(table, lines->text, err) || table_parse_header(lines, err))
		return -1;
	while ((line = lines_next(lines))) {
		if (*line == '#')
			continue;
		if (table_parse_row(line, &row, err))
			return lines_error_context(lines, err);
		row.entry.flags |= flags;
		if (table_put(table, &row, err))
			return lines_error_context(lines, err);
	}
	return 0;
}

int table_load(struct table *table, const char *dir, const char *key, struct pmcctl_error *err)
{
	struct pmcctl_error cause;
	char path[PATH_MAX];
	struct lines lines;

	if (catalog_path(path, dir, key, err))
		return -1;
	if (!lines_open(&lines, path, &cause))
		return table_parse(table, &lines, CATALOG_IMPORTED, err);
	if (cause.reason == PMCMOD_REASON_NOT_FOUND)
		return 0;
	*err = cause;
	return -1;
}

static void write_row(const struct table_row *row, FILE *out)
{
	fprintf(out, "%s 0x%llx", row->entry.name, row->entry.code);
	if (row->entry.extra)
		fprintf(out, " extra=0x%llx", row->entry.extra);
	if (row->entry.counters)
		fprintf(out, " counters=0x%llx", row->entry.counters);
	if (row->counters_smt_off && row->counters_smt_off != row->entry.counters)
		fprintf(out, " smt-off=0x%llx", row->counters_smt_off);
	if (row->entry.min_period)
		fprintf(out, " min-period=0x%x", row->entry.min_period);
	for (size_t i = 0; i < ARRAY_SIZE(flag_words); i++) {
		if (row->entry.flags & flag_words[i].flag)
			fprintf(out, " %s", flag_words[i].word);
	}
	if (*row->description)
		fprintf(out, " : %s", row->description);
	fputc('\n', out);
}

static int compare_rows(const void *a, const void *b)
{
	const struct table_row *left = a, *right = b;

	return strcmp(left->entry.name, right->entry.name);
}

int table_write(const struct table *table, FILE *out, struct pmcctl_error *err)
{
	struct table_row *rows = calloc(table->nr + 1, sizeof(*rows));

	if (!rows)
		return error_nomem(err);
	for (size_t i = 0; i < table->nr; i++)
		rows[i] = table->rows[i];
	qsort(rows, table->nr, sizeof(*rows), compare_rows);
	fprintf(out, MAGIC "%d\n", VERSION);
	for (size_t i = 0; i < table->nr; i++)
		write_row(&rows[i], out);
	free(rows);
	return 0;
}
