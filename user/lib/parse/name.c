// SPDX-License-Identifier: GPL-2.0
/*
 * Events by name. The vendors, perf and libpfm4 share the names and differ in
 * punctuation, so one reader takes them all: first the longest run of words that
 * the catalog lists, then the other words in turn.
 */
#include "catalog/libpfm.h"
#include "spec.h"

#define SEPARATORS ":."

struct name {
	struct spec *spec;
	struct meaning first;
	char whole[EVENT_MAX_INPUT + 1];
	char family[EVENT_MAX_INPUT + 1]; /* the first word: the event without a unit mask */
	bool has_code;
	bool has_umask;
};

/* Where libpfm4 and the catalog give one name different codes, the catalog's holds. */
static void compare_with_libpfm(const struct name *name)
{
	const struct spec *spec = name->spec;
	const struct catalog_entry *entry = spec->named;
	char ours[CODE_TEXT_LEN], theirs[CODE_TEXT_LEN];
	struct listed_name listed;

	if (!entry || spec->is_union)
		return;
	if (!spec->is_libpfm && (name->has_umask || !is_cache_abbreviation(name->family, entry)))
		return;
	if (!libpfm_find_name(spec->pmu, name->has_umask ? entry->name : name->family, &listed) ||
	    (listed.code == entry->code && listed.extra == entry->extra))
		return;
	notes_add(spec->notes, "%s: %s, with the code %s, is taken; libpfm4's code is %s",
		  spec->input, entry->name, code_text(entry->code, entry->extra, ours),
		  code_text(listed.code, listed.extra, theirs));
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

static bool family_exists(const struct name *name)
{
	const struct catalog *catalog = name->spec->catalog;

	for (size_t i = 0; i < catalog->nr_entries; i++) {
		if (lookup_in_family(&name->spec->pmu->hw, &catalog->entries[i], name->family))
			return true;
	}
	return false;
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
	int ret = read_umask_name(name, word);

	/* Unit masks such as .C1 and .DP look like modifiers, so few of those may follow a dot. */
	if (ret > 0 && (separator == ':' || strchr(word, '=') || word_in(word, "u k")))
		ret = read_modifier(name->spec, word);
	if (ret <= 0)
		return ret;
	if (!name->spec->named || separator == '.')
		return spec_miss_name(name->spec, name->whole);
	return refuse_modifier(name->spec, word);
}

static int read_plain_name(struct spec *spec, char *text)
{
	struct name name = { .spec = spec };
	const size_t family_len = strcspn(text, SEPARATORS);
	char *end;

	snprintf(name.whole, sizeof(name.whole), "%s", text);
	snprintf(name.family, sizeof(name.family), "%.*s", (int)family_len, text);
	spec->is_libpfm |= !!strchr(text, '=');
	end = take_longest_name(&name, text);
	if (!end && !family_exists(&name))
		return spec_miss_name(spec, text);
	spec->has_name = true;
	end = end ?: text + family_len;
	spec->is_libpfm |= !!memchr(text, ':', end - text);
	name.has_umask = end > text + family_len;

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
	/* The drivers' names, which have hyphens, may look like a family of the vendor's. */
	if (!spec->named && !name.has_umask && !strchr(name.family, '-') && family_exists(&name))
		notes_add(spec->notes, "%s: read with libpfm4's default unit mask, as 0x%llx",
			  spec->input, spec->hw.code);
	compare_with_libpfm(&name);
	return 0;
}

/* Intel's OFFCORE_RESPONSE:request=A:response=B, which is perf's OFFCORE_RESPONSE.A.B */
static int read_request_and_response(struct spec *spec, char *text)
{
	char *request = skip_prefix(text, "offcore_response:request=");
	char *rest = request ? strstr(request, ":response=") : NULL;
	char name[EVENT_MAX_INPUT + 1];
	struct meaning meaning;

	if (!rest)
		return 1;
	*rest = '\0';
	rest += strlen(":response=");
	snprintf(name, sizeof(name), "offcore_response.%s.%s", request, strsep(&rest, ":"));
	if (!find_listed(spec, name, &meaning))
		return spec_miss_name(spec, name);
	spec->has_name = true;
	spec_take_meaning(spec, &meaning);
	return rest ? read_modifiers(spec, rest) : 0;
}

int read_name(struct spec *spec, char *text)
{
	static int (*const readers[])(struct spec *spec, char *text) = {
		read_likwid,	 read_offcore, read_request_and_response, read_oprofile_spelling,
		read_plain_name,
	};
	int ret = 1;

	for (size_t i = 0; ret > 0 && i < ARRAY_SIZE(readers); i++)
		ret = readers[i](spec, text);
	return ret;
}
