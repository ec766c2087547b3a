/* SPDX-License-Identifier: GPL-2.0 */
/* A count, and how far it can be trusted. */
#ifndef PMCCTL_COUNT_H
#define PMCCTL_COUNT_H

#include <pmcmod/plan.h>

/* Flags that arise in user space. They follow enum pmcmod_count_flag in one word. */
enum count_flag {
	COUNT_ESTIMATED = 1 << 16,
	COUNT_NOT_COUNTED = 1 << 17,
	COUNT_FILTERED = 1 << 24,
	COUNT_INEFFECTIVE = 1 << 25,
	COUNT_UNSUPPORTED = 1 << 18,
	COUNT_WITHHELD = 1 << 19,   /* no value is shown, and another flag says why */
	COUNT_UNVERIFIED = 1 << 26, /* markers only */
	/* Metrics only */
	COUNT_UNDEFINED = 1 << 20,
	COUNT_APPROXIMATE = 1 << 21,
	COUNT_INCONSISTENT = 1 << 22,
};

struct count {
	u64 value; /* scaled to the time enabled */
	u64 raw;
	u64 enabled_ns;
	u64 running_ns;
	u32 flags;
	double margin; /* the true value is within this of @value, 19 times in 20; or NAN */
};

/* Whether @count->value may be shown at all. */
bool count_has_value(const struct count *count);
/* The gravest flag, as JSON has it, or "ok". */
const char *count_status(const struct count *count);
/* The @index'th flag, gravest first, or NULL past the last. */
const char *count_flag_name(const struct count *count, unsigned int index);
/* What the status means or, given @pmu, why the count may be zero. NULL if all is well. */
const char *count_explain(const struct count *count, const struct pmc_pmu *pmu);

/* Sets the value and its flags from the raw count and the times. */
void count_scale(struct count *count);
/* Adds a scaled part, such as one CPU's, to @sum, which must start as count_nothing(). */
void count_add(struct count *sum, const struct count *part);

static inline struct count count_nothing(void)
{
	return (struct count){ .flags = COUNT_NOT_COUNTED };
}

#endif /* PMCCTL_COUNT_H */
