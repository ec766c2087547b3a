// SPDX-License-Identifier: GPL-2.0
/* OProfile's events and unit_masks, and the files that they include. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "catalog/oprofile.h"
#include "reader.h"

#define MAX_DEPTH 16
#define MAX_FILES 256
#define MAX_MASKS 16384
/* On POWER, a unit mask holds the bits above OProfile's 32-bit codes. */
#define POWER_UMASK_SHIFT 32

/* A line of unit_masks: either the head of a group, or one of its values */
struct unit_mask {
	const char *group; /* only in a head */
	const char *name;  /* a value's, or that of the group's default; may be NULL */
	const char *description;
	struct x86_fields fields;
};

struct oprofile {
	const struct reader *reader;
	char root[PATH_MAX];
	const char *kind; /* the name of the files being read */
	int (*read_line)(struct oprofile *op, char *line);
	struct stat open_files[MAX_DEPTH];
	unsigned int depth;
	unsigned int nr_files;
	bool error_has_location;
	struct table texts;		      /* no rows: it owns what the masks point into */
	struct table events[PMCMOD_MAX_PMUS]; /* of all the files, which OProfile reads as one */
	size_t nr_masks;
	struct unit_mask masks[MAX_MASKS];
};

/* The tags of a line of events */
struct tags {
	char *event, *counters, *um, *name, *ext, *minimum;
};

static int read_file(struct oprofile *op, const char *path);

/* If @word is TAG:VALUE, sets @value. People put spaces after the colon, too. */
static bool take_tag(char *word, char **line, const char *tag, char **value)
{
	const size_t len = strlen(tag);

	if (strncmp(word, tag, len) != 0 || word[len] != ':')
		return false;
	*value = word[len + 1] ? word + len + 1 : lines_word(line);
	return true;
}

static int refuse_word(const struct oprofile *op, const char *what, const char *text)
{
	return error_set(op->reader->err, PMCMOD_REASON_INVALID, "'%.200s' is no %s", text, what);
}

static int read_extra(const struct oprofile *op, char *list, struct x86_fields *fields)
{
	while (list) {
		const char *word = strsep(&list, ",");

		if (!strcmp(word, "inv"))
			fields->invert = 1;
		else if (!strcmp(word, "edge"))
			fields->edge = 1;
		else if (!strcmp(word, "any"))
			fields->any = 1;
		else if (*word && strcmp(word, "pebs") != 0 &&
			 (strncmp(word, "cmask=", 6) != 0 ||
			  !text_to_u64(word + 6, 16, &fields->cmask)))
			return refuse_word(op, "known extra", word);
	}
	return 0;
}

static int read_mask_head(const struct oprofile *op, char *line, struct unit_mask *mask)
{
	char *group = NULL, *fallback = NULL, *type;

	while (*line) {
		char *word = lines_word(&line);

		if (!take_tag(word, &line, "name", &group) &&
		    !take_tag(word, &line, "type", &type) &&
		    !take_tag(word, &line, "default", &fallback))
			return refuse_word(op, "tag of a unit mask", word);
	}
	if (!group || !fallback)
		return error_set(op->reader->err, PMCMOD_REASON_INVALID,
				 "a unit mask needs name: and default:");
	mask->group = group;
	if (!text_to_u64(fallback, 16, &mask->fields.umask))
		mask->name = fallback;
	return 0;
}

/* Only a value with "extra:" has a name; otherwise all that follows is its description. */
static int read_mask_value(const struct oprofile *op, char *line, struct unit_mask *mask)
{
	const char *value = lines_word(&line);

	if (!op->nr_masks || !text_to_u64(value, 16, &mask->fields.umask))
		return refuse_word(op, "value of a unit mask", value);
	line = lines_trim(line);
	if (!strncmp(line, "extra:", 6)) {
		if (read_extra(op, lines_word(&line) + 6, &mask->fields))
			return -1;
		mask->name = lines_word(&line);
	}
	mask->description = line;
	return 0;
}

static int read_mask_line(struct oprofile *op, char *line)
{
	struct unit_mask *mask = &op->masks[op->nr_masks];
	int ret;

	if (op->nr_masks == MAX_MASKS)
		return error_set(op->reader->err, PMCMOD_REASON_INVALID,
				 "more unit masks than the limit of %d", MAX_MASKS);
	if (*line >= '0' && *line <= '9')
		ret = read_mask_value(op, line, mask);
	else
		ret = read_mask_head(op, line, mask);
	if (ret)
		return -1;
	op->nr_masks++;
	return 0;
}

static const struct unit_mask *next_value(const struct oprofile *op, const struct unit_mask *mask)
{
	mask++;
	return mask < op->masks + op->nr_masks && !mask->group ? mask : NULL;
}

/* The last group of that name, so that a file overrides what it includes. */
static const struct unit_mask *find_group(const struct oprofile *op, const char *name)
{
	static const struct unit_mask zero[] = { { .group = "zero" } };

	for (size_t i = op->nr_masks; i--;) {
		if (op->masks[i].group && !strcmp(op->masks[i].group, name))
			return &op->masks[i];
	}
	/* So that a file of events without unit masks can be read by itself */
	return strcmp(name, zero->group) ? NULL : zero;
}

static struct table_row *find_row(const struct oprofile *op, const char *name)
{
	struct table_row *row = NULL;

	for (unsigned int i = 0; !row && i < PMCMOD_MAX_PMUS; i++)
		row = table_find(&op->events[i], name);
	return row;
}

/*
 * Of two events with one name, OProfile takes the first. Its BR_INST_RETIRED and
 * br_inst_retired are two names: the parser knows the first, so the second gets the row.
 */
static int add_row(struct oprofile *op, const struct table_row *row)
{
	const struct catalog_entry *entry = &row->entry;
	struct table_row *old = find_row(op, entry->name);
	const struct oprofile_event *architectural =
		old ? oprofile_architectural(op->reader->target->pmus, entry->name) : NULL;

	if (architectural && strcmp(entry->name, architectural->name) != 0 &&
	    !strcmp(old->entry.name, architectural->name)) {
		old->entry.code = entry->code;
	} else if (old) {
		if (old->entry.code != entry->code)
			notes_add(
				op->reader->import->notes,
				"%s is listed twice; as in OProfile, 0x%llx is taken and not 0x%llx",
				entry->name, old->entry.code, entry->code);
		return 0;
	}
	return reader_add(op->reader, op->events, NULL, row);
}

static int add_x86(struct oprofile *op, struct table_row row, const struct unit_mask *mask)
{
	struct x86_fields fields = mask->fields;

	fields.event = row.entry.code;
	return reader_encode_x86(op->reader, &fields, &row.entry.code) ?: add_row(op, &row);
}

/* NAME has the default unit mask, and NAME.MASK each of those with a name. */
static int add_with_masks(struct oprofile *op, const struct table_row *row,
			  const struct unit_mask *group)
{
	const struct unit_mask *fallback = group->name ? NULL : group, *mask = group;
	char name[TABLE_MAX_NAME + 2];

	while (strcmp(group->group, "zero") != 0 && (mask = next_value(op, mask))) {
		struct table_row named = *row;

		if (!mask->name)
			continue;
		if (!fallback && !strcmp(mask->name, group->name))
			fallback = mask;
		snprintf(name, sizeof(name), "%s.%s", row->entry.name, mask->name);
		named.entry.name = name;
		named.description = mask->description;
		if (add_x86(op, named, mask))
			return -1;
	}
	if (!fallback)
		return refuse_word(op, "value of its unit mask, yet is the default", group->name);
	return add_x86(op, *row, fallback);
}

/* "um:a,b" joins two groups, whose defaults combine. Their values have no names. */
static int add_with_joined_masks(struct oprofile *op, const struct table_row *row, char *names)
{
	struct unit_mask joined = {};

	while (names) {
		const char *name = strsep(&names, ",");
		const struct unit_mask *group = find_group(op, name);

		if (!group || group->name)
			return refuse_word(
				op, "unit mask in unit_masks with a number for its default", name);
		joined.fields.umask |= group->fields.umask;
	}
	return add_x86(op, *row, &joined);
}

static int read_counters(const struct oprofile *op, char *list, u64 *counters)
{
	u64 number;

	while (list && strcmp(list, "cpuid") != 0) {
		const char *word = strsep(&list, ",");

		if (!text_to_u64(word, 10, &number) || number >= PMCMOD_FIXED_BASE)
			return refuse_word(op, "counter", word);
		*counters |= BIT_ULL(number);
	}
	return 0;
}

/* Leaves @line at the description, which follows a lone colon. */
static int read_tags(const struct oprofile *op, char **line, struct tags *tags)
{
	char *unused;

	while (*(*line = lines_trim(*line)) && **line != ':') {
		char *word = lines_word(line);

		if (!take_tag(word, line, "event", &tags->event) &&
		    !take_tag(word, line, "counters", &tags->counters) &&
		    !take_tag(word, line, "um", &tags->um) &&
		    !take_tag(word, line, "name", &tags->name) &&
		    !take_tag(word, line, "ext", &tags->ext) &&
		    !take_tag(word, line, "minimum", &tags->minimum) &&
		    !take_tag(word, line, "filter", &unused))
			return refuse_word(op, "tag of an OProfile event, and the file is not JSON",
					   word);
	}
	*line += !!**line;
	if (!tags->event || !tags->name)
		return error_set(op->reader->err, PMCMOD_REASON_INVALID,
				 "an event needs event: and name:");
	return 0;
}

static int read_event_line(struct oprofile *op, char *line)
{
	const struct unit_mask *group;
	struct table_row row = {};
	struct tags tags = {};
	u64 minimum = 0;

	if (read_tags(op, &line, &tags))
		return -1;
	/* AMD's instruction-based sampling, which uses no counter */
	if (tags.ext) {
		op->reader->import->nr_skipped++;
		return 0;
	}
	row.entry.name = tags.name;
	row.description = line;
	if (!text_to_u64(tags.event, 16, &row.entry.code))
		return refuse_word(op, "event code", tags.event);
	if (tags.minimum && (!text_to_u64(tags.minimum, 10, &minimum) || minimum > UINT32_MAX))
		return refuse_word(op, "minimum period", tags.minimum);
	row.entry.min_period = minimum;
	if (read_counters(op, tags.counters, &row.entry.counters))
		return -1;
	if (tags.um && strchr(tags.um, ',') && !reader_is_for(op->reader, PMCMOD_VENDOR_POWER))
		return add_with_joined_masks(op, &row, tags.um);
	group = find_group(op, tags.um ?: "zero");
	if (!group)
		return refuse_word(op, "unit mask in unit_masks", tags.um);
	if (!reader_is_for(op->reader, PMCMOD_VENDOR_POWER))
		return add_with_masks(op, &row, group);
	if (group->fields.umask > 0xff || group->name)
		return refuse_word(op, "unit mask for POWER, whose default is one byte", tags.um);
	row.entry.code |= group->fields.umask << POWER_UMASK_SHIFT;
	/* The code names its PMC, and a limit here would rule its alternatives out. */
	row.entry.counters = 0;
	return add_row(op, &row);
}

static int read_include(struct oprofile *op, const char *name)
{
	char dir[PATH_MAX], path[PATH_MAX];

	if (!*name || *name == '/' || strstr(name, ".."))
		return refuse_word(op, "folder below the root of the events", name);
	if (reader_join(op->reader, dir, op->root, name) ||
	    reader_join(op->reader, path, dir, op->kind))
		return -1;
	return read_file(op, path);
}

static int read_lines(struct oprofile *op, struct lines *lines)
{
	char *line;
	int ret = 0;

	while (!ret && (line = lines_next_statement(lines))) {
		if (!strncmp(line, "include:", 8))
			ret = read_include(op, lines_trim(line + 8));
		else
			ret = op->read_line(op, line);
	}
	/* The innermost file is the one to name. */
	if (ret && !op->error_has_location)
		ret = lines_error_context(lines, op->reader->err);
	op->error_has_location = ret;
	return ret;
}

static int check_include(const struct oprofile *op, const struct stat *file)
{
	for (unsigned int i = 0; i < op->depth; i++) {
		if (op->open_files[i].st_dev == file->st_dev &&
		    op->open_files[i].st_ino == file->st_ino)
			return error_set(op->reader->err, PMCMOD_REASON_INVALID,
					 "the includes form a loop");
	}
	if (op->depth == MAX_DEPTH || op->nr_files == MAX_FILES)
		return error_set(op->reader->err, PMCMOD_REASON_INVALID,
				 "the includes pass the limit of %d levels or %d files", MAX_DEPTH,
				 MAX_FILES);
	return 0;
}

static int read_file(struct oprofile *op, const char *path)
{
	struct pmcctl_error *err = op->reader->err;
	struct lines lines;
	struct stat file;
	int ret;

	if (stat(path, &file))
		return error_errno(err, "cannot open %s", path);
	if (check_include(op, &file) || lines_open(&lines, path, err) ||
	    table_adopt(&op->texts, lines.text, err))
		return -1;
	op->nr_files++;
	op->open_files[op->depth++] = file;
	ret = read_lines(op, &lines);
	op->depth--;
	return ret;
}

static int read_both(struct oprofile *op, const char *events)
{
	char dir[PATH_MAX], masks[PATH_MAX];

	/* The files are in ROOT/ARCHITECTURE/CPU, and includes start from ROOT. */
	if (reader_parent(op->reader, dir, events) ||
	    reader_join(op->reader, op->root, dir, "../..") ||
	    reader_join(op->reader, masks, dir, "unit_masks"))
		return -1;
	op->kind = "unit_masks";
	op->read_line = read_mask_line;
	if (!access(masks, F_OK) && read_file(op, masks))
		return -1;
	op->kind = "events";
	op->read_line = read_event_line;
	return read_file(op, events);
}

int read_oprofile(const struct reader *reader, const char *path)
{
	struct oprofile *op = calloc(1, sizeof(*op));
	int ret;

	if (!op)
		return error_nomem(reader->err);
	op->reader = reader;
	ret = read_both(op, path);
	ret = reader_finish(reader, op->events, ret);
	table_free(&op->texts);
	free(op);
	return ret;
}
