/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The arithmetic of counting: differences of counters, and the totals of a set
 * with the sums from which a client finds an estimate's margin. It asks nothing
 * of the kernel, so that the host tests can drive it.
 */
#ifndef PMCMOD_TOTALS_H
#define PMCMOD_TOTALS_H

#include <pmcmod/plan.h>

struct pmcmod_wide {
	u64 low;
	u64 high;
};

/**
 * struct pmcmod_total - one event's part of a struct pmcmod_totals
 * @value: the count, not scaled
 * @turn_value: the part of it that belongs to the open turn
 * @squares: over the closed turns, the sum of each one's count squared
 * @products: likewise, of its count times its running time
 */
struct pmcmod_total {
	u64 value;
	u64 turn_value;
	struct pmcmod_wide squares;
	struct pmcmod_wide products;
};

/**
 * struct pmcmod_totals - what one set has counted, on one CPU or in one thread
 * @running_ns: the time for which it was on the counters
 * @turn: identifies the open turn, to which more may yet be added
 * @turn_ns: the open turn's part of @running_ns
 * @nr_turns: the closed turns
 * @time_squares: the sum of each one's running time squared
 * @flags: enum pmcmod_count_flag, for all the events
 * @wrapped: the events that may have wrapped unseen, a bit each
 * @unconfirmed: the events that may count something else as well, a bit each
 * @events: in the order of the set
 */
struct pmcmod_totals {
	u64 running_ns;
	u64 turn;
	u64 turn_ns;
	u64 nr_turns;
	struct pmcmod_wide time_squares;
	u32 flags;
	u32 wrapped;
	u32 unconfirmed;
	struct pmcmod_total events[];
};

/**
 * struct pmcmod_window - a set's counts since the registers were last checked
 * @running_ns: the time for which it was on the counters
 * @flags: enum pmcmod_count_flag, for all the events
 * @wrapped: the events that may have wrapped unseen, a bit each
 * @unconfirmed: the events that may count something else as well, a bit each
 * @values: in the order of the set
 */
struct pmcmod_window {
	u64 running_ns;
	u32 flags;
	u32 wrapped;
	u32 unconfirmed;
	u64 values[PMCMOD_MAX_SET_EVENTS];
};

static inline size_t pmcmod_totals_size(unsigned int nr_events)
{
	return sizeof(struct pmcmod_totals) + nr_events * sizeof(struct pmcmod_total);
}

/*
 * What a counter has gained since it read @base. A counter that has stepped back
 * by up to @max_rewind has gained nothing, rather than almost its whole range.
 */
static inline u64 pmcmod_gain(u64 now, u64 base, u64 mask, u64 max_rewind)
{
	const u64 gain = (now - base) & mask;

	return max_rewind && gain > mask - max_rewind ? 0 : gain;
}

/*
 * Adds @window to @totals. Consecutive windows with the same @turn are one observation of the
 * rate in the sums of squares.
 */
void pmcmod_totals_add(struct pmcmod_totals *totals, unsigned int nr_events,
		       const struct pmcmod_window *window, u64 turn);
/* Brings the sums up to date with the values. Meant for a copy that is about to be shown. */
void pmcmod_totals_close_turn(struct pmcmod_totals *totals, unsigned int nr_events);
/* enum pmcmod_count_flag, for one event. */
u32 pmcmod_totals_flags(const struct pmcmod_totals *totals, unsigned int event);

#endif /* PMCMOD_TOTALS_H */
