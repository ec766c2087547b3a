/* SPDX-License-Identifier: GPL-2.0 */
/* The PMUs of the kernel's drivers, as sysfs describes them. */
#ifndef PMCCTL_DRIVER_PMU_H
#define PMCCTL_DRIVER_PMU_H

#include <glob.h>

#include "event.h"

#define PMU_DEVICES "/sys/bus/event_source/devices"

/*
 * Finds the folders, below @root, of the PMUs that @name means. As in perf it may have
 * wildcards, and may leave out "uncore_" and an instance's number. For globfree().
 */
int pmu_find(const char *root, const char *name, glob_t *found, struct pmcctl_error *err);

/*
 * Finds the PMUs with an event called @name, and fails if the cores' own PMU is among them.
 * The caller calls globfree().
 */
int pmu_find_by_event(const char *root, const char *name, glob_t *found, struct pmcctl_error *err);

/* Reads @terms, such as "event=0x4,umask=3" or "energy-pkg", into @part and the unit of @event. */
int pmu_read_terms(const char *dir, const char *terms, struct driver_event *event,
		   struct driver_part *part, struct pmcctl_error *err);

#endif /* PMCCTL_DRIVER_PMU_H */
