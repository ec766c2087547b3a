// SPDX-License-Identifier: GPL-2.0
#include "base/textbuf.h"
#include "catalog/libpfm.h"
#include "spelling.h"
#include "target/fields.h"

#define FIXED0_PSEUDO_CODE 0x100
#define FIXED1_PSEUDO_CODE 0x200

/* perf has no codes for the first two fixed counters: it puts these events there itself. */
static u64 perf_code(const struct pmc_pmu *pmu, u64 code)
{
	const u64 selector = code & X86_SELECTOR, modifiers = code & ~X86_SELECTOR;

	if (pmu->vendor != PMCMOD_VENDOR_INTEL)
		return code;
	if (selector == FIXED0_PSEUDO_CODE)
		return modifiers | X86_INSTRUCTIONS_CODE;
	if (selector == FIXED1_PSEUDO_CODE)
		return modifiers | INTEL_CYCLES_CODE;
	return code;
}

static void add_x86_terms(struct textbuf *out, const struct pmc_pmu *pmu, u64 code)
{
	const struct field *field;
	u64 unnamed = code;

	for_each_field(field, pmu)
		unnamed &= ~field->mask;
	if (unnamed) {
		textbuf_add(out, "config=0x%llx", code);
		return;
	}
	for_each_field(field, pmu) {
		const u64 value = field_get(field->mask, code);

		if (field->mask & X86_EVENT)
			textbuf_add(out, "%s=0x%llx", field->name, value);
		else if (value && hweight64(field->mask) == 1)
			textbuf_add(out, ",%s=1", field->name);
		else if (value)
			textbuf_add(out, ",%s=0x%llx", field->name, value);
	}
}

static void add_levels(struct textbuf *out, const struct pmc_pmu *pmu, u32 flags,
		       const char *separator)
{
	const bool has_hypervisor = pmu->vendor == PMCMOD_VENDOR_POWER;

	if (!flags)
		return;
	if (!(flags & PMCMOD_EVENT_NO_USER))
		textbuf_add(out, "%su", separator);
	if (!(flags & PMCMOD_EVENT_NO_KERNEL))
		textbuf_add(out, "%sk", separator);
	if (has_hypervisor && !(flags & PMCMOD_EVENT_NO_HYPERVISOR))
		textbuf_add(out, "%sh", separator);
}

const char *event_perf_spelling(const struct target_pmu *pmu, const struct pmc_event *hw,
				char buf[EVENT_SPELLING_LEN])
{
	const bool amd = pmu->hw.vendor == PMCMOD_VENDOR_AMD;
	const u64 modes = amd ? hw->code & (AMD_GUEST_ONLY | AMD_HOST_ONLY) : 0;
	struct textbuf out = textbuf_init(buf, EVENT_SPELLING_LEN);

	textbuf_add(&out, "%s/", pmu->name);
	if (pmu->hw.vendor == PMCMOD_VENDOR_POWER)
		textbuf_add(&out, "event=0x%llx", hw->code);
	else
		add_x86_terms(&out, &pmu->hw, perf_code(&pmu->hw, hw->code & ~modes));
	if (hw->extra)
		textbuf_add(&out, ",%s=0x%llx", field_extra_name(&pmu->hw, hw->code), hw->extra);
	textbuf_add(&out, "/");
	add_levels(&out, &pmu->hw, hw->flags, "");
	textbuf_add(&out, "%s%s", modes & AMD_GUEST_ONLY ? "G" : "",
		    modes & AMD_HOST_ONLY ? "H" : "");
	return buf;
}

static bool add_libpfm_name(struct textbuf *out, const struct target_pmu *pmu, u64 code, u64 extra,
			    const char *preferred)
{
	const u64 cmask = field_get(X86_CMASK, code);
	char name[LIBPFM_NAME_LEN];

	if (libpfm_find_code(pmu, code, extra, preferred, name)) {
		textbuf_add(out, "%s::%s", libpfm_pmu_name(pmu), name);
		return true;
	}
	/* libpfm4 takes invert and edge only with a threshold. */
	if (!cmask || !libpfm_find_code(pmu, code & ~(X86_CMASK | X86_INVERT | X86_EDGE), extra,
					preferred, name))
		return false;
	textbuf_add(out, "%s::%s:c=%llu%s%s", libpfm_pmu_name(pmu), name, cmask,
		    code & X86_INVERT ? ":i=1" : "", code & X86_EDGE ? ":e=1" : "");
	return true;
}

static bool add_libpfm_offcore(struct textbuf *out, const struct target_pmu *pmu, u64 code,
			       u64 extra)
{
	char name[LIBPFM_NAME_LEN];

	/* It takes 38 bits as a number, on the PMUs that it knows but for Gracemont's. */
	if (code != 0x1b7 || extra >> 38 ||
	    !libpfm_find_code(pmu, X86_INSTRUCTIONS_CODE, 0, NULL, name) ||
	    !strcmp(libpfm_pmu_name(pmu), "adl_grt"))
		return false;
	textbuf_add(out, "%s::OFFCORE_RESPONSE_0:0x%llx", libpfm_pmu_name(pmu), extra);
	return true;
}

const char *event_libpfm_spelling(const struct target_pmu *pmu, const struct pmc_event *hw,
				  const char *name, char buf[EVENT_SPELLING_LEN])
{
	struct textbuf out = textbuf_init(buf, EVENT_SPELLING_LEN);
	const u64 code = perf_code(&pmu->hw, hw->code);

	if (pmu->hw.vendor == PMCMOD_VENDOR_AMD && code & (AMD_GUEST_ONLY | AMD_HOST_ONLY))
		return buf;
	if (!add_libpfm_name(&out, pmu, code, hw->extra, name)) {
		/* A raw code has no room for a companion value or a core type. */
		if (!hw->extra && !strcmp(pmu->name, "cpu"))
			textbuf_add(&out, "r%llx", code);
		else if (!hw->extra || !add_libpfm_offcore(&out, pmu, code, hw->extra))
			return buf;
	}
	add_levels(&out, &pmu->hw, hw->flags, ":");
	return buf;
}
