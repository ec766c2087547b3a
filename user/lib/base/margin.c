// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "margin.h"

/* With fewer turns than this, their spread says too little to give a margin. */
#define LEAST_TURNS 5

void turn_sums_add(struct turn_sums *sums, const struct turn_sums *part)
{
	sums->nr += part->nr;
	sums->xx += part->xx;
	sums->xt += part->xt;
	sums->tt += part->tt;
}

void turn_sums_subtract(struct turn_sums *sums, const struct turn_sums *part)
{
	sums->nr -= part->nr;
	sums->xx -= part->xx;
	sums->xt -= part->xt;
	sums->tt -= part->tt;
}

/* The 97.5th percentile of Student's t, by Fisher's expansion in 1 / @freedom */
static double student_t(double freedom)
{
	static const double terms[] = { 1.5895, 2.5558, 2.8225, 2.3723, 1.9600 };
	double sum = 0;

	for (size_t i = 0; i < ARRAY_SIZE(terms); i++)
		sum = sum / freedom + terms[i];
	return sum;
}

/* The variance of a ratio estimator, for a sample that is drawn without replacement */
static double variance(const struct count *count, const struct turn_sums *turns)
{
	const long double rate = (long double)count->raw / count->running_ns;
	const double share = (double)count->running_ns / (double)count->enabled_ns;
	const double nr = (double)turns->nr;
	/* The sum of (x - rate * t) squared, which rounding can take below zero */
	const double residuals =
		fmax((double)(turns->xx - 2 * rate * turns->xt + rate * rate * turns->tt), 0);

	return residuals * nr / (nr - 1) * (1 - share) / (share * share);
}

/*
 * Turns that are all alike show no spread, though a program's start or another rare phase
 * may have fallen between them. By the rule of three, what none of n turns has seen can
 * still take up 3/n of the time. This is its effect if it doubles the rate, or stops it.
 */
static double least_margin(const struct count *count, const struct turn_sums *turns)
{
	const double unseen_ns = (double)(count->enabled_ns - count->running_ns);

	return 3 / (double)turns->nr * unseen_ns * (double)count->raw / (double)count->running_ns;
}

void margin_estimate(struct count *count, const struct turn_sums *turns)
{
	if (!count->running_ns || count->running_ns >= count->enabled_ns)
		count->margin = 0;
	else if (turns->nr < LEAST_TURNS)
		count->margin = NAN;
	else
		count->margin =
			fmax(student_t((double)turns->nr - 1) * sqrt(variance(count, turns)),
			     least_margin(count, turns));
}

bool margin_applies(const struct count *count)
{
	return (count->flags & (COUNT_ESTIMATED | PMCMOD_COUNT_YIELDED)) && count_has_value(count);
}

double margin_percent(const struct count *count, double value)
{
	return value != 0 ? 100 * count->margin / fabs(value) : NAN;
}
