// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "explanation.h"

/* Plans the event for bare metal, so that its registers can be shown even where it is denied. */
static void place_on_metal(struct explanation *x)
{
	struct target metal = { .pmus = { *x->pmu }, .nr_pmus = 1 };
	struct verdict verdict;

	target_set_env(&metal, PMCMOD_ENV_METAL);
	pmc_event_info(&metal.pmus[0].hw, &x->event->hw, 0, &x->info);
	verdict_for_event(&verdict, &metal.pmus[0].hw, &x->event->hw, 0);
	x->verdict.plan = verdict.plan;
}

void explain_event(struct explanation *x, const struct event_list *list, const struct event *event,
		   struct notes *notes)
{
	struct catalog *catalog = list->catalogs[event->pmu];

	*x = (struct explanation){
		.event = event,
		.pmu = &list->target->pmus[event->pmu],
		.catalog = catalog,
		.description = event->entry ? catalog_describe(catalog, event->entry) : "",
	};
	event_perf_spelling(x->pmu, &event->hw, x->perf);
	event_libpfm_spelling(x->pmu, &event->hw, event->name, x->libpfm);
	verdict_for_event(&x->verdict, &x->pmu->hw, &event->hw, event->catalog_flags);
	verdict_warn(&x->verdict, event, notes);
	if (x->verdict.plan.nr_events)
		pmc_event_info(&x->pmu->hw, &event->hw, 0, &x->info);
	else
		place_on_metal(x);
}

const struct catalog_entry *explain_next_synonym(const struct explanation *x,
						 const struct catalog_entry *prev)
{
	const struct catalog *catalog = x->catalog;
	const struct event *event = x->event;

	for (size_t i = prev ? prev - catalog->entries + 1 : 0; i < catalog->nr_entries; i++) {
		const struct catalog_entry *entry = &catalog->entries[i];

		if (entry->code == event->hw.code && entry->extra == event->hw.extra &&
		    (!event->name || strcmp(entry->name, event->name) != 0))
			return entry;
	}
	return NULL;
}

void explain_modes(const struct explanation *x, const char *modes[4])
{
	const u32 flags = x->event->hw.flags;

	if (!(flags & PMCMOD_EVENT_NO_USER))
		*modes++ = "user";
	if (!(flags & PMCMOD_EVENT_NO_KERNEL))
		*modes++ = "kernel";
	if (!(flags & PMCMOD_EVENT_NO_HYPERVISOR) && x->pmu->hw.vendor == PMCMOD_VENDOR_POWER)
		*modes++ = "hypervisor";
	*modes = NULL;
}

const struct pmc_reg *explain_reg(const struct explanation *x, unsigned int index)
{
	const struct pmc_plan *plan = &x->verdict.plan;

	if (index < plan->nr_regs)
		return &plan->regs[index];
	if (index == plan->nr_regs && plan->core.value)
		return &plan->core;
	return NULL;
}
