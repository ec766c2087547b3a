/* SPDX-License-Identifier: GPL-2.0 */
/* What marked.c does inside its markers. On x86 the lengths are added up from its assembly. */
#ifndef SELFTESTS_MARKED_H
#define SELFTESTS_MARKED_H

#define NR_PROCESSES 4
#define NR_THREADS   4
#define NR_ROUNDS    10
#define NR_INNER     3 /* calls of "inner" in one of "outer" */
#define NR_NAMES     200

#ifdef __powerpc64__
#define INNER_INSTRUCTIONS 10000000LL
#define OWN_INSTRUCTIONS   20000000LL
#else
#define INNER_TURNS	   5000
#define OWN_TURNS	   20000
#define INNER_INSTRUCTIONS (1 + 2LL * INNER_TURNS)
#define OWN_INSTRUCTIONS   (1 + 2LL * OWN_TURNS)
#endif

#define OUTER_INSTRUCTIONS (OWN_INSTRUCTIONS + NR_INNER * INNER_INSTRUCTIONS)

#endif /* SELFTESTS_MARKED_H */
