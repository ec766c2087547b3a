/* SPDX-License-Identifier: GPL-2.0 */
/* libpfm4's names for the PMUs that pmcctl has tables for. */
#ifndef PMCCTL_LIBPFM_H
#define PMCCTL_LIBPFM_H

#include "target.h"

/* What libpfm4 writes before "::" for this core type, or NULL. */
const char *libpfm_pmu_name(const struct target_pmu *pmu);

#endif /* PMCCTL_LIBPFM_H */
