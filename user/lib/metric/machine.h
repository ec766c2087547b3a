/* SPDX-License-Identifier: GPL-2.0 */
/* What formulas ask about this machine. */
#ifndef PMCCTL_METRIC_MACHINE_H
#define PMCCTL_METRIC_MACHINE_H

#include "formula.h"

/* Any variable but the two times. It is found once, and is NaN if the machine does not tell. */
double machine_variable(enum formula_variable variable);
bool machine_has_pmem(void);

#endif /* PMCCTL_METRIC_MACHINE_H */
