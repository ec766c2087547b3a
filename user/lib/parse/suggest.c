// SPDX-License-Identifier: GPL-2.0
/* What the user probably meant, when the catalog does not list what was typed. */
#include <limits.h>
#include <sys/param.h>

#include "catalog/metrics.h"
#include "catalog/names.h"
#include "spec.h"

#define MAX_NEAREST    4
#define MAX_MODELS     4
#define MAX_CANDIDATES 8
#define MAX_COMPARED   128
/* Opening every table takes milliseconds, which a file of unlisted codes would multiply. */
#define MAX_SEARCHED_INPUTS 32

/* Lists the first few other core types that have a match, as "NAME on MODEL". */
static void search_models(const struct spec *spec,
			  const struct catalog_entry *(*match)(const struct spec *spec,
							       const struct catalog *catalog),
			  bool same_vendor, struct textbuf *out)
{
	unsigned int found = 0;
	struct pmcctl_error err;
	struct target target;
	const char *model;

	for (size_t i = 0; found < MAX_MODELS && (model = target_model_at(i)); i++) {
		const struct catalog_entry *entry = NULL;

		if (target_from_model(&target, model, PMCMOD_ENV_METAL, true, &err))
			continue;
		/* Skip a model that uses the table of another. */
		if (target.nr_pmus == 1 && strcmp(target.pmus[0].table, model) != 0)
			continue;
		for (unsigned int p = 0; p < target.nr_pmus && !entry; p++) {
			const struct target_pmu *pmu = &target.pmus[p];
			struct catalog *catalog;

			if (!strcmp(pmu->table, spec->pmu->table) ||
			    (same_vendor && !spec_is(spec, pmu->hw.vendor)))
				continue;
			catalog = catalog_open(pmu, "", &err);
			if (!catalog)
				continue;
			entry = match(spec, catalog);
			if (entry && !strstr(out->text, entry->name))
				textbuf_add(out, "%s%s on %s", found++ ? "; " : "", entry->name,
					    model);
			else if (entry && !same_vendor && found++)
				textbuf_add(out, ", %s", model);
			catalog_close(catalog);
		}
	}
}

static const struct catalog_entry *match_code(const struct spec *spec,
					      const struct catalog *catalog)
{
	return lookup_code(catalog, ~0ULL, &spec->hw);
}

static const struct catalog_entry *match_name(const struct spec *spec,
					      const struct catalog *catalog)
{
	return lookup_name(catalog, spec->missing);
}

static int refuse_swapped(const struct spec *spec, u64 corrected, const char *name,
			  struct pmcctl_error *err)
{
	const u64 code = spec->hw.code;

	error_format(
		err, PMCMOD_REASON_INVALID,
		"%s has no event 0x%02llx with unit mask 0x%02llx, but with the bytes swapped, 0x%llx is %s",
		spec->pmu->title, code & X86_EVENT, field_get(X86_UMASK, code), corrected, name);
	return error_hint(
		err, "The unit mask is the high byte: write r%llx, or add --force to keep 0x%llx.",
		corrected, code);
}

static void gather_swapped(const struct spec *spec, u64 corrected, const char *name)
{
	struct swapped_codes *swapped = spec->list->swapped;
	const size_t len = strlen(swapped->others);
	char text[PMCCTL_TEXT_LEN];

	if (!swapped->nr++) {
		refuse_swapped(spec, corrected, name, &swapped->first);
		error_format_context(&swapped->first, "%s", spec->input);
		return;
	}
	snprintf(text, sizeof(text), "%s%.100s should be r%llx (%.100s)", len ? "; " : "",
		 spec->input, corrected, name);
	if (len + strlen(text) + sizeof("; ...") <= sizeof(swapped->others))
		memcpy(swapped->others + len, text, strlen(text) + 1);
	else if (!strstr(swapped->others, "; ..."))
		memcpy(swapped->others + len, "; ...", sizeof("; ..."));
}

int swapped_codes_refuse(const struct swapped_codes *swapped, struct pmcctl_error *err)
{
	if (!swapped->nr)
		return 0;
	*err = swapped->first;
	if (swapped->nr > 1)
		error_format_hint(err, "%s Likewise, %s.", swapped->first.hint, swapped->others);
	return -1;
}

/* Returns 1 if the code looks swapped, and the list will be refused for that later. */
static int check_swapped(struct spec *spec)
{
	const struct pmc_pmu *pmu = &spec->pmu->hw;
	const u64 code = spec->hw.code, mask = field_event_mask(pmu) | field_umask_mask(pmu);
	struct pmc_event corrected = spec->hw;
	const struct catalog_entry *entry;

	/* Event 0 is no event but the name of a fixed counter. */
	if (spec->has_name || spec->list->flags & EVENT_LIST_FORCE || !(code & X86_UMASK))
		return 0;
	corrected.code = (code & ~0xffffULL) | __builtin_bswap16(code);
	entry = lookup_code(spec->catalog, mask, &corrected);
	if (!entry)
		return 0;
	if (!spec->list->swapped)
		return refuse_swapped(spec, corrected.code, entry->name, spec->err);
	gather_swapped(spec, corrected.code, entry->name);
	return 1;
}

/* AMD's manuals number events with three digits, of which the first goes in bits 35:32. */
static bool note_top_nibble(const struct spec *spec)
{
	const u64 code = spec->hw.code, mask = field_event_mask(&spec->pmu->hw);
	const struct catalog_entry *entry;
	struct pmc_event corrected = {};

	if (!spec_is(spec, PMCMOD_VENDOR_AMD) || spec->has_name || code <= 0xff ||
	    !field_set(mask, code, &corrected.code))
		return false;
	entry = lookup_code(spec->catalog, mask, &corrected);
	if (entry)
		notes_add(
			spec->notes,
			"%s: this is event 0x%02llx with unit mask 0x%02llx, which %s does not list; event 0x%llx has its top digit in bits 35:32, as in r%llx (%s)",
			spec->input, code & X86_EVENT, code >> 8, spec->pmu->title, code,
			entry->code, entry->name);
	return entry;
}

/* AMD's unit masks are sets of bits, and the catalog names few of their combinations. */
static bool note_umask_bits(const struct spec *spec)
{
	const u64 mask = lookup_selector_mask(&spec->pmu->hw);
	char names[PMCCTL_TEXT_LEN];
	struct textbuf out = textbuf_init(names, sizeof(names));
	u64 unnamed = 0;
	unsigned int bit;

	if (!spec_is(spec, PMCMOD_VENDOR_AMD))
		return false;
	pmc_for_each_bit(bit, spec->hw.code & X86_UMASK) {
		const struct pmc_event one = { .code = (spec->hw.code & ~X86_UMASK) |
						       BIT_ULL(bit) };
		const struct catalog_entry *entry = lookup_code(spec->catalog, mask, &one);

		if (entry && !(entry->flags & CATALOG_GENERIC))
			textbuf_add(&out, "%s%s", out.len ? " + " : "", entry->name);
		else
			unnamed |= BIT_ULL(bit);
	}
	if (out.len && unnamed)
		textbuf_add(&out, ", and 0x%llx, which %s does not list",
			    field_get(X86_UMASK, unnamed), spec->pmu->title);
	if (out.len)
		notes_add(spec->notes, "%s: its unit mask is %s", spec->input, names);
	return out.len;
}

/* The first name in @others, as search_models() lists them, that this CPU has too */
static const struct catalog_entry *find_namesake(const struct spec *spec, const char *others)
{
	const struct catalog_entry *entry = NULL;
	char name[PMCCTL_TEXT_LEN];

	while (!entry && *others) {
		snprintf(name, sizeof(name), "%.*s", (int)strcspn(others, " "), others);
		entry = catalog_find(spec->catalog, name);
		others += strcspn(others, ";");
		others += strspn(others, "; ");
	}
	return entry;
}

int check_unlisted(struct spec *spec)
{
	const int swapped = spec_is(spec, PMCMOD_VENDOR_POWER) ? 0 : check_swapped(spec);
	char others[PMCCTL_TEXT_LEN], code[CODE_TEXT_LEN];
	struct textbuf out = textbuf_init(others, sizeof(others));
	const struct catalog_entry *namesake;

	if (swapped)
		return MIN(swapped, 0);
	if (spec->had_interrupt_bit)
		notes_add(spec->notes,
			  "%s: bit 20, which asks for an interrupt on overflow, is dropped",
			  spec->input);
	if (!spec->notes || note_top_nibble(spec) || note_umask_bits(spec))
		return 0;
	if (spec->list->nr_tags < MAX_SEARCHED_INPUTS && !spec->is_likwid)
		search_models(spec, match_code, true, &out);
	namesake = find_namesake(spec, others);
	if (namesake)
		textbuf_add(&out, "; here %s is %s", namesake->name,
			    code_text(namesake->code, namesake->extra, code));
	notes_add(spec->notes,
		  "%s: the catalog of %s does not list 0x%llx, so it may count nothing%s%s",
		  spec->input, spec->pmu->title, spec->hw.code, out.len ? "; elsewhere it is " : "",
		  others);
	return 0;
}

void note_unlisted_extra(const struct spec *spec, const struct pmc_event *key)
{
	const struct pmc_event bare = { .code = key->code };
	const struct catalog_entry *entry = NULL;
	bool any = false;

	while ((entry = lookup_next_candidate(spec->pmu, spec->catalog, &bare, entry))) {
		if (entry->extra == key->extra)
			return;
		any = true;
	}
	if (any && key->extra)
		notes_add(
			spec->notes,
			"%s: no event of %s has the companion value 0x%llx, so check its bits; 'pmcctl explain 0x%llx' lists those that do occur",
			spec->input, spec->pmu->title, key->extra,
			key->code & lookup_selector_mask(&spec->pmu->hw));
}

int refuse_incomplete(struct spec *spec)
{
	const char *term = field_extra_name(&spec->pmu->hw, spec->hw.code);
	const struct catalog_entry *entry = NULL;
	char names[PMCCTL_TEXT_LEN];
	struct textbuf out = textbuf_init(names, sizeof(names));
	unsigned int nr = 0;

	while ((entry = lookup_next_candidate(spec->pmu, spec->catalog, &spec->hw, entry))) {
		if (nr++ < MAX_CANDIDATES)
			textbuf_add(&out, "%s%s", out.len ? ", " : "", entry->name);
	}
	error_format(
		spec->err, PMCMOD_REASON_INVALID,
		"0x%llx is incomplete: what it counts is set by a companion register, whose value is missing",
		spec->hw.code);
	return error_hint(
		spec->err,
		"Write cpu/config=0x%llx,%s=VALUE/, or use a name such as %s. 'pmcctl explain 0x%llx' lists all %u.",
		spec->hw.code, term, names, spec->hw.code, nr);
}

/* Levenshtein's distance, except that two swapped letters count as one edit */
static unsigned int distance(const char *a, const char *b)
{
	const size_t na = strnlen(a, MAX_COMPARED), nb = strnlen(b, MAX_COMPARED);
	unsigned int rows[3][MAX_COMPARED + 1];

	for (size_t i = 0; i <= na; i++) {
		unsigned int *row = rows[i % 3], *above = rows[(i + 2) % 3];

		for (size_t j = 0; j <= nb; j++) {
			unsigned int best = i + j;

			if (i && j) {
				best = above[j - 1] + (name_fold(a[i - 1]) != name_fold(b[j - 1]));
				best = MIN(best, MIN(above[j], row[j - 1]) + 1);
			}
			if (i > 1 && j > 1 && name_fold(a[i - 1]) == name_fold(b[j - 2]) &&
			    name_fold(a[i - 2]) == name_fold(b[j - 1]))
				best = MIN(best, rows[(i + 1) % 3][j - 2] + 1);
			row[j] = best;
		}
	}
	return rows[na % 3][nb];
}

/* A name is near if a third of it is off at most, or if it completes what was typed. */
static unsigned int nearness(const char *typed, const char *name)
{
	const unsigned int limit = strlen(typed) / 3, edits = distance(typed, name);

	if (edits <= limit)
		return edits;
	return limit && name_skip(name, typed) ? limit + 1 : UINT_MAX;
}

static void list_nearest(const struct spec *spec, struct textbuf *out)
{
	const struct catalog *catalog = spec->catalog;
	unsigned int best = UINT_MAX, nr = 0;

	for (size_t i = 0; i < catalog->nr_entries; i++) {
		const char *name = catalog->entries[i].name;
		const unsigned int score = nearness(spec->missing, name);

		if (score < best) {
			*out = textbuf_init(out->text, out->size);
			best = score;
			nr = 0;
		}
		if (score == best && score != UINT_MAX && nr < MAX_NEAREST)
			textbuf_add(out, "%s%s", nr++ ? ", " : "", name);
	}
}

/* Cuts modifiers off the missing name, so that "cycels:u" is compared as "cycels". */
static void cut_modifiers(struct spec *spec)
{
	char *colon;

	while ((colon = strrchr(spec->missing, ':')) &&
	       ((colon[1] >= '0' && colon[1] <= '9') || is_modifier(spec, colon + 1)))
		*colon = '\0';
}

static bool is_metric_name(const struct spec *spec, const char *name)
{
	struct metric_definitions defs = { .pmu = spec->pmu };
	struct pmcctl_error ignored;
	bool found = false;

	if (!metric_definitions_load(&defs, spec->list->catalog_dir, &ignored))
		found = metric_find(&defs, name) || metric_group_source(&defs, name) >= 0;
	metric_definitions_free(&defs);
	return found;
}

int refuse_unknown_name(struct spec *spec)
{
	char hint[PMCCTL_TEXT_LEN], found[PMCCTL_TEXT_LEN];
	struct textbuf out = textbuf_init(hint, sizeof(hint));
	struct textbuf names = textbuf_init(found, sizeof(found));
	u64 code;

	cut_modifiers(spec);
	if (catalog_is_generic_name(lookup_alias(spec->missing) ?: spec->missing)) {
		error_format(spec->err, PMCMOD_REASON_UNSUPPORTED,
			     "%s has no event for this generic name", spec->pmu->title);
		return error_hint(spec->err, "'pmcctl list' shows the events that it has.");
	}
	if (is_metric_name(spec, spec->missing)) {
		error_format(spec->err, PMCMOD_REASON_UNKNOWN_EVENT,
			     "this is no event, but a metric or a group of them");
		return error_hint(spec->err, "Measure it with 'pmcctl stat -M %s'.", spec->input);
	}
	if (!spec->is_likwid && names_find("likwid", spec->pmu->table, spec->missing, NULL))
		textbuf_add(&out,
			    "LIKWID has that name: give it with a counter, as in NAME:PMC0. ");
	list_nearest(spec, &names);
	if (names.len)
		textbuf_add(&out, "Did you mean %s? ", found);
	else if (text_to_u64(spec->missing, 16, &code))
		textbuf_add(&out, "As a raw code it is written r%llx. ", code);
	names = textbuf_init(found, sizeof(found));
	search_models(spec, match_name, false, &names);
	if (names.len)
		textbuf_add(&out, "There is %s: --model names another CPU. ", found);
	error_format(spec->err, PMCMOD_REASON_UNKNOWN_EVENT, "%s has no event of that name",
		     spec->pmu->title);
	return error_hint(spec->err, "%s'pmcctl list PATTERN' searches the names.", hint);
}
