// SPDX-License-Identifier: GPL-2.0
/* Warnings in words: why an event that can be counted may give a wrong count. */
#include "planner.h"

/**
 * struct unconfirmed_cause - a cause of PMCMOD_COUNT_UNCONFIRMED
 * @warning: for the event, when it is planned
 * @explanation: for its count, with what to do
 */
struct unconfirmed_cause {
	const char *warning;
	const char *explanation;
};

static const struct unconfirmed_cause mmcrc = {
	"counted through MMCRC, which all threads of a core share and whose layout is unconfirmed on silicon",
	"counted through MMCRC, whose layout nobody has confirmed on silicon.",
};

static const struct unconfirmed_cause doubtful_model = {
	"its code depends on the CPU model, and the one that this guest is shown may not be the host's",
	"the CPU model that this guest is shown may not be the host's, where the code may count something else. Have the host pass its own model through, or name that model: 'modprobe pmcmod model=NAME'.",
};

static const struct unconfirmed_cause unknown_model = {
	"this CPU model is not known, so neither are the counters and companion register that the event needs",
	"this CPU model is not known, so the event may be on a counter that cannot count it, or lack a companion register. Use a newer pmcmod, or name a model with the same core: 'modprobe pmcmod model=NAME'.",
};

static const struct unconfirmed_cause unpaired = {
	"Zen 3 counts a quarter of event 0x05f unless two counters are merged, which KVM does not do for it",
	"Zen 3 counts a quarter of this event, rounded down in each cycle, unless two counters are merged. KVM does not merge them for it, so count it on the host.",
};

static const struct unconfirmed_cause sibling_leak = {
	"with SMT on, this CPU leaks events 0xd0-0xd3 into the sibling thread's counter of the same number (errata BJ122, BV98, HSD29)",
	"with SMT on, this CPU leaks events 0xd0-0xd3 into the sibling thread's counter of the same number, and this count shares its number with one of them. Turn SMT off, or count with perf, which keeps that counter empty.",
};

static const struct unconfirmed_cause *unconfirmed_cause_of(const struct pmc_pmu *pmu)
{
	if (pmu->vendor == PMCMOD_VENDOR_POWER)
		return &mmcrc;
	if (pmu->features & PMCMOD_FEATURE_DOUBTFUL_MODEL)
		return &doubtful_model;
	if (pmu->vendor == PMCMOD_VENDOR_AMD)
		return &unpaired;
	return pmc_model_of(pmu) ? &sibling_leak : &unknown_model;
}

const char *pmc_unconfirmed_text(const struct pmc_pmu *pmu)
{
	return unconfirmed_cause_of(pmu)->explanation;
}

const char *pmc_warning_text(const struct pmc_pmu *pmu, enum pmc_warning warning)
{
	switch (warning) {
	case PMC_WARN_UNCONFIRMED:
		return unconfirmed_cause_of(pmu)->warning;
	case PMC_WARN_SIBLING_LEAK:
		return sibling_leak.warning;
	case PMC_WARN_ANY_THREAD:
		return "AnyThread also counts whatever other task runs on the sibling thread";
	}
	return "";
}
