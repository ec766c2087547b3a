// SPDX-License-Identifier: GPL-2.0
/* nanoBench's "EVENT.UMASK.OPTION LABEL", in hex and with the event first. */
#include <stdlib.h>
#include <sys/param.h>

#include "spec.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"

bool is_nanobench(const char *text)
{
	const size_t event = strspn(text, HEX_DIGITS);
	size_t umask;

	if (!event || event > 3 || text[event] != '.')
		return false;
	text += event + 1;
	umask = strspn(text, HEX_DIGITS);
	return umask && umask <= 4 && (!text[umask] || strchr(".:" BLANKS, text[umask]));
}

static int read_hex_field(struct spec *spec, const char *name, const char *digits)
{
	char number[8];

	snprintf(number, sizeof(number), "0x%.4s", digits);
	return spec_set_field(spec, name, number);
}

/* As in Intel's files, the fixed counters are numbered from 32. */
static int read_counter(struct spec *spec, const char *value)
{
	u64 number;

	if (spec_number(spec, "ctr", value, &number))
		return -1;
	if (number >= PMCMOD_FIXED_BASE)
		return spec_pin(spec, number - PMCMOD_FIXED_BASE, true);
	return spec_pin(spec, number, false);
}

static int read_option(struct spec *spec, char *value)
{
	const char *key = strsep(&value, "=");

	if (!strcmp(key, "cmsk") && value)
		return spec_set_field(spec, "cmask", value);
	if (!strcmp(key, "edg"))
		return spec_set_field(spec, "edge", value);
	if (!strcmp(key, "inv"))
		return spec_set_field(spec, "inv", value);
	if (!strcmp(key, "anyt"))
		return spec_set_field(spec, "any", value);
	if (word_in(key, "msr_rsp0 msr_rsp1 msr_3f6h msr_pf"))
		return spec_number(spec, key, value, &spec->hw.extra);
	if (!strcmp(key, "ctr"))
		return read_counter(spec, value);
	if (!strcmp(key, "takenalone") && !value) {
		spec->catalog_flags |= CATALOG_TAKEN_ALONE;
		return 0;
	}
	error_format(spec->err, PMCMOD_REASON_INVALID, "there is no nanoBench option '%s'", key);
	return error_hint(
		spec->err,
		"They are CMSK=, INV, EDG, AnyT, CTR=, TakenAlone, MSR_RSP0=, MSR_RSP1=, MSR_3F6H= and MSR_PF=.");
}

int read_nanobench(struct spec *spec, char *text)
{
	char *label = text, *modifiers = text;

	if (spec_is(spec, PMCMOD_VENDOR_POWER))
		return spec_unsupported(spec, "nanoBench's spelling is for x86");
	spec->is_nanobench = true;
	strsep(&label, BLANKS);
	if (label) {
		label = lines_trim(label);
		spec_set_label(spec, label, strlen(label));
	}
	strsep(&modifiers, ":");
	if (read_hex_field(spec, "event", strsep(&text, ".")) ||
	    read_hex_field(spec, "umask", strsep(&text, ".")))
		return -1;
	while (text) {
		if (read_option(spec, strsep(&text, ".")))
			return -1;
	}
	if (modifiers && read_modifiers(spec, modifiers))
		return -1;
	spec_recover_extra(spec);
	spec->usual_levels = LEVEL_USER;
	if (!spec->levels)
		notes_add(
			spec->notes,
			"events in nanoBench's spelling count user mode only, as they do there; add :uk to the code for both modes");
	return 0;
}

/* Counts @line for each core type on which its label is the name of its code. */
static int vote(struct event_list *list, const char *line, unsigned int *votes,
		struct pmcctl_error *err)
{
	for (unsigned int i = 0; i < list->target->nr_pmus; i++) {
		const struct catalog_entry *entry;
		struct pmcctl_error ignored;
		struct spec spec;

		if (spec_init(&spec, list, i, line, NULL, err))
			return -1;
		spec.err = &ignored;
		if (read_nanobench(&spec, spec.text))
			continue;
		entry = lookup_name(spec.catalog, spec.label);
		votes[i] += entry && entry->code == spec.hw.code && entry->extra == spec.hw.extra;
	}
	return 0;
}

static int count_votes(struct event_list *list, const char *text, unsigned int *votes,
		       struct pmcctl_error *err)
{
	struct lines lines = { .text = strdup(text) };
	unsigned int nr = 0;
	char *line;
	int ret = 0;

	if (!lines.text)
		return error_nomem(err);
	lines.next = lines.text;
	while (!ret && nr < EVENT_LIST_MAX_LONG && (line = lines_next(&lines))) {
		*find_unquoted(line, "#") = '\0';
		if (!is_nanobench(line))
			continue;
		ret = vote(list, line, votes, err);
		nr++;
	}
	lines_close(&lines);
	return ret;
}

int choose_nanobench_core_types(struct event_list *list, const char *text, struct notes *notes,
				struct pmcctl_error *err)
{
	const struct target *target = list->target;
	unsigned int votes[PMCMOD_MAX_PMUS] = {}, most = 0;

	if (target->nr_pmus == 1 || list->core_types)
		return 0;
	if (count_votes(list, text, votes, err))
		return -1;
	for (unsigned int i = 0; i < target->nr_pmus; i++)
		most = MAX(most, votes[i]);
	for (unsigned int i = 0; most && i < target->nr_pmus; i++) {
		if (votes[i] == most)
			list->core_types |= BIT(i);
		else
			notes_add(
				notes,
				"nanoBench's labels name another core type's events, so %s is left out; --core-type chooses one",
				target->pmus[i].name);
	}
	return 0;
}
