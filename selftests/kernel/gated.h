/* SPDX-License-Identifier: GPL-2.0 */
/* What workloads/gated.S retires in user mode, added up from its text. */
#ifndef SELFTESTS_GATED_H
#define SELFTESTS_GATED_H

/* Emulated POWER counts the kernel too, so there the loop is long enough to dwarf that. */
#ifdef __powerpc64__
#define GATED_BLOCK 500
#define GATED_TURNS 3000000
#else
#define GATED_BLOCK 10
#define GATED_TURNS 2000000
#endif

#define GATED_BEFORE 5
#define GATED_AFTER  (1 + GATED_BLOCK * GATED_TURNS + 3)

#endif /* SELFTESTS_GATED_H */
