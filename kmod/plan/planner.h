/* SPDX-License-Identifier: GPL-2.0 */
/* What the planner's files share. */
#ifndef PMCMOD_PLANNER_H
#define PMCMOD_PLANNER_H

#include <pmcmod/model.h>

/* FIXED_CTR_CTRL has room for 16 counters, and PMC_MAX_REGS for as many general ones. */
#define X86_COUNTERS   0x0000ffff0000ffffULL
#define POWER_COUNTERS 0x7eULL

#endif /* PMCMOD_PLANNER_H */
