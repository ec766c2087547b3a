// SPDX-License-Identifier: GPL-2.0
/*
 * Events by name. The vendors, perf, libpfm4, OProfile and LIKWID share the
 * names and differ in punctuation, so one reader takes them all: first the
 * longest run of words that the catalog lists, then the other words in turn.
 */
#include "catalog/libpfm.h"
#include "spec.h"

#define SEPARATORS ":."

/* OProfile's numbers, in their order. ocount leaves out the first. */
enum position {
	POS_PERIOD,
	POS_UMASK,
	POS_KERNEL,
	POS_USER,
	POS_END
};

/* What a name stands for */
struct meaning {
	struct pmc_event hw;
	const struct catalog_entry *entry; /* NULL if only libpfm4 has the name */
};

struct name {
	struct spec *spec;
	struct meaning first;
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

static bool find_listed(const struct spec *spec, const char *name, struct meaning *meaning)
{
	const struct catalog_entry *entry = name ? lookup_name(spec->catalog, name) : NULL;

	if (entry)
		*meaning =
			(struct meaning){ { .code = entry->code, .extra = entry->extra }, entry };
	return entry;
}

/* _GRP<n> told old tools which group to load; _ALT asks for another code of the event. */
static bool find_power_name(const struct spec *spec, const char *text, struct meaning *meaning)
{
	char name[EVENT_MAX_INPUT + 1];
	int index;

	snprintf(name, sizeof(name), "%.*s", EVENT_MAX_INPUT, text);
	cut_suffix(name, "_grp");
	if (find_listed(spec, name, meaning))
		return true;
	index = cut_suffix(name, "_alt");
	if (!find_listed(spec, name, meaning))
		return false;
	meaning->hw.code = spec_alternative(spec, &meaning->hw, index ?: 1) ?: meaning->hw.code;
	notes_add(spec->notes, "%s: read as %s, with the code 0x%llx", spec->input,
		  meaning->entry->name, meaning->hw.code);
	return true;
}

/* Where libpfm4 and the vendor give one name different codes, the vendor's holds. */
static bool find_name(const struct spec *spec, const char *name, struct meaning *meaning)
{
	if (find_listed(spec, name, meaning) || find_listed(spec, lookup_alias(name), meaning))
		return true;
	if (spec_is(spec, PMCMOD_VENDOR_POWER))
		return find_power_name(spec, name, meaning);
	*meaning = (struct meaning){};
	return libpfm_find_name(spec->pmu, name, &meaning->hw);
}

/* Puts @meaning in the place of the name so far, and keeps the modifiers. */
static void take_meaning(struct name *name, const struct meaning *meaning)
{
	struct spec *spec = name->spec;

	spec->hw.code = (spec->hw.code ^ name->first.hw.code) | meaning->hw.code;
	if (spec->hw.extra == name->first.hw.extra)
		spec->hw.extra = meaning->hw.extra;
	spec->named = meaning->entry;
	name->first = *meaning;
	name->has_code = true;
}

/* Returns the end of the longest name that @text starts with, or NULL. */
static char *take_longest_name(struct name *name, char *text)
{
	struct meaning meaning;

	for (char *end = text + strlen(text); end > text; end--) {
		const char separator = *end;
		bool found;

		if (separator && !strchr(SEPARATORS, separator))
			continue;
		*end = '\0';
		found = find_name(name->spec, text, &meaning);
		*end = separator;
		if (found) {
			take_meaning(name, &meaning);
			return end;
		}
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
		return spec_invalid(
			name->spec,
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
	char full[2 * EVENT_MAX_INPUT + 2];
	struct meaning next;

	snprintf(full, sizeof(full), "%s.%s", name->family, word);
	if (!find_name(spec, full, &next))
		return 1;
	if (!name->has_umask) {
		take_meaning(name, &next);
	} else if ((next.hw.code ^ name->first.hw.code) & ~umask_mask ||
		   next.hw.extra != name->first.hw.extra || !(next.hw.code & X86_EVENT)) {
		error_format(spec->err, PMCMOD_REASON_INVALID,
			     "'%s' differs from the rest in more than its unit mask", word);
		return error_hint(spec->err, "Count it as an event of its own.");
	}
	spec->is_union = name->has_umask;
	spec->hw.code |= next.hw.code;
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
	/* Unit masks such as .C1 and .DP look like modifiers, so few of those may follow a dot. */
	if (ret > 0 && (separator == ':' || strchr(word, '=') || word_in(word, "u k")))
		ret = read_modifier(name->spec, word);
	if (ret <= 0)
		return ret;
	if (!name->spec->named || separator == '.')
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
	end = take_longest_name(&name, text);
	if (!end && !family_exists(&name))
		return spec_miss_name(spec, text);
	spec->has_name = true;
	end = end ?: text + family_len;
	name.nr_numbers = count_numbers(end);
	/* After a full name with a dot, OProfile's numbers still start with the unit mask. */
	spec->is_libpfm |= memchr(text, ':', end - text) || strchr(end, '=');
	name.has_umask =
		memchr(text, ':', end - text) || (end > text + family_len && !name.nr_numbers);

	for (char separator = *end; separator;) {
		char *word = end + 1;
		const char before = separator;

		end = word + strcspn(word, SEPARATORS);
		separator = *end;
		*end = '\0';
		if (read_word(&name, word, before))
			return -1;
	}
	if (!name.has_code)
		return spec_miss_name(spec, name.whole);
	if (!spec->named && !name.has_umask && family_exists(&name))
		notes_add(spec->notes, "%s: read with libpfm4's default unit mask, as 0x%llx",
			  spec->input, spec->hw.code);
	return 0;
}
