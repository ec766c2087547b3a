// SPDX-License-Identifier: GPL-2.0
#include "totals.h"

static void add_product(struct pmcmod_wide *sum, u64 a, u64 b)
{
	const unsigned __int128 before = (unsigned __int128)sum->high << 64 | sum->low;
	const unsigned __int128 after = before + (unsigned __int128)a * b;

	sum->low = (u64)after;
	sum->high = (u64)(after >> 64);
}

void pmcmod_totals_close_turn(struct pmcmod_totals *totals, unsigned int nr_events)
{
	if (!totals->turn_ns)
		return;
	for (unsigned int i = 0; i < nr_events; i++) {
		struct pmcmod_total *event = &totals->events[i];

		add_product(&event->squares, event->turn_value, event->turn_value);
		add_product(&event->products, event->turn_value, totals->turn_ns);
		event->turn_value = 0;
	}
	add_product(&totals->time_squares, totals->turn_ns, totals->turn_ns);
	totals->turn_ns = 0;
	totals->nr_turns++;
}

void pmcmod_totals_add(struct pmcmod_totals *totals, unsigned int nr_events,
		       const struct pmcmod_window *window, u64 turn)
{
	if (turn != totals->turn)
		pmcmod_totals_close_turn(totals, nr_events);
	totals->turn = turn;
	totals->turn_ns += window->running_ns;
	totals->running_ns += window->running_ns;
	totals->flags |= window->flags;
	totals->wrapped |= window->wrapped;
	totals->unconfirmed |= window->unconfirmed;
	for (unsigned int i = 0; i < nr_events; i++) {
		totals->events[i].value += window->values[i];
		totals->events[i].turn_value += window->values[i];
	}
}

u32 pmcmod_totals_flags(const struct pmcmod_totals *totals, unsigned int event)
{
	u32 flags = totals->flags;

	if (totals->wrapped & BIT(event))
		flags |= PMCMOD_COUNT_MAY_HAVE_WRAPPED;
	if (totals->unconfirmed & BIT(event))
		flags |= PMCMOD_COUNT_UNCONFIRMED;
	return flags;
}
