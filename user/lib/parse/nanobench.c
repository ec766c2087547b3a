// SPDX-License-Identifier: GPL-2.0
/* nanoBench's "EVENT.UMASK.OPTION LABEL", in hex and with the event first. */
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

static int read_option(struct spec *spec, char *value)
{
	const char *key = strsep(&value, "=");
	u64 number;

	if (!strcmp(key, "cmsk") && value)
		return spec_set_field(spec, "cmask", value);
	if (word_in(key, "edg inv anyt"))
		return spec_set_field(spec,
				      *key == 'e'   ? "edge"
				      : *key == 'i' ? "inv"
						    : "any",
				      value);
	if (word_in(key, "msr_rsp0 msr_rsp1 msr_3f6h msr_pf"))
		return spec_number(spec, key, value, &spec->hw.extra);
	if (!strcmp(key, "ctr"))
		return spec_number(spec, key, value, &number) ? -1 : spec_pin(spec, number, false);
	if (!strcmp(key, "takenalone") && !value) {
		spec->catalog_flags |= CATALOG_TAKEN_ALONE;
		return 0;
	}
	error_format(spec->err, PMCMOD_REASON_INVALID, "there is no nanoBench option '%s'", key);
	return error_hint(
		spec->err,
		"They are CMSK=, INV, EDG, AnyT, CTR=, TakenAlone, MSR_RSP0=, MSR_RSP1=, MSR_3F6H= and MSR_PF=.");
}

/* Many published lines lack their FRONTEND value, but their label is the event's name. */
static void recover_extra(struct spec *spec)
{
	const struct catalog_entry *entry = lookup_name(spec->catalog, spec->label);

	if (spec->hw.extra || !entry || !entry->extra || entry->code != spec->hw.code)
		return;
	spec->hw.extra = entry->extra;
	notes_add(spec->notes, "%s: the missing companion value, 0x%llx, is taken from that name",
		  spec->label, entry->extra);
}

int read_nanobench(struct spec *spec, char *text)
{
	char *label = text, *modifiers = text;

	if (spec_is(spec, PMCMOD_VENDOR_POWER))
		return spec_unsupported(spec, "nanoBench's spelling is for x86");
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
	recover_extra(spec);
	spec->usual_levels = LEVEL_USER;
	if (!spec->levels)
		notes_add(
			spec->notes,
			"events in nanoBench's spelling count user mode only, as they do there; add :uk to the code for both modes");
	return 0;
}
