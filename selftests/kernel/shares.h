/* SPDX-License-Identifier: GPL-2.0 */
/* What workloads/shares.c retires in each of its three functions, for each unit of its argument. */
#ifndef SELFTESTS_SHARES_H
#define SELFTESTS_SHARES_H

#define SHARES_HOT  600000
#define SHARES_WARM 300000
#define SHARES_COLD 100000
#define SHARES_UNIT (SHARES_HOT + SHARES_WARM + SHARES_COLD)

#endif /* SELFTESTS_SHARES_H */
