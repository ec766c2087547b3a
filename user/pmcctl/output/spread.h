/* SPDX-License-Identifier: GPL-2.0 */
/* The mean and the scatter of a series, by Welford's method. All zeros is the empty series. */
#ifndef PMCCTL_OUTPUT_SPREAD_H
#define PMCCTL_OUTPUT_SPREAD_H

#include <math.h>

struct spread {
	unsigned int nr;
	double mean;
	double squares;
	double least;
	double most;
};

static inline void spread_add(struct spread *spread, double value)
{
	const double step = value - spread->mean;

	if (!spread->nr || value < spread->least)
		spread->least = value;
	if (!spread->nr || value > spread->most)
		spread->most = value;
	spread->nr++;
	spread->mean += step / spread->nr;
	spread->squares += step * (value - spread->mean);
}

static inline double spread_stddev(const struct spread *spread)
{
	return spread->nr > 1 ? sqrt(spread->squares / (spread->nr - 1)) : 0;
}

/* perf's "+-": the standard error, as a percentage of the mean. */
static inline double spread_error(const struct spread *spread)
{
	return spread->mean > 0 ? 100 * spread_stddev(spread) / sqrt(spread->nr) / spread->mean : 0;
}

/* From the least to the most, as a percentage of the mean. */
static inline double spread_range(const struct spread *spread)
{
	return spread->mean > 0 ? 100 * (spread->most - spread->least) / spread->mean : 0;
}

#endif /* PMCCTL_OUTPUT_SPREAD_H */
