/* SPDX-License-Identifier: GPL-2.0 */
/* What workloads/exact.S retires in user mode, added up from its text. */
#ifndef SELFTESTS_EXACT_H
#define SELFTESTS_EXACT_H

#define EXACT_LONG  1000000
#define EXACT_SHORT 10000
#define EXACT_TURNS 100

#define ALONE_INSTRUCTIONS (5 + 2 * EXACT_LONG + 3)
#define ALONE_BRANCHES	   (2 + EXACT_LONG)

#define PARENT_INSTRUCTIONS (7 + 20 * EXACT_TURNS + 2 * EXACT_SHORT + 3)
#define FAMILY_INSTRUCTIONS (PARENT_INSTRUCTIONS + 2 * EXACT_TURNS * (2 + 2 * EXACT_SHORT + 3))
#define FAMILY_BRANCHES	    (2 + 4 * EXACT_TURNS + EXACT_SHORT + 2 * EXACT_TURNS * (1 + EXACT_SHORT))

#define WANDER_INSTRUCTIONS (7 + EXACT_TURNS * (9 + 2 * EXACT_SHORT) + 5)
#define WANDER_BRANCHES	    (4 + EXACT_TURNS * (1 + EXACT_SHORT))

#endif /* SELFTESTS_EXACT_H */
