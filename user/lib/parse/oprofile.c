// SPDX-License-Identifier: GPL-2.0
/*
 * Names with numbers: operf's NAME:PERIOD:UMASK:KERNEL:USER, ocount's, which has
 * no period, and libpfm4's NAME:0xUMASK. An import of OProfile's files gives each
 * name its row. Without one, the vendor's names serve where they leave no doubt.
 */
#include "catalog/names.h"
#include "catalog/oprofile.h"
#include "spec.h"

/* The least that OProfile's files allow for any event */
#define MIN_PERIOD 100
/* On POWER, OProfile's unit mask holds the bits above its 32-bit codes. */
#define POWER_UMASK GENMASK_ULL(39, 32)

enum position {
	POS_UMASK,
	POS_KERNEL,
	POS_USER,
	POS_END
};

struct numbered {
	struct spec *spec;
	const char *name;
	enum position position;
	bool is_oprofile; /* it has a period or modes, which libpfm4's spelling has not */
	u64 umask;	  /* as in OProfile, 0 asks for the default one */
	bool has_code;
	u32 levels;
	char modifiers[EVENT_MAX_INPUT + 1];
};

/* The event selects of the vendor's NAME.* */
struct family {
	unsigned int nr;
	const struct catalog_entry *first;
	const struct catalog_entry *with_umask;
	bool has_one_select;
};

static struct family find_family(const struct spec *spec, const char *name, u64 umask)
{
	const u64 event_mask = field_event_mask(&spec->pmu->hw);
	const u64 umask_mask = field_umask_mask(&spec->pmu->hw);
	struct family family = { .has_one_select = true };

	for (size_t i = 0; i < spec->catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &spec->catalog->entries[i];

		if (!lookup_in_family(&spec->pmu->hw, entry, name))
			continue;
		family.nr++;
		family.first = family.first ?: entry;
		family.has_one_select &= !((entry->code ^ family.first->code) & event_mask);
		if (!family.with_umask && field_get(umask_mask, entry->code) == umask)
			family.with_umask = entry;
	}
	return family;
}

/* Generic names do not count: "l1d" and "itlb" are both perf's abbreviations and Intel's events. */
static const struct catalog_entry *find_own_row(const struct spec *spec, const char *name)
{
	const struct catalog_entry *entry = catalog_find(spec->catalog, name);

	return entry && !(entry->flags & CATALOG_GENERIC) ? entry : NULL;
}

static int refuse_without_import(const struct numbered *n, const char *problem)
{
	struct spec *spec = n->spec;
	const char *folder = oprofile_folder(spec->pmu);

	if (refuse_foreign_name(spec, n->name))
		return -1;
	error_format(spec->err, PMCMOD_REASON_UNKNOWN_EVENT, "this is OProfile's spelling, and %s",
		     problem);
	if (!folder)
		return error_hint(
			spec->err,
			"OProfile has no events for %s: write NAME.UMASK, as 'pmcctl list %s' shows them.",
			spec->pmu->title, n->name);
	return error_hint(
		spec->err,
		"Import OProfile's own events with 'pmcctl import --model %s OPROFILE/events/%s', or take a name from 'pmcctl list %s'.",
		*spec->pmu->model ? spec->pmu->model : spec->pmu->id, folder, n->name);
}

/* Finds the names to which OProfile is known to give another code than the catalog would. */
static bool find_disputed(const struct numbered *n, const char *name, struct listed_name *listed)
{
	const struct spec *spec = n->spec;
	const struct catalog_entry *row = find_own_row(spec, n->name);

	return !(row && row->flags & CATALOG_IMPORTED) &&
	       names_find("oprofile", spec->pmu->table, name, listed);
}

static bool take_disputed(struct numbered *n, const char *name)
{
	struct spec *spec = n->spec;
	struct listed_name listed;
	struct verdict verdict;

	if (!find_disputed(n, name, &listed))
		return false;
	n->has_code = true;
	spec->hw.code = listed.code;
	verdict_for_event(&verdict, &spec->pmu->hw, &spec->hw, 0);
	/* OProfile's architected events for POWER have a few codes that are POWER8's own. */
	if (verdict.refusal.reason == PMCMOD_REASON_UNSUPPORTED) {
		spec->hw.code = listed.value;
		notes_add(spec->notes,
			  "%s: 0x%llx is taken, since this CPU lacks OProfile's 0x%llx",
			  spec->input, listed.value, listed.code);
	} else {
		notes_add(spec->notes,
			  "%s: OProfile's code, 0x%llx, is taken; elsewhere that name means 0x%llx",
			  spec->input, listed.code, listed.value);
	}
	return true;
}

static bool is_typed_in_capitals(const struct spec *spec, const char *name, const char *capitals)
{
	return !strncmp(spec->input + (name - spec->text), capitals, strlen(capitals));
}

/* In OProfile, BR_INST_RETIRED and br_inst_retired are two events, so here case matters. */
static const struct oprofile_event *find_architectural(const struct numbered *n)
{
	const struct spec *spec = n->spec;
	const struct oprofile_event *event = oprofile_architectural(spec->pmu, n->name);

	if (!event || (n->umask && n->umask != field_get(X86_UMASK, event->code)))
		return NULL;
	if (is_typed_in_capitals(spec, n->name, event->name))
		return event;
	return find_own_row(spec, n->name) || find_disputed(n, n->name, NULL) ? NULL : event;
}

static int take_with_umask(struct numbered *n, u64 code)
{
	struct spec *spec = n->spec;
	const u64 mask = field_umask_mask(&spec->pmu->hw);

	spec->hw.code = code;
	if (!field_set(mask, n->umask, &spec->hw.code))
		return spec_invalid(spec, "umask is at most 0x%llx, not 0x%llx",
				    field_get(mask, mask), n->umask);
	return 0;
}

static int take_power(struct numbered *n)
{
	struct spec *spec = n->spec;
	struct meaning meaning;

	if (!n->umask && take_disputed(n, n->name))
		return 0;
	if (!find_name(spec, n->name, &meaning))
		return refuse_without_import(n, "the catalog has no event of that name");
	if (n->umask && n->umask != field_get(POWER_UMASK, meaning.hw.code))
		return spec_invalid(spec, "this event has no unit mask 0x%llx", n->umask);
	spec_take_meaning(spec, &meaning);
	return 0;
}

/* A name of perf's or libpfm4's, which is taken only if the vendor has nothing like it */
static bool find_other_name(const struct numbered *n, struct meaning *meaning)
{
	const struct spec *spec = n->spec;

	if (!find_name(spec, n->name, meaning))
		return false;
	if (!meaning->entry)
		return !n->is_oprofile;
	return !is_cache_abbreviation(n->name, meaning->entry);
}

static int take_x86(struct numbered *n)
{
	struct spec *spec = n->spec;
	const u64 event_mask = field_event_mask(&spec->pmu->hw);
	const struct oprofile_event *architectural = find_architectural(n);
	const struct family family = find_family(spec, n->name, n->umask);
	struct meaning meaning = { .entry = find_own_row(spec, n->name) };

	if (architectural) {
		if (architectural->generic)
			spec->named = catalog_find(spec->catalog, architectural->generic);
		spec->hw.code = architectural->code;
		return 0;
	}
	if (!n->umask && take_disputed(n, n->name))
		return 0;
	if (!meaning.entry && family.nr && !n->umask) {
		if (family.nr > 1 && (n->is_oprofile || !family.with_umask))
			return refuse_without_import(n,
						     "only its files know the default unit mask");
		meaning.entry = family.with_umask ?: family.first;
	} else if (!meaning.entry && family.nr) {
		if (!family.with_umask && !family.has_one_select)
			return refuse_without_import(
				n, "the vendor has several event codes under that name");
		return take_with_umask(n, (family.with_umask ?: family.first)->code & event_mask);
	}
	if (meaning.entry)
		meaning = meaning_of(meaning.entry);
	else if (!find_other_name(n, &meaning))
		return n->is_oprofile
			       ? refuse_without_import(n, "the catalog has no event of that name")
			       : spec_miss_name(spec, n->name);
	spec_take_meaning(spec, &meaning);
	if (!n->umask)
		return 0;
	/* A number stands for the unit mask alone, without the threshold of the default one. */
	return take_with_umask(n, meaning.hw.code & (strchr(n->name, '.') ? ~0ULL : event_mask));
}

/* @rest is what follows @word, or NULL. */
static bool is_period(const struct numbered *n, const char *word, u64 value, const char *rest)
{
	const struct spec *spec = n->spec;
	unsigned int nr_words = 1;

	for (const char *c = rest; c && *c; c++)
		nr_words += *c == ':';
	if (nr_words >= POS_END && strspn(rest, "0123456789abcdefx:") == strlen(rest))
		return true;
	if (skip_prefix(word, "0x") || value < MIN_PERIOD)
		return false;
	if (value > 0xff || spec_is(spec, PMCMOD_VENDOR_POWER))
		return true;
	/*
	 * It could be ocount's unit mask, in decimal, if only modes follow and there is
	 * such a mask.
	 */
	return (rest && (!strchr("01", rest[0]) || !strchr(":", rest[1]))) ||
	       !find_family(spec, n->name, value).with_umask;
}

static int read_period(struct numbered *n, u64 period)
{
	struct spec *spec = n->spec;
	const struct catalog_entry *row = find_own_row(spec, n->name);
	u64 least = row && row->min_period ? row->min_period : MIN_PERIOD;

	n->is_oprofile = true;
	if (!(spec->list->flags & EVENT_LIST_SAMPLED)) {
		notes_add(spec->notes,
			  "%s: read as operf's spelling; the sampling period, %llu, is ignored",
			  spec->input, period);
		return 0;
	}
	if (spec->list->flags & EVENT_LIST_FORCE)
		least = 1;
	spec->period = period;
	if (period >= least)
		return 0;
	error_format(spec->err, PMCMOD_REASON_INVALID,
		     "OProfile's minimum period for this event is %llu", least);
	return error_hint(spec->err, "Lengthen the period, or add --force and expect throttling.");
}

static int read_number(struct numbered *n, const char *word, u64 value)
{
	struct spec *spec = n->spec;

	if (n->position == POS_UMASK) {
		n->umask = value;
		n->position++;
		return 0;
	}
	if (n->position == POS_END || value > 1)
		return spec_invalid(
			spec,
			"'%s' does not fit NAME[:PERIOD]:UMASK:KERNEL:USER, which ends in 0s and 1s",
			word);
	if (!value)
		n->levels &= ~(n->position == POS_USER ? LEVEL_USER : LEVEL_KERNEL);
	if (!n->levels)
		return spec_invalid(spec, "it would count in neither user nor kernel mode");
	if (!value)
		spec->usual_levels = n->levels;
	n->is_oprofile = true;
	n->position++;
	return 0;
}

/* Returns 1 if @word is no unit mask. */
static int read_umask_name(struct numbered *n, const char *word)
{
	char full[2 * EVENT_MAX_INPUT + 2];
	const struct catalog_entry *entry;
	struct meaning meaning;

	if (n->position != POS_UMASK)
		return 1;
	snprintf(full, sizeof(full), "%s.%s", n->name, word);
	entry = lookup_name(n->spec->catalog, full);
	if (!take_disputed(n, full)) {
		if (!entry && is_modifier(n->spec, word))
			return 1;
		if (!entry)
			return refuse_without_import(n, "the catalog has no such unit mask");
		meaning = meaning_of(entry);
		spec_take_meaning(n->spec, &meaning);
	}
	n->has_code = true;
	n->position++;
	return 0;
}

static int read_words(struct numbered *n, char *rest)
{
	struct textbuf modifiers = textbuf_init(n->modifiers, sizeof(n->modifiers));

	for (bool is_first = true; rest; is_first = false) {
		const char *word = strsep(&rest, ":");
		u64 value;
		int ret = 0;

		if (!text_to_u64(word, 0, &value))
			ret = read_umask_name(n, word);
		else if (is_first && is_period(n, word, value, rest))
			ret = read_period(n, value);
		else
			ret = read_number(n, word, value);
		if (ret < 0)
			return -1;
		if (ret)
			textbuf_add(&modifiers, ":%s", word);
	}
	return 0;
}

static bool has_number(const char *text)
{
	for (text = strchr(text, ':'); text; text = strchr(text + 1, ':')) {
		char word[sizeof("0x") + 20];
		u64 value;

		snprintf(word, sizeof(word), "%.*s", (int)strcspn(text + 1, ":"), text + 1);
		if (text_to_u64(word, 0, &value))
			return true;
	}
	return false;
}

/*
 * Whether @text is an architectural name in capitals, such as ocount's BR_INST_RETIRED,
 * that an imported br_inst_retired would otherwise hide.
 */
static bool is_shadowed(const struct spec *spec, const char *text)
{
	char name[sizeof("UNHALTED_REFERENCE_CYCLES")];
	const struct oprofile_event *event;

	snprintf(name, sizeof(name), "%.*s", (int)strcspn(text, ":"), text);
	event = oprofile_architectural(spec->pmu, name);
	if (!event || !is_typed_in_capitals(spec, text, event->name) || !find_own_row(spec, name))
		return false;
	text += strlen(name);
	return !*text || (*text == ':' && !text[1 + strspn(text + 1, "uk:")]);
}

int read_oprofile_spelling(struct spec *spec, char *text)
{
	struct numbered n = { .spec = spec, .levels = LEVEL_USER | LEVEL_KERNEL };

	if (!has_number(text) && !is_shadowed(spec, text))
		return 1;
	spec->has_name = true;
	n.name = strsep(&text, ":");
	if (read_words(&n, text))
		return -1;
	if (!n.has_code) {
		const int ret = spec_is(spec, PMCMOD_VENDOR_POWER) ? take_power(&n) : take_x86(&n);

		if (ret)
			return -1;
	}
	return *n.modifiers ? read_modifiers(spec, n.modifiers + 1) : 0;
}
