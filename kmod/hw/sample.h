/* SPDX-License-Identifier: GPL-2.0 */
/* What each architecture provides for a sample. All but the last run in an overflow handler. */
#ifndef PMCMOD_HW_SAMPLE_H
#define PMCMOD_HW_SAMPLE_H

#include <linux/ptrace.h>

#include "hw.h"

struct perf_event_attr;

/* The instruction to which the sample belongs. */
u64 pmcmod_hw_sample_ip(struct pt_regs *regs);

/* On both architectures the kernel has the upper half. */
static inline bool pmcmod_hw_is_kernel_address(u64 address)
{
	return (s64)address < 0;
}

/* Both store at most @room return addresses, the innermost first, and return their number. */
unsigned int pmcmod_hw_kernel_callers(struct pt_regs *regs, u64 *ips, unsigned int room);
unsigned int pmcmod_hw_user_callers(struct pt_regs *regs, u64 *ips, unsigned int room);

/* Fills in the fields that tell perf which event the set's @event is. */
void pmcmod_hw_perf_code(const struct pmc_pmu *pmu, const struct pmcmod_set *set,
			 unsigned int event, struct perf_event_attr *attr);

#endif /* PMCMOD_HW_SAMPLE_H */
