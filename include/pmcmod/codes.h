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

/*
 * The fields of a POWER event code. A POWER_PMC of 0 leaves the choice of counter open.
 * A field with a generation in its name is that generation's; P9_COMBINE is POWER10's too.
 */
#define POWER_SELECTOR	      GENMASK_ULL(7, 0)
#define POWER_MARKED	      BIT_ULL(8)
#define P10_RADIX_SCOPE	      BIT_ULL(9)
#define P8_COMBINE	      BIT_ULL(11)
#define P9_COMBINE	      GENMASK_ULL(11, 10)
#define POWER_UNIT	      GENMASK_ULL(15, 12)
#define POWER_PMC	      GENMASK_ULL(19, 16)
#define POWER_L1_QUALIFIER    GENMASK_ULL(21, 20)
#define P8_L1_EVENT	      BIT_ULL(22)
#define P10_SDAR_MODE	      GENMASK_ULL(23, 22)
#define POWER_SAMPLE_MODE     GENMASK_ULL(25, 24)
#define POWER_SAMPLE_ELIGIBLE GENMASK_ULL(28, 26)
#define POWER_SAMPLE	      (POWER_SAMPLE_MODE | POWER_SAMPLE_ELIGIBLE)
#define POWER_THRESH_SELECT   GENMASK_ULL(31, 29)
#define POWER_THRESH_STOP     GENMASK_ULL(35, 32)
#define POWER_THRESH_START    GENMASK_ULL(39, 36)
#define P10_L2L3_SELECT	      GENMASK_ULL(44, 40)
#define P10_DATA_SOURCE	      GENMASK_ULL(59, 45)
#define P9_SDAR_MODE	      GENMASK_ULL(51, 50)

/* Before POWER10 the threshold is in the code too, as a floating-point number. */
#define POWER_THRESH_COMPARE	  GENMASK_ULL(49, 40)
#define POWER_THRESH_MANTISSA_TOP GENMASK_ULL(46, 45)
#define POWER_THRESH_EXPONENT	  GENMASK_ULL(49, 47)

#endif /* PMCMOD_CODES_H */
