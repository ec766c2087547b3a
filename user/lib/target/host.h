/* SPDX-License-Identifier: GPL-2.0 */
/* What else on this machine bears on its counters: the lockup detector, and KVM's guests. */
#ifndef PMCCTL_HOST_H
#define PMCCTL_HOST_H

#include "target.h"

#define MEDIATED_VPMU_EFFECT \
	"KVM's mediated vPMU is on, so counts are clobbered on each CPU that enters a guest with a PMU"

/* Whether the hard lockup detector is the one in which CPUs watch each other, with no counter. */
bool host_watchdog_is_buddy(void);
bool host_has_mediated_vpmu(void);
/* Says what this host's guests do to a new session's counts, and it to theirs. */
void host_warn_of_guests(const struct target *target, bool sets_mmcrc, struct notes *notes);

#endif /* PMCCTL_HOST_H */
