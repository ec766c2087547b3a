// SPDX-License-Identifier: GPL-2.0
#include "verdict.h"

int event_refuse_precise(struct pmcctl_error *err)
{
	error_format(err, PMCMOD_REASON_UNSUPPORTED,
		     "this needs precise sampling, and pmcmod only counts");
	return error_hint(err, "Sample it with 'perf record' or 'perf mem'.");
}

void verdict_for_event(struct verdict *verdict, const struct pmc_pmu *pmu,
		       const struct pmc_event *hw, u32 catalog_flags)
{
	struct pmc_event set[2] = { *hw, { .flags = hw->flags } };
	struct pmc_event_info info;
	struct pmc_refusal refusal;

	*verdict = (struct verdict){ .pmu = pmu };
	pmc_event_info(pmu, hw, 0, &info);
	set[1].code = info.partner;
	if (pmc_plan(pmu, set, info.partner ? 2 : 1, 0, &verdict->plan, &refusal)) {
		verdict->partner = info.partner;
	} else {
		verdict->plan = (struct pmc_plan){};
		error_format_refusal(&verdict->refusal, pmu, set, &refusal);
	}
	if (catalog_flags & CATALOG_PRECISE)
		event_refuse_precise(&verdict->refusal);
}

void verdict_warn(const struct verdict *verdict, const struct event *event, struct notes *notes)
{
	unsigned int bit;

	pmc_for_each_bit(bit, verdict->plan.slots[0].warnings)
		notes_add(notes, "%s: %s", event->input, pmc_warning_text(verdict->pmu, BIT(bit)));
	if (verdict->partner)
		notes_add(notes, "%s: it counts only beside its bank's PMC4 event, so add r%llx",
			  event->input, verdict->partner);
	if (event->catalog_flags & CATALOG_DEPRECATED)
		notes_add(notes, "%s: the vendor has deprecated this name", event->input);
}
