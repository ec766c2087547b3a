/* SPDX-License-Identifier: GPL-2.0 */
/* Which counters a session can rely on, found by looking and by trying. */
#ifndef PMCMOD_SURVEY_H
#define PMCMOD_SURVEY_H

#include <linux/cpumask.h>

/**
 * struct pmcmod_survey - one core type's counters, on the CPUs surveyed
 * @foreign: switched on by firmware or another driver
 * @failed: fell short on a loop of known length, while others did not
 * @starved: all of them fell short, so there is nothing to choose between them
 */
struct pmcmod_survey {
	u64 foreign;
	u64 failed;
	bool starved;
};

/* The caller holds the claim and the hotplug lock. -EBUSY if perf is counting. */
int pmcmod_survey(unsigned int pmu, const struct cpumask *cpus, bool trial,
		  struct pmcmod_survey *survey);

#endif /* PMCMOD_SURVEY_H */
