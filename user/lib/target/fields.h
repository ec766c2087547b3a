/* SPDX-License-Identifier: GPL-2.0 */
/* What the bits of an event code mean on each kind of PMU. */
#ifndef PMCCTL_FIELDS_H
#define PMCCTL_FIELDS_H

#include <pmcmod/plan.h>

#define X86_EVENT	 GENMASK_ULL(7, 0)
#define X86_UMASK	 GENMASK_ULL(15, 8)
#define X86_USR		 BIT_ULL(16)
#define X86_OS		 BIT_ULL(17)
#define X86_EDGE	 BIT_ULL(18)
#define X86_INT		 BIT_ULL(20)
#define X86_EN		 BIT_ULL(22)
#define X86_INV		 BIT_ULL(23)
#define X86_CMASK	 GENMASK_ULL(31, 24)
#define INTEL_ANY_THREAD BIT_ULL(21)
#define INTEL_IN_TX	 BIT_ULL(32)
#define INTEL_IN_TX_CP	 BIT_ULL(33)
#define INTEL_UMASK2	 GENMASK_ULL(47, 40)
#define AMD_EVENT_HIGH	 GENMASK_ULL(35, 32)
#define AMD_GUEST_ONLY	 BIT_ULL(40)
#define AMD_HOST_ONLY	 BIT_ULL(41)
#define POWER_PMC	 GENMASK_ULL(19, 16)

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
