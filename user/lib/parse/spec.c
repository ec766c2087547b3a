// SPDX-License-Identifier: GPL-2.0
/* The steps by which the reader of any spelling fills in a spec. */
#include "spec.h"

int spec_init(struct spec *spec, struct event_list *list, unsigned int pmu, const char *input,
	      struct notes *notes, struct pmcctl_error *err)
{
	*spec = (struct spec){ .list = list, .notes = notes, .err = err, .input = input };
	snprintf(spec->text, sizeof(spec->text), "%s", input);
	lower_case(spec->text);
	spec->pmu = &list->target->pmus[pmu];
	spec->catalog = event_list_catalog(list, pmu, err);
	return spec->catalog ? 0 : -1;
}

const char *code_text(u64 code, u64 extra, char buf[CODE_TEXT_LEN])
{
	snprintf(buf, CODE_TEXT_LEN, extra ? "0x%llx with 0x%llx" : "0x%llx", code, extra);
	return buf;
}

void spec_take_meaning(struct spec *spec, const struct meaning *meaning)
{
	spec->hw.code = meaning->hw.code;
	spec->hw.extra = meaning->hw.extra;
	spec->named = meaning->entry;
}

int spec_number(struct spec *spec, const char *what, const char *text, u64 *value)
{
	if (text && text_to_u64(text, 0, value))
		return 0;
	return spec_invalid(spec, "%s takes a number of up to 64 bits, decimal or 0x hex, not '%s'",
			    what, text ? text : "");
}

/* As in perf, a field without a value is set to 1. */
int spec_set_bits(struct spec *spec, const char *what, u64 mask, const char *text)
{
	u64 value = 1;

	if (text && spec_number(spec, what, text, &value))
		return -1;
	if (!field_set(mask, value, &spec->hw.code))
		return spec_invalid(spec, "%s is at most 0x%llx, not %s", what,
				    field_get(mask, mask), text);
	return 0;
}

int spec_set_field(struct spec *spec, const char *name, const char *text)
{
	const struct field *field = field_find(&spec->pmu->hw, name);

	if (!field)
		return spec_unsupported(spec, "%s has no '%s' field", spec->pmu->title, name);
	return spec_set_bits(spec, name, field->mask, text);
}

int spec_pin(struct spec *spec, u64 number, bool fixed)
{
	if (number >= PMCMOD_FIXED_BASE || (fixed && !spec_is(spec, PMCMOD_VENDOR_INTEL)))
		return spec_invalid(spec, "%s has no %scounter %llu", spec->pmu->title,
				    fixed ? "fixed " : "", number);
	spec->pinned |= BIT_ULL(number + (fixed ? PMCMOD_FIXED_BASE : 0));
	return 0;
}

/* @text points into spec->text; the label keeps the case that it was typed in. */
void spec_set_label(struct spec *spec, const char *text, size_t len)
{
	snprintf(spec->label, sizeof(spec->label), "%.*s", (int)len,
		 spec->input + (text - spec->text));
}

/* perf's rNNN, which is hex with or without "0x" */
bool spec_is_raw(const char *text, u64 *code)
{
	return text[0] == 'r' && text_to_u64(text + 1, 16, code);
}

/*
 * On x86 a code may carry the bits that the module owns. Its privilege bits
 * count if it is a register's value, but perf ignores them in its raw codes.
 */
void spec_take_code(struct spec *spec, u64 code, bool is_register)
{
	const u32 levels =
		(code & X86_USER ? LEVEL_USER : 0) | (code & X86_KERNEL ? LEVEL_KERNEL : 0);
	const char *level = levels == LEVEL_USER ? "user" : "kernel";

	spec->hw.code = code;
	if (spec_is(spec, PMCMOD_VENDOR_POWER))
		return;
	spec->hw.code &= ~X86_CONTROL;
	spec->had_interrupt_bit = code & X86_INTERRUPT;
	if (levels != LEVEL_USER && levels != LEVEL_KERNEL)
		return;
	if (is_register) {
		spec->usual_levels = levels;
		notes_add(spec->notes,
			  "%s: read as a register value, whose privilege bits ask for %s mode only",
			  spec->input, level);
	} else {
		notes_add(
			spec->notes,
			"%s: read as perf reads it, ignoring the privilege bits; 0x%llx would count %s mode only",
			spec->input, code, level);
	}
}

/* The @index'th code that counts the same as @hw, whose own is the 0th; or 0. */
u64 spec_alternative(const struct spec *spec, const struct pmc_event *hw, unsigned int index)
{
	struct pmc_event_info info;

	pmc_event_info(&spec->pmu->hw, hw, 0, &info);
	return index < info.nr_codes ? info.codes[index] : 0;
}

/*
 * Many published lists lack an event's FRONTEND value, but label the event with
 * its name, and perhaps modifiers.
 */
void spec_recover_extra(struct spec *spec)
{
	const struct catalog_entry *entry;
	char name[sizeof(spec->label)];

	if (spec->hw.extra || !*spec->label)
		return;
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(spec->label, ":"), spec->label);
	entry = lookup_name(spec->catalog, name);
	if (!entry || !entry->extra ||
	    (entry->code ^ spec->hw.code) & lookup_selector_mask(&spec->pmu->hw))
		return;
	spec->hw.extra = entry->extra;
	notes_add(spec->notes, "%s: the missing companion value, 0x%llx, is taken from that name",
		  spec->label, entry->extra);
}

int spec_miss_name(struct spec *spec, const char *name)
{
	if (refuse_foreign_name(spec, name))
		return -1;
	spec->miss = MISS_NAME;
	snprintf(spec->missing, sizeof(spec->missing), "%s", name);
	return -1;
}

int spec_select_core_type(struct spec *spec, const char *name)
{
	spec->has_core_type = true;
	if (!strcmp(name, spec->pmu->name))
		return 0;
	spec->miss = MISS_CORE_TYPE;
	error_format(spec->err, PMCMOD_REASON_UNSUPPORTED, "this CPU has no core type '%s'", name);
	return error_hint(spec->err, "Write cpu/.../, or name the CPU with --model.");
}
