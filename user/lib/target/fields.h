/* SPDX-License-Identifier: GPL-2.0 */
/* What the bits of an event code mean on each kind of PMU. */
#ifndef PMCCTL_FIELDS_H
#define PMCCTL_FIELDS_H

#include <pmcmod/codes.h>
#include <pmcmod/plan.h>

/* The codes of retired instructions, on Intel and AMD alike, and of Intel's core cycles */
#define X86_INSTRUCTIONS_CODE 0xc0
#define INTEL_CYCLES_CODE     0x3c

/* A field's bits need not be adjacent: its value fills them from the lowest up. */
struct field {
	const char *name; /* perf's term, where it has one */
	u64 mask;
	u32 layouts;
	const char *meaning;
};

/* The field of @pmu after @prev, or its first; NULL past the last. They never overlap. */
const struct field *field_next(const struct pmc_pmu *pmu, const struct field *prev);
const struct field *field_find(const struct pmc_pmu *pmu, const char *name);

#define for_each_field(field, pmu) \
	for ((field) = field_next(pmu, NULL); (field); (field) = field_next(pmu, field))

u64 field_get(u64 mask, u64 code);
/* False, and no change, if @value does not fit. */
bool field_set(u64 mask, u64 value, u64 *code);

/* The bits of perf's event= and umask=. On POWER the first is the whole code. */
u64 field_event_mask(const struct pmc_pmu *pmu);
u64 field_umask_mask(const struct pmc_pmu *pmu);

/* perf's term for the companion value of @code. */
const char *field_extra_name(const struct pmc_pmu *pmu, u64 code);

#endif /* PMCCTL_FIELDS_H */
