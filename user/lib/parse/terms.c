// SPDX-License-Identifier: GPL-2.0
/* perf's PMU/TERM,TERM/MODIFIERS and NAME/TERM/, and PCM's core/TERM,TERM. */
#include "spec.h"

struct terms {
	struct spec *spec;
	bool is_pcm;
	bool has_event;
	bool has_code; /* a whole one, by name or number */
	u64 set_mask;  /* the fields given one by one, which win whatever the order */
	u64 set_bits;
	u64 extra;
	bool has_extra;
};

static int read_label(struct spec *spec, const char *value)
{
	size_t len = value ? strlen(value) : 0;

	if (len >= 2 && value[0] == '\'' && value[len - 1] == '\'') {
		value++;
		len -= 2;
	}
	if (!len)
		return spec_invalid(spec, "name= needs a label");
	spec_set_label(spec, value, len);
	return 0;
}

/* Counters are named as pmcctl prints them, or by their number. */
static int read_counter(struct spec *spec, const char *value)
{
	const char *fixed = value ? skip_prefix(value, "fixed") : NULL;
	const char *general = value ? skip_prefix(value, "pmc") : NULL;
	u64 number;

	if (!value || !text_to_u64(fixed ?: general ?: value, 10, &number))
		return spec_invalid(spec, "counter= takes a counter such as pmc2 or fixed1");
	return spec_pin(spec, number, fixed);
}

static int claim_code(struct terms *terms)
{
	if (terms->has_code)
		return spec_invalid(terms->spec, "the terms name more than one event");
	terms->has_code = true;
	terms->has_event = true;
	return 0;
}

static int read_config(struct terms *terms, u64 code)
{
	if (claim_code(terms))
		return -1;
	spec_take_code(terms->spec, code, terms->is_pcm);
	return 0;
}

static int read_field(struct terms *terms, const char *key, u64 mask, const char *value)
{
	struct spec *spec = terms->spec;
	const u64 code = spec->hw.code;

	if (spec_set_bits(spec, key, mask, value))
		return -1;
	if (terms->set_mask & mask & (terms->set_bits ^ spec->hw.code))
		return spec_invalid(spec, "%s is given twice, with different values", key);
	terms->set_mask |= mask;
	terms->set_bits |= spec->hw.code & mask;
	terms->has_event |= mask & X86_EVENT;
	spec->hw.code = code;
	return 0;
}

static int read_extra(struct terms *terms, const char *key, const char *value)
{
	if (terms->has_extra)
		return spec_invalid(terms->spec, "there is more than one companion value");
	terms->has_extra = true;
	terms->spec->has_typed_extra = true;
	return spec_number(terms->spec, key, value, &terms->extra);
}

static int refuse_term(struct spec *spec, const char *key)
{
	char names[PMCCTL_TEXT_LEN];
	struct textbuf out = textbuf_init(names, sizeof(names));
	const struct field *field;

	for_each_field(field, &spec->pmu->hw)
		textbuf_add(&out, "%s, ", field->name);
	error_format(spec->err, PMCMOD_REASON_INVALID, "%s has no term '%s'", spec->pmu->title,
		     key);
	return error_hint(spec->err, "Its terms are %sconfig, config1, counter and name.", names);
}

static bool is_extra_term(const struct spec *spec, const char *key)
{
	return !strcmp(key, "config1") || !strcmp(key, field_extra_name(&spec->pmu->hw, 0)) ||
	       (spec_is(spec, PMCMOD_VENDOR_INTEL) &&
		word_in(key, "offcore_rsp offmodule_rsp frontend ldlat"));
}

static int read_rate(struct spec *spec, const char *key, const char *text)
{
	const bool is_period = !strcmp(key, "period");
	const u64 most = is_period ? INT64_MAX : PMCMOD_MAX_FREQUENCY;
	u64 value;

	if (spec_number(spec, key, text, &value))
		return -1;
	if (!(spec->list->flags & EVENT_LIST_SAMPLED)) {
		notes_add(spec->notes, "%s= is ignored: only 'pmcctl record' takes samples", key);
		return 0;
	}
	if (!value || value > most)
		return spec_invalid(spec, "%s is from 1 to %llu", key, most);
	if (spec->period || spec->frequency)
		return spec_invalid(spec, "an event has one period, or one frequency");
	if (is_period)
		spec->period = value;
	else
		spec->frequency = value;
	return 0;
}

static int read_term(struct terms *terms, char *key, const char *value)
{
	struct spec *spec = terms->spec;
	const struct field *field = field_find(&spec->pmu->hw, key);
	u64 code;

	if (field)
		return read_field(terms, key, field->mask, value);
	if (word_in(key, "config event"))
		return spec_number(spec, key, value, &code) ? -1 : read_config(terms, code);
	if (is_extra_term(spec, key))
		return read_extra(terms, key, value);
	if (!strcmp(key, "name"))
		return read_label(spec, value);
	if (!strcmp(key, "counter"))
		return read_counter(spec, value);
	if (word_in(key, "period freq"))
		return read_rate(spec, key, value);
	if (!strcmp(key, "percore")) {
		notes_add(spec->notes, "percore is ignored; --per-core sums each core's threads");
		return value ? spec_number(spec, key, value, &code) : 0;
	}
	if (value || !*key)
		return refuse_term(spec, key);
	if (spec_is_raw(key, &code))
		return read_config(terms, code);
	return claim_code(terms) ? -1 : read_name(spec, key);
}

static int read_term_list(struct terms *terms, char *text)
{
	for (bool more = *text; more;) {
		char *end = find_unquoted(text, ","), *value;

		more = *end;
		*end = '\0';
		value = text;
		strsep(&value, "=");
		if (read_term(terms, lines_trim(text), value ? lines_trim(value) : NULL))
			return -1;
		text = end + 1;
	}
	if (!terms->has_event)
		return spec_invalid(terms->spec, "the terms need event=, config= or a name");
	terms->spec->hw.code = (terms->spec->hw.code & ~terms->set_mask) | terms->set_bits;
	if (terms->has_extra)
		terms->spec->hw.extra = terms->extra;
	return 0;
}

static int read_head(struct terms *terms, char *head)
{
	u64 code;

	if (word_in(head, "cpu core"))
		return 0;
	if (word_in(head, "cpu_core cpu_atom cpu_lowpower"))
		return spec_select_core_type(terms->spec, head);
	if (spec_is_raw(head, &code))
		return read_config(terms, code);
	return claim_code(terms) ? -1 : read_name(terms->spec, head);
}

int read_terms(struct spec *spec, char *text, char *slash)
{
	char *close = find_unquoted(slash + 1, "/");
	char *modifiers = *close ? close + 1 : close;
	struct terms terms = { .spec = spec };

	*slash = '\0';
	terms.is_pcm = !strcmp(text, "core");
	if (refuse_foreign_pmu(spec, text))
		return -1;
	if (!*close && !terms.is_pcm)
		return spec_invalid(spec, "the terms lack their closing '/'");
	*close = '\0';
	if (read_head(&terms, text) || read_term_list(&terms, lines_trim(slash + 1)))
		return -1;
	if (!terms.has_extra)
		spec_recover_extra(spec);
	if (replace_fraction(spec))
		return -1;
	return *modifiers ? read_modifiers(spec, modifiers + (*modifiers == ':')) : 0;
}
