/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The 95% margin of an estimate. The turns in which an event had a counter are
 * a random sample of its time, so the spread of its rate between them says how
 * far the rate in the rest of the time may differ.
 */
#ifndef PMCCTL_MARGIN_H
#define PMCCTL_MARGIN_H

#include "count.h"

/* Sums over a count's turns, where x is what one turn counted and t is how long it lasted */
struct turn_sums {
	long double xx;
	long double xt;
	long double tt;
	u64 nr;
};

void turn_sums_add(struct turn_sums *sums, const struct turn_sums *part);
void turn_sums_subtract(struct turn_sums *sums, const struct turn_sums *part);

/* Sets the margin of a scaled @count from its @turns. */
void margin_estimate(struct count *count, const struct turn_sums *turns);
/* Whether a margin is due: the count has a value, but did not have a counter all of the time. */
bool margin_applies(const struct count *count);
/* The margin of @count as a percentage of @value, or NAN if it is unknown. */
double margin_percent(const struct count *count, double value);

#endif /* PMCCTL_MARGIN_H */
