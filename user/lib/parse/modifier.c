// SPDX-License-Identifier: GPL-2.0
/* What may follow an event after a colon, in perf, libpfm4, Intel's metrics and LIKWID. */
#include "spec.h"

/* Each is written WORD or WORD=VALUE; those of Intel's metrics also run on: "c1", "u0x80". */
static const struct {
	const char *words;
	const char *field;
	bool needs_value;
} field_words[] = {
	{ "c cmask threshold", "cmask", true },
	{ "i inv invert", "inv", false },
	{ "e edge edgedetect", "edge", false },
	{ "t amt anythread percore", "any", false },
	{ "eq", "eq", false },
	{ "tx intx in_tx in_trans in_transaction", "in_tx", false },
	{ "cp intxcp in_tx_cp in_trans_aborted in_transaction_aborted", "in_tx_cp", false },
	{ "umask", "umask", true },
};

static int read_switch(struct spec *spec, const char *key, const char *value, bool *on)
{
	*on = !value || word_in(value, "1 y t");
	if (*on || word_in(value, "0 n f"))
		return 0;
	return spec_invalid(spec, "%s takes 0 or 1, not '%s'", key, value);
}

/* libpfm4's u=0 alone leaves the other level on. */
static int read_level(struct spec *spec, const char *key, const char *value, enum level level)
{
	bool on;

	if (read_switch(spec, key, value, &on))
		return -1;
	if (on) {
		spec->levels |= level;
		return 0;
	}
	spec->levels &= ~level;
	spec->usual_levels = (spec->usual_levels ?: LEVEL_USER | LEVEL_KERNEL) & ~level;
	if (!spec->usual_levels && !spec->levels)
		return spec_invalid(spec, "it would count in neither user nor kernel mode");
	return 0;
}

/*
 * Whether @letter, in the lower-case copy, was typed as one of perf's capitals.
 * perf has no :U, :K or :E, so beside those a capital is only a capital.
 */
static bool is_perf_capital(const struct spec *spec, const char *letter, const char *letters)
{
	const size_t start = (uintptr_t)letters - (uintptr_t)spec->text;

	if (start >= sizeof(spec->text) || spec->is_libpfm || spec->is_likwid || spec->is_intel)
		return false;
	if (strcspn(spec->input + start, "UKE") < strlen(letters))
		return false;
	return spec->input[letter - spec->text] != *letter;
}

/* perf's :H, which leaves guests out */
static int read_host_only(struct spec *spec, const char *letters)
{
	if (spec_is(spec, PMCMOD_VENDOR_POWER)) {
		notes_add(
			spec->notes,
			"%s: 'H' is read as perf's host only, which adds nothing on POWER; hypervisor mode is :h",
			spec->input);
	} else if (spec_is(spec, PMCMOD_VENDOR_AMD)) {
		spec->hw.code |= AMD_HOST_ONLY;
	} else if (strpbrk(letters, "uk")) {
		notes_add(
			spec->notes,
			"%s: perf's :H, host only, is ignored: only AMD's counters can leave guests out",
			spec->input);
	} else {
		error_format(spec->err, PMCMOD_REASON_UNSUPPORTED,
			     "perf's :H, host only, needs AMD's counters");
		return error_hint(spec->err, "Leave it out to count the host and its guests.");
	}
	return 0;
}

static int refuse_non_idle(struct spec *spec)
{
	error_format(spec->err, PMCMOD_REASON_UNSUPPORTED,
		     "perf's :I, to leave out idle time, is not offered");
	return error_hint(spec->err, "Leave it out. To invert the event, write :i=1.");
}

/*
 * libpfm4's :h is host only on AMD, and perf's the hypervisor level. We go by what the CPU
 * can do.
 */
static int read_h(struct spec *spec, const char *letters)
{
	const bool all_levels = strchr(letters, 'u') && strchr(letters, 'k');

	if (spec_is(spec, PMCMOD_VENDOR_AMD) && !all_levels) {
		notes_add(spec->notes, "%s: 'h' is read as host only, which is perf's :H",
			  spec->input);
		spec->hw.code |= AMD_HOST_ONLY;
		return 0;
	}
	if (!spec_is(spec, PMCMOD_VENDOR_POWER))
		notes_add(
			spec->notes,
			"%s: 'h' is read as the hypervisor level, which x86 lacks, and not as host only",
			spec->input);
	spec->levels |= LEVEL_HYPERVISOR;
	return 0;
}

static int ignore_precise(struct spec *spec)
{
	notes_add(
		spec->notes,
		"%s: precision concerns only the addresses of samples, so this is the plain event",
		spec->input);
	return 0;
}

static int read_letter(struct spec *spec, const char *letter, const char *letters)
{
	switch (*letter) {
	case 'u':
		return read_level(spec, "u", NULL, LEVEL_USER);
	case 'k':
		return read_level(spec, "k", NULL, LEVEL_KERNEL);
	case 'h':
		if (is_perf_capital(spec, letter, letters))
			return read_host_only(spec, letters);
		return read_h(spec, letters);
	case 'g':
		if (!spec_is(spec, PMCMOD_VENDOR_AMD))
			return spec_unsupported(spec, "only AMD's counters can single out guests");
		return spec_set_field(spec, "guest_only", NULL);
	case 'p':
		return ignore_precise(spec);
	case 'e':
		notes_add(
			spec->notes,
			"%s: 'e' is read as perf's exclusive, and ignored; for edge detection write :e=1",
			spec->input);
		return 0;
	case 'i':
		return refuse_non_idle(spec);
	default:
		notes_add(spec->notes, "perf's modifiers D, S and W are ignored");
		return 0;
	}
}

static int read_letters(struct spec *spec, const char *letters)
{
	if (!*letters || letters[strspn(letters, "ukhgpeidsw")])
		return 1;
	for (const char *letter = letters; *letter; letter++) {
		if (read_letter(spec, letter, letters))
			return -1;
	}
	return 0;
}

static int read_key(struct spec *spec, const char *key, const char *value)
{
	const int ret = read_likwid_option(spec, key, value);

	if (ret <= 0)
		return ret;
	for (size_t i = 0; i < ARRAY_SIZE(field_words); i++) {
		if (!word_in(key, field_words[i].words))
			continue;
		if (field_words[i].needs_value && !value)
			return spec_invalid(spec, "'%s' needs a value", key);
		return spec_set_field(spec, field_words[i].field, value);
	}
	if (word_in(key, "u user"))
		return read_level(spec, key, value, LEVEL_USER);
	if (word_in(key, "k sup"))
		return read_level(spec, key, value, LEVEL_KERNEL);
	if (!strcmp(key, "kernel") && !value) {
		spec->levels |= LEVEL_USER | LEVEL_KERNEL;
		return 0;
	}
	if (word_in(key, "h g") && value && spec_is(spec, PMCMOD_VENDOR_AMD))
		return spec_set_field(spec, *key == 'h' ? "host_only" : "guest_only", value);
	if (word_in(key, "ldlat ocr_msr_val offcore_rsp frontend config1")) {
		spec->has_typed_extra = true;
		return spec_number(spec, key, value, &spec->hw.extra);
	}
	/* Intel's metrics mark with it the slots that the PERF_METRICS fractions are parts of. */
	if (!strcmp(key, "perf_metrics") && !value)
		return 0;
	if (!strcmp(key, "precise"))
		return ignore_precise(spec);
	return 1;
}

/* Intel's "c1", "i1", "e1", "eq1", "amt1" and "u0x80" */
static int read_run_on(struct spec *spec, const char *word)
{
	const size_t len = strcspn(word, "0123456789");
	char key[4];
	u64 value;

	if (len >= sizeof(key) || !text_to_u64(word + len, 0, &value))
		return 1;
	snprintf(key, sizeof(key), "%.*s", (int)len, word);
	if (!word_in(key, "c i e eq amt u"))
		return 1;
	spec->is_intel = true;
	return read_key(spec, *key == 'u' ? "umask" : key, word + len);
}

int read_modifier(struct spec *spec, char *word)
{
	char *value = strchr(word, '=');
	int ret;

	if (value) {
		*value = '\0';
		ret = read_key(spec, word, value + 1);
		*value = '=';
		return ret;
	}
	if (!strcmp(word, "e") && !spec->is_libpfm)
		return read_letters(spec, word);
	if (!strcmp(word, "i") && is_perf_capital(spec, word, word))
		return refuse_non_idle(spec);
	if (word_in(word, "e i") && !(spec->is_libpfm && *word == 'i'))
		notes_add(spec->notes, "%s: '%s' is read as libpfm4's %s, not as perf's %s",
			  spec->input, word, *word == 'e' ? "edge detection" : "invert",
			  *word == 'e' ? "exclusive" : "non-idle");
	ret = read_key(spec, word, NULL);
	if (ret > 0)
		ret = read_run_on(spec, word);
	if (ret > 0)
		ret = read_likwid_counter(spec, word);
	return ret > 0 ? read_letters(spec, word) : ret;
}

bool is_modifier(const struct spec *spec, const char *word)
{
	struct spec scratch = *spec;
	struct pmcctl_error ignored;
	char copy[EVENT_MAX_INPUT + 1];

	scratch.notes = NULL;
	scratch.err = &ignored;
	snprintf(copy, sizeof(copy), "%s", word);
	return read_modifier(&scratch, copy) <= 0;
}

int refuse_modifier(struct spec *spec, const char *word)
{
	error_format(spec->err, PMCMOD_REASON_INVALID, "there is no modifier '%s'", word);
	return error_hint(spec->err, "The usual ones are :u, :k, :c=N, :i=1, :e=1 and :PMC0.");
}

int read_modifiers(struct spec *spec, char *text)
{
	spec->is_libpfm |= !!strchr(text, '=');
	while (text) {
		char *word = strsep(&text, ":");
		const int ret = read_modifier(spec, word);

		if (ret)
			return ret < 0 ? -1 : refuse_modifier(spec, word);
	}
	return 0;
}
