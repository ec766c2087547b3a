/* SPDX-License-Identifier: GPL-2.0 */
/* Time, in nanoseconds. */
#ifndef PMCCTL_CLOCK_H
#define PMCCTL_CLOCK_H

#include <sys/time.h>
#include <time.h>
#include <pmcmod/types.h>

#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC  1000000000ULL

static inline u64 monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static inline double seconds(u64 ns)
{
	return (double)ns / NSEC_PER_SEC;
}

/* The first multiple of @step_ns after now, counted from @start_ns. */
static inline u64 next_tick(u64 start_ns, u64 step_ns)
{
	const u64 now = monotonic_ns();

	return now + step_ns - (now - start_ns) % step_ns;
}

static inline u64 timeval_ns(const struct timeval *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_usec * 1000ULL;
}

static inline struct timespec to_timespec(u64 ns)
{
	return (struct timespec){ (time_t)(ns / NSEC_PER_SEC), (long)(ns % NSEC_PER_SEC) };
}

#endif /* PMCCTL_CLOCK_H */
