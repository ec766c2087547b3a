// SPDX-License-Identifier: GPL-2.0
/*
 * Events by name. The vendors, perf, libpfm4, OProfile and LIKWID share the
 * names and differ in punctuation, so one reader takes them all: first the
 * longest run of words that the catalog lists, then the other words in turn.
 */
#include "parse.h"

#define SEPARATORS ":."

/* OProfile's numbers, in their order. ocount leaves out the first. */
enum position { POS_PERIOD, POS_UMASK, POS_KERNEL, POS_USER, POS_END };

struct name {
	struct spec *spec;
	char whole[EVENT_MAX_INPUT + 1];
	char family[EVENT_MAX_INPUT + 1]; /* the first word: the event without a unit mask */
	bool has_code;
	bool has_umask;
	unsigned int nr_numbers;
	enum position position;
	u32 levels; /* OProfile's */
};

/* Cuts @suffix and the digits after it off @name. Returns their number, 0 for none, or -1. */
static int cut_suffix(char *name, const char *suffix)
{
	char *start = strrchr(name, '_');
	const char *digits = start ? skip_prefix(start, suffix) : NULL;
	u64 number = 0;

	if (!digits || (*digits && (strlen(digits) > 4 || !text_to_u64(digits, 10, &number))))
		return -1;
	*start = '\0';
	return (int)number;
}

/* _GRP<n> told old tools which group to load; _ALT asks for another code of the event. */
static bool take_power_name(struct spec *spec, const char *text)
{
	const struct catalog_entry *entry;
	char name[EVENT_MAX_INPUT + 1];

	snprintf(name, sizeof(name), "%s", text);
	cut_suffix(name, "_grp");
	entry = lookup_name(spec->catalog, name);
	if (!entry && cut_suffix(name, "_alt") >= 0) {
		entry = lookup_name(spec->catalog, name);
		if (entry)
			notes_add(spec->notes,
				  "%s: read as %s; the planner chooses among its codes", spec->input,
				  entry->name);
	}
	if (entry)
		spec_take_entry(spec, entry);
	return entry;
}

static bool take_name(struct spec *spec, const char *name)
{
	const struct catalog_entry *entry = lookup_name(spec->catalog, name);

	if (!entry && lookup_alias(name))
		entry = lookup_name(spec->catalog, lookup_alias(name));
	if (entry)
		spec_take_entry(spec, entry);
	return entry || (spec_is(spec, PMCMOD_VENDOR_POWER) && take_power_name(spec, name));
}

/* Returns the end of the longest name that @text starts with, or NULL. */
static char *take_longest_name(struct spec *spec, char *text)
{
	for (char *end = text + strlen(text); end > text; end--) {
		const char separator = *end;
		bool found;

		if (separator && !strchr(SEPARATORS, separator))
			continue;
		*end = '\0';
		found = take_name(spec, text);
		*end = separator;
		if (found)
			return end;
	}
	return NULL;
}

static bool in_family(const struct name *name, const struct catalog_entry *entry)
{
	const char *rest = name_skip(entry->name, name->family);

	return rest && *rest == '.' && entry->code & field_event_mask(&name->spec->pmu->hw);
}

static bool family_exists(const struct name *name)
{
	const struct catalog *catalog = name->spec->catalog;

	for (size_t i = 0; i < catalog->nr_entries; i++) {
		if (in_family(name, &catalog->entries[i]))
			return true;
	}
	return false;
}

/* A family's event select is the one that all its members have, or the one with @umask. */
static int take_family_code(struct name *name, u64 umask)
{
	struct spec *spec = name->spec;
	const u64 event_mask = field_event_mask(&spec->pmu->hw);
	const u64 umask_mask = field_umask_mask(&spec->pmu->hw);
	u64 any = 0, all = event_mask;

	for (size_t i = 0; i < spec->catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &spec->catalog->entries[i];

		if (!in_family(name, entry))
			continue;
		if (field_get(umask_mask, entry->code) == umask) {
			any = all = entry->code & event_mask;
			break;
		}
		any |= entry->code & event_mask;
		all &= entry->code;
	}
	if (any != all) {
		error_format(spec->err, PMCMOD_REASON_INVALID,
			     "that name has several event codes, and none with unit mask 0x%llx",
			     umask);
		return error_hint(spec->err, "Write cpu/event=...,umask=.../ instead.");
	}
	spec->hw.code |= any;
	name->has_code = true;
	return 0;
}

static int read_umask_number(struct name *name, const char *word, u64 umask)
{
	struct spec *spec = name->spec;

	if (name->has_code && !umask)
		return 0;
	if (!name->has_code && take_family_code(name, umask))
		return -1;
	name->has_umask = true;
	return spec_set_field(spec, "umask", word);
}

static int read_number(struct name *name, const char *word, u64 value)
{
	enum level level;

	if (name->position == POS_PERIOD &&
	    (name->nr_numbers == POS_END || (value > 0xff && !skip_prefix(word, "0x")))) {
		notes_add(name->spec->notes,
			  "%s: read as operf's spelling; the sampling period, %llu, is ignored",
			  name->spec->input, value);
		name->position = POS_UMASK;
		return 0;
	}
	if (name->position <= POS_UMASK && !name->has_umask) {
		name->position = POS_KERNEL;
		return read_umask_number(name, word, value);
	}
	if (name->position == POS_END || value > 1)
		return spec_invalid(name->spec,
				    "'%s' does not fit NAME[:PERIOD]:UMASK:KERNEL:USER, which ends in 0s and 1s",
				    word);
	level = name->position == POS_USER ? LEVEL_USER : LEVEL_KERNEL;
	name->position = level == LEVEL_USER ? POS_END : POS_USER;
	if (!value)
		name->levels &= ~level;
	if (!name->levels)
		return spec_invalid(name->spec, "it would count in neither user nor kernel mode");
	if (!value)
		name->spec->usual_levels = name->levels;
	return 0;
}

/* libpfm4 ORs several unit masks of one event. Returns 1 if @word is none. */
static int read_umask_name(struct name *name, const char *word)
{
	struct spec *spec = name->spec;
	const u64 umask_mask = field_umask_mask(&spec->pmu->hw);
	const struct catalog_entry *entry;
	char full[2 * EVENT_MAX_INPUT + 2];

	snprintf(full, sizeof(full), "%s.%s", name->family, word);
	entry = lookup_name(spec->catalog, full);
	if (!entry)
		return 1;
	if (!name->has_umask) {
		const u64 modified = spec->hw.code ^ (spec->named ? spec->named->code : 0);

		spec_take_entry(spec, entry);
		spec->hw.code |= modified;
	} else if (!spec->named || (entry->code ^ spec->named->code) & ~umask_mask ||
		   entry->extra != spec->named->extra || !(entry->code & X86_EVENT)) {
		error_format(spec->err, PMCMOD_REASON_INVALID,
			     "%s differs from the rest in more than its unit mask", entry->name);
		return error_hint(spec->err, "Count it as an event of its own.");
	}
	spec->hw.code |= entry->code;
	name->has_code = true;
	name->has_umask = true;
	return 0;
}

static int read_word(struct name *name, char *word, char separator)
{
	u64 value;
	int ret;

	if (separator == ':' && text_to_u64(word, 0, &value))
		return read_number(name, word, value);
	ret = read_umask_name(name, word);
	if (ret > 0)
		ret = read_modifier(name->spec, word);
	if (ret <= 0)
		return ret;
	if (!name->has_code || separator == '.')
		return spec_miss_name(name->spec, name->whole);
	return refuse_modifier(name->spec, word);
}

static unsigned int count_numbers(const char *text)
{
	unsigned int nr = 0;

	for (text = strchr(text, ':'); text; text = strchr(text + 1, ':'))
		nr += text[1] >= '0' && text[1] <= '9';
	return nr;
}

int read_name(struct spec *spec, char *text)
{
	struct name name = { .spec = spec, .levels = LEVEL_USER | LEVEL_KERNEL };
	const size_t family_len = strcspn(text, SEPARATORS);
	const int ret = read_offcore(spec, text);
	char *end;

	if (ret <= 0)
		return ret;
	snprintf(name.whole, sizeof(name.whole), "%s", text);
	snprintf(name.family, sizeof(name.family), "%.*s", (int)family_len, text);
	end = take_longest_name(spec, text);
	name.has_code = end;
	if (!end && !family_exists(&name))
		return spec_miss_name(spec, text);
	end = end ?: text + family_len;
	name.nr_numbers = count_numbers(end);
	/* After a full name with a dot, OProfile's numbers still start with the unit mask. */
	spec->is_libpfm |= memchr(text, ':', end - text) || strchr(end, '=');
	name.has_umask = memchr(text, ':', end - text) || (end > text + family_len && !name.nr_numbers);

	for (char separator = *end; separator;) {
		char *word = end + 1;
		const char before = separator;

		end = word + strcspn(word, SEPARATORS);
		separator = *end;
		*end = '\0';
		if (read_word(&name, word, before))
			return -1;
	}
	return name.has_code ? 0 : spec_miss_name(spec, name.whole);
}
