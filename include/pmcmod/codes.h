/* SPDX-License-Identifier: GPL-2.0 */
/* The bits of an event code that both the planner and the library name. */
#ifndef PMCMOD_CODES_H
#define PMCMOD_CODES_H

#include <pmcmod/types.h>

/* On x86, a code is laid out as the select register is. */
#define X86_EVENT     GENMASK_ULL(7, 0)
#define X86_UMASK     GENMASK_ULL(15, 8)
#define X86_USER      BIT_ULL(16)
#define X86_KERNEL    BIT_ULL(17)
#define X86_EDGE      BIT_ULL(18)
#define X86_INTERRUPT BIT_ULL(20)
#define X86_ENABLE    BIT_ULL(22)
#define X86_INVERT    BIT_ULL(23)
#define X86_CMASK     GENMASK_ULL(31, 24)
#define X86_SELECTOR  (X86_EVENT | X86_UMASK)
/* The module sets these itself. */
#define X86_CONTROL (X86_USER | X86_KERNEL | X86_INTERRUPT | X86_ENABLE)

#define INTEL_PIN	 BIT_ULL(19)
#define INTEL_ANY_THREAD BIT_ULL(21)
#define INTEL_IN_TX	 BIT_ULL(32)
#define INTEL_IN_TX_CP	 BIT_ULL(33)
#define INTEL_EQ	 BIT_ULL(36)
#define INTEL_UMASK2	 GENMASK_ULL(47, 40)

#define AMD_EVENT_HIGH GENMASK_ULL(35, 32)
#define AMD_GUEST_ONLY BIT_ULL(40)
#define AMD_HOST_ONLY  BIT_ULL(41)
#define AMD_MERGE      (AMD_EVENT_HIGH | X86_EVENT)

#define POWER_PMC GENMASK_ULL(19, 16)

#endif /* PMCMOD_CODES_H */
